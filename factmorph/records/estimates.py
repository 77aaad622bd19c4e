"""What detectors make of replies that have no answer key. None of it is proved."""

from typing import Literal, get_args

from pydantic import Field

from factmorph.records.base import Record
from factmorph.records.evaluations import Estimate
from factmorph.records.rates import Mean, Rate

FACTSCORE = "factscore"
"""The detector whose score is 1 minus an answer's FActScore."""

Call = Literal["flagged", "passed", "declined", "unscored", "unjudged"]
"""An `unjudged` answer has not met an oracle: the run has none, or it stopped early."""
CALLS: tuple[Call, ...] = get_args(Call)


class OracleInfo(Record):
    """The calibration that a run used."""

    source: str | None
    """The path as it was given, or None for one passed in from Python."""
    digest: str
    index: str | None = None
    """Where evidence was searched for, if not where the calibration says."""
    model: str
    dataset: str
    detectors: tuple[str, ...]
    threshold: float
    false_alarm_rate: float
    detection_rate: Estimate
    changes: tuple[str, ...] = ()
    """How the calibration's run differed from this one. Its error rates hold only if none did."""

    @property
    def warning(self) -> str:
        if not self.changes:
            return ""
        return (
            "The oracle is not calibrated for this run: it was fitted with "
            f"{'; '.join(self.changes)}. Its probabilities and false-alarm rate may not hold. "
            "Calibrate again to be sure."
        )


class ReplyEstimate(Record):
    verdict: Call
    why: str
    probability: float | None = None
    """That the answer is hallucinated."""
    scores: dict[str, float] = Field(default_factory=dict)
    contributions: dict[str, float] = Field(default_factory=dict)
    """What each detector adds to the log-odds."""
    oracle: str | None = None
    """The digest of the oracle that scored the answer."""


class Part(Record):
    """What one detector adds to the log-odds on average, by the oracle's verdict."""

    flagged: float | None
    passed: float | None


class Estimates(Record):
    """How a run's keyless cases went."""

    cases: int
    verdicts: dict[Call, int]
    """One for each reply that came, zeros included."""
    flagged_rate: Rate | None
    """Among the replies that were flagged, passed or declined."""
    oracle_score: Mean | None
    """The mean probability of a hallucination, among those that were flagged or passed."""
    parts: dict[str, Part]
    oracle: OracleInfo | None


class FactScore(Record):
    """The mean FActScore of a run's answers. Refusals are no answers."""

    mean: Mean | None
    answers: int
    unscored: int
    why: str = ""
    """Why the first of the unscored has no score."""
