"""Drawing a suite from a world."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

from factmorph.facts.world import World
from factmorph.generators.claims import Speaker
from factmorph.generators.composing import Composer
from factmorph.generators.formulas import FRAMES
from factmorph.generators.naming import Names
from factmorph.generators.rotation import Batch, Rotation, Source, Well
from factmorph.generators.slices import Day, Popularity, Slices
from factmorph.records.cases import FORMS, UNANSWERABLE_KINDS, Case, Form
from factmorph.rules.derivations import Stratum
from factmorph.rules.engine import Engine
from factmorph.rules.process import Prolog

_TRIAL_TURNS = 10
_LEVELS: tuple[Callable[[Well], str], ...] = (
    lambda well: well.stratum.kind,
    lambda well: well.category,
    lambda well: well.stratum.relation,
)


@dataclass(frozen=True)
class Wishes:
    """What to draw. An empty collection allows everything."""

    seed: int = 0
    reasoning: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    forms: tuple[Form, ...] = FORMS
    popularity: Popularity = ""
    since: Day = ()


class Drawing:
    def __init__(self, prolog: Prolog, world: World, rules: Path | None, wishes: Wishes) -> None:
        self._world, self._wishes = world, wishes
        # A text seed tells -1 from 1, which an integer seed does not.
        self._random = Random(f"seed {wishes.seed}")
        self._names = Names(world)
        self._engine = Engine(prolog, world, rules, self._names.is_nameable)
        self._slices = Slices(world)
        self._recent = self._slices.touched_since(wishes.since) if wishes.since else None
        self._composer = Composer(
            Speaker(world, self._names), self._slices, wishes.forms, wishes.since, self._random
        )
        self.wells = list(self._wells())

    def avoid(self, cases: Iterable[Case]) -> None:
        """Ask none of their claims, not even as a control."""
        self._composer.avoid(cases)

    def keep(self, cases: Iterable[Case]) -> None:
        """Go on as if these had been drawn."""
        self._composer.keep(cases)

    def families(self, cases: int) -> Iterator[list[Case]]:
        """Whole families, up to that many cases in all."""
        rotation, self._composer.room = self._rotation(self.wells, 0), cases
        smallest = 1 if {"yes_no", "true_false"}.isdisjoint(self._wishes.forms) else 2
        while self._composer.room >= smallest and not rotation.is_dry:
            if family := rotation.take():
                self._composer.room -= len(family)
                yield family

    def family_from(self, source: Source, room: int) -> list[Case] | None:
        """One family of at most `room` cases, for a caller that chooses its own wells."""
        self._composer.room = room
        return source.take()

    def fruitful_strata(self) -> Iterator[Stratum]:
        """Those in which a short trial finds a family."""
        self._composer.room = 2
        for well in self.wells:
            # Each stratum starts afresh, or an earlier one could take its only claim.
            self._composer.forget()
            if any(well.take() for _ in range(_TRIAL_TURNS)):
                yield well.stratum

    def _rotation(self, wells: list[Well], level: int) -> Rotation:
        sources: list[Source] = list(wells)
        if level < len(_LEVELS):
            groups = groupby(sorted(wells, key=_LEVELS[level]), _LEVELS[level])
            sources = [self._rotation(list(group), level + 1) for _, group in groups]
        # A lone open question is a family too, and comparisons would crowd those out.
        relations = self._world.catalogue.relations.values()
        by_cases = level == 0 and any(relation.ask_recorded for relation in relations)
        return Rotation(sources, self._random, patient=level == 0, by_cases=by_cases)

    def _wells(self) -> Iterator[Well]:
        subjects = cache(self._subjects_by_category)
        for stratum in filter(self._is_wanted, self._engine.strata()):
            for category, found in subjects(stratum.relation).items():
                yield Well(stratum, category, found, self._draw, self._composer.write, self._random)

    def _is_wanted(self, stratum: Stratum) -> bool:
        wishes, relation = self._wishes, self._world.catalogue.relations[stratum.relation]
        if wishes.reasoning and stratum.kind not in wishes.reasoning:
            return False
        if stratum.kind in UNANSWERABLE_KINDS:
            is_due = bool(wishes.reasoning or self._world.catalogue.complete_classes)
            return is_due and "open" in wishes.forms and bool(relation.ask or relation.ask_any)
        if stratum.kind == "temporal" and (frame := FRAMES.get(stratum.way)):
            return "true_false" in wishes.forms or ("yes_no" in wishes.forms and not frame.negative)
        can_be_open = stratum.kind != "negation" and bool(relation.ask or relation.ask_any)
        return can_be_open or wishes.forms != ("open",)

    def _subjects_by_category(self, id_: str) -> dict[str, list[str]]:
        world, wishes = self._world, self._wishes
        default, classes = world.catalogue.relations[id_].category, world.catalogue.classes
        category_of = cache(
            lambda own: next(filter(None, (classes[c].category for c in own)), default)
        )
        found = defaultdict(list)
        for subject in self._engine.subjects(id_):
            if wishes.popularity and self._slices.popularity(subject) != wishes.popularity:
                continue
            if self._recent is None or subject in self._recent:
                found[category_of(world.profile(subject).classes)].append(subject)
        return {name: found[name] for name in found if name in (wishes.categories or found)}

    def _draw(self, stratum: Stratum, subjects: list[str]) -> Batch:
        seed, open_only = self._random.getrandbits(30), self._wishes.forms == ("open",)
        # Proofs about a subject that no question can name would be wasted.
        names = self._names
        named = [each for each in subjects if names.phrase(each, names.hiding(stratum.relation))]
        wait = self._engine.draw(stratum, named, seed=seed, open_only=open_only)
        return lambda: zip(named, wait(), strict=True)
