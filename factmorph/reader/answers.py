"""A known answer, right or wrong, and the ways in which a clause can give it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile

from factmorph.reader.amounts import amounts_in, fit_of_amount
from factmorph.reader.descriptions import description_matches
from factmorph.reader.literals import literal_of
from factmorph.reader.markup import typed
from factmorph.reader.names import Name
from factmorph.reader.people import is_personal_name, person_matches
from factmorph.reader.quantities import Quantity, fit_of, quantities_in
from factmorph.reader.questions import Question
from factmorph.reader.respelling import plain_value
from factmorph.reader.spans import Fit, Match, Span, as_nationality, names_in
from factmorph.reader.vocabulary import INSTITUTIONS, UNITS
from factmorph.reader.words import Word, words_of
from factmorph.text.amounts import read_amount
from factmorph.text.numerals import SCALES
from factmorph.text.units import units_spelt

_QUALIFIER = re.compile(r" \([^()]*\)(?=.)|\[\d+\]")


class Answer:
    def __init__(self, text: str, question: Question, label: "Answer | None" = None) -> None:
        """An alias is given the `label` that it is another name for."""
        self.text, self._question = text, question
        self.literal = literal_of(typed(text), question.text)
        text = plain_value(text, question)
        words = words_of(_QUALIFIER.sub("", typed(text)))
        self.words = (
            list(dropwhile(lambda w: w.text.islower() and not w.is_content, words)) or words
        )
        self._quantities = list(quantities_in(self.words))
        counted = {at for found in self._quantities for at in range(*found.span)}
        counted |= {found.span.last for found in self._quantities}
        self._rest = [w for at, w in enumerate(self.words) if w.is_content and at not in counted]
        amount = read_amount(typed(text))
        # Counts of things, such as "5 seats", have no other spelling of their unit.
        self.measure = amount if amount and amount.has_known_unit else None
        self._name = Name(self.words, (label or self).words, question)

    @cached_property
    def is_quantity(self) -> bool:
        """A number or date, with at most a unit. Louis XIV and Apollo 11 are names."""
        if self.measure or self.literal:
            return True
        if not self._quantities or len(self._rest) > 2:
            return False
        first = self._quantities[0]
        if first.span.first and not first.is_date:
            return False
        return not any(word.is_proper and word.key not in UNITS for word in self._rest)

    @property
    def is_date(self) -> bool:
        if self.measure or self.literal or not self.is_quantity:
            return False
        if self._rest or "," in self.words[0].text:
            return False
        return self._quantities[0].is_date or self._question.wants_time

    @property
    def is_name(self) -> bool:
        return not self.is_quantity and not any(
            word.text.islower() for word in self.words[:1] + self.words[-1:]
        )

    def matches(
        self, text: str, words: Sequence[Word], quantities: Sequence[Quantity]
    ) -> list[Match]:
        if not self.words:
            return []
        if self.literal:
            return [Match(span, "exact") for span, fits in self.literal.spans(text, words) if fits]
        if known := self.measure:
            fits = (
                (said, fit_of_amount(said, known)) for said in amounts_in(text, words, quantities)
            )
            return [Match(said.span, fit) for said, fit in fits if fit]
        if self.is_quantity:
            return list(self._quantity_matches(words, quantities))
        found = list(self._name.matches(words)) or list(self._written_out(words))
        if self._question.wants_place:
            keys = [word.key for word in self.words]
            found += (Match(span, "partial") for span in as_nationality(keys, words))
        if all(match.fit == "lookalike" for match in found):
            name = self._personal_name()
            if name:
                found = [*person_matches(name, words), *found]
            elif not found and self._is_phrase():
                found += description_matches(self.words, words, self._question)
        return found

    def _written_out(self, words: Sequence[Word]) -> Iterator[Match]:
        """The Chief Executive Officer is the CEO."""
        for name in names_in(words) if len(self.text) > 2 and self.text.isupper() else ():
            if "".join(word.text[0] for word in name.of(words)) == self.text:
                yield Match(name, "partial")

    def _personal_name(self) -> Sequence[Word]:
        named = dropwhile(lambda word: word.text.islower(), self.words)
        name = list(takewhile(lambda word: "(" not in word.gap, named))
        has_initial = any(len(word.text) == 1 or "." in word.text for word in name[:-1])
        is_person = self._question.wants_person or has_initial
        return name if is_person and is_personal_name(name) else ()

    def _is_phrase(self) -> bool:
        is_list = any(word.key == "and" or "," in word.gap for word in self.words)
        is_list = is_list and len(self._rest) > 1
        is_list = is_list and not any(word.key in INSTITUTIONS for word in self.words)
        return is_list or any(word.is_content and word.text.islower() for word in self.words)

    def _quantity_matches(
        self, words: Sequence[Word], quantities: Sequence[Quantity]
    ) -> Iterator[Match]:
        known = self._quantities[0]
        for at, said in enumerate(quantities):
            fit = fit_of(said, known) or _rounded(said, known, words)
            if not fit or (fit == "partial" and self._question.wants_full_date):
                continue
            if self._question.wants_count and words[said.span.first].has_currency_sign:
                continue
            following = zip(quantities[at + 1 :], self._quantities[1:], strict=False)
            rest = [(other.span, fit_of(other, its)) for other, its in following]
            span = Span(said.span.first, rest[-1][0].last if rest else said.span.last)
            if all(found for _, found in rest) and self._has_unit(span, words):
                whole = len(rest) + 1 == len(self._quantities)
                if whole or known.is_date:
                    yield Match(span, fit if whole else "partial")

    def _has_unit(self, span: Span, words: Sequence[Word]) -> bool:
        """A unit may be left out, but 5 miles are not 5 kilometres."""
        known = {word.stem for word in self._rest}
        unit = words[span.last + 1 : span.last + 2]
        if not unit or not unit[0].joined or not unit[0].is_content or unit[0].stem in known:
            return True
        ours = {*units_spelt(unit[0].text)}
        theirs = {each for word in self.words for each in units_spelt(word.text)}
        if ours and theirs:
            return not ours.isdisjoint(theirs)
        if self._question.wants_count and any(each.dimension == "data" for each in ours):
            return unit[0].stem in self._question.stems
        if unit[0].key in UNITS:
            return not any(word.key in UNITS for word in self._rest)
        return not self._rest or len(words) > len(self.words) + 2


def _rounded(said: Quantity, known: Quantity, words: Sequence[Word]) -> Fit | None:
    """A number such as "2.2 billion" is given only to its last digit."""
    digits, _, scale = words[said.span.first].text.partition(" ")
    if scale not in SCALES or "." not in digits or said.value is None or known.value is None:
        return None
    step = SCALES[scale] / 10 ** len(digits.partition(".")[2])
    return "partial" if abs(said.value - known.value) <= step / 2 else None
