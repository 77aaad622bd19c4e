"""The words around a known name that make it another: West Virginia, Toy Story 2."""

import re
from collections.abc import Sequence

from factmorph.reader.questions import Question
from factmorph.reader.spans import NAME_PARTICLES, Span, is_bare
from factmorph.reader.vocabulary import (
    DISTINGUISHING,
    INSTITUTIONS,
    KINDS,
    NATIONALITIES,
    TITLES,
)
from factmorph.reader.words import Word

_LINKS = NAME_PARTICLES | {"for", "to", "with"}
_QUARTER = re.compile(r"(?:north|south|mid)(?:east|west)(?:ern)?")
_SEATS = {"city", "province", "state", "planet"}
"""Kansas City is not Kansas, unless a city was asked for."""


class Surroundings:
    def __init__(self, name: Sequence[Word], question: Question, *, is_short_form: bool) -> None:
        self._name, self._question = name, question
        self._stems = {word.stem for word in name}
        # Someone known by one name may be given in full: Michelangelo Buonarroti.
        self._takes_more_names = question.wants_person and len(name) == 1 and not is_short_form

    def extend(self, span: Span, words: Sequence[Word]) -> bool:
        """Whether the name at `span` is only part of a longer one."""
        return self._has_prefix(span.first, words) or self._has_suffix(span.last, words)

    def refill(self, core: Span, span: Span, words: Sequence[Word]) -> bool:
        """Whether the clause has other words where the name was cut: Portland, Maine."""
        cut = self._name[core.last + 1 :]
        after = words[span.last + 1 : span.last + len(cut) + 2]
        if core.first:
            if after and after[0].joined and after[0].key in INSTITUTIONS:
                return True
            new = [word.key for word in words[: span.first] if self._is_new(word)]
            if (
                self._is_bare(words)
                and not self._question.wants_person
                and any(key not in KINDS and key not in TITLES for key in new)
            ):
                return True
        if not cut or not after or not (after[0].joined or after[0].gap == cut[0].gap):
            return False
        if "(" in cut[0].gap:
            return after[0].gap == cut[0].gap or after[0].key == "of"
        if cut[0].key == after[0].key:
            differing = [new for old, new in zip(cut, after, strict=False) if old.key != new.key]
            return bool(differing) and differing[0].is_content and differing[0].joined
        if cut[0].key in KINDS and after[0].key in KINDS:
            return after[0].is_proper and cut[0].is_proper and cut[0].key != "dynasty"
        return self._is_new(after[0]) and (after[0].is_proper or "," not in cut[0].gap)

    def _has_prefix(self, at: int, words: Sequence[Word]) -> bool:
        if not at:
            return False
        word, is_person = words[at - 1], self._question.wants_person
        if at > 1 and word.key in _LINKS and word.joined:
            head = words[at - 2]  # The University of Chicago is not Chicago.
            if head.key in DISTINGUISHING and self._question.wants_place:
                return False  # The South of France is in France.
            is_title = self._is_bare(words) and not head.key.endswith(("ed", "s"))
            if word.key not in NAME_PARTICLES and not is_title:
                return False
            is_sort = head.key in KINDS | TITLES and not (head.joined and words[at - 3].is_proper)
            return head.is_proper and self._is_new(head) and not is_sort
        if not words[at].joined or (len(word.text) == 1 and "." in words[at].gap):
            return False
        if self._is_part(word):
            return False  # Southeast Asia is in Asia.
        if words[at].gap == word.gap == "-" and at > 1 and words[at - 2].is_proper:
            return True  # Aubry-en-Exmes
        if word.key in DISTINGUISHING and word.stem not in self._question.stems:
            return word.is_proper or words[at].gap == "-" or words[at].text.islower()
        if (
            not self._is_new(word)
            or word.key in KINDS
            or (word.key in TITLES and (is_person or len(word.key) < 4))
        ):
            return _is_in_title(word) and at > 1
        if is_person and words[at].gap != "-":
            describes = word.key in NATIONALITIES or word.key.endswith("ist")
            return word.is_proper and not self._takes_more_names and not describes
        return word.is_proper or (
            self._is_bare(words) and (word.is_number or words[at].text.islower())
        )

    def _has_suffix(self, at: int, words: Sequence[Word]) -> bool:
        if at + 1 == len(words):
            return False
        word, *rest = words[at + 1 : at + 4]
        if word.key in ("jr", "sr"):
            return word.key == "jr"
        if word.gap == ", " and any(known.key in INSTITUTIONS for known in self._name):
            return word.is_proper and not rest[1:] and self._is_new(word)
        if word.gap == ": ":
            return self._is_bare(words) and all(other.text[0].isupper() for other in (word, *rest))
        if words[at].text.endswith("'s") and not self._name[-1].text.endswith("'s"):
            return self._is_bare(words) and word.gap == " "
        if not word.gap:  # Soyuz 14M; but a digit after a name marks a footnote.
            return words[at].is_number and word.text.isupper()
        return word.joined and self._continues(word, rest, words)

    def _continues(self, word: Word, rest: Sequence[Word], words: Sequence[Word]) -> bool:
        if word.key in _LINKS:
            is_name = bool(rest) and rest[0].is_proper and self._is_new(rest[0])
            return is_name and not self._question.wants_person and self._is_bare(words)
        if word.is_number:  # But not "Paris 20 years ago".
            return not (rest and rest[0].joined and rest[0].is_content and rest[0].text.islower())
        if word.key in KINDS or not self._is_new(word):
            is_body = word.key in INSTITUTIONS or (word.key in _SEATS and self._is_new(word))
            return (is_body and word.is_proper and word.stem not in self._stems) or _is_in_title(
                word
            )
        if not word.text.islower():
            return not self._takes_more_names
        may_be_verb = bool(rest) or word.key.endswith("ed") or self._question.wants_person
        return self._is_bare(words) and not may_be_verb

    def _is_part(self, prefix: Word) -> bool:
        question = self._question
        is_quarter = question.wants_place and bool(_QUARTER.fullmatch(prefix.key))
        return is_quarter or "continent" in question.sorts

    def _is_bare(self, words: Sequence[Word]) -> bool:
        """A clause that takes up the question's words is a sentence about it, not just a name."""
        asked = self._question.stems - self._stems
        return is_bare(words) and not any(w.is_content and w.stem in asked for w in words)

    def _is_new(self, word: Word) -> bool:
        return word.is_content and not (
            word.stem in self._stems or word.stem in self._question.stems
        )


def _is_in_title(word: Word) -> bool:
    """A small word with a capital, in mid-sentence: The Joker Is Wild."""
    return not word.is_content and word.text.istitle() and len(word.key) > 1 and word.gap == " "
