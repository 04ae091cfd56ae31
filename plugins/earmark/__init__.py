"""earmark scores audio models, from pytest or from Python."""

# Every pytest run loads this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from earmark.api.functions import compare, embed, evaluate
    from earmark.api.results import Comparison, Embedded, Evaluation
    from earmark.errors import EarmarkError
    from earmark.leaderboard.frames import load_results

__all__ = [
    "Comparison",
    "EarmarkError",
    "Embedded",
    "Evaluation",
    "compare",
    "embed",
    "evaluate",
    "load_results",
]

_MODULES = {
    **dict.fromkeys(["compare", "embed", "evaluate"], "api.functions"),
    **dict.fromkeys(["Comparison", "Embedded", "Evaluation"], "api.results"),
    "EarmarkError": "errors",
    "load_results": "leaderboard.frames",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in _MODULES:
            raise AttributeError(f"module 'earmark' has no attribute {name!r}")
        return getattr(import_module(f"earmark.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
