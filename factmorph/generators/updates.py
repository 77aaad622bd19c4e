"""Bringing a suite up to date with the facts, and changing no more of it than they call for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from factmorph.errors import InvalidInput
from factmorph.facts.world import World
from factmorph.facts.world.cells import Cell
from factmorph.generators.coverage import Covering, Family
from factmorph.generators.rotation import StratumSource
from factmorph.generators.sampler import Sampler
from factmorph.records.cases import Case
from factmorph.records.suites import Changes, FamilyChange
from factmorph.rules.verifier import Verifier
from factmorph.suites.authorship import is_generated, quoted

_TRIES = 4


class Update:
    """A family stays or goes as a whole. The cases that the user wrote or edited stay."""

    def __init__(self, old: Iterable[Case], world: World, verifier: Verifier) -> None:
        self._world = world
        self._old: dict[str, Family] = defaultdict(list)
        self._stale: dict[str, tuple[Case, str]] = {}
        self._distractors: list[Case] = []
        self.old_qids: list[str] = []
        for case in old:
            self.old_qids.append(case.qid)
            if not is_generated(case):
                _refuse_stale_edit(case, verifier)
            # What a distractor says in passing is no reason to lose the rest of its family.
            elif not verifier.aside_stands(case):
                self._distractors.append(case)
                continue
            elif case.family not in self._stale and (found := verifier.problem(case)):
                self._stale[case.family] = case, found
            self._old[case.family].append(case)
        self.kept = [case for id_ in self._old for case in self._kept_of(id_)]
        # A drafted row keeps its family's id through every change.
        self.changed_rows = self._stale.keys() & world.drafted.usable.keys()
        self._successors = {id_: id_ for id_ in self.changed_rows}
        self.has_drafted_rows = not self._old.keys().isdisjoint(world.drafted.usable)

    @property
    def first_problem(self) -> str:
        return next((problem for _, problem in self._stale.values()), "")

    def changed_cells(self) -> Iterator[Cell]:
        """Those that have lost a value on which a family rested."""
        for case in self._stale_cases():
            for step in case.proof.steps() if case.proof else ():
                if step.rule == "fact" and step.fact not in self._world.facts.get(step.fact[1], ()):
                    yield step.fact[:2]

    def draw(self, sampler: Sampler, room: int) -> Iterator[Family]:
        """A successor for each stale family where the facts give one, then others to fill up."""
        sampler.keep(self.kept)
        for id_ in self._stale:
            if family := self._successor(id_, sampler, room):
                room -= len(family)
                yield family
        yield from sampler.families(room)

    def cover(self, sampler: Sampler, covering: Covering) -> Iterator[Family]:
        """As `draw`, for a table: changed cells whatever the room, then new ones, then the rest."""
        sampler.keep(self.kept)
        sampler.keep_wordings([*self.kept, *self._stale_cases()])
        covering.keep(self.kept)
        lost = filter(None, map(covering.cell_of, self._stale_cases()))
        anew = list(covering.ask_now([*self.changed_cells(), *lost]))
        self._pair_off(anew, covering)
        yield from anew
        # The gate follows a changed fact through any open question, also a control.
        openly = dict.fromkeys(case.family for case in self._stale_cases() if case.form == "open")
        yield from self._refill(openly, sampler, covering)
        yield from covering.ask_cells()
        yield from self._refill((x for x in self._stale if x not in openly), sampler, covering)
        yield from covering.ask_others()

    def merged(self, new: list[Case], retired: Iterable[str]) -> tuple[list[Case], Changes]:
        """A successor takes its predecessor's place, so that a diff shows just what changed."""
        added: dict[str, Family] = defaultdict(list)
        for case in new:
            added[case.family].append(case)
        cases, stale = [], []
        for id_ in self._old:
            cases += self._kept_of(id_)
            if id_ in self._stale:
                successor = added.pop(self._successors.get(id_, ""), [])
                stale.append(_change(*self._stale[id_], successor))
                cases += successor
            else:
                cases += added.pop(id_, [])
        cases += [case for family in added.values() for case in family]
        present = {case.qid for case in cases}
        changes = Changes(
            kept_families=len(self._old) - len(stale),
            kept_cases=len(self.kept),
            stale_distractors=tuple(
                c.qid for c in self._distractors if c.family not in self._stale
            ),
            stale=tuple(stale),
            added={id_: family[0].question for id_, family in added.items()},
            retired=tuple(x for x in dict.fromkeys([*retired, *self.old_qids]) if x not in present),
        )
        return cases, changes

    def _kept_of(self, id_: str) -> Family:
        return [c for c in self._old[id_] if id_ not in self._stale or not is_generated(c)]

    def _stale_cases(self) -> Iterator[Case]:
        return (case for id_ in self._stale for case in self._old[id_])

    def _pair_off(self, families: list[Family], covering: Covering) -> None:
        """Each family succeeds the stale one that asked its cell, openly if any did."""
        by_cell = {covering.cell_of(family[0]): family[0].family for family in families}
        shown = {case.qid for case, _ in self._stale.values()}
        for case in sorted(
            self._stale_cases(), key=lambda c: (c.form != "open", c.qid not in shown)
        ):
            if case.family not in self._successors and covering.cell_of(case) in by_cell:
                self._successors[case.family] = by_cell.pop(covering.cell_of(case))

    def _refill(self, ids: Iterable[str], sampler: Sampler, covering: Covering) -> Iterator[Family]:
        """Successors that are no larger than the stale families were."""
        for id_ in ids:
            size = len(self._old[id_]) - (id_ in self._successors)
            if family := self._successor(id_, sampler, min(covering.room, size)):
                covering.keep(family)
                yield family

    def _successor(self, id_: str, sampler: Sampler, room: int) -> Family | None:
        sources = _sources_like(self._old[id_], sampler) if room > 0 else ()
        tries = (sampler.family_from(source, room) for source in sources for _ in range(_TRIES))
        if family := next(filter(None, tries), None):
            self._successors.setdefault(id_, family[0].family)
        return family


def _refuse_stale_edit(case: Case, verifier: Verifier) -> None:
    if not verifier.proof_stands(case):
        raise InvalidInput(
            f"You edited the case {quoted(case)}, and the facts no longer support its proof. "
            "Delete its line, or replace that with just a question and an answer of your own."
        )


def _sources_like(family: Family, sampler: Sampler) -> Iterator[StratumSource]:
    """Those that ask the same kind of thing about the same subjects."""
    claims = [case.claim for case in family if case.claim]
    subjects = list(dict.fromkeys(claim.subject for claim in claims))
    for source in sampler.sources:
        kind, relation, _ = source.stratum
        if kind == family[0].reasoning and any(claim.relation == relation for claim in claims):
            yield from (
                source.about([subject]) for subject in subjects if subject in source.subjects
            )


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
