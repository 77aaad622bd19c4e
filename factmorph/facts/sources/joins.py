"""Several wide tables as one set of facts: rows that refer to rows, and rows about one thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import NamedTuple

from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.agreement import Cells
from factmorph.facts.sources.grids import Table
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.references import (
    SUPERIORS,
    Keyed,
    Reference,
    Title,
    name_pairs,
    references_of,
)
from factmorph.facts.sources.wide_tables import Listing, listing_of, records_of
from factmorph.records.facts import UNKNOWN, Column, Entity, Fact, Link, SourceRecord
from factmorph.terminal import clipped
from factmorph.text.words import folded

_NO_KIND = "item"
_BOOKKEEPING = re.compile(r"(?:last|date)?(?:updated?|created|modified)(?:at|on|date)?")


class Arrows(NamedTuple):
    """A column whose values are the rows of a table."""

    target: "Part"
    cells: list[tuple[str, ...]]
    """For each row, subjects of the target. A name that it lacks stays, and an id is `UNKNOWN`."""
    are_ids: bool
    """They were ids in a column of the table itself."""


@dataclass(eq=False)
class Part:
    """One table, as it was read."""

    keyed: Keyed
    listing: Listing
    extends: "Part | None" = None
    """The table whose things it says more about."""
    links: dict[str, Arrows] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    ids: dict[str, str] = field(default_factory=dict)
    """For a subject that goes by another id in the facts."""

    @property
    def owner(self) -> "Part":
        return self.extends.owner if self.extends else self

    @property
    def kind(self) -> str:
        kind = self.owner.listing.kind
        return (self.owner.keyed.noun or kind) if kind == _NO_KIND else kind

    def by_number(self) -> dict[int, str]:
        rows = self.listing.table.rows
        return dict(zip((row.number for row in rows), self.listing.subjects, strict=True))

    def labels(self) -> dict[str, str]:
        labelled = {x.id: x.label for x in (*self.owner.listing.entities, *self.listing.entities)}
        return {subject: labelled.get(subject) or subject for subject in self.listing.subjects}

    def id_of(self, subject: str) -> str:
        return self.owner.ids.get(subject, subject)


def joined(
    tables: Sequence[Table], options: ReadOptions, cells: Cells | None
) -> Iterator[SourceRecord]:
    """The tables' records, whichever order they come in. `cells` is None for a lone table."""
    parts = _Reader(sorted(tables, key=lambda table: table.source), options).parts()
    for part in parts:
        _link_by_name(part, parts)
    yield from _tell_namesakes_apart(parts)
    for part in parts:
        yield from _records(part, cells)
    yield from _links(parts)


class _Reader:
    """Reads each table without the ids that refer elsewhere, and then follows those."""

    def __init__(self, tables: Sequence[Table], options: ReadOptions) -> None:
        self._options, keyed = options, list(map(Keyed, tables))
        self._references = {each: references_of(each, keyed) for each in keyed}
        self._parts: dict[Keyed, Part] = {}
        self._begun: set[Keyed] = set()

    def parts(self) -> list[Part]:
        pairings = [each for each in self._references if self._only_pairs_rows(each)]
        parts = [self._part(each) for each in self._references if each not in pairings]
        for part in parts:
            for reference in self._references[part.keyed].found:
                if reference.key.owner not in pairings and not self._leads(part.keyed, reference):
                    self._follow(part, reference)
        for each in pairings:
            self._pair(each)
        return parts

    def _only_pairs_rows(self, keyed: Keyed) -> bool:
        """As film_actor.csv does, with two ids in each row and nothing else."""
        found = self._references[keyed].found
        others = {*range(len(keyed.titles))} - {reference.at for reference in found}
        return len(found) == 2 and all(
            keyed.is_own_id(at) or _BOOKKEEPING.fullmatch(keyed.titles[at].letters) for at in others
        )

    def _leads(self, keyed: Keyed, reference: Reference) -> bool:
        """Whether each row is about the row that it refers to, and is no thing of its own."""
        if reference.key.owner is keyed:
            return False
        if keyed.names:
            pairs = name_pairs(keyed, reference.key, reference.rows)
            agree = [ours.casefold() == theirs.casefold() for _, ours, _, theirs in pairs]
            return keyed.may_be_key(reference.at) and 2 * sum(agree) >= len(agree) > 0
        return reference.at == keyed.first

    def _part(self, keyed: Keyed) -> Part:
        if keyed not in self._parts:
            self._begun.add(keyed)
            found, dropped, notes = self._references[keyed]
            unread = {*dropped, *(reference.at for reference in found)}
            leading = next((x for x in found if self._leads(keyed, x)), None)
            if leading and leading.key.owner not in self._begun - self._parts.keys():
                part = self._dependent(keyed, leading, unread)
            else:
                part = Part(keyed, listing_of(_without(keyed.table, unread), self._options))
            part.notes += notes
            self._parts[keyed] = part
        return self._parts[keyed]

    def _dependent(self, keyed: Keyed, reference: Reference, unread: set[int]) -> Part:
        """Its rows take the names of the rows that they refer to."""
        target, table = self._part(reference.key.owner), keyed.table
        _refuse_two_names(keyed, reference)
        theirs, labels = target.by_number(), target.labels()
        subjects = {
            number: theirs[rows[0]]
            for number, rows in reference.rows.items()
            if len(rows) == 1 and rows[0] in theirs
        }
        naming = keyed.names[:1]
        if target.listing.named_by == (target.keyed.table.headings[reference.key.at],):
            naming = [reference.at]
        names = {row.number: row.cells[at] for at in naming for row in table.rows}
        names |= {number: labels[subject] for number, subject in subjects.items()}
        rest = _without(table, unread | {*keyed.names[:1]})
        rows = tuple(
            row._replace(cells=(names[row.number], *row.cells))
            for row in rest.rows
            if names.get(row.number)
        )
        named = replace(rest, headings=(f"{target.kind} name", *rest.headings), rows=rows)
        part = Part(keyed, listing_of(named, self._options), notes=[*_told(keyed, reference)])
        if keyed.is_unique(reference.at):
            own = part.by_number()
            entities = [x for x in part.listing.entities if x.aliases or x.id not in labels]
            merged = [subjects.get(number, subject) for number, subject in own.items()]
            part.listing = part.listing._replace(subjects=merged, entities=entities)
            part.extends = target
        return part

    def _follow(self, part: Part, reference: Reference) -> None:
        target = self._part(reference.key.owner)
        theirs = target.by_number()
        cells = [
            tuple(theirs.get(number or 0, UNKNOWN) for number in reference.rows.get(row.number, ()))
            for row in part.listing.table.rows
        ]
        name = reference.name or target.kind
        if name in part.links:
            name = " ".join(part.keyed.titles[reference.at].words)
        part.links[name] = Arrows(target, cells, are_ids=True)
        part.notes += _told(part.keyed, reference)

    def _pair(self, keyed: Keyed) -> None:
        """A film has a few actors and a track a few playlists, so the shorter lists are asked."""

        def longest_list(reference: Reference) -> int:
            return max(Counter(reference.rows.values()).values())

        near, far = sorted(self._references[keyed].found, key=longest_list)
        part, target = (self._part(each.key.owner) for each in (near, far))
        ours, theirs = part.by_number(), target.by_number()
        values: dict[str, dict[str, None]] = defaultdict(dict)
        for number, rows in near.rows.items():
            for subject in (ours[row] for row in rows if row in ours):
                values[subject] |= {theirs.get(x or 0, UNKNOWN): None for x in far.rows[number]}
        name = far.name or target.kind
        if name in part.links or name in part.listing.values:
            name = keyed.noun or f"listed {name}"
        cells = [tuple(values[subject]) for subject in part.listing.subjects]
        part.links[name] = Arrows(target, cells, are_ids=False)
        part.notes += (
            f"In {keyed.called}, {x}" for each in (near, far) for x in _told(keyed, each)
        )


def _without(table: Table, unread: set[int]) -> Table:
    if not unread:
        return table
    kept = [at for at in range(len(table.headings)) if at not in unread]
    rows = (row._replace(cells=tuple(row.cells[at] for at in kept)) for row in table.rows)
    return replace(table, headings=tuple(table.headings[at] for at in kept), rows=tuple(rows))


def _has_one_each(part: Part, link: str) -> bool:
    subjects, cells = part.listing.subjects, part.links[link].cells
    pairs = {(s, value) for s, values in zip(subjects, cells, strict=True) for value in values}
    return len(pairs) == len({subject for subject, _ in pairs})


def _refuse_two_names(keyed: Keyed, reference: Reference) -> None:
    owner = reference.key.owner
    for row, ours, other, theirs in name_pairs(keyed, reference.key, reference.rows):
        if spelling(ours) != spelling(theirs):
            raise keyed.table.problem(
                row,
                f"its {keyed.table.headings[reference.at]} is that of {clipped(ours, 60)!r} here, "
                f"and of {clipped(theirs, 60)!r} in {owner.called}, {owner.table.row_word} "
                f"{other.number}. Correct one of them.",
            )


def _told(keyed: Keyed, reference: Reference) -> Iterator[str]:
    table, (owner, at) = keyed.table, reference.key
    heading = table.headings[reference.at]
    yield f"{heading} is joined to the {owner.table.headings[at]} of {owner.called}."
    if lost := [row for row in table.rows if None in reference.rows[row.number]]:
        more = f", nor for {len(lost) - 1:,} more" if lost[1:] else ""
        yield (
            f"{owner.called} has no row for the {heading} "
            f"{clipped(lost[0].cells[reference.at], 40)!r} of {table.row_word} {lost[0].number}"
            f"{more}, so nothing is asked through it."
        )


def _link_by_name(part: Part, parts: Sequence[Part]) -> None:
    """A column headed Supplier may hold the names of another table's suppliers."""
    for relation, cells in part.listing.values.items():
        called = "".join(Title.of(relation).words).removesuffix("name")
        targets = [
            other
            for other in parts
            if not other.extends
            and (
                other is part
                if called in SUPERIORS
                else other is not part.owner
                and called in {*other.keyed.nouns, other.kind.lower().replace(" ", "")}
            )
        ]
        if len(targets) != 1 or relation in part.links:
            continue
        [target] = targets
        subjects = {spelling(label): subject for subject, label in target.labels().items()}
        names = {spelling(value) for cell in cells for value in cell if value != UNKNOWN}
        if 2 * len(names & subjects.keys()) >= len(names) > 0 and not all(
            map(str.isdecimal, names)
        ):
            found = [tuple(subjects.get(spelling(x), x) for x in cell) for cell in cells]
            part.links[relation] = Arrows(target, found, are_ids=False)
            part.notes.append(f"{relation} is joined to the names in {target.keyed.called}.")
            values = {name: x for name, x in part.listing.values.items() if name != relation}
            part.listing = part.listing._replace(values=values)


def _tell_namesakes_apart(parts: Sequence[Part]) -> Iterator[Entity]:
    """The album Iron Maiden is not the artist. Chai in two price lists is one thing."""
    owners = [part for part in parts if not part.extends]
    labels = {part: part.labels() for part in owners} if owners[1:] else {}
    names = {part: {folded(x): id_ for id_, x in found.items()} for part, found in labels.items()}
    alike = []
    for first, second in combinations(names, 2):
        if not (shared := [name for name in names[first] if name in names[second]]):
            continue
        if _are_the_same_things(first, second, shared):
            alike += [(first, second, name) for name in shared]
            continue
        for part in (first, second):
            for subject in (names[part][name] for name in shared):
                label = labels[part][subject]
                part.ids[subject] = id_ = f"{subject} ({part.kind})"
                article = "" if label.isdecimal() else "the "
                yield Entity(id_, label, phrase=f"{article}{part.kind} {label}")
    for first, second, name in alike:
        ours, theirs = names[first][name], names[second][name]
        first.ids[ours] = second.ids[theirs] = first.ids.get(ours) or second.ids.get(theirs, ours)


def _are_the_same_things(first: Part, second: Part, shared: list[str]) -> bool:
    if first.kind == second.kind:
        return True
    if any(
        x.target.owner is b for a, b in ((first, second), (second, first)) for x in a.links.values()
    ):
        return False
    if all(map(str.isdecimal, shared)):
        heading = first.listing.named_by
        return heading == second.listing.named_by and not Title.of(heading[0]).is_any_tables_id
    if 2 * len(shared) > min(len({*x.listing.subjects}) for x in (first, second)):
        return True
    # A file's name alone is too little to call them different.
    return not all(x.listing.kind != _NO_KIND or x.keyed.has_own_id for x in (first, second))


def _records(part: Part, cells: Cells | None) -> Iterator[SourceRecord]:
    listing, subjects = part.listing, list(map(part.id_of, part.listing.subjects))
    kind = part.kind if cells else listing.kind
    entities = [
        x._replace(id=part.id_of(x.id), phrase="") if part.id_of(x.id) != x.id else x
        for x in listing.entities
    ]
    values = {
        name: cells.settle(listing.table, subjects, name, column) if cells else column
        for name, column in listing.values.items()
    }
    table = replace(listing.table, notes=(*listing.table.notes, *part.notes))
    yield from records_of(
        listing._replace(
            table=table, kind=kind, subjects=subjects, entities=entities, values=values
        )
    )
    for name, (target, column, _) in part.links.items():
        yield Column(name, kind)
        found = [tuple(map(target.id_of, cell)) for cell in column]
        found = cells.settle(table, subjects, name, found) if cells else found
        for subject, cell in zip(subjects, found, strict=True):
            yield from (Fact(subject, name, value) for value in cell)


def _links(parts: Sequence[Part]) -> Iterator[Link]:
    columns: dict[str, list[Arrows]] = defaultdict(list)
    for part in parts:
        for name, arrows in part.links.items():
            columns[name].append(arrows)
    plain = {name for part in parts for name in part.listing.values}
    for name, found in columns.items():
        kinds = {arrows.target.kind for arrows in found}
        onward = (
            x for part in parts if part.kind in kinds for x in (*part.listing.values, *part.links)
        )
        are_ids = name not in plain and all(arrows.are_ids for arrows in found)
        is_single = all(_has_one_each(part, name) for part in parts if name in part.links)
        yield Link(name, is_single, is_single and are_ids, tuple(dict.fromkeys(onward)))
