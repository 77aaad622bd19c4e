"""Dates and numbers, compared by value."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from factmorph.reader.spans import Fit, Span
from factmorph.reader.words import Word
from factmorph.text.dates import ERAS, MONTH_NUMBERS

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,18})?")
_DECADE = re.compile(r"\d{2,3}0s")
_YEARS = range(1000, 2200)


class Quantity(NamedTuple):
    span: Span
    value: Decimal | None
    """The number, or a date's year, which is negative before the common era."""
    month: int = 0
    day: int = 0
    era: bool = False
    decade: bool = False
    either_order: bool = False
    """Nothing tells its day from its month, as in 03/04/2020."""

    @property
    def is_date(self) -> bool:
        return bool(self.month or self.era) or (self.value is not None and self.value in _YEARS)


def quantities_in(words: Sequence[Word]) -> Iterator[Quantity]:
    at = 0
    while at < len(words):
        found = _date_at(words, at) or _number_at(words, at)
        if found:
            yield found
        at = found.span.last + 1 if found else at + 1


def fit_of(said: Quantity, known: Quantity) -> Fit | None:
    """A date may be more or less precise than the known one, and a fraction may be rounded."""
    if said.decade or known.decade:
        if said.value is None or known.value is None or not known.decade:
            return None
        return "exact" if said.value // 10 == known.value // 10 else None
    if said.either_order and (said.day, said.month) == (known.month, known.day or said.month):
        said = said._replace(month=said.day, day=said.month)
    parts = [(said.value, known.value), (said.month or None, known.month or None)]
    parts.append((said.day or None, known.day or None))
    shared = [(ours, theirs) for ours, theirs in parts if None not in (ours, theirs)]
    if shared and all(ours == theirs for ours, theirs in shared):
        if all(ours is not None for ours, theirs in parts if theirs is not None):
            return "exact"
        return "partial" if len(shared) > 1 or None not in parts[0] else None
    if said.value is None or known.value is None or said.month or known.month:
        return None
    return "partial" if _rounds_to(known.value, said.value) else None


def _rounds_to(known: Decimal, said: Decimal) -> bool:
    if known % 1 == 0 or abs(known - said) > abs(known) / 100:
        return False
    coarse, fine = sorted((known, said), key=lambda number: len(str(number % 1)))
    return round(fine, len(str(coarse).partition(".")[2])) == coarse


def _number_at(words: Sequence[Word], at: int) -> Quantity | None:
    key = words[at].key
    if _DECADE.fullmatch(key):
        return Quantity(Span(at, at), Decimal(key[:-1]), era=True, decade=True)
    if not _NUMBER.fullmatch(key):
        return None
    if (
        at
        and len(words[at].text) == 2
        and key.isdecimal()
        and _opens_range(words[at - 1], words[at])
    ):
        return Quantity(Span(at, at), Decimal(words[at - 1].key[:2] + words[at].text))  # 1979-80
    following = words[at + 1].key if at + 1 < len(words) else ""
    if following in ERAS:
        return Quantity(
            Span(at, at + 1), Decimal(key) * (-1 if following == "bce" else 1), era=True
        )
    return Quantity(Span(at, at), Decimal(key))


def _opens_range(word: Word, following: Word) -> bool:
    return len(word.key) == 4 and word.key.isdecimal() and following.gap in ("-", "/")


def _date_at(words: Sequence[Word], at: int) -> Quantity | None:
    """Day and month in either order, then a year; or year-month-day; or day/month/year."""
    near = words[at : at + 5]
    if len(near) > 2 and near[1].gap == near[2].gap in ("-", "/") and (date := _in_digits(near)):
        either_order = len(near[0].key) < 3 and date[2] <= 12
        return Quantity(Span(at, at + 2), Decimal(date[0]), *date[1:], either_order=either_order)
    day = _day(near[0])
    used = bool(day) + (bool(day) and len(near) > 1 and near[1].key == "of")
    if used >= len(near) or not (month := _month(near[used], near[used + 1 : used + 2])):
        return None
    used += 1
    if not day and used < len(near) and (day := _day(near[used])):
        used += 1
    used += used + 1 < len(near) and near[used].key == "of" and near[used + 1].is_number
    year = _number_at(words, at + used) if used < len(near) else None
    if year and year.value is not None and (year.era or year.value > 99):
        return Quantity(Span(at, year.span.last), year.value, month, day)
    return Quantity(Span(at, at + used - 1), None, month, day)


def _in_digits(words: Sequence[Word]) -> tuple[int, int, int] | None:
    if not all(word.key.isdecimal() and len(word.key) < 5 for word in words[:3]):
        return None
    first, second, third = (int(word.key) for word in words[:3])
    if first > 31:
        return (first, second, third) if second <= 12 else None
    if third <= 31:
        return None
    return third, min(first, second), max(first, second)


def _day(word: Word) -> int:
    return int(word.key) if word.key.isdecimal() and len(word.key) < 3 and int(word.key) < 32 else 0


def _month(word: Word, following: Sequence[Word]) -> int:
    """May, March and Jan are other things too, unless a number follows."""
    if following and following[0].is_number:
        return MONTH_NUMBERS.get(word.key, 0)
    in_name = bool(following) and following[0].joined and following[0].is_proper
    return MONTH_NUMBERS.get(word.key, 0) if word.text[0].isupper() and not in_name else 0
