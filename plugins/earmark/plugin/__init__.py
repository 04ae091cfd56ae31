"""The pytest entry point. It declares the options, and imports nothing more until one of them is used."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("earmark", "turn earmark on without an option", type="bool", default=False)
    parser.addini("earmark_suite", "the suite that a run with no selector runs", default="quick")
    add = parser.getgroup("earmark", "audio benchmarks (any of these options turns earmark on)").addoption
    flag = {"action": "store_true", "default": None}
    add("--earmark", **flag, help="collect the built-in tasks and this project's own")
    add("--earmark-suite", metavar="NAME", help="run one suite (see `earmark list suites`)")
    add("--earmark-subset", metavar="NAME", action="append", help="run only this language or other subset")
    add("--earmark-shard", metavar="K/N", help="run the Kth of N shares of the selected items, from 1")
    add("--earmark-device", metavar="D", help="auto (default), cpu, cuda, cuda:1 or mps")
    add("--earmark-precision", choices=["float32", "bfloat16"], help="default: what the model's YAML says")
    add("--earmark-results", metavar="DIR", help="where results go (default: results/latest)")
    add("--earmark-cache", metavar="DIR", help="default: $EARMARK_CACHE, or your cache folder")
    add("--earmark-baseline", metavar="DIR", help="fail each item that scores less than it does in DIR")
    add("--earmark-record", **flag, help="write the baseline (default: results/baseline) from this run")
    add("--earmark-tolerance", metavar="X", type=float, help="allowed drop (default: the task's, or 0.01)")
    add("--earmark-allow-remote", **flag, help="let models and judges on other machines be called")
    add("--earmark-allow-download", **flag, help="let a run that names no suite download over 20 GB")
    add("--earmark-energy", metavar="COUNTRY", help="track energy and CO2 for this grid, such as DEU")


def pytest_configure(config: pytest.Config) -> None:
    used = any(
        name.startswith("earmark") and value is not None for name, value in vars(config.option).items()
    )
    if (used or config.getini("earmark") or _names_a_task(config)) and not config.option.help:
        from earmark.plugin.activation import activate

        activate(config)


def _names_a_task(config: pytest.Config) -> bool:
    """Whether the command line has a task's file, or the node id of a built-in item."""
    for argument in config.option.file_or_dir or ():
        path, _, name = argument.partition("::")
        file = config.invocation_params.dir / path
        if file.suffix.lower() in (".yaml", ".yml") and "tasks" in file.parts:
            from earmark.specs.recognition import is_ours

            if is_ours(file, "task") if file.is_file() else name.startswith(f"{file.stem}["):
                return True
    return False
