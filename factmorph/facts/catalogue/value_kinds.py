"""What the values of a column are: flags, dates, amounts, counts or text."""

import re
from collections.abc import Callable, Sequence
from typing import Literal

from factmorph.facts.catalogue.schema import FLAGS, Value
from factmorph.text.amounts import read_amount
from factmorph.text.units import units_spelt

Sort = Literal["time", "count", "amount", "text"]
"""What values are to a question. A year is a time, and "5 seats" a count."""

_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01]))?")
_YEAR = re.compile(r"(?<![\d.,$€£])(?:1\d|20)\d\d(?![\d%]|[.,]\d)")
_COUNT = re.compile(r"(?i:unlimited)|\d[\d,]*(?:\.\d+)?\+?(?: [a-z]{3,}s| [mb]illion| thousand)?")
DURATIONS = {unit.dimension for unit in (*units_spelt("day"), *units_spelt("month"))}


def kind_of_value(values: Sequence[str]) -> Value:
    """A few cells such as "on request" do not make a column of prices one of text."""
    if values and all(text.lower() in FLAGS for text in values):
        return "flag"
    if 2 * sum(_DATE.fullmatch(text) is not None for text in values) > len(values):
        return "date"
    if 2 * sum(read_amount(text) is not None for text in values) > len(values):
        return "amount"
    return "text"


def sort_of(values: Sequence[str], value: Value) -> Sort:
    is_all_years = all(_YEAR.fullmatch(text) for text in values if text.isdecimal())
    if value == "date" or (is_all_years and mostly(_tells_a_time, values)):
        return "time"
    if mostly(_is_a_count, values):
        return "count"
    return "amount" if value == "amount" else "text"


def mostly(test: Callable[[str], object], values: Sequence[str]) -> bool:
    return 2 * sum(bool(test(text)) for text in values) > len(values)


def _tells_a_time(text: str) -> bool:
    amount = read_amount(text)
    return bool(_YEAR.search(text)) and text.count(" ") < 6 and not (amount and amount.units)


def _is_a_count(text: str) -> bool:
    amount = read_amount(text)
    return bool(_COUNT.fullmatch(text)) and not (amount and amount.has_known_unit)
