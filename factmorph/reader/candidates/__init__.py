"""Stage 3, find candidate answers: what a candidate is, its role, and what it is said of."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from factmorph.reader.candidates.answers import KnownAnswer
from factmorph.reader.candidates.quantities import Quantity
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, first_decline
from factmorph.reader.vocabulary import (
    AUXILIARIES,
    DISCOURSE,
    NEGATIONS,
    NOT_DENYING,
    PAIRS,
    PREPOSITIONS,
    TITLES,
    WORDS,
)
from factmorph.reader.words import Fit, Span, Word, names_in
from factmorph.records.cases import Case
from factmorph.text.amounts import Amount

RELEVANT = 0.6
"""A clause with this much of the question in it is taken to answer it."""
LONGEST_CLAUSE = 150

_FORMER = re.compile(r"\b(?:(?:down|up|reduced) from|used to (?:be|cost)|previously|save) \W?$")
_LIFE_SPAN = re.compile(r"\(\d{3,4} ?- ?\d{3,4}\)")
_PLACING = PREPOSITIONS - {"of", "for"}
_BESIDE = WORDS["beside"]
_BESIDE_PAIRS = frozenset(PAIRS["beside"])
_SCOPE_ENDS = WORDS["negation_ends"]
_REACH = 14

Role = Literal["offered", "denied", "aside"]
"""A name is offered as the answer, denied, or only mentioned in passing."""


class Candidate(NamedTuple):
    sentence: int
    clause: Sentence
    span: Span
    fit: Fit | None = None
    answer: str | None = None
    """The key of the known answer, or None for any other name or number."""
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


def role_of(span: Span, words: Sequence[Word], question: Question) -> Role:
    before = [word.key for word in words[max(span.first - 2, 0) : span.first]]
    if _is_denied_before(span, words, question) or _is_denied_after(span, words):
        return "denied"
    if (
        before in (["rather", "than"], ["instead", "of"], ["anything", "but"])
        or "except" in before[-1:]
    ):
        return "denied"
    if "border" in question.stems or (words[span.first].is_number and "with" in before):
        return "offered"
    is_beside = bool(before) and before[-1] in _BESIDE and words[span.first - 1].text.islower()
    return "aside" if is_beside or tuple(before) in _BESIDE_PAIRS else "offered"


def is_echo(span: Span, words: Sequence[Word], question: Question, *, exact: bool) -> bool:
    """Whether the words only repeat the question, as in "The capital of Luxembourg is Paris"."""
    said = span.of(words)
    if said[0].has_currency_sign and not any(word.has_currency_sign for word in question.words):
        return False
    if any(word.key == "or" for word in question.words):
        return not exact and question.holds(said) and not _is_alternative(said, question)
    if not exact and not _completes(span, words, question):
        telling = [word for word in said if word.is_content and word.key not in TITLES] or said
        return all(word.stem in question.stems or not word.is_content for word in telling)
    if not exact or not question.holds(said):
        return False
    before, after = words[max(span.first - 1, 0) : span.first], words[span.last + 1 : span.last + 2]
    return bool(before and question.holds([*before, *said])) or (
        bool(after) and after[0].joined and question.holds([*said, *after])
    )


def _completes(span: Span, words: Sequence[Word], question: Question) -> bool:
    """Whether a name of the question comes back as its answer: "... where Nice is, is Nice"."""
    again = any(word.key == words[span.last].key for word in words[: span.first])
    if not again or span.last + 1 < len(words):
        return False
    before = words[span.first - 1].key
    if question.wants_person and before not in PREPOSITIONS:
        return any(word.key in ("by", "is", "was") for word in words[: span.first])
    return before in ("is", "was", "by") and question.relevance(words) == 1


def _is_alternative(said: Sequence[Word], question: Question) -> bool:
    """Whether the question offers these words, as in "Mars or Venus?"."""
    joiner = next(word for word in question.words if word.key == "or")
    return question.holds([*said, joiner]) or question.holds([joiner, *said])


def _is_denied_before(span: Span, words: Sequence[Word], question: Question) -> bool:
    """A negation reaches to the next punctuation mark: "was not written by Austen"."""
    for at in range(span.first - 1, max(span.first - _REACH, 0) - 1, -1):
        word, following = words[at], words[at + 1]
        if following.gap.strip(' "-.') or (word.key in _SCOPE_ENDS and word.text.islower()):
            return False
        if word.key in NEGATIONS:
            is_next = at + 1 == span.first
            in_title = word.text[0].isupper() and following.text[0].isupper() and not is_next
            if in_title or question.holds([word, following]) or following.key in NOT_DENYING:
                return False
            return word.key != "no" or (is_next and word.text == "no")
    return False


def _is_denied_after(span: Span, words: Sequence[Word]) -> bool:
    """As in "Sydney is not the capital" and "Austen didn't write it"."""
    after = words[span.last + 1 : span.last + 5]
    if span.first and words[span.first - 1].key in PREPOSITIONS:
        return False
    for at, word in enumerate(after):
        if word.gap.strip(' "'):
            return False
        if word.key in ("not", "never"):
            return not any(rest.key in NOT_DENYING for rest in after[at + 1 : at + 2])
        if word.key not in AUXILIARIES:
            return at > 0 and word.key in WORDS["rejected"]
    return False
