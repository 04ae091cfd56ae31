from functools import cache

import pytest

from tests.adapters.helpers import CHECKPOINTS


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """The folder of a tiny checkpoint, by its name in `CHECKPOINTS`."""

    @cache
    def build(name):
        if name == "mctct":
            import transformers

            if not hasattr(transformers, "MCTCTModel"):
                pytest.skip("M-CTC-T needs transformers<5")
        return CHECKPOINTS[name](tmp_path_factory.mktemp(name))

    return build


@pytest.fixture
def onednn(monkeypatch):
    """The kernels of a CPU with AVX-512. They run on any x86 processor."""
    import torch

    from earmark.encoders.adapters.operations import kernels

    if torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        pytest.skip("oneDNN's kernels are used on x86 only")
    monkeypatch.setattr(kernels, "ONEDNN", True)
