"""Spreadsheets with a row for each thing and a column for each attribute."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, spelling
from factmorph.facts.catalogue.heading_words import is_a_language
from factmorph.facts.catalogue.phrasing import Phrasing, natural_phrasing
from factmorph.facts.catalogue.schema import Relation
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.cells import ColumnValues, ValueReader, parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.headings import Heading, in_words, read_heading
from factmorph.facts.sources.sheets.misfits import without_link_text
from factmorph.facts.sources.sheets.scales import IN_DOUBT
from factmorph.facts.sources.wide import column_roles as roles
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.chosen_columns import positions
from factmorph.facts.sources.wide.orientation import lies_on_its_side, turned
from factmorph.facts.sources.wide.row_names import Naming, name_rows
from factmorph.facts.sources.wide.shop_exports import Export, read_export
from factmorph.facts.sources.wide.ticks import Ticks, Unclear, with_true_and_false
from factmorph.facts.sources.wide.vague_columns import Subject
from factmorph.records.facts import (
    UNKNOWN,
    WIKIDATA_ID,
    Column,
    Entity,
    Fact,
    SourceRecord,
    TableAccount,
)
from factmorph.tables.sheets import Notes
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

_NOT_CHOSEN, _UNWORDED = "not in --columns", "the heading makes no question"
_REPEATED, _ALIKE = "the rows' names again", "headings that make the same question"
_VAGUE = "the heading does not say what the values are"
_SAMPLE = 200
_QUOTABLE = re.compile(r"[^\s;]+(?: [^\s;]+){0,2}")


class Listing(NamedTuple):
    """How a table was read. Each list has an entry for each of `table.rows`."""

    table: Table
    """As it is asked: perhaps turned, or with a product's cells copied to its variants."""
    kind: str
    """What the rows are, such as "product"."""
    named_by: tuple[str, ...]
    """The headings of the columns that name the rows."""
    subjects: list[str]
    """The rows' ids in the facts."""
    ids: dict[str, list[str]]
    """The cells of the id columns, by heading as written. They are not asked."""
    values: dict[str, list[tuple[str, ...]]]
    """What is asked, by relation. A value that is there but not known is `UNKNOWN`."""
    entities: list[Entity]
    account: TableAccount
    """Without the table's notes, which may still grow."""
    positions: tuple[int, ...] = ()
    """The column of `table` that each of `values` was read from."""


def records_of(listing: Listing) -> Iterator[SourceRecord]:
    yield listing.account._replace(notes=listing.table.notes)
    yield from (Fact(subject, INSTANCE_OF, listing.kind) for subject in listing.subjects)
    yield from listing.entities
    for relation, cells in listing.values.items():
        yield Column(relation, listing.kind)
        for subject, values in zip(listing.subjects, cells, strict=True):
            for value in values:
                yield Fact(subject, relation, _id(value))
                yield from _labelled(value)


def listing_of(written: Table, options: ReadOptions, *, is_joined: bool = False) -> Listing:
    is_turned = _is_to_be_turned(written, options)
    export = read_export(with_true_and_false(turned(written) if is_turned else written))
    _refuse_a_value_as_heading(export.table)
    found = [
        roles.BOOKKEEPING if heading in export.bookkeeping else roles.role_of(export.table, at)
        for at, heading in enumerate(export.table.headings)
    ]
    told = positions(export.written, options.name_column)
    naming = name_rows(without_link_text(export.table), found, told, is_joined=is_joined)
    table, names = naming.table, naming.names
    columns = _Attributes(naming, found, export, options)
    table = replace(table, notes=(*table.notes, *columns.notes()))
    entities = [x for pair in zip(names, naming.phrases, strict=True) for x in _labelled(*pair)]
    for at in columns.aliases:
        for name, cell in zip(names, table.column(at), strict=True):
            entities += (Entity(_id(name), name, aliases=(alias,)) for alias in parts_of(cell))

    def called(some: Iterable[int]) -> tuple[str, ...]:
        return tuple(export.written[at] or f"column {at + 1}" for at in some)

    account = TableAccount(
        source=table.source,
        headings=export.written,
        layout="a column for each thing" if is_turned else export.layout,
        rows=len({*names}),
        example=naming.phrases[0] or names[0],
        named_by=called(naming.columns),
        told_apart_by=called(naming.qualifiers),
        asked=called([at for at in columns.read if at not in columns.flags]),
        yes_or_no=called(columns.flags),
        left_out={why: called(some) for why, some in columns.left_out().items()},
    )
    return Listing(
        table,
        naming.kind,
        tuple(table.headings[at] for at in naming.columns),
        list(map(_id, names)),
        {table.headings[at]: table.column(at) for at, x in enumerate(found) if x == roles.ID},
        columns.by_relation(),
        entities,
        account,
        tuple(columns.read),
    )


def _is_to_be_turned(table: Table, options: ReadOptions) -> bool:
    """The columns that the user names show which way round the table is."""
    if positions(table.headings, options.name_column):
        return False
    if positions(table.headings[1:], options.columns):
        return False
    return bool(options.columns and positions(table.column(0), options.columns)) or (
        lies_on_its_side(table)
    )


def _refuse_a_value_as_heading(table: Table) -> None:
    for heading in table.headings[1:]:
        amount = read_amount(heading)
        if amount and (amount.is_price or not amount.units) and not re.fullmatch(r"\d{4}", heading):
            raise InvalidInput(
                f"{table.source}: {heading!r} is a value, not the name of a column. Put the "
                "columns' names in the first row."
            )


class _Attributes:
    """Reads the columns that are asked, and keeps the reason for each that is not."""

    def __init__(
        self, naming: Naming, found: Sequence[str], export: Export, options: ReadOptions
    ) -> None:
        self._table = table = naming.table
        self._options, self._naming = options, naming
        self._chosen = positions(export.written, options.columns)
        self._reader, self._ticks = ValueReader(table, options.date_order), Ticks(table)
        self._meant = roles.explained(table, naming.kind)
        self._reasons: dict[int, str] = {}
        self.read: dict[int, ColumnValues] = {}
        self.flags: list[int] = []
        self.aliases: list[int] = []
        others = [at for at in range(len(found)) if at not in naming.columns]
        for at in others:
            if roles.key_of(table.headings[at]) in vocabulary.ALIASES:
                self.aliases.append(at)
            elif reason := self._reason_against(at, found[at]):
                self._reasons[at] = reason
            else:
                self._add(at)
        self._leave_out_unclear()
        self._leave_out_alike()

    def left_out(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for at, reason in sorted(self._reasons.items()):
            if reason != roles.EMPTY or self._table.headings[at]:
                columns.setdefault(reason, []).append(at)
        return columns

    def notes(self) -> tuple[str, ...]:
        notes = Notes()
        for row in sorted(self._reader.unsigned):
            notes.add(IN_DOUBT, self._table.rows[row].number)
        return notes.sentences()

    def by_relation(self) -> dict[str, list[tuple[str, ...]]]:
        """Under the name of each column, with its unit where two differ in nothing else."""
        table, first, values = self._table, dict[str, int](), {}
        uses = Counter(spelling(heading.name) for heading, _ in self.read.values())
        for at, (heading, cells) in self.read.items():
            name = heading.name
            if heading.unit and uses[spelling(name)] > 1:
                name = f"{name} in {heading.unit}{heading.rate}"
            if (other := first.setdefault(spelling(name), at)) != at:
                pair = f"{table.headings[other]!r} and {table.headings[at]!r}"
                raise table.problem(table.rows[0], f"{pair} are one name. Rename one.")
            values[name] = cells
        return values

    def _reason_against(self, at: int, role: str) -> str:
        if role == roles.EMPTY or not self._table.headings[at]:
            return role or roles.UNNAMED
        if self._options.columns and at not in self._chosen:
            return _NOT_CHOSEN
        if self._is_wanted(at):
            return ""
        if self._is_a_maker(at):
            return role
        pairs = list(zip(self._table.column(at), self._naming.names, strict=True))
        repeats = sum(cell == name and not cell.isdecimal() for cell, name in pairs)
        return role or _REPEATED * (2 * repeats > len(pairs))

    def _is_a_maker(self, at: int) -> bool:
        """A product may bear its maker's name."""
        return roles.key_of(self._table.headings[at]) in vocabulary.MAKERS

    def _is_wanted(self, at: int) -> bool:
        return at in self._chosen or self._described(at) is not None

    def _described(self, at: int) -> Relation | None:
        """The entry that a relations file has for the column."""
        catalogue, heading = self._options.catalogue, self._table.headings[at]
        names = filter(catalogue.describes_column, (read_heading(heading).name, in_words(heading)))
        return next((catalogue.relations.get(catalogue.resolve(x) or "") for x in names), None)

    def _add(self, at: int) -> None:
        entry = self._described(at)
        is_no_flag = entry.value != "flag" if entry else at in self._meant
        try:
            ticks = None if is_no_flag else self._ticks.column(at, is_declared=bool(entry))
        except Unclear as unclear:
            if not self._is_wanted(at):
                self._reasons[at] = str(unclear)
                return
            written = clipped(self._table.headings[at], 60)
            advice = (
                f"{written!r} has {unclear}. Write yes and no, or say in --relations what it is."
            )
            raise self._table.problem(self._table.rows[unclear.row], advice) from None
        if ticks:
            self.flags.append(at)
            self.read[at] = ColumnValues(Heading(in_words(self._table.headings[at])), ticks)
            return
        heading, cells = self._reader.column(at)
        if at in self._meant and not entry:
            heading = heading._replace(name=self._meant[at])
        # "What is the size of Desk (Small)?" holds its answer.
        named = self._naming.qualifiers.get(at, set()) | self._spanned(at)
        cells = [(UNKNOWN,) if row in named else cell for row, cell in enumerate(cells)]
        if {UNKNOWN}.issuperset(value for cell in cells for value in cell):
            self._reasons |= {} if named else {at: roles.EMPTY}
            return
        self.read[at] = ColumnValues(heading, cells)

    def _spanned(self, at: int) -> set[int]:
        """The few rows whose name runs on into the next cell, as merged cells are saved."""
        rows = (
            self._table.rows if at - 1 in self._naming.columns and not self._is_a_maker(at) else ()
        )
        found = {n for n, row in enumerate(rows) if row.cells[at] == row.cells[at - 1]}
        return found if 2 * len(found) <= len(rows) else set()

    def _leave_out_unclear(self) -> None:
        guessed = [at for at in self.read if not self._is_wanted(at)]
        subject = Subject(self._table, self._naming.kind)
        reasons = {at: _UNWORDED for at in guessed if not self._has_words(at)}
        # A catalogue of nothing but such columns is still asked, with its short headings in quotes.
        if len(reasons) == len(self.read) and not subject.is_of_results:
            headings = self._table.headings
            reasons = {at: _UNWORDED for at in reasons if not _QUOTABLE.fullmatch(headings[at])}
        for at in guessed:
            said = self._phrasing(at)
            if said and subject.is_vague(self.read[at].heading.name, said.noun, self._sample(at)):
                reasons[at] = _VAGUE
        for at in reasons:
            del self.read[at]
        self._reasons |= reasons

    def _leave_out_alike(self) -> None:
        """ "Price (1)" and "Price (2)" would give one question two keys."""
        asking = defaultdict(list)
        for at, (heading, _) in self.read.items():
            if not self._described(at) and (said := self._phrasing(at)):
                asking[said.wording].append((spelling(heading.name), at))
        for columns in asking.values():
            for _, at in columns if len(dict(columns)) > 1 else ():
                del self.read[at]
                self._reasons[at] = _ALIKE

    def _phrasing(self, at: int) -> Phrasing | None:
        return natural_phrasing(self.read[at].heading.name, self._sample(at), self._naming.kind)

    def _sample(self, at: int) -> list[str]:
        return [x for cell in self.read[at].values for x in cell if x != UNKNOWN][:_SAMPLE]

    def _has_words(self, at: int) -> bool:
        heading, said = self.read[at].heading, self._phrasing(at)
        # A column headed "Russian" translates the one before it, which may not be the name.
        if said and is_a_language(heading.name) and said.noun.endswith(" name"):
            keys = map(roles.key_of, self._table.headings[:at])
            before = [x for x, key in enumerate(keys) if not is_a_language(key)]
            return bool(before) and before[-1] in self._naming.columns
        return said is not None


def _id(text: str) -> str:
    """The Audi Q3 and the third quarter are no Wikidata items."""
    return f'"{text}"' if WIKIDATA_ID.fullmatch(text) else text


def _labelled(text: str, phrase: str = "") -> Iterator[Entity]:
    if phrase or _id(text) != text:
        yield Entity(_id(text), text, phrase=phrase)
