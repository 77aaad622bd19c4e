"""The cells of a wide table, as values. A column's cells explain each other."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.sheets.column_units import Measure, read_measure, split_measure
from factmorph.facts.sources.sheets.headings import Heading, in_words, read_heading
from factmorph.facts.sources.sheets.sheet_words import WORDS, says
from factmorph.records.facts import UNKNOWN
from factmorph.tables.sheets import InFull, Stored
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount
from factmorph.text.dates import DateOrder, read_date
from factmorph.text.notations import (
    DECIMAL_COMMA,
    EITHER_MARK,
    NUMBER,
    OF_COMMA_COUNTRIES,
    decimal_marks,
    either_way,
    order_shown,
)
from factmorph.text.units import CURRENCY

if TYPE_CHECKING:
    from factmorph.facts.sources.sheets.grids import Table

_LAKHS = re.compile(r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?")
_WITH_AN_UNKNOWN_UNIT = re.compile(r"([1-9]\d{0,2}\.\d{3}) ([a-z][^\s\d]{1,5})")
_ASIDE = re.compile(r"\((\d[\d.,]* ?[^\W\d][^()]*)\)")
_IN_BRACKETS = re.compile(
    rf"({CURRENCY})? ?\( ?({CURRENCY})? ?(\d[\d.,]*(?: ?%)?) ?\)( ?%| [a-zA-Z].*)?"
)
_YEAR_IN_BRACKETS = re.compile(r"\((?:1[89]|20)\d\d\)")
_SHORT_SCALE = re.compile(r"(?<=\d) ?(m|M|mn|B|bn)$")
_ROUGH = re.compile(rf"(?:[~<>≈≤≥+]|(?:{CURRENCY})?[\d.,]+ ?[-–]) ?(?:{CURRENCY})?\d[\d.,]*")
_FRACTION = re.compile(r"0?\.\d{3}|1\.000|[01]")
"""A "Win %" of .625 is 62.5%."""
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE][+-]0?\d")
_NO_CENTS = re.compile(r"(?<=\d)[,.][-–]{1,2}(?!\w)")
_HAS_A_MONTH = re.compile(r"[a-z]{3}|\d[-/.] ?\d\d?[-/.] ?\d|^\d{4}-\d\d$|^\d\d?/\d{4}$", re.I)
_NAMES_A_DATE = re.compile(
    r"\b(?:date|released?|launch(?:ed)?|since|until|expir\w+|born|founded)\b"
)
_SERIAL = re.compile(r"[2-6]\d{4}(?:\.\d+)?")
_SHORT_YEAR = re.compile(r"\d\d?/\d\d?/\d\d")
_SEASON = re.compile(r"(\d{4})-(\d\d)")
_AROUND_A_WORD = re.compile(r'^[$€£(\["“]|[)\]*?"”]+$| \(.*\)$')
_CODE = re.compile(r"[A-Z]{2,5}")
"""Only beside such a code is NA one: North America, or Namibia."""
_WIDE = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_DASHES = re.compile(r"[$€£¥]?[-‐‑‒–—―−_.;…?#\[\]() ]+%?|\[\d{1,3}\]|[*†‡]")


class Cell(NamedTuple):
    row: int
    text: str


class ColumnValues(NamedTuple):
    heading: Heading
    """The column's name in words, and the unit that it gave to the values."""
    values: list[tuple[str, ...]]
    """Those of each row: none for a blank, `UNKNOWN` for TBD, several where `|` joins them."""


class _Unclear(Exception):
    def __init__(self, cell: Cell, complaint: str) -> None:
        self.cell, self.complaint = cell, complaint


@lru_cache(maxsize=1 << 14)
def is_placeholder(text: str) -> bool:
    """Whether the cell stands for a value that is not given, as TBD and "-" do."""
    if text in ("Nan", "Nat"):  # Names, unlike NaN and NaT.
        return False
    spellings = text.lower(), _AROUND_A_WORD.sub("", text.lower()) if len(text) < 80 else ""
    return not WORDS["placeholders"].isdisjoint(spellings) or bool(_DASHES.fullmatch(text))


def parts_of(cell: str) -> list[str]:
    """The texts that `|` joins in a cell, without placeholders such as TBD."""
    return [part for part in _parts(cell) if not is_placeholder(part)]


def _parts(cell: str) -> list[str]:
    parts = [part.strip() for part in cell.split("|")] if "|" in cell else [cell]
    return [part for part in parts if part and part.lower() != "none"]


def is_value(text: str) -> bool:
    """Whether the text cannot be a name. A whole number can be a code, or a year."""
    return is_date(text) or bool(read_amount(text) and not text.isdecimal())


@lru_cache(maxsize=1 << 14)
def number_in(text: str) -> str:
    """The digits of a cell that is an amount, whichever its decimal mark and its minus sign."""
    numbers = NUMBER.findall(text) if len(text) < 80 else []
    is_amount = len(numbers) == 1 and read_amount(_signed(text.replace(numbers[0], "1")))
    return numbers[0] if is_amount else ""


@lru_cache(maxsize=1 << 14)
def is_date(text: str) -> bool:
    if not re.search(r"\d\d", text) or not _HAS_A_MONTH.search(text):
        return False
    for order in ("dmy", "mdy"):
        with suppress(ValueError):
            return read_date(text, order) is not None
    return _SHORT_YEAR.fullmatch(text) is not None


class ValueReader:
    """Reads a table's columns. Only one that is asked for can be refused."""

    def __init__(self, table: "Table", order: DateOrder | None = None) -> None:
        self._table, self._order = table, order
        self.unsigned: set[int] = set()
        """The rows that had a number left out, since its brackets may or may not be a minus."""

    def column(self, at: int) -> ColumnValues:
        table, written = self._table, self._table.headings[at]
        parts = [Cell(row, x) for row, text in enumerate(table.column(at)) for x in _parts(text)]
        cells = [cell for cell in parts if not is_placeholder(cell.text)]
        if not any(_CODE.fullmatch(cell.text) and cell.text != "NA" for cell in cells):
            cells = [cell for cell in cells if cell.text != "NA"]
        heading = read_heading(written)
        if not any(c.text[:1].isdecimal() or number_in(c.text) for c in cells[:100]):
            heading = Heading(in_words(written))
        others = [cell for cell in cells if not _is_no_number(cell.text)]
        if len(others) < len(cells) and _are_mostly_values(others):
            cells = others
        fractions = [cell.text for cell in cells if _FRACTION.fullmatch(cell.text)]
        if heading.unit == "%" and len(fractions) == len(cells) and "." in "".join(fractions):
            heading = Heading(in_words(written))
        try:
            read = dict(zip(cells, self._values(cells, written, heading), strict=True))
        except _Unclear as unclear:
            what = f"the {written} {clipped(unclear.cell.text, 60)!r} {unclear.complaint}."
            raise table.problem(table.rows[unclear.cell.row], what) from None
        values: list[tuple[str, ...]] = [()] * len(table.rows)
        for cell in parts:
            values[cell.row] += (read.get(cell, UNKNOWN),)
        return ColumnValues(heading, values)

    def _values(self, cells: Sequence[Cell], written: str, heading: Heading) -> list[str]:
        """Each cell as a fact base stores it: yes or no, an ISO date, an amount, or as it is."""
        if all(cell.text.lower() in FLAGS for cell in cells):
            return [FLAGS[cell.text.lower()] for cell in cells]
        if _are_seasons(cells):
            return [_SEASON.sub(r"\1–\2", cell.text) for cell in cells]
        if 2 * sum(is_date(cell.text) for cell in cells) > len(cells):
            order = self._order or order_shown(cell.text for cell in cells)
            return [_date(cell, order) if is_date(cell.text) else cell.text for cell in cells]
        is_dated = _NAMES_A_DATE.search(heading.name)
        if is_dated and all(_SERIAL.fullmatch(cell.text) for cell in cells):
            raise _Unclear(
                cells[0], "looks like a date's serial number. Format the column as dates"
            )
        amounts = _Amounts(cells, written, bool(heading.unit or heading.scale), self)
        return _in_one_case(list(map(amounts.read, cells)))

    @cached_property
    def _texts(self) -> set[str]:
        return {x for row in self._table.rows for x in row.cells if not isinstance(x, Stored)}

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks of the whole table. A bare "1,2" may be a list, and shows none."""
        is_sure = self.separator == ";"
        return _marks(x for x in self._texts if is_sure or not re.fullmatch(r"[1-9]\d?,\d", x))

    @cached_property
    def has_a_comma_in_an_aside(self) -> bool:
        """Whether a cell such as "18 PS (13,2 kW)" shows a decimal comma."""
        return "," in _marks(aside for text in self._texts for aside in _ASIDE.findall(text))

    @cached_property
    def is_an_account(self) -> bool:
        """Whether brackets make a number negative here. Elsewhere "(3)" is a seed or an aside."""
        return any(re.search(r"^[$€£¥]|^\(\d+[.,]\d+%?\)|\d million$", x) for x in self._texts)

    @property
    def separator(self) -> str:
        return self._table.separator


class _Amounts:
    """Reads the numbers of one column."""

    def __init__(
        self, cells: Sequence[Cell], heading: str, is_measured: bool, table: ValueReader
    ) -> None:
        self._heading, self._table = heading, table
        self._name, self._measure = split_measure(heading) if is_measured else (heading, Measure())
        texts = {cell.text for cell in cells if not isinstance(cell.text, Stored)}
        self._marks = _marks(texts)
        self._is_of_numbers = 2 * sum(bool(number_in(cell.text)) for cell in cells) > len(cells)
        self._is_a_quantity = self._measure.is_given or says(heading, "money", "prices")
        self._is_a_quantity |= any(re.fullmatch(r"[1-9]\d{0,2} \d{3}", text) for text in texts)
        # 1.299 beside 799 is either a six-hundredth of it, or the next price up.
        self._has_hundreds = any(re.fullmatch(r"[1-9]\d\d", number_in(c.text)) for c in cells)

    def read(self, cell: Cell) -> str:
        if not any(map(str.isdecimal, cell.text)):
            return cell.text
        text = _NO_CENTS.sub("", cell.text.translate(_WIDE))
        if _EXPONENT.fullmatch(text):
            text = without_exponent(text)
        elif (number := number_in(text)) and ("(" not in text or self._is_negative(text)):
            text = _signed(text.replace(number, self._digits(number, cell)))
        elif self._may_be_negative(text):
            self._table.unsigned.add(cell.row)
            return UNKNOWN
        elif found := _WITH_AN_UNKNOWN_UNIT.fullmatch(text):
            return f"{self._digits(found[1], cell)} {found[2]}"
        if (short := _SHORT_SCALE.search(text)) and not text.startswith(tuple("$€£¥")):
            scale = read_measure(short[1], self._name).scale
            text = f"{text[: short.start()]} {scale}" if scale else text
        measure = self._measure._replace(scale="") if type(cell.text) is InFull else self._measure
        if not (amount := read_amount(text)):
            if not measure.scale:
                return cell.text
            # "About 12" under "in millions" would be a key without its scale.
            return f"{text} {measure.scale}" if _ROUGH.fullmatch(text) else UNKNOWN
        if not amount.units and measure.doubt:
            raise _Unclear(cell, f"could be in {measure.doubt}. Write the word in the heading")
        return _in_full(measured(text, measure))

    @property
    def _is_money(self) -> bool:
        return self._is_of_numbers and (self._measure.is_given or self._table.is_an_account)

    def _is_negative(self, text: str) -> bool:
        return self._is_money and not _YEAR_IN_BRACKETS.fullmatch(text)

    def _may_be_negative(self, text: str) -> bool:
        """A reply of "15" would pass for the key "(15)"."""
        if _YEAR_IN_BRACKETS.fullmatch(text) and not self._is_money:
            return False
        is_bracketed = _IN_BRACKETS.fullmatch(text) and number_in(text)
        return bool(is_bracketed) and not says(self._heading, "ranks", "dates")

    def _digits(self, number: str, cell: Cell) -> str:
        if isinstance(cell.text, Stored):
            return number
        if _LAKHS.fullmatch(number):
            return number.replace(",", "")
        if self._has_decimal_comma(number, cell):
            return re.sub(r"[^\d,]", "", number).replace(",", ".")
        # A longer plain number in groups is more likely a telephone number.
        is_grouped = cell.text != number or self._is_a_quantity or number.count(" ") < 2
        return re.sub(r"[ \u202f'’]", "", number) if is_grouped else number

    def _has_decimal_comma(self, number: str, cell: Cell) -> bool:
        if not EITHER_MARK.fullmatch(number):
            return DECIMAL_COMMA.fullmatch(number) is not None
        marks, has_dot = self._marks or self._table.marks, "." in number
        if has_dot and not self._marks and self._table.has_a_comma_in_an_aside:
            marks = marks | {","}
        # Semicolons are where commas are decimal marks.
        is_suspect = self._table.separator == ";" or (
            has_dot and OF_COMMA_COUNTRIES.search(f"{cell.text} {self._heading}")
        )
        is_a_fraction = has_dot != (marks == {","})
        is_out_of_line = is_a_fraction and self._has_hundreds and not self._marks
        if len(marks) > 1 or (is_suspect and not marks) or is_out_of_line:
            raise _Unclear(cell, either_way(number))
        return marks == {","}


def without_exponent(text: str) -> str:
    return f"{Decimal(text).normalize():f}" if _EXPONENT.fullmatch(text) else text


def measured(text: str, measure: Measure) -> str:
    """The amount with the unit and the scale that it does not have itself."""
    if not measure.is_given or not (number := number_in(text)):
        return text
    before, _, after = _signed(text).partition(number)
    if not (amount := read_amount(f"{before}1{after}")):
        return text
    if abs(amount.number) != 1:
        measure = measure._replace(scale="")
    if not amount.units:
        return measure.applied_to(_signed(text))
    takes_scale = amount.is_price or (amount.scale[0] != "share" and not measure.currency)
    return f"{before}{number} {measure.scale}{after}" if measure.scale and takes_scale else text


def _signed(text: str) -> str:
    """With a plain minus sign, where accountants and typesetters write another."""
    if found := _IN_BRACKETS.fullmatch(text):
        return f"-{found[1] or found[2] or ''}{found[3]}{found[4] or ''}"
    return re.sub(r"^(\W{0,2}?)[−–] ?(?=\W?\d)", r"\1-", text)


def _in_full(text: str) -> str:
    """ "3 thousand" as anyone would write it."""
    found = re.search(r"(\d[\d,.]*) thousand\b", text)
    if not found:
        return text
    number = (Decimal(found[1].replace(",", "")) * 1000).normalize()
    return text.replace(found[0], f"{number:,f}")


def _are_mostly_values(cells: Sequence[Cell]) -> bool:
    return 2 * sum(bool(number_in(c.text) or is_date(c.text)) for c in cells) > len(cells)


def _is_no_number(text: str) -> bool:
    return text.lower() in WORDS["placeholders_among_numbers"] or not text.strip("*†‡$€£% ")


def _marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some number among the texts has beyond doubt."""
    return decimal_marks(number_in(text) for text in texts if "," in text or "." in text)


def _in_one_case(values: list[str]) -> list[str]:
    """In one column, "Blue" and "blue" are one value. "5 mW" and "5 MW", or Co and CO, are not."""
    usual = {text.casefold(): text for text, _ in reversed(Counter(sorted(values)).most_common())}
    return [
        text if len(text) < 3 or read_amount(text) else usual[text.casefold()] for text in values
    ]


def _are_seasons(cells: Sequence[Cell]) -> bool:
    """2008-09 is no September where each such cell joins a year to one that follows it."""
    pairs = {(int(x[1]) % 100, int(x[2])) for c in cells if (x := _SEASON.fullmatch(c.text))}
    has_no_month = any(last > 12 or not last for _, last in pairs)
    follow = all((last - first) % 100 == 1 for first, last in pairs)
    return has_no_month or (follow and len(pairs) > 1)


def _date(cell: Cell, order: DateOrder | None) -> str:
    try:
        return read_date(cell.text, order) or cell.text
    except ValueError as error:
        raise _Unclear(cell, str(error)) from None
