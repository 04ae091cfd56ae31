"""Roles that are given as several columns, in data from the Hub."""

from earmark.specs.catalogue import read_task
from tests.support.hub import COMMIT, dataset_files
from tests.support.hub_datasets import wav


def test_each_caption_column_gives_queries(hub, tmp_path):
    rows = {"audio": [wav(row) for row in range(4)], "short": [*"abcd"], "long": ["e", "f", "g", None]}
    hub.add("dataset", "lab/birds", COMMIT, dataset_files({"default": {"test": rows}}))
    file = tmp_path / "Birds.yaml"
    data = f"data: {{hub: lab/birds, revision: {COMMIT}}}"
    file.write_text(f"type: retrieval\nquery: text\n{data}\ncolumns: {{text: [short, long]}}")
    (part,) = read_task(file).load().parts
    assert (sorted(part.problem.query_ids), len(part.problem.documents)) == ([*"abcdefg"], 4)
