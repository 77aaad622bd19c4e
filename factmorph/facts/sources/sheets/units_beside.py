"""Writing into each number the unit that stands elsewhere: in a column, a row's label, a title."""

import re
from collections import Counter
from collections.abc import Sequence

from factmorph.errors import InvalidInput
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    PERIOD,
    has_a_column_for_a_year,
    kind_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import measured, number_in
from factmorph.facts.sources.sheets.column_units import (
    Measure,
    measure_of_title,
    read_measure,
    split_measure,
)
from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.tables.sheets import LEFT_OUT, InFull, Line, Notes
from factmorph.text.amounts import read_amount

_SAMPLE = 200
_SUITS = {"mass": "weights", "length": "lengths", "time": "times", "data": "sizes"}
_PER_UNIT = re.compile(r"(?i)\bper\b|\beps\d?\b|\bcents\b|\bpence\b")
_OF_COUNTS = re.compile(r"(?i)(?:^|(?<=[(,;])|except) ?(\w+) (in (?:thousand|million)s)")
_NO_SUM = re.compile(
    r"(?i)^%|\bpercent|\bratio\b|as a %|^year\b(?! end)|\bin years|\(years|^(?:basic|diluted)\b"
    r"|(?<!\d )\bdays\b"
)
_RATIO = re.compile(
    r"(?i)(?:(?:\bto[ -]|/ ?)(?:(?:adjusted|underlying|total|net) )?"
    r"(?:EBIT[A-Z]*|equity|earnings|capital|assets|sales|revenue)"
    r"|\b(?:interest|dividend) cover(?:age)?|\bleverage|\bgearing|\((?:x|times)\))"
    r"\d?(?: ?\([^()]*\))?$"
)
IN_DOUBT = "Left out the numbers whose scale, unit or sign is in doubt"


def with_unit_columns(
    headings: list[str], rows: list[Line], source: str, notes: Notes
) -> tuple[list[str], list[Line]]:
    """A column of currencies is still asked. One of other units has then said all that it has."""
    figures = [at for at, kind in usual_kinds(rows[:_SAMPLE]).items() if kind in (FIGURE, PERIOD)]
    spent = set()
    for at, heading in enumerate(headings):
        about, is_money = _about(heading)
        cells = [] if about is None else [row.cells[at] for row in rows[:_SAMPLE]]
        dimensions = _dimensions(cells)
        are_codes = is_money and any(re.fullmatch("[A-Z]{3}", cell) for cell in cells)
        if about is None or not (are_codes or dimensions):
            continue
        is_money = is_money or all(_measure(cell).currency for cell in cells)
        named = [
            x for x in figures if about and label_words(split_measure(headings[x])[0]) == about
        ]
        if not named and (not about or says(heading, "prices", "lengths")):
            named = (
                _priced(headings, figures)
                if is_money
                else _sized(headings, figures, at, dimensions)
            )
        for target in named:
            rows = [_with_unit(row, target, at, headings[target], source) for row in rows]
            notes.add(f"{heading!r} gives each {headings[target]!r} its unit")
        spent |= {at} if named and not is_money else set()
    if not spent:
        return headings, rows
    kept = [at for at in range(len(headings)) if at not in spent]
    rows = [row._replace(cells=tuple(row.cells[at] for at in kept)) for row in rows]
    return [headings[at] for at in kept], rows


def _about(heading: str) -> tuple[tuple[str, ...] | None, bool]:
    """The "weight" of "Weight unit", and whether the column is one of currencies."""
    words = label_words(heading)
    for start in range(len(words)):
        ending = " ".join(words[start:])
        if ending in WORDS["unit_columns"] | WORDS["currency_columns"]:
            return words[:start], ending in WORDS["currency_columns"]
    return None, False


def _measure(cell: str) -> Measure:
    if cell in ("m", "B"):
        return Measure(cell)
    spellings = (cell, cell.lower(), cell.upper()) if len(cell) > 1 else (cell,)
    known = next((x for x in map(read_measure, spellings) if x.is_given), None)
    return known or Measure(cell if kind_of(cell) and len(cell) < 20 else "")


def _dimensions(cells: Sequence[str]) -> set[str]:
    """What the units among the cells measure. A firm's units are Sales and Support."""
    amounts = (read_amount(f"1 {_measure(cell).unit}") for cell in set(cells))
    return {amount.scale[0] for amount in amounts if amount and amount.has_known_unit}


def _priced(headings: Sequence[str], figures: Sequence[int]) -> list[int]:
    """Beside a "Price", the "Price (USD)" has been converted. A country's GDP always has."""
    money = [x for x in figures if says(headings[x], "prices", "money")]
    money = [
        x for x in money if not says(headings[x], "counts") and "gdp" not in headings[x].lower()
    ]
    units = {x: split_measure(headings[x])[1] for x in money}
    bare = [x for x in money if not units[x].unit]
    marked = [x for x in money if units[x].currency and says(headings[x], "prices")]
    is_of_countries = "country" in label_words(headings[0])
    return bare or (marked if len(marked) == 1 and not is_of_countries else [])


def _sized(
    headings: Sequence[str], figures: Sequence[int], at: int, dimensions: set[str]
) -> list[int]:
    """The numbers that such a unit suits by their heading, or else those next to it."""
    free = [
        x
        for x in figures
        if says(headings[x], "weights") or not says(headings[x], "prices", "money", "dates")
    ]
    lists = [_SUITS[x] for x in dimensions if x in _SUITS and len(dimensions) == 1]
    suited = [x for x in free if says(headings[x], *lists)]
    if bare := [x for x in suited if not split_measure(headings[x])[1].is_given]:
        return bare
    step = -1 if at - 1 in free else 1
    found = [at + step] if at + step in free else []
    while found and (x := found[-1] + step) in free:
        if not all(says(headings[y], "bounds") for y in (x, found[0])):
            break
        found.append(x)
    return found


def _with_unit(row: Line, target: int, at: int, heading: str, source: str) -> Line:
    own, headed = _measure(row.cells[at]), split_measure(heading)[1]
    has_two = headed.unit and own.unit and not (own.currency or headed.currency)
    if has_two and read_amount(f"1 {own.unit}") != read_amount(f"1 {headed.unit}"):
        raise InvalidInput(
            f"{source}, row {row.number}: the {heading} could be in {headed.unit} or in "
            f"{own.unit}. Take the unit out of the heading, or remove the column of units."
        )
    cell = row.cells[target]
    if headed.scale and not own.scale and type(cell) is not InFull:
        own = own._replace(scale=headed.scale)
    cells = list(row.cells)
    cells[target] = with_measure(cell, own)
    return row._replace(cells=tuple(cells))


def with_measure(cell: str, measure: Measure) -> str:
    measure = measure._replace(scale="") if type(cell) is InFull else measure
    return type(cell)(measured(cell, measure))


def with_general_units(
    headings: Sequence[str], rows: list[Line], titles: Sequence[str], last: Line, notes: Notes
) -> list[Line]:
    """A row's label, its section or a title may say "in millions" for a number.

    `last` is the table's last line, which is not among the rows if it is a total.
    """
    context = _Context(headings, rows, titles, last)
    if not context.has_any:
        return rows
    read = []
    for row in rows:
        cells = [
            context.read(row, at) if at and number_in(x) else x for at, x in enumerate(row.cells)
        ]
        if cells.count(LEFT_OUT) > row.cells.count(LEFT_OUT):
            notes.add(IN_DOUBT, row.number)
        read.append(row._replace(cells=tuple(cells)))
    return read


class _Context:
    """What a table says of its numbers outside their cells. The nearest word holds."""

    def __init__(
        self, headings: Sequence[str], rows: list[Line], titles: Sequence[str], last: Line
    ) -> None:
        self._columns = list(map(split_measure, headings))
        self._is_a_statement = has_a_column_for_a_year(headings)
        cells = [pair for row in rows[:_SAMPLE] for pair in enumerate(row.cells)]
        shares = Counter(at for at, cell in cells if "%" in cell)
        self._of_shares = {at for at, count in shares.items() if 2 * count > len(rows[:_SAMPLE])}
        self._priced = {at for at, cell in cells if _is_price(cell)}
        self._implied = _with_implied_percent(headings, rows[:_SAMPLE], last)
        sums = (x for x in rows[:-1][:_SAMPLE] if not _PER_UNIT.search(f"{x.cells[0]} {x.section}"))
        priced = (x.number for x in sums if any(map(_is_price, x.cells[1:])))
        self._first_sum = next(priced, 0) if self._is_a_statement else 0
        self._general = self._of_counts = Measure()
        for title in titles:
            if (found := _OF_COUNTS.search(title)) and says(found[1], "counts"):
                self._of_counts, title = read_measure(found[2]), title.replace(found[0], "")
            pairs = zip(self._general, measure_of_title(title), strict=True)
            self._general = Measure(*(old or new for old, new in pairs))
        sections = map(measure_of_title, {row.section for row in rows})
        measures = (self._general, self._of_counts, *sections)
        is_scaled = any(x.is_given for x in measures) or any(x.scale for _, x in self._columns)
        self.has_any = self._is_a_statement or is_scaled or bool(self._implied)

    def read(self, row: Line, at: int) -> str:
        cell, headed = row.cells[at], self._columns[at][1]
        if not _is_plain(cell) or (headed.unit and not headed.currency):
            return self._nearest(row, at)
        if at in self._implied and not _measure_in(row.cells[0]).is_given:
            return LEFT_OUT
        read = self._nearest(row, at)
        is_made_a_sum = read != cell and "%" not in read
        if _RATIO.search(row.cells[0]) and (headed.is_given or is_made_a_sum):
            return LEFT_OUT
        above = measure_of_title(row.section).scale and "except" not in row.section.lower()
        return LEFT_OUT if above and read == cell and not headed.scale else read

    def _nearest(self, row: Line, at: int) -> str:
        cell, (name, headed) = row.cells[at], self._columns[at]
        label, section = (row.cells[0], row.section) if self._is_a_statement else ("", "")
        own, above = _measure_in(label), measure_of_title(row.section)
        is_for_each = _PER_UNIT.search(f"{label} {section}")
        if headed.scale:
            # A year's "$m" is not about a row of earnings per share, or of employees.
            is_other = is_for_each or _is_unscaled(label) or (own.is_given and own != headed)
            is_other = is_other or bool(headed.currency and _is_a_count(label))
            return LEFT_OUT if is_other and "%" not in cell else cell
        if at in self._of_shares and len(self._of_shares) < len(self._columns) - 1:
            return cell
        if own.is_given and not headed.is_given and says(name, "changes"):
            return cell if "%" in cell else LEFT_OUT
        if headed.unit == "%" and own.is_given and own.unit != "%":
            return cell if "%" in cell or says(name, "changes") else LEFT_OUT
        if own.scale or (own.unit and not own.currency):
            return with_measure(cell, own)
        cell = with_measure(cell, own)
        if (headed.unit and not headed.currency) or (is_for_each and not above.is_given):
            return cell
        if self._of_counts.scale and _is_a_count(f"{name} {label}", section) and not is_for_each:
            return cell if _is_price(cell) or "%" in cell else with_measure(cell, self._of_counts)
        measure = above if above.is_given else self._general
        is_money = self._is_a_statement or at in self._priced or says(name, "prices", "money")
        if headed.currency:
            measure, is_money = Measure(scale=measure.scale), True
        elif measure.scale and row.number < self._first_sum and _is_plain(cell):
            # Accounts put "$" in the first row of money. Those above it may count something.
            return LEFT_OUT
        return _generally(cell, measure, (name, label), row.section, is_money)


def _with_implied_percent(headings: Sequence[str], rows: list[Line], last: Line) -> set[int]:
    """The columns whose plain numbers may be percent. Accounts write "%" in a few rows only."""
    if not rows:
        return set()
    ends = [x for line in (rows[0], last) for x in line.cells[1:] if number_in(x)]
    is_an_account = has_a_column_for_a_year(headings) or last.number > rows[-1].number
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


def _is_plain(cell: str) -> bool:
    return not re.search(r"[^\d\s.,()−–-]", cell)


def _is_a_count(label: str, section: str = "") -> bool:
    return says(f"{label} {section}", "counts") and not says(label, "money")


def _measure_in(label: str) -> Measure:
    """A label is prose, so only a unit that is set apart counts: not that of "prior years"."""
    measure = split_measure(label)[1]
    return measure if measure.scale or re.search(r"[)\]%]$|\bin \S+$", label) else Measure()


def _is_unscaled(label: str) -> bool:
    words = label_words(re.sub(r"\(.*\)| as of .*", "", label))
    return bool(_NO_SUM.search(label) or _RATIO.search(label) or WORDS["unscaled"] & {*words[-1:]})


def _is_price(cell: str) -> bool:
    amount = read_amount(cell.replace(number_in(cell) or cell, "1").replace("(1)", "1"))
    return bool(amount and amount.is_price)


def _generally(
    cell: str, measure: Measure, labels: tuple[str, str], section: str, is_money: bool
) -> str:
    """What is said of a whole table holds for its sums of money. Of other numbers, it may not."""
    is_plain, text = _is_plain(cell), " ".join(labels)
    if not measure.is_given or not (is_plain or _is_price(cell)):
        return cell
    is_count = is_plain and _is_a_count(text, section)
    is_unscaled = any(map(_is_unscaled, labels))
    if not measure.scale:
        is_other = is_count or (is_unscaled and not says(text, "prices"))
        return with_measure(cell, measure) if is_money and not is_other else cell
    if _PER_UNIT.search(text) or labels[0].lower() in ("note", "notes"):
        return cell
    if is_unscaled:
        return LEFT_OUT if is_money else cell
    return with_measure(cell, measure) if is_money and not is_count else LEFT_OUT
