"""Reading each of several wide tables, with the rows that its ids refer to in their place."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.joins.keys import ASPECTS, Keyed, Title
from factmorph.facts.sources.joins.references import Reference, References
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.wide.chosen_columns import positions
from factmorph.facts.sources.wide.wide_tables import Listing, listing_of
from factmorph.records.facts import UNKNOWN, Entity
from factmorph.text.words import word_set

_DEALS = word_set("order invoice payment sale transaction booking ticket shipment rental")
"""These go by their number, and not by their date or their customer."""
_NO_NAMES = word_set("country city town state region address street phone status type date year")
_STAMPS = word_set("created updated update modified")


class Arrows(NamedTuple):
    """A column whose values are the rows of a table."""

    target: "Part"
    cells: list[tuple[str, ...]]
    """For each row, subjects of the target. An id that it lacks is `UNKNOWN`."""
    key: str = ""
    """The heading of the target's column that was matched, if ids were followed."""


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
        return self.listing.kind != "item" or bool(self.keyed.own_ids)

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
    sheets = [table.source.rpartition(", table ")[0] or table.source for table in tables]
    keyed = [
        Keyed(x, shares_a_sheet=sheets.count(y) > 1) for x, y in zip(tables, sheets, strict=True)
    ]
    keyed.sort(key=lambda each: (each.called, each.table.source))
    by_size = sorted(keyed, key=lambda each: -len(each.table.rows))
    return _Reader({each: References(each, by_size) for each in keyed}, options).parts()


class _Reader:
    def __init__(self, references: dict[Keyed, References], options: ReadOptions) -> None:
        self._references, self._options = references, options
        self._targets = {x.key.owner for each in references.values() for x in each.found}
        self._parts: dict[Keyed, Part] = {}

    def parts(self) -> list[Part]:
        pairings = [
            x for x in self._references if x not in self._targets and self._only_pairs_rows(x)
        ]
        parts = [self._part(each) for each in self._references if each not in pairings]
        for part in parts:
            part.notes += self._references[part.keyed].notes
            naming = self._naming(part.keyed)
            for reference in self._references[part.keyed].found:
                if reference not in naming:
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

    def _naming(self, keyed: Keyed) -> list[Reference]:
        """The references that name the rows of a table that has no things of its own."""
        references = self._references[keyed]
        found = [x for x in references.found if x.key.owner is not keyed]
        own = [
            at
            for at in range(len(keyed.titles))
            if at not in references.unread and at not in {x.at for x in found}
        ]
        chosen = positions(keyed.table.headings, self._options.name_column)
        if not found or any(at in keyed.names or at in chosen for at in own):
            return []
        has_id = any(keyed.may_be_key(at) for at in own)
        if ASPECTS.intersection(keyed.words[-1:]) and keyed.is_unique(found[0].at):
            return found[:1]
        if has_id or len({x.key.owner for x in found}) < len(found):
            return [] if has_id else found
        keys = [x for x in found if keyed.may_be_key(x.at)]
        if keys and keyed.is_unique(keys[0].at):
            return keys[:1]
        return found if keys or not keyed.seems_named else []

    def _part(self, keyed: Keyed, begun: tuple[Keyed, ...] = ()) -> Part:
        """`begun` are the tables that wait for this one, which must not wait for them in turn."""
        if keyed not in self._parts:
            references, begun = self._references[keyed], (*begun, keyed)
            usable = [x for x in references.found if x.key.owner not in begun]
            naming = [x for x in self._naming(keyed) if x in usable]
            if naming:
                targets = [(self._part(x.key.owner, begun), x) for x in naming]
                part = self._dependent(keyed, _without(keyed.table, references.unread), targets)
            else:
                table = keyed.table
                for reference in usable if _has_namesakes(keyed, table) else ():
                    table = _told_apart(
                        keyed, table, self._part(reference.key.owner, begun), reference
                    )
                part = self._independent(keyed, _without(table, references.unread))
            account = part.listing.account
            headings = tuple(dict.fromkeys([*account.headings, *keyed.table.headings]))
            if references.unread:
                part.listing = part.listing._replace(account=account._replace(headings=headings))
            self._parts[keyed] = part
        return self._parts[keyed]

    def _independent(self, keyed: Keyed, table: Table) -> Part:
        headings, is_one_of_several = keyed.table.headings, len(self._references) > 1
        chosen = positions(table.headings, self._options.name_column)

        def named_by(at: int | None) -> Listing:
            names = self._options.name_column if chosen or at is None else (headings[at],)
            options = replace(self._options, name_column=names)
            return listing_of(table, options, is_joined=keyed in self._targets)

        is_a_deal = is_one_of_several and keyed.noun in _DEALS
        listing = named_by(keyed.number if is_a_deal else None)
        is_a_guess = not any(headings[at] in listing.named_by for at in keyed.names)
        if is_a_guess and not (chosen or is_a_deal or listing.account.layout):
            at = _better_name(keyed, listing, is_an_answer=keyed in self._targets)
            listing = listing if at is None else named_by(at)
        if is_one_of_several and any(headings[at] == listing.named_by[0] for at in keyed.own_ids):
            # Among several tables, "order 7" is clear and "id 7" is not.
            kind = " ".join(Title.of(listing.named_by[0]).about or keyed.words) or listing.kind
            entities = [
                x._replace(phrase=f"{kind} {x.label}") if x.label.isdecimal() else x
                for x in listing.entities
            ]
            listing = listing._replace(kind=kind, entities=entities)
        return Part(keyed, listing)

    def _dependent(self, keyed: Keyed, rest: Table, naming: list[tuple[Part, Reference]]) -> Part:
        """Its rows take the names of those that they refer to: "Chai", or "order 7 (Chai)"."""
        (target, first), *others = naming
        is_unique = keyed.is_unique(first.at)
        columns = [_names(keyed, *each, in_words=not is_unique) for each in naming]
        for column, (other, reference) in zip(columns[1:], others, strict=True):
            if other is target:
                column[:] = [name and f"{reference.name} {name}" for name in column]
        rows = tuple(
            row._replace(cells=(f"{name} ({', '.join(more)})" if more else name, *row.cells))
            for row, name, *more in zip(rest.rows, *columns, strict=True)
            if name and all(more)
        )
        heading = f"{target.noun} name"
        named = replace(rest, headings=(heading, *rest.headings), rows=rows)
        # Where a name is shared, other columns may tell its rows apart.
        options = replace(self._options, name_column=(heading,) * is_unique)
        listing = listing_of(named, options, is_joined=True)
        named_by = tuple(keyed.table.headings[x.at] for _, x in naming)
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
        # Under "Country", the DE that stands for Germany is a right answer too.
        if reference.name and not part.keyed.titles[reference.at].id_word:
            labels = target.labels()
            target.listing.entities.extend(
                Entity(id_, labels[id_], aliases=(row.cells[at],))
                for row in owner.table.rows
                if (id_ := theirs.get(row.number))
                and not row.cells[at].isdecimal()
                and row.cells[at] not in ("", labels[id_])
            )
        key = spelling(owner.table.headings[at])
        name = (
            reference.name or (target.noun != key and target.noun) or " ".join(owner.words) or key
        )
        if name in part.links or name in part.listing.values:
            name = f"{name} {part.keyed.titles[reference.at].id_word}".strip()
        part.links[name] = Arrows(target, cells, key)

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


def _better_name(keyed: Keyed, listing: Listing, *, is_an_answer: bool) -> int | None:
    """The supplier of a product is not its country, nor its id where it has a name."""
    if keyed.own_name is not None or not is_an_answer:
        return keyed.own_name
    guess = Title.of(listing.named_by[0])
    is_an_attribute = _NO_NAMES.intersection(guess.about[-1:])
    names = (at for at in keyed.names if keyed.titles[at].thing in ("", keyed.noun))
    return next(names, keyed.number if is_an_attribute else None)


def _has_namesakes(keyed: Keyed, table: Table) -> bool:
    names = table.column(keyed.names[0]) if len(keyed.names) == 1 else []
    return len({*map(spelling, names)}) < len(names)


def _told_apart(keyed: Keyed, table: Table, target: Part, reference: Reference) -> Table:
    """Two tracks of one name may differ in nothing but their albums."""
    [at], labels = keyed.names, _names(keyed, target, reference, in_words=True)
    seen = defaultdict(set)
    for name, label in zip(table.column(at), labels, strict=True):
        seen[spelling(name)].add(label)
    rows = list(table.rows)
    for i, (row, label) in enumerate(zip(table.rows, labels, strict=True)):
        if row.cells[at] and label and len(seen[spelling(row.cells[at])]) > 1:
            name = f"{row.cells[at]} ({label})"
            rows[i] = row._replace(cells=(*row.cells[:at], name, *row.cells[at + 1 :]))
    return replace(table, rows=tuple(rows))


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
