"""Builds a commented YAML file, line by line."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

NULL = object()
"""Written as `null`, where None leaves the value out."""


@dataclass
class Draft:
    file: Path
    lines: list[str] = field(default_factory=list)
    companions: dict[Path, str] = field(default_factory=dict)
    """Other files that the YAML needs, with their content."""
    remarks: list[str] = field(default_factory=list)
    """What was assumed, to be printed for the user."""

    def set(self, key: str, value: object = None, comment: str = "") -> None:
        """Add a line. Spaces before the `key` nest it."""
        line = f"{key}:" if value is None else f"{key}: {self.written(value)}"
        self.lines.append(f"{line:<34}  # {' '.join(comment.split())}" if comment else line)

    def offer(self, key: str, value: str, comment: str) -> None:
        """Add a line that is commented out."""
        self.lines.append(f"{f'# {key}: {value}':<34}  # {comment}")

    def relative(self, path: Path) -> str:
        written = Path(os.path.relpath(path, self.file.parent.resolve())).as_posix()
        return written if written.startswith(".") else f"./{written}"

    def text(self, kind: str) -> str:
        schema = Path("schemas", f"{kind}.json").resolve()  # Where `earmark schema` writes it.
        header = [f"# yaml-language-server: $schema={self.relative(schema)}"] if schema.is_file() else []
        return "\n".join([*header, *self.lines, ""])

    def written(self, value: object) -> str:
        """Return a value as one line of YAML, in which text stays text."""
        if value is NULL:
            return "null"
        if isinstance(value, list):
            return f"[{', '.join(map(self.written, value))}]"
        text = self.relative(value) if isinstance(value, Path) else str(value)
        if re.fullmatch(r"[\w./][\w./-]*(:\w+)?", text) and text != "null":
            return text
        return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**31).strip()
