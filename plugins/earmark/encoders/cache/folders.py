"""Where one run keeps vectors, and which of them outlast it."""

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
    """Whether earlier runs count only for models that earmark can identify exactly, as in a gate."""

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
