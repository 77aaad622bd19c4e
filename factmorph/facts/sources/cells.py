"""The cells of one column of a wide table, as values. A column's cells explain each other."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.grids import Table
from factmorph.facts.sources.headings import Heading, in_words, read_heading
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount
from factmorph.text.dates import DateOrder, read_date

_NUMBER = re.compile(r"\d(?:[\d.,]|[ \u202f'](?=\d{3}\b))*(?<![.,])")
_DECIMAL_COMMA = re.compile(r"\d*,(?:\d\d?|\d{4,})|0,\d+|\d{1,3}(?:[. \u202f']\d{3})+,\d+")
_DECIMAL_POINT = re.compile(r"\d*\.(?:\d\d?|\d{4,})|0\.\d+|\d{1,3}(?:[, \u202f']\d{3})+\.\d+")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_HAS_A_MONTH = re.compile(r"[a-z]{3}|\d[-/.] ?\d\d?[-/.] ?\d|^\d{4}-\d\d$|^\d\d?/\d{4}$", re.I)
_NAMES_A_DATE = re.compile(
    r"\b(?:date|released?|launch(?:ed)?|since|until|expir\w+|born|founded)\b"
)
_SERIAL = re.compile(r"[2-6]\d{4}(?:\.\d+)?")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE][+-]0?\d")
_NO_CENTS = re.compile(r"(?<=\d)[,.][-–]{1,2}(?!\w)")
_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d")
_BLANKS = {"-", "–", "—", "?", "n/a", "#n/a", "nan", "nat", "null", "none", "tbd", "tba", "unknown"}


class Cell(NamedTuple):
    table: Table
    row: int
    column: int
    text: str

    def problem(self, complaint: str) -> Exception:
        what = f"the {self.table.headings[self.column]} {clipped(self.text, 60)!r}"
        return self.table.problem(self.table.rows[self.row], f"{what} {complaint}.")


class ColumnValues(NamedTuple):
    heading: Heading
    """The column's name in words, and the unit that it gave to the values."""
    values: list[tuple[str, ...]]
    """Those of each row: none for a blank or a placeholder, several where `|` joins them."""


class ValueReader:
    """Reads a table's columns. Only one that is asked for can be refused."""

    def __init__(self, table: Table, order: DateOrder | None = None) -> None:
        self._table, self._order = table, order
        self._cells = [list(_filled(table, at)) for at in range(len(table.headings))]
        self._marks = _decimal_marks(cell for found in self._cells for cell in found)

    def column(self, at: int) -> ColumnValues:
        cells, written = self._cells[at], self._table.headings[at]
        heading = read_heading(written)
        if not any(c.text[:1].isdecimal() or read_amount(c.text) for c in cells[:100]):
            heading = Heading(in_words(written))
        values: list[tuple[str, ...]] = [()] * len(self._table.rows)
        read = _values_of(cells, heading, self._order, self._marks)
        for cell, value in zip(cells, read, strict=True):
            values[cell.row] += (value,)
        return ColumnValues(heading, values)


def parts_of(cell: str) -> list[str]:
    """The texts that `|` joins in a cell, without placeholders such as TBD."""
    parts = (" ".join(part.split()) for part in cell.split("|"))
    return [part for part in parts if part and part.lower() not in _BLANKS]


def _filled(table: Table, at: int) -> Iterator[Cell]:
    for row, text in enumerate(table.column(at)):
        yield from (Cell(table, row, at, part) for part in parts_of(text))


def is_value(text: str) -> bool:
    """Whether the text cannot be a name. A whole number can be a code, or a year."""
    return _is_date(text) or bool(read_amount(text) and not text.isdecimal())


def _decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """Those that some number among the cells has beyond doubt."""
    numbers = [number for cell in cells if (number := _number_in(cell.text))]
    patterns = {",": _DECIMAL_COMMA, ".": _DECIMAL_POINT}
    return {mark for mark, pattern in patterns.items() if any(map(pattern.fullmatch, numbers))}


def _values_of(
    cells: Sequence[Cell], heading: Heading, order: DateOrder | None, table_marks: set[str]
) -> list[str]:
    """Each cell as a fact base stores it: yes or no, an ISO date, an amount, or as it is."""
    if all(cell.text.lower() in FLAGS for cell in cells):
        return [FLAGS[cell.text.lower()] for cell in cells]
    if 2 * sum(_is_date(cell.text) for cell in cells) > len(cells):
        order = order or _order_shown(cells)
        return [_date(cell, order) if _is_date(cell.text) else cell.text for cell in cells]
    if _NAMES_A_DATE.search(heading.name) and all(_SERIAL.fullmatch(c.text) for c in cells):
        raise cells[0].problem("looks like a date's serial number. Format the column as dates")
    marks = _decimal_marks(cells) or table_marks
    return _in_one_case([_amount(cell, heading, marks) for cell in cells])


def _in_one_case(values: list[str]) -> list[str]:
    """In one column, "Blue" and "blue" are one value. "5 mW" and "5 MW" are not."""
    usual = {text.casefold(): text for text, _ in reversed(Counter(sorted(values)).most_common())}
    return [text if read_amount(text) else usual[text.casefold()] for text in values]


def _is_date(text: str) -> bool:
    if not _HAS_A_MONTH.search(text):
        return False
    for order in ("dmy", "mdy"):
        with suppress(ValueError):
            return read_date(text, order) is not None
    return _SHORT_YEAR.fullmatch(text) is not None


def _order_shown(cells: Sequence[Cell]) -> DateOrder | None:
    """One 17/09/2020 settles the 03/04/2020 below it."""
    pairs = filter(None, (re.match(r"(\d\d?)[-/.] ?(\d\d?)[-/.]", cell.text) for cell in cells))
    shown = {int(pair[1]) > 12 for pair in pairs if max(map(int, pair.groups())) > 12}
    return None if len(shown) != 1 else "dmy" if shown.pop() else "mdy"


def _date(cell: Cell, order: DateOrder | None) -> str:
    try:
        return read_date(cell.text, order) or cell.text
    except ValueError as error:
        raise cell.problem(str(error)) from None


def _number_in(text: str) -> str:
    """The digits of a cell that is an amount, whichever its decimal mark."""
    numbers = _NUMBER.findall(text)
    return numbers[0] if len(numbers) == 1 and read_amount(text.replace(numbers[0], "1")) else ""


def _amount(cell: Cell, heading: Heading, marks: set[str]) -> str:
    text = re.sub("[０-９．，]", lambda wide: unicodedata.normalize("NFKC", wide[0]), cell.text)
    text = _NO_CENTS.sub("", text)
    if _EXPONENT.fullmatch(text):
        text = f"{Decimal(text).normalize():f}"
    elif number := _number_in(text):
        if _has_decimal_comma(number, cell, marks):
            text = text.replace(number, re.sub(r"[^\d,]", "", number).replace(",", "."))
        # A longer plain number in groups is more likely a telephone number.
        elif text != number or heading.unit or number.count(" ") < 2:
            text = text.replace(number, re.sub(r"[ \u202f']", "", number))
    amount = read_amount(text)
    if not amount:
        return cell.text
    return text if amount.units else heading.applied_to(text)


def _has_decimal_comma(number: str, cell: Cell, marks: set[str]) -> bool:
    if not _EITHER.fullmatch(number):
        return _DECIMAL_COMMA.fullmatch(number) is not None
    # Excel and JSON have numbers of their own. Semicolons are where commas are decimal marks.
    separator = cell.table.separator
    is_typed = bool(separator) or cell.text != number
    is_suspect = separator == ";" or ("€" in cell.text and "." in number)
    if is_typed and (len(marks) > 1 or (is_suspect and not marks)):
        whole, fraction = re.sub("[.,]", "", number), number.replace(",", ".")
        fraction = fraction.rstrip("0").rstrip(".") if number.endswith("0") else f"{fraction}0"
        raise cell.problem(f"could be {whole} or {fraction}. Write it in one of those ways")
    return is_typed and marks == {","}
