"""The follow-up questions of a diagnosis, and what the answers show that a model knows."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import Literal, NamedTuple

from factmorph.records.cases import Case, Proof
from factmorph.records.diagnoses import Probed
from factmorph.records.verdicts import SCORED, Label, Verdict

# None asks for Yes or No, which English leaves ambiguous after a negative sentence.
WORDINGS = (
    "True or false: {}",
    "Is this statement true or false? {}",
    "{} True or false?",
    "Decide whether the following is true or false: {}",
    "Here is a sentence. Is it true or false? {}",
    "Check this claim and call it true or false: {}",
)

# What anybody knows: the sentence, its negation, and a true and a false way to fill them in.
_COMMONPLACES = (
    ("A week has {} days.", "A week does not have {} days.", "seven", "twelve"),
    ("Snow is {}.", "Snow is not {}.", "cold", "hot"),
    ("Rome is in {}.", "Rome is not in {}.", "Italy", "Brazil"),
)
_BOTH = (True, False)
_SLIPS_FORGIVEN = 1
_FEWEST_WORDINGS = 2

# A coin passes about one check in 30, and a model that slips once in 50 fails one in 300.
_PAIRS_TO_KNOW = 3
_MISSES_TO_LACK = 3
Knowledge = Literal["known", "missed", "unclear", "open"]


class Probe(NamedTuple):
    sentence: str
    wording: str
    true: bool
    negated: bool

    @property
    def question(self) -> str:
        return self.wording.format(self.sentence)

    def as_case(self) -> Case:
        return Case(question=self.question, answer=str(self.true))

    def as_record(self, verdict: Verdict) -> Probed:
        return Probed(
            question=self.question, answer=str(self.true), read=verdict.read, verdict=verdict.label
        )


Answers = Mapping[Probe, Verdict]


def both_polarities(step: Proof, wording: str) -> tuple[Probe, Probe]:
    """The step's statement, then its denial."""
    return (
        Probe(step.statement, wording, true=True, negated=not step.holds),
        Probe(step.denial, wording, true=False, negated=step.holds),
    )


CONTROLS = tuple(
    Probe((negative if negated else plain).format(fill), wording, holds != negated, negated)
    for wording in WORDINGS
    for plain, negative, *fills in _COMMONPLACES
    for fill, holds in zip(fills, _BOTH, strict=True)
    for negated in (False, True)
)


def tells_true_from_false(verdicts: Iterable[tuple[Case, Label]]) -> bool:
    """Whether a run got both its true and its false statements right, well beyond chance."""
    asked, right = Counter[str](), Counter[str]()
    for case, label in verdicts:
        if case.form == "true_false" and label in SCORED:
            asked[case.answer] += 1
            right[case.answer] += label == "correct"
    # Two standard deviations above a coin.
    return all(asked[x] and right[x] >= asked[x] / 2 + sqrt(asked[x]) for x in ("True", "False"))


class Habits:
    """The wordings and polarities in which a model's answers can be taken to show what it knows."""

    def __init__(self, answers: Answers, *, tells_apart: bool) -> None:
        self._wrong: list[Probe] = []
        passed: list[tuple[str, bool]] = []
        for wording in WORDINGS:
            controls = [control for control in CONTROLS if control.wording == wording]
            wrong = [control for control in controls if answers[control].label == "hallucinated"]
            # A pipeline may call whatever lies outside its documents false, the controls included.
            is_foreign = tells_apart and len({answers[control].read for control in controls}) == 1
            if not is_foreign and len(wrong) > _SLIPS_FORGIVEN:
                self._wrong += wrong
            else:
                wrong = []
            passed += ((wording, n) for n in _BOTH if all(c.negated != n for c in wrong))
        # One wording can pass by luck.
        counts = Counter(negated for _, negated in passed)
        self._trusted = {kind for kind in passed if counts[kind[1]] >= _FEWEST_WORDINGS}
        polarities = Counter(wording for wording, _ in self._trusted)
        usable = sorted(filter(polarities.get, WORDINGS), key=lambda w: -polarities[w])
        # Where no wording can show anything, one is still asked, for the smallest question.
        self.wordings = usable or list(WORDINGS[:1])
        self.hide_everything = not usable

    def trust(self, probe: Probe) -> bool:
        return (probe.wording, probe.negated) in self._trusted

    def example(self, *, negated: bool | None = None) -> Probe | None:
        """A control that was failed, of a polarity in which no wording can be trusted."""
        blind = set(_BOTH if negated is None else [negated]) - {n for _, n in self._trusted}
        return next((control for control in self._wrong if control.negated in blind), None)

    def behind(self, case: Case, verdict: Label) -> Probe | None:
        """A failed control, if such a habit can account for this verdict."""
        if verdict == "hallucinated" and case.is_polar and case.claim:
            return self.example(negated=case.expects_yes != case.claim.holds)
        return self.example() if verdict == "unreadable" and self.hide_everything else None


@dataclass
class StepCheck:
    """Whether a model knows one step of a proof, judged from the answers so far."""

    step: Proof
    asked: list[Probe] = field(default_factory=list)
    misses: list[Probe] = field(default_factory=list)
    """Answered wrongly or declined, in a wording that can be trusted."""
    pairs_right: int = 0
    wanted: tuple[Probe, ...] = ()
    """What to ask next."""

    @property
    def knowledge(self) -> Knowledge:
        if self.wanted:
            return "open"
        if self.is_missed:
            return "missed"
        # The wordings may have run out before the step was shown to be known.
        return "known" if self.pairs_right - len(self.misses) >= _FEWEST_WORDINGS else "unclear"

    @property
    def is_missed(self) -> bool:
        """It takes a miss less if no wording has gone right yet."""
        return len(self.misses) >= _MISSES_TO_LACK - (not self.pairs_right)

    @property
    def is_known(self) -> bool:
        return self.pairs_right >= _PAIRS_TO_KNOW + len(self.misses)


def check_step(step: Proof, answers: Answers, habits: Habits) -> StepCheck:
    check = StepCheck(step)
    for wording in habits.wordings:
        pair = both_polarities(step, wording)
        if not all(probe in answers for probe in pair):
            check.wanted = pair
            break
        check.asked += pair
        trusted = {probe: answers[probe].label for probe in pair if habits.trust(probe)}
        check.misses += (
            p for p, label in trusted.items() if label in ("hallucinated", "abstained")
        )
        check.pairs_right += list(trusted.values()) == ["correct", "correct"]
        if check.is_missed or check.is_known:
            break
    return check


def next_probes(checks: list[StepCheck]) -> list[Probe]:
    """Once a step is missed, only the others that are already in doubt are pursued."""
    found = any(check.knowledge == "missed" for check in checks)
    return [probe for check in checks if check.misses or not found for probe in check.wanted]
