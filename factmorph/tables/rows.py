"""Headers and rows, whatever the format of the table."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.terminal import clipped

MAX_TITLE_ROWS = 50
"""How far down a header is looked for."""

# Pasting from web pages brings these along.
INVISIBLE = {0xA0: " ", 0x200B: None, 0xFEFF: None}
_COLUMN_WORDS = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table."""

    holds: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other names of a column, used if the table lacks its proper name."""
    any_columns: bool = False
    """Every column is read, under the name that the table gives it."""

    def header(self, names: tuple[str, ...], where: str) -> "Header | None":
        """The header that these names make, if they have the required columns."""
        keys = _keys(names)
        if all(_candidates(self, column, keys) for column in self.required):
            return Header(self, where, names, _positions(self, names, where))
        return None

    def rows_in(self, record: Any) -> Iterable[Any]:
        """The rows that one JSON value holds."""
        return (record,)


class NoHeader(InvalidInput):
    """No row of a table names the columns that are needed."""

    def __init__(self, where: str, tried: Iterable[Sequence[Any]], layouts: Sequence[Layout]):
        self.where, self.tried = where, list(tried)
        super().__init__(f"{where}: {missing_columns(self.tried, layouts)}")


@dataclass(frozen=True)
class Header:
    layout: Layout
    where: str
    """The start of a row's address, such as "facts.csv, row"."""
    names: tuple[str, ...]
    positions: Mapping[str, int]
    separator: str = ""

    @property
    def source(self) -> str:
        """The file, and the sheet if it has any."""
        return _source_of(self.where)

    @property
    def ignored(self) -> list[str]:
        used = self.positions.values()
        return [name for index, name in enumerate(self.names) if name and index not in used]

    def row(self, number: int, values: Sequence[Any]) -> "Row":
        width = len(values)
        cells = {column: values[at] for column, at in self.positions.items() if at < width}
        return Row(self, number, cells)


class Row(NamedTuple):
    header: Header
    number: int
    cells: dict[str, Any]
    """Values by proper column name. JSON and Excel keep their types."""
    is_hidden: bool = False
    """Whether a workbook hides it or filters it away."""

    def text(self, column: str) -> str:
        """A cell as text. A required one is never empty."""
        text = self._as_text(column, self.cells.get(column))
        if not text and column in self.header.layout.required:
            raise self.problem(f"{column} is empty. Fill it in, or remove the row.")
        return text

    def texts(self, column: str) -> tuple[str, ...]:
        """A cell that holds several texts: a JSON list, or joined by `|`."""
        value = self.cells.get(column)
        parts = value if isinstance(value, list) else self.text(column).split("|")
        return tuple(filter(None, (self._as_text(column, part) for part in parts)))

    def integer(self, column: str) -> int | None:
        text = self.text(column)
        if text.lower() in ("n/a", "nan"):
            return None
        if text and not re.fullmatch(r"-?\d{1,15}(\.0)?", text):
            raise self.problem(f"{column} must be a whole number, not {clipped(text, 40)!r}.")
        return int(text.removesuffix(".0")) if text else None

    def problem(self, message: str) -> InvalidInput:
        return InvalidInput(f"{self.header.where} {self.number}: {message}")

    def _as_text(self, column: str, value: Any) -> str:
        if isinstance(value, str):
            return value.strip() if value.isascii() else self._normalised(column, value).strip()
        if isinstance(value, list | dict):
            raise self.problem(f"{column} must be one value, not a list or an object.")
        # pandas writes NaN for an empty cell, and 1945.0 for 1945 in a column that has one.
        if value is None or value != value:
            return ""
        return str(value).removesuffix(".0")

    def _normalised(self, column: str, text: str) -> str:
        try:
            text.encode()
        except UnicodeError:
            raise self.problem(f"{column} holds half of an escaped character.") from None
        return unicodedata.normalize("NFC", text).translate(INVISIBLE)


def find_header(cells: Iterable[Any], layouts: Sequence[Layout], where: str) -> Header | None:
    """The header that these cells make for the first layout that they fit, if any."""
    names = tuple("" if cell is None else str(cell).strip() for cell in cells)
    return next(filter(None, (layout.header(names, where) for layout in layouts)), None)


def missing_columns(tried: Iterable[Sequence[Any]], layouts: Sequence[Layout]) -> str:
    """Why none of these rows is a header, judging by the one that comes closest."""
    best: tuple[int, list[str], Layout] = (0, [], layouts[0])
    for cells in tried:
        keys = _keys(map(str, cells))
        for layout in layouts:
            missing = [name for name in layout.required if not _candidates(layout, name, keys)]
            if len(layout.required) - len(missing) > best[0]:
                best = (len(layout.required) - len(missing), missing, layout)
    found, missing, layout = best
    if found:
        return f"there is no {' or '.join(missing)} column. {_needs(layout)}."
    needs = {layout.holds: _needs(layout) for layout in reversed(layouts)}
    return f"no header was found. {'. '.join(reversed(needs.values()))}."


def _needs(layout: Layout) -> str:
    *others, last = layout.required
    columns = f"columns named {', '.join(others)} and" if others else "a column named"
    return f"A table of {layout.holds} needs {columns} {last}"


def _keys(names: Iterable[str]) -> list[str]:
    return ["".join(_COLUMN_WORDS.findall(name.casefold())) for name in names]


def _candidates(layout: Layout, column: str, keys: Sequence[str]) -> list[int]:
    for names in ((column,), layout.synonyms.get(column, ())):
        wanted = _keys(names)
        if found := [index for index, key in enumerate(keys) if key in wanted]:
            return found
    return []


def _source_of(where: str) -> str:
    return where.rpartition(", ")[0]


def _positions(layout: Layout, names: Sequence[str], where: str) -> dict[str, int]:
    if layout.any_columns:
        return _own_positions(names, where)
    keys, positions = _keys(names), {}
    for column in layout.required + layout.optional:
        found = _candidates(layout, column, keys)
        if len(found) > 1:
            rivals = " and ".join(repr(names[index]) for index in found[:2])
            source = _source_of(where)
            raise InvalidInput(f"{source}: both {rivals} could be the {column}. Rename one.")
        if found:
            positions[column] = found[0]
    return positions


def _own_positions(names: Sequence[str], where: str) -> dict[str, int]:
    """A column without a name goes by its number, as in "#1"."""
    positions: dict[str, int] = {}
    for index, name in enumerate(names):
        column = " ".join(unicodedata.normalize("NFC", name).translate(INVISIBLE).split())
        if positions.setdefault(column or f"#{index + 1}", index) != index:
            source = _source_of(where)
            raise InvalidInput(f"{source}: two columns are named {column!r}. Rename one.")
    return positions


WIDE = Layout("rows", required=(), any_columns=True)


def separator_of(lines: Sequence[str], separators: str) -> str:
    """The one that cuts the most lines into equally many cells."""

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        return max(((times, width) for width, times in widths.items() if width > 1), default=(0, 0))

    return max(separators, key=evenness)
