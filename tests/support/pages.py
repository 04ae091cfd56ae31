"""The code blocks of the docs, so that tests run what readers copy."""

import re
from pathlib import Path

from tests.support.workshop import write

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language=r"\w+"):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def write_files(page, folder):
    """Saves each block whose first line is a comment with a file's name."""
    for block in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            write(folder / named[1], block)
