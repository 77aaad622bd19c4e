"""Spreadsheets with a row for each thing and a column for each attribute."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, spelling
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.cells import Cell, decimal_marks, is_value, values_of
from factmorph.facts.sources.headings import Heading, in_words, kind_of_rows, read_heading
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import WIKIDATA_ID, Column, Entity, Fact, SourceRecord
from factmorph.tables import read_table
from factmorph.tables.rows import WIDE, Row
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

_log = logging.getLogger(__name__)

MAX_CELLS = 1_000_000
"""A column's cells are read together, so the table is held in memory."""

_BLANKS = {"-", "–", "—", "?", "n/a", "#n/a", "nan", "nat", "null", "none", "tbd", "tba", "unknown"}
_UNNAMED = re.compile(r"#\d+|Unnamed: \d+")
_SUM = re.compile(r"(?:grand |sub)?totals?:?|sum|average", re.IGNORECASE)
_ALIASES = ("aliases", "alias", "also known as")


def read_wide_table(path: Path, options: ReadOptions) -> Iterator[SourceRecord]:
    rows = _limited(read_table(path, [WIDE], encoding=options.encoding), path)
    for _, sheet in groupby(rows, key=lambda row: row.header.source):
        yield from _read_sheet(list(sheet), options)


def _limited(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    cells = 0
    for row in rows:
        cells += len(row.cells)
        if cells > MAX_CELLS:
            raise InvalidInput(
                f"{path} is past the limit of {MAX_CELLS:,} cells for a wide table. Split it, or "
                "write it with the columns subject, relation and object, which has no limit."
            )
        yield row


def _read_sheet(rows: list[Row], options: ReadOptions) -> Iterator[SourceRecord]:
    naming, columns = _columns(rows)
    if len(rows) > 1 and _SUM.fullmatch(rows[-1].text(naming)):
        rows = rows[:-1]
    kind, names = kind_of_rows(naming), _names(rows, naming)
    for name in names.values():
        yield Fact(_id(name), INSTANCE_OF, kind)
        yield from _labelled(name, f"{in_words(naming)} {name}" if name.isdecimal() else "")
    cells = {column: list(_filled(rows, column)) for column in columns}
    if _lies_on_its_side(rows, columns):
        _log.warning(
            "%s seems to have a column for each thing, so its questions will read badly. Transpose "
            "it, so that each thing has a row.",
            rows[0].header.source,
        )
    marks = decimal_marks(cell for found in cells.values() for cell in found)
    for column, heading in _headings(cells).items():
        found = [(names[id(cell.row)], cell.text) for cell in cells[column]]
        if heading.name in _ALIASES:
            yield from (Entity(_id(name), name, aliases=(alias,)) for name, alias in found)
            continue
        yield Column(heading.name, kind)
        values = values_of(cells[column], heading, options.date_order, marks)
        for (name, _), value in zip(found, values, strict=True):
            yield Fact(_id(name), heading.name, _id(value))
            yield from _labelled(value)


def _columns(rows: list[Row]) -> tuple[str, list[str]]:
    """The column that names the rows, and the others that have a name and a value."""
    source = rows[0].header.source
    listed = dict.fromkeys(column for row in rows for column in row.header.positions)
    columns = [column for column in listed if next(_filled(rows, column), None)]
    if len(columns) > 2 and _numbers_the_rows(rows, columns[0]):
        del columns[0]
    named = [column for column in columns[1:] if not _UNNAMED.fullmatch(column)]
    if not named:
        raise InvalidInput(
            f"{source} holds no facts. Give it a column of names, then a column for each "
            "attribute, with the columns' names in the first row."
        )
    if value := next((x for x in named if read_amount(x) and not re.fullmatch(r"\d{4}", x)), None):
        raise InvalidInput(
            f"{source}: {value!r} is a value, not the name of a column. Put the columns' names "
            "in the first row."
        )
    if all(is_value(row.text(columns[0])) for row in rows):
        raise InvalidInput(
            f"{source}: the first column, {columns[0]!r}, holds values. Put the names first."
        )
    if unnamed := [column for column in columns[1:] if column not in named]:
        _log.warning(
            "%s: these columns have no name, and are not read: %s.", source, ", ".join(unnamed)
        )
    return columns[0], named


def _numbers_the_rows(rows: list[Row], column: str) -> bool:
    """As the index does that pandas writes."""
    texts = [row.text(column) for row in rows]
    if _UNNAMED.fullmatch(column):
        return all(map(str.isdecimal, texts))
    return any(texts == [str(at + start) for at in range(len(rows))] for start in (0, 1))


def _lies_on_its_side(rows: list[Row], columns: list[str]) -> bool:
    """As a comparison of plans does: a row has one kind of value, and no column has."""

    def kind(text: str) -> str:
        amount = read_amount(text)
        return amount.scale[0] if amount else "flag" if text.lower() in FLAGS else "text"

    grid = [[kind("|".join(row.texts(column))) for column in columns] for row in rows[:50]]
    even = [kinds[0] for kinds in grid if len(set(kinds)) == 1]
    return len(columns) > 1 and len(set(even)) > 1 and 2 * len(even) > len(grid)


def _names(rows: list[Row], naming: str) -> dict[int, str]:
    """The name of each row, by the row's identity."""
    names, first = {}, dict[str, Row]()
    for row in rows:
        names[id(row)] = name = " ".join(row.text(naming).split())
        if not name:
            raise row.problem("the first column is empty. Name the row there, or remove the row.")
        earlier = first.setdefault(spelling(name), row)
        if earlier.cells != row.cells:
            raise row.problem(
                f"{clipped(name, 60)!r} also names row {earlier.number}, so a question about it "
                "would have two answers. Give each row its own name in the first column."
            )
    return names


def _filled(rows: list[Row], column: str) -> Iterator[Cell]:
    for row in rows:
        if isinstance(row.cells.get(column), dict):
            raise row.problem(f"{column} must be a value or a list. Give each part its own key.")
        for text in row.texts(column):
            if text.lower() not in _BLANKS:
                yield Cell(row, column, " ".join(text.split()))


def _headings(cells: dict[str, list[Cell]]) -> dict[str, Heading]:
    headings = {column: read_heading(column) for column in cells}
    uses = Counter(spelling(heading.name) for heading in headings.values())
    for column, heading in headings.items():
        has_numbers = any(cell.text[:1].isdecimal() for cell in islice(cells[column], 100))
        if heading.unit and not has_numbers and not read_amount(cells[column][0].text):
            headings[column] = Heading(in_words(column))
        elif heading.unit and uses[spelling(heading.name)] > 1:
            name = f"{heading.name} in {heading.unit}{heading.rate}"
            headings[column] = heading._replace(name=name)
    first: dict[str, str] = {}
    for column, heading in headings.items():
        if (other := first.setdefault(spelling(heading.name), column)) != column:
            raise cells[column][0].row.problem(
                f"{other!r} and {column!r} are one name. Rename one."
            )
    return headings


def _id(text: str) -> str:
    """The Audi Q3 and the third quarter are no Wikidata items."""
    return f'"{text}"' if WIKIDATA_ID.fullmatch(text) else text


def _labelled(text: str, phrase: str = "") -> Iterator[Entity]:
    if phrase or _id(text) != text:
        yield Entity(_id(text), text, phrase=phrase)
