"""`earmark compare A B`: paired differences between two runs or two models."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from earmark.commands.output import print_blocks, print_json
from earmark.errors import EarmarkError, suggest
from earmark.report import differences
from earmark.report.markup import markdown_table, markdown_text
from earmark.results.comparison import compare
from earmark.results.places import latest_results, suggest_in_project
from earmark.results.record import Result
from earmark.results.store import Store, read_result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "a", metavar="A", help="a results folder, a model's name or folder, or one result file"
    )
    parser.add_argument("b", metavar="B", help="the same, to be measured against A")
    parser.add_argument(
        "--results", type=Path, help="where to look up names (default: the project's results/latest)"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--markdown", action="store_true", help="for a pull request")
    form.add_argument("--json", action="store_true")


def run(args: Namespace) -> int:
    store = Store(args.results or latest_results())
    (before, a_is_model), (after, b_is_model) = (_side(name, store) for name in (args.a, args.b))

    def keyed(results: list[Result]) -> dict[str, Result]:
        return {it.label if a_is_model and b_is_model else f"{it.label}[{it.model}]": it for it in results}

    old, new = keyed(before), keyed(after)
    pairs = {name: compare(old[name], new[name]) for name in sorted(old.keys() & new.keys())}
    if not pairs:
        raise EarmarkError(f"{args.a} and {args.b} have no item in common.")
    only_a, only_b = sorted(old.keys() - new.keys()), sorted(new.keys() - old.keys())
    if args.json:
        items = [differences.as_json(pair) for pair in pairs.values()]
        print_json({"items": items, "only_in_a": only_a, "only_in_b": only_b})
        return 0
    title = f"A is {args.a}, B is {args.b}. {differences.tally(pairs.values())}"
    table, notes = differences.comparison_table(pairs), differences.notes(pairs, only_a, only_b)
    if args.markdown:
        bullets = "\n".join(f"- {markdown_text(note)}" for note in notes)
        print(f"{markdown_text(title)}\n\n{markdown_table(*table)}\n\n{bullets}".rstrip())
    else:
        print_blocks([[title], [table], notes])
    return 0


def _side(name: str, store: Store) -> tuple[list[Result], bool]:
    """The results that an argument names, and whether they are those of one model."""
    path = Path(name)
    if path.is_file():
        return [read_result(path)], True
    if results := Store(path).load():
        return results, False
    for folder in (path.resolve(), store.folder.resolve() / name):
        if files := [file for file in Store(folder.parent).files() if file.parent == folder]:
            return [read_result(file) for file in files], True
    if note := Store(path).stale_note():
        raise EarmarkError(f"{name} holds no current results.{note}")
    models = {file.parent.name for file in store.files()}
    hint = suggest_in_project(path) or suggest(name, models) or store.stale_note()
    raise EarmarkError(f"{name} is no folder of results, and no model in {store.folder}.{hint}")
