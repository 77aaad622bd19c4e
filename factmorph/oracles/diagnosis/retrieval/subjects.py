"""A fact's subject in a clause, told apart from things with a name like its own."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from factmorph.oracles.diagnosis.retrieval.facts import Fact
from factmorph.oracles.diagnosis.retrieval.passages import Clause
from factmorph.reader.vocabulary import DISTINGUISHING
from factmorph.reader.words import Span, Word, names_in, words_of
from factmorph.text.dates import MONTHS
from factmorph.text.words import word_set

Topic = Literal["own", "other", "unsure", "none"]

_EDITIONS = word_set("pro max plus mini lite ultra air classic premium deluxe junior jr sr go")
_OF_ALL = word_set("all every each")
_GENERIC = frozenset(
    word.stem
    for word in words_of(
        """product device item model unit plan name price pricing cost costs list retail spec specs
        specifications technical overview details features summary description general information
        info facts key faq policy manual guide sheet datasheet page md txt pdf html docx """
        + " ".join(MONTHS)
    )
)


class Mention(NamedTuple):
    span: Span
    topic: Topic


class Subject:
    def __init__(self, fact: Fact) -> None:
        self._names = [words for name in fact.subjects if (words := words_of(name))]
        self.keys = {word.key for name in self._names for word in name}
        self._generic = _GENERIC | _stems(fact.relations)
        self._ordinary = self._generic | _stems(fact.values)

    def mentions(self, clause: Clause) -> Iterator[Mention]:
        """Each place where one of its names stands, if only as a part of a longer name."""
        words = clause.words
        for name in self._names:
            for first in range(len(words) - len(name) + 1):
                span = Span(first, first + len(name) - 1)
                if _spells(span.of(words), name, any_case=clause.kind == "heading"):
                    yield self._extended(span, words)

    def is_ordinary(self, word: Word) -> bool:
        return word.stem in self._ordinary or not word.is_content or word.is_number

    def tells_of_something(self, heading: Sequence[Word]) -> bool:
        """Unlike "Prices". A heading may name the fact's value, and so be about that."""
        return any(
            x.is_content and not x.is_number and x.stem not in self._generic for x in heading
        )

    def is_among(self, words: Sequence[Word]) -> bool:
        """Whether words speak of its whole kind, as "all" and "our kettles" do."""
        plurals = {"products", *(f"{name[-1].key}s" for name in self._names)}
        return words[0].key in _OF_ALL or any(word.key in plurals for word in words)

    def names_among(self, words: Sequence[Word]) -> list[Span]:
        """The runs of capitalised words that are no unit, heading or part of the fact."""

        def is_unit(span: Span) -> bool:
            word, following = words[span.first], words[span.last + 1 : span.last + 2]
            is_code = bool(following) and following[0].is_number and following[0].gap in ("", "-")
            return (
                span.first == span.last
                and len(word.text) <= 3
                and not is_code
                and (
                    word.text.isupper()
                    or not word.text.istitle()
                    or words[span.first - 1].is_number
                )
            )

        return [
            span
            for span in names_in(words)
            if not all(map(self.is_ordinary, span.of(words))) and not is_unit(span)
        ]

    def kinship(self, name: Sequence[Word]) -> Literal["short", "sibling"] | None:
        """Of the Aurora Kettle, "Aurora" is a short form, and "Borealis Kettle" a sibling."""
        keys = {word.key for word in name if word.key in self.keys or not self.is_ordinary(word)}
        if keys.isdisjoint(self.keys):
            return None
        left_out = (word for word in self._names[0] if word.key not in keys)
        return "short" if keys <= self.keys and not any(map(_tells_apart, left_out)) else "sibling"

    def _extended(self, span: Span, words: Sequence[Word]) -> Mention:
        first = words[span.first]
        before = words[span.first - 1] if span.first and first.joined else None
        if before and before.is_proper and before.key in DISTINGUISHING | _EDITIONS:
            return Mention(span, "other")
        after = next((word for word in words[span.last + 1 : span.last + 2] if word.joined), None)
        if (
            after
            and _tells_apart(after)
            and (after.is_number or not after.text.islower() or first.text.islower())
        ):
            return Mention(Span(span.first, span.last + 1), "other")
        is_longer = after and after.is_proper and not self.is_ordinary(after)
        return Mention(span, "unsure" if is_longer else "own")


def _stems(texts: Iterable[str]) -> set[str]:
    return {word.stem for text in texts for word in words_of(text)}


def _spells(said: Sequence[Word], name: Sequence[Word], *, any_case: bool) -> bool:
    """The plan called Team is not every team."""
    if len(name) == 1 and name[0].is_proper and said[0].text.islower() and not any_case:
        return False
    return all(x.key in (y.key, f"{y.key}s") for x, y in zip(said, name, strict=True))


def _tells_apart(word: Word) -> bool:
    """What one product of a line has after its name, and the next lacks."""
    return word.is_number or word.key in _EDITIONS or (word.text.isupper() and len(word.key) <= 2)
