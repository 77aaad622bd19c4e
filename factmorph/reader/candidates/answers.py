"""A known answer, right or wrong, and the ways in which a clause can give it."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, takewhile

from factmorph.reader.candidates.literals import literal_of
from factmorph.reader.candidates.names import Name, is_personal_name, person_matches
from factmorph.reader.candidates.quantities import (
    Quantity,
    amounts_in,
    fit_of_amount,
    quantities_in,
)
from factmorph.reader.candidates.spellings import ESTIMATE, plain_value, respelt_for
from factmorph.reader.candidates.values import KnownValue
from factmorph.reader.question import Question
from factmorph.reader.reply.markup import typed
from factmorph.reader.vocabulary import DISTINGUISHING, INSTITUTIONS
from factmorph.reader.words import (
    Match,
    Span,
    Word,
    as_nationality,
    is_bare,
    names_in,
    occurrences,
    words_of,
)

_QUALIFIER = re.compile(r" \([^()]*\)(?=.)| \([a-z ]+\)$|\[\d+\]")

_NO_QUESTION, _HOW_MANY = Question(""), Question("How many?")


class KnownAnswer:
    def __init__(self, text: str, question: Question, label: "KnownAnswer | None" = None) -> None:
        """An alias is given the `label` that it is another name for."""
        self.text, self._question = text, question
        self.literal = literal_of(typed(text), question.text)
        text, is_estimate = plain_value(text, question), bool(ESTIMATE.match(text))
        words = words_of(_QUALIFIER.sub("", typed(text)))
        self.words = (
            list(dropwhile(lambda w: w.text.islower() and not w.is_content, words)) or words
        )
        self.value = KnownValue(typed(text), self.words, question, is_estimate=is_estimate)
        self.measure = self.value.measure
        self._name = Name(self.words, (label or self).words, question)

    @cached_property
    def is_quantity(self) -> bool:
        """A number or date, with at most a unit. Louis XIV and Apollo 11 are names."""
        return bool(self.literal) or self.value.is_quantity

    @property
    def is_date(self) -> bool:
        return not self.literal and self.value.is_date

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
        if self.is_quantity:
            return list(self.value.matches(text, words, quantities))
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
        is_list = is_list and len(self.value.rest) > 1
        is_list = is_list and not any(word.key in INSTITUTIONS for word in self.words)
        return is_list or any(word.is_content and word.text.islower() for word in self.words)


def _description_matches(
    phrase: Sequence[Word], words: Sequence[Word], question: Question
) -> Iterator[Match]:
    """A phrase in any order and inflection: all of its words that the question does not give."""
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
    if missing or any(word.key in DISTINGUISHING or word.is_number for word in adjoining):
        yield Match(span, "lookalike")
    elif not (new and is_bare(words)):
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
    is_count = plain_value(value, _HOW_MANY) != plain_value(value, _NO_QUESTION)
    question = _HOW_MANY if is_count else _NO_QUESTION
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
