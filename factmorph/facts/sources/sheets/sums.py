"""Finding the rows of a table that add up. Those are of one kind, with one unit and scale."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from factmorph.facts.sources.sheets.cell_kinds import cell_at
from factmorph.facts.sources.sheets.cells import number_in
from factmorph.tables.sheets import Line

_MOST_ROWS = 200
_MOST_TERMS = 40


class Sum(NamedTuple):
    """Rows, by their numbers."""

    terms: tuple[int, ...]
    total: int


def sums_in(lines: Sequence[Line]) -> list[Sum]:
    """Small numbers add up by chance, so their total counts only if it holds in two columns."""
    lines = lines[:_MOST_ROWS]
    width = max((len(line.cells) for line in lines), default=0)
    found = [
        pair
        for at in range(1, width)
        for is_percent in (False, True)
        for pair in _in_column(
            [x for x in lines if ("%" in cell_at(x.cells, at)) == is_percent], at
        )
    ]
    columns = Counter(each.total for each, _ in found)
    return [x for x, value in found if columns[x.total] > 1 or len(value.as_tuple().digits) > 2]


def _in_column(lines: Sequence[Line], at: int) -> Iterator[tuple[Sum, Decimal]]:
    """A total adds the rows above it, or takes them from the first. It then stands for them."""
    pending: list[tuple[int, Decimal]] = []
    for line in lines:
        if not (value := roughly(cell_at(line.cells, at))):
            continue
        rest = Decimal(0)
        for count, (_, first) in enumerate(reversed(pending[-_MOST_TERMS:]), 1):
            if count > 1 and value in (first + rest, first - rest):
                yield Sum(tuple(number for number, _ in pending[-count:]), line.number), value
                del pending[-count:]
                break
            rest += first
        pending.append((line.number, value))


def roughly(cell: str) -> Decimal:
    """Whichever the decimal mark, the last group of digits is a fraction unless it has three."""
    *groups, last = re.split(r"\D", number_in(cell) or "0")
    digits = f"{''.join(groups)}{'.' * (bool(groups) and len(last) != 3)}{last}"
    return Decimal(digits) * (-1 if re.match(r"\W*[-(−]", cell) else 1)
