"""Bringing a suite up to date with the facts, and changing no more of it than they call for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from factmorph.generators.drawing import Drawing
from factmorph.generators.rotation import Well
from factmorph.records.cases import Case
from factmorph.records.suites import Changes, FamilyChange
from factmorph.rules.verifying import Verifier

_TRIES = 4

Family = list[Case]


class Update:
    """A family stays or goes as a whole. Cases with no proof are the user's own, and stay."""

    def __init__(self, old: Iterable[Case], verifier: Verifier) -> None:
        self._old: dict[str, Family] = defaultdict(list)
        self._stale: dict[str, tuple[Case, str]] = {}
        self.old_size = 0
        self._distractors: list[Case] = []
        for case in old:
            self.old_size += 1
            # What a distractor says in passing is no reason to lose the rest of its family.
            if not verifier.aside_stands(case):
                self._distractors.append(case)
                continue
            self._old[case.family].append(case)
            if case.proof and case.family not in self._stale and (found := verifier.problem(case)):
                self._stale[case.family] = case, found
        self.kept = [c for id_, cases in self._old.items() if id_ not in self._stale for c in cases]
        self._successors: dict[str, Family] = {}

    @property
    def first_problem(self) -> str:
        return next((problem for _, problem in self._stale.values()), "")

    def draw(self, drawing: Drawing, room: int) -> Iterator[Family]:
        """A successor for each stale family where the facts give one, then others to fill up."""
        drawing.keep(self.kept)
        for id_ in self._stale:
            wells = _wells_like(self._old[id_], drawing)
            tries = (drawing.family_from(well, room) for well in wells for _ in range(_TRIES))
            if family := next(filter(None, tries), None):
                self._successors[id_] = family
                room -= len(family)
                yield family
        yield from drawing.families(room)

    def merged(self, new: list[Case]) -> tuple[list[Case], Changes]:
        """A successor takes its predecessor's place, so that a diff shows just what changed."""
        added: dict[str, Family] = defaultdict(list)
        for case in new:
            added[case.family].append(case)
        cases, stale = [], []
        for id_, family in self._old.items():
            if id_ in self._stale:
                drawn = self._successors.get(id_)
                family = added.pop(drawn[0].family, []) if drawn else []
                stale.append(_change(*self._stale[id_], family))
            cases += family
        changes = Changes(
            kept_families=len(self._old) - len(stale),
            kept_cases=len(self.kept),
            stale_distractors=tuple(
                c.qid for c in self._distractors if c.family not in self._stale
            ),
            stale=tuple(stale),
            added={id_: family[0].question for id_, family in added.items()},
        )
        return cases + [case for family in added.values() for case in family], changes


def _wells_like(family: Family, drawing: Drawing) -> Iterator[Well]:
    """Those that ask the same kind of thing about the same subjects."""
    claims = [case.claim for case in family if case.claim]
    subjects = list(dict.fromkeys(claim.subject for claim in claims))
    for well in drawing.wells:
        kind, relation, _ = well.stratum
        if kind == family[0].reasoning and any(claim.relation == relation for claim in claims):
            yield from (well.about([subject]) for subject in subjects if subject in well.subjects)


def _change(case: Case, problem: str, successor: Family) -> FamilyChange:
    twins = (new for new in successor if new.question == case.question)
    shown = next(twins, successor[0] if successor else None)
    return FamilyChange(
        family=case.family,
        question=case.question,
        answer=case.answer,
        problem=problem,
        new_family=shown and shown.family,
        new_question=shown and shown.question,
        new_answer=shown and shown.answer,
    )
