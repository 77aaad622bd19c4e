"""Reading each of several wide tables, with the rows that its ids refer to in their place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from factmorph.facts.sources.chosen_columns import positions
from factmorph.facts.sources.grids import Table, TableRow
from factmorph.facts.sources.keys import ASPECTS, Keyed, Title
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.references import Reference, References
from factmorph.facts.sources.wide_tables import Listing, listing_of
from factmorph.records.facts import UNKNOWN
from factmorph.text.words import word_set

_STAMPS = word_set("created updated update modified")


class Arrows(NamedTuple):
    """A column whose values are the rows of a table."""

    target: "Part"
    cells: list[tuple[str, ...]]
    """For each row, subjects of the target. An id that it lacks is `UNKNOWN`."""


@dataclass(eq=False)
class Part:
    """One table, as it was read."""

    keyed: Keyed
    listing: Listing
    extends: "Part | None" = None
    """The table whose things it says more about."""
    links: dict[str, Arrows] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def is_of_a_kind(self) -> bool:
        """Whether its headings say what its rows are, or at least number them."""
        keyed = self.keyed
        return self.listing.kind != "item" or any(map(keyed.is_own_id, range(len(keyed.titles))))

    @property
    def noun(self) -> str:
        """What one of its rows is."""
        kind = self.listing.kind
        return (kind == "item" and " ".join(self.keyed.words)) or kind

    def by_number(self) -> dict[int, str]:
        numbers = (row.number for row in self.listing.table.rows)
        return dict(zip(numbers, self.listing.subjects, strict=True))

    def labels(self) -> dict[str, str]:
        labelled = {entity.id: entity.label for entity in self.listing.entities}
        return {subject: labelled.get(subject, subject) for subject in self.listing.subjects}


def parts_from(tables: Sequence[Table], options: ReadOptions) -> list[Part]:
    """The same for any order of the files."""
    keyed = sorted(map(Keyed, tables), key=lambda each: (each.called, each.table.source))
    by_size = sorted(keyed, key=lambda each: -len(each.table.rows))
    return _Reader({each: References(each, by_size) for each in keyed}, options).parts()


class _Reader:
    def __init__(self, references: dict[Keyed, References], options: ReadOptions) -> None:
        self._references, self._options = references, options
        self._parts: dict[Keyed, Part] = {}

    def parts(self) -> list[Part]:
        targets = {x.key.owner for each in self._references.values() for x in each.found}
        pairings = [x for x in self._references if x not in targets and self._only_pairs_rows(x)]
        parts = [self._part(each) for each in self._references if each not in pairings]
        for part in parts:
            part.notes += self._references[part.keyed].notes
            naming = self._naming(part.keyed)
            for reference in self._references[part.keyed].found:
                if reference not in naming and self._is_chosen(part.keyed, reference):
                    self._follow(part, reference)
        for each in pairings:
            self._pair(self._references[each])
        return parts

    def _only_pairs_rows(self, keyed: Keyed) -> bool:
        """As film_actor.csv does, with two ids in each row and nothing else."""
        references = self._references[keyed]
        return len(references.found) == 2 and all(
            at in references.unread
            or keyed.is_own_id(at)
            or not title.letters
            or _STAMPS & {*title.about}
            for at, title in enumerate(keyed.titles)
        )

    def _is_chosen(self, keyed: Keyed, reference: Reference) -> bool:
        chosen = self._options.columns
        return not chosen or bool(positions([keyed.table.headings[reference.at]], chosen))

    def _naming(self, keyed: Keyed) -> list[Reference]:
        """The references that name the rows of a table that has no things of its own."""
        references = self._references[keyed]
        found = [x for x in references.found if x.key.owner is not keyed]
        own = [at for at in range(len(keyed.titles)) if at not in references.unread]
        chosen = positions(keyed.table.headings, self._options.name_column)
        if not found or any(at in keyed.names or at in chosen for at in own):
            return []
        has_id = any(keyed.may_be_key(at) for at in own)
        for reference in found:
            is_aspect = ASPECTS.intersection(keyed.words[-1:]) and keyed.is_unique(reference.at)
            if (keyed.may_be_key(reference.at) and not has_id) or (
                is_aspect and reference is found[0]
            ):
                return [reference] if keyed.is_unique(reference.at) else found
        return [] if has_id or keyed.seems_named else found

    def _part(self, keyed: Keyed, begun: tuple[Keyed, ...] = ()) -> Part:
        if keyed not in self._parts:
            naming = [] if keyed in begun else self._naming(keyed)
            targets = [self._part(x.key.owner, (*begun, keyed)) for x in naming]
            table = _without(keyed.table, self._references[keyed].unread)
            if naming:
                part = self._dependent(keyed, table, dict(zip(targets, naming, strict=True)))
            else:
                part = Part(keyed, listing_of(table, self._options))
                if len(self._references) > 1:
                    _call_numbers_by_their_noun(part)
            account = part.listing.account
            if table is not keyed.table:
                account = account._replace(headings=(*account.headings, *keyed.table.headings))
            part.listing = part.listing._replace(account=account)
            self._parts.setdefault(keyed, part)
        return self._parts[keyed]

    def _dependent(self, keyed: Keyed, rest: Table, naming: dict[Part, Reference]) -> Part:
        """Its rows take the names of those that they refer to: "Chai", or "order 7 (Chai)"."""
        (target, first), *others = naming.items()
        is_unique = keyed.is_unique(first.at)
        columns = [_names(keyed, *each, in_words=not is_unique) for each in naming.items()]
        rows = tuple(
            row._replace(cells=(f"{name} ({', '.join(more)})" if more else name, *row.cells))
            for row, name, *more in zip(rest.rows, *columns, strict=True)
            if name and all(more)
        )
        heading = f"{target.noun} name"
        named = replace(rest, headings=(heading, *rest.headings), rows=rows)
        # Where a name is shared, other columns may tell its rows apart.
        listing = listing_of(named, replace(self._options, name_column=(heading,) * is_unique))
        named_by = tuple(keyed.table.headings[x.at] for x in naming.values())
        listing = listing._replace(account=listing.account._replace(named_by=named_by))
        if others:
            return Part(keyed, listing._replace(kind=" ".join(keyed.words) or "item"))
        known = {*target.listing.subjects}
        entities = [x._replace(phrase="") if x.id in known else x for x in listing.entities]
        return Part(keyed, listing._replace(kind=target.listing.kind, entities=entities), target)

    def _follow(self, part: Part, reference: Reference) -> None:
        target = self._part(reference.key.owner)
        theirs, (owner, at) = target.by_number(), reference.key
        # Read alone, a "supplierid" may have passed for an attribute.
        if owner.titles[at].id_word == "id":
            target.listing.values.pop(owner.titles[at].letters, None)
        cells = [
            _subjects(reference.rows.get(x.number, ()), theirs) for x in part.listing.table.rows
        ]
        name = reference.name or target.noun
        if name in part.links or name in part.listing.values:
            name = f"{name} {part.keyed.titles[reference.at].id_word}".strip()
        part.links[name] = Arrows(target, cells)

    def _pair(self, references: References) -> None:
        """A film has a few actors and a track a few playlists, so the shorter lists are asked."""
        near, far = sorted(references.found, key=lambda x: max(Counter(x.rows.values()).values()))
        part, target = (self._part(each.key.owner) for each in (near, far))
        ours, theirs, values = part.by_number(), target.by_number(), defaultdict[str, set[str]](set)
        for number, rows in near.rows.items():
            for subject in _subjects(rows, ours):
                values[subject].update(_subjects(far.rows[number], theirs))
        name = far.name or target.noun
        if name in part.links or name in part.listing.values:
            name = " ".join(references.source.words) or f"listed {name}"
        part.links[name] = Arrows(target, [tuple(sorted(values[x])) for x in part.listing.subjects])
        part.notes += (f"In {references.source.called}, {note}" for note in references.notes)


def _call_numbers_by_their_noun(part: Part) -> None:
    """Among several tables, "order 7" is clear and "id 7" is not."""
    listing = part.listing
    if Title.of(listing.named_by[0]).id_word:
        entities = [
            x._replace(phrase=f"{part.noun} {x.label}") if x.phrase and x.label.isdecimal() else x
            for x in listing.entities
        ]
        part.listing = listing._replace(entities=entities)


def _subjects(rows: Sequence[TableRow | None], by_number: dict[int, str]) -> tuple[str, ...]:
    return tuple(by_number.get(row.number, UNKNOWN) if row else UNKNOWN for row in rows)


def _names(keyed: Keyed, target: Part, reference: Reference, *, in_words: bool) -> list[str]:
    """A row whose id the target lacks keeps the name that it has, or else has none."""
    theirs, labels, (owner, at) = target.by_number(), target.labels(), reference.key
    labels |= {x.id: x.phrase for x in target.listing.entities if x.phrase and in_words}
    is_named_by_id = target.listing.named_by == (owner.table.headings[at],) and not target.extends
    own = reference.at if is_named_by_id else reference.echo
    names = []
    for row in keyed.table.rows:
        first, *more = _subjects(reference.rows[row.number], theirs) or [UNKNOWN]
        fallback = "" if own is None else row.cells[own]
        names.append(fallback if more else labels.get(first, fallback))
    return names


def _without(table: Table, unread: set[int]) -> Table:
    if not unread:
        return table
    kept = [at for at in range(len(table.headings)) if at not in unread]
    rows = (row._replace(cells=tuple(row.cells[at] for at in kept)) for row in table.rows)
    return replace(table, headings=tuple(table.headings[at] for at in kept), rows=tuple(rows))
