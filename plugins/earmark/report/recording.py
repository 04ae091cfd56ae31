"""Shows what a recording run changed in the baseline."""

from collections.abc import Sequence

from earmark.report.text import percent, signed, terminal_table
from earmark.results.comparison import ROUNDING, obstacles
from earmark.results.record import Result


def changes(pairs: Sequence[tuple[Result | None, Result]], width: int) -> list[str]:
    """Each recorded score beside the one that it replaced, the largest fall first."""
    ordered = sorted(pairs, key=lambda pair: pair[1].score - (pair[0] or pair[1]).score)
    rows = [[f"{after.label}[{after.model}]", *_cells(before, after)] for before, after in ordered]
    return ["Recorded (%)", *terminal_table(["Item", "Old", "New", "Change", "Note"], rows, width)]


def _cells(before: Result | None, after: Result) -> list[str]:
    if before is None:
        return [percent(None), percent(after.score), signed(None), "new"]
    change = after.score - before.score
    notes = ["FELL"] * (change < -ROUNDING) + ["not comparable"] * any(obstacles(before, after))
    return [percent(before.score), percent(after.score), signed(change), ", ".join(notes)]
