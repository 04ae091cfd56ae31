import json

import pytest

from earmark.commands.main import main
from earmark.leaderboard import sources
from earmark.specs.catalogue import BUILTIN, Catalogue
from tests.support.results import read_csv, write_published


@pytest.fixture(scope="session")
def catalogue():
    return Catalogue(BUILTIN)


@pytest.fixture(scope="session")
def published_rows(shared):
    return read_csv(shared / "reference" / "published-scores.csv")


@pytest.fixture(scope="session")
def published_folder(published_rows, tmp_path_factory):
    return write_published(tmp_path_factory.mktemp("mteb"), published_rows)


@pytest.fixture(scope="session")
def published(published_folder, catalogue):
    return sources.load([published_folder], catalogue)


@pytest.fixture
def earmark(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder. Gives its output, parsed if it is JSON, or else its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*args, status=0):
        code = main(list(map(str, args)))
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else json.loads(out) if "--json" in args else out

    return run
