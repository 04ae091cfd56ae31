"""`earmark new`: drafts the YAML file of a task or a model."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.commands.drafts.draft import Draft
from earmark.commands.drafts.options import DRAFTED_TYPES, NO_GROUP, Options
from earmark.errors import EarmarkError, printable
from earmark.files import write_atomically
from earmark.specs.catalogue import Catalogue


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True)
    task = kinds.add_parser("task", help="from a folder of audio or a manifest")
    task.add_argument("path", help="a data set's folder, or its manifest, list or label file")
    task.add_argument("--type", choices=DRAFTED_TYPES, help="default: what the columns suggest")
    task.add_argument(
        "--label", metavar="COLUMN", action="append", help="the column of labels; repeat it for several"
    )
    task.add_argument("--group", metavar="COLUMN", help=f"what folds keep together, or {NO_GROUP}")
    task.add_argument("--audio", metavar="COLUMN", help="the column that names each clip")
    task.add_argument("--audio-folder", metavar="FOLDER", help="where the manifest's paths start")
    task.add_argument("--header", metavar="A,B,C", help="the columns of a list that has no header")
    task.add_argument("--pattern", help='columns from the paths, as in "{label}_{speaker}_*.wav"')
    model = kinds.add_parser("model", help="from Python source or a Hugging Face folder")
    model.add_argument("path", help="encoder.py, encoder.py:Name, or a folder with a config.json")
    model.add_argument("--weights", type=Path, help="default: the one such file beside the source")
    for kind in (task, model):
        kind.add_argument("--name", help="default: that of the file or folder")


def run(args: Namespace) -> int:
    return _new_task(args) if args.kind == "task" else _new_model(args)


def _new_task(args: Namespace) -> int:
    from earmark.commands.drafts.task import check, draft_task

    path = _existing(args.path)
    is_generic = path.stem.lower() == "metadata" or path.name == "wav.scp"
    draft = _blank("task", args.name, path.parent if is_generic else path)
    options = Options(
        type=args.type,
        label=args.label or [],
        group=args.group,
        audio=args.audio,
        audio_folder=_existing(args.audio_folder) if args.audio_folder else None,
        header=[name.strip() for name in args.header.split(",")] if args.header else [],
        pattern=args.pattern,
    )
    draft_task(draft, path, options)
    _write("task", draft)
    try:
        findings, model = check(draft.file)
    except EarmarkError as error:
        print(f"It cannot run until this is mended, in the data or in that file:\n{error}", file=sys.stderr)
        return 1
    print(*map(printable, findings), sep="\n")
    print(f"Next: pytest --earmark {draft.file.as_posix()} -k {model}")
    return 0


def _new_model(args: Namespace) -> int:
    from earmark.commands.drafts.model import draft_model

    written, *symbol = re.split(r"(?<=\.py):(?=\w+$)", args.path)
    path = _existing(written)
    draft = _blank("model", args.name, path)
    draft_model(draft, path, symbol[0] if symbol else None, args.weights and _existing(args.weights))
    _write("model", draft)
    print(f"Next: earmark check {draft.file.stem}")
    return 0


def _existing(written: str | Path) -> Path:
    path = Path(written).expanduser().resolve()
    if not path.exists():
        raise EarmarkError(f"{written} does not exist.")
    return path


def _blank(kind: str, name: str | None, path: Path) -> Draft:
    if name is None:
        name = re.sub(r"[^\w.-]+", "-", path.name if path.is_dir() else path.stem).strip(".-")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise EarmarkError(f"{name!r} cannot be a name. Give --name one of letters, digits, _, . and -.")
    catalogue = Catalogue(Path.cwd())
    known = catalogue.tasks if kind == "task" else catalogue.models
    if name in known:
        raise EarmarkError(f"There is already a {kind} {name!r}: {known.files[name]}. Choose another --name.")
    return Draft(Path(f"{kind}s", f"{name}.yaml"))


def _write(kind: str, draft: Draft) -> None:
    contents = {draft.file: draft.text(kind), **draft.companions}
    for file in contents:
        if file.exists():
            raise EarmarkError(f"{file} already exists. Remove it, or choose another --name.")
    for file, content in contents.items():
        write_atomically(file, content)
        print(f"Wrote {os.path.relpath(file)}")
    for remark in draft.remarks:
        print(printable(remark))
