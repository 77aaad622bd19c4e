"""Claims, and what the evidence says of them."""

from collections import Counter
from typing import Literal

from pydantic import computed_field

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
