"""A world with the further relations that hard questions ask: chains, levels and full dates.

They are made from the facts, so a chain exists only where each of its steps has one value.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from factmorph.facts.catalogue import Catalogue
from factmorph.facts.catalogue.schema import CatalogueFile, Relation
from factmorph.facts.world import World
from factmorph.facts.world.likeness import KnownNames
from factmorph.records.facts import Entity
from factmorph.text.dates import MONTHS, date_in_words, month_and_day_of

_MOST_STEPS = 4
_THEN = " / "
# Until 1923 some countries kept the Julian calendar. Sources put 1 January for an unknown day.
_SURE_DAY = re.compile(r"(192[4-9]|19[3-9]\d|2\d{3})-(?!01-01)\d\d-\d\d")
_KIND_AND_NAME = re.compile(r"[\w ]+ of ([A-Z].+)")
_OWN_ROLE = re.compile(r"\bthe (?:(?!the )[\w'’-]+ ){1,3}(?:of|for) \{subject\}")

OnlyValues = dict[str, str]
"""The one value of each subject that is known to have no other."""


class HardWorld(NamedTuple):
    world: World
    only: Mapping[str, OnlyValues]
    """For each relation that has an open question."""
    levels: Collection[str]
    """The chains that lead to the one whole of some class."""


def hardened(world: World) -> HardWorld:
    world = _with_rosters(_with_short_names(_with_days(_with_described_values(world))))
    chains = _Chains(world)
    catalogue = chains.catalogue()
    facts = {id_: world.facts.get(id_, {}) for id_ in catalogue.relations}
    asked = {id_: only for id_, only in chains.only.items() if chains.can_end(id_)}
    return HardWorld(_changed(world, catalogue=catalogue, facts=facts), asked, chains.levels)


def _changed(world: World, **changes: Any) -> World:
    return replace(world, _values={}, **changes)


def _extended(catalogue: Catalogue, entries: Mapping[str, Mapping[str, Any]]) -> Catalogue:
    return catalogue.extended(CatalogueFile.model_validate({"relations": entries}))


def _with_described_values(world: World) -> World:
    """ "1934 film by Alexander Hall" is the source's word that nobody else directed it."""
    described = {
        (subject, id_)
        for id_, relation in world.catalogue.relations.items()
        if (pattern := relation.only_if_described)
        for subject, _, value in world.facts[id_]
        if len(world.values(subject, id_)) == 1 and (entity := world.entities.get(subject))
        if world.label(value) and pattern.search(entity.gist.replace(world.label(value), "@"))
    }
    return _changed(world, declared_complete=world.declared_complete | described)


def _with_days(world: World) -> World:
    """The full dates behind the years, and their months."""
    entries, facts, entities = {}, dict(world.facts), dict(world.entities)
    for id_, relation in world.catalogue.relations.items():
        if not (relation.ask_day and relation.one_value and relation.value == "year"):
            continue
        day, month, dates = f"{id_}: day", f"{id_}: month", dict(_sure_days(world, id_))
        facts[day] = {(subject, day, date): None for subject, date in dates.items()}
        facts[month] = {(subject, month, _month(date)): None for subject, date in dates.items()}
        entities |= {date: Entity(date, date_in_words(date)) for date in dates.values()}
        wording = relation.wordings[0].text
        shared = relation.model_dump(include={"name", "category", "subject", "changes"})
        shared |= {"day_of": id_, "one_value": True}
        entries[month] = shared | {"value": "text", "wordings": [wording]}
        entries[day] = shared | {
            "value": "date",
            "wordings": [wording.replace("in {object}", "on {object}")],
            "ask": [relation.ask_day],
        }
    catalogue = _extended(world.catalogue, entries)
    return _changed(world, catalogue=catalogue, facts=facts, entities=entities)


def _month(date: str) -> str:
    return MONTHS[month_and_day_of(date)[0] - 1].title()


def _sure_days(world: World, id_: str) -> Iterator[tuple[str, str]]:
    """Of 1950 and 1950-03-04, screening may have kept the former."""
    believed, relation = world.facts[id_], world.catalogue.relations[id_]
    dates: dict[str, set[str]] = {}
    for fact in world.recorded.get(id_, ()):
        dates.setdefault(fact.subject, set()).add(fact.object)
    for subject, found in dates.items():
        day = max(found, key=len)
        is_believed = any((subject, id_, date) in believed for date in found)
        # The birthday of someone who is alive and little known is a private matter.
        is_private = relation.marks == "birth" and not world.values(subject, relation.until or "")
        is_sure = _SURE_DAY.fullmatch(day) and all(map(day.startswith, found))
        if is_believed and is_sure and not is_private:
            yield subject, day


def _with_short_names(world: World) -> World:
    """Asked for a province, "Milan" is the Metropolitan City of Milan."""
    levels = {name for name, entry in world.catalogue.classes.items() if entry.apart == "siblings"}
    named = {
        id_: entity._replace(aliases=(*entity.aliases, found[1]))
        for id_ in world.things
        if (entity := world.entities.get(id_)) and (found := _KIND_AND_NAME.fullmatch(entity.label))
        if found[1] not in entity.aliases and not levels.isdisjoint(world.profile(id_).classes)
    }
    return _changed(world, entities={**world.entities, **named})


def _with_rosters(world: World) -> World:
    """A class with a roster is complete, unless the user's own sets are."""
    if world.known_names:
        return world
    listed = {name: entry for name, entry in world.catalogue.classes.items() if entry.roster}
    complete = {name: entry.model_copy(update={"complete": True}) for name, entry in listed.items()}
    held = (x for x in world.things if not listed.keys().isdisjoint(world.profile(x).classes))
    names = [*map(world.label, held), *(name for entry in listed.values() for name in entry.roster)]
    return _changed(
        world,
        catalogue=replace(world.catalogue, classes=world.catalogue.classes | complete),
        known_names=KnownNames(filter(None, names), ()),
    )


class _Chains:
    """Finds the chains that the facts bear out, and words each by its steps' wordings."""

    def __init__(self, world: World) -> None:
        self._world, self._catalogue = world, world.catalogue
        relations = world.catalogue.relations
        self.only = {id_: found for id_ in relations if (found := self._recorded(id_))}
        self.levels: set[str] = set()
        self._known = {entry.chain: id_ for id_, entry in relations.items() if entry.chain}
        self._roles = {id_: role for id_ in self.only if (role := self._role(id_))}

    def catalogue(self) -> Catalogue:
        self._add_known()
        pairs = self._add(dict(self._longer(list(filter(self.can_end, self.only)))))
        # "The predecessor of the grandfather of the father of X" is more than anyone would say.
        plain = [id_ for id_ in pairs if not self._ends_in_a_role(id_)]
        self._add(dict(self._longer(plain)))
        return self._catalogue

    def can_end(self, id_: str) -> bool:
        """Whether a reply can be held to the value. A description has too many paraphrases."""
        relation = self._catalogue.relations[id_]
        return bool(relation.ask) and not relation.approximate and "description" not in id_

    def _ends_in_a_role(self, id_: str) -> bool:
        last = id_.rpartition(_THEN)[2]
        return last in self._roles and last not in self.levels

    def _recorded(self, id_: str) -> OnlyValues:
        world, relation = self._world, self._catalogue.relations[id_]
        may_be_whole = relation.one_value or relation.complete or relation.ask_recorded
        if relation.transitive or relation.nests or relation.value == "flag":
            return {}
        subjects = [s for s, declared in world.declared_complete if declared == id_]
        if may_be_whole:
            readings = self._catalogue.readings[id_]
            subjects = [
                o if flipped else s for r, flipped in readings for s, _, o in world.facts[r]
            ]
        return {
            subject: values[0]
            for subject in sorted(subjects)
            if len(values := world.values(subject, id_)) == 1
            and (relation.one_value or (subject, id_) not in world.doubtful)
        }

    def _role(self, id_: str) -> str | None:
        """A user's relation has the role that its wordings, or those of its chains, give it."""
        relations = self._catalogue.relations
        relation = relations[id_]
        if relation.role or relation.value != "entity" or id_ in self._catalogue.properties:
            return relation.role
        chained = (relations[known] for (first, _), known in self._known.items() if first == id_)
        texts = [*relation.ask, *(w.text for each in (relation, *chained) for w in each.wordings)]
        is_own = id_ in self._catalogue.own or any(x.id == id_ for x in self._world.drafts)
        return next((found[0] for found in map(_OWN_ROLE.search, texts) if found and is_own), None)

    def _add_known(self) -> None:
        """The catalogue's own chains, and for one that leads into wholes, each of its levels."""
        for (first, second), id_ in self._known.items():
            relations = self._catalogue.relations
            relation, firsts = relations[id_], self.only.get(first, {})
            if relations[second].nests:
                self._add(dict(self._levels(id_, firsts)) if relation.role else {})
            elif self._is_asked(first) and (found := _joined(firsts, self.only.get(second, {}))):
                self.only[id_] = found
                if relation.role and relations[first].one_value and relations[second].one_value:
                    self._roles[id_] = relation.role
                    single = {id_: relation.model_copy(update={"one_value": True})}
                    self._catalogue = replace(self._catalogue, relations=relations | single)

    def _is_asked(self, first: str) -> bool:
        """Not a built-in chain through a country, which the names give away."""
        return first in self._roles or first not in self._catalogue.properties

    def _levels(self, id_: str, places: OnlyValues) -> Iterator[tuple[str, dict[str, Any]]]:
        relation, classes = self._catalogue.relations[id_], self._catalogue.classes
        assert relation.chain and relation.role
        wholes = {place: self._wholes(place, relation.chain[1]) for place in {*places.values()}}
        for name, entry in classes.items():
            if entry.apart != "siblings" or not entry.noun:
                continue
            of_class = {
                place: found[0]
                for place, around in wholes.items()
                if len(found := around.get(name, [])) == 1
            }
            if only := _joined(places, of_class):
                level = f"{id_}: {name}"
                self.only[level] = only
                self.levels.add(level)
                self._roles[level] = relation.role.replace("{noun}", entry.noun)
                fields = {"name", "category", "chain", "ask", "ask_inside"}
                narrowed = {"object": [name], "one_value": True, "wordings": _texts(relation)}
                narrowed["for_class"] = relation.for_class
                yield level, relation.model_dump(include=fields) | narrowed

    def _wholes(self, place: str, nesting: str) -> dict[str, list[str]]:
        """By class."""
        by_class: dict[str, list[str]] = {}
        for whole in self._world.wholes(place, [nesting]):
            for name in self._world.profile(whole).classes:
                by_class.setdefault(name, []).append(whole)
        return by_class

    def _longer(self, lasts: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        for first, rest in product(list(self._roles), lasts):
            if self._may_follow(first, rest) and (
                only := _joined(self.only[first], self.only[rest])
            ):
                id_ = first + _THEN + rest
                self.only[id_] = only
                yield id_, self._through(first, rest)

    def _may_follow(self, first: str, rest: str) -> bool:
        """Nobody says "the father of the father", nor "the successor of the predecessor"."""
        relations = self._catalogue.relations
        following = rest.partition(_THEN)[0]
        is_stutter = first == following and first in self._catalogue.properties
        return not (
            is_stutter
            or following == relations[first].inverse
            or {(first, rest), (first, following)} & self._known.keys()
            or self._steps(first) + self._steps(rest) > _MOST_STEPS
            or not _texts(relations[rest])
        )

    def _steps(self, id_: str) -> int:
        return sum(map(self._steps, self._catalogue.relations[id_].chain or ())) or 1

    def _through(self, first: str, rest: str) -> dict[str, Any]:
        start, onward = self._catalogue.relations[first], self._catalogue.relations[rest]
        called, of, _ = self._roles[first].partition(" of {subject}")

        def through(texts: Iterable[str]) -> list[str]:
            return [text.replace("{subject}", self._roles[first]) for text in texts]

        return {
            "name": f"{onward.name} of {called if of else f'the {start.name}'}",
            "category": start.category,
            "chain": (first, rest),
            "definite": start.one_value or start.complete or not start.ask_recorded,
            "wordings": through(_texts(onward)),
            "ask": through(onward.ask),
        }

    def _add(self, entries: Mapping[str, Mapping[str, Any]]) -> list[str]:
        self._catalogue = _extended(self._catalogue, entries)
        return list(entries)


def _joined(first: OnlyValues, second: OnlyValues) -> OnlyValues:
    """Without the subjects that lead back to themselves."""
    return {s: second[middle] for s, middle in first.items() if second.get(middle, s) != s}


def _texts(relation: Relation) -> list[str]:
    """ "The director of X's father" would say something else."""
    return [wording.text for wording in relation.wordings if "{subject}'" not in wording.text]
