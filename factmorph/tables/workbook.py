"""Excel workbooks. Every visible sheet with a fitting header is read."""

import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, time
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from factmorph.errors import InvalidInput
from factmorph.files import reading_bytes
from factmorph.tables.rows import (
    MAX_TITLE_ROWS,
    Header,
    Layout,
    NoHeader,
    Row,
    find_header,
    header_index,
)
from factmorph.text.amounts import read_amount
from factmorph.text.dates import stored_date

MAX_UNPACKED = 512 << 20
"""A workbook's texts are held in memory together, so the limit is on the whole."""

_NOT_FORMAT_CODES = re.compile(r'\[.*?\]|".*?"|\\.')
_LAYOUT_CODES = re.compile(r"[_*].|\[(?!\$)\w+\]")
_FORMAT_PARTS = re.compile(r"((?:\[.*?\]|[^#0\[])*)([#0][#0,.]*)(.*)")


def read_workbook(path: Path, layouts: Sequence[Layout]) -> Iterator[Row]:
    try:
        with reading_bytes(path) as stream, closing(_open_workbook(stream, path)) as workbook:
            yield from _rows(workbook, path, layouts)
    except (BadZipFile, KeyError, IndexError, SyntaxError, TypeError, ValueError, zlib.error):
        raise InvalidInput(
            f"{path} is damaged, locked with a password or no workbook. Save it again as .xlsx."
        ) from None


def _open_workbook(stream: IO[bytes], path: Path) -> Any:
    import openpyxl

    if sum(part.file_size for part in ZipFile(stream).infolist()) > MAX_UNPACKED:
        raise InvalidInput(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB. Save it as CSV."
        )
    with warnings.catch_warnings(action="ignore"):  # about styles, which play no part here
        return openpyxl.load_workbook(stream, read_only=True, data_only=True)


def _rows(workbook: Any, path: Path, layouts: Sequence[Layout]) -> Iterator[Row]:
    tried, has_table = [], False
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs record a wrong size
        filled = (
            (number, cells)
            for number, cells in enumerate(sheet.iter_rows(), 1)
            if any(cell.value is not None and str(cell.value).strip() for cell in cells)
        )
        opening = list(islice(filled, MAX_TITLE_ROWS))
        rows = [[cell.value for cell in cells] for _, cells in opening]
        tried += rows
        for index in _header_candidates(rows, layouts):
            if header := find_header(rows[index], layouts, f"{path}, sheet {sheet.title!r}, row"):
                has_table = True
                yield from _rows_below(header, chain(opening[index + 1 :], filled))
                break
    if tried and not has_table:
        raise NoHeader(str(path), tried, layouts)


def _header_candidates(rows: list[list[Any]], layouts: Sequence[Layout]) -> Sequence[int]:
    if not layouts[0].any_columns:
        return range(len(rows))
    return [] if (index := header_index(rows)) is None else [index]


def _rows_below(header: Header, filled: Iterator[tuple[int, Any]]) -> Iterator[Row]:
    for number, cells in filled:
        row = header.row(number, cells)
        for column, cell in row.cells.items():
            if cell.data_type == "e":
                raise row.problem(f"{column} is the error {cell.value}. Mend its formula.")
            row.cells[column] = _as_shown(cell)
        # A note beside the table makes no row.
        if any(value is not None for value in row.cells.values()):
            yield row


def _as_shown(cell: Any) -> Any:
    """Excel stores "May 1990" as 1 May 1990, and 5% as 0.05. The format tells what was meant."""
    value = cell.value
    if value is None or isinstance(value, str | bool):
        return value
    codes = _NOT_FORMAT_CODES.sub("", cell.number_format).lower()
    if isinstance(value, date):
        return stored_date(value.year, value.month * ("m" in codes), value.day * ("d" in codes))
    if isinstance(value, time) and not value.second:
        return f"{value:%H:%M}"
    if isinstance(value, int) and re.fullmatch("00+", codes):
        return str(value).zfill(len(codes))  # A postcode keeps its zeros.
    if isinstance(value, int | float):
        if "%" in codes:
            return f"{_digits(value * 100, codes)}%"
        return _with_unit(value, cell.number_format) or _digits(value, codes)
    return value


def _digits(number: float, codes: str) -> str:
    """The endless fraction of a formula is rounded as it is shown. What was typed stays."""
    text, shown = f"{number:.15g}", re.search(r"0+(?:\.([0#]+))?", codes)
    is_endless = "." in text and len(text.replace(".", "").lstrip("-0")) > 12
    return f"{number:.{len(shown[1] or '')}f}" if shown and is_endless else text


def _with_unit(number: float, number_format: str) -> str | None:
    """A currency or a unit is no part of the value. Only the format has it."""
    shown = _FORMAT_PARTS.fullmatch(_LAYOUT_CODES.sub("", number_format.partition(";")[0]))
    if shown:
        before, after = (
            re.sub(r'\[\$|-\w*\]|["\\\]]', "", text).strip() for text in shown.group(1, 3)
        )
        places = len(shown[2].partition(".")[2])
        # A format without cents shows $49.99 as $50, but that is not the price.
        if number != round(number, places) and number == round(number, 2):
            places = 2
        digits = f"{number:.{places}f}"
        text = f"{before}{' ' * before.isalpha()}{digits} {after}".strip()
        if (before or after) and read_amount(text):
            return text
    return None
