"""Writes the scored rows to the file that `--output` names."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from earmark.commands.output import print_notice
from earmark.files import digest_file, write_atomically
from earmark.task_types.reasoning.questions import AnswerKey
from earmark.task_types.reasoning.rows import Row, to_jsonl
from earmark.task_types.reasoning.scoring import ScoredAnswers


def scored_rows(scored: ScoredAnswers, rows: Mapping[str, Row], key: AnswerKey) -> Iterator[Row]:
    """Build rows as MMAR's rubric script does, also for the questions that have no prediction."""
    by_id = {item.question.id: item for item in scored.items}
    for name in {**rows, **key.rows}:
        item = by_id[name]
        new = item.rated_now or not item.judge_replies
        row = rows.get(name, {}) | key.rows[name] | item.prediction.as_row()
        yield row | {"new": new} | item.as_row(scored.metric)


def save(output: Path, rows: Iterable[Row], cache: Path) -> None:
    """Write the rows. A file that earmark did not write is backed up: its ratings may have cost money."""
    written = cache / "reasoning" / "written"
    if output.is_file() and not (written / (digest := digest_file(output))).exists():
        backup = output.with_name(f"{output.name}.{digest[:8]}.bak")
        write_atomically(backup, output.read_bytes())
        print_notice(f"The earlier {output.name} is kept as {backup.name}.")
    write_atomically(output, to_jsonl(rows))
    write_atomically(written / digest_file(output), "", durable=False)
