"""Setting a statement's words against the contexts."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import groupby, pairwise

from factmorph.detectors.claims.contexts import Contexts
from factmorph.detectors.claims.figures import Figure
from factmorph.detectors.claims.statements import Statement
from factmorph.detectors.claims.terms import COMPARING, SYNONYMS, Terms, Word, terms_of
from factmorph.text.words import lower_words

_MOST_SENTENCES = 3


class Comparison:
    """One statement beside the contexts, the question and the statement before it."""

    def __init__(
        self, statement: Statement, contexts: Contexts, asked: Terms, before: Terms
    ) -> None:
        self.statement, self.contexts, self.asked, self.before = statement, contexts, asked, before
        self.terms = terms_of(statement.said)

    @cached_property
    def unseen(self) -> list[Word]:
        """The words that neither the contexts nor the question have."""
        holding = self.contexts.holding
        pairs = (pair for pair in pairwise(self.terms.words) if pair[1].joined in holding)
        in_compounds = {word for pair in pairs for word in pair}
        return [
            word
            for word in self.terms.content
            if not self._is_given(word)
            and word not in in_compounds
            and not self.contexts.has_root(word)
            and not self.contexts.has_initials(self.statement.said[word.start : word.end])
            and not any(key in holding for key in (word.key, *SYNONYMS.get(word.key, ())))
        ]

    @cached_property
    def holders(self) -> dict[Figure, list[int]]:
        """For each of its figures, the sentences that bear it out."""
        return {figure: sorted({at for at, _ in found}) for figure, found in self.borne_by.items()}

    @cached_property
    def borne_by(self) -> dict[Figure, set[tuple[int, Figure]]]:
        return {figure: self.contexts.index.bearing_out(figure) for figure in self.terms.figures}

    @cached_property
    def support(self) -> list[int]:
        """The few sentences that together hold most of it, the closest first."""
        words, figures = self.terms.content, self.terms.figures
        if not (words or figures):
            words = self.asked.content
        chosen: list[int] = []
        while len(chosen) < _MOST_SENTENCES:
            found = self.closeness(words, figures)
            if not found:
                break
            chosen.append(best := max(found, key=found.__getitem__))
            words = [word for word in words if not self.has(best, word)]
            figures = [each for each in figures if best not in self.holders[each]]
        return chosen

    @cached_property
    def is_copied(self) -> bool:
        said = lower_words(self.statement.said)
        sentences = self.contexts.sentences
        return any(said == lower_words(sentences[at].text) for at in self.support)

    def closeness(self, words: Iterable[Word], figures: Iterable[Figure] = ()) -> dict[int, float]:
        """How much of these each sentence has. What the talk is about settles a tie."""
        found = self.contexts.overlaps(words)
        for figure in figures:
            for at in self.holders[figure]:
                found[at] += self.contexts.rarity(len(self.holders[figure]))
        return {at: worth + self._on_topic.get(at, 0) / 4 for at, worth in found.items()}

    def has(self, sentence: int, word: Word) -> bool:
        keys = self.contexts.keys[sentence]
        return word.key in keys or not keys.isdisjoint(SYNONYMS.get(word.key, ()))

    def share_outside(self, sentences: Collection[int]) -> float:
        """How much of it neither these sentences nor the question have."""
        words = (word for word in self.terms.content if not self._is_given(word))
        return (
            _weight(x for x in words if not any(self.has(at, x) for at in sentences)) / self._size
        )

    def signals(self, usual: Mapping[str, float]) -> dict[str, float]:
        """Each is 0 for a copied sentence, and grows with what the contexts lack.

        `usual` has a lower weight for each word that faithful answers often add.
        """
        missing = sum(usual.get(word.key, word.weight) for word in self.unseen)
        closest, count = self.support[:1], len(self.contexts.sentences)
        nearby = {x for at in closest for x in (at - 1, at, at + 1) if 0 <= x < count}
        return {
            "unseen": math.log1p(missing),
            "unseen_share": missing / self._size,
            "unseen_name": float(any(x.is_name and x.weight == 1 for x in self.unseen)),
            "name_apart": float(any(self._is_mixed_name(*x) for x in pairwise(self.terms.content))),
            "words_elsewhere": self.share_outside(nearby),
            "figure_elsewhere": float(
                any(x and nearby.isdisjoint(x) for x in self.holders.values())
            ),
            # Sentences that stand far apart are seldom about the same thing.
            "stitched": sum(math.log1p(abs(a - b)) / 3 for a, b in pairwise(self.support[:2])),
        }

    @cached_property
    def lacking(self) -> dict[int, float]:
        """For each clause, how much of it is unseen, from 0 to nearly 1."""
        unseen = set(self.unseen)
        clauses = {n: list(x) for n, x in groupby(self.terms.content, lambda word: word.clause)}
        return {n: _weight(unseen.intersection(x)) / (_weight(x) + 1) for n, x in clauses.items()}

    def _is_mixed_name(self, first: Word, second: Word) -> bool:
        """The contexts have both halves of a name, and never in one sentence."""
        close = second.start - first.end <= len(" of ") and first.clause == second.clause
        if not (close and first.is_name and second.is_name):
            return False
        seen = first not in self.unseen and second not in self.unseen
        return seen and not self.contexts.having([first, second])

    def _is_given(self, word: Word) -> bool:
        """By the question. But "Is it vegan?" is no evidence that it is."""
        affirms = self.asked.proposes and not (word.denied or word.capital or word.key in COMPARING)
        return word.key in self.asked.keys and not affirms

    @cached_property
    def _size(self) -> float:
        return _weight(self.terms.content) + len(self.terms.figures) + 0.5

    @cached_property
    def _on_topic(self) -> dict[int, float]:
        return self.contexts.overlaps([*self.asked.content, *self.before.content])


def _weight(words: Iterable[Word]) -> float:
    return sum(word.weight for word in words)
