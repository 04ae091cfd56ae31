"""`earmark score`: accuracy, and ratings if asked for, for a file of predictions."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from earmark.commands.output import print_json, print_notice
from earmark.commands.scoring.rows import save, scored_rows
from earmark.commands.scoring.summary import lines, summarise
from earmark.errors import EarmarkError
from earmark.files import default_cache
from earmark.run.progress import Progress
from earmark.task_types.context import Context
from earmark.task_types.reasoning.mmar import are_other_questions, official_key
from earmark.task_types.reasoning.predictions import read_predictions, think_tag_warnings
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import RowFile, raise_faults, read_rows
from earmark.task_types.reasoning.scoring import score_answers
from earmark.task_types.reasoning.specs import DEFAULT_JUDGE, Judge

# Each flag's key under a task's `judge:`.
JUDGE_FLAGS = {
    ("--judge-model",): ("model", f"default: {DEFAULT_JUDGE}"),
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
FLAG_OF = {key: flags[0] for flags, (key, _) in JUDGE_FLAGS.items()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("predictions", nargs="?", type=Path, help="a JSON array or JSON Lines")
    source.add_argument("--input", "-i", type=Path, help="the same, as MMAR's scripts take it")
    parser.add_argument(
        "--meta", type=Path, help="the questions and their answers (default: the rows' own, or MMAR's)"
    )
    parser.add_argument(
        "--official-rule", action="store_true", help="score other questions by MMAR's official rule"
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
    settings = {key: value for key in FLAG_OF if (value := getattr(args, key)) is not None}
    progress, rater = Progress(sys.stderr, draws=sys.stderr.isatty()), None
    if args.rubrics:
        from earmark.task_types.reasoning.judge import Rater  # Imports the HTTP client, which is slow.

        context = Context(
            cache,
            allow_remote=args.allow_remote,
            allow_flag="--allow-remote",
            request_setting="--judge-request '{}'",
            announce=print_notice,
            progress=progress.update,
        )
        rater = Rater(_judge(settings), context)
    elif settings:
        raise EarmarkError(f"{FLAG_OF[next(iter(settings))]} is for the judge. Add --rubrics.")
    output = args.output or (Path(f"{file}.evaluated.jsonl") if rater else None)

    submitted = read_rows(file)
    key = _key(args, submitted, file, cache)
    inputs = file, args.meta or file
    if output and output.exists() and (output.is_dir() or any(map(output.samefile, inputs))):
        raise EarmarkError(f"--output {output} is an input or a folder. Name another file.")
    predictions = read_predictions(submitted, key, file)
    scored = score_answers(key.items, predictions, key.official_rule)
    if rater:
        with progress:
            scored, _ = rater.rate(scored)

    summary = summarise(scored, key.notes + think_tag_warnings(predictions) + scored.notes())
    if rater:
        summary["judge"] = rater.describe() | {"prompt_digest": rater.setup()["judge_prompt"]}
    if output:
        save(output, scored_rows(scored, submitted.rows, key), cache)
        summary["output"] = str(output)
    if args.json:
        print_json(summary)
    else:
        print(*lines(summary), sep="\n")
    return 0


def _judge(settings: dict[str, Any]) -> Judge:
    """Validate the judge's options, which have the keys of a task's `judge:`."""
    try:
        if "request" in settings:
            settings = settings | {"request": json.loads(settings["request"])}
        return Judge.model_validate(settings)
    except json.JSONDecodeError as error:
        raise EarmarkError(f"--judge-request takes a JSON object, such as '{{}}': {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        raise EarmarkError(f"{FLAG_OF[str(fault['loc'][0])]}: {message}.") from None


def _key(args: argparse.Namespace, submitted: RowFile, file: Path, cache: Path) -> AnswerKey:
    if args.meta:
        meta = read_rows(args.meta)
        return AnswerKey(meta, str(args.meta), judged=args.rubrics, official_rule=args.official_rule)
    if are_other_questions(submitted.rows):
        key = AnswerKey(submitted, str(file), judged=args.rubrics, official_rule=args.official_rule)
        key.notes.append(f"The right answers are those in {file.name}, so only its questions count.")
        return key
    try:
        return official_key(submitted.rows, file, cache, judged=args.rubrics)
    except EarmarkError:
        raise_faults(file, submitted.faults)  # Rows that cannot be read are why the file holds no whole key.
        raise
