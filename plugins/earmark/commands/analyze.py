"""`earmark analyze`: correlates tasks, selects a suite and regresses scores, as the MAEB paper does."""

import argparse
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from earmark.commands.folders import add_folders
from earmark.commands.output import print_blocks, print_json
from earmark.errors import EarmarkError, some, suggest
from earmark.files import write_atomically
from earmark.leaderboard import analyses, sources
from earmark.leaderboard.entries import Entrant
from earmark.leaderboard.ranking import Leaderboard, make_leaderboard
from earmark.report.tables import ModelNames, TextTable
from earmark.report.text import MISSING, count, percent
from earmark.results.places import in_project
from earmark.results.record import Result
from earmark.specs.catalogue import Catalogue
from earmark.specs.project import project_folder

LLM_SUITE = "llm-encoders"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    methods = parser.add_subparsers(required=True, metavar="METHOD")

    def method(function: Any, suite: str | None = None, usual: str = "all") -> argparse.ArgumentParser:
        sub = methods.add_parser(function.__name__, help=function.__doc__, description=function.__doc__)
        sub.set_defaults(method=function)
        add_folders(sub)
        sub.add_argument("--suite", default=suite, help=f"the tasks to use (default: {suite or usual})")
        return sub

    method(correlate).add_argument(
        "--top", type=int, default=30, help="how many pairs to print (default: 30)"
    )
    sub = method(select)
    sub.add_argument("--threshold", type=float, default=analyses.REDUNDANT, help="default: %(default)s")
    sub.add_argument("--write", metavar="NAME", help="save the kept tasks as suites/NAME.yaml")
    method(agree, "maeb").add_argument(
        "--against", default="maeb-extended", metavar="SUITE", help="the longer suite (default: %(default)s)"
    )
    sub = method(regress, usual=f"{LLM_SUITE}, or all if it has no results")
    sub.add_argument(
        "--llm",
        action="append",
        required=True,
        metavar="NAME=ENCODER[=SCORE]",
        help="an audio LLM and its encoder; its score in %%, unless the results hold it; three or more",
    )
    sub.add_argument("--task", help="the reasoning task that gives the LLMs' scores, if there are several")


class Study:
    """Holds the results that a method analyses, and prints its findings."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.catalogue = Catalogue(project_folder())
        self.results = sources.load(args.folders, self.catalogue)
        self.names = ModelNames(self.results)
        self.leaderboard = self.leaderboard_of(args.suite)

    def leaderboard_of(self, suite: str | None) -> Leaderboard:
        return make_leaderboard(self.results, self.catalogue, self.catalogue.suite(suite) if suite else None)

    def show(self, data: Any, header: list[str], rows: list[list[str]], *findings: str) -> None:
        if unranked := self.leaderboard.unranked:
            findings += (f"Left out {count(len(unranked), 'result')} that cannot be ranked.",)
        if self.args.json:
            print_json(data)
        else:
            print_blocks([[TextTable(header, rows)], [*findings, self.names.note]])


def run(args: argparse.Namespace) -> int:
    args.method(Study(args), args)
    return 0


def correlate(study: Study, args: argparse.Namespace) -> None:
    """rank correlation between tasks"""
    pairs = analyses.correlations(study.leaderboard)
    rows = [[pair.task, pair.other, f"{pair.spearman:.3f}", str(pair.models)] for pair in pairs[: args.top]]
    above = sum(pair.spearman > analyses.REDUNDANT for pair in pairs)
    study.show(
        [pair._asdict() for pair in pairs],
        ["Task", "Task", "Spearman", "Models"],
        rows,
        f"{above} of {count(len(pairs), 'pair')} are above {analyses.REDUNDANT}.",
        *_caveats(study.leaderboard),
    )


def _caveats(leaderboard: Leaderboard) -> Iterator[str]:
    pairs = analyses.correlations(leaderboard)
    if missing := math.comb(len(leaderboard.tasks), 2) - len(pairs):
        yield (
            f"No correlation for {count(missing, 'pair')} of tasks: they share fewer than "
            f"{analyses.MIN_MODELS} models, or all of those tie on one."
        )
    if (most := max(pair.models for pair in pairs)) < analyses.FEW_MODELS:
        yield f"With only {most} models, a high correlation can well be chance."


def select(study: Study, args: argparse.Namespace) -> None:
    """choose a shorter suite by dropping redundant tasks"""
    if not 0 <= args.threshold <= 1:
        raise EarmarkError("--threshold is a Spearman correlation, from 0 to 1.")
    choices = analyses.select(study.leaderboard, args.threshold)
    kept = [choice.task for choice in choices if choice.kept]
    findings = [f"Kept {len(kept)} of {count(len(choices), 'task')}.", *_caveats(study.leaderboard)]
    file = _write_suite(study, args, kept) if args.write else None
    if file:
        findings.append(f"Wrote {file}. Run it with: pytest --earmark-suite {args.write}")
    rows = [
        [
            choice.task,
            "yes" if choice.kept else "no",
            choice.reason,
            choice.nearest or MISSING,
            MISSING if choice.spearman is None else f"{choice.spearman:.2f}",
        ]
        for choice in sorted(choices, key=lambda choice: (not choice.kept, choice.task))
    ]
    data = {"kept": kept, "file": file and str(file), "tasks": [choice._asdict() for choice in choices]}
    study.show(data, ["Task", "Kept", "Why", "Most like", "Spearman"], rows, *findings)


def _write_suite(study: Study, args: argparse.Namespace, tasks: Sequence[str]) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", args.write):
        raise EarmarkError("--write takes the suite's name: letters, digits, _, . and -.")
    if args.write in study.catalogue.suites:
        raise EarmarkError(
            f"There is a suite {args.write!r} already. Choose another name, or remove its file."
        )
    if unknown := [task for task in tasks if task not in study.catalogue.tasks]:
        raise EarmarkError(f"This project has no YAML file for {some(unknown)}, so the suite would not run.")
    subsets = study.catalogue.suite(args.suite).subsets if args.suite else {}
    suite = {
        "description": f"From {study.leaderboard.name}, less the tasks with Spearman above {args.threshold}.",
        "tasks": sorted(tasks),
        "subsets": {task: list(names) for task, names in subsets.items() if task in tasks},
    }
    file = in_project(Path("suites", f"{args.write}.yaml"))
    write_atomically(
        file, yaml.safe_dump({key: value for key, value in suite.items() if value}, sort_keys=False)
    )
    return file


def agree(study: Study, args: argparse.Namespace) -> None:
    """the agreement and speed-up of one suite against another"""
    found = analyses.agreement(study.leaderboard, study.leaderboard_of(args.against))
    models = [
        {**model._asdict(), "mean": mean, "mean_against": against, "speedup": found.speedups.get(model)}
        for model, (mean, against) in found.means.items()
    ]
    rows = [
        [study.names(model), *map(percent, means), _times(found.speedups.get(model))]
        for model, means in found.means.items()
    ]
    figures = {"pearson": found.pearson, "spearman": found.spearman, "speedup": found.speedup}
    study.show(
        {"suite": args.suite, "against": args.against, **figures, "n": len(models), "models": models},
        ["Model", args.suite, args.against, "Speed-up"],
        rows,
        f"Pearson {found.pearson:.3f}, Spearman {found.spearman:.3f}, between the means of the "
        f"{len(models)} models that did every task of both.",
        f"Median speed-up: {_times(found.speedup)}."
        if found.speedup
        else "The speed-up is unknown: it needs a run of every task with nothing from the cache.",
    )


def _times(factor: float | None) -> str:
    return MISSING if factor is None else f"{factor:.1f}x"


def regress(study: Study, args: argparse.Namespace) -> None:
    """regress the scores of audio LLMs on those of their encoders"""
    if not args.suite and (of_paper := study.leaderboard_of(LLM_SUITE)).results:
        study.leaderboard = of_paper
    answers = make_leaderboard(study.results, study.catalogue).standalone_results
    answers = [result for result in answers if args.task in (None, result.task)]
    llms = [_llm(text, study, answers) for text in args.llm]
    fit = analyses.regress(study.leaderboard, [(encoder, score) for _, encoder, score in llms])
    points = [(*llm, mean) for llm, mean in zip(llms, fit.encoder_scores, strict=True)]
    data = {key: getattr(fit, key) for key in ("r2", "p", "n", "slope", "intercept", "tasks")}
    data["suite"] = study.leaderboard.name
    data["llms"] = [
        {"llm": name, "score": score, "encoder": encoder.model, "origin": encoder.origin, "encoder_score": x}
        for name, encoder, score, x in points
    ]
    study.show(
        data,
        ["Audio LLM", "Score", "Encoder", "Mean"],
        [[name, percent(score), study.names(encoder), percent(x)] for name, encoder, score, x in points],
        f"R² {fit.r2:.2f}, p {fit.p:.3f}, n {fit.n}, slope {fit.slope:.2f}.",
        f"Means cover the {len(fit.tasks)} of {len(study.leaderboard.tasks)} tasks "
        f"({study.leaderboard.name}) that all these encoders did.",
    )


def _llm(text: str, study: Study, answers: Sequence[Result]) -> tuple[str, Entrant, float]:
    given = re.fullmatch(r"([^=]+)=([^=]+)(?:=(\d+(?:\.\d+)?)%?)?", text)
    if not given or float(given[3] or 0) > 100:
        raise EarmarkError(f"--llm {text}: write NAME=ENCODER, or NAME=ENCODER=SCORE with a score in %.")
    name, encoder, score = given.groups()
    entrants = study.leaderboard.entrants
    known = {it.model: it for it in entrants} | {study.names(it): it for it in entrants}
    if encoder not in known:
        raise EarmarkError(f"{encoder} has no result on {study.leaderboard.name}.{suggest(encoder, known)}")
    if score:
        return name, known[encoder], float(score) / 100
    own = [result for result in answers if result.model == name]
    if not own:
        raise EarmarkError(f"{name} has no reasoning result here. Give its score in %: --llm {text}=SCORE")
    if len({result.task for result in answers}) > 1:
        raise EarmarkError(f"Choose with --task from: {some(sorted({result.task for result in answers}))}.")
    return name, known[encoder], own[0].score
