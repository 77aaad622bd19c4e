"""What a cell looks like, which is all that tells a sheet's headers from its rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.sheets.cells import is_date, is_placeholder, number_in
from factmorph.facts.sources.sheets.column_units import read_measure
from factmorph.facts.sources.sheets.sheet_words import WORDS
from factmorph.tables.sheets import Line

FIGURE, PERIOD, FLAG, TEXT = "figure", "period", "flag", "text"
_YEAR = re.compile(
    r"(?:(?:FY|F|Q\d|H\d|Fiscal(?: Year)?) ?)?(?:19|20)\d\d(?:[-–/]\d\d(?:\d\d)?)?"
    r"(?: ?\(\w\))*|FY ?\d\d",
    re.IGNORECASE,
)
_DIGITS_ONLY = re.compile(r"[\W_]*\d[\W\d_]*")


@lru_cache(maxsize=1 << 14)
def kind_of(cell: str) -> str:
    """Empty for a cell without a value. A period, such as a year, can be a heading too."""
    if not cell or is_placeholder(cell):
        return ""
    if cell.lower() in FLAGS:
        return FLAG
    if _YEAR.fullmatch(cell) or is_date(cell):
        return PERIOD
    is_figure = number_in(cell) or _DIGITS_ONLY.fullmatch(cell)
    return FIGURE if is_figure and not ("000" in cell and read_measure(cell).scale) else TEXT


def usual_kinds(lines: Sequence[Line]) -> dict[int, str]:
    """The commonest kind in each column that has a value."""
    counts: dict[int, Counter[str]] = {}
    for line in lines:
        for at, cell in enumerate(line.cells):
            if (kind := kind_of(cell)) and cell.lower() not in WORDS["stand_ins"]:
                counts.setdefault(at, Counter())[kind] += 1
    return {at: kinds.most_common(1)[0][0] for at, kinds in counts.items()}


def has_a_column_for_a_year(headings: Sequence[str]) -> bool:
    """As a financial statement has. It is then the row that says what a number is."""
    return any(map(is_dated, headings[1:]))


def is_dated(text: str) -> bool:
    return re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)|\bFY", text) is not None


def texts_of(cells: Iterable[str]) -> list[str]:
    """The different texts of a row. A merged cell has one, however many columns it covers."""
    return list(dict.fromkeys(filter(None, cells)))


def cell_at(cells: Sequence[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
