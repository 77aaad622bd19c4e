"""Prices, and numbers with or without a unit."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from factmorph.text.numerals import POWERS
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, Unit, units_spelt

_MULTIPLES = POWERS | {"k": 3, "m": 6, "b": 9, "bn": 9}
PRICE_MULTIPLE = re.compile(r"(?i:k|m|bn?)\b")
PER = (
    r"(?: ?/ ?| per | an? | each | every )(?P<per>[A-Za-z]+)"
    r"| (?P<every>(?:month|year|week|dai|hour|annual)ly)"
)
_AMOUNT = re.compile(
    rf"""(?P<minus>-)?(?:(?P<currency>{CURRENCY})\ ?)?
    (?P<number>-?(?:[1-9]\d{{0,2}}(?:,\d{{3}}){{1,5}}|[1-9]\d{{0,17}}|0|(?=\.))(?:\.\d{{1,18}})?)
    (?P<multiple>\ (?:thousand|million|billion)|(?(currency){PRICE_MULTIPLE.pattern}|(?!)))?"""
    rf"(?-x:(?:[ -]?(?P<unit>{UNIT})| (?P<noun>[a-z]{{3,}}))?(?P<rate>(?:{PER})*))",
    re.VERBOSE,
)
_PERIODS = {"daily": "day", "annually": "year", "annum": "year"}
_LONGEST = 80


class Amount(NamedTuple):
    number: Decimal
    units: tuple[Unit, ...] = ()
    """All that its unit may mean, the likeliest first. Empty for a plain number."""
    per: frozenset[str] = frozenset()
    """What a rate is for each of, such as "user" and "month"."""

    @property
    def is_price(self) -> bool:
        return bool(self.units) and self.units[0].dimension in CURRENCIES

    @property
    def has_known_unit(self) -> bool:
        return bool(self.units) and bool(self.units[0].name)

    @property
    def scale(self) -> tuple[str, ...]:
        """Two amounts can be put in order only if they have the same."""
        return self.units[0].dimension if self.units else "", *sorted(self.per)

    @property
    def magnitude(self) -> Decimal:
        return self.number * self.units[0].size if self.units else self.number


@lru_cache(maxsize=1 << 17)
def read_amount(text: str) -> Amount | None:
    """None unless the whole text is one amount, such as "$1,299", "1.2 kg" or "5 seats"."""
    found = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    if not found or not found["number"].strip("-"):
        return None
    number = Decimal(found["number"].replace(",", "")) * (-1 if found["minus"] else 1)
    if found["multiple"]:
        number = multiplied(number, found["multiple"])
    units = units_of(found["currency"], found["unit"])
    if found["currency"] and not units:
        return None
    if noun := found["noun"]:
        if units:
            return None
        units = (Unit("", noun.removesuffix("s")),)
    return Amount(number, units, rate_of(found["rate"]))


def multiplied(number: Decimal, multiple: str) -> Decimal:
    return number.scaleb(_MULTIPLES[multiple.strip().lower()])


def units_of(before: str | None, after: str | None) -> tuple[Unit, ...]:
    """In "$5 CAD", the code says which dollar it is."""
    first, last = units_spelt(before or ""), units_spelt(after or "")
    return tuple(unit for unit in first if unit in last) if first and last else first or last


def rate_of(text: str) -> frozenset[str]:
    """The "user" and "month" of "per user/mo"."""
    names = (found["per"] or found["every"] for found in re.finditer(PER, text))
    return frozenset(map(_period, names))


def _period(name: str) -> str:
    name = _PERIODS.get(name, name.removesuffix("ly"))
    units = units_spelt(name)
    return units[0].name if units else name.lower().removesuffix("s")
