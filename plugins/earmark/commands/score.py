"""`earmark score`: accuracy, and ratings if asked for, for a file of predictions."""

import argparse
from pathlib import Path

from earmark.commands.output import print_json
from earmark.commands.scoring.rows import save, scored_rows
from earmark.commands.scoring.summary import lines, summarise
from earmark.errors import EarmarkError
from earmark.files import default_cache
from earmark.task_types.reasoning.marks import Marks, mark
from earmark.task_types.reasoning.mmar import official_key
from earmark.task_types.reasoning.predictions import read_predictions, think_tag_warnings
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import RowFile, read_rows, refuse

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
    flags = {key: names[0] for names, (key, _) in JUDGE_FLAGS.items()}
    settings = {key: value for key in flags if (value := getattr(args, key)) is not None}
    rater = None
    if args.rubrics:
        from earmark.commands.scoring.judge import make_rater  # Imports the HTTP client, which is slow.

        rater = make_rater(settings, flags, cache, args.allow_remote)
    elif settings:
        raise EarmarkError(f"{flags[next(iter(settings))]} is for the judge. Add --rubrics.")
    output = args.output or (Path(f"{file}.evaluated.jsonl") if rater else None)

    submitted = read_rows(file)
    key = _key(args, submitted, file, cache)
    inputs = file, args.meta or file
    if output and output.exists() and (output.is_dir() or any(map(output.samefile, inputs))):
        raise EarmarkError(f"--output {output} is an input or a folder. Name another file.")
    predictions = read_predictions(submitted, key, file)
    marks = Marks([mark(*pair, key.official_rule) for pair in zip(key.items, predictions, strict=True)])
    if rater:
        marks = rater.rate(marks)

    summary = summarise(marks, key.notes + think_tag_warnings(predictions) + marks.notes())
    if rater:
        summary["judge"] = rater.describe() | {"prompt_digest": rater.setup()["judge_prompt"]}
    if output:
        save(output, scored_rows(marks, submitted.rows, key, rater.fresh if rater else set()), cache)
        summary["output"] = str(output)
    if args.json:
        print_json(summary)
    else:
        print(*lines(summary), sep="\n")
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
