"""Tables of text, separated by commas, semicolons or tabs."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, reading, too_large
from factmorph.tables.rows import (
    MAX_TITLE_ROWS,
    Header,
    Layout,
    NoHeader,
    Row,
    find_header,
    separator_of,
)
from factmorph.tables.sheets import Notes, Sheet, lines_of

_SEPARATORS = ",;\t"
_MAX_HEADER = 1 << 16

_Lines = Iterator[tuple[int, str]]


def read_delimited(path: Path, layouts: Sequence[Layout], encoding: str) -> Iterator[Row]:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    with reading(path, encoding=encoding) as stream:
        lines = _numbered_lines(stream, path)
        if found := _header_and_separator(lines, path, layouts):
            header, separator = found
            yield from _rows(_records(lines, separator, header.where), header)


def read_records(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each record with its line's number, for a table that has no header."""
    with _separated(path, encoding) as (_, records):
        yield from records


def delimited_sheets(path: Path, encoding: str) -> Iterator[Sheet]:
    with _separated(path, encoding) as (separator, records):
        yield Sheet(str(path), lines_of(records), Notes(), separator)


@contextmanager
def _separated(path: Path, encoding: str) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    with reading(path, encoding=encoding) as stream:
        lines = _numbered_lines(stream, path)
        opening = list(islice(lines, 2 * MAX_TITLE_ROWS))
        # Of two that cut equally well, the comma is the likelier to be part of the cells.
        separator = separator_of([line[:_MAX_HEADER] for _, line in opening], _SEPARATORS[::-1])
        yield separator, _records(chain(opening, lines), separator, f"{path}, row")


def _numbered_lines(stream: IO[str], path: Path) -> _Lines:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD + 1), ""), 1):
        if len(line) > MAX_RECORD:
            raise too_large(f"{path}, row {number}")
        yield number, line


def _header_and_separator(
    lines: _Lines, path: Path, layouts: Sequence[Layout]
) -> tuple[Header, str] | None:
    """The separator is the one that makes a header of some line. None for an empty file."""
    tried = []
    for _, line in islice((pair for pair in lines if pair[1].strip()), MAX_TITLE_ROWS):
        for separator in _SEPARATORS:
            cells = next(
                csv.reader([line[:_MAX_HEADER]], delimiter=separator, skipinitialspace=True)
            )
            if header := find_header(cells, layouts, f"{path}, row"):
                return replace(header, separator=separator), separator
            tried.append(cells)
    if tried and "\0" in "".join(tried[0]):
        raise InvalidInput(f"{path} is not UTF-8 text. If it is UTF-16, pass --encoding utf-16-le.")
    if tried:
        raise NoHeader(str(path), tried, layouts)
    return None


def _records(lines: _Lines, separator: str, where: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in lines:
        cells = line.rstrip("\r\n").split(separator)
        if '"' in line:
            cells = _quoted_cells(line, lines, separator, f"{where} {number}") or cells
        yield number, cells


def _quoted_cells(line: str, lines: _Lines, separator: str, where: str) -> list[str] | None:
    """The cells of a record with quotes, or None if its quotes are only part of its text."""
    size = 0

    def record() -> Iterator[str]:
        nonlocal size
        yield line
        for _, following in lines:
            size += len(following)
            if size > MAX_RECORD:
                raise too_large(where)
            yield following

    with suppress(csv.Error):
        return next(csv.reader(record(), delimiter=separator, skipinitialspace=True, strict=True))
    # Many writers of tab-separated text never quote: "Weird Al" Yankovic.
    if separator == "\t" and size == 0:
        return None
    raise InvalidInput(
        f"{where}: a quote is not closed, or text follows it. "
        'Put the whole cell in quotes and double those inside it: """Weird Al"" Yankovic".'
    )


def _rows(records: Iterator[tuple[int, list[str]]], header: Header) -> Iterator[Row]:
    width = len(header.names)
    named_width = max(index for index, name in enumerate(header.names) if name) + 1
    first_name = header.names[0]
    # An extra separator at the end of every row is a habit. In some rows only, it shifts cells.
    first_wide, has_narrow = 0, False
    for number, cells in records:
        if not "".join(cells).strip() or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        if first_name in cells[0] and _repeats(header, cells):
            continue
        if len(cells) > named_width and "".join(cells[named_width:]).strip():
            raise _too_wide(header, number)
        if len(cells) > width:
            first_wide = first_wide or number
        else:
            has_narrow = True
        if first_wide and has_narrow:
            raise _too_wide(header, first_wide)
        yield header.row(number, cells)


def _repeats(header: Header, cells: list[str]) -> bool:
    """Joining files end to end repeats the header."""
    return tuple(cell.strip("\ufeff ") for cell in cells) == header.names


def _too_wide(header: Header, number: int) -> InvalidInput:
    return InvalidInput(
        f"{header.where} {number}: there are more cells than the header has columns. "
        "If a cell holds the separator, put that cell in double quotes."
    )
