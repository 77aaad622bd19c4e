"""Numbers, dates, prices and measures in a clause, compared by value."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from factmorph.reader.words import Fit, Span, Word
from factmorph.text.amounts import PER, PRICE_MULTIPLE, Amount, multiplied, rate_of, units_of
from factmorph.text.dates import ERAS, MONTH_NUMBERS
from factmorph.text.numerals import POWERS
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, Unit, units_spelt

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,18})?")
_DECADE = re.compile(r"\d{2,3}0s")
_DIGITS = re.compile(r"(-?[\d,]{1,24}(?:\.\d{1,18})?)(?:[ -]([A-Za-z]+))?")
_QUARTER = re.compile(r"(?:q ([1-4])|([1-4]) quarter)(?: of)?(?: fy)? (\d{4})\b")
_YEARS = range(1000, 2200)

_BEFORE = re.compile(rf"(?<![A-Za-z])({CURRENCY}) ?(?:\(|(-))?$")
_MINUS = re.compile(r"(?:^|[ (])-$")
_IN_SCALE = re.compile(r"\)? (?:\(?in )?(thousand|million|billion)s?\b\)?")
_HALF = re.compile(r"[ -]and[ -]a[ -]half\b")
_ONCE = re.compile(r"\bone[ -](?:time|off)\b", re.IGNORECASE)
# "In" is an inch only where it cannot be a preposition, and " only where it closes no quote.
_AFTER = re.compile(rf"""[ -]?(?!in [^\W\d]|"(?![\w ]*$))({UNIT})""")
_RATE = re.compile(rf"(?:{PER})*")
_HEDGE = re.compile(r"(?:about|around|roughly|approx(?:imately|\.)|nearly|almost|[~≈]) ?\W{0,4}$")
_JOINER = re.compile(r",? (?:and )?")
PERIODS = rate_of("/second/minute/hour/day/week/month/quarter/year")
_CONVERSION_SLACK = Decimal("0.025")
"""Enough for 2.6 lb to be 1.2 kg, and for 1,024 GB to be a terabyte."""


class Quantity(NamedTuple):
    span: Span
    value: Decimal | None
    """The number, or a date's year, which is negative before the common era."""
    month: int = 0
    day: int = 0
    era: bool = False
    decade: bool = False
    quarter: int = 0
    either_order: bool = False
    """Nothing tells its day from its month, as in 03/04/2020."""

    @property
    def is_date(self) -> bool:
        return bool(self.month or self.era) or (self.value is not None and self.value in _YEARS)


def quantities_in(words: Sequence[Word]) -> Iterator[Quantity]:
    at = 0
    while at < len(words):
        found = _date_at(words, at) or _quarter_at(words, at) or _number_at(words, at)
        if found:
            yield found
        at = found.span.last + 1 if found else at + 1


def fit_of(said: Quantity, known: Quantity) -> Fit | None:
    """A date may be more or less precise than the known one."""
    if said.decade or known.decade:
        if said.value is None or known.value is None or not known.decade:
            return None
        return "exact" if said.value // 10 == known.value // 10 else None
    if said.quarter or known.quarter:
        ours, theirs = (x.quarter or (x.month + 2) // 3 for x in (said, known))
        if said.value != known.value or (ours and theirs and ours != theirs):
            return None
        return "partial" if known.month or (theirs and not ours) else "exact"
    if known.day and said.value and known.value is not None and 0 <= known.value < 100:
        said = said._replace(value=said.value % 100)  # 20-Oct-56 does not say its century.
    if said.either_order and (said.day, said.month) == (known.month, known.day or said.month):
        said = said._replace(month=said.day, day=said.month)
    parts = [(said.value, known.value), (said.month or None, known.month or None)]
    parts.append((said.day or None, known.day or None))
    shared = [pair for pair in parts if None not in pair]
    if not shared or any(first != second for first, second in shared):
        return None
    if all(first is not None for first, second in parts if second is not None):
        return "exact"
    return "partial" if len(shared) > 1 or None not in parts[0] else None


def _quarter_at(words: Sequence[Word], at: int) -> Quantity | None:
    if words[at].key not in ("q", "1", "2", "3", "4"):
        return None
    found = _QUARTER.match(" ".join(word.key for word in words[at : at + 5]))
    if not found:
        return None
    span = Span(at, at + found[0].count(" "))
    return Quantity(span, Decimal(found[3]), era=True, quarter=int(found[1] or found[2]))


def _number_at(words: Sequence[Word], at: int) -> Quantity | None:
    key = words[at].key
    if (
        key in ("minus", "negative")
        and at + 1 < len(words)
        and not (at and words[at - 1].is_number)
    ):
        number = words[at + 1]
        if number.joined and _NUMBER.fullmatch(number.key):
            return Quantity(Span(at, at + 1), -Decimal(number.key))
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
    is_dashed = used == 2 and len(near) > 2 and near[1].gap == near[2].gap == "-"
    if year and year.value is not None and (year.era or year.value > 99 or is_dashed):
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


class SaidAmount(NamedTuple):
    span: Span
    amount: Amount
    start: int
    end: int
    """The characters of the clause that it takes up, with its currency and unit."""
    hedged: bool
    has_sign: bool
    """A currency stands before the number."""


def amounts_in(
    text: str, words: Sequence[Word], quantities: Sequence[Quantity]
) -> list[SaidAmount]:
    found: list[SaidAmount] = []
    for said in _single_amounts(text, words, quantities):
        if found and (whole := _joined(found[-1], said, text)):
            found[-1] = whole
        else:
            found.append(said)
    return found


def is_of_its_kind(said: Amount, known: Amount) -> bool:
    """Whether it could be meant as an answer: a weight is none to "What does it cost?"."""
    is_price = any(unit.dimension in CURRENCIES for unit in said.units)
    kinds = [{_kind(unit) for unit in amount.units} for amount in (said, known)]
    return not said.units or (is_price and known.is_price) or not kinds[0].isdisjoint(kinds[1])


def fit_of_amount(said: SaidAmount, known: Amount, step: Decimal | None = None) -> Fit | None:
    """A unit may be left out, and either may be rounded. A price must be exact, unless it says so.

    `step` is what the question asks to round to.
    """
    if len((said.amount.per | known.per) & (PERIODS | {"once"})) > 1:
        return None
    if known.units and not known.is_price and _per_measure(said.amount) - known.per:
        return None  # 5 mg/kg
    if said.amount.number == known.number == 0 and is_of_its_kind(said.amount, known):
        return "exact"
    misses = list(_misses(said, known, step))
    if any(not miss.gap for miss in misses):
        return "exact"
    return "partial" if any(_is_rounding(miss, said, known, step) for miss in misses) else None


def is_near(
    said: SaidAmount, known: Amount, step: Decimal | None, *, rounded: bool, worked: bool
) -> bool:
    """Whether it may be the known amount, estimated or rounded in some other way."""
    is_round = known.number % 100 == 0 and known.number > 2000 and not known.is_price
    for miss in (miss for miss in _misses(said, known, step) if miss.gap):
        slacks = {
            "0.1": said.hedged and not worked,
            "0.05": miss.gap < miss.known_step / 2 and not known.is_price,
            "0.025": miss.converted,
            "0.02": worked,
            "0.005": is_round,
        }
        if any(miss.is_within(Decimal(slack)) for slack, holds in slacks.items() if holds):
            return True
        is_last_digit = miss.gap <= max(miss.known_step, miss.said_step / 2)
        if rounded and is_last_digit and miss.is_within(Decimal("0.1")):
            return True
    return False


def order_of(known: Amount, said: SaidAmount) -> int:
    """1 if the known amount is the greater, -1 if the lesser, and 0 if neither can be said."""
    for ours, theirs in _shared_units(said, known):
        return int((known.number * theirs).compare(said.amount.number * ours))
    return 0


class _Miss(NamedTuple):
    """How far an amount is from the known one, in the units in which it was said."""

    gap: Decimal
    size: Decimal
    said_step: Decimal
    known_step: Decimal
    """What the last digit of each stands for."""
    converted: bool

    def is_within(self, share: Decimal) -> bool:
        return self.gap <= self.size * share


def _misses(said: SaidAmount, known: Amount, step: Decimal | None) -> Iterator[_Miss]:
    number = said.amount.number
    for ours, theirs in _shared_units(said, known):
        expected = known.number * theirs / ours
        size = abs(expected)
        is_share = "share" in (known.scale[0], said.amount.scale[0])
        if known.scale[0] == "share":  # An uptime of 99.9% is far from one of 99.99%.
            size = min(size, abs(100 - known.number) * theirs / ours)
        known_step = (step or _last_digit(known.number)) * theirs / ours
        converted = ours != theirs and not is_share
        yield _Miss(abs(number - expected), size, _last_digit(number), known_step, converted)
    for unit, other in product(said.amount.units, known.units):
        if {unit.dimension, other.dimension} == {"Celsius", "Fahrenheit"}:
            is_celsius = unit.dimension == "Celsius"
            expected = (known.number - 32) * 5 / 9 if is_celsius else known.number * 9 / 5 + 32
            gap = abs(number - expected)
            yield _Miss(gap, max(abs(expected), Decimal(20)), _last_digit(number), Decimal(0), True)


def _last_digit(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))


def _is_rounding(miss: _Miss, said: SaidAmount, known: Amount, step: Decimal | None) -> bool:
    if miss.said_step < miss.known_step and 2 * miss.gap <= miss.known_step:
        # It is the known amount that was rounded.
        if step or (_last_digit(known.number) > 1 and miss.is_within(Decimal("0.05"))):
            return True
        if not known.is_price and miss.is_within(Decimal("0.01")):
            return True
    if step:
        return miss.said_step == miss.known_step and 2 * miss.gap <= miss.said_step
    if miss.said_step > 1 and len(said.amount.number.as_tuple().digits) > 1:
        return 2 * miss.gap <= miss.said_step  # "2.2 billion"
    is_loose = miss.converted or (said.hedged and bool(known.units))
    if not miss.is_within(_CONVERSION_SLACK if is_loose else Decimal("0.01")):
        return False
    if (said.hedged and known.units) or (miss.converted and known.scale[0] == "data"):
        return True
    # "2 lb 10 oz" is 2.625 lb, yet no more precise than 2.6 lb.
    said_step = max(miss.said_step, Decimal("0.1")) if miss.converted else miss.said_step
    return not known.is_price and 2 * miss.gap <= said_step


def _per_measure(amount: Amount) -> set[str]:
    return {name for name in amount.per - PERIODS if units_spelt(name)}


def _shared_units(said: SaidAmount, known: Amount) -> Iterator[tuple[Decimal, Decimal]]:
    units = said.amount.units
    if not units or not known.units:
        yield Decimal(1), Decimal(1)
        if known.scale[0] == "share" and abs(said.amount.number) < 1:
            yield Decimal(100), Decimal(1)  # 0.05 is 5%.
        if said.amount.scale[0] == "share":
            yield Decimal(1), Decimal(100)
    # Mexico writes $ too, but whoever is told "$20" does not expect pesos.
    is_dollars = known.scale[0] == "USD" and not said.has_sign
    for ours, theirs in product(units, known.units):
        if ours.dimension == theirs.dimension and not (is_dollars and ours.dimension == "MXN"):
            yield ours.size, theirs.size
        elif {ours.dimension, theirs.dimension} == {"time", "months"}:
            yield _seconds(ours), _seconds(theirs)


def _seconds(unit: Unit) -> Decimal:
    """A year has 365 days, and a month 30."""
    if unit.dimension == "time":
        return unit.size
    return 86_400 * (unit.size / 12 * 365 if unit.size > 1 else Decimal(30))


def _kind(unit: Unit) -> str:
    return {"months": "time", "working days": "time", "Fahrenheit": "Celsius"}.get(
        unit.dimension, unit.dimension
    )


def _single_amounts(
    text: str, words: Sequence[Word], quantities: Sequence[Quantity]
) -> Iterator[SaidAmount]:
    for quantity in quantities:
        if quantity.value is None or quantity.month or quantity.era:
            continue
        first, last = quantity.span
        number = _as_written(words[last].text, quantity.value)
        start, end = words[first].start, words[last].end
        if before := _BEFORE.search(text, max(start - 6, 0), start):
            start = before.start()
            if before[2] or _MINUS.search(text[max(start - 2, 0) : start].rjust(2)):
                number = -number
            if multiple := PRICE_MULTIPLE.match(text, end):
                number, end = multiplied(number, multiple[0]), multiple.end()
        if scale := _IN_SCALE.match(text, end):
            number, end = multiplied(number, scale[1]), scale.end()
        if half := _HALF.match(text, end):
            number, end = number + Decimal("0.5"), half.end()
        after = _AFTER.match(text, end)
        units = units_of(before and before[1], after and after[1])
        if after and units:
            end = after.end()
        rate = _RATE.match(text, end)
        assert rate  # It matches nothing at the least.
        is_once = before and _ONCE.search(text, max(start - 20, 0), end + 12) and not rate[0]
        per = frozenset({"once"}) if is_once else rate_of(rate[0])
        amount = Amount(number, units or units_of(before and before[1], None), per)
        taken = [at for at in range(first, min(last + 6, len(words))) if words[at].start < end]
        hedged = _HEDGE.search(text[max(start - 20, 0) : start].lower()) is not None
        yield SaidAmount(Span(first, taken[-1]), amount, start, end, hedged, bool(before))


def _as_written(digits: str, value: Decimal) -> Decimal:
    """The value with the precision that it was given in: 31.0, or 2.2 billion."""
    found = _DIGITS.fullmatch(digits)
    if not found:
        return value
    number = Decimal(found[1].replace(",", "")).scaleb(POWERS.get((found[2] or "").lower(), 0))
    return number.copy_sign(value) if abs(number) == abs(value) else value


def _joined(first: SaidAmount, second: SaidAmount, text: str) -> SaidAmount | None:
    """One amount in two parts: "1 hour 30 minutes", "49 dollars and 99 cents"."""
    if not _JOINER.fullmatch(text, first.end, second.start):
        return None
    for large in first.amount.units:
        for small in second.amount.units:
            rest = second.amount.number * small.size / large.size
            if large.dimension == small.dimension and small.size < large.size and rest < 1:
                amount = first.amount._replace(number=first.amount.number + rest)
                span = Span(first.span.first, second.span.last)
                return first._replace(span=span, amount=amount, end=second.end)
    return None
