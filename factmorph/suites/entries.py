"""The rows of a question set, with their cells under the names of a case's fields."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.files import content_suffix
from factmorph.suites.layouts import (
    DATA,
    DROWZEE_TEMPORAL,
    LOGGED_FIELDS,
    Columns,
    Questions,
    Tool,
    cell_name,
    is_generated,
    listed,
)
from factmorph.suites.literals import literal
from factmorph.suites.yaml_tests import read_yaml_tests
from factmorph.tables import read_table
from factmorph.tables.delimited import read_records
from factmorph.tables.json_stream import as_rows
from factmorph.tables.rows import NoHeader, Row

_SHOWS_THE_SHAPE = 50
_SERIES = ("answer", "assertions")
"""The fields that may have a column for each value."""


class Entry(Row):
    """A row of a question set."""

    __slots__ = ()

    @property
    def tool(self) -> Tool:
        return self.header.tool if isinstance(self.header, Columns) else Tool()

    def text(self, column: str) -> str:
        """Whether a field may be empty depends on the others, so none is refused here."""
        return self._as_text(column, self.cells[column]) if column in self.cells else ""

    def value(self, column: str) -> Any:
        """The cell, as a list or a dict if it spells one."""
        try:
            return literal(self.cells.get(column))
        except ValueError as error:
            raise self.problem(f"{column} {error}. Write it as a JSON list.") from None

    def items(self, column: str) -> list[str]:
        """The texts that a cell lists, with any that are empty."""
        value = self.value(column)
        if isinstance(value, dict) and "text" in value:  # Hugging Face turns objects into lists.
            value = value["text"]
        if not isinstance(value, list):
            text = self._as_text(column, value)
            value = text.split("|" if "|" in text else self.tool.separator)
        parts = (x["text"] if isinstance(x, dict) and "text" in x else x for x in value)
        return [self._as_text(column, part) for part in parts]

    def one_or_several(self, column: str) -> tuple[str, ...]:
        """No separator parts them. A text such as "[0, 1]" or "{}" is itself the value."""
        if column not in self.cells:
            return ()
        value = self.value(column)
        items = value.get("text") if isinstance(value, dict) else value
        if isinstance(items, list):
            are_texts = (isinstance(x, str) or (isinstance(x, dict) and "text" in x) for x in items)
            if all(are_texts) or not isinstance(self.cells.get(column), str):
                return self.texts(column)
        return (text,) if (text := self.text(column)) else ()

    def texts(self, column: str) -> tuple[str, ...]:
        return tuple(filter(None, self.items(column))) if column in self.cells else ()

    def with_cells(self, **cells: Any) -> "Entry":
        return Entry(self.header, self.number, self.cells | cells)


def read_entries(path: Path, layout: Questions, encoding: str) -> Iterator[Entry]:
    """A column that the user has named must be in some row. In JSON, others may lack it."""
    unseen = {column: name for column, name in layout.named.items() if name}
    names: dict[str, None] = {}
    for row in _rows(path, layout, encoding):
        entry = _entry(row)
        if unseen:
            has = {*entry.cells, *(["answer"] if "assertions" in entry.cells else [])}
            if is_generated(row.header.names):
                has |= unseen.keys() - set(LOGGED_FIELDS)
            unseen = {column: name for column, name in unseen.items() if column not in has}
            names |= dict.fromkeys(row.header.names)
        yield entry
    for name in unseen.values():
        raise InvalidInput(
            f"{path}: there is no column {name!r}. The columns found are {listed([*names])}. "
            "Mend --column."
        )


def _rows(path: Path, layout: Questions, encoding: str) -> Iterator[Row]:
    layouts = (DROWZEE_TEMPORAL, layout)
    try:
        if content_suffix(path) in (".yaml", ".yml"):
            tests = read_yaml_tests(path, layout, encoding)
            if not (rows := list(as_rows(((0, test) for test in tests), path, layouts))):
                raise InvalidInput(f"{path} holds no questions. Add some, or name another file.")
            yield from rows
        else:
            yield from read_table(path, layouts, encoding=encoding)
    except NoHeader as error:
        if not (headless := _headless(path, layout, encoding)):
            raise InvalidInput(f"{error.where}: {layout.why_no_header(error.tried)}") from None
        yield from headless


def _entry(row: Row) -> Entry:
    header = row.header
    if not isinstance(header, Columns):
        return Entry(*row)
    cells = {x: row.cells.get(heading) for x, heading in header.whole.items()}
    for column, places in header.pieced.items():
        parts = [_part(row, cell_name(header.names, at), path) for at, path in places]
        if found := [part[0] for part in parts if part]:
            is_a_series = len(places) > 1 and column in _SERIES
            cells[column] = found if is_a_series else next(filter(_is_filled, found), found[0])
            if column == "rivals" and len(places) > 1:
                lists = (Entry(header, row.number, {column: x}).texts(column) for x in found)
                cells[column] = list(dict.fromkeys(chain.from_iterable(lists)))
        elif not any(path for _, path in places):
            cells[column] = None
    if header.others:
        cells["others"] = {
            header.names[at]: _as_json(row.cells.get(cell_name(header.names, at)))
            for at in header.others
        }
    if "assertions" in cells:
        cells["variables"] = row.cells
    return Entry(header, row.number, cells)


def _is_filled(cell: Any) -> bool:
    return cell not in (None, "")


def _part(row: Row, heading: str, path: Sequence[str]) -> list[Any]:
    """The value that `path` leads to, if any."""
    if heading not in row.cells:
        return []
    value = row.cells[heading]
    for step in path:
        try:
            value = literal(value)
            value = value[int(step)] if isinstance(value, list) else value[step]
        except (LookupError, TypeError, ValueError):
            return []
    return [value]


def _as_json(cell: Any) -> Any:
    if cell is None or cell != cell:
        return ""
    return cell if isinstance(cell, str | int | float | list | dict) else str(cell)


def _headless(path: Path, layout: Questions, encoding: str) -> Iterator[Row] | None:
    """The rows of a table without a header, if they have the one shape that tells its columns."""
    names, answers = tuple(DATA["headless"]["columns"]), DATA["headless"]["answers"]
    width = names.index("answer") + 1
    if layout.named or content_suffix(path) not in (".csv", ".tsv"):
        return None
    records = (
        (number, cells if any(cells[width:]) else cells[:width])
        for number, cells in read_records(path, encoding)
        if "".join(cells).strip()
    )
    try:
        opening = list(islice(records, _SHOWS_THE_SHAPE))
    except (InvalidInput, csv.Error):
        return None
    header = layout.header(names, f"{path}, row")
    if not header or any(len(x) != width or x[-1].strip() not in answers for _, x in opening):
        return None

    def rows() -> Iterator[Row]:
        for number, cells in chain(opening, records):
            row = header.row(number, cells)
            if len(cells) != width:
                raise row.problem(f"there are {len(cells)} cells, and {width} in other rows.")
            yield row

    return rows()
