"""Places in a clause's words."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise
from typing import Literal, NamedTuple

from factmorph.reader.vocabulary import COUNTRY_OF, PREPOSITIONS, vocabulary
from factmorph.reader.words import Word

NAME_PARTICLES = vocabulary(
    "of de des dos da di du del della der den van von la le bin ibn al y e sur sul upon am og nad"
)
_PLACES = vocabulary("state province region city town village island capital territory")
_IN_PHRASE = NAME_PARTICLES | PREPOSITIONS | {"and", "or"}

Fit = Literal["exact", "partial", "lookalike"]
"""A known answer as it is; shortened or respelled; or another name with the same words in it."""


class Span(NamedTuple):
    first: int
    last: int

    def of(self, words: Sequence[Word]) -> Sequence[Word]:
        return words[self.first : self.last + 1]

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last

    def covers(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last


class Match(NamedTuple):
    span: Span
    fit: Fit


def occurrences(keys: Sequence[str], words: Sequence[Word]) -> Iterator[Span]:
    for at, word in enumerate(words):
        if word.key == keys[0] and [w.key for w in words[at : at + len(keys)]] == list(keys):
            yield Span(at, at + len(keys) - 1)


def as_nationality(keys: Sequence[str], words: Sequence[Word]) -> Iterator[Span]:
    """Where a country is given by its adjective: "the Australian state of Tasmania"."""
    for at, (word, following) in enumerate(pairwise(words)):
        if following.key in _PLACES and list(keys) == [COUNTRY_OF.get(word.key)]:
            yield Span(at, at)


def names_in(words: Sequence[Word]) -> list[Span]:
    """The runs of capitalised words, and the numbers."""
    names: list[Span] = []
    for at, word in enumerate(words):
        if not (word.is_proper or word.is_number or _is_name_here(words, at)):
            continue
        last = names[-1].last if names else -3
        adjacent = last == at - 1 and word.joined
        bridged = last == at - 2 and words[at - 1].key in NAME_PARTICLES and words[at - 1].joined
        if (adjacent or bridged) and not word.text[0].isdecimal():
            names[-1] = Span(names[-1].first, at)
        else:
            names.append(Span(at, at))
    return names


def _is_name_here(words: Sequence[Word], at: int) -> bool:
    """An ordinary word that is part of a name in Will Smith or Doris Day."""
    word = words[at]
    if not word.text.istitle() or len(word.key) < 3:
        return False
    if word.key in ("will", "may"):
        return any(other.joined and other.is_proper for other in words[at + 1 : at + 2])
    return word.joined and words[at - 1].is_proper


def is_bare(words: Sequence[Word]) -> bool:
    """Whether a clause is one short phrase, after any "It is", so that each word is part of it."""
    phrase = list(dropwhile(lambda word: not word.is_content, words))
    return len(phrase) < 9 and all(word.is_content or word.key in _IN_PHRASE for word in phrase)
