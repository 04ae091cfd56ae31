import pytest

from tests.support import pages
from tests.support.workshop import PITCHES, write, write_clips


@pytest.fixture
def digits(project):
    """The project of docs/python.md: 30 noisy tones, by three speakers."""
    write_clips(project.path / "digits", noise=0.6)
    rows = [f"{label}/{take}.wav,{label},speaker{take % 3}" for label in PITCHES for take in range(10)]
    write(project.path / "digits/metadata.csv", "\n".join(["file_name,label,speaker", *rows]))
    pages.write_files("python.md", project.path)
    return project
