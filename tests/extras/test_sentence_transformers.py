import json
import shutil

import pytest

from earmark.encoders.encoder import Encoder
from earmark.encoders.prompt import Prompt
from earmark.errors import EarmarkError
from tests.extras import qwen
from tests.extras.oracle import assert_matches, assert_same, local, ours, sounds, stem, theirs

TASKS = {
    "classification": "BeijingOpera",
    "multilabel": "FSD2019Kaggle",
    "zeroshot": "RavdessZeroshot",
    "clustering": "VehicleSoundClustering",
    "pair": "CREMADPairClassification",
    "retrieval": "ClothoT2ARetrieval",
    "reranking": "GTZANAudioReranking",
}
CLIPS = sounds(16000, [0.3])


@pytest.fixture(scope="module")
def checkpoint(omni, tmp_path_factory):
    """A thinker with last-token pooling and prompts of its own."""
    library = pytest.importorskip("sentence_transformers", reason="its extra is not installed")
    from sentence_transformers.sentence_transformer.modules import Normalize, Pooling, Transformer

    output = {"method": "forward", "method_output_name": ["hidden_states", -1]}
    thinker = Transformer(
        str(omni),
        transformer_task="any-to-any",
        modality_config={"text": output, "audio": output, "message": {**output, "format": "structured"}},
        module_output_name="token_embeddings",
    )
    prompts = {"query": "Find: ", "document": "Keep: ", "AudioClustering": "Group: "}
    model = library.SentenceTransformer(
        modules=[thinker, Pooling(32, "lasttoken"), Normalize()], prompts=prompts
    )
    folder = tmp_path_factory.mktemp("sentence-transformers")
    model.save(str(folder), create_model_card=False)
    return folder


def spec(checkpoint, tmp_path, name="e5-omni-3B", **keys):
    return local(name, tmp_path, checkpoint=checkpoint, precision="float32", **keys)


def wrapper(checkpoint, name="Haon-Chen/e5-omni-3B"):
    import mteb

    meta = mteb.get_model_meta(name)
    loaded = meta.loader(str(checkpoint), device="cpu", **{**meta.loader_kwargs, "model_kwargs": {}})
    loaded.mteb_model_meta = meta
    return loaded


def test_e5_omni_gives_mtebs_vectors(checkpoint, tmp_path):
    assert_matches(spec(checkpoint, tmp_path), wrapper(checkpoint))


@pytest.mark.parametrize("name", ["Jazzcharles/AuroLA-Omni-3B", "laion/voiceclap-large-v2"])
def test_the_other_recipes_give_them_too(name, checkpoint, tmp_path):
    assert_matches(spec(checkpoint, tmp_path, stem(name)), wrapper(checkpoint, name), (0.3, 1), batch_size=1)


def test_the_checkpoints_prompts_apply_as_in_mteb(checkpoint, tmp_path):
    encoder, reference = Encoder(spec(checkpoint, tmp_path)), wrapper(checkpoint)
    seen = set()
    for kind, side in [
        ("retrieval", "query"),
        ("retrieval", "document"),
        ("clustering", None),
        ("pair", None),
    ]:
        vectors = ours(encoder, CLIPS, prompt=Prompt(None, kind, side))
        assert_same(vectors, theirs(reference, 16000, CLIPS, task=TASKS[kind], side=side))
        seen.add(vectors.tobytes())
    assert len(seen) == 4


def test_prompts_in_the_yaml_replace_them(checkpoint, tmp_path):
    own = Encoder(spec(checkpoint, tmp_path))
    swapped = Encoder(spec(checkpoint, tmp_path, prompts={"document": "Find: ", "reranking-query": "Keep: "}))

    def embed(encoder, kind, side=None):
        return ours(encoder, texts=["rain"], prompt=Prompt(None, kind, side)).tolist()

    assert embed(swapped, "retrieval", "document") == embed(own, "retrieval", "query")
    assert embed(swapped, "reranking", "query") == embed(own, "retrieval", "document")
    assert embed(swapped, "clustering") == embed(swapped, "retrieval", "query") == embed(own, "pair")


def test_instructions_and_their_fallbacks_are_mtebs(checkpoint, tmp_path):
    import mteb
    from mteb.abstasks.abstask import get_abstask_prompt
    from mteb.models.instruct_wrapper import InstructSentenceTransformerModel

    template = "Task: {instruction}\nInput: "
    encoder = Encoder(spec(checkpoint, tmp_path, instruction_template=template, instruct_documents=False))
    reference = InstructSentenceTransformerModel(
        str(checkpoint),
        "main",
        device="cpu",
        instruction_template=template,
        apply_instruction_to_passages=False,
    )
    for kind, task in TASKS.items():
        fallback = ours(encoder, texts=["rain"], prompt=Prompt(None, kind))
        stated = Prompt(get_abstask_prompt(task), kind)
        assert (fallback == ours(encoder, texts=["rain"], prompt=stated)).all(), stated
    instruction = mteb.get_task("ClothoT2ARetrieval").metadata.prompt
    instruction = instruction["query"] if isinstance(instruction, dict) else instruction
    for side in ("query", "document"):
        assert_same(
            ours(encoder, texts=["rain"], prompt=Prompt(instruction, "retrieval", side)),
            theirs(reference, 16000, texts=["rain"], task="ClothoT2ARetrieval", side=side),
        )
    assert (ours(encoder, texts=["rain"], prompt=Prompt("Find the bird.", "reranking")) != fallback).any()


def test_a_checkpoint_without_its_audio_tower_is_refused(checkpoint, tmp_path):
    folder = qwen.without(shutil.copytree(checkpoint, tmp_path / "weights"), "audio_tower")
    with pytest.raises(EarmarkError, match=r"audio_tower.*would be random"):
        ours(Encoder(spec(folder, tmp_path)), CLIPS)


def test_a_route_without_its_weights_is_refused(checkpoint, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Router

    routes = {side: [*SentenceTransformer(str(checkpoint))][:2] for side in ("query", "document")}
    folder = tmp_path / "routed"
    SentenceTransformer(modules=[Router(routes, default_route="query")]).save(
        str(folder), create_model_card=False
    )
    assert ours(Encoder(spec(folder, tmp_path)), texts=["rain"]).shape == (1, 32)
    qwen.without(folder / "document_0_Transformer", "audio_tower")
    with pytest.raises(EarmarkError, match=r"audio_tower.*would be random"):
        ours(Encoder(spec(folder, tmp_path)), texts=["rain"])


def test_a_task_type_from_another_package_gets_its_prompt_or_a_general_one(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("earmark.encoders.adapters.extra_specs.TASK_TYPES", {"humming": None})

    def embed(prompt, **keys):
        return ours(Encoder(spec(checkpoint, tmp_path, **keys)), texts=["rain"], prompt=prompt).tolist()

    found = embed(Prompt(None, "retrieval", "query"))
    assert embed(Prompt(None, "humming"), prompts={"humming": "Find: "}) == found
    assert embed(Prompt(None, "humming", "query")) == found
    template = {"instruction_template": "{instruction} "}
    assert embed(Prompt(None, "humming"), **template) == embed(Prompt("Represent the input."), **template)


def test_a_checkpoints_code_runs_only_when_trusted(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path / "modules")
    folder, mark = shutil.copytree(checkpoint, tmp_path / "weights"), tmp_path / "ran"
    (folder / "custom.py").write_text(
        "from sentence_transformers.sentence_transformer.modules import Normalize\n"
        f"open({str(mark)!r}, 'w').close()\n"
        "class Last(Normalize): pass\n"
    )
    modules = json.loads((folder / "modules.json").read_text())
    modules[-1]["type"] = "custom.Last"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(EarmarkError, match="add `trust_remote_code: true`"):
        ours(Encoder(spec(folder, tmp_path, trust_remote_code=None)), CLIPS)
    assert not mark.exists()
    ours(Encoder(spec(folder, tmp_path)), CLIPS)
    assert mark.exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prompts": {"querry": "Find: "}}, "prompts.querry: unknown key. Did you mean 'query'"),
        ({"instruction_template": "Do it: "}, "instruction_template: must contain {instruction}"),
        ({"instruction_template": "{instruction}", "prompts": {"query": "Q"}}, "not both"),
    ],
)
def test_a_prompt_that_cannot_apply_is_refused(keys, message, tmp_path):
    with pytest.raises(EarmarkError, match=message):
        local("e5-omni-3B", tmp_path, **keys)
