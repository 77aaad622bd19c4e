"""Tables in memory: the headings, and the rows of text under them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.sources.options import ReadOptions
from factmorph.tables import read_table
from factmorph.tables.rows import WIDE, Row, header_index

MAX_CELLS = 1_000_000
"""A column's cells are read together, so the table is held in memory."""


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
    """The file, and the sheet if it has any."""
    headings: tuple[str, ...]
    """As written. Empty for a column without a name."""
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


def read_tables(path: Path, options: ReadOptions) -> Iterator[Table]:
    """The tables of a file, without their titles, totals and hidden cells."""
    rows = _limited(read_table(path, [WIDE], encoding=options.encoding), path)
    for source, group in groupby(rows, key=lambda row: row.header.source):
        sheet = list(group)
        columns = dict.fromkeys(column for row in sheet for column in row.header.positions)
        yield Table(
            source,
            tuple("" if x[:1] == "#" and x[1:].isdecimal() else x for x in columns),
            tuple(TableRow(x.number, tuple("|".join(x.texts(c)) for c in columns)) for x in sheet),
            separator=sheet[0].header.separator,
            row_word=sheet[0].header.where.rpartition(", ")[2],
        )


def tables_in(grid: Iterable[Sequence[str]], source: str, title: str = "") -> Iterator[Table]:
    """The tables in plain rows of text, such as those of a Markdown or HTML table."""
    lines = [tuple(" ".join(cell.split()) for cell in cells) for cells in grid]
    if (top := header_index(lines)) is not None:
        width = len(lines[top])
        below = enumerate(lines[top + 1 :], top + 2)
        rows = (TableRow(at, (*cells, *[""] * width)[:width]) for at, cells in below if any(cells))
        yield Table(source, lines[top], tuple(rows), title, separator=",")


def _limited(rows: Iterator[Row], path: Path) -> Iterator[Row]:
    cells = 0
    for row in rows:
        cells += len(row.cells)
        if cells > MAX_CELLS:
            raise InvalidInput(
                f"{path} is past the limit of {MAX_CELLS:,} cells for a wide table. Split it, or "
                "write it with the columns subject, relation and object, which has no limit."
            )
        if nested := next((x for x, cell in row.cells.items() if isinstance(cell, dict)), None):
            raise row.problem(f"{nested} must be a value or a list. Give each part its own key.")
        yield row
