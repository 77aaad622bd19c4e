"""The one reader of users' tables: delimited text, Excel workbooks, JSON and JSON Lines."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import content_suffix
from factmorph.tables.delimited import delimited_sheets, read_delimited
from factmorph.tables.json_stream import read_objects
from factmorph.tables.rows import Layout, Row
from factmorph.tables.sheets import Sheet
from factmorph.tables.workbook import read_workbook, workbook_sheets

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_WORKBOOK = (".xlsx", ".xlsm")
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".zip", ".xz", ".zst", ".yaml", ".yml")


def is_json(path: Path) -> bool:
    """Whether the file is taken for JSON, as is any whose name says nothing else."""
    return content_suffix(path) not in _DELIMITED + _WORKBOOK + _UNREAD


def _readable_suffix(path: Path) -> str:
    if (suffix := content_suffix(path)) in _UNREAD:
        raise InvalidInput(f"{path} cannot be read. Save it as .csv, .tsv, .xlsx or .jsonl.")
    return suffix


def read_sheets(path: Path, *, encoding: str, names: Sequence[str]) -> Iterator[Sheet]:
    """The lines of delimited text, or of a workbook's sheets: those named, or the visible ones."""
    if _readable_suffix(path) in _WORKBOOK:
        return workbook_sheets(path, names)
    return delimited_sheets(path, encoding)


def read_table(
    path: Path, layouts: Sequence[Layout], *, encoding: str = "utf-8", sheets: Sequence[str] = ()
) -> Iterator[Row]:
    """Stream the rows of a table whose header fits one of `layouts`. It has at least one."""
    suffix = _readable_suffix(path)
    if suffix in _DELIMITED:
        rows = read_delimited(path, layouts, encoding)
    elif suffix in _WORKBOOK:
        rows = read_workbook(path, layouts, sheets)
    else:
        rows = read_objects(path, layouts, encoding)
    first = next(rows, None)
    if first is None:
        wanted = " or ".join(dict.fromkeys(layout.holds for layout in layouts))
        raise InvalidInput(f"{path} holds no {wanted}. Add some, or name another file.")
    yield first
    yield from rows
