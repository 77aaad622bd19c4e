"""Drawing a suite from a world."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

from factmorph.batches import batched
from factmorph.facts.world import World
from factmorph.generators.composer import Composer, Unasked, kind_of_cell
from factmorph.generators.families import FAMILY_SIZE
from factmorph.generators.formulas import FRAMES
from factmorph.generators.names import Names
from factmorph.generators.rotation import Batch, Rotation, Source, StratumSource, Written
from factmorph.generators.slices import Day, Popularity, Slices
from factmorph.generators.speaker import Speaker
from factmorph.records.cases import NEGATION, UNANSWERABLE_KINDS, Case
from factmorph.records.forms import GENERATED_FORMS, POLAR_WORDS, Form
from factmorph.rules.derivations import Derivation, Drawn, Stratum
from factmorph.rules.engine import Engine
from factmorph.rules.process import Prolog

_TRIAL_TURNS = 10
_CELLS_A_BATCH = 64
_LEVELS: tuple[Callable[[StratumSource], str], ...] = (
    lambda source: source.stratum.kind,
    lambda source: source.category,
    lambda source: source.stratum.relation,
)


@dataclass(frozen=True)
class SuiteSpec:
    """What to draw. An empty collection allows everything."""

    seed: int = 0
    reasoning: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    forms: tuple[Form, ...] = GENERATED_FORMS
    popularity: Popularity = ""
    since: Day = ()
    hard: bool = False


class Sampler:
    def __init__(self, prolog: Prolog, world: World, rules: Path | None, spec: SuiteSpec) -> None:
        self._world, self._spec = world, spec
        # A text seed tells -1 from 1, which an integer seed does not.
        self._random = Random(f"seed {spec.seed}")
        self._names = Names(world)
        self._engine = Engine(prolog, world, rules, self._names.is_nameable)
        # That one product has more cells filled in than another makes it no better known.
        self._is_general = not (world.drafts or world.catalogue.own)
        self._slices = Slices(world, by_degree=self._is_general or bool(spec.popularity))
        self._recent = self._slices.touched_since(spec.since) if spec.since else None
        self._speaker = Speaker(world, self._names)
        self._composer = Composer(
            self._speaker,
            self._slices,
            spec.forms,
            spec.since,
            self._random,
            negates=NEGATION in (spec.reasoning or [NEGATION]),
        )
        self._category_of = cache(self._category_of_classes)
        self.sources = list(self._sources())

    @property
    def world(self) -> World:
        return self._world

    def avoid(self, cases: Iterable[Case]) -> None:
        """Ask none of their claims, not even as a control."""
        self._composer.avoid(cases)

    def keep(self, cases: Iterable[Case]) -> None:
        """Go on as if these had been drawn."""
        self._composer.keep(cases)

    def keep_wordings(self, cases: Iterable[Case]) -> None:
        """Where their open questions are asked again, use the same words."""
        self._composer.keep_wordings(cases)

    def families(self, cases: int, *, largest: int = FAMILY_SIZE) -> Iterator[list[Case]]:
        """Whole families, up to that many cases in all."""
        rotation = self._rotation(self.sources, 0)
        smallest = 1 if {*POLAR_WORDS.values()}.isdisjoint(self._spec.forms) else 2
        while cases >= smallest and not rotation.is_dry:
            if family := self.family_from(rotation, min(cases, largest)):
                cases -= len(family)
                yield family

    def wants_cell(self, subject: str, relation: str) -> bool:
        kind = kind_of_cell(self._world.catalogue.relations[relation])
        return kind in (self._spec.reasoning or [kind]) and bool(
            self._wanted_category(subject, relation)
        )

    def column(
        self, relation: str, subjects: list[str], size: int, *, openly: bool
    ) -> Iterator[tuple[str, list[Case] | str]]:
        """For each subject in turn, about `size` cases on its cell, or why there are none."""
        for batch in batched(subjects, _CELLS_A_BATCH):
            outcomes = self._engine.cells(relation, batch, seed=self._random.getrandbits(30))
            for subject, outcome in zip(batch, outcomes, strict=True):
                if not isinstance(outcome, Derivation):
                    yield subject, Unasked.UNPROVED
                    continue
                self._composer.room = size
                category = self._wanted_category(subject, relation)
                yield subject, self._composer.write_cell(outcome, category, openly=openly)

    def family_from(self, source: Source, room: int) -> list[Case] | None:
        """One family of at most `room` cases, for a caller that chooses its own sources."""
        self._composer.room = room
        return source.take()

    def fruitful_strata(self) -> Iterator[Stratum]:
        """Those in which a short trial finds a family."""
        self._composer.room = 2
        for source in self.sources:
            # Each stratum starts afresh, or an earlier one could take its only claim.
            self._composer.forget()
            if any(source.take() for _ in range(_TRIAL_TURNS)):
                yield source.stratum

    def _rotation(self, sources: list[StratumSource], level: int) -> Rotation:
        parts: list[Source] = list(sources)
        if level < len(_LEVELS):
            groups = groupby(sorted(sources, key=_LEVELS[level]), _LEVELS[level])
            parts = [self._rotation(list(group), level + 1) for _, group in groups]
        # A lone open question is a family too, and comparisons would crowd those out.
        relations = self._world.catalogue.relations.values()
        by_cases = level == 0 and any(relation.ask_recorded for relation in relations)
        return Rotation(parts, self._random, patient=level == 0, by_cases=by_cases)

    def _sources(self) -> Iterator[StratumSource]:
        subjects = cache(self._subjects_by_category)
        for stratum in filter(self._is_wanted, self._engine.strata()):
            for category, found in subjects(stratum.relation).items():
                yield StratumSource(stratum, category, found, self._draw, self._write, self._random)

    def _is_wanted(self, stratum: Stratum) -> bool:
        spec, relation = self._spec, self._world.catalogue.relations[stratum.relation]
        if spec.reasoning and stratum.kind not in spec.reasoning:
            return False
        if stratum.kind in UNANSWERABLE_KINDS:
            is_due = bool(spec.reasoning or self._world.catalogue.complete_classes)
            return is_due and "open" in spec.forms and bool(relation.ask or relation.ask_any)
        if stratum.kind == "temporal" and (frame := FRAMES.get(stratum.way)):
            return "true_false" in spec.forms or ("yes_no" in spec.forms and not frame.negative)
        if stratum.kind == NEGATION:
            return "true_false" in spec.forms or "choice" in spec.forms
        return bool(relation.ask or relation.ask_any) or spec.forms != ("open",)

    def _subjects_by_category(self, id_: str) -> dict[str, list[str]]:
        found = defaultdict(list)
        for subject in self._engine.subjects(id_):
            if category := self._wanted_category(subject, id_):
                found[category].append(subject)
        return found

    def _wanted_category(self, subject: str, id_: str) -> str:
        """Empty if the spec rules the subject out."""
        world, spec = self._world, self._spec
        if spec.popularity and self._slices.popularity(subject) != spec.popularity:
            return ""
        if self._recent is not None and subject not in self._recent:
            return ""
        own = self._category_of(world.profile(subject).classes)
        category = own or world.catalogue.relations[id_].category or "other"
        return category if category in (spec.categories or [category]) else ""

    def _category_of_classes(self, names: tuple[str, ...]) -> str | None:
        classes = self._world.catalogue.classes
        return next(filter(None, (classes[name].category for name in names)), None)

    def _write(self, drawn: Drawn, kind: str, category: str) -> Written:
        assert isinstance(drawn, Derivation)
        return self._composer.write(drawn, kind, category)

    def _draw(self, stratum: Stratum, subjects: list[str]) -> Batch:
        seed, open_only = self._random.getrandbits(30), self._spec.forms == ("open",)
        named = [each for each in subjects if self._speaker.may_ask(each, stratum.relation)]
        wait = self._engine.draw(stratum, named, seed=seed, open_only=open_only)
        return lambda: zip(named, wait(), strict=True)
