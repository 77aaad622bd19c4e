"""The numbers, amounts and times of day in a sentence, and when one bears out another."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from factmorph.reader.vocabulary import FUNCTION_WORDS
from factmorph.text.amounts import PRICE_MULTIPLE, multiplied, units_of
from factmorph.text.numerals import POWERS, SMALL_NUMBERS
from factmorph.text.units import CURRENCIES, CURRENCY, UNIT, Unit
from factmorph.text.words import word_set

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
_DEGREES: dict[tuple[str, str], Callable[[Decimal], Decimal]] = {
    ("Celsius", "Fahrenheit"): lambda degrees: degrees * 9 / 5 + 32,
    ("Fahrenheit", "Celsius"): lambda degrees: (degrees - 32) * 5 / 9,
}
_DEGREES_APART = 3
_NO_PLURALS = word_set("plus less unless degrees units")
_RATE = re.compile(
    r"(?: [a-z]{3,12})?(?: per | an? | every |/)(second|minute|hour|day|week|month|year)"
)
# The top of a scale, the length of the week and "the two" that were just named are no claims.
_IDIOM = re.compile(
    r"(?<=out of )(?:5|five|10|ten)\b|(?:seven|7) days a week|24/7|(?<=24/)7"
    r"|(?<=\b[Tt]he )two(?= (?:is|are|have)\b|[,.:;])"
)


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
    per: frozenset[str] = frozenset()
    """The period of a rate."""

    @property
    def counts(self) -> bool:
        return self.noun.endswith("s") and self.noun not in _NO_PLURALS

    @property
    def last_digit(self) -> Decimal:
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))

    @property
    def is_bare(self) -> bool:
        return not (self.units or self.noun or self._is_year)

    @property
    def is_price(self) -> bool:
        return any(unit.dimension in CURRENCIES for unit in self.units)

    @property
    def is_time(self) -> bool:
        return self.units == (_CLOCK,)

    def is_like(self, other: "Figure") -> bool:
        """Whether both measure or count the same kind of thing."""
        if self.units or other.units:
            return any(a.dimension == b.dimension for a in self.units for b in other.units)
        same_noun = self.noun.removesuffix("s") == other.noun.removesuffix("s")
        return self._is_year == other._is_year and (self._is_year or same_noun)

    def follows_from(self, given: "Figure") -> bool:
        if self.per and given.per and self.per.isdisjoint(given.per):
            return False
        if not (self.units and given.units):
            plain, other = (given, self) if self.units else (self, given)
            if other.units and not other.is_time and plain.counts:
                return False  # 40 hours are not 40 bags.
            return self._rounds(given.value) or self._same_hour(given)
        if convert := _DEGREES.get((given.units[0].dimension, self.units[0].dimension)):
            return abs(convert(given.value) - self.value) <= _DEGREES_APART
        return any(
            self._rounds(given.value * theirs.size / own.size, converted=own != theirs)
            for own in self.units
            for theirs in given.units
            if own.dimension == theirs.dimension
        )

    def is_worked_out_from(self, given: Sequence["Figure"]) -> bool:
        values = list(dict.fromkeys(each.value for each in given))[:_MOST_OPERANDS]
        return any(map(self._rounds, _results(values)))

    def is_difference(self, said: Sequence["Figure"], cited: Sequence["Figure"]) -> bool:
        """Between a figure that the reply gives and one that only the contexts do."""
        pairs = product(said[:_MOST_OPERANDS], cited[:_MOST_OPERANDS])
        return any(self._rounds(abs(a.value - b.value)) for a, b in pairs)

    def _rounds(self, value: Decimal, converted: bool = False) -> bool:
        last_digit = self.last_digit
        # Cents that were dropped are a changed price, but a converted measure is never exact.
        exact = not converted and (last_digit == 1 or self.value == value)
        return abs(value - self.value) <= max(self.slack, 0 if exact else last_digit / 2)

    def _same_hour(self, other: "Figure") -> bool:
        """The 9 of "9 to 5" and of "9 am"."""
        clock, plain = (self, other) if self.units else (other, self)
        return clock.is_time and plain.value <= 24 and clock.value % 720 == plain.value % 12 * 60

    @property
    def _is_year(self) -> bool:
        return 1000 <= self.value <= 2100 and self.end - self.start == 4


class FigureIndex:
    """Figures with their sentences, sorted so that only those of about the right size are tried."""

    def __init__(self, figures: Iterable[tuple[int, Figure]]) -> None:
        entries = ((size, at, figure) for at, figure in figures for size in _sizes(figure))
        self._entries = sorted(entries, key=lambda entry: entry[0])
        self._sizes = [size for size, _, _ in self._entries]

    def bearing_out(self, figure: Figure) -> set[tuple[int, Figure]]:
        return {
            (at, given)
            for low, high in _ranges(figure)
            for _, at, given in self._entries[
                bisect_left(self._sizes, low) : bisect_right(self._sizes, high)
            ]
            if figure.follows_from(given)
        }


def _sizes(figure: Figure) -> set[Decimal]:
    sizes = {figure.value, *(figure.value * unit.size for unit in figure.units)}
    if figure.is_time:
        sizes |= {figure.value % 720 / 60 + hours for hours in (0, 12, 24)}
    dimensions = {unit.dimension for unit in figure.units}
    return sizes | {to(figure.value) for (kind, _), to in _DEGREES.items() if kind in dimensions}


def _ranges(figure: Figure) -> set[tuple[Decimal, Decimal]]:
    is_degrees = any(unit.dimension == kind for unit in figure.units for kind, _ in _DEGREES)
    reach = max(figure.slack, figure.last_digit / 2, Decimal(_DEGREES_APART * is_degrees))
    scales = {Decimal(1), *(unit.size for unit in figure.units)}
    ranges = {((figure.value - reach) * x, (figure.value + reach) * x) for x in scales}
    return ranges | ({(Decimal(0), Decimal(24))} if figure.is_time else set())


def figures_in(sentence: str) -> list[Figure]:
    if not _MAY_HOLD_ONE.search(sentence.lower()):
        return []
    matches = (x for x in _FIGURE.finditer(sentence) if not _IDIOM.match(sentence, x.start()))
    found = [_time(x) if x["hour"] else _amount(x) for x in matches]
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
    rate = _RATE.match(found.string, found.end())
    return Figure(
        value,
        *found.span(),
        units_of(found["currency"], found["unit"]),
        noun[1].lower() if noun and noun[1] not in FUNCTION_WORDS else "",
        value * _ROUGHLY if loose and not 1900 <= value <= 2100 else Decimal(0),
        bool(spelt),
        frozenset(rate.groups() if rate else ()),
    )


def _results(values: Sequence[Decimal]) -> Iterator[Decimal]:
    yield sum(values, Decimal(0))
    for pair in combinations(filter(None, values), 2):
        low, high = sorted(pair)
        share = low * high / 100
        yield from (low + high, high - low, low * high, high / low, 100 * low / high)
        yield from (share, high - share, low - share, high + share, low + share)
        yield from (100 * (high - low) / high, 100 * (high - low) / low)
