"""Reads results from any mix of earmark's folders and mteb's."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.leaderboard import published
from earmark.results.places import latest_results, suggest_in_project
from earmark.results.record import Result
from earmark.results.store import Store, read_result
from earmark.specs.catalogue import Catalogue

SAME_SCORE = 1e-6

log = logging.getLogger(__name__)


def load(folders: Sequence[Path], catalogue: Catalogue) -> list[Result]:
    """Read all results in `folders`, which default to the project's `results/latest`.

    Shards of a run merge; two different results for one item are an error.
    """
    ours: list[Path] = []
    theirs: list[Path] = []
    named = {given.expanduser().resolve(): given for given in folders or [latest_results()]}
    for folder, given in named.items():
        if not folder.is_dir():
            hint = suggest_in_project(given) or " Name the folder that a run wrote its results to."
            raise EarmarkError(f"{folder} is not a folder.{hint}")
        mtebs = published.find(folder)
        own = sorted(set(Store(folder).files()).difference(mtebs))
        if not own and not mtebs:
            inner = [child for child in sorted(folder.iterdir()) if Store(child).files()]
            hint = f" Did you mean {inner[0]}?" if inner else Store(folder).stale_note()
            raise EarmarkError(f"{folder} holds no results, neither earmark's nor mteb's.{hint}")
        ours += own
        theirs += mtebs
    results = _merge(ours) + published.read(theirs, catalogue)
    if not results:
        raise EarmarkError("None of these files has a score for a task that `earmark list tasks` shows.")
    _mention_mixed_weights(results)
    return results


def _merge(files: Iterable[Path]) -> list[Result]:
    found: dict[tuple[str, str], tuple[Path, Result]] = {}
    for file in files:
        result = read_result(file)
        first_file, first = found.setdefault((result.model, result.label), (file, result))
        if first.setup != result.setup or abs(first.score - result.score) > SAME_SCORE:
            how = f"{first.score:.6f} and {result.score:.6f}" if first.setup == result.setup else "the setups"
            raise EarmarkError(
                f"{first_file} and {file} are results of the same item, and {how} differ. "
                "Remove one, or set two runs side by side with `earmark compare`."
            )
        if _encoded(result) > _encoded(first):  # Keep the copy that measured the model's speed.
            found[result.model, result.label] = file, result
    return [result for _, result in found.values()]


def _encoded(result: Result) -> int:
    return result.cost.encoded if result.cost else 0


def _mention_mixed_weights(results: Iterable[Result]) -> None:
    weights: dict[str, set[str]] = {}
    for result in results:
        if result.origin == "measured" and (revision := result.provenance.get("revision")):
            weights.setdefault(result.model, set()).add(str(revision))
    for model, revisions in weights.items():
        if len(revisions) > 1:
            log.warning("The results of %r come from %d revisions of its weights.", model, len(revisions))
