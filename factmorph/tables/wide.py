"""Finding the header of a table whose columns may have any names."""

import csv
from collections import Counter
from collections.abc import Sequence
from statistics import median_low
from typing import Any

from factmorph.tables.rows import Layout

WIDE = Layout("rows", required=(), any_columns=True)


def header_index(rows: Sequence[Sequence[Any]]) -> int | None:
    """The first row that is as wide and as full as the usual one. Those above it are titles."""
    filled = [
        [at for at, cell in enumerate(cells, 1) if cell is not None and str(cell).strip()]
        for cells in rows
    ]
    if not (usual := [places for places in filled if len(places) > 1]):
        return None
    width, count = median_low(x[-1] for x in usual), median_low(map(len, usual))
    # The corner cell of a header may be empty.
    fitting = (places and places[-1] >= width and len(places) >= count - 1 for places in filled)
    return next(index for index, fits in enumerate(fitting) if fits)


def separator_of(lines: Sequence[str], separators: str) -> str:
    """The one that cuts the most lines into equally many cells."""

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        return max(((times, width) for width, times in widths.items() if width > 1), default=(0, 0))

    return max(separators, key=evenness)
