"""What does and what does not change a model's folder in the cache."""

from earmark.encoders.cache import identity
from tests.adapters.helpers import describe
from tests.support.workshop import write

SOURCE = '''
"""A module."""
class Gain:
    """A class."""
    factor = 2
    """An attribute."""
    def apply(self, x):
        return x * self.factor, "loud"  # A comment.
'''


def test_only_a_change_of_code_changes_the_digest_of_the_source(tmp_path):
    def digest(old="", new=""):
        package = tmp_path / str(len(list(tmp_path.iterdir())))
        write(package / "encoders/adapters/gain.py", SOURCE.replace(old, new))
        return identity.earmark_source(tmp_path / "known", package)

    prose = [(f"{word}.", "other.") for word in ("module", "class", "attribute", "comment")]
    layout = [('"loud"', "'loud'"), ("x * self.factor", "(x *\n self.factor)"), ('"""A class."""', "")]
    assert len({digest(), *(digest(*edit) for edit in prose + layout)}) == 1
    assert len({digest(), digest("2", "3"), digest("loud", "soft"), digest("x *", "x +")}) == 4


def test_the_source_is_parsed_once_and_again_if_the_record_is_damaged(tmp_path, monkeypatch):
    expected = identity.earmark_source(tmp_path)
    [record] = tmp_path.iterdir()
    record.write_bytes(b"")
    assert identity.earmark_source(tmp_path) == expected
    monkeypatch.setattr(identity, "_syntax", None)
    assert identity.earmark_source(tmp_path) == expected


def test_the_kind_of_device_counts_and_its_number_does_not(tmp_path):
    spec = describe(tmp_path, adapter="logmel")
    cpu, first, second = (identity.identity(spec, "float32", it, []) for it in ("cpu", "cuda:0", "cuda:1"))
    assert cpu != first == second
