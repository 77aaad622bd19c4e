"""A known answer that is a number, an amount or a date, read in the light of its question."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from factmorph.reader.candidates.quantities import (
    Quantity,
    SaidAmount,
    amounts_in,
    fit_of,
    fit_of_amount,
    is_near,
    order_of,
    quantities_in,
)
from factmorph.reader.question import Question
from factmorph.reader.vocabulary import UNITS
from factmorph.reader.words import Fit, Match, Span, Word
from factmorph.text.amounts import Amount, read_amount
from factmorph.text.numerals import POWERS, SMALL_NUMBERS
from factmorph.text.units import UNIT, units_beside, units_spelt

_SCALE = re.compile(
    r"\b(?:in|[Hh]ow many) (?:\S{1,7} ){0,2}(thousand|million|billion|trillion)s?\b"
)
_DECIMALS = re.compile(r"\b(\d|one|two|three|four|five|six) decimals?\b")
_NEAREST = re.compile(r"\bnearest (?:whole|integer|dollar|percent)")
_ASKED_UNIT = re.compile(rf"\b(?:[Ii]n|[Hh]ow many) (?=[a-zA-Z%°]{{2}})({UNIT})(?= ?[?.,)]| [a-z])")
_ASKS_NO_DATE = re.compile(r"\bhow (?:many|much|tall|high|far|heavy|big|wide|deep)\b", re.I)
_ASKS_MONEY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|dollars?|euros?|pounds)\b")
_ASKS_RATIO = re.compile(r"\b(?:ratio|margin|turnover|return on|days)\b", re.IGNORECASE)
_ORDINAL = re.compile(r"(?:\d(?:st|nd|rd)|th|first|second|third)$", re.IGNORECASE)


class KnownValue:
    def __init__(
        self, text: str, words: Sequence[Word], question: Question, *, is_estimate: bool
    ) -> None:
        self._words, self._question, self._is_estimate = words, question, is_estimate
        self.quantities = list(quantities_in(words))
        counted = {at for x in self.quantities for at in range(x.span.first, x.span.last + 1)}
        self.rest = [w for at, w in enumerate(words) if w.is_content and at not in counted]
        """The words beside its numbers."""
        self._amount = read_amount(text)
        # Counts of things, such as "5 seats", have no other spelling of their unit.
        self.measure = self._amount if self._amount and self._amount.has_known_unit else None

    @cached_property
    def is_quantity(self) -> bool:
        """A number or date, with at most a unit. Louis XIV and Apollo 11 are names."""
        if self.measure:
            return True
        if not self.quantities or len(self.rest) > 2:
            return False
        first = self.quantities[0]
        if first.span.first and not first.is_date:
            return False
        return not any(word.is_proper and word.key not in UNITS for word in self.rest)

    @cached_property
    def is_date(self) -> bool:
        if self.measure or not self.is_quantity or self.rest or "," in self._words[0].text:
            return False
        first, question = self.quantities[0], self._question
        if first.month or first.era or question.wants_time:
            return True
        is_number = question.wants_count or question.wants_price or self._scale
        return first.is_date and not (is_number or _ASKS_NO_DATE.search(question.text))

    @cached_property
    def readings(self) -> list[Amount]:
        """Of one number: as it stands, and on the scale that the question gives it."""
        amount = self.measure
        if not amount:
            if self.is_date or not self.is_quantity or len(self.quantities) > 1:
                return []
            only = self.quantities[0]
            if only.value is None or only.month or only.era:
                return []
            asked = None if self.rest else _ASKED_UNIT.search(self._question.whole)
            number = self._amount.number if self._amount else only.value
            amount = Amount(number, units_spelt(asked[1]) if asked else ())
        if not self._scale or int(amount.number.as_tuple().exponent) > 0:
            return [amount]
        # "$303.00", in millions, is a spreadsheet's way to write 303.
        number = amount.number.normalize() if amount.number % 1 else amount.number.to_integral()
        return [amount._replace(number=number.scaleb(self._scale)), amount._replace(number=number)]

    @cached_property
    def _scale(self) -> int:
        """The power of ten in "in USD millions"."""
        found = _SCALE.search(self._question.whole)
        return POWERS[found[1]] if found else 0

    @cached_property
    def _decimals(self) -> int | None:
        """How many the question asks for."""
        if found := _DECIMALS.search(self._question.whole):
            return SMALL_NUMBERS.get(found[1]) or int(found[1])
        return 0 if _NEAREST.search(self._question.whole) else None

    def _step(self, reading: Amount) -> Decimal | None:
        """What the question says that this reading is rounded to."""
        if self._decimals is None:
            return None
        is_scaled = len(self.readings) > 1 and reading is self.readings[0]
        return Decimal(1).scaleb(self._scale * is_scaled - self._decimals)

    def is_of_another_sort(self, first: Word) -> bool:
        """A price is no count or ratio, and "third" is not "three"."""
        question = self._question
        if first.has_currency_sign and not self.measure:
            is_bare = question.wants_count or _ASKS_RATIO.search(question.text)
            return bool(is_bare) and not _ASKS_MONEY.search(question.whole)
        is_cardinal = question.wants_count or self.measure or self._decimals is not None
        return bool(is_cardinal and _ORDINAL.search(first.text))

    def is_near(self, said: SaidAmount, *, worked: bool) -> bool:
        """Not the value, yet too close to exclude it. `worked` says that it was calculated."""
        said = said._replace(hedged=said.hedged or self._is_estimate)
        is_rounded = worked or bool(self._scale) or self._decimals is not None
        return any(
            is_near(said, known, self._step(known), rounded=is_rounded, worked=worked)
            for known in self.readings
        )

    def order_of(self, said: SaidAmount) -> int:
        """1 if the value is greater than this amount or year, -1 if less, and otherwise 0."""
        known = self.readings[0] if self.readings else Amount(self.quantities[0].value or Decimal())
        return order_of(known, said)

    def could_be_in_another_unit(self, said: SaidAmount) -> bool:
        """Neither the key nor the question names a unit that is known, and the reply does."""
        if not said.amount.units or said.amount.is_price or not self.readings:
            return False
        known = self.readings[0]
        if self.rest and not self.measure:
            return True
        units = () if known.units else units_beside(said.amount.units[0])
        return any(fit_of_amount(said, known._replace(units=(unit,))) for unit in units)

    def matches(
        self, text: str, words: Sequence[Word], quantities: Sequence[Quantity]
    ) -> Iterator[Match]:
        if not self.readings:
            yield from self._in_a_row(words, quantities)
            return
        for said in amounts_in(text, words, quantities):
            fit = self.fit(said)
            if fit and not self.is_of_another_sort(words[said.span.first]):
                first = said.span.first
                if self.measure or self._has_unit(Span(first, first), words):
                    yield Match(said.span, fit)
        if not self.measure:  # A year where none was asked for in so many words: "476 AD".
            yield from self._in_a_row(words, [x for x in quantities if x.month or x.era])

    def fit(self, said: SaidAmount) -> Fit | None:
        said = said._replace(hedged=said.hedged or self._is_estimate)
        fits = (fit_of_amount(said, known, self._step(known)) for known in self.readings)
        return next(filter(None, fits), None)

    def _in_a_row(self, words: Sequence[Word], quantities: Sequence[Quantity]) -> Iterator[Match]:
        """A date, or several numbers such as those of "20-25 min"."""
        known = self.quantities[0]
        for at, said in enumerate(quantities):
            fit = fit_of(said, known)
            if not fit or (fit == "partial" and self._question.wants_full_date):
                continue
            following = zip(quantities[at + 1 :], self.quantities[1:], strict=False)
            rest = [(other.span, fit_of(other, its)) for other, its in following]
            span = Span(said.span.first, rest[-1][0].last if rest else said.span.last)
            if all(found for _, found in rest) and self._has_unit(span, words):
                whole = len(rest) + 1 == len(self.quantities)
                if whole or known.day:
                    yield Match(span, fit if whole else "partial")

    def _has_unit(self, span: Span, words: Sequence[Word]) -> bool:
        """A unit may be left out, but 5 miles are not 5 kilometres."""
        known = {word.stem for word in self.rest}
        unit = words[span.last + 1 : span.last + 2]
        if not unit or not unit[0].joined or not unit[0].is_content or unit[0].stem in known:
            return True
        ours = {*units_spelt(unit[0].text)}
        theirs = {each for word in self._words for each in units_spelt(word.text)}
        if ours and theirs:
            return not ours.isdisjoint(theirs)
        if self._question.wants_count and any(each.dimension == "data" for each in ours):
            return unit[0].stem in self._question.stems
        if unit[0].key in UNITS:
            return not any(word.key in UNITS for word in self.rest)
        return not self.rest or len(words) > len(self._words) + 2
