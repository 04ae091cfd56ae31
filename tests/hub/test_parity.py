"""Each catalogue task, on a made-up dataset in its real layout, through the plugin and through mteb."""

import json
import sys

import numpy as np
import pytest

from earmark.specs.catalogue import BUILTIN, Catalogue
from tests.support.hub import dataset_files
from tests.support.hub_datasets import audio_vector, made_up, subsets_of, text_vector

TASKS = [task for task in Catalogue(BUILTIN).tasks.values() if task.type != "reasoning" and task.data.hub]

MODEL = "{adapter: python, factory: lookup.py:build, sample_rate: 16000, modalities: [audio, text]}"
ENCODER = """
import numpy as np, torch
from tests.support.hub_datasets import RATE, audio_vector, text_vector

class Encoder:
    def embed_audio(self, clips):
        return torch.from_numpy(np.stack([audio_vector(len(clip) / RATE) for clip in clips]))

    def embed_text(self, texts):
        return torch.from_numpy(np.stack([text_vector(text) for text in texts]))

def build(device):
    return Encoder()
"""


def kind(task):
    """Tasks of one kind run the same code, so the default run takes the first of each."""
    steps = tuple(sorted({step.step_name for step in task.steps}))
    protocol = task.protocol.model_dump()
    if "subsample" in steps or protocol.get("max_test_rows"):  # These need thousands of rows: take only two.
        return "large", "resample" in steps
    skips_first = protocol.get("skip_first_result", False)
    return task.type, task.data.layout, steps, bool(protocol.get("folds")), skips_first


def cases():
    seen = set()
    for task in sorted(TASKS, key=lambda task: ("maeb" not in task.suites, "maeb-plus" not in task.suites)):
        yield pytest.param(task, id=task.name, marks=[pytest.mark.exhaustive] * (kind(task) in seen))
        seen.add(kind(task))


def through_plugin(project, task):
    project.makefile(".py", **{"models/lookup": ENCODER})
    project.makefile(".yaml", **{"models/lookup": MODEL})
    subsets = [f"--earmark-subset={subset}" for subset in subsets_of(task)]
    item = f"tasks/{task.type}/{task.name}.yaml::{task.name}[lookup]"
    project.runpytest(item, "--earmark-device=cpu", "--earmark-allow-download", *subsets).assert_outcomes(
        passed=1
    )
    [file] = project.path.glob("results/latest/lookup/*.json")
    return {cell["subset"]: cell for cell in json.loads(file.read_text())["cells"]}


def through_mteb(task, monkeypatch):
    import mteb
    from mteb.models.abs_encoder import AbsEncoder
    from mteb.models.model_meta import ModelMeta, ScoringFunction

    class Lookup(AbsEncoder):
        mteb_model_meta = ModelMeta.create_empty(
            {
                "name": "test/lookup",
                "revision": "1",
                "modalities": ["audio", "text"],
                "similarity_fn_name": ScoringFunction.COSINE,
            }
        )

        def encode(self, inputs, **_):
            blocks = []
            for batch in inputs:
                sounds = [
                    audio_vector(len(clip["array"]) / clip["sampling_rate"])
                    for clip in batch.get("audio", ())
                ]
                texts = [text_vector(text) for text in batch.get("text", ())]
                blocks.append(np.sum([vectors for vectors in (sounds, texts) if vectors], axis=0))
            return np.concatenate(blocks)

    theirs = mteb.get_task(task.name, hf_subsets=subsets_of(task) or None)
    module = sys.modules[type(theirs).__module__]
    if task.name.startswith(("OmnilingualASR", "SpokenWikipedia")):  # These load every language regardless.
        monkeypatch.setattr(module, "_LANGUAGES", subsets_of(task))
    return theirs.evaluate(Lookup(), split=task.splits[0], encode_kwargs={"batch_size": 256})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", list(cases()))
def test_scores_as_mteb_does(task, hub, project, monkeypatch):
    hub.add("dataset", task.data.hub, task.data.revision, dataset_files(made_up(task)))
    ours = through_plugin(project, task)
    assert list(ours) == (subsets_of(task) or ["default"])
    if task.conventions != "mteb":  # ESC50Folds, which mteb lacks.
        assert 0.4 < ours["default"]["score"] < 1
        return
    theirs = through_mteb(task, monkeypatch)
    assert list(theirs) == list(ours)
    for subset, cell in ours.items():
        assert 0 < cell["score"] < 1
        # Multilabel ranks float32 probabilities, where rounding can make or break a tie.
        tolerance = 1e-5 if task.type == "multilabel" else 1e-6
        assert cell["score"] == pytest.approx(theirs[subset]["main_score"], abs=tolerance)
        # A hit rate is coarse, so the whole ranking is held to mteb's too.
        if "ndcg_at_1000" in cell["metrics"]:
            assert cell["metrics"]["ndcg_at_1000"] == pytest.approx(theirs[subset]["ndcg_at_1000"], abs=1e-6)
