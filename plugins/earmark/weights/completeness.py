"""Refuses a model whose checkpoint would leave some of its layers random."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.errors import EarmarkError, some

# Only training reads this weight, and many fine-tuned speech checkpoints leave it out.
TRAINING_ONLY = "masked_spec_embed"


def refuse_random(source: str | Path, not_loaded: Iterable[str], unused: Sequence[str] = ()) -> None:
    """Raise an error that names the weights `not_loaded`, apart from those in the `unused` submodules."""
    excused = (*unused, TRAINING_ONLY)
    if random := [name for name in not_loaded if not any(f".{part}." in f".{name}." for part in excused)]:
        raise EarmarkError(
            f"{source} has no weights that fit {some(random, 3)}, so these layers would be random. "
            "Check that the weights and the model's config belong together."
        )
