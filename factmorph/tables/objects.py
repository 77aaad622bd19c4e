"""Tables in JSON: one object a row, a line each or in an array."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.tables.json_stream import JsonStream
from factmorph.tables.rows import Header, Layout, NoHeader, Row, find_header


def read_objects(path: Path, layouts: Sequence[Layout], encoding: str) -> Iterator[Row]:
    @lru_cache(maxsize=256)
    def header_for(keys: tuple[str, ...], where: str) -> Header | None:
        return find_header(keys, layouts, where)

    def as_row(record: Any, number: int, where: str) -> Row:
        if not isinstance(record, dict):
            raise InvalidInput(f"{where} {number}: each row must be a JSON object, in {{ }}.")
        header = header_for(tuple(record), where)
        if header is None:
            raise NoHeader(f"{where} {number}", [list(record)], layouts)
        return header.row(number, list(record.values()))

    by_line, by_item = f"{path}, line", f"{path}, item"
    with reading(path, encoding=encoding) as stream:
        previous_line = 0
        for count, (line, record) in enumerate(JsonStream(stream, path).records(), 1):
            items = _wrapped(record) if count == 1 else None
            if items and (layouts[0].any_columns or not header_for((*record,), by_line)):
                yield from (as_row(item, number, by_item) for number, item in enumerate(items, 1))
            elif line == previous_line:
                yield as_row(record, count, by_item)
            else:
                yield as_row(record, line, by_line)
            previous_line = line


def _wrapped(record: Any) -> list[Any] | None:
    """The rows inside an object such as {"version": 2, "questions": [...]}."""
    values = record.values() if isinstance(record, dict) else ()
    lists = [value for value in values if isinstance(value, list) and value]
    tables = [items for items in lists if isinstance(items[0], dict)]
    return tables[0] if len(tables) == 1 else None
