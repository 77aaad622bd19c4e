"""Tables in memory: the headings, and the rows of text under them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets import row_kinds
from factmorph.facts.sources.sheets.cell_kinds import cell_at, has_a_column_for_a_year, texts_of
from factmorph.facts.sources.sheets.column_units import measure_of_title
from factmorph.facts.sources.sheets.headers import Block, blocks_of, headings_of, side_by_side
from factmorph.facts.sources.sheets.line_breaks import of_lines
from factmorph.facts.sources.sheets.scales import with_scales
from factmorph.facts.sources.sheets.unit_columns import with_unit_columns
from factmorph.tables import is_json, read_sheets, read_table
from factmorph.tables.rows import INVISIBLE, WIDE, Row
from factmorph.tables.sheets import Line, Notes, Sheet, Stored, lines_of

MAX_CELLS = 1_000_000
"""A column's cells are read together, so the table is held in memory."""

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,2})(?=\S)([^*]{1,200})(?<=\S)\1(?![\w*])")
_NUMBERS_ON_TWO_LINES = re.compile(r"(?<=\d)\s*\n\s*(?=\d)")


class TableRow(NamedTuple):
    number: int
    """As the user's editor counts it."""
    cells: tuple[str, ...]
    """One for each heading. Move them as they are: a number that Excel stored is marked as such."""
    section: str = ""
    """The label above its group of rows, such as "Tents"."""


@dataclass(frozen=True)
class Table:
    source: str
    """The file, its sheet if it has any, and the table's number if it is not the first there."""
    headings: tuple[str, ...]
    """As written, with the unit from a row of units. Empty for a column without a name."""
    rows: tuple[TableRow, ...]
    title: str = ""
    notes: tuple[str, ...] = ()
    """A sentence for each thing that was left out or moved, with the reason."""
    separator: str = ""
    row_word: str = "row"
    """What a row's number counts: "line" or "item" in JSON, "column" once it is transposed."""

    def column(self, at: int) -> list[str]:
        return [row.cells[at] for row in self.rows]

    def problem(self, row: TableRow, message: str) -> InvalidInput:
        return InvalidInput(f"{self.source}, {self.row_word} {row.number}: {message}")


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """The tables of a file, without their titles, totals and hidden cells."""
    if is_json(path):
        return [_json_table(path, options.encoding)]
    tables, unread, widest, size = list[Table](), list[str](), 0, _Size(path)
    for sheet in read_sheets(path, encoding=options.encoding, names=options.sheet):
        lines = [line for line in sheet.lines if size.add(line.cells)]
        widest = max([widest, *(len(texts_of(map(str.strip, x.cells))) for x in lines)])
        found = _tables(sheet._replace(lines=lines))
        tables += found
        if not found:
            name = sheet.source.removeprefix(f"{path}, ")
            unread += [*sheet.notes.sentences(), *[f"Found no table in {name}."] * bool(lines)]
    if not tables and widest == 1:
        raise InvalidInput(
            f"{path}: no header was found. A table needs two columns or more, with their names "
            "in its first row."
        )
    if not tables:
        raise InvalidInput(f"{path} holds no rows. Add some, or name another file.")
    return [replace(tables[0], notes=(*unread, *tables[0].notes)), *tables[1:]]


def tables_in(grid: Iterable[Sequence[str]], source: str, title: str = "") -> list[Table]:
    """The tables in plain rows of text, such as those of a Markdown or HTML table.

    Repeat a merged cell in each place that it covers. The title may give a scale or a currency.
    """
    size = _Size(source)
    lines = [line for line in lines_of(enumerate(grid, 1)) if size.add(line.cells)]
    return _tables(Sheet(source, lines, Notes()), title)


class _Size:
    def __init__(self, source: Path | str) -> None:
        self._source, self._cells = source, 0

    def add(self, cells: Sequence[object]) -> bool:
        self._cells += len(cells)
        if self._cells > MAX_CELLS:
            raise InvalidInput(
                f"{self._source} is past the limit of {MAX_CELLS:,} cells for a wide table. Split "
                "it, or write it with the columns subject, relation and object, which has no limit."
            )
        return True


def _tidy(line: Line) -> Line:
    return line._replace(cells=tuple(map(_tidy_cell, line.cells)))


def _tidy_cell(cell: str) -> str:
    if isinstance(cell, Stored):
        return cell
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(INVISIBLE).replace("\xad", "")
    if "\n" in cell:
        return of_lines(map(_tidy_cell, _NUMBERS_ON_TWO_LINES.sub("; ", cell).split("\n")))
    cell = " ".join(cell.split())
    # Or its asterisks would be taken for the marks of a footnote.
    return _EMPHASIS.sub(r"\2", cell) if "*" in cell else cell


def _tables(sheet: Sheet, title: str = "") -> list[Table]:
    spaced = {x.number for x in sheet.lines if any(cell[:1] == " " for cell in x.cells[1:])}
    tidy = map(_tidy, sheet.lines)
    lines = [line for line in tidy if any(line.cells) and not _is_a_comment(line, sheet)]
    margin = min((next(at for at, x in enumerate(line.cells) if x) for line in lines), default=0)
    lines = [line._replace(cells=line.cells[margin:]) for line in lines] if margin else lines
    tables: list[Table] = []
    for whole in list(blocks_of(lines, sheet.notes, sheet.source)):
        body, footnotes = row_kinds.without_footnotes(whole.body, sheet.notes)
        if sheet.separator:
            columns = zip_longest(*(line.cells for line in whole.header), fillvalue="")
            header = [" ".join(texts_of(column)) for column in columns]
            row_kinds.refuse_shifted_cells(header, body, spaced, sheet.source)
        for block in side_by_side(whole._replace(body=body), sheet.source):
            source = f"{sheet.source}, table {len(tables) + 1}" if tables else sheet.source
            table = _table(block, source, title, footnotes)
            tables += [replace(table, separator=sheet.separator)] if table.rows else []
    if tables:
        tables[0] = replace(tables[0], notes=(*sheet.notes.sentences(), *tables[0].notes))
    return tables


def _is_a_comment(line: Line, sheet: Sheet) -> bool:
    return bool(sheet.separator) and len(line.cells) == 1 and line.cells[0].startswith("#")


def _table(block: Block, source: str, title: str = "", footnotes: Sequence[str] = ()) -> Table:
    notes = Notes()
    header, body = (row_kinds.without_marks(x, footnotes, notes) for x in block[1:])
    lines = [*header, *body]
    used = sorted({at for line in lines for at, cell in enumerate(line.cells) if cell})
    header, body = ([_in_columns(line, used) for line in part] for part in (header, body))
    headings, general = headings_of(Block([], header, body), len(used))
    titles = [title, *(" ".join(texts_of(line.cells)) for line in block.titles), *general]
    first = texts_of(body[0].cells) if body else []
    titles += first if len(first) == 1 and measure_of_title(first[0]).scale else []
    headings, body = _without_twins(headings, body, source, notes)
    rows = list(row_kinds.in_sections(body, headings, notes))
    row_kinds.refuse_a_row_of_headings(rows, headings, source)
    headings, rows = with_unit_columns(headings, rows, source, notes)
    about_all = [
        x for x in footnotes if x.lower().lstrip("*( ").startswith(("all ", "in ", "note"))
    ]
    titles_and_notes = [*titles, headings[0], *about_all]
    by_row = has_a_column_for_a_year(headings)
    rows = with_scales(headings, rows, titles_and_notes, body, notes, by_row=by_row)
    return Table(
        source,
        tuple(headings),
        tuple(TableRow(row.number, row.cells, row.section) for row in rows),
        next(filter(None, titles), ""),
        notes.sentences(),
    )


def _in_columns(line: Line, columns: Sequence[int]) -> Line:
    if len(line.cells) == len(columns) == columns[-1] + 1:
        return line
    return line._replace(cells=tuple(cell_at(line.cells, at) for at in columns))


def _without_twins(
    headings: list[str], body: list[Line], source: str, notes: Notes
) -> tuple[list[str], list[Line]]:
    """Two columns of one name are one that was merged, or a long table that was folded."""
    if len(texts_of(headings)) == sum(map(bool, headings)):
        return headings, body
    size = len(set(headings))
    if size > 1 and headings == headings[:size] * (len(headings) // size):
        starts = range(0, len(headings), size)
        parts = (x._replace(cells=x.cells[at : at + size]) for at in starts for x in body)
        return headings[:size], [line for line in parts if any(line.cells)]
    kept: list[int] = []
    for at, heading in enumerate(headings):
        first = headings.index(heading)
        if first == at or not heading:
            kept.append(at)
        elif any(line.cells[at] not in ("", line.cells[first]) for line in body):
            kept = [x for x in kept if x != first]
            if not first or len(set(headings)) < 4:
                raise InvalidInput(f"{source}: two columns are named {heading!r}. Rename one.")
            notes.add(f"Left out the columns that share the name {heading!r}. Rename them")
    return [headings[at] for at in kept], [_in_columns(line, kept) for line in body]


def _json_table(path: Path, encoding: str) -> Table:
    size = _Size(path)
    rows = [row for row in read_table(path, [WIDE], encoding=encoding) if size.add([*row.cells])]
    columns = dict.fromkeys(column for row in rows for column in row.header.positions)
    header = Line(0, tuple("" if x[:1] == "#" and x[1:].isdecimal() else x for x in columns))
    lines = (Line(row.number, tuple(_json_cell(row, x) for x in columns)) for row in rows)
    body = list(map(_tidy, lines))
    table = _table(Block([], [header], [line for line in body if any(line.cells)]), str(path))
    return replace(table, row_word=rows[0].header.where.rpartition(", ")[2])


def _json_cell(row: Row, column: str) -> str:
    value = row.cells.get(column)
    if isinstance(value, dict):
        raise row.problem(f"{column} must be a value or a list. Give each part its own key.")
    text = "|".join(row.texts(column))
    return Stored(text) if type(value) in (int, float) else text
