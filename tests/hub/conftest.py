import pytest

from tests.support.hub import point_at, serving


@pytest.fixture
def hub(tmp_path, monkeypatch, private_cache):
    """An empty stand-in Hub, which this process's clients use with an empty cache."""
    with serving() as hub:
        hub.home = tmp_path / "huggingface"
        point_at(hub.url, hub.home, monkeypatch)
        yield hub
