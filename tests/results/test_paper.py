"""The MAEB paper's figures. It filtered the scores in its own way, which these tests repeat."""

import json
from statistics import fmean

import pytest

from earmark.leaderboard import analyses
from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.profiles import by_domain
from earmark.leaderboard.ranking import make_leaderboard
from tests.support.results import read_csv, result


@pytest.fixture(scope="module")
def released(published_rows, catalogue, shared):
    """The scores as the paper's release had them."""
    tasks = json.loads((shared / "reference" / "tasks.json").read_bytes())["tasks"]
    in_appendix = {task["name"] for task in tasks if task["acoustic_domain_source"] == "paper"}

    def build(*, first_subset_only):
        cells = {}
        for row in published_rows:
            if row["in_paper_release"] == "1" and (row["subset_order"] == "0" or not first_subset_only):
                score = float(row["paper_main_score"] or row["main_score"])
                cells.setdefault((row["task"], row["model"]), []).append(score)
        return [
            result(
                task,
                model,
                fmean(scores),
                domain=catalogue.tasks[task].domain if task in in_appendix else None,
            )
            for (task, model), scores in cells.items()
        ]

    return build


def leaderboard(results, catalogue, suite):
    return make_leaderboard(results, catalogue, tasks=catalogue.suite(suite).tasks)


def test_the_54_means_of_table_2(released, catalogue, shared):
    results = released(first_subset_only=True)
    table = read_csv(shared / "reference" / "paper-table2.csv")
    assert len(table) == 27
    for suite, column in (("maeb", "mean_all"), ("maeb-audio", "mean_audio_only")):
        counted = leaderboard(results, catalogue, suite).results
        means = [fmean(each.score for each in counted if each.model == row["model"]) for row in table]
        assert [round(100 * mean, 1) for mean in means] == [float(row[column]) for row in table]


def test_the_agreement_of_maeb_with_its_extended_set(released, catalogue):
    results = released(first_subset_only=False)
    found = analyses.agreement(
        leaderboard(results, catalogue, "maeb"), leaderboard(results, catalogue, "maeb-extended")
    )
    assert (round(found.pearson, 3), round(found.spearman, 3), len(found.means)) == (0.981, 0.912, 13)


def test_the_domain_figures(released):
    means = by_domain(released(first_subset_only=True))
    leaders = {
        "music": "MIT/ast-finetuned-audioset-10-10-0.4593",
        "speech": "LCO-Embedding/LCO-Embedding-Omni-7B",
        "emotion": "Qwen/Qwen2-Audio-7B",
    }
    figures = [round(100 * means[Entrant(model)][domain].score, 1) for domain, model in leaders.items()]
    assert figures == [71.6, 68.2, 44.7]
