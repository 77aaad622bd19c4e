"""The facts whose steady verdicts moved between a baseline and a run, and how each fares since."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.starter import is_general_knowledge
from factmorph.records.cases import Triple
from factmorph.records.gates import BrokenFact
from factmorph.records.verdicts import MERIT, Label
from factmorph.runs.pairs import JudgedCase, Pair, scored

Direction = Literal[-1, 1]
WORSE: Direction = -1
BETTER: Direction = 1


@dataclass(eq=False)
class Suspect:
    """One fact, with the wordings of it that moved one way and have not moved back."""

    wordings: list[Pair]
    """Every case about the fact, moved or not."""
    direction: Direction
    moved: list[Pair] = field(init=False)
    streaks: dict[str, int] = field(init=False)
    """By qid, how many replies in a row have shown the move."""
    unanswered: int = 0

    def __post_init__(self) -> None:
        moved = (pair for pair in self.wordings if self._all_moved(pair))
        self.moved = sorted(moved, key=lambda pair: not pair.case.is_free_text)
        self.streaks = {pair.case.qid: len(scored(pair.case.verdicts)) for pair in self.moved}

    @property
    def lead(self) -> JudgedCase:
        return self.moved[0].case

    @property
    def streak(self) -> int:
        return min(self.streaks[pair.case.qid] for pair in self.moved)

    @property
    def times_before(self) -> int:
        return min(pair.steady for pair in self.moved)

    def add(self, pair: Pair, verdict: Label | None) -> None:
        if verdict is None:
            self.unanswered += 1
        elif _has_moved(pair, verdict, self.direction):
            self.streaks[pair.case.qid] += 1
        elif pair in self.moved:
            self.moved.remove(pair)

    @property
    def is_lost_and_own(self) -> bool:
        """Whether it is the user's own fact, and broken in every wording that showed it known."""
        known = [pair for pair in self.wordings if pair.steady and pair.before[0] == "correct"]
        if any(pair.case.is_free_text for pair in known):
            # A model that believes a wrong price still denies the other wrong prices.
            known = [pair for pair in known if pair.case.affirms]
        elif any(pair.gain > 0 for pair in self.wordings):
            return False  # Yes to everything became No to everything.
        return bool(known) and all(pair in self.moved for pair in known) and _is_own(self.lead)

    @property
    def refuted(self) -> Triple | None:
        """The fact that its replies get wrong beside right answers, if that is all that moved."""
        found = (pair.case.refuted for pair in self.moved)
        cells = {each.cell.triple if each else None for each in found}
        return cells.pop() if len(cells) == 1 else None

    @property
    def fact(self) -> Triple | None:
        """The recorded fact that it gets wrong, if that is a single one."""
        case = self.lead
        is_one_cell = len(case.evidence) == 1 and not case.unanswerable
        return self.refuted or (case.evidence[0] if is_one_cell else None)

    def follows_from(self, other: "Suspect") -> bool:
        """Whether one mistake would explain both, as a wrong price does a wrong comparison."""
        if self.refuted or other.refuted:
            return bool(self.fact and other.fact and self.fact[:2] == other.fact[:2])
        ours, theirs = self.lead, other.lead
        if len(theirs.evidence) == 1 and theirs.evidence[0] in ours.evidence:
            return True
        return ours.family == theirs.family and not self.is_lost_and_own

    def described(self, followers: Iterable["Suspect"] = ()) -> BrokenFact:
        subject, relation, value = self.fact or (None, None, None)
        return BrokenFact(
            subject=subject,
            relation=relation,
            value=value,
            case=self.lead.note(self.moved[0].before),
            changed=self.moved[0].changed and not self.refuted,
            wordings=len(self.moved),
            times_before=self.times_before,
            times_since=self.streak,
            followers=sum(len(other.moved) for other in followers),
        )

    def _all_moved(self, pair: Pair) -> bool:
        now = scored(pair.case.verdicts)
        return pair.steady > 0 and all(_has_moved(pair, x, self.direction) for x in now)


def by_fact(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Cases that rest on one recorded fact are its wordings, whichever family they are in."""
    facts: dict[Hashable, list[Pair]] = defaultdict(list)
    for pair in pairs:
        case = pair.case
        is_one_fact = case.about is not None and len(case.evidence) == 1
        key = (case.qid,) if case.unanswerable else case.evidence if is_one_fact else case.family
        facts[key].append(pair)
    return list(facts.values())


def suspects_among(facts: Sequence[list[Pair]], direction: Direction) -> list[Suspect]:
    """Recorded facts come before what is derived from them, and wrong answers before remarks."""
    moved = (fact for fact in facts if any(pair.gain * direction > 0 for pair in fact))
    found = (Suspect(fact, direction) for fact in moved)
    return sorted(
        (suspect for suspect in found if suspect.moved),
        key=lambda each: (
            each.lead.unanswerable,
            each.refuted is not None,
            len(each.lead.evidence),
            not each.lead.is_free_text,
        ),
    )


def _has_moved(pair: Pair, verdict: Label, direction: Direction) -> bool:
    return (MERIT[verdict] - MERIT[pair.before[0]]) * direction > 0


def _is_own(case: JudgedCase) -> bool:
    """False for general knowledge. A case with no proof was written by the user."""
    if case.about is None:
        return True
    subject, relation = case.about
    is_known = is_general_knowledge(subject)
    return not (is_known and (not relation or relation in _built_in_relations()))


@cache
def _built_in_relations() -> frozenset[str]:
    return frozenset(load_catalogue(None).relations)
