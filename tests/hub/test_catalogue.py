"""The catalogue's files against mteb's own metadata."""

import json

import pytest

from earmark.specs.catalogue import BUILTIN, Catalogue

CATALOGUE = Catalogue(BUILTIN)
FROM_MTEB = [task for task in CATALOGUE.tasks.values() if task.type != "reasoning" and task.data.hub]
FROM_MTEB = [task for task in FROM_MTEB if task.conventions == "mteb"]

TYPES = {
    "classification": {"AudioClassification"},
    "multilabel": {"AudioMultilabelClassification"},
    "zeroshot": {"AudioZeroshotClassification"},
    "clustering": {"AudioClustering"},
    "pair": {"AudioPairClassification"},
    "retrieval": {"Any2AnyRetrieval", "Any2AnyMultilingualRetrieval"},
    "reranking": {"AudioReranking", "Any2AnyReranking"},
}


@pytest.mark.filterwarnings("ignore:The task")
@pytest.mark.parametrize("task", FROM_MTEB, ids=lambda task: task.name)
def test_task_says_what_mteb_says(task):
    import mteb

    theirs = mteb.get_task(task.name)
    metadata = theirs.metadata
    assert task.data.hub == metadata.dataset["path"]
    assert task.data.revision == metadata.dataset["revision"]
    assert task.data.config == metadata.dataset.get("name")
    assert list(task.splits) == list(metadata.eval_splits)
    assert task.metric == metadata.main_score
    assert metadata.type in TYPES[task.type]
    assert task.needs == set(metadata.modalities)
    assert task.licence == str(metadata.license or "not specified")
    assert task.prompt == (metadata.prompt or {}).get("query")
    languages = [(name, list(codes)) for name, codes in (task.subsets or {"default": task.languages}).items()]
    assert languages == [(name, list(codes)) for name, codes in metadata.hf_subsets_to_langscripts.items()]
    assert bool(getattr(task.protocol, "folds", None)) == getattr(theirs, "is_cross_validation", False)
    assert getattr(task.protocol, "max_test_rows", None) == getattr(theirs, "max_eval_samples", None)
    assert getattr(task.protocol, "skip_first_result", False) == getattr(theirs, "skip_first_result", False)


@pytest.mark.parametrize(
    ("name", "benchmark"), [("maeb", "MAEB(v1)"), ("maeb-audio", "MAEB(v1, audio-only)")]
)
def test_suite_is_mtebs_benchmark(name, benchmark):
    import mteb

    suite = CATALOGUE.suite(name)
    ours = {
        task: list(suite.subsets.get(task) or CATALOGUE.tasks[task].subsets or ["default"])
        for task in suite.tasks
    }
    assert ours == {task.metadata.name: list(task.hf_subsets) for task in mteb.get_benchmark(benchmark).tasks}


def test_suites_are_the_papers(shared):
    """mteb no longer defines the two larger suites, so they are held to its lists at the paper's release."""
    listed = json.loads((shared / "reference" / "tasks.json").read_text())["tasks"]
    for name, size in (("maeb-extended", 89), ("maeb-plus", 98)):
        members = {task["name"] for task in listed if task["in"][name.replace("-", "_")]}
        assert set(CATALOGUE.suite(name).tasks) == members
        assert len(members) == size
    missing = {task["name"] for task in listed} - {task.name for task in FROM_MTEB}
    assert missing == {"BioVITAA2TReranking", "BioVITAT2AReranking"}


def test_each_task_is_described():
    assert len({task.description for task in FROM_MTEB}) == len(FROM_MTEB)
    assert all(task.source and task.domain for task in FROM_MTEB)
