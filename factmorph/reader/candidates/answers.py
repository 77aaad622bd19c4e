"""A known answer, right or wrong, and the ways in which a clause can give it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import dropwhile, takewhile

from factmorph.reader.candidates.literals import literal_of, without_schemes
from factmorph.reader.candidates.names import Name, is_personal_name, person_matches
from factmorph.reader.candidates.quantities import (
    Quantity,
    amounts_in,
    fit_of,
    fit_of_amount,
    quantities_in,
)
from factmorph.reader.question import Question
from factmorph.reader.reply.markup import typed
from factmorph.reader.vocabulary import DISTINGUISHING, INSTITUTIONS, UNITS
from factmorph.reader.words import (
    Fit,
    Match,
    Span,
    Word,
    as_nationality,
    is_bare,
    names_in,
    occurrences,
    words_of,
)
from factmorph.text.amounts import multiplied, read_amount
from factmorph.text.numerals import SCALES
from factmorph.text.units import units_spelt

_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:(?:\.\d{3})*,\d\d?|(?:[ \xa0\u202f']\d{3})+)(?![\d,])")
_NAME_BEFORE = re.compile(r"[A-Z][a-z]+[ -]$")
_FREE = re.compile(
    r"\bfree of charge\b|(?:(?<=costs )|(?<=pay ))nothing\b|\bno (?:charge|cost)\b"
    r"|(?<![\w-])(?<![Ff]eel )(?<!ing is )(?:free\b|^Free\W*$)(?![ -](?!to |for |and |forever)\w)"
)
_SHORT_COUNT = re.compile(r"(?<![\w.,])(\d{1,3}(?:\.\d{1,3})?)([kKM])\b")
_COUNT = re.compile(r"(?:[Uu]p to )?(\d[\d,.]*[kKM]?)")
_DOTTED_HALF_DAY = re.compile(r"(?<=[\d ])([ap])\. ?m\.")
_DOTTED_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(\d{4})\b")
_SHORT_YEAR = re.compile(r"(?<![\d/])(\d\d?/\d\d?/)(\d\d)\b(?!/)")
_FULL_DATE = re.compile(r"\d\d? [A-Z][a-z]+ (\d\d)\d\d")

_QUALIFIER = re.compile(r" \([^()]*\)(?=.)|\[\d+\]")

_NO_QUESTION, _HOW_MANY = Question(""), Question("How many?")


def respelt_for(answer: str, question: Question, text: str) -> str:
    """What is safe to rewrite depends on the answer: "free" is a number only beside a price."""
    if literal_of(answer, question.text):
        return _DOTTED_HALF_DAY.sub(r"\1m", without_schemes(text))
    if date := _FULL_DATE.fullmatch(answer):
        return _SHORT_YEAR.sub(rf"\g<1>{date[1]}\2", _DOTTED_DATE.sub(r"\1/\2/\3", text))
    amount = read_amount(plain_value(answer, question))
    if amount and amount.has_known_unit:
        is_free = amount.is_price and not amount.number
        return _with_decimal_points(_FREE.sub("0", text) if is_free else text)
    return _with_multiples_written_out(text) if amount and question.wants_count else text


def plain_value(text: str, question: Question) -> str:
    """The number behind a spreadsheet's "Free", "50k" or "Up to 5"."""
    if text.lower() == "free" and question.wants_price:
        return "$0"
    if question.wants_count and (count := _COUNT.fullmatch(text)):
        return _with_multiples_written_out(count[1])
    return text


def _with_decimal_points(text: str) -> str:
    """Write "1.299,50" and "1 299" as English does."""

    def rewritten(found: re.Match[str]) -> str:
        # In "Osprey 400 549 USD", the 400 belongs to the name.
        if " " in found[0] and _NAME_BEFORE.search(text, max(found.start() - 30, 0), found.start()):
            return found[0]
        return re.sub(r"[^\d,]", "", found[0]).replace(",", ".")

    return _GROUPED.sub(rewritten, text)


def _with_multiples_written_out(text: str) -> str:
    """In a count, "50k" is 50000."""
    return _SHORT_COUNT.sub(lambda found: f"{multiplied(Decimal(found[1]), found[2]):f}", text)


class KnownAnswer:
    def __init__(self, text: str, question: Question, label: "KnownAnswer | None" = None) -> None:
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
                found += _description_matches(self.words, words, self._question)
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


def _description_matches(
    phrase: Sequence[Word], words: Sequence[Word], question: Question
) -> Iterator[Match]:
    """A phrase in any order and inflection: most of its words that the question does not give."""
    wanted = [word for word in phrase if word.is_content and word.stem not in question.stems]
    places = [
        next((at for at, word in enumerate(words) if _is_akin(word, known)), None)
        for known in wanted
    ]
    found = [at for at in places if at is not None]
    missing = [known for known, at in zip(wanted, places, strict=True) if at is None]
    if not found or len(found) < len(missing) or any(map(_is_essential, missing)):
        return
    known = question.stems | {word.stem for word in phrase}
    new = [
        at
        for at, word in enumerate(words)
        if word.is_content and word.stem not in known and at not in found
    ]
    adjoining = [words[at] for at in new if _touches(at, found, words)]
    span = Span(min(found), max(found))
    if any(word.key in DISTINGUISHING or word.is_number for word in adjoining):
        yield Match(span, "lookalike")
    elif not ((new or missing) and is_bare(words)) and not (missing and adjoining):
        yield Match(span, "partial")


def _is_essential(word: Word) -> bool:
    return word.is_number or word.is_proper or word.key in DISTINGUISHING


def _touches(at: int, found: list[int], words: Sequence[Word]) -> bool:
    if at - 2 in found and words[at - 1].key in ("of", "to"):
        return True
    return (at - 1 in found and words[at].joined) or (at + 1 in found and words[at + 1].joined)


def _is_akin(word: Word, known: Word) -> bool:
    """The same word, or one with another ending: mitochondrion and mitochondria."""
    if word.stem == known.stem:
        return True
    root = max(len(word.key) - 2, len(known.key) - 2, 6)
    return word.key[:root] == known.key[:root] and not (known.is_number or known.is_proper)


def states(text: str, value: str) -> bool:
    """Whether `text` holds this name, price, quantity or date in full. It may also deny it."""
    # Only a count is written as "50k" or "Up to 5".
    question = _NO_QUESTION if plain_value(value, _HOW_MANY) == value else _HOW_MANY
    answer, text = KnownAnswer(value, question), typed(respelt_for(value, question, text))
    words = words_of(text)
    quantities = list(quantities_in(words))
    if known := answer.measure:
        return any(fit_of_amount(said, known) for said in amounts_in(text, words, quantities))
    if any(match.fit == "exact" for match in answer.matches(text, words, quantities)):
        return True
    # A heading runs into the next line, which makes a name look like part of a longer one.
    keys = [word.key for word in answer.words]
    return len(keys) > 1 and not answer.is_quantity and any(occurrences(keys, words))
