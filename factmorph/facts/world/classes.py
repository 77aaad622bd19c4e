"""Which of the catalogue's classes each entity belongs to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from factmorph.facts.catalogue import INSTANCE_OF, SUBCLASS_OF, TAXON_RANK, Catalogue, spelling
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Entity, Fact

PAST, FICTION, DISPUTED, NEW_WORLD = MARKERS = ("past", "fiction", "disputed place", "new world")
_MARKERS, _NONE = frozenset(MARKERS), frozenset[str]()


class Profile(NamedTuple):
    classes: tuple[str, ...]
    """The specific before the general."""
    markers: frozenset[str]
    sort: tuple[str, ...]
    """A false value must have the sort of the true one."""
    trusted: bool
    """A user's entity of no known class, which may stand wherever the user put it."""

    def is_any(self, classes: Sequence[str]) -> bool:
        return self.trusted or not classes or any(map(self.classes.__contains__, classes))


class Classifier:
    def __init__(
        self,
        catalogue: Catalogue,
        facts: Mapping[str, Sequence[Fact]],
        entities: Mapping[str, Entity],
    ) -> None:
        self._classes, self._entities = catalogue.classes, entities
        self._by_spelling = {spelling(name): name for name in self._classes}
        self._recorded = _values(facts.get(INSTANCE_OF, ()), facts.get(TAXON_RANK, ()))
        self._superclasses = _values(facts.get(SUBCLASS_OF, ()))
        alike = {entry.alike for entry in self._classes.values() if entry.alike}
        self._alike = {relation: _values(facts.get(relation, ())) for relation in alike}
        self._described = [(n, c.described) for n, c in self._classes.items() if c.described]
        self._narrower = [
            (n, c.is_a, c.if_described) for n, c in self._classes.items() if c.if_described
        ]
        self._hints: dict[str, set[str]] = defaultdict(set)
        self._members: dict[str, set[str]] = defaultdict(set)
        self._struck: dict[str, set[str]] = defaultdict(set)
        self._by_wikidata: dict[str, list[str]] = defaultdict(list)
        self._index(facts)
        self._classes_named_by = cache(self._match)
        self._described_as = cache(self._hinted_by)
        self._settled = cache(self._settle)
        self.profile = cache(self._profile)

    def unknown_classes(self) -> list[str]:
        """The user's own names of classes that the catalogue lacks."""
        return sorted(cell for cell in self.own_kinds() if not self._classes_named_by(cell))

    def own_kinds(self) -> Counter[str]:
        cells = (cell for cells in self._recorded.values() for cell in cells)
        return Counter(c for c in cells if c != UNKNOWN and not WIKIDATA_ID.fullmatch(c))

    def _index(self, facts: Mapping[str, Sequence[Fact]]) -> None:
        for name, entry in self._classes.items():
            hinted = [fact.subject for id_ in entry.subject_of for fact in facts.get(id_, ())]
            hinted += [fact.object for id_ in entry.object_of for fact in facts.get(id_, ())]
            for index, ids in (
                (self._hints, hinted),
                (self._members, entry.members),
                (self._struck, entry.without),
            ):
                for id_ in ids:
                    index[id_].add(name)
            for id_ in entry.wikidata:
                self._by_wikidata[id_].append(name)

    def _profile(self, id_: str) -> Profile:
        cells = self._recorded.get(id_, ())
        is_own = not WIKIDATA_ID.fullmatch(id_)
        entity = self._entities.get(id_)
        description = entity.gist if entity else ""
        hints = self._hints.get(id_, _NONE)
        # A recorded end is no guess, so nothing vetoes it.
        certain = hints & _MARKERS
        if description and not is_own:
            hints = hints | self._described_as(description, not cells)
        if cells or is_own:
            hints = hints & _MARKERS
        found = _NONE.union(hints, self._members.get(id_, ()), *map(self._classes_named_by, cells))
        for name, is_a, pattern in self._narrower if entity else ():
            if found.issuperset(is_a) and pattern.search(description):
                found |= {name}
        classes, markers, alike = self._settled(found - self._struck.get(id_, _NONE))
        sort = classes[:1] or tuple(cells[:1])
        if alike:
            sort += tuple(self._alike[alike].get(id_, ()))
        return Profile(classes, markers | certain, sort, is_own and not classes)

    def _hinted_by(self, description: str, is_unclassed: bool) -> set[str]:
        return {
            name
            for name, pattern in self._described
            if (is_unclassed or name in _MARKERS) and pattern.search(description)
        }

    def _match(self, cell: str) -> set[str]:
        """The classes that being an instance of `cell` gives."""
        found = set(self._by_wikidata.get(cell, ()))
        for broader in _closure(self._superclasses.get(cell, ()), self._superclasses):
            names = self._by_wikidata.get(broader, ())
            found.update(name for name in names if not self._classes[name].exact)
        if not WIKIDATA_ID.fullmatch(cell):
            label = self._entities[cell].label if cell in self._entities else ""
            found.update(filter(None, [self._by_spelling.get(spelling(label or cell))]))
        return found

    def _settle(self, found: frozenset[str]) -> tuple[tuple[str, ...], frozenset[str], str | None]:
        is_a = {name: entry.is_a for name, entry in self._classes.items()}
        vetoes = set(_closure(found, is_a))
        kept = frozenset(name for name in found if vetoes.isdisjoint(self._classes[name].unless))
        held = set(_closure(kept, is_a)).difference(MARKERS)
        # A user's class comes last in the catalogue, but is more specific than what it `is_a`.
        general = {broader for name in held for broader in is_a[name]}
        classes = tuple(sorted((n for n in self._classes if n in held), key=general.__contains__))
        alike = next(filter(None, (self._classes[name].alike for name in classes)), None)
        return classes, kept.intersection(MARKERS), alike


def _values(*groups: Iterable[Fact]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for facts in groups:
        for fact in facts:
            if not fact.end:
                values.setdefault(fact.subject, []).append(fact.object)
    return values


def _closure(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> Iterator[str]:
    pending, seen = list(starts), set()
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            pending += edges.get(node, ())
            yield node
