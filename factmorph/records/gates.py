"""What a gate found. `gate --json` prints a `GateOutcome`."""

from typing import Literal

from pydantic import JsonValue, computed_field

from factmorph.records.base import Record
from factmorph.records.diagnoses import Retrieval
from factmorph.records.estimates import Estimates
from factmorph.records.rates import Difference, Mean, Rate
from factmorph.records.refutations import Refutation, StaleDocument
from factmorph.records.support import SupportCounts, UnsupportedSpan
from factmorph.records.verdicts import Label

Status = Literal["passed", "failed", "broken", "too_small", "inconclusive"]
Metric = Literal["accuracy", "hallucination_rate", "consistency", "unsupported_rate"]
EstimatedMetric = Literal["flagged_rate", "oracle_score", "factscore", "unsupported_rate"]
Culprits = Literal["newly failing", "failing", "failing must-pass"]
CEILINGS: frozenset[EstimatedMetric] = frozenset(
    {"flagged_rate", "oracle_score", "unsupported_rate"}
)

_EXIT_CODES: dict[Status, int] = {
    "passed": 0,
    "failed": 1,
    "broken": 3,
    "too_small": 4,
    "inconclusive": 4,
}


class CaseNote(Record):
    """A case that the gate points to."""

    qid: str
    question: str
    relation: str | None = None
    """The column or relation that it asks about."""
    page: str | None = None
    """The document that its answer comes from."""
    answer: str
    reply: str
    """The start of the reply; with repeats, of one that is not correct if there is one."""
    verdicts: tuple[Label, ...]
    baseline_verdicts: tuple[Label, ...] = ()
    retrieval: Retrieval | None = None
    baseline_retrieval: Retrieval | None = None
    refuted: Refutation | None = None
    """What made the reply `hallucinated`, if its answer did not."""


class BrokenFact(Record):
    """A fact that the baseline answered steadily, and the run did worse on every time."""

    subject: str | None
    relation: str | None
    value: str | None
    """These three are set for a recorded fact, such as a cell of a table."""
    case: CaseNote
    """The plainest of its wordings that broke."""
    changed: bool
    """Whether the fact has a new value since the baseline."""
    wordings: int
    times_before: int
    times_since: int
    """How often each of these wordings was asked in the baseline, and since."""
    followers: int
    """Further cases that got worse and rest on this fact."""


class Breaks(Record):
    """What came of asking again the cases that got worse."""

    allowed: int
    confirmed: tuple[BrokenFact, ...]
    unconfirmed: tuple[BrokenFact, ...]
    """Neither confirmed nor cleared."""
    cleared: int
    """Facts that gave their old verdict again, which makes them noise."""
    outweighed: bool
    """Whether some wordings broke while others were mended, which leaves them to the rates."""
    calls: int
    obstacle: str
    """What kept a fact from being confirmed."""
    in_doubt: bool
    """Whether the unconfirmed facts keep the gate from passing."""

    @property
    def failed(self) -> bool:
        return len(self.confirmed) > self.allowed


class Change(Record):
    """One metric against the baseline, overall or in a slice such as `category=health`."""

    metric: Metric
    slice: str | None
    difference: Difference
    p_value: float
    """One-sided, and adjusted for every other test, so it compares directly with alpha."""
    regressed: bool
    """However the undecided replies fall."""
    at_best: "Change | None" = None
    """Set if undecided replies leave the change open. The figures above are then the worst."""
    in_doubt: bool = False
    """Whether it regressed at worst, and not at best."""


class SettingChange(Record):
    name: str
    before: JsonValue
    after: JsonValue


class RelationLoss(Record):
    """Of the paired cases that rest on a fact of this relation, how many got worse."""

    relation: str
    worse: int
    cases: int


class Comparison(Record):
    baseline: str
    alpha: float
    settings: tuple[SettingChange, ...]
    changes: tuple[Change, ...] = ()
    """Of the proved rates, so a suite with no answer key has none."""
    worse: tuple[CaseNote, ...] = ()
    better: tuple[CaseNote, ...] = ()
    """Cases whose verdict flipped. One that varies between repeats on either side is in neither."""
    worse_by_relation: tuple[RelationLoss, ...] = ()
    undecided: tuple[CaseNote, ...] = ()
    """Cases that may have got worse, for all that their undecided replies show."""
    same_undecided: int = 0
    """How many undecided replies are word for word the baseline's, and so no change."""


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
    answered: float | None = None
    """Set if a ceiling is missed because only this share of the questions got an answer."""
    in_doubt: bool = False
    """Whether it is not met, but would be if the undecided replies fell well."""


class EstimateCheck(Record):
    """A limit on a figure that detectors estimated."""

    metric: EstimatedMetric
    limit: float
    figure: Rate | Mean | None
    """None if the model gave no answer to score."""
    met: bool
    answered: float | None = None
    """Set if a ceiling is missed because only this share of the questions got an answer."""


class FlaggedNote(Record):
    """A keyless answer that the oracle flagged."""

    qid: str
    question: str
    reply: str
    probability: float
    contributions: dict[str, float]


class UnsupportedNote(Record):
    """A sentence that the contexts do not seem to support, and the first case that got it."""

    qid: str
    question: str
    span: UnsupportedSpan
    cases: int
    """How many cases got this very sentence."""


class SupportCheck(Record):
    """What the gate made of the estimated share of replies with unsupported claims."""

    counts: SupportCounts | None
    """None if only the baseline has contexts."""
    change: Change | None
    """Over the replies that the same checker read on both sides."""
    gap: str
    """What could not be checked or compared, if anything."""
    in_doubt: bool
    """Whether that gap could hide a rise beyond noise."""
    claims: tuple[UnsupportedNote, ...]
    """The commonest first, then the riskiest. With a `change`, only of cases that got worse."""

    @property
    def failed(self) -> bool:
        return self.change is not None and self.change.regressed


class MustPass(Record):
    cases: int
    failed: tuple[CaseNote, ...]
    undecided: tuple[CaseNote, ...] = ()


class Blame(Record):
    """What the contexts show of the cases that made a gate fail."""

    among: Culprits
    cases: int
    not_retrieved: int
    retrieved: int
    stale: int = 0
    unclear: int
    """The rest of the cases reported no contexts, or have no fact to retrieve."""
    retrieved_before: int = 0
    missing_before: int = 0
    """These two divide `not_retrieved` by what the baseline knows of them."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def to_blame(self) -> bool:
        """Facts that were missing in the baseline too do not explain a change."""
        old = self.missing_before if self.among == "newly failing" else 0
        return 2 * (self.not_retrieved - old) > self.cases


class Recorded(Record):
    """A baseline that was written in place of being compared with."""

    path: str
    cases: int
    steadily_right: int
    observations: int


class GateOutcome(Record):
    """What `gate` found. It is true only if the gate passed.

    `status` is "passed", "failed", "broken", "too_small" or "inconclusive", and `exit_code` is the
    command's. `broken_facts`, `regressions`, `missed_limits`, `missed_estimates`, `must_pass` and
    `support` say why it failed. `needs_a_judge` says that undecided replies left a check open.
    """

    format: int = 1
    run: str
    report: str | None = None
    """The HTML report, if one was written."""
    broken: str | None = None
    """Why the runs say nothing about the model. If set, nothing was checked."""
    model: str | None = None
    judge: str | None = None
    cases: int = 0
    families: int = 0
    accuracy: Rate | None = None
    hallucination_rate: Rate | None = None
    comparison: Comparison | None = None
    breaks: Breaks | None = None
    """Unset without a baseline, and where the gate had already failed on another ground."""
    may_have_broken: tuple[CaseNote, ...] = ()
    """A case for each fact that fails the gate if the undecided replies fall badly. It is looked
    for only if all else has passed."""
    powerless: str | None = None
    """Why the gate could not have failed, whatever the model had said."""
    recorded: Recorded | None = None
    sensitivity: Sensitivity | None = None
    limits: tuple[LimitCheck, ...] = ()
    must_pass: MustPass | None = None
    unstable: tuple[CaseNote, ...] = ()
    warnings: tuple[str, ...] = ()
    estimates: Estimates | None = None
    estimate_limits: tuple[EstimateCheck, ...] = ()
    flagged: tuple[FlaggedNote, ...] = ()
    """Up to 100, the likeliest hallucinations first."""
    support: SupportCheck | None = None
    """Set if the run or its baseline has contexts."""
    retrieval: Blame | None = None
    """Set if the gate failed, and the model reported its contexts."""
    stale_documents: tuple[StaleDocument, ...] = ()
    """Retrieved statements that the user's facts refute. By themselves they fail no gate."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        if self.broken:
            return "broken"
        missed = (
            self.missed_limits or self.missed_estimates or (self.support and self.support.failed)
        )
        has_failed_case = self.must_pass and self.must_pass.failed
        if self.broken_facts or self.regressions or missed or has_failed_case:
            return "failed"
        in_doubt = any(each.in_doubt for each in (self.breaks, self.support) if each)
        if self.needs_a_judge or self.powerless or in_doubt:
            return "inconclusive"
        return "too_small" if self.sensitivity and self.sensitivity.too_small else "passed"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def needs_a_judge(self) -> bool:
        """Whether some check passes or fails according to how the undecided replies fall."""
        changes = self.comparison.changes if self.comparison else ()
        in_doubt = any(x.in_doubt for x in self.limits) or any(x.in_doubt for x in changes)
        return in_doubt or bool(
            self.may_have_broken or (self.must_pass and self.must_pass.undecided)
        )

    @property
    def broken_facts(self) -> tuple[BrokenFact, ...]:
        """Empty unless more are confirmed than are allowed."""
        return self.breaks.confirmed if self.breaks and self.breaks.failed else ()

    @property
    def regressions(self) -> list[Change]:
        changes = self.comparison.changes if self.comparison else ()
        return [change for change in changes if change.regressed]

    @property
    def missed_limits(self) -> list[LimitCheck]:
        return [check for check in self.limits if not (check.met or check.in_doubt)]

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
