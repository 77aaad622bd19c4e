"""Keys that can be read in two ways. As in a table's column, the other keys settle them."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from factmorph.records.cases import Case
from factmorph.suites.choices import WAYS, ways_for
from factmorph.suites.entries import Entry
from factmorph.tables.sheets import Stored
from factmorph.text.dates import DateOrder, date_in_words, read_date
from factmorph.text.notations import (
    EITHER_MARK,
    OF_COMMA_COUNTRIES,
    decimal_marks,
    either_way,
    number_in,
    order_shown,
)

_DATE = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d{4}(?: 00:00(?::00)?)?\.?")
_FORMAT_ASKED = re.compile(r"\b(?:(?P<dmy>dd?[-/.]mm?)|(?P<mdy>mm?[-/.]dd?))[-/.]yy", re.IGNORECASE)
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)[ T]00:00:00(?:\.0+)?Z?")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?E\+[01]\d")
_SERIAL = re.compile(r"[2-5]\d{4}")
_ASKS_A_DATE = re.compile(
    r"^when (?:is|was|did|does|will) |\b(?:what|which) (?:is the )?date\b", re.I
)
_BARE = re.compile(r"\d+[.,]\d+")
_LONGEST_VALUE = 80


class _Shown(NamedTuple):
    order: DateOrder | None
    marks: set[str]
    ways: frozenset[str]


class Keys:
    """`keys` reads the file again, which happens only once a key is in doubt."""

    def __init__(
        self, keys: Callable[[], Iterable[tuple[Entry, str]]], order: DateOrder | None
    ) -> None:
        self._keys, self._order = keys, order

    def ways(self) -> frozenset[str]:
        return self._shown.ways

    def settled(self, row: Entry, case: Case) -> Case:
        """Its qid stays that of the row as it was typed."""
        keys = case.right_answers if case.is_free_text and not row.tool.published else ()
        settled = tuple(self._settled(row, key) for key in keys)
        if settled == keys:
            return case
        return case.model_copy(update={"answer": settled[0], "accepted": settled[1:]})

    def _settled(self, row: Entry, key: str) -> str:
        """The key as it was typed, unless a reply's reader could take it the other way."""
        if len(key) > _LONGEST_VALUE:
            return key
        if day := _MIDNIGHT.fullmatch(key):  # As Excel and pandas write a date.
            return day[1]
        if _SERIAL.fullmatch(key) and _ASKS_A_DATE.search(str(row.cells.get("question"))):
            raise row.problem(
                f"the answer {key} looks like a date's serial number. Format the column as dates."
            )
        if _EXPONENT.fullmatch(key):
            return f"{Decimal(key):f}"
        if (date := _DATE.fullmatch(key)) and min(parts := {int(date[1]), int(date[2])}) > 0:
            return self._date(row, key) if len(parts) == 2 and max(parts) <= 12 else key
        number = number_in(key)
        return self._amount(row, key, number) if EITHER_MARK.fullmatch(number) else key

    def _date(self, row: Entry, key: str) -> str:
        asked = _FORMAT_ASKED.search(str(row.cells.get("question")))
        order = ("dmy" if asked["dmy"] else "mdy") if asked else self._order or self._shown.order
        try:
            return date_in_words(read_date(key.removesuffix("."), order) or key)
        except ValueError as error:
            raise row.problem(f"the answer {key!r} {error}.") from None

    def _amount(self, row: Entry, key: str, number: str) -> str:
        # Excel and JSON have numbers of their own. Semicolons are where commas are decimal marks.
        separator = row.header.separator
        if not separator and key == number:
            return key
        is_stored = isinstance(row.cells.get("answer"), Stored)
        marks = {"."} if is_stored else self._shown.marks
        is_euro = "." in number and OF_COMMA_COUNTRIES.search(key)
        if marks == {","}:
            is_whole = "." in number
            return key.replace(number, number.replace(".", "") if is_whole else _decimal(number))
        if marks != {"."} and (is_euro or separator == ";"):
            raise row.problem(f"the answer {key!r} {either_way(number)}.")
        return key.replace(number, _decimal(number)) if is_euro else key

    @cached_property
    def _shown(self) -> _Shown:
        values, ways = set(), WAYS
        for row, key in self._keys():
            ways &= ways_for(row, key)
            # Alone, 1,2 may be a list and 3.11 a version. They say nothing of other keys.
            is_bare = _BARE.fullmatch(key) and row.header.separator != ";"
            if len(key) <= _LONGEST_VALUE and not is_bare:
                values.add(key)
        return _Shown(order_shown(filter(_DATE.fullmatch, values)), decimal_marks(values), ways)


def _decimal(number: str) -> str:
    """With a fourth place, so that it cannot be taken for thousands."""
    return f"{number.replace(',', '.')}0"
