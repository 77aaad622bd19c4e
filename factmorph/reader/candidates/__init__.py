"""Stage 3, find candidate answers: what a candidate is, and what it is said of."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from factmorph.reader.candidates.answers import KnownAnswer
from factmorph.reader.candidates.quantities import Quantity
from factmorph.reader.candidates.roles import Role
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, first_decline
from factmorph.reader.vocabulary import DISCOURSE, PREPOSITIONS
from factmorph.reader.words import Fit, Span, Word, names_in
from factmorph.records.cases import Case
from factmorph.text.amounts import Amount

RELEVANT = 0.6
"""A clause with this much of the question in it is taken to answer it."""
LONGEST_CLAUSE = 150

_FORMER = re.compile(r"\b(?:(?:down|up|reduced) from|used to (?:be|cost)|previously|save) \W?$")
_LIFE_SPAN = re.compile(r"\(\d{3,4} ?- ?\d{3,4}\)")
_PLACING = PREPOSITIONS - {"of", "for"}


class Candidate(NamedTuple):
    answer: str | None
    """The key of the known answer, or None for any other name or number."""
    fit: Fit | None
    sentence: int
    clause: Sentence
    span: Span
    spelling: str = ""
    """The known name that matched."""
    role: Role = "offered"
    quantity: Quantity | None = None
    amount: Amount | None = None
    """What its words are, or are part of. Only the filters of unknown answers are given these."""

    @property
    def clause_words(self) -> Sequence[Word]:
        """As much of its clause as was searched."""
        return self.clause.words[:LONGEST_CLAUSE]

    @property
    def words(self) -> Sequence[Word]:
        return self.span.of(self.clause.words)

    @property
    def text(self) -> str:
        words = self.words
        start = words[0].start - words[0].has_currency_sign
        return self.clause.text[start : words[-1].end].removesuffix("'s")


class Exchange:
    """A question and a reply, with the known answers to look for.

    Each key of `spellings` is one answer, and has the ways to say it.
    """

    def __init__(
        self,
        case: Case,
        question: Question,
        spellings: Mapping[str, Sequence[str]],
        sentences: Sequence[Sentence],
        *,
        cut_off: bool = False,
    ) -> None:
        self.case, self.question, self.sentences, self.cut_off = case, question, sentences, cut_off
        self.known: dict[str, list[KnownAnswer]] = {}
        for key, (text, *aliases) in spellings.items():
            label = KnownAnswer(text, question)
            self.known[key] = [label, *(KnownAnswer(alias, question, label) for alias in aliases)]
        self.sample = next(iter(self.known.values()))[0]
        """One of the answers, to show what sort of thing is asked for."""

    @cached_property
    def decline(self) -> str | None:
        return first_decline(self.sentences)


def relevance(candidate: Candidate, question: Question) -> float:
    """A clause with nothing but the name in it is as much an answer as a full sentence."""
    words = candidate.clause.words
    if all(word.is_proper or word.is_number or not word.is_content for word in words):
        is_bare = not any(word.stem in question.subject for word in words) and len(words) < 8
        if is_bare and not candidate.clause.listed and candidate.sentence == 0:
            return 1.0
    return question.relevance(words)


def is_labelled(candidate: Candidate, question: Question) -> bool:
    """Whether the reply calls it what was asked for: "the phylum Mammalia" to "Which phylum?"."""
    before = candidate.clause.words[: candidate.span.first]
    is_next = candidate.words[0].gap.strip(' :"') == "" and not candidate.words[0].article
    return bool(before) and is_next and before[-1].key in question.sorts


def is_bracketed(candidate: Candidate) -> bool:
    """The years in "Ada (1815-1852) was born in 1816" are not the reply's answer."""
    text, at = candidate.clause.text, candidate.words[0].start
    return candidate.words[0].key.isdecimal() and bool(
        _LIFE_SPAN.search(text, max(at - 8, 0), at + 13)
    )


def is_of_another(candidate: Candidate, question: Question) -> bool:
    """Asked about the Kestrel Pro: "the Kestrel Mini at $799", or "down from $799"."""
    words = candidate.clause.words[: candidate.span.first]
    if _FORMER.search(candidate.clause.text[: candidate.words[0].start]):
        return True
    for name in reversed(names_in(words)):
        said = name.of(words)
        stems = {word.stem for word in said if word.is_proper and word.key not in DISCOURSE}
        if not stems or (name.first and words[name.first - 1].key in _PLACING):
            continue
        if stems <= question.stems or not stems.isdisjoint(question.predicate):
            return False
        # After the subject, a name is more often its colour or its series than another product.
        follows_subject = question.subject <= {word.stem for word in words[: name.last + 1]}
        # Any word has a capital at the start of a sentence.
        if (name.last or said[0].article) and not follows_subject:
            return True
        if follows_subject and not stems.isdisjoint(question.subject):
            return not question.subject <= {word.stem for word in said}
    return False


def is_of_the_subject(candidate: Candidate, question: Question) -> bool:
    before = candidate.clause.words[: candidate.span.first]
    is_named = bool(question.subject) and question.subject <= {word.stem for word in before}
    is_meant = is_named or any(word.key == "it" for word in before)
    return is_meant and not is_of_another(candidate, question)
