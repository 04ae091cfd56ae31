"""Sets up the judge from the options of `earmark score`."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from earmark.commands.output import print_notice
from earmark.errors import EarmarkError
from earmark.task_types.context import Context
from earmark.task_types.reasoning.judge import Rater
from earmark.task_types.reasoning.specs import Judge


def make_rater(settings: dict[str, Any], flags: Mapping[str, str], cache: Path, allow_remote: bool) -> Rater:
    """`settings` has the keys of a task's `judge:`, and `flags` gives each key's option, for messages."""
    try:
        if "request" in settings:
            settings = settings | {"request": json.loads(settings["request"])}
        judge = Judge.model_validate(settings)
    except json.JSONDecodeError as error:
        raise EarmarkError(f"--judge-request takes a JSON object, such as '{{}}': {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        raise EarmarkError(f"{flags[str(fault['loc'][0])]}: {message}.") from None
    context = Context(
        cache,
        allow_remote=allow_remote,
        allow_flag="--allow-remote",
        request_setting="--judge-request '{}'",
        announce=print_notice,
        progress=_progress,
    )
    return Rater(judge, context)


def _progress(what: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{what} {done:,}/{total:,}", end="\n" * (done == total), file=sys.stderr, flush=True)
