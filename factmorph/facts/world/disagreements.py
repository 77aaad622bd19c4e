"""Wikidata's values that a description, or a second route through the facts, disagrees with.

Either side may be the false one, so a disagreement only casts doubt.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from factmorph.facts.catalogue.schema import Relation
from factmorph.facts.world.classes import PAST, Profile
from factmorph.facts.world.contradictions import Links, Pool
from factmorph.facts.world.descriptions import (
    described_countries,
    described_places,
    described_span,
    described_year,
    has_a_vague_year,
)
from factmorph.records.cases import Triple
from factmorph.records.facts import WIKIDATA_ID, Entity, Fact
from factmorph.text.dates import year_of
from factmorph.text.other_names import same_as
from factmorph.text.words import folded

Doubts = Iterator[tuple[Iterable[Triple], str]]
"""Facts, and the reason to leave them out."""

_YOUNGEST_IN_OFFICE = 15
_BARE_YEAR = re.compile(r"-?\d+(-01-01)?")
_ANOTHER_YEAR = "another year in the description"
_ANOTHER_PLACE = "another place in the description or the class"


class Described:
    """The descriptions of Wikidata's items. Users' own entities have none to disagree with."""

    def __init__(
        self,
        entities: Mapping[str, Entity],
        profile: Callable[[str], Profile],
        kinds: Iterable[Fact],
    ) -> None:
        self.entities, self.profile = entities, profile
        self._kinds: dict[str, list[str]] = defaultdict(list)
        for fact in kinds:
            if not fact.end:
                self._kinds[fact.subject].append(fact.object)

    def __call__(self, id_: str) -> str:
        entity = self.entities.get(id_)
        return entity.gist if entity and WIKIDATA_ID.fullmatch(id_) else ""

    def kinds(self, id_: str) -> list[str]:
        """The names of its recorded classes, such as "comune of Italy"."""
        return list(map(self.label, self._kinds[id_])) if WIKIDATA_ID.fullmatch(id_) else []

    def label(self, id_: str) -> str:
        return self.entities[id_].label if id_ in self.entities else ""


def on_years(pool: Pool, described: Described) -> Doubts:
    for id_, relation in pool.catalogue.relations.items():
        if relation.earliest:
            # An extract may hold only a later release.
            for fact in pool.believed[id_]:
                if described_year(described.entities.get(fact[0])) not in (None, year_of(fact[2])):
                    yield [fact], _ANOTHER_YEAR
        for dated, is_start in ((id_, True), (relation.until, False)) if relation.until else ():
            facts = [fact for fact in pool.believed[dated] if WIKIDATA_ID.fullmatch(fact[0])]
            bare = {fact for fact in facts if _BARE_YEAR.fullmatch(fact[2])}
            # Among full dates, a bare year is mostly somebody's estimate.
            estimates = bare if 2 * len(bare) < len(facts) else set()
            for fact in facts:
                year, description = year_of(fact[2]) or 0, described(fact[0])
                span = described_span(description)
                is_unconfirmed = fact in estimates and year not in (span or ())
                if is_unconfirmed or has_a_vague_year(description):
                    yield [fact], "an estimated year"
                elif span and not _fits_a_span(year, span, is_start=is_start):
                    yield [fact], _ANOTHER_YEAR


def on_ages(pool: Pool, described: Described) -> Doubts:
    relations = pool.catalogue.relations
    births = (pool.believed[id_] for id_, entry in relations.items() if entry.marks == "birth")
    birth_of = {fact[0]: fact for facts in births for fact in facts}
    born = {person: year_of(fact[2]) or 0 for person, fact in birth_of.items()}
    for id_, relation in relations.items():
        for fact in pool.believed[id_] if relation.least_age is not None else ():
            work, _, person = fact
            made = described_year(described.entities.get(work)) if person in born else None
            if made and made - born[person] < (relation.least_age or 0) and described(work):
                yield [fact, birth_of[person]], "too young for a work"
    for id_ in (id_ for id_, relation in relations.items() if relation.elder):
        for subject, values in pool.links(id_).items():
            for value, facts in values.items() if WIKIDATA_ID.fullmatch(subject) else ():
                if not (subject in born and value in born and born[value] <= born[subject]):
                    yield facts, "its object is not known to be the elder"


def _fits_a_span(year: int, span: tuple[int, int | None], *, is_start: bool) -> bool:
    """One that lies well within a life is a term of office."""
    first, last = span
    if is_start:
        return year == first or (last is not None and first - year >= _YOUNGEST_IN_OFFICE)
    return last is None or year == last or year - last > 2


def on_values(pool: Pool, described: Described) -> Doubts:
    """By the catalogue's `at_most`, `doubt_if` and `described`."""
    for id_, relation in pool.catalogue.relations.items():
        if not (relation.at_most or relation.doubt_if or relation.described):
            continue
        links = {s: found for s, found in pool.links(id_).items() if WIKIDATA_ID.fullmatch(s)}
        for subject, values in links.items():
            if relation.at_most and len(values) > relation.at_most:
                yield _facts(values), "more values than there can be"
            for value, facts in values.items():
                pattern = relation.doubt_if
                if pattern and any(pattern.search(described(end)) for end in (subject, value)):
                    yield facts, "qualified by a description"
        yield _unlike_described(relation, links, described), "another value in a description"


def _unlike_described(relation: Relation, links: Links, described: Described) -> list[Triple]:
    pattern, found = relation.described, list[Triple]()
    if pattern and "object" in pattern.groupindex:
        for subject, values in links.items():
            if match := pattern.search(described(subject)):
                surname = folded(match["object"]).split()[-1]
                others = (
                    value for value in values if surname not in folded(described.label(value))
                )
                found += (fact for value in others for fact in values[value])
    elif pattern:
        subjects = {described.label(subject): subject for subject in links}
        for entity in described.entities.values():
            match = pattern.search(entity.gist)
            named = subjects.get(match["subject"], "") if match else ""
            if named and entity.id not in links[named]:
                profile = described.profile(entity.id)
                if profile.is_any(relation.object) and PAST not in profile.markers:
                    found += _facts(links[named])
    return found


class Places:
    """The places of one nesting relation, and where each lies."""

    def __init__(
        self, pool: Pool, nesting: str, wholes: Mapping[str, set[str]], described: Described
    ) -> None:
        self._pool, self._nesting, self._wholes, self._described = pool, nesting, wholes, described
        self._levels = {name for name, entry in pool.catalogue.classes.items() if entry.apart}
        self._named: dict[str, list[str]] = defaultdict(list)
        for place in sorted({*wholes}.union(*wholes.values())):
            label = described.label(place)
            for name in same_as(label) or [label]:
                self._named[name.lower()].append(place)
        self._seats = cache(self._members_around)

    def doubts(self) -> Doubts:
        yield from self._on_wholes()
        yield from self._on_values()

    def _on_wholes(self) -> Doubts:
        for part, direct in self._pool.links(self._nesting).items():
            description = self._described(part)
            said = filter(None, (description, *self._described.kinds(part)))
            if any(self._lies_elsewhere(part, text, levels_only=True) for text in said):
                yield _facts(direct), _ANOTHER_PLACE
            for whole, facts in direct.items():
                if description and self._is_superseded(part, whole, description):
                    yield facts, _ANOTHER_PLACE

    def _on_values(self) -> Doubts:
        for id_, relation in self._pool.catalogue.relations.items():
            if relation.at_home and relation.within == self._nesting:
                for fact in self._pool.believed[id_]:
                    if WIKIDATA_ID.fullmatch(fact[0]):
                        yield from self._on_a_home(fact, relation)
            if relation.inside == self._nesting:
                for subject, values in self._pool.links(id_).items():
                    for value, facts in values.items():
                        if self._described(value) and not self._is_inside(value, subject):
                            yield facts, "not known to lie inside its subject"

    def _on_a_home(self, fact: Triple, relation: Relation) -> Doubts:
        subject, _, place = fact
        is_named = self._described.label(place) in self._described(subject)
        if self._is_abroad(subject, place):
            yield [fact], "its subject is said to be elsewhere"
        elif not is_named and any(self._is_a(subject, name) for name in relation.must_describe):
            yield [fact], "not confirmed by the description"

    def _members_around(self, place: str) -> dict[str, str]:
        """For each class whose members lie apart, the one that holds the place."""
        return {
            name: whole
            for whole in sorted({place, *self._wholes.get(place, ())})
            for name in self._described.profile(whole).classes
            if name in self._levels
        }

    def _are_apart(self, first: str, second: str) -> bool:
        theirs = self._seats(second)
        return any(theirs.get(name, own) != own for name, own in self._seats(first).items())

    def _is_level(self, place: str) -> bool:
        return not self._levels.isdisjoint(self._described.profile(place).classes)

    def _is_a(self, place: str, class_: str) -> bool:
        return class_ in self._described.profile(place).classes

    def _are_in_line(self, first: str, second: str) -> bool:
        around = self._wholes
        return first == second or first in around.get(second, ()) or second in around.get(first, ())

    def _lies_elsewhere(self, place: str, description: str, *, levels_only: bool) -> bool:
        """Whether the description names a place that is apart from this one, in every sense."""
        countries = described_countries(description)
        for names in (countries, *([name] for name in described_places(description))):
            meant = [each for name in names for each in self._named.get(name, ())]
            if levels_only and not any(map(self._is_level, meant)):
                continue
            if meant and all(self._are_apart(place, each) for each in meant):
                return True
        return False

    def _is_superseded(self, part: str, whole: str, description: str) -> bool:
        """Counties and districts are redrawn, and an extract may hold only the old one."""
        if self._described.profile(whole).classes[:1] != ("region",):
            return False
        label = self._described.label(whole).lower()
        if label in description.lower() or self._described.label(part).lower() in label:
            return False
        return self._is_a(part, "big city") or self._names_another("region", whole, description)

    def _names_another(self, class_: str, place: str, description: str) -> bool:
        """Whether the first place that it names is of that class, and has no part in this one."""
        meant = self._named.get("".join(described_places(description)[:1]), ())
        return bool(meant) and all(
            self._is_a(each, class_)
            and not self._is_level(each)
            and not self._are_in_line(each, place)
            and self._described.label(each) != self._described.label(place)
            for each in meant
        )

    def _is_abroad(self, subject: str, place: str) -> bool:
        description = self._described(subject)
        return (
            self._are_apart(subject, place)
            or self._lies_elsewhere(place, description, levels_only=False)
            or self._names_another("settlement", place, description)
        )

    def _is_inside(self, part: str, whole: str) -> bool:
        names = same_as(self._described.label(whole)) or [self._described.label(whole)]
        is_named = any(name.removeprefix("The ") in self._described(part) for name in names)
        return is_named or whole in self._wholes.get(part, ())


def _facts(values: Mapping[str, list[Triple]]) -> list[Triple]:
    return [fact for facts in values.values() for fact in facts]
