"""One way to read a data set."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Layout:
    name: str
    """What the user would point the command at, to get this one."""
    data: dict[str, Any]
    """The keys under `data:`."""
    columns: dict[str, Any] = field(default_factory=dict)
    """The roles that the layout settles. Types that have no use for one leave it out."""
    type: str | None = None
    """The type that the layout is made for, unless the user names a type or a label."""
    second_clips: list[str] = field(default_factory=list)
    """Other columns that name clips."""
    remarks: list[str] = field(default_factory=list)
