"""Sums up the scores of a file of predictions, as JSON and for the terminal."""

from collections.abc import Iterator
from typing import Any

from earmark.errors import printable
from earmark.report.text import paragraph, span, terminal_table, terminal_width
from earmark.task_types.reasoning.scoring import ScoredAnswers


def summarise(scored: ScoredAnswers, notes: list[str]) -> dict[str, Any]:
    estimates = scored.estimates()
    breakdowns: dict[str, dict[str, Any]] = {}
    for metric in estimates:
        for field, groups in scored.breakdowns(metric).items():
            for value, each in groups.items():
                group = breakdowns.setdefault(field, {}).setdefault(value, {"total": each.count})
                group |= {metric: each.score, f"{metric}_interval": each.interval}
    return {
        **{metric: each.score for metric, each in estimates.items()},
        **{f"{metric}_interval": each.interval for metric, each in estimates.items()},
        **scored.counts(),
        "breakdowns": breakdowns,
        "notes": notes,
    }


def lines(summary: dict[str, Any]) -> Iterator[str]:
    titles = {"accuracy": "Accuracy", "accuracy_extracted": "Extracted", "rubrics": "Rubrics"}
    metrics = [metric for metric in titles if metric in summary]
    header = ["Questions", *(title for metric in metrics for title in (titles[metric], "95% interval"))]

    def cells(name: str, group: dict[str, Any]) -> Iterator[str]:
        yield from (name, f"{group['total']:,}")
        for metric in metrics:  # Two decimals, like MMAR's scripts.
            yield from (f"{group[metric]:.2%}", span(group[f"{metric}_interval"]))

    for field, groups in [*summary["breakdowns"].items(), ("", {"Total": summary})]:
        rows = [list(cells(*group)) for group in groups.items()]
        yield from (*terminal_table([field.capitalize(), *header], rows, terminal_width()), "")
    yield f"Missing predictions, counted as wrong: {summary['missing']:,}"
    yield f"Replies that name no single choice: {summary['unreadable']:,}"
    if judge := summary.get("judge"):
        yield f"Answers without reasoning: {summary['missing_reasoning']:,}"
        yield printable(
            f"Judged by {judge['model']} with the prompt from {judge['prompt_source']}. "
            "Ratings compare only under one judge and prompt, so these are not MMAR's official ones."
        )
    for note in summary["notes"]:
        yield from paragraph(note, terminal_width())
    if "output" in summary:
        yield printable(f"Wrote {summary['output']}")
