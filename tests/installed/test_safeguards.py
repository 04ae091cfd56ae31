"""The test suite's own safeguards: deprecation warnings, unlisted skips and mteb's decoder."""

import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest

from tests.support import skips
from tests.support.workshop import tone, write_wav

# A library's function that warns its caller, called from a module with the given name.
CALL = """
import warnings

def old():
    warnings.warn({message!r}, {category}, stacklevel=2)

exec("old()", {{"__name__": {module!r}, "old": old}})
"""


def call(module, category="DeprecationWarning", message="use new()"):
    return CALL.format(module=module, category=category, message=message)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("category", "message"),
    [
        ("DeprecationWarning", "use new()"),
        ("PendingDeprecationWarning", "use new()"),
        ("FutureWarning", "use new()"),
        ("UserWarning", "Note:\nold() is Deprecated"),
    ],
)
def test_a_deprecation_in_earmark_is_an_error_whatever_the_test_ignores(category, message):
    with pytest.raises(Warning) as raised:
        exec(call("earmark.audio.decoding", category, message), {})
    assert raised.type.__name__ == category


@pytest.mark.parametrize("module", ["datasets.features", "earmarked"])
def test_a_deprecation_in_another_library_is_not_an_error(module):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always", append=True)
        exec(call(module, "FutureWarning"), {})
    assert [warning.category for warning in shown] == [FutureWarning]


@pytest.mark.parametrize(
    ("method", "options"),
    [("runpytest_inprocess", []), ("runpytest_subprocess", []), ("runpytest_inprocess", ["-n1"])],
)
def test_a_deprecation_fails_a_run_inside_a_test(pytester, method, options):
    pytester.makepyfile(
        f"def test_ours(): exec({call('earmark.run.runner')!r}, {{}})\n"
        f"def test_theirs(): exec({call('datasets')!r}, {{}})"
    )
    result = getattr(pytester, method)(*options)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED *test_ours*"])


def test_a_deprecation_fails_a_command():
    done = subprocess.run(
        [sys.executable, "-c", call("earmark.commands.main")], capture_output=True, text=True
    )
    assert done.returncode == 1 and "DeprecationWarning: use new()" in done.stderr


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(): pytest.skip('no GPU')",
        "@pytest.mark.skipif(True, reason='no GPU')\ndef test_it(): assert False",
        "@pytest.mark.xfail(reason='no GPU')\ndef test_it(): assert False",
        "pytest.importorskip('a_missing_module', reason='no GPU')",
    ],
    ids=["call", "mark", "xfail", "module"],
)
@pytest.mark.parametrize("options", [[], ["-n1"]], ids=["serial", "worker"])
def test_only_a_listed_skip_passes(pytester, source, options):
    shutil.copy(skips.__file__, pytester.path / "conftest.py")
    pytester.makepyfile(test_skipping=f"import pytest\n{source}", test_other="def test_it(): assert True")
    pytester.makefile(".txt", other="# no GPU\nno GPU at all", listed="no GPU")

    refused = pytester.runpytest("--allowed-skips=other.txt", *options)
    assert refused.ret != 0
    refused.stdout.fnmatch_lines(["*--allowed-skips does not list: no GPU"])
    assert pytester.runpytest("--allowed-skips=other.txt", "--allowed-skips=listed.txt", *options).ret == 0


def test_mtebs_decoder_runs(tmp_path):
    from torchcodec.decoders import AudioDecoder

    write_wav(tmp_path / "a.wav", tone(440, 0.1))
    (samples,) = AudioDecoder(str(tmp_path / "a.wav")).get_all_samples().data.numpy()
    np.testing.assert_allclose(samples, tone(440, 0.1), atol=1e-4)
