"""Lets torchcodec, which is mteb's decoder, run on the FFmpeg libraries inside PyAV's Linux wheels."""

import ctypes
import re
import tempfile
from pathlib import Path

import av

# Each depends only on those before it.
LIBRARIES = ("avutil", "swresample", "swscale", "avcodec", "avformat", "avfilter", "avdevice")


def load_bundled_ffmpeg() -> None:
    """Loads copies of PyAV's FFmpeg libraries under their usual names. Call it before importing torchcodec.

    The wheel renames `libavutil.so.60` to `libavutil-<hash>.so.60.26.103`. The dynamic loader reuses a loaded
    library whose embedded name matches, so the copies get the usual names back. Where PyAV has no such
    libraries, torchcodec looks for the system's.
    """
    bundled = Path(av.__file__).parents[1] / "av.libs"
    files = [file for name in LIBRARIES for file in bundled.glob(f"lib{name}-*.so.*")]
    usual = {file.name: re.sub(r"-\w+(\.so\.\d+).*", r"\1", file.name) for file in files}
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            content = file.read_bytes()
            for old, new in usual.items():
                content = content.replace(old.encode(), new.encode().ljust(len(old), b"\0"))
            copy = Path(folder, usual[file.name])
            copy.write_bytes(content)
            ctypes.CDLL(str(copy))
