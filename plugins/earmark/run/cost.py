"""Measures the time, memory and energy of an item."""

import sys
import threading
import time
from typing import Any, Self

import psutil

from earmark.results.record import Cost
from earmark.task_types.contract import Work

SAMPLE_SECONDS = 0.05


class Meter:
    def __init__(self, device: str, country: str | None = None, *, local: bool = True) -> None:
        """With a `country`, as an ISO 3166 code of three letters, energy and emissions are tracked too.

        A model that is not `local` gets only its time: this process says nothing about a server.
        """
        self._local = local
        self._gpu = device if local and device.startswith("cuda") else None
        self._tracker = _offline_tracker(country) if local and country else None
        self._finished = threading.Event()
        self._sampler = threading.Thread(target=self._sample, daemon=True)
        self._peak_bytes = 0

    def __enter__(self) -> Self:
        if self._gpu and "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized():
            sys.modules["torch"].cuda.reset_peak_memory_stats(self._gpu)
        if self._tracker:
            self._tracker.start()
        self._started = time.perf_counter()
        self._sampler.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._seconds = time.perf_counter() - self._started
        self._finished.set()
        self._sampler.join()
        if self._tracker:
            self._tracker.stop()

    def _sample(self) -> None:
        process = psutil.Process()
        while True:
            self._peak_bytes = max(self._peak_bytes, process.memory_info().rss)
            if self._finished.wait(SAMPLE_SECONDS):
                return

    def cost(self, work: Work) -> Cost:
        """Sums up the item. Speed, memory and energy are left out if all its vectors came from the cache."""
        inputs, encoded, encode_seconds, audio_seconds = work[:4]
        figures: dict[str, Any] = {}
        if encoded:
            figures["encode_seconds"] = round(encode_seconds, 3)
            figures["audio_seconds"] = round(audio_seconds, 3)
            figures["real_time_factor"] = encode_seconds / audio_seconds if audio_seconds else None
        if encoded and self._local:
            figures["peak_memory_mb"] = round(self._peak_bytes / 1e6)
        if encoded and self._gpu:
            figures["peak_gpu_memory_mb"] = round(
                sys.modules["torch"].cuda.max_memory_allocated(self._gpu) / 1e6
            )
        if encoded >= inputs and self._tracker:  # A total for the task, so only if all of it was computed.
            figures["energy_kwh"] = float(self._tracker.final_emissions_data.energy_consumed)
            figures["co2_kg"] = float(self._tracker.final_emissions_data.emissions)
        return Cost(
            seconds=round(self._seconds, 3), encoded=encoded, cached=max(inputs - encoded, 0), **figures
        )


def _offline_tracker(country: str) -> Any:
    from codecarbon import OfflineEmissionsTracker

    return OfflineEmissionsTracker(
        country_iso_code=country, output_methods=[], tracking_mode="process", log_level="error"
    )
