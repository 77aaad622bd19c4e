"""Whether a question is only its sentence with the value taken out.

Such a fact needs no trust in a model's reading. Most sound questions are freer than this, so it is
asked only of a model that is easily misled.
"""

import re
from typing import NamedTuple

from factmorph.drafting.checks import NEGATION, stems
from factmorph.drafting.passages import Passage
from factmorph.reader.words import words_of
from factmorph.records.drafting import DraftedFact
from factmorph.text.words import lower_words

_FRAME = "use used using long much many take need get type kind amount number address"
"""Words that any question may add."""
_RELATIONS = frozenset({"before", "after", "until", "over", "under", "above", "below", "most"})
"""Small words that a question may not swap."""
_KIND_ASKED = re.compile(
    r"\b(?:(?:what|which) (?:type of |kind of |is the name of the )?|how many )"
    r"(\w+(?<!s)(?<!ed)\b|\w+(?= (?:are|were|do|did|can|should|must|will|have|of)\b))",
    re.IGNORECASE,
)
"""The "tool" of "Which tool books a desk?", but not the verb of "What causes delays?"."""
_CLAUSE_END = re.compile(r"[,;] | [-–—]+ |—| ?[()] ?| (?=(?:but|because|unless|then) )")
_CONDITION = re.compile(r"(?:if|unless|when|while|once|for|after|before|except)\b", re.IGNORECASE)
_JOINED_BEFORE = re.compile(r"(?:\b(?:and|or|like|including)|/|&) ?(?:the |an? |your )?$")
_JOINED_AFTER = re.compile(r"\W{0,2}(?:\w+,? )?(?:and|or|&)\b|/|, [A-Z]")
_IS_NAMED = re.compile(r"\w[@.]\w|^#|^(?:(?:the|an?|your) )?[A-Z]")


class _Cut(NamedTuple):
    """A sentence around its value."""

    before: str
    value: str
    after: str


def is_literal(question: str, fact: DraftedFact, passage: Passage) -> bool:
    found = re.search(re.escape(fact.value), fact.quotation, re.IGNORECASE)
    if not found:
        return False
    cut = _Cut(fact.quotation[: found.start()], found[0], fact.quotation[found.end() :])
    others = [x.text for x in passage.sentences if fact.value.casefold() not in x.text.casefold()]
    telling = (_terms(question) & _terms(fact.quotation)) - _terms(passage.title)
    return (
        _is_one_exact_thing(cut)
        and adds_nothing(question, fact.quotation, passage)
        and _leaves_little_out(question, cut)
        and not any(telling <= _terms(text) for text in others)
    )


def _is_one_exact_thing(cut: _Cut) -> bool:
    """A name, a figure or an address, with no other beside it."""
    is_exact = _IS_NAMED.search(cut.value) or any(x.is_number for x in words_of(cut.value))
    is_joined = _JOINED_BEFORE.search(cut.before) or _JOINED_AFTER.match(cut.after)
    return bool(is_exact and not is_joined)


def adds_nothing(question: str, sentence: str, passage: Passage) -> bool:
    """Whether each word of the question is in the sentence, the one before it or a heading."""
    texts = [each.text for each in passage.sentences]
    at = texts.index(sentence)
    context = [passage.title, *texts[max(at - 1, 0) : at + 1]]
    return _terms(question) <= _terms(" ".join([*context, _FRAME, *_KIND_ASKED.findall(question)]))


def _leaves_little_out(question: str, cut: _Cut) -> bool:
    """It has most of the value's own clause and of any condition, and denies if they do."""
    *earlier, left = _CLAUSE_END.split(cut.before)
    right, *later = _CLAUSE_END.split(cut.after)
    said = " ".join([left, right, *filter(_CONDITION.match, earlier + later)])
    wanted = _terms(said) - _terms(_FRAME)
    is_covered = 2 * len(wanted & _terms(question)) > len(wanted)
    return is_covered and bool(NEGATION.search(question)) == bool(NEGATION.search(said))


def _terms(text: str) -> frozenset[str]:
    return stems(text) | _RELATIONS.intersection(lower_words(text))
