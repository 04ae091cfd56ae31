"""Computes mel spectrograms in batches, on the clips' device."""

import torch
from torch import Tensor
from torch.nn import functional


def stacked(clips: list[Tensor], samples: int) -> Tensor:
    """Stack clips as rows of one length, padding each with zeros."""
    return torch.stack([functional.pad(clip, (0, samples - len(clip))) for clip in clips])


def mel_power(frames: Tensor, filters: Tensor) -> Tensor:
    """Compute the power in each band of each windowed frame. `filters` is shaped (bins, bands)."""
    spectrum = torch.view_as_real(torch.fft.rfft(frames, 2 * (len(filters) - 1))).square_()
    return (spectrum[..., 0] + spectrum[..., 1]) @ filters


def log_mel(waves: Tensor, size: int, hop: int, filters: Tensor) -> Tensor:
    """Compute log10 mel spectrograms with centred Hann windows, shaped (clips, frames, bands)."""
    frames = functional.pad(waves, (size // 2, size // 2), "reflect").unfold(1, size, hop)
    window = torch.hann_window(size, device=waves.device)
    return mel_power(frames * window, filters).clamp_(min=1e-10).log10_()
