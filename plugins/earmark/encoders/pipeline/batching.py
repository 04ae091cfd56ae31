"""Groups decoded inputs into calls, by what they cost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from earmark.audio.clips import Input
from earmark.audio.waveforms import Audio
from earmark.encoders.contract import Adapter

MAX_ROWS = 1024
CALLS_SORTED = 8
CHARACTERS_PER_SECOND = 200  # A token costs about what a frame of audio does, and there are 50 a second.


@dataclass(frozen=True)
class Piece:
    """An input that is ready for the model, or one window of it."""

    key: bytes
    source: Input
    audio: Audio | None

    @property
    def seconds(self) -> float:
        return len(self.audio.samples) / self.audio.rate if self.audio else 0.0


class Budget:
    """The seconds of audio in one call. On a GPU it doubles while memory lasts, and halves if not."""

    def __init__(self, seconds: float, *, grows: bool) -> None:
        self.seconds = seconds
        self.grows = grows

    def went_well(self, cost: float, elapsed: float, memory_left: float) -> None:
        """`memory_left` is the share of the device's free memory that the call did not need."""
        if self.grows and cost > self.seconds / 2 and elapsed < 1 and memory_left > 0.6:
            self.seconds *= 2

    def overflowed(self, cost: float) -> None:
        self.seconds = min(self.seconds, cost / 2)
        self.grows = False


def cost(piece: Piece, adapter: Adapter) -> float:
    audio = max(piece.seconds, adapter.window_seconds) if piece.audio else 0.0
    return audio + len(piece.source.text or "") / CHARACTERS_PER_SECOND


def by_length(pieces: Iterable[Piece], adapter: Adapter, budget: Budget) -> Iterator[Piece]:
    """Sort a few calls' worth at a time, so that clips of like length meet and little is padded."""
    held: list[Piece] = []
    total = 0.0
    for piece in pieces:
        held.append(piece)
        total += cost(piece, adapter)
        if total >= CALLS_SORTED * budget.seconds:
            yield from sorted(held, key=_length)
            held, total = [], 0.0
    yield from sorted(held, key=_length)


def _length(piece: Piece) -> tuple[float, int]:
    return piece.seconds, len(piece.source.text or "")


def batches(pieces: Iterable[Piece], adapter: Adapter, budget: Budget) -> Iterator[list[Piece]]:
    """Group neighbouring pieces that may share a call and fit the budget, keeping their order."""
    batch: list[Piece] = []
    total = 0.0
    for piece in pieces:
        price = cost(piece, adapter)
        full = total + price > budget.seconds or len(batch) == MAX_ROWS
        if batch and (full or not _may_share(batch[0], piece, adapter)):
            yield batch
            batch, total = [], 0.0
        batch.append(piece)
        total += price
    if batch:
        yield batch


def _may_share(first: Piece, other: Piece, adapter: Adapter) -> bool:
    has_text = first.source.text is not None
    if has_text != (other.source.text is not None) or (has_text and not adapter.text_batching):
        return False
    if first.audio is None or other.audio is None:
        return first.audio is other.audio
    same_length = (len(first.audio.samples), first.audio.rate) == (len(other.audio.samples), other.audio.rate)
    return adapter.batching == "any" or (adapter.batching == "equal" and same_length)
