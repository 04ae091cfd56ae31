"""The loading steps on a user's own CSV file, where every cell is text."""

from collections import Counter

import pytest

from earmark.data import steps
from earmark.data.checks import Findings
from earmark.data.local import reader as local
from earmark.errors import EarmarkError
from earmark.specs.catalogue import read_task
from tests.support.hub_datasets import wav
from tests.support.scoring import load

ROWS = [
    f"{row}.wav,{['Owl', 'wren', 'crow'][row % 3]},{row % 2 + 1},{str(row < 12).upper()},{10 - row // 3},"
    f"Call {row % 6}{'!' if row < 6 else ''},a{row % 2};b{row % 3}"
    for row in range(18)
]


@pytest.fixture
def run(tmp_path):
    for row in range(18):
        (tmp_path / f"{row}.wav").write_bytes(wav(row or -1))
    (tmp_path / "birds.csv").write_text("\n".join(["file_name,Label,site,checked,take,note,tags", *ROWS]))

    def run(*steps, type="clustering", more=""):
        file = tmp_path / "Birds.yaml"
        file.write_text(f"type: {type}\ndata: {{path: birds.csv}}\n{more}\nsteps:\n- " + "\n- ".join(steps))
        return load(read_task(file)).parts

    return run


def kept(parts):
    return [int(item.audio.name.removesuffix(".wav")) for item in parts[0].inputs]


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("column: site, in: 1", range(0, 18, 2)),
        ("column: checked, in: true", range(12)),
        ("column: checked, not_in: [false]", range(12)),
        ("column: label, in: [Owl, wren], not_in: [jay]", [row for row in range(18) if row % 3 < 2]),
        ("column: file_name, min_samples: 500", range(1, 18)),
    ],
)
def test_filter(run, rule, rows):
    assert kept(run(f"filter: {{{rule}}}")) == list(rows)


def test_an_undecodable_clip_is_dropped_only_on_request(run, tmp_path):
    (tmp_path / "4.wav").write_bytes(b"not audio")
    with pytest.raises(EarmarkError, match=r"Cannot decode 4\.wav"):
        run("filter: {column: file_name, min_samples: 1}")
    assert 4 not in kept(run("filter: {column: file_name, undecodable: drop}"))


def test_map_replaces_a_column_whatever_its_case(run):
    [part] = run("map: {column: LABEL, values: {owl: night, WREN: day}, ignore_case: true, unknown: drop}")
    assert list(part.problem.labels) == ["night", "day"] * 6


def test_rename_replaces_a_column(run):
    [part] = run("rename: {column: tags, to: label}")
    assert part.problem.labels[1] == "a1;b1"


def test_subsample_keeps_each_labels_share(run):
    parts = run("subsample: {label: label, n: 9}")
    assert Counter(parts[0].problem.labels) == {"Owl": 3, "wren": 3, "crow": 3}
    assert kept(parts) == kept(run("subsample: {label: label, n: 9, seed: 42}"))
    assert kept(parts) != kept(run("subsample: {label: label, n: 9, seed: 1}"))


def test_split_text_makes_lists_of_labels(run):
    [part] = run("split_text: {column: tags, separator: ;}", type="multilabel", more="columns: {label: tags}")
    assert set(part.problem.labels[1]) == {"a1", "b1"}


def test_partition_makes_subsets(run):
    assert [(part.subset, len(part.inputs)) for part in run("partition: {column: site}")] == [
        ("1", 9),
        ("2", 9),
    ]


def test_pairs_with_computed_keys(run):
    [part] = run(
        "add_key: {to: plain, fold_text: note}",
        "add_key: {to: rank, rank_by: take, within: plain}",
        'pairs: {queries: {id: "{plain}", text: note, key: plain, unique: true},'
        ' corpus: {id: "{plain}/{rank}", audio: file_name, key: plain}}',
        type="retrieval",
        more="query: text\ndocument: audio",
    )
    assert [part.inputs[row].text for row in part.problem.queries] == [f"Call {n}" for n in range(6)]
    assert part.problem.document_ids[0] == "call 0/2"  # Take 10 comes after 6 and 8.
    assert part.problem.relevance["call 4"] == {f"call 4/{rank}": 1 for rank in range(3)}


def test_pairs_keeps_the_other_columns(run, tmp_path):
    run(
        "rename: {column: take, to: ID}",
        "add_key: {to: copy, first_of: file_name, within: site}",
        'pairs: {queries: {id: "{note}", text: note, key: site},'
        ' corpus: {id: "{file_name}", audio: file_name, key: site}}',
        type="retrieval",
        more="query: text\ndocument: audio",
    )
    task = read_task(tmp_path / "Birds.yaml")
    data = steps.apply(task, local.read(task, Findings()), Findings())["default"]["test"]
    others = ["Label", "site", "checked", "note", "tags"]
    assert (data.queries.names, data.corpus.names) == (["id", "text", *others], ["id", "audio", *others])
    assert (data.corpus["label"][1], data.corpus.place(1)) == ("wren", "birds.csv:3")


def test_a_task_is_compared_shown_and_dumped_with_its_steps(run, tmp_path):
    def task(site):
        run(f"filter: {{column: site, in: {site}}}")
        return read_task(tmp_path / "Birds.yaml")

    one, two = task(1), task(2)
    assert one == task(1) != two
    assert repr(one) == repr(task(1)) != repr(two)
    dumped = one.model_dump(mode="json", exclude_defaults=True)
    assert dumped["steps"] == [{"filter": {"column": "site", "in": ["1"]}}]
    assert type(one).model_validate(dumped) == one


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_folding_agrees_with_mteb():
    from mteb.tasks.retrieval.multilingual.google_svq import _normalize

    from earmark.data.steps.columns import _fold

    text = "".join(f"{chr(point)}a" for point in range(0x3100))
    assert _fold(text) == _normalize(text)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("filtre: {column: site}", "Did you mean 'filter'"),
        ("filter: {column: site}", "give `in`"),
        ("filter: {colum: site, in: 1}", r"yaml:5: steps.0.filter.colum: unknown key. Did you mean 'column'"),
        ("filter", "steps.0: expected `key: value` pairs"),
        ("{partition: {column: site}, resample: {rate: 8000}}", "each item is one step"),
        ("filter: {column: sight, in: 1}", r"Step 1 \(filter\).*no column 'sight'"),
        ("filter: {column: label, in: owl}", "No row is left.*'Owl', 'wren', 'crow'"),
        ("filter: {column: site, in: 1, split: train}", "no split 'train'"),
        ("filter: {column: site, in: 1, table: corpus}", "only one table"),
        ("filter: {column: site, min_samples: 1}", "does not hold audio"),
        ("map: {column: label, values: {Owl: 1}}", "holds 'wren', 'crow'"),
        ("subsample: {label: label, n: 2}", "`n` must be from 3 to 15"),
        ("subsample: {label: note, n: 12}", "Each label needs two rows"),
        ("add_key: {to: key, first_of: note}", "`first_of` with `within`"),
    ],
)
def test_a_mistake_is_named(run, step, message):
    with pytest.raises(EarmarkError, match=message):
        run(step)
