"""Claims, the evidence on them, and how well a pipeline labels SciFact's."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import Field, computed_field

from factmorph.records.base import Record

CLAIMS_FORMAT = 1

Label = Literal["SUPPORT", "CONTRADICT", "NEI"]
"""NEI: not enough information."""
LABELS: tuple[Label, ...] = ("SUPPORT", "CONTRADICT", "NEI")


class Quote(Record):
    passage: str
    """The passage's id."""
    title: str
    sentence: str


class Finding(Record):
    """What some evidence says of one claim."""

    label: Label | None
    """None if no label could be had, which is not the same as NEI."""
    evidence: Quote | None = None
    """The sentence behind the label. For NEI, the one that comes closest."""
    support: float | None = None
    """From 0 to 1, for the most favourable part of the evidence. A judge gives only 0 or 1."""
    contradiction: float | None = None
    problem: str = ""
    """Why there is no label."""


class CheckedClaim(Finding):
    claim: str
    span: tuple[int, int]
    """Where its sentence starts and ends in the answer, in characters."""


class CheckedAnswer(Record):
    format: int = CLAIMS_FORMAT
    id: str = ""
    question: str = ""
    answer: str
    claims: tuple[CheckedClaim, ...] = ()
    error: str | None = None
    """Why a call failed. The answer then has no claims and no score."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def factscore(self) -> float | None:
        """The supported share of the claims that have a label."""
        labels = [claim.label for claim in self.claims if claim.label]
        return labels.count("SUPPORT") / len(labels) if labels else None

    @property
    def counts(self) -> Counter[Label | None]:
        return Counter(claim.label for claim in self.claims)


class SciFactSettings(Record):
    """All that the figures depend on."""

    split: str
    claims: int
    training_claims: int
    seed: int
    levels: tuple[int, ...]
    gate: float
    judge: str | None
    nli_model: str | None
    """None if the judge is the NLI source too."""
    hits: int | None
    """How many abstracts were retrieved. None for the cited ones."""
    digest: str
    """A hash of the claims, their evidence, the models and the version of factmorph."""


class Score(Record):
    """One way of labelling, on all the claims. A claim that it gave no label counts as wrong."""

    level: int
    method: str
    accuracy: float
    macro_f1: float
    low: float
    high: float
    """The 95% interval of macro-F1."""
    f1: dict[Label, float]
    confusion: dict[Label, tuple[int, int, int, int]]
    """For each true label, how many were called SUPPORT, CONTRADICT, NEI and nothing."""
    cross_validated: float | None = None
    """A forest's macro-F1 in 5-fold validation on its training claims."""


class LabelledClaim(Record):
    id: str
    claim: str
    label: Label
    evidence: Quote | None
    relevance: float
    """The BM25 score of the best sentence."""
    verdicts: dict[str, Label | None]
    """By level and method, as in "2 vote"."""
    entailment: dict[int, float] = Field(default_factory=dict)
    """By level: how far the judge's samples entail its first reply."""


class SciFactResult(Record):
    format: int = Field(default=CLAIMS_FORMAT, le=CLAIMS_FORMAT)
    made: datetime
    settings: SciFactSettings
    scores: tuple[Score, ...]
    notes: tuple[str, ...]
    claims: tuple[LabelledClaim, ...] = Field(repr=False)
    saved: bool = False
    """It was read back from the folder, with no call made."""
