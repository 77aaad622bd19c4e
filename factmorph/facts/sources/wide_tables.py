"""Spreadsheets with a row for each thing and a column for each attribute."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, spelling
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.cells import ValueReader, is_value, parts_of
from factmorph.facts.sources.grids import Table, TableRow, read_tables
from factmorph.facts.sources.headings import Heading, in_words, kind_of_rows
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import WIKIDATA_ID, Column, Entity, Fact, SourceRecord
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

_log = logging.getLogger(__name__)

_UNNAMED = re.compile(r"|Unnamed: \d+")
_SUM = re.compile(r"(?:grand |sub)?totals?:?|sum|average", re.IGNORECASE)
_ALIASES = ("aliases", "alias", "also known as")


def read_wide_table(path: Path, options: ReadOptions) -> Iterator[SourceRecord]:
    for table in read_tables(path, options):
        for note in table.notes:
            _log.warning("%s: %s", table.source, note)
        yield from _facts_of(table, options)


def _facts_of(table: Table, options: ReadOptions) -> Iterator[SourceRecord]:
    naming, columns = _columns(table)
    if len(table.rows) > 1 and _SUM.fullmatch(table.rows[-1].cells[naming]):
        table = replace(table, rows=table.rows[:-1])
    named_by = table.headings[naming]
    kind, names = kind_of_rows(named_by or "#"), _names(table, naming)
    for name in names:
        yield Fact(_id(name), INSTANCE_OF, kind)
        yield from _labelled(name, f"{in_words(named_by)} {name}" if name.isdecimal() else "")
    if _lies_on_its_side(table, columns):
        _log.warning(
            "%s seems to have a column for each thing, so its questions will read badly. Transpose "
            "it, so that each thing has a row.",
            table.source,
        )
    reader = ValueReader(table, options.date_order)
    read = {at: reader.column(at) for at in columns}
    for at, relation in _relations(table, {at: x.heading for at, x in read.items()}).items():
        if relation in _ALIASES:
            for name, cell in zip(names, table.column(at), strict=True):
                yield from (Entity(_id(name), name, aliases=(alias,)) for alias in parts_of(cell))
            continue
        yield Column(relation, kind)
        for name, values in zip(names, read[at].values, strict=True):
            for value in values:
                yield Fact(_id(name), relation, _id(value))
                yield from _labelled(value)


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
