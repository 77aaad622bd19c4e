"""Hunting: further calls, spent on fresh cases near the failures of a run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random

from factmorph.errors import InvalidInput
from factmorph.facts.world import World
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.generators.vicinity import Vicinity
from factmorph.records.cases import Case
from factmorph.records.forms import GENERATED_FORMS
from factmorph.records.results import Result
from factmorph.rules.process import Prolog
from factmorph.runs.folder import Outcome
from factmorph.runs.hunting.search import Search
from factmorph.runs.progress import Progress
from factmorph.runs.selection import Selection
from factmorph.settings.jobs import Hunting


@dataclass(frozen=True)
class Hunter:
    budget: int
    search: Search

    def hunt(
        self,
        run: Iterable[Outcome],
        examine: Callable[[Sequence[Case]], list[Result]],
        progress: Progress,
    ) -> list[Outcome]:
        progress.say(f"Hunting near the failures, with up to {self.budget:,} calls.")
        self.search.learn(run)
        asked = (
            outcome for round_ in self.search.rounds(self.budget, examine) for outcome in round_
        )
        return list(progress.over(asked, "Hunt", self.budget))


def hunter_for(
    hunting: Hunting, selection: Selection, prolog: Prolog, world: World, seed: int
) -> Hunter:
    """It keeps to the suite's kinds of reasoning, categories and forms, and repeats no claim."""
    kinds: set[tuple[str, str, str]] = set()
    subjects: set[str] = set()
    for case in selection.cases():
        if case.claim and case.proof:
            kinds.add((case.reasoning, case.category, case.form))
            subjects.add(case.claim.subject)
    if not subjects:
        raise InvalidInput("--hunt follows the proofs of generated cases, and this suite has none.")
    if 2 * sum(subject in world.things for subject in subjects) < len(subjects):
        raise InvalidInput(
            f"Most of the suite's subjects are not in {hunting.facts or 'the starter facts'}. "
            "Give --hunt the fact base that the suite came from, with --facts DB."
        )
    reasoning, categories, forms = (tuple(sorted(set(x))) for x in zip(*kinds, strict=True))
    spec = SuiteSpec(
        seed, reasoning, categories, tuple(form for form in GENERATED_FORMS if form in forms)
    )
    sampler = Sampler(prolog, world, hunting.rules, spec)
    sampler.avoid(selection.cases())
    random = Random(f"hunt {seed}")
    return Hunter(hunting.calls, Search(Vicinity(sampler, world, random), random))
