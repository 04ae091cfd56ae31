import pytest

from tests.extras import qwen


@pytest.fixture(scope="session")
def omni(tmp_path_factory):
    return qwen.omni(tmp_path_factory.mktemp("qwen2.5-omni"))
