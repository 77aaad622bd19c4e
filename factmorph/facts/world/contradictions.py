"""The facts that are still believed, and finding those that cannot all be true."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from factmorph.facts.catalogue import Catalogue
from factmorph.facts.catalogue.schema import TimeRule
from factmorph.facts.world.classes import Profile
from factmorph.facts.world.likeness import namesakes
from factmorph.records.cases import Triple
from factmorph.records.facts import UNKNOWN, Fact
from factmorph.text.dates import year_of
from factmorph.text.words import folded

Links = dict[str, dict[str, list[Triple]]]
"""Subject, then object, then the recorded facts that link them."""
_LONGEST_LIFE = 125
_WIDEST_GENERATION = 80


class Contradiction(NamedTuple):
    """Facts that cannot all be true as they stand. None of them supports a case."""

    problem: str
    facts: tuple[Triple, ...]


class Pool:
    """The facts that are still believed while a world is being screened."""

    def __init__(self, catalogue: Catalogue, covers: Callable[[Triple], bool]) -> None:
        self.catalogue, self._covers = catalogue, covers
        # Dictionaries stand in for sets, whose order would differ between processes.
        self.believed: dict[str, dict[Triple, None]] = {id_: {} for id_ in catalogue.relations}
        self.doubted: dict[Triple, str] = {}
        """Why each was left out. It may be true, so no set that would hold it is complete."""
        self.left_out: dict[str, Counter[str]] = defaultdict(Counter)
        self.contradictions: list[Contradiction] = []

    def links(self, relation: str, *, without: Iterable[str] = ()) -> Links:
        """The relation's pairs, however they were recorded."""
        links: Links = {}
        for recorded, flipped in self.catalogue.readings[relation]:
            if recorded not in without:
                for fact in self.believed[recorded]:
                    subject, object_ = (fact[2], fact[0]) if flipped else (fact[0], fact[2])
                    links.setdefault(subject, {}).setdefault(object_, []).append(fact)
        return links

    def doubt(self, facts: Iterable[Triple], reason: str) -> None:
        for fact in facts:
            if fact in self.believed[fact[1]]:
                del self.believed[fact[1]][fact]
                self.doubted[fact] = reason
                self.left_out[fact[1]][reason] += 1

    def contradict(self, found: Iterable[Contradiction]) -> None:
        # Finish the search first: what it finds must not depend on what it has struck.
        for contradiction in list(found):
            # A river in two states is no contradiction: the relation's logic does not cover rivers.
            if any(fact[2] == UNKNOWN for fact in contradiction.facts):
                self.doubt(contradiction.facts, "unknown value")
            elif not any(map(self._covers, contradiction.facts)):
                self.doubt(contradiction.facts, "not of the declared classes")
            else:
                self.contradictions.append(contradiction)
                self.doubt(contradiction.facts, "contradicted")


Dates = dict[str, tuple[int, Triple]]


def cycles(pool: Pool) -> Iterator[Contradiction]:
    for id_, relation in pool.catalogue.relations.items():
        if relation.acyclic and not relation.sources:
            links = pool.links(id_)
            edges = [(lower, upper) for lower, uppers in links.items() for upper in uppers]
            edges = _without_loose_ends(_without_loose_ends(edges))
            for group in _connected(edges):
                facts = tuple(fact for lower, upper in group for fact in links[lower][upper])
                yield Contradiction(f"a cycle in {relation.name}", facts)


def _without_loose_ends(edges: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The edges that a cycle leads to, turned round."""
    targets = defaultdict(list)
    for source, target in edges:
        targets[source].append(target)
    arriving = Counter(target for _, target in edges)
    loose = [node for node in targets if not arriving[node]]
    for node in loose:
        for target in targets.pop(node, ()):
            arriving[target] -= 1
            if not arriving[target]:
                loose.append(target)
    return [(target, source) for source, rest in targets.items() for target in rest]


def _connected(edges: list[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    touching = defaultdict(list)
    for edge in edges:
        for node in edge:
            touching[node].append(edge)
    while touching:
        nodes = [next(iter(touching))]
        group: dict[tuple[str, str], None] = {}
        for node in nodes:
            for edge in touching.pop(node, ()):
                group[edge] = None
                nodes += edge
        yield list(group)


def several_values(pool: Pool) -> Iterator[Contradiction]:
    for id_, relation in pool.catalogue.relations.items():
        if relation.one_value and not relation.earliest:
            for values in pool.links(id_).values():
                if len(set(map(year_of, values)) if relation.value == "year" else values) > 1:
                    facts = tuple(fact for facts in values.values() for fact in facts)
                    yield Contradiction(f"several values of {relation.name}", facts)


def several_spellings(
    pool: Pool, ids: Container[str], scoped: Container[str]
) -> Iterator[Contradiction]:
    """Plain labels that may be one thing, such as "Jose Ruiz" and "José Ruiz", or 5 and 5.00.

    The `scoped` relations are those of documents, each of which spells names in its own way.
    """
    mentions: dict[str, list[Triple]] = defaultdict(list)
    groups: list[list[str]] = []
    for id_, relation in pool.catalogue.relations.items():
        if id_ in scoped:
            continue
        # Two spellings of a value do harm only where the one would prove the other false.
        only_asked = relation.ask_recorded and not (relation.one_value or relation.complete)
        by_spelling = relation.value in ("entity", "text") and not only_asked
        for fact in pool.believed[id_]:
            for end in fact[::2] if by_spelling else fact[:1]:
                if end not in ids:
                    mentions[end].append(fact)
        if by_spelling:
            groups += namesakes({fact[2] for fact in pool.believed[id_] if fact[2] not in ids})
    spellings = defaultdict(list)
    for label in mentions:
        spellings[_spelling(label)].append(label)
    for labels in {frozenset(x): x for x in (*groups, *spellings.values()) if x[1:]}.values():
        if len(labels) > 1:
            facts = dict.fromkeys(fact for label in labels for fact in mentions[label])
            yield Contradiction(f"several spellings: {', '.join(labels)}", tuple(facts))


def _spelling(label: str) -> object:
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return Decimal(label)
    return tuple(folded(label).replace("_", " ").split())


def in_two_places(
    pool: Pool, id_: str, wholes: dict[str, set[str]], profile: Callable[[str], Profile]
) -> Iterator[Contradiction]:
    """Parts that lie in two members of a class whose members never overlap."""
    levels = {name for name, entry in pool.catalogue.classes.items() if entry.apart}
    for part, direct in pool.links(id_).items():
        found = [c for e in (part, *wholes[part]) for c in profile(e).classes if c in levels]
        if len(found) > len(set(found)):
            level = min(name for name in found if found.count(name) > 1)
            facts = tuple(fact for facts in direct.values() for fact in facts)
            yield Contradiction(f"in more than one {level}", facts)


def impossible_dates(pool: Pool) -> Iterator[Contradiction]:
    this_year = date.today().year
    for id_, relation in pool.catalogue.relations.items():
        if relation.value != "year":
            continue
        ends = _dates(pool, [relation.until] if relation.until else [])
        for entity, (year, fact) in _dates(pool, [id_]).items():
            if year > this_year:
                yield Contradiction("a date in the future", (fact,))
            elif entity in ends and (length := ends[entity][0] - year) < 0:
                yield Contradiction("an end before the beginning", (fact, ends[entity][1]))
            elif entity in ends and relation.marks == "birth" and length > _LONGEST_LIFE:
                yield Contradiction("too long a life", (fact, ends[entity][1]))


def backward_spans(pool: Pool, facts: Mapping[str, Sequence[Fact]]) -> Iterator[Contradiction]:
    for id_ in pool.catalogue.relations:
        for fact in (fact for fact in facts.get(id_, ()) if fact.start and fact.end):
            start, end = year_of(fact.start), year_of(fact.end)
            if start is not None and end is not None and end < start:
                yield Contradiction("an end before the start", ((fact.subject, id_, fact.object),))


def anachronisms(pool: Pool) -> Iterator[Contradiction]:
    relations = pool.catalogue.relations
    births = _dates(pool, [id_ for id_, r in relations.items() if r.marks == "birth"])
    ends = _dates(pool, [id_ for id_, r in relations.items() if r.marks == "end"])
    for id_, relation in relations.items():
        links: Links = pool.links(id_) if relation.time else {}
        for subject, objects in links.items():
            for object_, facts in objects.items():
                for rule in relation.time:
                    if dates := _breach(rule, subject, object_, births, ends):
                        yield Contradiction(
                            f"dates that rule out {relation.name}", (*facts, *dates)
                        )


def _breach(
    rule: TimeRule, subject: str, object_: str, births: Dates, ends: Dates
) -> tuple[Triple, ...]:
    # A child may be born in the year after its father's death.
    match rule:
        case "object_born_in_time":
            early, late, slack = ends.get(subject), births.get(object_), 1
        case "subject_born_in_time":
            early, late, slack = ends.get(object_), births.get(subject), 1
        case "object_born_first":
            early, late, slack = births.get(subject), births.get(object_), 0
        case "same_generation":
            early, late, slack = births.get(subject), births.get(object_), _WIDEST_GENERATION
    return (early[1], late[1]) if early and late and late[0] - early[0] > slack else ()


def _dates(pool: Pool, relations: list[str]) -> Dates:
    return {
        fact[0]: (year, fact)
        for id_ in relations
        for fact in pool.believed[id_]
        if (year := year_of(fact[2])) is not None
    }
