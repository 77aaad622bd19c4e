"""Drawing a hard suite: little-known things, chains, counts, superlatives and false premises."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse
from pathlib import Path

from factmorph.facts.world import World
from factmorph.facts.world.hard import OnlyValues, hardened
from factmorph.generators.names import contains
from factmorph.generators.rotation import Batch, Rotation, StratumSource, Written
from factmorph.generators.sampler import Sampler, SuiteSpec
from factmorph.generators.tallies import TallyWriter
from factmorph.generators.unanswerable import PremiseWriter
from factmorph.records.cases import COUNT, HARD, UNANSWERABLE_KINDS, Case
from factmorph.rules.derivations import Derivation, Drawn, Presumption, Stratum
from factmorph.rules.process import Prolog

_SHARES = {
    "direct": 40,
    "composite": 14,
    COUNT: 32,
    "comparison": 6,
    "false_premise": 6,
    "nonexistent": 2,
}
"""Of a suite's cases, while each kind lasts."""
_TOLD = {"sovereign state", "constituent country", "continent"}
"""A name or a description tells these, so no hard question asks for one."""
_COMMON = 0.1
"""A value that a larger share of the subjects have is worth a guess."""
_LARGEST_CLASS = 40
_FEW = 100
"""Of so few subjects, the least known would be in every suite."""
_EVENNESS = 0.9
"""At 1 a relation's share would follow its number of subjects, and at 0 all would be equal."""


class HardSampler(Sampler):
    def __init__(self, prolog: Prolog, world: World, rules: Path | None, spec: SuiteSpec) -> None:
        world, self._only, self._levels = hardened(world)
        self._forms = spec.forms
        self._taken: set[str] = set()
        # A closed question can be guessed, so a fact is asked so only on request.
        forms = ("open",) if "open" in spec.forms else spec.forms
        super().__init__(prolog, world, rules, replace(spec, forms=forms))
        self._tallies = TallyWriter(self._speaker, self._random)
        self._premises = PremiseWriter(self._speaker, self._random)

    def avoid(self, cases: Iterable[Case]) -> None:
        super().avoid(self._noting(cases))

    def keep(self, cases: Iterable[Case]) -> None:
        super().keep(self._noting(cases))

    def _noting(self, cases: Iterable[Case]) -> Iterator[Case]:
        for case in cases:
            self._taken.update(_marks(case))
            yield case

    def _rotation(self, sources: list[StratumSource], level: int) -> Rotation:
        kinds = defaultdict(list)
        for source in sources:
            kinds[source.stratum.kind].append(source)
        parts = [
            Rotation(
                group,
                self._random,
                patient=False,
                shares=[len(source.subjects) ** _EVENNESS for source in group],
            )
            for group in kinds.values()
        ]
        shares = [_SHARES[kind] for kind in kinds]
        return Rotation(parts, self._random, patient=True, by_cases=True, shares=shares)

    def _sources(self) -> Iterator[StratumSource]:
        world = self._world
        self._engine.know_sets(
            self._whole_classes, [id_ for id_, r in world.catalogue.relations.items() if r.group]
        )
        listed = set()
        for stratum, subjects in self._strata():
            if not self._is_wanted(stratum):
                continue
            id_, names, by_category = stratum.relation, self._names, defaultdict(list)
            named = (subject for subject in subjects if names.phrase(subject, names.hiding(id_)))
            for subject in sorted(named, key=self._slices.fame):
                if category := self._wanted_category(subject, id_):
                    by_category[category].append(subject)
            if stratum.way in ("count", "foremost", "inside") and id_ not in listed:
                listed.add(id_)
                self._engine.know_candidates(id_, chain(*by_category.values()))
            for category, found in by_category.items():
                yield StratumSource(
                    stratum,
                    category,
                    found,
                    self._draw,
                    self._write,
                    self._random,
                    ordered=len(found) > _FEW,
                )

    def _is_wanted(self, stratum: Stratum) -> bool:
        if stratum.kind not in (self._spec.reasoning or _SHARES):
            return False
        form = "choice" if stratum.way == "foremost" else "open"
        return stratum.way == "asked" or form in self._forms

    def _strata(self) -> Iterator[tuple[Stratum, Sequence[str]]]:
        """Each with the subjects that are worth trying."""
        world = self._world
        own = world.catalogue.own.union(draft.id for draft in world.drafts)
        yield from self._single_questions()
        for id_, relation in world.catalogue.relations.items():
            is_order = relation.before or relation.after or relation.less or relation.more
            is_named = relation.value in ("entity", "text", "flag") and not relation.chain
            is_own = is_named and id_ in own and relation.one_value
            subjects = list(self._only.get(id_, ()))
            if is_order or is_own:
                subjects = self._engine.subjects(id_)
            if is_order or is_own or id_ in self._levels:
                yield Stratum(COUNT, id_, "count"), self._little_known(subjects)
            if is_order or is_named:
                yield Stratum(COUNT, id_, "whole_count"), self._in_a_whole(subjects)
            if is_order:
                yield Stratum("comparison", id_, "foremost"), self._little_known(subjects)
                yield Stratum("comparison", id_, "whole_foremost"), self._in_a_whole(subjects)
            if relation.ask_count:
                counted = [x for x in self._engine.subjects(id_) if world.is_complete(x, id_)]
                yield Stratum(COUNT, id_, "size"), counted
            if relation.ask_inside and id_ in self._levels:
                yield Stratum("false_premise", id_, "inside"), self._less_known_half(subjects)
            if relation.day_of and relation.value == "text":
                subjects = [fact[0] for fact in world.facts[id_]]
                yield Stratum("false_premise", id_, "month"), self._little_known(subjects)
        yield from self._unanswerable()

    def _single_questions(self) -> Iterator[tuple[Stratum, Sequence[str]]]:
        relations = self._world.catalogue.relations
        days = {relations[id_].day_of: only for id_, only in self._only.items()}
        for id_, only in self._only.items():
            relation = relations[id_]
            # Where the day is known, that is the harder question.
            subjects = [x for x in self._unguessable(id_, only) if x not in days.get(id_, ())]
            if relation.chain:
                yield Stratum("composite", id_, "asked"), self._less_known_half(subjects)
            # Sources differ on the birthplace of one little-known person in twenty.
            elif (self._is_general or self._spec.popularity) and not relation.within:
                yield Stratum("direct", id_, "asked"), self._little_known(subjects)

    def _unguessable(self, id_: str, only: OnlyValues) -> list[str]:
        """The subjects whose value a guess would not hit, as "Los Angeles" does for a director."""
        if not self._is_general:
            return list(only)
        counts, profile = Counter(only.values()), self._world.profile
        most = max(_COMMON * len(only), 3)
        is_entity = self._world.catalogue.relations[id_].value == "entity"
        return [
            subject
            for subject, value in only.items()
            if counts[value] <= most and (not is_entity or _TOLD.isdisjoint(profile(value).classes))
        ]

    def _unanswerable(self) -> Iterator[tuple[Stratum, Sequence[str]]]:
        """Invented members of a complete class, and the false premises of a user's own facts."""
        world, catalogue = self._world, self._world.catalogue
        for stratum in self._engine.strata():
            relation = catalogue.relations[stratum.relation]
            if stratum.kind not in UNANSWERABLE_KINDS or not (relation.ask or relation.ask_any):
                continue
            if stratum.relation in catalogue.own:
                yield stratum, self._engine.subjects(stratum.relation)
            elif stratum.kind == "nonexistent":
                complete = {*catalogue.complete_classes}
                known = self._unguessable(stratum.relation, self._only.get(stratum.relation, {}))
                yield stratum, [x for x in known if complete & {*world.profile(x).classes}]

    def _little_known(self, subjects: Sequence[str]) -> Sequence[str]:
        """Without those who may well have a namesake of the same calling, such as a relative."""
        plain = filterfalse(self._names.namesakes.shares_a_surname, subjects)
        # The user's own choice of popularity is applied later.
        return [x for x in plain if self._spec.popularity or self._slices.popularity(x) != "head"]

    def _less_known_half(self, subjects: list[str]) -> Sequence[str]:
        """For a chain, whose subjects have more facts than most."""
        half = sorted(subjects, key=self._slices.fame)[: len(subjects) // 2]
        return list(dict.fromkeys([*half, *self._little_known(subjects)]))

    def _in_a_whole(self, subjects: Sequence[str]) -> list[str]:
        return [subject for subject in subjects if subject in self._members_of_wholes]

    @cached_property
    def _members_of_wholes(self) -> set[str]:
        world = self._world
        members = {member for found in self._whole_classes.values() for member in found}
        for id_, relation in world.catalogue.relations.items():
            for owner in self._engine.subjects(id_) if relation.group else ():
                members.update(world.values(owner, id_) if world.is_complete(owner, id_) else ())
        return members

    @cached_property
    def _whole_classes(self) -> dict[str, list[str]]:
        world, catalogue = self._world, self._world.catalogue
        own = [name for name in catalogue.complete_classes if not catalogue.classes[name].roster]
        found = {name: world.members(name) for name in own}
        return {
            name: members for name, members in found.items() if 2 < len(members) <= _LARGEST_CLASS
        }

    def _draw(self, stratum: Stratum, subjects: list[str]) -> Batch:
        if stratum.way == "any":
            return super()._draw(stratum, subjects)
        seed, open_only = self._random.getrandbits(30), self._spec.forms == ("open",)
        wait = self._engine.draw_hard(stratum, subjects, seed=seed, open_only=open_only)
        return lambda: zip(subjects, wait(), strict=True)

    def _write(self, drawn: Drawn, kind: str, category: str) -> Written:
        written = self._family(drawn, kind, category)
        if not isinstance(written, list):
            return written
        marks = {mark for case in written for mark in _marks(case)}
        if len(written) > self._composer.room or not self._taken.isdisjoint(marks):
            return "unusable"
        self._taken.update(marks)
        return [case.model_copy(update={"difficulty": HARD}) for case in written]

    def _family(self, drawn: Drawn, kind: str, category: str) -> Written:
        if isinstance(drawn, Derivation):
            written = self._composer.write(drawn, kind, category)
            is_telling = isinstance(written, list) and self._names_a_middle(drawn, written[0])
            return "unusable" if is_telling else written
        if isinstance(drawn, Presumption):
            cases = self._premises.cases(drawn)
        else:
            cases = list(filter(None, [self._tallies.case(drawn)]))
        if not cases or not (proof := cases[-1].proof):
            return "unusable"
        day = self._slices.latest_day(proof)
        slices = {
            "reasoning": kind,
            "category": category,
            "popularity": self._slices.popularity(proof.fact[0]),
            "year": day[0] if day else None,
        }
        is_recent = day >= self._spec.since
        return [case.model_copy(update=slices) for case in cases] if is_recent else "unusable"

    def _names_a_middle(self, derived: Derivation, case: Case) -> bool:
        ends = {derived.truth.fact[0], derived.truth.fact[2]}
        steps = (step for step in derived.truth.steps() if step.rule == "fact")
        middles = {end for step in steps for end in step.fact[::2]} - ends
        return any(contains(case.question, self._world.label(middle)) for middle in middles)


def _marks(case: Case) -> Iterator[str]:
    """What no two families share, since a model that fails the one would fail the other."""
    yield from (case.family, case.question)
    claim, proof = case.claim, case.proof
    if claim and proof and case.is_free_text and not (claim.formula or case.unanswerable):
        yield f"{claim.subject} {claim.relation}"
        if proof.rule == "chain":
            subject, first, middle = proof.premises[0].fact
            is_a_level = proof.premises[-1].rule == "class"
            yield f"{subject} {first}" if is_a_level else f"{claim.relation} {middle}"
