"""Amounts and dates as places on a scale."""

from decimal import Decimal
from typing import NamedTuple

from factmorph.facts.catalogue.schema import Value
from factmorph.text.amounts import read_amount
from factmorph.text.dates import month_and_day_of, read_date, year_of


class Measure(NamedTuple):
    scale: tuple[str, ...]
    low: Decimal
    high: Decimal
    """A date known only to the month lies somewhere between its first day and its last."""


def measure(text: str, value: Value) -> Measure | None:
    """None for a cell such as "on request", which can be compared with nothing."""
    if value == "amount":
        amount = read_amount(text)
        return Measure(amount.scale, amount.magnitude, amount.magnitude) if amount else None
    try:
        date = read_date(text) or ""
    except ValueError:
        return None
    if value != "date" or (year := year_of(date)) is None:
        return None
    month, day = month_and_day_of(date)
    first, last = (month or 1) * 100 + (day or 1), (month or 12) * 100 + (day or 31)
    return Measure(("date",), Decimal(year * 10_000 + first), Decimal(year * 10_000 + last))


def lies_below(first: Measure | None, second: Measure | None) -> bool:
    return bool(first and second and first.scale == second.scale and first.high < second.low)
