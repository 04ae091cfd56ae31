"""The cache's folders: one for vectors that later runs reuse, and one for those of a single run."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ABANDONED_SECONDS = 7 * 86_400


@dataclass(frozen=True)
class Caching:
    folder: Path
    run_id: str
    exact_only: bool = False
    """Whether to reuse earlier runs only for models that earmark can identify exactly, as a gate does."""

    @property
    def lasting(self) -> Path:
        return self.folder / "vectors"

    @property
    def temporary(self) -> Path:
        """Holds the vectors that only this run's tasks and workers share."""
        return self.folder / "runs" / self.run_id

    def clean_up(self) -> None:
        """Delete this run's temporary vectors, and those that killed runs left behind."""
        for run in self.temporary.parent.glob("*/"):
            with suppress(FileNotFoundError):
                if run == self.temporary or time.time() - run.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(run, ignore_errors=True)
