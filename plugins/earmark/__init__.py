"""earmark scores audio models with pytest."""

# Every pytest run loads this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from earmark.leaderboard.frames import load_results

__all__ = ["load_results"]


def __getattr__(name: str) -> object:
    if name == "load_results":
        from earmark.leaderboard.frames import load_results

        return load_results
    raise AttributeError(f"module 'earmark' has no attribute {name!r}")
