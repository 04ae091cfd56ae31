"""The models' YAML files against the paper's list and mteb's own records."""

import json
import re
import tomllib

import pytest

from earmark.encoders.adapters.extra_specs import EXTRAS, ExtraSpec
from earmark.specs.catalogue import BUILTIN, Catalogue
from tests.extras.oracle import stem

MODELS = Catalogue(BUILTIN).models


def by_mteb_name():
    return {spec.mteb_name or getattr(spec, "checkpoint", None): spec for spec in MODELS.values()}


@pytest.fixture(scope="module")
def reference(shared):
    listed = json.loads((shared / "reference" / "models.json").read_text())
    return {model["name"]: model for model in listed}


def test_all_53_models_of_the_paper_are_there(reference):
    paper = {name for name, model in reference.items() if model["in_paper"]}
    assert len(paper) == 53
    assert paper - by_mteb_name().keys() == set()


def test_rates_and_limits_are_todays_and_are_stated(reference):
    for name, spec in by_mteb_name().items():
        if model := reference.get(name):
            assert spec.sample_rate == (model["sample_rate"] or 16000), name
            assert "max_seconds" in spec.model_fields_set, name
            # The list rounds a limit that is counted in frames.
            assert spec.max_seconds == pytest.approx(model["max_seconds"], abs=0.02), name


def test_names_revisions_modalities_and_similarity_are_mtebs():
    from mteb.models.model_implementations import MODEL_REGISTRY

    ours, theirs = {}, {}
    for name, spec in by_mteb_name().items():
        if isinstance(spec, ExtraSpec) or spec.adapter in ("transformers", "clap"):
            meta = MODEL_REGISTRY[name]
            commits = re.findall("[0-9a-f]{40}", meta.revision)
            pinned = [checkpoint.revision for checkpoint in spec.checkpoints][: len(commits)]
            ours[name] = spec.name, pinned, spec.abilities, spec.similarity
            modalities = set(meta.modalities) & {"audio", "text"}
            theirs[name] = stem(name), commits, modalities, meta.similarity_fn_name.value
    assert len(ours) >= 53
    assert ours == theirs


def test_every_checkpoint_is_pinned_to_a_commit():
    for spec in MODELS.values():
        if isinstance(spec, ExtraSpec):
            assert all(re.fullmatch("[0-9a-f]{40}", revision) for _, revision in spec.checkpoints), spec.name


def test_each_extra_installs_what_its_models_require():
    declared = tomllib.loads((BUILTIN / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {extra: tuple(declared[extra]) for extra in EXTRAS} == EXTRAS
    assert {spec.extra for spec in MODELS.values()} >= EXTRAS.keys()
