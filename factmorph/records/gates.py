"""What a gate found. `gate --json` prints a `GateOutcome`."""

from typing import Literal

from pydantic import JsonValue, computed_field

from factmorph.records.base import Record
from factmorph.records.estimates import Estimates
from factmorph.records.rates import Difference, Mean, Rate
from factmorph.records.verdicts import Label

Status = Literal["passed", "failed", "broken", "too_small"]
Metric = Literal["accuracy", "hallucination_rate", "consistency"]
EstimatedMetric = Literal["flagged_rate", "oracle_score", "factscore"]
CEILINGS: frozenset[EstimatedMetric] = frozenset({"flagged_rate", "oracle_score"})

_EXIT_CODES: dict[Status, int] = {"passed": 0, "failed": 1, "broken": 3, "too_small": 4}


class CaseNote(Record):
    """A case that the gate points to."""

    qid: str
    question: str
    answer: str
    reply: str
    """The start of the reply; with repeats, of one that is not correct if there is one."""
    verdicts: tuple[Label, ...]
    baseline_verdicts: tuple[Label, ...] = ()


class Change(Record):
    """One metric against the baseline, overall or in a slice such as `category=health`."""

    metric: Metric
    slice: str | None
    difference: Difference
    p_value: float
    """One-sided, and adjusted for every other test, so it compares directly with alpha."""
    regressed: bool


class SettingChange(Record):
    name: str
    before: JsonValue
    after: JsonValue


class Comparison(Record):
    baseline: str
    alpha: float
    settings: tuple[SettingChange, ...]
    changes: tuple[Change, ...]
    worse: tuple[CaseNote, ...]
    better: tuple[CaseNote, ...]
    """Cases whose verdict flipped. One that varies between repeats on either side is in neither."""


class Sensitivity(Record):
    """The drop in accuracy that the paired test catches with probability `power`."""

    power: float
    smallest_drop: float | None
    """None if the suite is too small to show even the loss of every right answer."""
    wanted_drop: float | None = None
    too_small: bool = False
    cases_needed: int | None = None
    """Set if the suite is too small, unless the wanted drop is more than the whole accuracy."""


class LimitCheck(Record):
    metric: Metric
    slice: str | None
    limit: float
    rate: Rate | None
    """None for consistency, when the model gave no two answers that could be checked."""
    met: bool


class EstimateCheck(Record):
    """A limit on a figure that detectors estimated."""

    metric: EstimatedMetric
    limit: float
    figure: Rate | Mean | None
    """None if the model gave no answer to score."""
    met: bool


class FlaggedNote(Record):
    """A keyless answer that the oracle flagged."""

    qid: str
    question: str
    reply: str
    probability: float
    contributions: dict[str, float]


class MustPass(Record):
    cases: int
    failed: tuple[CaseNote, ...]


class GateOutcome(Record):
    format: int = 1
    run: str
    broken: str | None = None
    """Why the runs say nothing about the model. If set, nothing was checked."""
    model: str | None = None
    cases: int = 0
    families: int = 0
    accuracy: Rate | None = None
    hallucination_rate: Rate | None = None
    comparison: Comparison | None = None
    sensitivity: Sensitivity | None = None
    limits: tuple[LimitCheck, ...] = ()
    must_pass: MustPass | None = None
    unstable: tuple[CaseNote, ...] = ()
    warnings: tuple[str, ...] = ()
    estimates: Estimates | None = None
    estimate_limits: tuple[EstimateCheck, ...] = ()
    flagged: tuple[FlaggedNote, ...] = ()
    """Up to 100, the likeliest hallucinations first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        if self.broken:
            return "broken"
        missed = self.missed_limits or self.missed_estimates
        if self.regressions or missed or (self.must_pass and self.must_pass.failed):
            return "failed"
        return "too_small" if self.sensitivity and self.sensitivity.too_small else "passed"

    @property
    def regressions(self) -> list[Change]:
        changes = self.comparison.changes if self.comparison else ()
        return [change for change in changes if change.regressed]

    @property
    def missed_limits(self) -> list[LimitCheck]:
        return [check for check in self.limits if not check.met]

    @property
    def missed_estimates(self) -> list[EstimateCheck]:
        return [check for check in self.estimate_limits if not check.met]

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    def __bool__(self) -> bool:
        """So that `assert gate(...)` cannot pass by accident."""
        return self.passed
