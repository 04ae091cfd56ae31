"""Encoding is exact whatever the caller has set, and the caller's settings survive it."""

import os
import random
import subprocess
import sys
import textwrap
from contextlib import suppress

import numpy as np
import pytest
import torch

from earmark.encoders.pipeline.process import preserved_state
from tests.adapters.helpers import describe, sound
from tests.extras.oracle import ours

# torch's flags cannot all be set back to their defaults, so each case runs in a copy of one fresh process.
FLAGS = """
import os, sys, traceback
import torch
from torch import backends as b
from earmark.encoders.pipeline.process import computing_on, exact_float32, preserved_state

SETTINGS = [
    "pass",
    "b.cuda.matmul.allow_tf32 = True",
    "b.cudnn.allow_tf32 = False",
    "b.cuda.matmul.allow_tf32 = b.cudnn.allow_tf32 = True",
    "torch.set_float32_matmul_precision('high')",
    "torch.set_float32_matmul_precision('medium')",
    "b.fp32_precision = 'tf32'",
    "b.fp32_precision = 'ieee'",
    "b.cudnn.fp32_precision = 'tf32'",
    "b.cudnn.fp32_precision = 'ieee'",
    "b.cuda.matmul.fp32_precision = 'tf32'; b.cudnn.conv.fp32_precision = 'ieee'",
    "b.cudnn.rnn.fp32_precision = 'ieee'",
    "b.cudnn.allow_tf32 = False; b.fp32_precision = 'tf32'",
    "b.mkldnn.matmul.fp32_precision = b.mkldnn.conv.fp32_precision = b.mkldnn.rnn.fp32_precision = 'bf16'",
]
OPERATIONS = [b.cudnn.conv, b.cudnn.rnn, b.cuda.matmul, b.mkldnn.matmul, b.mkldnn.conv, b.mkldnn.rnn]

def older():
    for flag in ("torch.get_float32_matmul_precision()", "b.cuda.matmul.allow_tf32", "b.cudnn.allow_tf32"):
        try:
            yield eval(flag)
        except RuntimeError:
            yield "raises"

def read():
    return [*older(), *(it.fp32_precision for it in (b, b.cudnn, b.mkldnn, *OPERATIONS))]

def exact(_):
    could_read = list(older())[2] != "raises"
    with exact_float32(cudnn=True):
        assert {it.fp32_precision for it in OPERATIONS} <= {"ieee", "none"}, read()
        assert list(older())[: 2 + could_read] == ["highest", False, False][: 2 + could_read], read()

def preserved(other):
    with preserved_state():
        exec(other)

def check(setting, block, other):
    exec(setting)
    before = read()
    block(other)
    assert read() == before, (setting, other, before, read())

def apart(call):
    if not (child := os.fork()):
        try:
            call()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1]

def follows_a_later_setting():
    with preserved_state(), computing_on("cpu"):
        pass
    b.fp32_precision = "tf32"
    assert {it.fp32_precision for it in OPERATIONS} == {"tf32"}, read()

cases = [(exact, None), *((preserved, other) for other in SETTINGS)]
failed = [apart(lambda: check(setting, *case)) for setting in SETTINGS for case in cases]
sys.exit(any([*failed, apart(follows_a_later_setting)]))
"""


def run(code):
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_each_way_to_set_the_precision_is_overridden_and_reads_back():
    run(FLAGS)


def test_torch_is_not_imported_and_keeps_its_defaults_if_the_block_imports_it():
    run("""
        import sys
        from earmark.encoders.pipeline.process import preserved_state

        with preserved_state():
            pass
        assert "torch" not in sys.modules
        with preserved_state():
            import torch
            torch.set_float32_matmul_precision("medium")
            torch.backends.cudnn.allow_tf32 = False
        assert torch.get_float32_matmul_precision() == "highest" and torch.backends.cudnn.allow_tf32
        assert not torch.cuda.is_initialized()
    """)


def draw():
    return random.random(), np.random.random(), torch.rand(1).item()


def test_generators_and_threads_are_restored_after_an_exception():
    threads = torch.get_num_threads()
    with suppress(KeyError), preserved_state():
        expected = draw()
        torch.set_num_threads(threads + 1)
        raise KeyError
    assert (draw(), torch.get_num_threads()) == (expected, threads)


@pytest.mark.parametrize("long_audio", ["truncate", "windows"])
def test_a_callers_autocast_and_generators_neither_reach_the_vectors_nor_change(long_audio, tmp_path):
    from earmark.encoders.encoder import Encoder

    class Model:
        def embed_audio(self, clips):
            return torch.stack(clips)[:, :512] @ torch.randn(512, 8)

    def vectors():
        spec = describe(tmp_path, adapter="python", factory="a:b", long_audio=long_audio)
        encoder = Encoder(spec, model=Model())
        torch.manual_seed(0)
        through_the_pipeline = ours(encoder, [sound(0.5)])
        assert torch.rand(1) == torch.rand(1, generator=torch.Generator().manual_seed(0))
        first, second = (encoder.embed_audio([torch.ones(512)]).numpy() for _ in range(2))
        assert (first != second).all()  # Direct calls are not seeded.
        return through_the_pipeline, first

    expected = vectors()
    with torch.autocast("cpu", torch.bfloat16):
        np.testing.assert_array_equal(vectors(), expected)
        assert torch.is_autocast_enabled("cpu")
