"""Reads `-k` and `-m` expressions, to tell which of their words select an item."""

import ast
import re
from collections.abc import Callable, Iterator

_WORD = re.compile(r"[^\s()]+")
_OPERATORS = ("and", "or", "not")
_MARK_ARGUMENTS = re.compile(r"\([^()]*=[^()]*\)")


class Filter:
    """Words with `and`, `or`, `not` and brackets. An expression that pytest will refuse counts as empty."""

    def __init__(self, expression: str) -> None:
        expression = _MARK_ARGUMENTS.sub("", expression)
        quoted = _WORD.sub(lambda it: it[0] if it[0] in _OPERATORS else repr(it[0]), expression)
        try:
            self._tree: ast.expr | None = ast.parse(quoted.strip(), mode="eval").body
        except SyntaxError:
            self._tree = None
        self.words = set(_WORD.findall(expression)).difference(_OPERATORS) if self._tree else set()

    @property
    def wanted(self) -> set[str]:
        """The words that are asked for, and not excluded."""
        return set(_wanted(self._tree, True))

    def selecting(self, matches: Callable[[str], bool]) -> set[str] | None:
        """The words that make the expression true by matching, or None if it is false.

        The set is empty if it is true only because of what does not match, as with `not slow`.
        """
        return _selecting(self._tree, matches, True) if self._tree else set()


def _wanted(node: ast.expr | None, wanted: bool) -> Iterator[str]:
    match node:
        case ast.Constant(str() as word) if wanted:
            yield word
        case ast.UnaryOp(_, operand):
            yield from _wanted(operand, not wanted)
        case ast.BoolOp(_, operands):
            for operand in operands:
                yield from _wanted(operand, wanted)


def _selecting(node: ast.expr, matches: Callable[[str], bool], wanted: bool) -> set[str] | None:
    match node:
        case ast.Constant(str() as word) if matches(word) == wanted:
            return {word} if wanted else set()
        case ast.UnaryOp(_, operand):
            return _selecting(operand, matches, not wanted)
        case ast.BoolOp(operator, operands):
            met = [words for it in operands if (words := _selecting(it, matches, wanted)) is not None]
            needs_all = isinstance(operator, ast.And) == wanted
            if len(met) == len(operands) if needs_all else met:
                return set().union(*met)
    return None
