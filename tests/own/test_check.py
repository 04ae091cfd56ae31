import json

import pytest

from earmark.commands.main import main
from tests.support.workshop import write

FAULTY = """
import torch
from torch.nn.utils.rnn import pad_sequence

from features import bands


class Faulty:
    def embed_audio(self, clips):
        good = torch.stack([bands(clip) for clip in clips])
        return {}


def build(device):
    return Faulty()
"""


def failed_checks(capsys):
    status = main(["check", "mine", "--json"])
    failed = {
        check["check"] for check in json.loads(capsys.readouterr().out)["checks"] if not check["passed"]
    }
    assert status == bool(failed)
    return failed


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("good", set()),
        ("good + torch.rand_like(good)", {"repeatable", "batch", "padding"}),
        ("good - good.mean()", {"batch", "padding"}),
        ("good * pad_sequence(clips, batch_first=True).abs().mean(1, keepdim=True)", {"padding"}),
        ("good / good.norm(dim=1, keepdim=True)", {"silence"}),
        ("good + 0 * clips[0][400]", {"short clip"}),
        ("good + 0 * torch.ones(320_000)[len(clips[0])]", {"long clip"}),
        ("torch.ones_like(good)", {"collapse"}),
    ],
)
def test_each_fault_is_found_by_its_own_check(shop, capsys, output, expected):
    write(shop.path / "bands.py", FAULTY.format(output))
    assert failed_checks(capsys) == expected


@pytest.mark.parametrize(
    "output", ["good[0]", "good[:, None]", "clips[0][None]", "{'logits': good, 'hidden': good}"]
)
def test_an_output_that_is_not_one_vector_a_clip_is_refused(shop, capsys, output):
    write(shop.path / "bands.py", FAULTY.format(output))
    assert "shape, finite" in failed_checks(capsys)


def test_an_encoder_that_depends_on_its_batch_or_on_chance_still_scores_right(shop):
    write(shop.path / "bands.py", FAULTY.format("good[:1].expand_as(good) + 100 * torch.rand(1, 16)"))
    shop.run()
    assert shop.result()["score"] == 1


def test_a_factory_that_does_not_take_its_arguments_gets_a_message(shop):
    shop.model("mine", "args: {gian: 2}")
    shop.run().stdout.fnmatch_lines(["*build is called as build(device, **args): *'gian'*"])


def test_built_in_models_pass(capsys):
    assert main(["check", "logmel"]) == 0
    assert capsys.readouterr().out.count("ok  ") == 8
