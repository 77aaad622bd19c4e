"""Spreadsheets with a row for each thing and a column for each attribute."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, spelling
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.cells import ValueReader, is_value, parts_of
from factmorph.facts.sources.grids import Table, TableRow
from factmorph.facts.sources.headings import Heading, in_words, kind_of_rows
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import WIKIDATA_ID, Column, Entity, Fact, SourceRecord
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

_log = logging.getLogger(__name__)

_UNNAMED = re.compile(r"|Unnamed: \d+")
_SUM = re.compile(r"(?:grand |sub)?totals?:?|sum|average", re.IGNORECASE)
_ID = re.compile(r"(?:\b|_)(?i:id|sku)$|[a-z]I[dD]$")
_ALIASES = ("aliases", "alias", "also known as")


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


def records_of(listing: Listing) -> Iterator[SourceRecord]:
    for note in listing.table.notes:
        _log.warning("%s: %s", listing.table.source, note)
    yield from (Fact(subject, INSTANCE_OF, listing.kind) for subject in listing.subjects)
    yield from listing.entities
    for relation, cells in listing.values.items():
        yield Column(relation, listing.kind)
        for subject, values in zip(listing.subjects, cells, strict=True):
            for value in values:
                yield Fact(subject, relation, _id(value))
                yield from _labelled(value)


def listing_of(table: Table, options: ReadOptions) -> Listing:
    everything = range(len(table.headings))
    ids = [at for at in everything if _ID.search(table.headings[at])]
    naming, columns = _columns(table)
    if naming in ids and (free := [at for at in columns if at not in ids]):
        naming = next((at for at in free if "name" in table.headings[at].lower()), naming)
    columns = [at for at in columns if at != naming and at not in ids]
    if len(table.rows) > 1 and _SUM.fullmatch(table.rows[-1].cells[naming]):
        table = replace(table, rows=table.rows[:-1])
    named_by = table.headings[naming]
    names = _names(table, naming)
    entities = [
        entity
        for name in names
        for entity in _labelled(name, f"{in_words(named_by)} {name}" if name.isdecimal() else "")
    ]
    if _lies_on_its_side(table, columns):
        _log.warning("%s seems to have a column for each thing. Transpose it.", table.source)
    reader = ValueReader(table, options.date_order)
    read = {at: reader.column(at) for at in columns}
    values = {}
    for at, relation in _relations(table, {at: x.heading for at, x in read.items()}).items():
        if relation in _ALIASES:
            for name, cell in zip(names, table.column(at), strict=True):
                entities += (Entity(_id(name), name, aliases=(alias,)) for alias in parts_of(cell))
        else:
            values[relation] = read[at].values
    return Listing(
        table,
        kind_of_rows(named_by or "#"),
        (named_by,),
        list(map(_id, names)),
        {table.headings[at]: table.column(at) for at in ids},
        values,
        entities,
    )


def _columns(table: Table) -> tuple[int, list[int]]:
    """The column that names the rows, and the others that have a name and a value."""
    source, headings = table.source, table.headings
    columns = [at for at in range(len(headings)) if any(map(parts_of, table.column(at)))]
    if len(columns) > 2 and _numbers_the_rows(table, columns[0]):
        del columns[0]
    named = [at for at in columns[1:] if not _UNNAMED.fullmatch(headings[at])]
    if not named:
        raise InvalidInput(
            f"{source} holds no facts. Give it a column of names, then a column for each "
            "attribute, with the columns' names in the first row."
        )
    names = (headings[at] for at in named)
    if value := next((x for x in names if read_amount(x) and not re.fullmatch(r"\d{4}", x)), None):
        raise InvalidInput(
            f"{source}: {value!r} is a value, not the name of a column. Put the columns' names "
            "in the first row."
        )
    if all(map(is_value, table.column(columns[0]))):
        raise InvalidInput(
            f"{source}: the first column, {headings[columns[0]]!r}, holds values. "
            "Put the names first."
        )
    if unnamed := [headings[at] or f"#{at + 1}" for at in columns[1:] if at not in named]:
        _log.warning(
            "%s: these columns have no name, and are not read: %s.", source, ", ".join(unnamed)
        )
    return columns[0], named


def _numbers_the_rows(table: Table, at: int) -> bool:
    """As the index does that pandas writes."""
    texts = table.column(at)
    if _UNNAMED.fullmatch(table.headings[at]):
        return all(map(str.isdecimal, texts))
    return any(texts == [str(row + start) for row in range(len(texts))] for start in (0, 1))


def _lies_on_its_side(table: Table, columns: list[int]) -> bool:
    """As a comparison of plans does: a row has one kind of value, and no column has."""

    def kind(text: str) -> str:
        amount = read_amount(text)
        return amount.scale[0] if amount else "flag" if text.lower() in FLAGS else "text"

    grid = [[kind(row.cells[at]) for at in columns] for row in table.rows[:50]]
    even = [kinds[0] for kinds in grid if len(set(kinds)) == 1]
    return len(columns) > 1 and len(set(even)) > 1 and 2 * len(even) > len(grid)


def _names(table: Table, naming: int) -> list[str]:
    names, first = [], dict[str, TableRow]()
    for row in table.rows:
        names.append(name := " ".join(row.cells[naming].split()))
        if not name:
            raise table.problem(
                row, "the first column is empty. Name the row there, or remove the row."
            )
        earlier = first.setdefault(spelling(name), row)
        if earlier.cells != row.cells:
            raise table.problem(
                row,
                f"{clipped(name, 60)!r} also names row {earlier.number}, so a question about it "
                "would have two answers. Give each row its own name in the first column.",
            )
    return names


def _relations(table: Table, headings: dict[int, Heading]) -> dict[int, str]:
    """The name of each column, with its unit where two differ in nothing else."""
    uses = Counter(spelling(heading.name) for heading in headings.values())
    names = {
        at: f"{x.name} in {x.unit}{x.rate}" if x.unit and uses[spelling(x.name)] > 1 else x.name
        for at, x in headings.items()
    }
    first: dict[str, int] = {}
    for at, name in names.items():
        if (other := first.setdefault(spelling(name), at)) != at:
            pair = f"{table.headings[other]!r} and {table.headings[at]!r}"
            raise table.problem(table.rows[0], f"{pair} are one name. Rename one.")
    return names


def _id(text: str) -> str:
    """The Audi Q3 and the third quarter are no Wikidata items."""
    return f'"{text}"' if WIKIDATA_ID.fullmatch(text) else text


def _labelled(text: str, phrase: str = "") -> Iterator[Entity]:
    if phrase or _id(text) != text:
        yield Entity(_id(text), text, phrase=phrase)
