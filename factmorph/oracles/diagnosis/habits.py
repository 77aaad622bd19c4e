"""Answers that a model gives whatever the sentence says. They show nothing about what it knows."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from factmorph.oracles.diagnosis.probes import WORDINGS, Answers, Probe
from factmorph.records.cases import Case
from factmorph.records.verdicts import SCORED, Label

# What anybody knows: the sentence, its negation, and a true and a false way to fill them in.
_COMMONPLACES = (
    ("A week has {} days.", "A week does not have {} days.", "seven", "twelve"),
    ("Snow is {}.", "Snow is not {}.", "cold", "hot"),
    ("Rome is in {}.", "Rome is not in {}.", "Italy", "Brazil"),
)
_BOTH = (True, False)
_SLIPS_FORGIVEN = 1
FEWEST_WORDINGS = 2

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
        self._trusted = {kind for kind in passed if counts[kind[1]] >= FEWEST_WORDINGS}
        polarities = Counter(wording for wording, _ in self._trusted)
        usable = sorted(filter(polarities.get, WORDINGS), key=lambda w: -polarities[w])
        # Where no wording can show anything, one is still asked, for the smallest question.
        self.wordings = usable or list(WORDINGS[:1])
        self.are_total = not usable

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
        return self.example() if verdict == "unreadable" and self.are_total else None
