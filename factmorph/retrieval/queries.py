"""Reading a file of queries, one a line."""

from collections.abc import Iterator
from pathlib import Path

from factmorph.documents.plain import read_lines
from factmorph.errors import InvalidInput
from factmorph.files import content_suffix
from factmorph.tables import read_table
from factmorph.tables.rows import Layout

_OBJECTS = (".jsonl", ".ndjson", ".json", ".xlsx")
_LAYOUTS = tuple(Layout("queries", (name,)) for name in ("query", "claim", "question", "text"))


def read_queries(path: Path, encoding: str) -> list[str]:
    """All are read before the first search, so that a bad file gives no partial output."""
    queries = list(filter(None, map(str.strip, _texts(path, encoding))))
    if not queries:
        raise InvalidInput(f"{path} holds no queries. Write one on each line.")
    return queries


def _texts(path: Path, encoding: str) -> Iterator[str]:
    if content_suffix(path) not in _OBJECTS:
        return read_lines(path, encoding)
    rows = read_table(path, _LAYOUTS, encoding=encoding)
    return (row.text(row.header.layout.required[0]) for row in rows)
