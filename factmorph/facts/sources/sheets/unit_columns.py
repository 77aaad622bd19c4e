"""Writing into each number the unit or currency that another column of its row gives."""

import re
from collections.abc import Sequence

from factmorph.errors import InvalidInput
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    PERIOD,
    kind_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import measured
from factmorph.facts.sources.sheets.column_units import (
    Measure,
    read_measure,
    split_measure,
)
from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.tables.sheets import InFull, Line, Notes
from factmorph.text.amounts import read_amount

_SAMPLE = 200
_SUITS = {"mass": "weights", "length": "lengths", "time": "times", "data": "sizes"}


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
