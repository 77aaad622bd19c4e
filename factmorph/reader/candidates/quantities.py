"""Numbers, dates, prices and measures in a clause, compared by value."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from factmorph.reader.words import Fit, Span, Word
from factmorph.text.amounts import PER, PRICE_MULTIPLE, Amount, multiplied, rate_of, units_of
from factmorph.text.dates import ERAS, MONTH_NUMBERS
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, Unit

_NUMBER = re.compile(r"-?\d{1,18}(?:\.\d{1,18})?")
_DECADE = re.compile(r"\d{2,3}0s")
_YEARS = range(1000, 2200)

_BEFORE = re.compile(rf"(?<![A-Za-z])({CURRENCY}) ?$")
# "In" is an inch only where it cannot be a preposition, and " only where it closes no quote.
_AFTER = re.compile(rf"""[ -]?(?!in [^\W\d]|"(?![\w ]*$))({UNIT})""")
_RATE = re.compile(rf"(?:{PER})*")
_HEDGE = re.compile(r"(?:about|around|roughly|approximately|approx\.|nearly|almost|~) ?\W{0,4}$")
_JOINER = re.compile(r",? (?:and )?")
_PERIODS = rate_of("/hour/day/week/month/quarter/year")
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


class SaidAmount(NamedTuple):
    span: Span
    amount: Amount
    start: int
    end: int
    """The characters of the clause that it takes up, with its currency and unit."""
    hedged: bool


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


def fit_of_amount(said: SaidAmount, known: Amount) -> Fit | None:
    """A unit may be left out. A price must be exact, unless the reply says that it rounds."""
    if len((said.amount.per | known.per) & _PERIODS) > 1:
        return None
    number = said.amount.number
    if number == known.number == 0 and is_of_its_kind(said.amount, known):
        return "exact"
    for ours, theirs in _shared_units(said.amount, known):
        expected = known.number * theirs / ours
        if number == expected:
            return "exact"
        slack = _CONVERSION_SLACK if ours != theirs or said.hedged else Decimal("0.01")
        # An uptime of 99.9% is far from one of 99.99%.
        size = min(abs(expected), abs(100 - expected)) if known.scale[0] == "share" else expected
        is_near = abs(number - expected) <= abs(size) * slack
        if is_near and (said.hedged or _may_round(number, expected, known, ours != theirs)):
            return "partial"
    return None


def _may_round(number: Decimal, expected: Decimal, known: Amount, converted: bool) -> bool:
    if known.is_price:
        return False
    if converted and known.scale[0] == "data":
        return True
    # "2 lb 10 oz" is 2.625 lb, yet no more precise than 2.6 lb.
    step = Decimal(1).scaleb(max(min(int(number.as_tuple().exponent), 0), -1 if converted else -18))
    return abs(number - expected) <= step / 2


def _shared_units(said: Amount, known: Amount) -> Iterator[tuple[Decimal, Decimal]]:
    if not said.units:
        yield Decimal(1), Decimal(1)
        if known.scale[0] == "share" and said.number < 1:
            yield Decimal(100), Decimal(1)  # 0.05 is 5%.
    for ours in said.units:
        for theirs in known.units:
            if ours.dimension == theirs.dimension:
                yield ours.size, theirs.size
            elif {ours.dimension, theirs.dimension} == {"time", "months"}:
                yield _seconds(ours), _seconds(theirs)


def _seconds(unit: Unit) -> Decimal:
    """A year has 365 days, and a month 30."""
    if unit.dimension == "time":
        return unit.size
    return Decimal(86_400 * (365 if unit.size > 1 else 30))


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
        number, start, end = quantity.value, words[first].start, words[last].end
        if before := _BEFORE.search(text, max(start - 5, 0), start):
            start = before.start()
            if multiple := PRICE_MULTIPLE.match(text, end):
                number, end = multiplied(number, multiple[0]), multiple.end()
        after = _AFTER.match(text, end)
        units = units_of(before and before[1], after and after[1])
        if after and units:
            end = after.end()
        rate = _RATE.match(text, end)
        assert rate  # It matches nothing at the least.
        amount = Amount(number, units or units_of(before and before[1], None), rate_of(rate[0]))
        taken = [at for at in range(first, min(last + 4, len(words))) if words[at].start < end]
        hedged = _HEDGE.search(text[max(start - 20, 0) : start].lower()) is not None
        yield SaidAmount(Span(first, taken[-1]), amount, start, end, hedged)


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
