"""Parses `-k` and `-m` expressions, since pytest tells only whether an item matches, not by which words."""

import ast
import re
from collections.abc import Callable, Iterator

_WORD = re.compile(r"[^\s()]+")
_OPERATORS = ("and", "or", "not")
_MARK_ARGUMENTS = re.compile(r"\([^()]*=[^()]*\)")


class Expression:
    """Words joined by `and`, `or`, `not` and brackets. One that pytest will refuse counts as empty."""

    def __init__(self, text: str) -> None:
        text = _MARK_ARGUMENTS.sub("", text)
        # With its words in quotes, the expression has Python's grammar. It is parsed, and never run.
        quoted = _WORD.sub(lambda word: word[0] if word[0] in _OPERATORS else repr(word[0]), text)
        try:
            self._tree: ast.expr | None = ast.parse(quoted.strip(), mode="eval").body
        except SyntaxError:
            self._tree = None
        self.words = set(_WORD.findall(text)).difference(_OPERATORS) if self._tree else set()
        self.included = set(_included(self._tree))
        """The words that the expression asks for: `a` and not `b`, in `a and not b`."""

    def selecting(self, matches: Callable[[str], bool]) -> set[str] | None:
        """Return the words that make the expression true by matching, or None if it is false.

        The set is empty if the expression is true only because a word does not match, as with `not slow`.
        """
        return _selecting(self._tree, matches) if self._tree else set()


def _included(node: ast.expr | None, negated: bool = False) -> Iterator[str]:
    match node:
        case ast.Constant(str() as word) if not negated:
            yield word
        case ast.UnaryOp(_, operand):
            yield from _included(operand, not negated)
        case ast.BoolOp(_, operands):
            for operand in operands:
                yield from _included(operand, negated)


def _selecting(node: ast.expr, matches: Callable[[str], bool], negated: bool = False) -> set[str] | None:
    match node:
        case ast.Constant(str() as word) if matches(word) != negated:
            return set() if negated else {word}
        case ast.UnaryOp(_, operand):
            return _selecting(operand, matches, not negated)
        case ast.BoolOp(operator, operands):
            true = [words for part in operands if (words := _selecting(part, matches, negated)) is not None]
            needs_all = isinstance(operator, ast.And) != negated  # A `not` swaps `and` with `or`.
            if len(true) == len(operands) if needs_all else true:
                return set().union(*true)
    return None
