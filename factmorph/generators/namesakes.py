"""What else a name may mean: other entities of the facts, and things that the facts lack."""

from collections import Counter, defaultdict
from functools import cache, cached_property

from factmorph.facts.catalogue.schema import EntityClass
from factmorph.facts.world import World
from factmorph.facts.world.classes import NEW_WORLD, PAST
from factmorph.records.facts import WIKIDATA_ID
from factmorph.text.words import folded

Hiding = frozenset[str]
"""The relations that a question is about. No qualifier may draw on them."""

_FAMOUS, WORLD_FAMOUS = (100, 40), (200, 120)
"""So many sitelinks or, where there are none, so many facts."""
_FAR_BETTER_KNOWN = 4
_COMMON_SURNAME = 1 / 6000
"""The share of people who bear it."""


class Namesakes:
    def __init__(self, world: World) -> None:
        self._world, self._classes = world, world.catalogue.classes
        self._by_label: dict[str, list[str]] = defaultdict(list)
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        for entity in world.entities.values():
            self._by_label[entity.label].append(entity.id)
            for alias in entity.aliases:
                self._by_alias[alias].append(entity.id)
        relations = world.catalogue.relations
        self._nestings = [id_ for id_, relation in relations.items() if relation.nests]
        self._entries = cache(self._class_entries)
        self._in_the_new_world = cache(self._lies_in_the_new_world)

    def is_sole_alias(self, alias: str) -> bool:
        return len(self._by_alias[alias]) == 1 and alias not in self._by_label

    def of(self, id_: str) -> list[str]:
        """The entities of the facts that a reader could take its label for."""
        label = self._world.label(id_)
        found = [other for other in self._by_label.get(label, ()) if other != id_]
        if any(entry.dominant for entry in self._entries(id_)):
            return list(filter(self._is_prominent, found))
        if not WIKIDATA_ID.fullmatch(id_):
            return found
        known = self._weight(id_)
        # "Washington" is a state's label, and an alias of a city that is as well known.
        found += (
            other
            for other in self._by_alias.get(label, ())
            if other != id_ and self._are_alike(id_, other) and 2 * self._weight(other) > known
        )
        if not self.is_famous(id_):
            return found
        rivals = (other for other in found if self._are_alike(id_, other))
        return [
            other
            for other in rivals
            if self._is_level(other) or _FAR_BETTER_KNOWN * self._weight(other) > known
        ]

    def is_famous(self, id_: str, least: tuple[int, int] = _FAMOUS) -> bool:
        """Whether it is plainly the best known of its name, wherever its namesakes are."""
        entity = self._world.entities.get(id_)
        if self._is_level(id_):
            return True
        if entity and entity.sitelinks is not None:
            return entity.sitelinks >= least[0]
        return self._world.degrees[id_] >= least[1]

    def may_be_unseen(self, id_: str, hiding: Hiding) -> bool:
        """Whether a namesake that the facts lack could change the answer to such a question."""
        entries = self._entries(id_) if WIKIDATA_ID.fullmatch(id_) else []
        vague = [x for x in entries if not hiding.isdisjoint((*x.vague_in, *x.introductions))]
        if not vague or self._is_level(id_):
            return False
        # A table with no descriptions, as a query's result may be, can introduce nobody.
        if any(entry.description_parts for entry in entries) and not self._has_descriptions:
            return False
        # There are several cities called Columbus, and some of them are large.
        if any(entry.borrowed for entry in entries) and self._in_the_new_world(id_):
            return not self.is_famous(id_, WORLD_FAMOUS)
        if self.is_famous(id_, WORLD_FAMOUS if self.has_a_common_surname(id_) else _FAMOUS):
            return False
        if any(entry.needs_description for entry in vague) and not self._is_described(id_):
            return True
        distinct = next(filter(None, (entry.distinct_if for entry in entries)), None)
        return not (distinct and distinct.search(self._world.label(id_)))

    def may_be_near(self, place: str, other: str, hiding: Hiding) -> bool:
        """Whether a namesake of the place may lie where the other is: Aberdeen, in America."""
        entries = self._entries(place) if WIKIDATA_ID.fullmatch(place) else []
        matters = any(x.borrowed and not hiding.isdisjoint(x.vague_in) for x in entries)
        return matters and not self._is_level(place) and self._in_the_new_world(other)

    def has_a_common_surname(self, id_: str) -> bool:
        """There is more than one actor called Charles Williams."""
        has_two_names = len(self._world.label(id_).split()) == 2
        bearers = self._surnames[self._surname(id_)] if has_two_names else 0
        is_common = bearers >= max(3, _COMMON_SURNAME * self._people)
        return is_common and "person" in self._world.profile(id_).classes

    def shares_a_surname(self, id_: str) -> bool:
        """Whether it is a person from Wikidata whose surname another in the facts has too."""
        is_person = WIKIDATA_ID.fullmatch(id_) and "person" in self._world.profile(id_).classes
        return bool(is_person) and self._surnames[self._surname(id_)] > 1

    def wholes(self, id_: str, hiding: Hiding = frozenset()) -> list[str]:
        return self._world.wholes(id_, [x for x in self._nestings if x not in hiding])

    @cached_property
    def _surnames(self) -> Counter[str]:
        world = self._world
        people = (each for each in world.things if "person" in world.profile(each).classes)
        return Counter(map(self._surname, people))

    def _surname(self, id_: str) -> str:
        return folded(self._world.label(id_).rpartition(" ")[2])

    @cached_property
    def _people(self) -> int:
        return self._surnames.total()

    def _is_described(self, id_: str) -> bool:
        return id_ in self._world.entities and bool(self._world.entities[id_].description)

    @cached_property
    def _has_descriptions(self) -> bool:
        return any(entity.description for entity in self._world.entities.values())

    def _weight(self, id_: str) -> int:
        entity = self._world.entities.get(id_)
        if entity and entity.sitelinks is not None:
            return entity.sitelinks
        return self._world.degrees[id_]

    def _class_entries(self, id_: str) -> list[EntityClass]:
        return [self._classes[name] for name in self._world.profile(id_).classes]

    def _are_alike(self, first: str, second: str) -> bool:
        """Both are places, say. One of no known class may be anything."""
        own, theirs = (self._world.profile(each).classes for each in (first, second))
        return not theirs or not {*own}.isdisjoint(theirs)

    def _is_level(self, id_: str) -> bool:
        is_present = PAST not in self._world.profile(id_).markers
        return is_present and any(entry.apart for entry in self._entries(id_))

    def _is_prominent(self, id_: str) -> bool:
        profile = self._world.profile(id_)
        return self._is_level(id_) or (
            "big city" in profile.classes and PAST not in profile.markers
        )

    def _lies_in_the_new_world(self, id_: str) -> bool:
        places = (id_, *self.wholes(id_))
        return any(NEW_WORLD in self._world.profile(place).markers for place in places)
