"""`earmark score`: accuracy, and ratings if asked for, for a file of predictions."""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.errors import EarmarkError, printable
from earmark.files import default_cache, digest_file, write_atomically
from earmark.report.text import paragraph, terminal_table, terminal_width
from earmark.task_types.reasoning.marks import Marks, mark
from earmark.task_types.reasoning.mmar import official_key
from earmark.task_types.reasoning.predictions import match_up, notes_on
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import Row, RowFile, as_lines, read_rows, refuse

if TYPE_CHECKING:
    from earmark.task_types.reasoning.judge import Panel

# Each flag's key under a task's `judge:`.
JUDGE_FLAGS = {
    ("--judge-model",): ("model", "default: gpt-6.2-sol"),
    ("--judge-url",): ("url", "default: OPENAI_BASE_URL or else OpenAI's, with the key in OPENAI_API_KEY"),
    ("--judge-key-env",): ("api_key_env", "the environment variable with the key for --judge-url"),
    ("--judge-request",): ("request", "more fields for each request, as JSON; '{}' sends no temperature"),
    ("--judge-prompt",): ("prompt_file", "a prompt of your own"),
    ("--timeout",): ("timeout", "seconds for a request (default: 120)"),
    ("--retries",): ("retries", "attempts for a request (default: 20)"),
    ("--retry-interval",): ("retry_interval", "seconds before the second attempt (default: 1)"),
    ("--qps",): ("qps", "requests a second (default: 8)"),
    ("--max-workers", "-j"): ("concurrency", "requests at once (default: 80)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("predictions", nargs="?", type=Path, help="a JSON array or JSON Lines")
    source.add_argument("--input", "-i", type=Path, help="the same, as MMAR's scripts take it")
    parser.add_argument("--meta", type=Path, help="the questions and their answers (default: MMAR's)")
    parser.add_argument(
        "--official-rule", action="store_true", help="mark other questions by MMAR's rule as it is"
    )
    parser.add_argument("--rubrics", action="store_true", help="have a judge rate the reasoning")
    parser.add_argument("--output", "-o", type=Path, help="scored rows (--rubrics: INPUT.evaluated.jsonl)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    judge = parser.add_argument_group("the judge")
    judge.add_argument("--allow-remote", action="store_true", help="call one that is not on this machine")
    judge.add_argument("--cache", type=Path, help="where its replies are kept (default: earmark's cache)")
    for flags, (key, summary) in JUDGE_FLAGS.items():
        judge.add_argument(*flags, dest=key, help=summary)


def run(args: argparse.Namespace) -> int:
    file, cache = args.predictions or args.input, args.cache or default_cache()
    settings = {key: value for key, _ in JUDGE_FLAGS.values() if (value := getattr(args, key)) is not None}
    if settings and not args.rubrics:
        raise EarmarkError(f"{_flag(next(iter(settings)))} is for the judge. Add --rubrics.")
    panel = _panel(settings, cache, args.allow_remote) if args.rubrics else None
    output = args.output or (Path(f"{file}.evaluated.jsonl") if panel else None)

    submitted = read_rows(file)
    key = _key(args, submitted, file, cache)
    if (
        output
        and output.exists()
        and (output.is_dir() or any(map(output.samefile, (file, args.meta or file))))
    ):
        raise EarmarkError(f"--output {output} is an input or a folder. Name another file.")
    predictions = match_up(submitted, key, file)
    marks = Marks([mark(*pair, key.official_rule) for pair in zip(key.items, predictions, strict=True)])
    if panel:
        marks = panel.rate(marks)
    if output:
        _save(output, _scored_rows(marks, submitted.rows, key, panel.fresh if panel else set()), cache)

    report = _report(marks, key.notes + notes_on(predictions) + marks.notes())
    if panel:
        report["judge"] = panel.describe() | {"prompt_digest": panel.setup()["judge_prompt"]}
    if output:
        report["output"] = str(output)
    print(json.dumps(report, indent=1) if args.json else "\n".join(_lines(report)))
    return 0


def _key(args: argparse.Namespace, submitted: RowFile, file: Path, cache: Path) -> AnswerKey:
    if args.meta:
        meta = read_rows(args.meta)
        return AnswerKey(meta, str(args.meta), judged=args.rubrics, official_rule=args.official_rule)
    try:
        return official_key(submitted.rows, file, cache, judged=args.rubrics)
    except EarmarkError:
        refuse(file, submitted.faults)  # Rows that cannot be read are why the file holds no whole key.
        raise


def _flag(key: object) -> str:
    return next(flags[0] for flags, (name, _) in JUDGE_FLAGS.items() if name == key)


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def _progress(what: str, done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{what} {done:,}/{total:,}", end="\n" * (done == total), file=sys.stderr, flush=True)


def _panel(settings: dict[str, Any], cache: Path, allow_remote: bool) -> "Panel":
    from pydantic import ValidationError

    from earmark.task_types.context import Context
    from earmark.task_types.reasoning.judge import Panel
    from earmark.task_types.reasoning.specs import Judge

    try:
        if "request" in settings:
            settings = settings | {"request": json.loads(settings["request"])}
        judge = Judge.model_validate(settings)
    except json.JSONDecodeError as error:
        raise EarmarkError(f"--judge-request takes a JSON object, such as '{{}}': {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        raise EarmarkError(f"{_flag(fault['loc'][0])}: {message}.") from None
    context = Context(
        cache,
        allow_remote=allow_remote,
        allow_flag="--allow-remote",
        request_setting="--judge-request '{}'",
        announce=_tell,
        progress=_progress,
    )
    return Panel(judge, context)


def _scored_rows(marks: Marks, rows: Mapping[str, Row], key: AnswerKey, fresh: set[str]) -> Iterator[Row]:
    """As MMAR's rubric script writes them, with a row for each question that was left out too."""
    by_id = {item.question.id: item for item in marks.items}
    for name in {**rows, **key.rows}:
        item = by_id[name]
        new = name in fresh or not item.judge_replies
        row = rows.get(name, {}) | key.rows[name] | item.prediction.as_row()
        yield row | {"new": new} | item.verdict(marks.metric)


def _save(output: Path, rows: Iterator[Row], cache: Path) -> None:
    """A file that earmark did not write may hold ratings that were paid for, so it is set aside."""
    written = cache / "reasoning" / "written"
    if output.is_file() and not (written / (digest := digest_file(output))).exists():
        aside = output.with_name(f"{output.name}.{digest[:8]}.bak")
        write_atomically(aside, output.read_bytes())
        _tell(f"The earlier {output.name} is kept as {aside.name}.")
    write_atomically(output, as_lines(rows))
    write_atomically(written / digest_file(output), "", durable=False)


def _report(marks: Marks, notes: list[str]) -> dict[str, Any]:
    estimates = marks.estimates()
    breakdowns: dict[str, dict[str, Any]] = {}
    for metric in estimates:
        for field, groups in marks.breakdowns(metric).items():
            for value, each in groups.items():
                group = breakdowns.setdefault(field, {}).setdefault(value, {"total": each.count})
                group |= {metric: each.score, f"{metric}_interval": each.interval}
    return {
        **{metric: each.score for metric, each in estimates.items()},
        **{f"{metric}_interval": each.interval for metric, each in estimates.items()},
        **marks.counts(),
        "breakdowns": breakdowns,
        "notes": notes,
    }


def _lines(report: dict[str, Any]) -> Iterator[str]:
    titles = {"accuracy": "Accuracy", "accuracy_extracted": "Extracted", "rubrics": "Rubrics"}
    metrics = [metric for metric in titles if metric in report]
    header = ["Questions", *(title for metric in metrics for title in (titles[metric], "95% interval"))]

    def cells(name: str, group: dict[str, Any]) -> Iterator[str]:
        yield from (name, f"{group['total']:,}")
        for metric in metrics:  # Two decimals, like MMAR's scripts.
            low, high = group[f"{metric}_interval"]
            yield from (f"{group[metric]:.2%}", f"{100 * low:.1f} to {100 * high:.1f}")

    for field, groups in [*report["breakdowns"].items(), ("", {"Total": report})]:
        rows = [list(cells(*group)) for group in groups.items()]
        yield from (*terminal_table([field.capitalize(), *header], rows, terminal_width()), "")
    yield f"Missing predictions, counted as wrong: {report['missing']:,}"
    yield f"Replies that name no single choice: {report['unreadable']:,}"
    if judge := report.get("judge"):
        yield f"Answers without reasoning: {report['missing_reasoning']:,}"
        yield printable(
            f"Judged by {judge['model']} with the prompt from {judge['prompt_source']}. "
            "Ratings compare only under one judge and prompt, so these are not MMAR's official ones."
        )
    for note in report["notes"]:
        yield from paragraph(note, terminal_width())
    if "output" in report:
        yield printable(f"Wrote {report['output']}")
