"""Columns of yes and no, as ticks, crosses, words or digits."""

import re
from collections import Counter
from dataclasses import replace

from factmorph.facts.catalogue.heading_words import is_plural
from factmorph.facts.catalogue.phrasing import says_yes_or_no
from factmorph.facts.catalogue.schema import FLAGS, NO, YES
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.headings import read_heading
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.column_roles import key_of
from factmorph.records.facts import UNKNOWN

_SYMBOLS = {**dict.fromkeys("✓✔✅☑🗸√●•", YES), **dict.fromkeys("✗✘❌✖✕☒🚫", NO)}
_MARKS = FLAGS | _SYMBOLS | {"included": YES, "not included": NO}
_CROSSES = {"x", "×"}
"""Either a tick or its opposite."""
_DIGITS = {"1": YES, "0": NO, "1.0": YES, "0.0": NO}
_LETTERS = {"t": "true", "f": "false"}
_ENOUGH_ONES = 5
"""So many with no 2 among them are hardly counts. Zeros show nothing: a rare count has many."""


class Unclear(Exception):
    """A column's marks could be read in two ways. The message names them."""

    def __init__(self, ways: str, row: int = 0) -> None:
        super().__init__(ways)
        self.row = row


def is_mark(cell: str) -> bool:
    return _mark(cell) in _MARKS or _mark(cell) in _CROSSES


def is_symbol(cell: str) -> bool:
    return _mark(cell) in _SYMBOLS


def with_true_and_false(table: Table) -> Table:
    """Spells out the t and f that PostgreSQL and R write. One alone may be tonnes, or female."""

    def has_flags(at: int) -> bool:
        cells = set(table.column(at))
        marks = {_mark(x) for x in cells if parts_of(x)} if len(cells) < 10 else set()
        if not marks or not marks <= _LETTERS.keys():
            return False
        heading = table.headings[at]
        return len(marks) > 1 or heading.endswith("?") or says_yes_or_no(key_of(heading))

    columns = set(filter(has_flags, range(len(table.headings))))

    def spelt(cells: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            _LETTERS.get(_mark(x), x) if at in columns else x for at, x in enumerate(cells)
        )

    rows = (row._replace(cells=spelt(row.cells)) for row in table.rows)
    return replace(table, rows=tuple(rows)) if columns else table


class Ticks:
    """Reads a table's columns of yes and no. What an X means in one, it means in all."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._marks = [
            Counter(_mark(cell) for cell in table.column(at) if parts_of(cell))
            for at in range(len(table.headings))
        ]
        beside_crosses = {
            _MARKS.get(mark)
            for marks in self._marks
            if _CROSSES & marks.keys() and _are_flags(marks)
            for mark in marks
        }
        self._cross = NO if YES in beside_crosses else YES
        self._symbols = {_SYMBOLS.get(mark) for marks in self._marks for mark in marks} - {None}

    def column(self, at: int, *, is_declared: bool = False) -> list[tuple[str, ...]] | None:
        """None for another kind of column. A blank is unknown: it may not have been filled in."""
        marks, meanings = self._marks[at], dict(_MARKS)
        if _are_flags(marks):
            meanings |= dict.fromkeys(_CROSSES, self._cross_in(at))
        elif is_declared or self._digits_are_flags(at):
            meanings |= _DIGITS
        else:
            return None
        return [(meanings.get(_mark(cell), UNKNOWN),) for cell in self._table.column(at)]

    def _cross_in(self, at: int) -> str:
        """Beside a yes it is a no, and beside a no or a blank a yes."""
        marks = self._marks[at]
        beside = {_MARKS.get(mark) for mark in marks} - {None}
        if len(beside) == 1:
            return NO if YES in beside else YES
        # Where another column has ticks, only another sign for no shows that X is a tick too.
        is_doubtful = (self._cross == YES and self._symbols == {YES}) or marks.keys() >= _CROSSES
        if not _CROSSES.isdisjoint(marks) and (beside or is_doubtful):
            cells = map(_mark, self._table.column(at))
            row = next(row for row, mark in enumerate(cells) if mark in _CROSSES)
            raise Unclear("an X that could be yes or no", row)
        return NO if "×" in marks else self._cross

    def _digits_are_flags(self, at: int) -> bool:
        marks, heading = self._marks[at], self._table.headings[at]
        others = [mark for mark in marks if mark not in _DIGITS]
        key, read = key_of(heading), read_heading(heading)
        if len(others) == len(marks) or read.unit or any(re.search(r"\d", x) for x in others):
            return False
        if heading.endswith("?"):
            return True
        if key in vocabulary.COUNTS or not re.search("[a-z]{2}", key):
            return False
        # "Seats included: 1" and "In stock: 0, 1" differ in the noun.
        if says_yes_or_no(key) and not (is_plural(key) and key.endswith("included")):
            return True
        is_counted = is_plural(key) or vocabulary.COUNTS.intersection(key.split())
        if is_counted or others or len(marks) == 1:
            return False
        if key in vocabulary.FEATURES:
            return True
        if any(map(self._is_a_tally, (at - 1, at + 1))):
            return False
        if marks["1"] + marks["1.0"] < _ENOUGH_ONES and not any(map(_are_flags, self._marks)):
            raise Unclear("0 and 1 that could be numbers, or no and yes")
        return True

    def _is_a_tally(self, at: int) -> bool:
        """Small counts under a heading that does not say so, such as a player's in each cup."""
        marks = self._marks[at] if 0 <= at < len(self._marks) else Counter()
        is_small = all(mark.isdecimal() and len(mark) < 3 for mark in marks)
        if not is_small or "0" not in marks or marks.keys() <= _DIGITS.keys():
            return False
        key = key_of(self._table.headings[at])
        return not is_plural(key) and vocabulary.COUNTS.isdisjoint(key.split())


def _mark(cell: str) -> str:
    return cell.replace("\ufe0f", "").strip().lower()


def _are_flags(marks: Counter[str]) -> bool:
    """Some cells may say "partly". A letter among other texts is a grade, a size or a symbol."""
    if all(map(is_mark, marks)):
        return bool(marks)
    plain = (
        count for mark, count in marks.items() if is_mark(mark) and mark not in ("y", "n", "x")
    )
    has_amounts = any(mark[:1].isdecimal() for mark in marks)
    return 2 * sum(plain) > marks.total() and not has_amounts
