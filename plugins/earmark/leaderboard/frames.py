"""Results as a pandas DataFrame."""

from pathlib import Path
from typing import Any

import pandas as pd

from earmark.leaderboard import sources
from earmark.leaderboard.ranking import make_leaderboard
from earmark.results.record import Cell, Cost, Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.project import project_folder


def load_results(*folders: str | Path, suite: str | None = None, by_subset: bool = False) -> pd.DataFrame:
    """Read the results in `folders`, earmark's or mteb's, into a DataFrame with a row for each.

    With no folder, the project's `results/latest` is read.
    `suite` keeps only the results and the subsets that count for its ranking.
    `by_subset` gives a row for each subset and split. Scores run from 0 to 1.
    """
    catalogue = Catalogue(project_folder())
    results = sources.load([Path(folder) for folder in folders], catalogue)
    if suite:
        leaderboard = make_leaderboard(results, catalogue, catalogue.suite(suite))
        results = leaderboard.results + leaderboard.standalone_results
    if by_subset:
        return pd.DataFrame(
            _item(result) | cell.model_dump(include={"subset", "split", "languages"}) | _score(cell)
            for result in results
            for cell in result.cells
        )
    return pd.DataFrame(map(record, results))


def record(result: Result) -> dict[str, Any]:
    cost = result.cost.model_dump() if result.cost else dict.fromkeys(Cost.model_fields)
    return _item(result) | _score(result) | cost | {"parameters": result.provenance.get("parameters")}


def _item(result: Result) -> dict[str, Any]:
    return {
        **{key: getattr(result, key) for key in ("model", "origin", "task", "type", "domain", "audio_only")},
        "condition": result.condition and result.condition.name,
        "only": ",".join(result.only) or None,
        "metric": result.metric,
    }


def _score(scored: Result | Cell) -> dict[str, float | None]:
    low, high = scored.interval or (None, None)
    return {"score": scored.score, "low": low, "high": high}
