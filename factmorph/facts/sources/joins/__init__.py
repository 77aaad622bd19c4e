"""Several wide tables as one set of facts: which of their names stand for one thing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factmorph.facts.catalogue import lexicon, spelling
from factmorph.facts.sources.joins.agreement import Cells
from factmorph.facts.sources.joins.keys import Title
from factmorph.facts.sources.joins.parts import Arrows, Part, parts_from
from factmorph.facts.sources.joins.references import SUPERIORS
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.wide.origins import origins_in
from factmorph.facts.sources.wide.wide_tables import records_of
from factmorph.records.facts import UNKNOWN, Column, Entity, Fact, Link, SourceRecord
from factmorph.text.words import word_set

_PARTIES = lexicon.PEOPLE | word_set(
    "brand maker manufacturer publisher distributor supplier vendor seller company customer client"
)
"""A column so headed names someone, whatever the table that lists them is called."""


def joined(
    tables: Sequence[Table], options: ReadOptions, cells: Cells | None
) -> Iterator[SourceRecord]:
    """The tables' records. `cells` is None where there is nothing to disagree with."""
    parts = parts_from(tables, options)
    for part in parts:
        _link_by_name(part, parts)
    things = _Things(parts)
    yield from things.namesakes
    for part in parts:
        yield from _records(part, things, cells)
    onward: dict[str, dict[str, None]] = defaultdict(dict)
    for name, (target, _, key) in (link for part in parts for link in part.links.items()):
        for part in (x for x in parts if things.group[x] is things.group[target]):
            onward[name] |= {
                x: None for x in (*part.listing.values, *part.links) if spelling(x) != key
            }
    yield from (Link(name, list(columns)) for name, columns in onward.items())


def _link_by_name(part: Part, parts: Sequence[Part]) -> None:
    """A column headed Supplier may hold the names of another table's suppliers."""
    keys = {arrows.key for arrows in part.links.values()}
    named = {
        x: {spelling(label) for label in x.labels().values() if not label.isdecimal()}
        for x in parts
        if not x.extends and x not in (part, part.extends)
    }
    for relation, cells in part.listing.values.items():
        if spelling(relation) in keys:
            continue
        names = {spelling(value) for cell in cells for value in cell if value != UNKNOWN}
        targets, needed = _meant(Title.of(relation), part, parts)
        known = {x: {spelling(y): id_ for id_, y in x.labels().items()} for x in targets}
        found = [
            target
            for target, subjects in known.items()
            if len(names & subjects.keys()) >= max(needed, len(names) / 2)
        ]
        if found[1:]:
            either = " and ".join(target.keyed.called for target in found)
            part.notes.append(f"{relation} is not joined: its names are in each of {either}.")
        elif found and not all(map(str.isdecimal, names)):
            [target], subjects = found, known[found[0]]
            column = [tuple(subjects.get(spelling(x), x) for x in cell) for cell in cells]
            part.links[relation] = Arrows(target, column)
            part.notes.append(f"{relation} is joined to the names in {target.keyed.called}.")
        elif like := next((x for x, own in named.items() if names and names <= own), None):
            part.notes.append(
                f"{relation} is not joined: if it holds the names in {like.keyed.called}, "
                f"head it {like.noun!r}."
            )
    values = {name: x for name, x in part.listing.values.items() if name not in part.links}
    part.listing = part.listing._replace(values=values)


def _meant(title: Title, part: Part, parts: Sequence[Part]) -> tuple[list[Part], int]:
    """The tables that a heading may refer to, and how many of their names must bear that out."""
    if title.id_word or not title.about:
        return [], 0
    last = title.about[-1 - (title.about[-1] == "name" and len(title.about) > 1)]
    others = [x for x in parts if not x.extends and x not in (part, part.extends)]
    named = [x for x in others if {title.thing, last} & {x.keyed.noun, x.noun.replace(" ", "")}]
    if named:
        return named, 1
    if title.thing in SUPERIORS:
        return [*others, part], 1
    return (others if last in _PARTIES else []), 2


class _Things:
    """The album Iron Maiden is not the artist. Chai in two price lists is one thing."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._labels = {part: part.labels() for part in parts}
        self._names = {x: {*map(spelling, labels.values())} for x, labels in self._labels.items()}
        self.group: dict[Part, Part] = {}
        """For each table, the first one that is about the same things."""
        for part in sorted(parts, key=lambda part: not part.is_of_a_kind):
            self._place(part)
        first: dict[tuple[Part, str], tuple[str, str]] = {}
        for part, group in self.group.items():
            for subject, label in self._labels[part].items():
                first.setdefault((group, spelling(label)), (subject, label))
        uses = Counter(name for _, name in first)
        self._ids, self.namesakes = {}, list[Entity]()
        for (group, name), (id_, label) in first.items():
            if uses[name] > 1:
                id_, article = f"{id_} ({group.noun})", "" if label.isdecimal() else "the "
                self.namesakes.append(Entity(id_, label, phrase=f"{article}{group.noun} {label}"))
            self._ids[group, name] = id_
        self.all = {*self._ids.values()}
        self.link_names = {spelling(name) for part in parts for name in part.links}

    def id_of(self, part: Part, subject: str) -> str:
        """A name that is not in the table must not lead on to a row of some other table."""
        if label := self._labels[part].get(subject):
            return self._ids[self.group[part], spelling(label)]
        return self._ids.get((self.group[part], spelling(subject))) or self.unlinked(subject)

    def unlinked(self, name: str) -> str:
        return UNKNOWN if name in self.all else name

    def _place(self, part: Part) -> Part:
        if part not in self.group:
            leaders = (x for x in dict.fromkeys(self.group.values()) if self._are_alike(part, x))
            self.group[part] = self._place(part.extends) if part.extends else next(leaders, part)
        return self.group[part]

    def _are_alike(self, first: Part, second: Part) -> bool:
        if first.noun == second.noun:
            return True
        shared, pair = self._names[first] & self._names[second], (first, second)
        if not shared or any(
            x.target is b for a, b in (pair, pair[::-1]) for x in a.links.values()
        ):
            return False
        if all(map(str.isdecimal, shared)):
            heading = first.listing.named_by
            return heading == second.listing.named_by and bool(Title.of(heading[0]).about)
        # A file's name alone is too little to call them different.
        are_most = 2 * len(shared) > min(len(self._names[part]) for part in pair)
        return are_most or not all(part.is_of_a_kind for part in pair)


def _records(part: Part, things: _Things, cells: Cells | None) -> Iterator[SourceRecord]:
    listing, owner = part.listing, part.extends or part
    subjects = [things.id_of(part, subject) for subject in listing.subjects]

    def settled(name: str, column: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        return cells.settle(listing.table, subjects, name, column) if cells else column

    values = {
        name: settled(
            name,
            [tuple(map(things.unlinked, x)) for x in column]
            if spelling(name) in things.link_names
            else column,
        )
        for name, column in listing.values.items()
    }
    entities = [
        x if (id_ := things.id_of(part, x.id)) == x.id else x._replace(id=id_, phrase="")
        for x in listing.entities
    ]
    kind = owner.noun if cells and owner.is_of_a_kind else listing.kind
    table = replace(listing.table, notes=(*listing.table.notes, *part.notes))
    yield from records_of(
        listing._replace(
            table=table, kind=kind, subjects=subjects, entities=entities, values=values
        )
    )
    yield from origins_in(listing, subjects, part.links, part.keyed.table.headings)
    for name, (target, column, _) in part.links.items():
        yield Column(name, kind)
        ids = settled(name, [tuple(things.id_of(target, x) for x in cell) for cell in column])
        yield from (Fact(s, name, x) for s, cell in zip(subjects, ids, strict=True) for x in cell)
