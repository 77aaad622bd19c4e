"""Claims, and what the evidence says of them."""

from collections import Counter
from typing import Literal

from pydantic import computed_field

from factmorph.records.base import Record
from factmorph.records.refutations import Refutation

CLAIMS_FORMAT = 1
FLAGGED_FROM = 0.5
BY_FACTS = "facts"
"""The checker of an answer that had no evidence but the user's facts."""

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


class Span(Record):
    """A part of an answer that the evidence does not support."""

    start: int
    end: int
    """In characters of the answer."""
    text: str
    reason: str


class CheckedClaim(Finding):
    claim: str
    span: tuple[int, int]
    """Where its sentence starts and ends in the answer, in characters."""
    risk: float | None = None
    """From 0 to 1, that the evidence does not support it."""
    at_fault: tuple[Span, ...] = ()
    """Empty unless the answer is flagged, and this claim is among the reasons."""


class CheckedAnswer(Record):
    format: int = CLAIMS_FORMAT
    id: str = ""
    question: str = ""
    answer: str
    claims: tuple[CheckedClaim, ...] = ()
    error: str | None = None
    """Why a call failed. The answer then has no claims and no score."""
    risk: float | None = None
    """That any claim is unsupported, or 0 if it makes none. None if there is no estimate."""
    problem: str = ""
    """Why there is no estimate."""
    checker: str = ""
    """What gave the risk, with its version. Risks compare only where this is the same."""
    refuted: tuple[Refutation, ...] | None = None
    """The statements that the user's facts refute. None if no facts were given."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def flagged(self) -> bool | None:
        return None if self.risk is None else self.risk >= FLAGGED_FROM

    @computed_field  # type: ignore[prop-decorator]
    @property
    def spans(self) -> tuple[Span, ...]:
        """The parts at fault, in order. A flagged answer has at least one."""
        found = {(x.start, x.end): x for claim in self.claims for x in claim.at_fault}
        for x in self.refuted or ():
            found[x.start, x.end] = Span(start=x.start, end=x.end, text=x.text, reason=x.reason)
        return tuple(found[place] for place in sorted(found))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def factscore(self) -> float | None:
        """The supported share of the claims that have a label."""
        labels = [claim.label for claim in self.claims if claim.label]
        return labels.count("SUPPORT") / len(labels) if labels else None

    @property
    def counts(self) -> Counter[Label | None]:
        return Counter(claim.label for claim in self.claims)
