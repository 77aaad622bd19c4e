"""A hunt: further calls, spent on fresh cases near a run's failures.

Its results are stored as a run of their own, inside the folder of the run that led to it.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.sheets import sheet_of
from factmorph.facts.world import World
from factmorph.files import write_text
from factmorph.generators.hard import HardSampler
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.generators.vicinity import Vicinity, steps_of
from factmorph.records.cases import HARD, Case
from factmorph.records.forms import GENERATED_FORMS
from factmorph.records.hunts import Hunt, SpotKind, WeakSpot
from factmorph.records.refutations import FactSheet
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo, SuiteInfo
from factmorph.records.summaries import Summary
from factmorph.records.verdicts import SCORED
from factmorph.rules.process import Prolog
from factmorph.runs.examiner import is_failure
from factmorph.runs.folder import HUNT, HUNT_FOLDER, REGRESSIONS, Outcome
from factmorph.runs.progress import Progress
from factmorph.runs.selection import Selection, json_line
from factmorph.runs.writer import discard_hunt, writing
from factmorph.settings.jobs import Hunting
from factmorph.suites import write_suite

# How many families of the average kind each trait is assumed to have been seen in already.
_PRIOR_FAMILIES = 1.5
_FIRST_ROUND = 48
CASES_A_FAMILY = 6
_MOST_KEPT = 2000
_SPOTS_SHOWN = 5
_FEWEST_FAILED = 2
_NOTE = "A hunt chose these cases near known failures, so their rates do not describe the model."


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


def store_hunt(
    run: Path,
    info: RunInfo,
    summary: Summary,
    budget: int,
    outcomes: Sequence[Outcome],
    weakness: Weakness,
) -> None:
    families = list(families_of(outcomes))
    failed = [family for family in families if any(is_failure(result) for _, result in family)]
    discard_hunt(run)
    if outcomes:
        _store_as_run(run / HUNT_FOLDER, info, outcomes, len(families))
    if failed:
        write_suite(run / HUNT_FOLDER / REGRESSIONS, (c for family in failed for c, _ in family))
    scored = sum(summary.verdicts[label] for label in SCORED)
    hunt = Hunt(
        budget=budget,
        ran_dry=budget - len(outcomes) >= CASES_A_FAMILY,
        calls=len(outcomes),
        failures=sum(is_failure(result) for _, result in outcomes),
        failed_families=len(failed),
        suite_calls=summary.keyed_cases * summary.repeats,
        suite_failures=scored - summary.verdicts["correct"],
        undecided=sum(result.is_undecided for _, result in outcomes),
        suite_undecided=summary.verdicts["undecided"],
        weak_spots=tuple(islice(_weak_spots(families, failed, weakness), _SPOTS_SHOWN)),
    )
    write_text(run / HUNT, hunt.model_dump_json(indent=2) + "\n")


def _store_as_run(path: Path, info: RunInfo, outcomes: Sequence[Outcome], families: int) -> None:
    lines = [json_line(case) for case, _ in outcomes]
    digest = hashlib.sha256(b"".join(lines)).hexdigest()
    sheet = outcomes[0][0].sheet
    facts = sheet.digest if sheet else None
    suite = SuiteInfo(source=None, digest=digest, cases=len(lines), families=families, facts=facts)
    settings = info.settings.model_copy(update={"repeats": 1})
    info = info.model_copy(update={"suite": suite, "settings": settings})
    with writing(path) as folder:
        folder.start(info, lines, sheet)
        summary = folder.store_results(info, outcomes)
        folder.finish(info, summary.model_copy(update={"notes": (_NOTE,)}))


def _weak_spots(
    families: list[list[Outcome]], failed: list[list[Outcome]], weakness: Weakness
) -> Iterator[WeakSpot]:
    """In turn, the trait that best accounts for the failed families that are left."""
    names = {id_: n[0] for family in failed for c, _ in family for id_, n in c.names.items() if n}
    seen = Counter(trait for family in families for trait in _traits(family))
    of_failed = list(map(_traits, failed))
    failures = Counter(trait for traits in of_failed for trait in traits)
    suspects = weakness.suspects()
    while True:
        left = Counter(trait for traits in of_failed for trait in traits)
        shared = (trait for trait in suspects if left[trait] >= _FEWEST_FAILED)
        worst = max(shared, key=lambda trait: left[trait] * weakness.weight(trait), default=None)
        if worst is None:
            return
        of_failed = [traits for traits in of_failed if worst not in traits]
        name = names[worst.id] if worst.kind in ("entity", "relation") else worst.id
        yield WeakSpot(kind=worst.kind, name=name, families=seen[worst], failed=failures[worst])


def _traits(family: list[Outcome]) -> frozenset[Trait]:
    return traits_of([case for case, _ in family])


@dataclass(frozen=True)
class Hunter:
    budget: int
    search: Search
    sheet: FactSheet | None

    def hunt(
        self,
        run: Iterable[Outcome],
        examine: Callable[[Sequence[Case]], list[Result]],
        progress: Progress,
    ) -> list[Outcome]:
        progress.say(f"Hunting near the failures, with up to {self.budget:,} calls.")
        self.search.learn(run)
        rounds = self.search.rounds(
            self.budget, lambda cases: examine([case.with_sheet(self.sheet) for case in cases])
        )
        asked = ((x.with_sheet(self.sheet), result) for round_ in rounds for x, result in round_)
        return list(progress.over(asked, "Hunt", self.budget))


def hunter_for(
    hunting: Hunting, selection: Selection, prolog: Prolog, world: World, seed: int
) -> Hunter:
    """It keeps to the suite's level, kinds, categories and forms, and repeats no claim."""
    kinds: set[tuple[str, str, str]] = set()
    subjects: set[str] = set()
    is_hard = True
    for case in selection.cases():
        if case.claim and case.proof:
            kinds.add((case.reasoning, case.category, case.form))
            subjects.add(case.claim.subject)
            is_hard &= case.difficulty == HARD
    if not subjects:
        raise InvalidInput("--hunt follows the proofs of generated cases, and this suite has none.")
    if 2 * sum(subject in world.things for subject in subjects) < len(subjects):
        files = ", ".join(map(str, hunting.facts))
        raise InvalidInput(
            f"Most of the suite's subjects are not in {files or 'the starter facts'}. "
            "Give --hunt the fact base that the suite came from, with --facts DB."
        )
    reasoning, categories, forms = (tuple(sorted(set(x))) for x in zip(*kinds, strict=True))
    spec = SuiteSpec(
        seed, reasoning, categories, tuple(form for form in GENERATED_FORMS if form in forms)
    )
    sampler = (HardSampler if is_hard else Sampler)(prolog, world, hunting.rules, spec)
    sampler.avoid(selection.cases())
    random = Random(f"hunt {seed}")
    search = Search(Vicinity(sampler, sampler.world, random), random)
    # The suite's sheet was tried on its documents, which only `generate` does.
    sheet = selection.sheet and (selection.sheet if world.pages else sheet_of(world))
    return Hunter(hunting.calls, search, sheet)
