"""Writing into each number the unit and scale that its row's label, its section or a title gives.

"In millions" is seldom about all of a table: ratios, counts and amounts per share stand among its
sums. So a number takes the scale only on evidence that it is a sum of money, and is otherwise
left out.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from factmorph.facts.catalogue.heading_words import head_of
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    PERIOD,
    TEXT,
    is_dated,
    kind_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import number_in, without_exponent
from factmorph.facts.sources.sheets.column_units import Measure, measure_of_title, split_measure
from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.facts.sources.sheets.sums import roughly, sums_in
from factmorph.facts.sources.sheets.unit_columns import with_measure
from factmorph.tables.sheets import LEFT_OUT, Line, Notes
from factmorph.text.amounts import read_amount

IN_DOUBT = "Left out the numbers whose scale, unit or sign is in doubt"

_SAMPLE = 200
_PER_SHARE = re.compile(r"(?i)\bper (?:\w+ )?share\b|\beps\b")
_CENTS = re.compile(r"(?<![\d,])\d{1,3}\.\d\d(?!\d)")
_OF_COUNTS = re.compile(r"(?i)(?:^|(?<=[(,;])|except) ?(\w+) in (?:thousand|million)s")
_RATIO = re.compile(
    r"(?i)(?:\bto[ -]|/ ?)(?:\w+ )?(?:EBIT[A-Z]*|equity|earnings|capital|assets|sales|revenue)"
    r"\d?(?: ?\([^()]*\))?$"
)


def with_scales(
    headings: Sequence[str],
    rows: list[Line],
    titles: Sequence[str],
    body: Sequence[Line],
    notes: Notes,
    *,
    by_row: bool,
) -> list[Line]:
    """The rows, with `LEFT_OUT` for each number in doubt. A heading's own measure is not written.

    `body` is the rows with their totals. With `by_row` a row's label says what is measured, as in
    a financial statement. Otherwise the rows are things, and only the headings say it.
    """
    kinds = usual_kinds(rows[:_SAMPLE])
    texts = (at for at, kind in kinds.items() if kind == TEXT)
    front = min(texts, default=0) if by_row and kinds.get(0) == FIGURE else 0

    def swapped(line: Line) -> Line:
        """With the column of labels in front, or back in its place."""
        cells = list(line.cells)
        cells[0], cells[front] = cells[front], cells[0]
        return line._replace(cells=tuple(cells)) if front else line

    labelled, names = list(map(swapped, rows)), swapped(Line(0, tuple(headings))).cells
    numbers = _Numbers(names, labelled, titles, list(map(swapped, body)), by_row=by_row)
    if not numbers.need_reading:
        return rows
    # A rank or a code before the labels is no amount.
    skipped = {0} if is_dated(headings[0]) else {0, front}
    read = []
    for line in labelled:
        label, *values = line.cells
        row = line._replace(cells=(label, *map(without_exponent, values)))
        cells = [
            numbers.read(row, at) if at not in skipped and number_in(x) else x
            for at, x in enumerate(row.cells)
        ]
        if cells.count(LEFT_OUT) > row.cells.count(LEFT_OUT):
            notes.add(IN_DOUBT, row.number)
        read.append(swapped(row._replace(cells=tuple(cells))))
    return read


class _Numbers:
    """What a table says of its numbers outside their cells."""

    def __init__(
        self,
        headings: Sequence[str],
        rows: list[Line],
        titles: Sequence[str],
        body: Sequence[Line],
        *,
        by_row: bool,
    ) -> None:
        self._columns = list(map(split_measure, headings))
        self._rows, self._body, self._by_row = rows[:_SAMPLE], body, by_row
        cells = (pair for row in self._rows for pair in enumerate(row.cells))
        self._priced = {at for at, cell in cells if _is_price(cell)}
        self._of_percent = _with_implied_percent(headings, self._rows, body, by_row=by_row)
        self._general = Measure()
        for title in titles:
            pairs = zip(self._general, measure_of_title(_without_counts(title)), strict=True)
            self._general = Measure(*(old or new for old, new in pairs))
        said = [*map(measure_of_title, {*titles, *(row.section for row in rows)})]
        self._has_a_scale = any(x.scale for x in said)
        self.need_reading = (
            by_row
            or bool(self._of_percent)
            or any(x.is_given for x in said)
            or any(x.scale for _, x in self._columns)
        )

    def read(self, row: Line, at: int) -> str:
        cell, (name, headed) = row.cells[at], self._columns[at]
        own = _measure_in(row.cells[0]) if self._by_row else Measure()
        if not (is_plain(cell) or _is_price(cell)):
            return cell
        if own.is_given:
            if says(name, "changes"):
                return cell if headed.unit == "%" != own.unit else LEFT_OUT
            return self._by_its_label(cell, own, headed)
        if headed.unit and not headed.currency:
            return cell
        if at in self._of_percent and is_plain(cell):
            return LEFT_OUT
        above = measure_of_title(row.section)
        measure = above if above.is_given else self._general
        if headed.currency:
            measure = Measure(scale=measure.scale)
        if headed.scale or (headed.currency and not self._has_a_scale):
            return cell if self._takes_its_heading(row, at) else LEFT_OUT
        if not self._has_a_scale:
            is_money = self._by_row or self._holds_money(at)
            is_other = not says(name, "prices") and _is_no_sum(f"{name} {self._label(row)}")
            return with_measure(cell, measure) if is_money and not is_other else cell
        if self._is_never_scaled(row, at):
            return cell
        is_scaled = measure.scale and self._is_a_sum(row, at)
        return with_measure(cell, measure) if is_scaled else LEFT_OUT

    def _label(self, row: Line) -> str:
        return f"{row.section} {row.cells[0]}" if self._by_row else ""

    def _by_its_label(self, cell: str, own: Measure, headed: Measure) -> str:
        """Under "in thousands", years are still years, but tonnes may be thousands of tonnes."""
        if headed.is_given:
            return cell if own == headed else LEFT_OUT
        is_whole = own.scale or says(own.unit, "whole_units") or not self._has_a_scale
        return with_measure(cell, own) if is_whole else LEFT_OUT

    def _takes_its_heading(self, row: Line, at: int) -> bool:
        if not self._by_row:
            return not _RATIO.search(row.cells[0])
        headed = self._columns[at][1]
        if headed.currency and headed.scale:
            return self._is_in_sums(row, at)
        return not _is_a_rate(self._label(row)) and not (headed.currency and _counts(row.cells[0]))

    def _is_never_scaled(self, row: Line, at: int) -> bool:
        cell, name = row.cells[at], self._columns[at][0]
        if is_per_share(cell, f"{name} {self._label(row)}"):
            return True
        is_a_year = (says(name, "dates") or "founded" in label_words(name)) and kind_of(
            cell
        ) == PERIOD
        is_other = _ends_in(name, "never_scaled") or (is_a_year and at not in self._priced)
        return not self._by_row and is_plain(cell) and is_other

    def _holds_money(self, at: int) -> bool:
        name, headed = self._columns[at]
        return at in self._priced or bool(headed.currency) or says(name, "prices", "money")

    def _is_a_sum(self, row: Line, at: int) -> bool:
        name = self._columns[at][0]
        if _is_no_sum(name):
            return False
        if not self._by_row:
            return self._holds_money(at) and not _RATIO.search(row.cells[0])
        # Sums in thousands or millions seldom have two decimals. Prices do.
        is_fit = (self._holds_money(at) or is_dated(name)) and not _CENTS.search(row.cells[at])
        return is_fit and self._is_in_sums(row, at)

    def _is_in_sums(self, row: Line, at: int) -> bool:
        """Whether the row is one of money: by its label, by adding up, or like all the others."""
        if _is_no_sum(row.section):
            return False
        if row.number in self._rows_of_money:
            return True
        return at in self._breakdowns

    @cached_property
    def _rows_of_money(self) -> set[int]:
        lines = [x for x in self._body if not _is_no_sum(x.cells[0])]
        named = {x.number for x in lines if _ends_in(x.cells[0], "sums")}
        priced = {x.number for x in lines if any(map(_is_price, x.cells[1:]))}
        unsuspected = {x.number for x in lines}
        groups = [{*each.terms, each.total} for each in sums_in(self._body)]
        is_headed = self._general.currency or any(x.currency for _, x in self._columns)
        # A total may be a term of a later sum, so the evidence goes down the table and up again.
        for group in (*groups, *reversed(groups)):
            if group & (named | priced) or (is_headed and group <= unsuspected):
                named |= group
        return named

    @cached_property
    def _breakdowns(self) -> set[int]:
        """The columns in which all rows measure the same, since they are regions or the like."""
        rows = [row for row in self._rows if any(map(kind_of, row.cells[1:]))]
        if any(map(_names_a_measure, rows)):
            return set()
        columns = (list(filter(number_in, x)) for x in zip(*(r.cells for r in rows), strict=True))
        # Accounts put "$" in the first row of money. Those above it may count something.
        return {
            at
            for at, cells in enumerate(columns)
            if len({*map(_decimals, cells)}) == 1
            and (at not in self._priced or _is_price(cells[0]))
        }


def _names_a_measure(row: Line) -> bool:
    label, *cells = row.cells
    is_worded = says(label, "sums", "money", "prices", "counts", "rates", "times", "lengths")
    is_in_percent = all("%" in cell for cell in cells if kind_of(cell))
    return is_worded or is_in_percent or _measure_in(label).is_given


def _with_implied_percent(
    headings: Sequence[str], rows: list[Line], body: Sequence[Line], *, by_row: bool
) -> set[int]:
    """The columns whose plain numbers may be percent. Accounts write "%" in a few rows only."""
    if not rows:
        return set()
    ends = [x for line in (rows[0], body[-1]) for x in line.cells[1:] if number_in(x)]
    is_an_account = by_row or body[-1].number > rows[-1].number
    if is_an_account and ends and all("%" in cell for cell in ends):
        return set(range(1, len(headings)))
    # Beside a margin of 45% and 44%, a change of "1" says nothing about the years' columns.
    sums = [x for x in rows if 2 * "".join(x.cells[1:]).count("%") <= _figures_in(x)]
    return {
        at
        for at, heading in enumerate(headings)
        if (is_an_account or says(heading, "changes")) and any("%" in x.cells[at] for x in sums)
    }


def _figures_in(row: Line) -> int:
    return sum(bool(number_in(cell)) for cell in row.cells[1:])


def _without_counts(title: str) -> str:
    """ "Shares in thousands" says nothing of money."""
    return _OF_COUNTS.sub(lambda found: "" if says(found[1], "counts") else found[0], title)


def _measure_in(label: str) -> Measure:
    """A label is prose, so only a unit that is set apart counts: not that of "prior years"."""
    measure = split_measure(label)[1]
    return measure if measure.scale or re.search(r"[)\]%]$|\bin \S+$", label) else Measure()


def _ends_in(label: str, words: str) -> bool:
    """Whether its main noun is in the list: that of "Cost of sales" is, not "Sales offices"."""
    head = head_of(re.sub(r"\([^()]*\)|,.*", "", label).lower())
    return not WORDS[words].isdisjoint(label_words(head)[-1:])


def _is_a_rate(label: str) -> bool:
    return says(label, "rates") or bool(_RATIO.search(label))


def _counts(label: str) -> bool:
    return says(label, "counts") and not _ends_in(label, "sums")


def _is_no_sum(label: str) -> bool:
    label = re.sub(r"(?i)\bexcept\b[^()]*", "", label)
    return _is_a_rate(label) or _counts(label)


def is_per_share(cell: str, label: str) -> bool:
    return bool(_PER_SHARE.search(label) and _CENTS.search(cell)) and _is_price(cell)


def _decimals(cell: str) -> int:
    return max(0, -int(roughly(cell).as_tuple().exponent))


def is_plain(cell: str) -> bool:
    """Whether it is a number with no currency, unit or percent."""
    return not re.search(r"[^\d\s.,()−–-]", cell)


def _is_price(cell: str) -> bool:
    amount = read_amount(cell.replace(number_in(cell) or cell, "1").replace("(1)", "1"))
    return bool(amount and amount.is_price)
