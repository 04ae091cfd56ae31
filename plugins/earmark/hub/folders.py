"""Where downloads from the Hugging Face Hub are stored."""

import os
from pathlib import Path
from typing import Literal

RepositoryType = Literal["dataset", "model"]


def hub_folder(kind: RepositoryType, name: str) -> Path:
    """Return a repository's folder in the cache of huggingface_hub."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"{kind}s--{name.replace('/', '--')}")


def datasets_cache() -> Path:
    """Return the cache folder of `datasets`, without the slow import of that library."""
    from huggingface_hub import constants

    return Path(os.environ.get("HF_DATASETS_CACHE") or Path(constants.HF_HOME, "datasets"))


def converted_folder(name: str) -> Path:
    """Return the folder that holds earmark's Arrow files of a dataset, with a folder for each commit."""
    return datasets_cache() / "earmark" / name.replace("/", "--")
