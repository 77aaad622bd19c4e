"""Prices and measures in a clause, compared across currencies' spellings and units."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from factmorph.reader.quantities import Quantity
from factmorph.reader.spans import Fit, Span
from factmorph.reader.words import Word
from factmorph.text.amounts import PER, PRICE_MULTIPLE, Amount, multiplied, rate_of, units_of
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, Unit

_BEFORE = re.compile(rf"(?<![A-Za-z])({CURRENCY}) ?$")
# "In" is an inch only where it cannot be a preposition, and " only where it closes no quote.
_AFTER = re.compile(rf"""[ -]?(?!in [^\W\d]|"(?![\w ]*$))({UNIT})""")
_RATE = re.compile(rf"(?:{PER})*")
_HEDGE = re.compile(r"(?:about|around|roughly|approximately|approx\.|nearly|almost|~) ?\W{0,4}$")
_JOINER = re.compile(r",? (?:and )?")
_PERIODS = rate_of("/hour/day/week/month/quarter/year")
_CONVERSION_SLACK = Decimal("0.025")
"""Enough for 2.6 lb to be 1.2 kg, and for 1,024 GB to be a terabyte."""


class Said(NamedTuple):
    span: Span
    amount: Amount
    start: int
    end: int
    """The characters of the clause that it takes up, with its currency and unit."""
    hedged: bool


def amounts_in(text: str, words: Sequence[Word], quantities: Sequence[Quantity]) -> list[Said]:
    found: list[Said] = []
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


def fit_of_amount(said: Said, known: Amount) -> Fit | None:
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
) -> Iterator[Said]:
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
        yield Said(Span(first, taken[-1]), amount, start, end, hedged)


def _joined(first: Said, second: Said, text: str) -> Said | None:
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
