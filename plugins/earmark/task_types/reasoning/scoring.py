"""Scores each answer, and computes a result's metrics. Every question counts in every mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from earmark.errors import some
from earmark.results.intervals import interval, proportion
from earmark.results.record import Cell, Estimate, by_group, pack_outcomes
from earmark.task_types.reasoning.matching import extract, official, strict
from earmark.task_types.reasoning.predictions import Prediction
from earmark.task_types.reasoning.questions import BREAKDOWNS, Question
from earmark.task_types.reasoning.rows import Row


@dataclass(frozen=True)
class ScoredAnswer:
    """One question, with its prediction and how that scored."""

    question: Question
    prediction: Prediction
    correct: bool
    """Whether it passes MMAR's official rule or its strict form, whichever the questions use."""
    chosen: str | None
    """The choice that the reply names, if it can be read."""
    rating: float = 0.0
    """The judge's rating of the reasoning, from 0 to 1."""
    judge_replies: tuple[str, ...] = ()
    judge_refusal: str | None = None
    rated_now: bool = False
    """Whether the judge was sent a request for it, as opposed to all ratings coming from the cache."""

    def score(self, metric: str) -> float:
        if metric == "accuracy":
            return float(self.correct)
        return self.rating if metric == "rubrics" else float(self.chosen == self.question.answer)

    def as_row(self, metric: str) -> Row:
        """Return the fields that MMAR's rubric script adds to a row, except `new`."""
        return {"score": self.score(metric), "correct": self.correct, "raw_responses": self.judge_replies}


@dataclass(frozen=True)
class ScoredAnswers:
    """All scored questions of a task."""

    items: Sequence[ScoredAnswer]
    judged: bool = False

    @property
    def metric(self) -> str:
        return "rubrics" if self.judged else "accuracy"

    def estimates(self) -> dict[str, Estimate]:
        metrics = dict.fromkeys(["accuracy", "accuracy_extracted", self.metric])
        return {metric: _estimate(self.items, metric) for metric in metrics}

    def breakdowns(self, metric: str) -> dict[str, dict[str, Estimate]]:
        """Estimate `metric` for each value of each tag that the questions have, such as `category`."""
        tags = [item.question.tags for item in self.items]
        return {
            field: {
                value: _estimate([self.items[row] for row in rows], metric)
                for value, rows in by_group(each.get(field, "(none)") for each in tags).items()
            }
            for field in BREAKDOWNS
            if any(field in each for each in tags)
        }

    def counts(self) -> Mapping[str, int]:
        answered = [item for item in self.items if item.prediction.answer is not None]
        refused = sum(bool(item.prediction.refusal) for item in self.items)
        counts = {
            "total": len(self.items),
            "missing": len(self.items) - len(answered) - refused,
            "refused": refused,
            "unreadable": sum(item.chosen is None for item in answered),
        }
        if self.judged:
            counts["judged"] = sum(bool(item.judge_replies) for item in answered)
            counts["missing_reasoning"] = sum(not item.prediction.reasoning for item in answered)
            counts["judge_refused"] = sum(bool(item.judge_refusal) for item in answered)
        return counts

    def notes(self) -> list[str]:
        """Say which questions score 0 because the model or the judge refused them."""
        refusals = {
            "The model": {item.question.id: item.prediction.refusal for item in self.items},
            "The judge": {item.question.id: item.judge_refusal for item in self.items},
        }
        return [
            f"{who} refused {len(names):,} of {len(self.items):,} questions, which score 0: "
            f"{some(map(repr, names))}. The first reason: {reasons[names[0]]}"
            for who, reasons in refusals.items()
            if (names := [name for name, reason in reasons.items() if reason])
        ]


def score_answers(
    questions: Sequence[Question], predictions: Sequence[Prediction], official_rule: bool
) -> ScoredAnswers:
    rule, items = official if official_rule else strict, []
    for question, prediction in zip(questions, predictions, strict=True):
        answer, choices = prediction.answer or "", question.choices
        position = extract(answer, choices)
        chosen = None if position is None else choices[position]
        items.append(ScoredAnswer(question, prediction, rule(answer, question.answer, choices), chosen))
    return ScoredAnswers(items)


def _estimate(items: Sequence[ScoredAnswer], metric: str) -> Estimate:
    values = [item.score(metric) for item in items]
    score = fmean(values)
    if metric == "rubrics":
        bounds = interval([Cell(score=score, outcomes=pack_outcomes(["all"] * len(values), values))])
    else:
        bounds = proportion(int(sum(values)), len(values))
    return Estimate(score=score, interval=bounds, count=len(values))
