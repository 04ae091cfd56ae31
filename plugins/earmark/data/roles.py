"""Which column plays which role, and which split is which."""

from earmark.data import templates
from earmark.data.tables import Table
from earmark.errors import EarmarkError, some
from earmark.specs.task import Times

# In order of preference. Any other role is usually played by the column of its own name.
USUAL = {
    "audio": (
        *("file_name", "audio", "filename", "file", "path", "file_path", "filepath", "audio_path"),
        *("audio_filepath", "audio_file", "wav", "clip", "audio1", "audio_1"),
    ),
    "audio2": ("audio2", "audio_2", "file_name2", "file_name_2", "file2", "path2"),
    "label": ("label", "labels", "category", "class", "tags", "target", "same"),
    "text": ("text", "caption", "transcript", "transcription", "sentence"),
    "candidates": ("candidates",),
    "split": ("split",),
    "fold": ("fold",),
    "group": (),
    "subset": (),
}
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
}


def is_derived(columns: Times, role: str) -> bool:
    """Whether a role is given as a template or as several columns, and so gets a column of its own name."""
    given = columns.given(role)
    return len(given) > 1 or any(map(templates.fields, given))


def names(columns: Times, role: str) -> tuple[str, ...]:
    """The name that the task gives for a role, or else the usual ones that play no other.

    A column may have braces in its own name, so what looks like a template is tried as a name too. Only a
    group always has one name, by which intervals look it up.
    """
    if given := columns.given(role):
        if not is_derived(columns, role):
            return tuple(given)
        return (role,) if len(given) > 1 or role == "group" else (*given, role)
    taken = dict(columns).values()
    return tuple(name for name in USUAL.get(role, (role,)) if name not in taken)


def sources(columns: Times, role: str) -> list[str]:
    """The columns that a role can be read or derived from."""
    given = columns.given(role) or names(columns, role)
    return [name for each in given for name in (each, *templates.fields(each))]


def optional(columns: Times, table: Table, role: str) -> str | None:
    """The column for a role. One that the task names must be there."""
    wanted = names(columns, role)
    if columns.given(role) and not table.find(*wanted):
        try:
            table.name_of(wanted[-1])
        except EarmarkError as error:
            raise EarmarkError(f"columns.{role}: {error}") from None
    return table.find(*wanted)


def required(columns: Times, table: Table, role: str) -> str:
    if column := optional(columns, table, role):
        return column
    raise EarmarkError(
        f"No column has a usual name for `{role}`, such as {(USUAL.get(role) or [role])[0]!r}. Name it with "
        f"`columns: {{{role}: ...}}`. The columns are: {some(table.names, 20)}."
    )


def split_name(written: str) -> str:
    """One spelling for each of the three usual splits."""
    return SPLITS.get(written.casefold(), written.casefold())
