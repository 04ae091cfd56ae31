import errno
import json
import os
import random
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest

from earmark.commands.main import main
from earmark.encoders.cache import spot_check
from earmark.results.store import Store
from tests.support.workshop import write, write_clips


def segments(cache):
    return sorted(cache.glob("vectors/*/*.npz"))


def test_tasks_share_vectors_until_the_weights_change(shop):
    shop.task("TonesGrouped", kind="clustering")
    for scale in (1, 2):
        shop.set_weights(scale)
        shop.run().assert_outcomes(passed=2)
        assert shop.heard() == 30


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_segment_is_recomputed(shop, private_cache, seed):
    shop.run()
    before = shop.result()["metrics"]
    shop.heard()
    [segment] = segments(private_cache)
    content = bytearray(segment.read_bytes())
    at = random.Random(seed).randrange(len(content) - 60)
    content[at:] = (
        bytes(len(content) - at)
        if seed % 2
        else bytes(255 - byte for byte in content[at : at + 60]) + content[at + 60 :]
    )
    segment.write_bytes(content)
    shop.run().assert_outcomes(passed=1)
    assert shop.heard() == 30 and shop.result()["metrics"] == before


def test_a_segment_that_the_system_cannot_open_is_kept(shop, private_cache, monkeypatch):
    shop.run()

    def refuse(file, *args, real=zipfile.ZipFile, **kwargs):
        if str(file).endswith(".npz"):
            raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
        return real(file, *args, **kwargs)

    monkeypatch.setattr(zipfile, "ZipFile", refuse)
    shop.run().stdout.fnmatch_lines(["Cannot read *.npz: Too many open files."])
    assert len(segments(private_cache)) == 1


def test_the_summary_counts_what_was_reused_and_cache_false_reuses_nothing(shop, private_cache):
    shop.task("TonesGrouped", kind="clustering")
    for extra, counts in (("", "30 new, 0"), ("", "0 new, 60"), *[("cache: false", "30 new, 0")] * 2):
        write(shop.path / "models/plain.yaml", f"adapter: logmel\n{extra}")
        shop.run(select="Tones and plain").stdout.fnmatch_lines(
            [f"Vectors: {counts} reused from earlier runs"]
        )
    assert not list(private_cache.glob("runs/*"))


def test_a_run_beside_a_suspended_one_says_so_and_takes_over(shop, monkeypatch):
    shop.edit(
        "bands.py",
        "        with open",
        "        if 'SUSPEND' in os.environ: os.kill(os.getpid(), signal.SIGSTOP)\n        with open",
    )
    shop.edit("bands.py", "import torch", "import os, signal, torch")
    command = [sys.executable, "-m", "pytest", "-k", "Tones and mine", "-p", "no:cacheprovider"]
    monkeypatch.setattr("earmark.encoders.cache.reservations.SUSPENDED_SECONDS", 3)
    monkeypatch.setattr("earmark.encoders.encoder.QUIET_WAITS", 1)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"SUSPEND": "1"}) as other:
        try:
            assert os.WIFSTOPPED(os.waitpid(other.pid, os.WUNTRACED)[1])
            result = shop.run("-rP")
        finally:
            other.send_signal(signal.SIGKILL)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*Waiting for another process that encodes clips with mine*"])


def test_what_was_encoded_before_a_failure_is_kept(shop):
    shop.edit("bands.py", '"." * len(clips))', '"." * len(clips))\n            assert log.tell() != 21')
    shop.run().assert_outcomes(failed=1)
    shop.run().assert_outcomes(passed=1)
    assert shop.heard() == 31 + spot_check.LENGTHS


def test_the_cache_command_shows_and_prunes(shop, private_cache, capsys):
    shop.run(select="Tones and (mine or logmel)")
    reply = write(private_cache / "reasoning/replies/paid", "for")
    keepsake = write(private_cache / "vectors/not-ours/file", "stays")
    capsys.readouterr()

    def left(*args):
        assert main(["cache", *args, "--json"]) == 0
        return {part["model"] or part["kind"] for part in json.loads(capsys.readouterr().out)["parts"]} - {
            "digests of earmark's code"
        }

    assert left() == left("prune", "--older-than", "1") == {"mine", "logmel", "replies"}
    assert left("prune", "--model", "logmel") == {"mine", "replies"}
    assert left("prune", "--max-size", "0") == {"replies"}
    assert main(["cache", "prune"]) == 2
    assert reply.exists() and keepsake.exists()


@pytest.mark.parametrize("kills", [2, pytest.param(20, marks=pytest.mark.exhaustive)])
def test_killed_runs_that_share_a_cache_leave_everything_readable_and_the_scores_unchanged(
    shop, private_cache, kills
):
    write_clips(shop.path / "clips", per_class=10 * kills, noise=0.6)
    shop.edit("bands.py", "        with open", "        __import__('time').sleep(0.03)\n        with open")
    shop.pytester.makeconftest("import earmark.encoders.cache.store as cache\ncache.FLUSH_SECONDS = 0.05")
    command = [sys.executable, "-m", "pytest", "-k", "Tones and mine", "-p", "no:cacheprovider"]
    log, moments = shop.path / "heard.log", random.Random(0)
    for _ in range(kills // 2):
        heard = log.stat().st_size if log.exists() else 0
        runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
        while (not log.exists() or log.stat().st_size < heard + 10) and any(
            run.poll() is None for run in runs
        ):
            time.sleep(0.01)
        for run in runs:
            time.sleep(moments.uniform(0, 0.4))
            run.kill()
            run.wait()
        assert all(np.isfinite(np.load(file)["vectors"]).all() for file in segments(private_cache))
        Store(shop.path / "results/latest").load()
    assert segments(private_cache)
    shop.heard()
    shop.run("--noconftest").assert_outcomes(passed=1)
    assert shop.heard() < 30 * kills
    resumed = shop.result()
    shop.run("--noconftest", "--earmark-cache=fresh")
    assert resumed["cells"] == shop.result()["cells"]
