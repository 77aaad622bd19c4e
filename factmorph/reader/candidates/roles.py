"""Whether a name in a clause is offered as the answer, denied, or only mentioned in passing."""

from collections.abc import Sequence
from typing import Literal

from factmorph.reader.question import Question
from factmorph.reader.vocabulary import (
    AUXILIARIES,
    NEGATIONS,
    NOT_DENYING,
    PAIRS,
    PREPOSITIONS,
    TITLES,
    WORDS,
)
from factmorph.reader.words import Span, Word

Role = Literal["offered", "denied", "aside"]

_BESIDE = WORDS["beside"]
_BESIDE_PAIRS = frozenset(PAIRS["beside"])
_REJECTED = WORDS["rejected"]
_SCOPE_ENDS = WORDS["negation_ends"]
_REACH = 14


def role_of(span: Span, words: Sequence[Word], question: Question) -> Role:
    before = [word.key for word in words[max(span.first - 2, 0) : span.first]]
    if _is_denied_before(span, words, question) or _is_denied_after(span, words):
        return "denied"
    if (
        before in (["rather", "than"], ["instead", "of"], ["anything", "but"])
        or "except" in before[-1:]
    ):
        return "denied"
    if "border" in question.stems:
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
            return at > 0 and word.key in _REJECTED
    return False
