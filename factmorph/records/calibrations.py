"""A fitted ensemble with all that it takes to apply it, and what it says of one answer."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, JsonValue, model_validator

from factmorph.records.base import Record
from factmorph.records.evaluations import Estimate, Reliability
from factmorph.records.forms import Form
from factmorph.records.runs import RunSettings

CALIBRATION_FORMAT = 1


class _Finite(Record):
    model_config = ConfigDict(allow_inf_nan=False)


class Recipe(Record):
    """How to compute a detector's score again."""

    spec: str
    settings: dict[str, JsonValue]
    note: str = ""
    identity: str = ""
    scores_one_answer: bool = True


class Term(_Finite):
    """One detector's part: its `scores` stand at these `ranks`, from 0 to 1, in training."""

    detector: str
    weight: float
    scores: tuple[float, ...] = Field(min_length=1)
    ranks: tuple[float, ...]

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if len(self.scores) != len(self.ranks) or list(self.scores) != sorted(self.scores):
            raise ValueError("scores must rise, and each must have a rank")
        return self


class Ensemble(_Finite):
    intercept: float
    terms: tuple[Term, ...] = Field(min_length=1)


class Calibration(_Finite):
    """Its figures are of answers whose entity was held out from the fit."""

    format: int = Field(default=CALIBRATION_FORMAT, le=CALIBRATION_FORMAT)
    settings: RunSettings
    """The model, and how it was asked."""
    dataset: str
    forms: tuple[Form, ...] = Field(min_length=1)
    """The forms of the questions, commonest first."""
    hallucinated: int
    right: int
    threshold: float = Field(ge=0, le=1)
    """An answer with a higher probability is flagged."""
    false_alarm_rate: float
    """The share of right answers that may be flagged."""
    detection_rate: Estimate
    """The share of hallucinated answers that were flagged."""
    auroc: Estimate
    reliability: Reliability
    recipes: dict[str, Recipe]
    ensemble: Ensemble

    @model_validator(mode="after")
    def _has_each_recipe(self) -> Self:
        if {term.detector for term in self.ensemble.terms} != self.recipes.keys():
            raise ValueError("the ensemble and the recipes must name the same detectors")
        return self


class Check(Record):
    """An estimate by detectors. Nothing was proved."""

    question: str
    answer: str
    verdict: Literal["flagged", "passed", "declined"]
    probability: float | None
    """That the answer is hallucinated. None for a refusal, which no detector is asked about."""
    threshold: float
    scores: dict[str, float]
    contributions: dict[str, float]
    """What each detector adds to the log-odds."""
    caveat: str
