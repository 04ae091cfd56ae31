"""Lays out a table with rich, as lines of plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, JustifyMethod
from rich.measure import Measurement
from rich.rule import Rule
from rich.table import Table
from rich.text import Text


@dataclass
class _Cell:
    """A cell in which rich reads no markup. A name that is too long loses its middle, or else wraps."""

    text: str
    column: Sequence[str]

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, cell_len(self.text))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        too_long = cell_len(self.text) > options.max_width and " " not in self.text
        yield Text(self._shortened(options.max_width) if too_long else self.text)

    def _shortened(self, room: int) -> str:
        """The name's two ends, if some pair of ends fits no other name in the column."""
        keep = (room - 1) // (1 if cell_len(self.text) == len(self.text) else 2)
        for cut in sorted(range(1, keep), key=lambda cut: abs(cut - 0.6 * keep)):
            head, tail = self.text[:cut], self.text[cut - keep :]
            if {it for it in self.column if it.startswith(head) and it.endswith(tail)} == {self.text}:
                return f"{head}…{tail}"
        return self.text


def lay_out(
    columns: Sequence[Sequence[str]], figures: Sequence[bool], width: int, narrowest: int
) -> list[str]:
    """Each column starts with its heading. Those of `figures` are aligned right and never shortened."""
    gap = 2 if sum(max(map(cell_len, column)) + 2 for column in columns) - 2 <= width else 1
    table = Table(box=None, padding=(0, gap, 0, 0))
    needed = 0
    for column, is_figure in zip(columns, figures, strict=True):
        widest = max(map(cell_len, column))
        whole = is_figure and any(len(cell) > narrowest for cell in column[1:])
        needed += gap + (widest if whole else min(widest, narrowest))
        justify: JustifyMethod = "right" if is_figure else "left"
        table.add_column(_Cell(column[0], column), justify=justify, overflow="fold", no_wrap=whole)
    table.add_row(*(Rule(characters="-") for _ in columns))
    for row in list(zip(*columns, strict=True))[1:]:
        table.add_row(*map(_Cell, row, columns))
    console = Console()
    lines = console.render_lines(table, console.options.update_width(max(width + gap, needed)))
    return ["".join(segment.text for segment in line).rstrip() for line in lines]
