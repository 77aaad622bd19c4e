"""Spending a budget of calls in rounds, each aimed by all the answers before it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple

from factmorph.generators.vicinity import Vicinity, steps_of
from factmorph.records.cases import Case
from factmorph.records.hunts import SpotKind
from factmorph.records.results import Result
from factmorph.records.verdicts import SCORED
from factmorph.runs.examiner import is_failure
from factmorph.runs.folder import Outcome

# How many families of the average kind each trait is assumed to have been seen in already.
_PRIOR_FAMILIES = 1.5


class Trait(NamedTuple):
    kind: SpotKind
    id: str
    """For a fact, its statement."""


def traits_of(family: Sequence[Case]) -> frozenset[Trait]:
    traits = {Trait("reasoning", case.reasoning) for case in family if case.reasoning}
    names = {id_ for case in family for id_ in case.names}
    for step in steps_of(family):
        subject, relation, object_ = step.fact
        traits |= {Trait("entity", end) for end in (subject, object_) if end in names}
        if relation in names:
            traits.add(Trait("relation", relation))
        if step.rule == "fact":
            traits.add(Trait("fact", step.statement))
    return frozenset(traits)


class Weakness:
    """Where a model is weak so far. A family is one observation, since its cases fail together."""

    def __init__(self) -> None:
        self._seen: Counter[Trait] = Counter()
        self._failed: dict[Trait, float] = {}
        self._families, self._failure = 0, 0.0

    def record(self, traits: frozenset[Trait], failed_share: float) -> None:
        self._families += 1
        self._failure += failed_share
        self._seen.update(traits)
        for trait in traits if failed_share else ():
            self._failed[trait] = self._failed.get(trait, 0.0) + failed_share

    @property
    def average(self) -> float:
        return self._failure / max(self._families, 1)

    def of(self, trait: Trait) -> float:
        """The share of cases with this trait that are expected to fail."""
        failed = self._failed.get(trait, 0.0) + _PRIOR_FAMILIES * self.average
        return failed / (self._seen[trait] + _PRIOR_FAMILIES)

    def weight(self, trait: Trait) -> float:
        """Steep, so that a common trait that fails now and then does not drown a sure one."""
        return self.of(trait) ** 3

    def of_family(self, traits: frozenset[Trait]) -> float:
        """One weak trait is enough to fail. The runner-up breaks ties."""
        worst, second, *_ = [*sorted(map(self.of, traits), reverse=True), 0.0, 0.0]
        return 0.8 * worst + 0.2 * second

    def suspects(self) -> list[Trait]:
        """The traits that fail more than the average, the worst first."""
        weak = (trait for trait in self._failed if self.of(trait) >= self.average)
        return sorted(weak, key=lambda trait: (-self.of(trait), trait))


_FIRST_ROUND = 48
CASES_A_FAMILY = 6
_MOST_KEPT = 2000

Candidate = tuple[frozenset[Trait], list[Case]]


def families_of(outcomes: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    return (list(group) for _, group in groupby(outcomes, lambda outcome: outcome[0].family))


class Search:
    """The same seed and replies give the same questions, so a stored hunt replays and resumes."""

    def __init__(self, vicinity: Vicinity, random: Random) -> None:
        self._vicinity, self._random = vicinity, random
        self.weakness = Weakness()
        self._candidates: list[Candidate] = []

    def learn(self, outcomes: Iterable[Outcome]) -> None:
        for family in families_of(outcomes):
            if scored := [result for _, result in family if result.verdict in SCORED]:
                traits = traits_of([case for case, _ in family])
                self.weakness.record(traits, sum(map(is_failure, scored)) / len(scored))

    def rounds(
        self, budget: int, examine: Callable[[Sequence[Case]], list[Result]]
    ) -> Iterator[list[Outcome]]:
        """It ends early if the facts near the failures run out, or if a reply cannot be had."""
        spent = 0
        while cases := self._next_cases(max(_FIRST_ROUND, spent // 4), budget - spent):
            outcomes = list(zip(cases, examine(cases), strict=True))
            if any(result.verdict == "error" for _, result in outcomes):
                return
            spent += len(cases)
            self.learn(outcomes)
            yield outcomes

    def _next_cases(self, size: int, room: int) -> list[Case]:
        suspects = self.weakness.suspects()
        if room < 1 or not suspects:
            return []
        self._draw(suspects, size // CASES_A_FAMILY, room)
        self._candidates.sort(key=lambda candidate: -self.weakness.of_family(candidate[0]))
        cases: list[Case] = []
        later: list[Candidate] = []
        for candidate in self._candidates:
            if len(cases) < size and len(cases) + len(candidate[1]) <= room:
                cases += candidate[1]
            else:
                later.append(candidate)
        self._candidates = later[:_MOST_KEPT]
        return cases

    def _draw(self, suspects: list[Trait], wanted: int, room: int) -> None:
        """Deriving a family costs far less than asking it, so several are drawn for each asked."""
        entities, relations, kinds = (
            self._leads([trait for trait in suspects if trait.kind == kind], wanted)
            for kind in ("entity", "relation", "reasoning")
        )
        near = self._vicinity
        drawn = [
            *near.of_relations(relations, 2 * wanted, room),
            *near.of_reasoning(kinds, wanted, room),
            *near.about(entities, 2 * wanted, room),
            *near.about(near.neighbours(entities), 2 * wanted, room),
        ]
        self._candidates += ((traits_of(family), family) for family in drawn)

    def _leads(self, suspects: list[Trait], count: int) -> list[str]:
        """Drawn by weight, so that a weak spot whose facts have run out does not end the hunt."""
        weights = list(map(self.weakness.weight, suspects))
        drawn = self._random.choices(suspects, weights, k=count) if suspects else []
        return list(dict.fromkeys(trait.id for trait in drawn))
