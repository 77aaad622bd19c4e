"""Choosing the sentences of the evidence that bear on a claim."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from factmorph.records.claims import Quote
from factmorph.retrieval import Passage, sentence_scores
from factmorph.retrieval.analysis import terms
from factmorph.text.sentences import split_sentences

_FRAME = re.compile(r'^The answer to "(?:Wh\w+|How)?|^It is not true that ')
"""What `as_claim` adds, which no evidence would have."""
_LONGEST_NAME = 8
"""In words. A longer title, such as a paper's, states something and is a sentence of its own."""


class Sentence(NamedTuple):
    passage: Passage
    text: str
    heading: str
    """The title, where the sentence needs it to say whom or what it is about."""

    @property
    def alone(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def quote(self) -> Quote:
        return Quote(passage=self.passage.id, title=self.passage.title, sentence=self.text)


@dataclass(frozen=True)
class Inquiry:
    """A claim, and all the sentences that it may be checked against."""

    claim: str
    sentences: Sequence[Sentence]

    @cached_property
    def scores(self) -> list[float]:
        return sentence_scores(self.claim, [sentence.alone for sentence in self.sentences])

    @property
    def relevance(self) -> float:
        """The BM25 score of the best sentence."""
        return max(self.scores, default=0.0)

    def best(self, count: int) -> list[Sentence]:
        return [self.sentences[at] for at in self._ranked[:count]]

    def excerpt(self, count: int) -> list[Sentence]:
        """The best sentences, or with 0 all, in their own order and with each heading once."""
        chosen = [self.sentences[at] for at in sorted(self._ranked[: count or None])]
        return [
            sentence._replace(heading="") if at and _follows(chosen[at - 1], sentence) else sentence
            for at, sentence in enumerate(chosen)
        ]

    def coverage(self, text: str) -> float:
        """The share of the claim's terms that `text` has."""
        return coverage(self.claim, text)

    @cached_property
    def _ranked(self) -> list[int]:
        return sorted(range(len(self.sentences)), key=lambda at: -self.scores[at])


def coverage(claim: str, text: str) -> float:
    wanted = set(terms(_FRAME.sub("", claim)))
    return len(wanted.intersection(terms(text))) / len(wanted) if wanted else 0.0


def sentences_of(evidence: Iterable[Passage | str]) -> list[Sentence]:
    """Plain texts get the ids 1, 2 and so on. A sentence that comes again is left out."""
    found: dict[str, Sentence] = {}
    for number, source in enumerate(evidence, 1):
        passage = Passage(str(number), "", source) if isinstance(source, str) else source
        for sentence in _sentences(passage):
            found.setdefault(sentence.alone, sentence)
    return list(found.values())


def _sentences(passage: Passage) -> Iterator[Sentence]:
    name = passage.title.strip()
    if len(name.split()) > _LONGEST_NAME and " > " not in name:
        yield Sentence(passage, name, "")
        name = ""
    for text in passage.sentences or split_sentences(passage.text):
        if text := " ".join(text.split()):
            yield Sentence(passage, text, "" if name.casefold() in text.casefold() else name)


def _follows(earlier: Sentence, later: Sentence) -> bool:
    return earlier.passage is later.passage
