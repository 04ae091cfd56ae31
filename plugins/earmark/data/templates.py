"""Text with columns in braces: a template builds a cell from columns, and a pattern takes one apart."""

import re

from earmark.audio.folders import is_audio, without_suffix
from earmark.data import cells
from earmark.data.tables import Table, loosely
from earmark.errors import EarmarkError

_FIELD = re.compile(r"\{([^{}:]+)(?::([^{}]*))?\}")
_TOKEN = re.compile(rf"{_FIELD.pattern}|\*\*/|.", re.DOTALL)


def fields(template: str) -> list[str]:
    return [field[1] for field in _FIELD.finditer(template)]


def fill(template: str, table: Table) -> list[str]:
    """Return the template's text for each row, or "" where one of its cells is empty. `{id:06}` pads."""
    pieces: list[list[str]] = []
    gaps: set[int] = set()
    end = 0
    for field in _FIELD.finditer(template):
        width = re.fullmatch(r"(?:0([0-9]{1,2}))?d?", field[2] or "")
        if not width:
            raise EarmarkError(
                f"{field[0]} is not known. Write {{{field[1]}}}, or {{{field[1]}:06}} to pad it."
            )
        values = [value.strip() for value in cells.single(table, field[1])]
        values = [*map(cells.canonical, values)] if field[2] else values  # 30.000 becomes 30.
        gaps.update(row for row, value in enumerate(values) if not value)
        before = template[end : field.start()]
        pieces.append([before + value.zfill(int(width[1] or 0)) for value in values])
        end = field.end()
    rows = enumerate(zip(*pieces, strict=True))
    return ["" if row in gaps else "".join(parts) + template[end:] for row, parts in rows]


class Pattern:
    """Matches the end of a path. `{a}` is a column, `*` any text in a name, and `**/` any folders.

    `{a:d}` takes digits, `{a:2}` two characters, and `{a:+}` as much as it can.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._tokens = [*_TOKEN.finditer(cells.text(text).replace("\\", "/").removeprefix("./"))]
        self.names = [*dict.fromkeys(token[1] for token in self._tokens if token[1])]
        if {"{", "}"} & {token[0] for token in self._tokens} or not self.names:
            raise EarmarkError(f'data.pattern: {text!r} needs columns in braces, as in "{{label}}_*.wav".')
        if len(set(map(loosely, self.names))) < len(self.names):
            raise EarmarkError(f"data.pattern: {text!r} spells one column in two ways.")
        if re.search(r"(\{[^{}:]+\}|\*)\{[^{}:]+\}|\{[^{}:]+\}\*", text):
            raise EarmarkError(
                f"data.pattern: nothing in {text!r} says where a column ends. Put the mark that follows it, "
                "or its width, as in {label:2}."
            )
        self._plain, self._short, self._long = map(self._compile, (None, "[^/]+?", "[^/]+"))

    def match(self, path: str) -> tuple[str, ...] | None:
        """Return the columns' values. They hold none of the marks around them, unless only that fits."""
        name = path if is_audio(self.text) or self.text.endswith(".*") else without_suffix(path)
        if found := self._plain.search(name):
            return found.groups()
        short, long = self._short.search(name), self._long.search(name)
        if short and long and short.groups() != long.groups():
            first, second = (dict(zip(self.names, it.groups(), strict=True)) for it in (short, long))
            raise EarmarkError(
                f"data.pattern: {path} can be read as {first} or as {second}. Write {{name:d}} for a column "
                "of digits, or {name:+} for the one that takes as much as it can."
            )
        return short.groups() if short else None

    def _compile(self, free: str | None) -> re.Pattern[str]:
        """`free` matches a column of no stated form. By default, that avoids the marks beside it."""
        parts, seen = [], set()
        for at, token in enumerate(self._tokens):
            name, form = token[1], token[2]
            if not name:
                parts.append({"**/": "(?:[^/]+/)*", "*": "[^/]*?"}.get(token[0], re.escape(token[0])))
            elif name in seen:
                parts.append(f"(?P=c{self.names.index(name)})")
            else:
                seen.add(name)
                beside = (it[0] for it in self._tokens[max(at - 1, 0) : at + 2])
                marks = "".join(it for it in beside if len(it) == 1 and not it.isalnum())
                body = _form(token[0], form) if form else free or f"[^/{re.escape(marks)}]+?"
                parts.append(f"(?P<c{self.names.index(name)}>{body})")
        return re.compile(rf"(?:\A|/){''.join(parts)}\Z", re.IGNORECASE)


def _form(field: str, form: str) -> str:
    if form in ("d", "+"):
        return "[0-9]+" if form == "d" else "[^/]+"
    if re.fullmatch("[0-9]{1,2}", form):
        return f"[^/]{{{int(form)}}}"
    raise EarmarkError(f"data.pattern: {field} is not known. After the colon comes `d`, `+` or a width.")
