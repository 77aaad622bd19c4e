"""A name in a clause, in full or cut down to its core."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from factmorph.reader.lookalikes import Surroundings
from factmorph.reader.questions import Question
from factmorph.reader.spans import Match, Span, occurrences
from factmorph.reader.vocabulary import (
    DISTINGUISHING,
    INSTITUTIONS,
    KINDS,
    NATIONALITIES,
    PREPOSITIONS,
    TITLES,
)
from factmorph.reader.words import Word


class Name:
    """`label` is the main name of the same answer, which may be this one."""

    def __init__(self, words: Sequence[Word], label: Sequence[Word], question: Question) -> None:
        self._words, self._question = words, question
        in_label = {word.key for word in label}
        is_short_form = {word.key for word in words} < in_label
        self._surroundings = Surroundings(words, question, is_short_form=is_short_form)
        self._core = core = self._find_core()
        if core and words is not label and {word.key for word in core.of(words)} < in_label:
            self._core = None  # "English (United States)" must not stand in for American English.

    def matches(self, words: Sequence[Word]) -> Iterator[Match]:
        exact = [span for span in self._spans(self._words, words) if self._is_cased(span, words)]
        for span in exact:
            yield Match(span, "lookalike" if self._surroundings.extend(span, words) else "exact")
        if self._core and not exact:
            for span in self._spans(self._core.of(self._words), words):
                other = self._surroundings.extend(span, words)
                other = other or self._surroundings.refill(self._core, span, words)
                yield Match(span, "lookalike" if other else "partial")

    def _spans(self, name: Sequence[Word], words: Sequence[Word]) -> Iterator[Span]:
        """With or without a plural s, or a space as in "Spider Man"."""
        *head, last = (word.key for word in name)
        spellings = [[*head, last]]
        if len(last) > 3 and not name[-1].is_number and not self._question.wants_person:
            spellings.append([*head, last[:-1] if last.endswith("s") else last + "s"])
        if len(head) == 1 and not name[-1].is_number and not self._question.wants_person:
            spellings.append([head[0] + last])
        for keys in spellings:
            yield from occurrences(keys, words)
        if not head and len(last) > 7:
            for at, (one, other) in enumerate(pairwise(words)):
                if one.key + other.key == last and other.joined:
                    yield Span(at, at + 1)

    def _is_cased(self, span: Span, words: Sequence[Word]) -> bool:
        """The code IT and the symbol He are not the words "it" and "he"."""
        known, said = self._words[0], words[span.first]
        if len(self._words) > 1 or len(words) == 1 or (len(known.key) > 3 and known.is_content):
            return True
        if known.text.islower() and not known.is_content:
            return False
        if known.text.islower() or (said.is_content and len(known.key) > 2):
            return said.text[0].isupper() or not known.text.isupper()
        opens = span.first == 0 and not said.is_content and words[1].joined
        return said.text.replace(".", "") == known.text.replace(".", "") and not opens

    def _find_core(self) -> Span | None:
        """What is left without titles, qualifiers and words for the sort of thing that it is."""
        name = self._words
        first, last = 0, self._end_of_head()
        if self._question.wants_person:
            titles = [at for at in range(last) if name[at].key in TITLES and name[at + 1].is_proper]
            first = titles[-1] + 1 if titles else 0
        while first < last and self._is_optional(name[first], name[first + 1]):
            first += 1
        if first and name[first - 1].key in PREPOSITIONS and not self._is_epithet(name[:first]):
            first = 0  # The history of Spain is not Spain.
        while first < last and self._is_optional(name[last], None):
            last -= 1
        telling = any(
            word.is_proper
            and not word.is_number
            and word.stem not in self._question.stems
            and not (word.key in DISTINGUISHING or word.key in INSTITUTIONS or word.key in KINDS)
            for word in name[first : last + 1]
        )
        return Span(first, last) if telling and last - first + 1 < len(name) else None

    def _is_epithet(self, words: Sequence[Word]) -> bool:
        """As in "House of" or, of a person, "based on"."""
        is_sort = words[0].is_proper and (
            words[0].key in KINDS or words[0].stem in self._question.stems
        )
        return is_sort or self._question.wants_person

    def _end_of_head(self) -> int:
        """The last word before a place that only qualifies: Tucson, Arizona; Philip II of Spain."""
        name = self._words
        if self._question.wants_person and len(name) > 2:
            return 1 if len(name) > 3 and name[2].key == "of" else len(name) - 1
        if name and name[0].is_proper and not any(word.key in INSTITUTIONS for word in name):
            for at, word in enumerate(name[1:]):
                if ("," in word.gap and word.is_proper) or "(" in word.gap:
                    return at
        return len(name) - 1

    def _is_optional(self, word: Word, following: Word | None) -> bool:
        if word.key in DISTINGUISHING or word.is_number or word.key == "city":
            return False
        if (following or word).gap == "-":
            return False
        if word.key in KINDS or word.text.islower():
            return True
        if not word.is_content:
            return False
        if following and following.text.islower() and following.is_content:
            return word.key in NATIONALITIES  # Swedish botanist Carl Linnaeus
        return word.stem in self._question.stems and not (following and following.key == "of")
