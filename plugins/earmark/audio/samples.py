"""The type of decoded audio, and how it is written as WAV. Importing this module does not import NumPy."""

import io
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Samples: TypeAlias = "NDArray[np.float32]"


def wav_bytes(samples: "NDArray[Any]", rate: int) -> bytes:
    """Return a WAV file in the array's own sample type. A 2-D array has one column for each channel."""
    from scipy.io import wavfile

    wavfile.write(file := io.BytesIO(), rate, samples)
    return file.getvalue()
