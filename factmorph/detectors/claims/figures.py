"""The numbers, amounts and times of day in a sentence, and when one bears out another."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from factmorph.text.amounts import PRICE_MULTIPLE, multiplied, units_of
from factmorph.text.numerals import POWERS, SMALL_NUMBERS
from factmorph.text.units import CURRENCY, UNIT, Unit

_SPELT = "|".join(word for word in SMALL_NUMBERS if not word.endswith(("th", "st", "nd", "rd")))
_HALF_DAY = r" ?(?i:[ap]\.?m\b\.?)"
_FIGURE = re.compile(
    rf"(?<![\d:])(?P<hour>[012]?\d)(?::(?P<minute>[0-5]?\d)(?::\d\d)?(?!\d)|(?:\.(?=\d\d))?"
    rf"(?P<dotted>(?<=\.)\d\d)?(?={_HALF_DAY}))(?P<half>{_HALF_DAY})?"
    rf"|(?:(?<![A-Za-z])(?P<currency>{CURRENCY}) ?)?"
    r"(?:(?P<digits>\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,9})?|\d{1,18}(?:\.\d{1,9})?)"
    r"(?:(?:st|nd|rd|th)\b)?"
    rf"|\b(?P<spelt>(?i:(?:{_SPELT})(?:-(?:{_SPELT}))?))\b)"
    rf"(?P<multiple> (?:{'|'.join(POWERS)})\b|(?(currency){PRICE_MULTIPLE.pattern}|(?!)))?"
    rf"(?:[ -]?(?!in\b|\")(?P<unit>{UNIT}))?"
)
_MAY_HOLD_ONE = re.compile(rf"\d|\b(?:{_SPELT})\b")
_LOOSELY = re.compile(
    r"(?:\b(?:than|over|under|about|around|nearly|almost|approximately|roughly|some)|~) ?$", re.I
)
_NOUN = re.compile(r"[ -]([^\W\d_]{3,})")
_CLOCK = Unit("clock", "time of day")
_ROUGHLY = Decimal("0.1")
_MOST_OPERANDS = 12


class Figure(NamedTuple):
    value: Decimal
    start: int
    end: int
    units: tuple[Unit, ...]
    """All that its unit may mean."""
    noun: str
    """The word after a number with no unit."""
    slack: Decimal
    """How far a number may lie from it and still be rounded to it."""
    spelt: bool = False

    def is_like(self, other: "Figure") -> bool:
        """Whether both measure or count the same kind of thing."""
        if self.units or other.units:
            return any(a.dimension == b.dimension for a in self.units for b in other.units)
        return self._is_year == other._is_year and (self._is_year or self.noun == other.noun)

    def follows_from(self, given: "Figure") -> bool:
        if not (self.units and given.units):
            return self._rounds(given.value) or self._same_hour(given)
        return any(
            self._rounds(given.value * theirs.size / own.size, converted=own != theirs)
            for own in self.units
            for theirs in given.units
            if own.dimension == theirs.dimension
        )

    def is_worked_out_from(self, given: Sequence["Figure"]) -> bool:
        values = list(dict.fromkeys(each.value for each in given))[:_MOST_OPERANDS]
        return any(map(self._rounds, _results(values)))

    def _rounds(self, value: Decimal, converted: bool = False) -> bool:
        last_digit = Decimal(1).scaleb(int(self.value.as_tuple().exponent))
        # Cents that were dropped are a changed price, but a converted measure is never exact.
        exact = not converted and (last_digit == 1 or self.value == value)
        return abs(value - self.value) <= max(self.slack, 0 if exact else last_digit / 2)

    def _same_hour(self, other: "Figure") -> bool:
        """The 9 of "9 to 5" and of "9 am"."""
        clock, plain = (self, other) if self.units else (other, self)
        return (
            clock.units == (_CLOCK,)
            and plain.value <= 24
            and (clock.value % 720 == plain.value % 12 * 60)
        )

    @property
    def _is_year(self) -> bool:
        return 1000 <= self.value <= 2100 and self.end - self.start == 4


def figures_in(sentence: str) -> list[Figure]:
    if not _MAY_HOLD_ONE.search(sentence.lower()):
        return []
    found = [_time(x) if x["hour"] else _amount(x) for x in _FIGURE.finditer(sentence)]
    # "One" is more often a pronoun than a count.
    return [x for x in found if not (x.spelt and x.value == 1 and not x.units)]


def _time(found: re.Match[str]) -> Figure:
    hour, half = int(found["hour"]), (found["half"] or "").strip().lower()
    hour = hour % 12 + 12 * half.startswith("p") if half else hour % 24
    minutes = hour * 60 + int(found["minute"] or found["dotted"] or 0)
    return Figure(Decimal(minutes), *found.span(), (_CLOCK,), "", Decimal(0))


def _amount(found: re.Match[str]) -> Figure:
    if spelt := found["spelt"]:
        value = Decimal(sum(SMALL_NUMBERS.get(word, 0) for word in spelt.lower().split("-")))
    else:
        value = Decimal(found["digits"].replace(",", ""))
    if found["multiple"]:
        value = multiplied(value, found["multiple"])
    loose = _LOOSELY.search(found.string, max(found.start() - 16, 0), found.start())
    noun = _NOUN.match(found.string, found.end())
    return Figure(
        value,
        *found.span(),
        units_of(found["currency"], found["unit"]),
        noun[1].lower().removesuffix("s") if noun else "",
        value * _ROUGHLY if loose and not 1900 <= value <= 2100 else Decimal(0),
        bool(spelt),
    )


def _results(values: Sequence[Decimal]) -> Iterator[Decimal]:
    yield sum(values, Decimal(0))
    for pair in combinations(filter(None, values), 2):
        low, high = sorted(pair)
        share = low * high / 100
        yield from (low + high, high - low, low * high, high / low, 100 * low / high)
        yield from (share, high - share, low - share, high + share, low + share)
        yield from (100 * (high - low) / high, 100 * (high - low) / low)
