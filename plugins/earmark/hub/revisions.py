"""Resolves a branch or a tag on the Hugging Face Hub to a commit."""

import re
from collections.abc import Callable

from earmark.errors import UnreachableError
from earmark.hub.folders import RepositoryType


def resolve(
    kind: RepositoryType, name: str, revision: str | None, last_seen: Callable[[], str | None]
) -> str:
    """Return the commit of `revision`. If the Hub is unreachable, return the one that `last_seen` knows."""
    if revision and re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    from earmark.hub.errors import current_commit

    try:
        return current_commit(kind, name, revision)
    except UnreachableError:
        if commit := last_seen():
            return commit
        raise
