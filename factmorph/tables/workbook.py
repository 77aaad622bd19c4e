"""Excel workbooks: the visible sheets, or those that are named."""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from factmorph.errors import InvalidInput
from factmorph.files import reading_bytes
from factmorph.tables.number_formats import as_meant
from factmorph.tables.rows import MAX_TITLE_ROWS, Header, Layout, NoHeader, Row, find_header
from factmorph.tables.sheets import HIDDEN, LEFT_OUT, Line, Notes, Sheet

MAX_UNPACKED = 512 << 20
"""A workbook's texts are held in memory together, so the limit is on the whole."""

_DAMAGE = (BadZipFile, LookupError, SyntaxError, TypeError, ValueError, zlib.error, expat.error)


class _Fault(NamedTuple):
    """In place of a cell's value. The cause completes "The cell is ..."."""

    cause: str
    remedy: str


_UNCOMPUTED = _Fault("a formula with no stored value", "Open the workbook and save it again")


class _Markup:
    """What openpyxl does not tell of a sheet that it streams. Rows and columns count from 1."""

    def __init__(self, sheet: Any) -> None:
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.merged: list[str] = []
        self._results: dict[tuple[int, str], str | None] = {}
        self._row, self._cell, self._tag = 0, dict[str, str](), ""
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler, parser.CharacterDataHandler = self._opened, self._text
        with sheet._get_source() as xml:
            parser.ParseFile(xml)

    def uncomputed(self) -> set[str]:
        """The formulas without a result. Some programs, which compute none, store 0 for each."""
        if set(self._results.values()) == {"0"}:
            return {address for _, address in self._results}
        return {address for (_, address), result in self._results.items() if result is None}

    def _opened(self, name: str, attributes: dict[str, str]) -> None:
        self._tag = tag = name.rpartition(" ")[2]
        if tag == "c":
            self._cell = attributes
        elif tag == "f" and "r" in self._cell and name.endswith("/2006/main f"):
            self._results[self._row, self._cell["r"]] = "" if self._cell.get("t") == "str" else None
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 1))
            if _is_hidden(attributes, "ht"):
                self.hidden_rows.add(self._row)
        elif tag == "col" and _is_hidden(attributes, "width"):
            last = min(int(attributes["max"]), 1 << 14)
            self.hidden_columns.update(range(int(attributes["min"]), last + 1))
        elif tag == "mergeCell":
            self.merged.append(attributes["ref"])

    def _text(self, text: str) -> None:
        place = self._row, self._cell.get("r", "")
        if self._tag == "v" and place in self._results and text.strip():
            self._results[place] = text


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or attributes.get(size) == "0"


def read_workbook(path: Path, layouts: Sequence[Layout], names: Sequence[str]) -> Iterator[Row]:
    """The rows of every sheet that has a fitting header."""
    tried, has_table = [], False
    with _opened(path) as workbook:
        for sheet in _chosen(workbook, path, names, Notes()):
            markup = _Markup(sheet)
            filled = _filled_rows(sheet, markup)
            opening = list(islice(filled, MAX_TITLE_ROWS))
            for index, (_, values) in enumerate(opening):
                tried.append(values)
                if header := find_header(values, layouts, f"{path}, sheet {sheet.title!r}, row"):
                    has_table = True
                    yield from _rows_below(header, chain(opening[index + 1 :], filled), markup)
                    break
    if tried and not has_table:
        raise NoHeader(str(path), tried, layouts)


def workbook_sheets(path: Path, names: Sequence[str]) -> Iterator[Sheet]:
    """Each sheet as its owner sees it, without hidden rows and columns."""
    notes = Notes()
    with _opened(path) as workbook:
        for sheet in _chosen(workbook, path, names, notes):
            yield Sheet(f"{path}, sheet {sheet.title!r}", _visible_lines(sheet, notes, path), notes)
            notes = Notes()


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise InvalidInput(
            f"{path} is damaged, locked with a password or no workbook. Save it again as .xlsx."
        ) from None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with (
        _refusing_damage(path),
        reading_bytes(path) as stream,
        closing(_load(stream, path)) as book,
    ):
        yield book


def _load(stream: IO[bytes], path: Path) -> Any:
    import openpyxl

    if sum(part.file_size for part in ZipFile(stream).infolist()) > MAX_UNPACKED:
        raise InvalidInput(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB. Save it as CSV."
        )
    with warnings.catch_warnings(action="ignore"):  # about styles, which play no part here
        return openpyxl.load_workbook(stream, read_only=True, data_only=True)


def _chosen(workbook: Any, path: Path, names: Sequence[str], notes: Notes) -> list[Any]:
    wanted, chosen = {name.strip().casefold() for name in names}, []
    for sheet in workbook.worksheets:
        if sheet.title.strip().casefold() in wanted if names else sheet.sheet_state == "visible":
            chosen.append(sheet)
        else:
            why = "--sheet does not name" if names else "is hidden"
            notes.add(f"Left out the sheet {sheet.title!r}, which {why}")
    if names and not chosen:
        missing, present = " or ".join(map(repr, names)), ", ".join(map(repr, workbook.sheetnames))
        raise InvalidInput(f"{path} has no sheet {missing}. It has {present}.")
    return chosen


def _filled_rows(sheet: Any, markup: _Markup) -> Iterator[tuple[int, list[Any]]]:
    """The values of each row that has any. A merged cell counts for each place that it covers."""
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    uncomputed, starting = defaultdict(list), defaultdict(list)
    for row, column in map(coordinate_to_tuple, markup.uncomputed()):
        uncomputed[row].append(column)
    for left, top, right, bottom in map(range_boundaries, markup.merged):
        if left and top and right and bottom:
            starting[top].append((left, right, bottom))
    merges: list[tuple[int, int, int, Any]] = []
    sheet.reset_dimensions()  # some programs record a wrong size
    for number, cells in enumerate(sheet.iter_rows(), 1):
        values = {at: _value(cell) for at, cell in enumerate(cells, 1) if _is_filled(cell.value)}
        values |= dict.fromkeys(uncomputed.get(number, ()), _UNCOMPUTED)
        merges = [merge for merge in merges if merge[2] >= number]
        merges += [
            (*span, values[span[0]]) for span in starting.get(number, ()) if span[0] in values
        ]
        if values:
            for left, right, _, value in merges:
                values |= dict.fromkeys(range(left, right + 1), value)
            yield number, [values.get(at) for at in range(1, max(values) + 1)]


def _is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None


def _value(cell: Any) -> Any:
    if cell.data_type == "e":
        return _Fault(f"the error {cell.value}", "Mend its formula")
    return cell.value if cell.data_type == "s" else as_meant(cell.value, cell.number_format)


def _rows_below(
    header: Header, filled: Iterator[tuple[int, list[Any]]], markup: _Markup
) -> Iterator[Row]:
    for number, values in filled:
        row = header.row(number, values)._replace(is_hidden=number in markup.hidden_rows)
        for column, value in row.cells.items():
            if isinstance(value, _Fault):
                raise row.problem(f"{column} is {value.cause}. {value.remedy}.")
        # A note beside the table makes no row.
        if any(value is not None for value in row.cells.values()):
            yield row


def _visible_lines(sheet: Any, notes: Notes, path: Path) -> Iterator[Line]:
    from openpyxl.utils.cell import get_column_letter

    def text(value: Any) -> str:
        if isinstance(value, _Fault):
            notes.add(f"Left out each cell that is {value.cause}. {value.remedy}", number)
            return LEFT_OUT
        return value if isinstance(value, str) else "" if value is None else str(value)

    with _refusing_damage(path):
        markup, previous = _Markup(sheet), 0
        for number, values in _filled_rows(sheet, markup):
            follows_gap = not markup.hidden_rows.issuperset(range(previous + 1, number))
            previous = number
            if number in markup.hidden_rows:
                notes.add(HIDDEN, number)
                continue
            cells = []
            for at, value in enumerate(values, 1):
                if at not in markup.hidden_columns:
                    cells.append(text(value))
                elif value is not None:
                    notes.add(f"Left out column {get_column_letter(at)}, which is hidden")
            yield Line(number, tuple(cells), follows_gap)
