"""What `evaluate`, `embed` and `compare` return."""

import io
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from earmark.api.arguments import Location
from earmark.arrays import Vectors
from earmark.errors import EarmarkError, printable
from earmark.files import write_atomically
from earmark.gate.baseline import is_baseline
from earmark.results import comparison
from earmark.results.predictions import as_parquet
from earmark.results.record import Estimate, Interval, Result, Units
from earmark.results.store import Store
from earmark.run.runner import Finished

if TYPE_CHECKING:
    import pandas as pd

SHOWN = 5
VECTOR_FORMATS = (".parquet", ".npz")


class Evaluation:
    """One model's result on one task."""

    def __init__(self, finished: Finished) -> None:
        self._finished = finished
        self.record: Result = finished.result
        """All that a run stores: the scores by subset, the setup, the cost and the provenance."""
        self.units: Sequence[Units] = finished.units
        self.task: str = self.record.task
        self.model: str = self.record.model
        self.metric: str = self.record.metric
        """The name of the main score."""
        self.score: float = self.record.score
        """The main score. Higher is better, and 1 is the best."""
        assert self.record.interval
        self.interval: Interval = self.record.interval
        """The score's 95% interval."""
        self.metrics: dict[str, float] = dict(self.record.metrics)
        self.slices: dict[str, dict[str, Estimate]] = self.record.breakdowns
        """The `score`, `interval` and `count` for each value of each column in the task's `slices`."""

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A row for each scored clip, pair or query, with `label`, `predicted`, `score` and more."""
        frame: pd.DataFrame = self._finished.predictions.to_pandas()
        return frame

    def scalars(self, prefix: str | None = None) -> dict[str, float]:
        """Returns a flat dict for TensorBoard, W&B or MLflow. By default, keys start with the task's name."""
        condition = self.record.condition
        if prefix is None:
            prefix = f"{self.task}/{condition.name}/" if condition else f"{self.task}/"
        low, high = self.interval
        figures = {"score": self.score, "low": low, "high": high, **self.metrics}
        for column, estimates in self.slices.items():
            figures |= {f"{column}/{value}": estimate.score for value, estimate in estimates.items()}
        return {prefix + name: value for name, value in figures.items()}

    def save(self, folder: Location) -> Path:
        """Writes the result and its predictions into a folder of results, and returns the result's file."""
        store = results_store(folder)
        store.save(self.record, self._finished.files())
        return store.path(self.model, self.record.label)

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"<{self.record.label}[{self.model}]: {self.metric} {self.score:.4f} ({low:.4f} to {high:.4f})>"
        )

    def _repr_html_(self) -> str:
        cells = [(f"{it.subset}/{it.split}", f"{it.score:.4f}") for it in self.record.cells]
        others = [(name, f"{value:.4f}") for name, value in self.metrics.items() if name != self.metric]
        tables = {"Other metrics": others, "Subsets": cells if len(cells) > 1 else []}
        for column, estimates in self.slices.items():
            tables[f"By {column}"] = [(value, f"{it.score:.4f}") for value, it in estimates.items()]
        return _html(repr(self)[1:-1], tables.items())


def results_store(folder: Location) -> Store:
    if not isinstance(folder, str | os.PathLike) or (path := Path(folder).expanduser()).is_file():
        raise EarmarkError(f'Results are saved to a folder, such as "results/latest". {folder} is not one.')
    if is_baseline(path):
        raise EarmarkError(f"{path} is a baseline. Only `pytest --earmark-record` writes to one.")
    return Store(path)


@dataclass(frozen=True, eq=False, repr=False)
class Embedded:
    """A task's clips and texts as vectors."""

    vectors: Vectors
    """A float32 array with a row for each input."""
    _rows: pa.Table

    @cached_property
    def rows(self) -> "pd.DataFrame":
        """The `name` of each input and the data's own columns, in the order of `vectors`."""
        frame: pd.DataFrame = self._rows.to_pandas()
        return frame

    def save(self, file: Location) -> None:
        """Writes Parquet, with the rows and a column `vector`, or NumPy's .npz with `names` and `vectors`."""
        path = vectors_file(file)
        if path.suffix.lower() == ".npz":
            np.savez(buffer := io.BytesIO(), names=self._rows["name"].to_pylist(), vectors=self.vectors)
            write_atomically(path, buffer.getvalue())
            return
        names = [f"data_{name}" if name == "vector" else name for name in self._rows.column_names]
        column = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        write_atomically(path, as_parquet(self._rows.rename_columns(names).append_column("vector", column)))

    def __repr__(self) -> str:
        return "<{:,} vectors of {:,} numbers>".format(*self.vectors.shape)


def vectors_file(file: Location) -> Path:
    path = Path(file).expanduser()
    if path.suffix.lower() not in VECTOR_FORMATS:
        raise EarmarkError(f"{path} must end in {' or '.join(VECTOR_FORMATS)}.")
    return path


class Comparison(comparison.Comparison):
    """What changed between two results of one task."""

    def _headline(self) -> str:
        other = f"{self.after.metric} " * (self.after.metric != self.before.metric)
        scores = f"{self.before.metric} {self.before.score:.4f} -> {other}{self.after.score:.4f}"
        if self.interval is None:
            return f"not comparable: {scores}, but {'; '.join(self.obstacles)}"
        low, high = self.interval
        return f"{self.verdict}: {scores}, {self.difference:+.4f} ({low:+.4f} to {high:+.4f})"

    def _moved(self) -> Iterable[tuple[str, list[tuple[str, str]]]]:
        for what in ("Subsets", "Slices", "Classes", "Clips"):
            shifts: list[comparison.Shift] = getattr(self, what.lower())
            most = sorted(shifts, key=lambda shift: -abs(shift.difference))[:SHOWN]
            yield f"{what} that moved most", [(it.name, f"{it.before:.2f} -> {it.after:.2f}") for it in most]

    def __repr__(self) -> str:
        lines = [self._headline()]
        for title, rows in self._moved():
            lines += [f"{title}:"] * bool(rows) + [f"  {shift}  {printable(name)}" for name, shift in rows]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return _html(self._headline(), self._moved())


def _html(headline: str, tables: Iterable[tuple[str, list[tuple[str, str]]]]) -> str:
    page = f"<p><b>{escape(headline)}</b></p>"
    for title, rows in tables:
        if body := "".join(f"<tr><td>{escape(name)}</td><td>{escape(it)}</td></tr>" for name, it in rows):
            shown = " open" * (len(rows) <= 2 * SHOWN)
            page += f"<details{shown}><summary>{escape(title)}</summary><table>{body}</table></details>"
    return page
