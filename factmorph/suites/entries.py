"""The rows of a question set, with their cells under the names of a case's fields."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.files import content_suffix, read_text
from factmorph.suites.layouts import (
    DATA,
    DROWZEE_TEMPORAL,
    Columns,
    Questions,
    Tool,
    cell_name,
    listed,
)
from factmorph.suites.literals import literal
from factmorph.tables import read_table
from factmorph.tables.delimited import read_records
from factmorph.tables.json_stream import as_rows
from factmorph.tables.rows import NoHeader, Row

_SHOWS_THE_SHAPE = 50


class Entry(Row):
    """A row of a question set."""

    __slots__ = ()

    @property
    def tool(self) -> Tool:
        return self.header.tool if isinstance(self.header, Columns) else Tool()

    def text(self, column: str) -> str:
        """Whether a field may be empty depends on the others, so none is refused here."""
        return self._as_text(column, self.cells.get(column))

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

    def texts(self, column: str) -> tuple[str, ...]:
        return tuple(filter(None, self.items(column)))

    def with_cells(self, **cells: Any) -> "Entry":
        return Entry(self.header, self.number, self.cells | cells)


def read_entries(path: Path, layout: Questions, encoding: str) -> Iterator[Entry]:
    """A column that the user has named must be in some row. In JSON, others may lack it."""
    unseen, names = dict(layout.named), dict[str, None]()
    for row in _rows(path, layout, encoding):
        entry = _entry(row)
        if unseen:
            has = {*entry.cells, *(["answer"] if "assertions" in entry.cells else [])}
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
            yield from as_rows(((0, test) for test in _yaml_tests(path)), path, layouts)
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
    cells = {}
    for column, places in header.places.items():
        parts = [_part(row, cell_name(header.names, at), path) for at, path in places]
        if found := [part[0] for part in parts if part]:
            cells[column] = found if len(places) > 1 else found[0]
        elif not any(path for _, path in places):
            cells[column] = None
    if header.others:
        others = {
            header.names[at]: row.cells.get(cell_name(header.names, at)) for at in header.others
        }
        cells["others"] = {name: _as_json(cell) for name, cell in others.items()}
    return Entry(header, row.number, cells)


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
    if layout.named or content_suffix(path) not in (".csv", ".tsv"):
        return None
    records = (each for each in read_records(path, encoding) if "".join(each[1]).strip())
    try:
        opening = list(islice(records, _SHOWS_THE_SHAPE))
    except (InvalidInput, csv.Error):
        return None
    header = layout.header(names, f"{path}, row")
    if not header or any(len(x) != len(names) or x[-1].strip() not in answers for _, x in opening):
        return None

    def rows() -> Iterator[Row]:
        for number, cells in chain(opening, records):
            row = header.row(number, cells)
            if len(cells) != len(names):
                raise row.problem(f"there are {len(cells)} cells, and {len(names)} in other rows.")
            yield row

    return rows()


def _yaml_tests(path: Path) -> list[Any]:
    """A list of rows, or promptfoo's configuration with its `tests`."""
    import yaml

    try:
        # This loader leaves every value a text, where others make False of "No".
        document = yaml.load(read_text(path), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    tests = document.get("tests", [document]) if isinstance(document, dict) else document
    if not tests:
        raise InvalidInput(f"{path} holds no questions. Add some, or name another file.")
    tests = tests if isinstance(tests, list) else [tests]
    if elsewhere := next((test for test in tests if isinstance(test, str)), None):
        raise InvalidInput(
            f"{path} has {elsewhere[:80]!r} in place of a test. If that is a file, name it instead."
        )
    return tests
