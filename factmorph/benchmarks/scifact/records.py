"""How well each level labels SciFact's claims."""

from datetime import datetime

from pydantic import Field

from factmorph.records.base import Record
from factmorph.records.claims import CLAIMS_FORMAT, Label, Quote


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
