"""What the `earmark` command says of itself."""

import re
import shlex
import tomllib

import pytest

from earmark.commands.main import main
from earmark.specs.catalogue import BUILTIN
from tests.support.workshop import write_clips


def printed(option, capsys):
    with pytest.raises(SystemExit) as ended:
        main([option])
    assert ended.value.code == 0
    return capsys.readouterr().out


def test_the_version_is_the_packages(capsys):
    version = tomllib.loads((BUILTIN / "pyproject.toml").read_text())["project"]["version"]
    assert printed("--version", capsys) == f"earmark {version}\n"


def test_the_example_in_the_help_runs_as_it_is_printed(pytester, capsys):
    example = printed("--help", capsys).partition("example:")[2]
    commands = re.findall(r"^  (\S.*?)  ", example, re.MULTILINE)
    write_clips(pytester.path / "clips")
    for program, *arguments in map(shlex.split, commands):
        capsys.readouterr()
        assert {"earmark": main, "pytest": lambda them: pytester.runpytest(*them).ret}[program](
            arguments
        ) == 0
    assert re.search(r"Borda ranking: Sounds.*logmel", capsys.readouterr().out, re.DOTALL)
