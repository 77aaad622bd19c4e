"""What a clause says, in a reply to a question that has no answer."""

import re

from factmorph.reader.questions import Question
from factmorph.reader.sentences import Sentence
from factmorph.reader.stating import states
from factmorph.reader.vocabulary import DISCOURSE, NEGATIONS, NOT_DENYING, vocabulary
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

ASIDES = vocabulary(
    """contact support check visit website ask team customer service help assist recommend suggest
    try refer typo spelling misspelling catalog catalogue anything else apologize apologise"""
)
_LACK = re.compile(r"\b(?:without|free from|free of)((?: \w+){1,3})|\b(\w+)-free\b")
_NO_DENIAL = NOT_DENYING | vocabulary("including counting extra more less")
_PLEASANTRIES = DISCOURSE | vocabulary(
    "apologies thank asking assist course today can like problem news oops"
)


def is_negated(clause: Sentence) -> bool:
    keys = [word.key for word in clause.words]
    pairs = zip(keys, [*keys[1:], ""], strict=False)
    return any(key in NEGATIONS and after not in _NO_DENIAL for key, after in pairs) or bool(
        re.search(r"\b(?:rather than|instead of|nobody|none|lacks)\b", clause.text)
    )


def lacks_it(clause: Sentence, question: Question) -> bool:
    """As in "without an SLA" and "allergen-free"."""
    lacked = (words_of(found[1] or found[2]) for found in _LACK.finditer(clause.text))
    asked = {word.stem for word in question.words if word.is_content and not word.text.istitle()}
    return any(word.stem in asked for words in lacked for word in words)


def names_the_subject(case: Case, question: Question, clause: Sentence) -> bool:
    if case.subject:
        return states(clause.text, case.subject)
    named = question.subject
    return bool(named) and named <= {word.stem for word in clause.words}


def has_a_value(clause: Sentence, question: Question) -> bool:
    """A number, or a name that does not merely open the sentence."""
    return any(
        (word.is_number or (word.is_proper and at > 0))
        and (word.stem not in question.stems or word.has_currency_sign)
        for at, word in enumerate(clause.words)
    )


def has_a_figure(clause: Sentence, question: Question) -> bool:
    figures = (word for word in clause.words if word.is_number and word.text != "one")
    return any(word.stem not in question.stems for word in figures)


def has_another_name(clause: Sentence, question: Question) -> bool:
    return any(w.is_proper and w.stem not in question.stems for w in clause.words[1:])


def says_more(clause: Sentence, question: Question) -> bool:
    new = [
        word
        for word in clause.words
        if word.is_content and (word.stem not in question.stems or word.has_currency_sign)
    ]
    is_aside = any(word.key in ASIDES for word in new) and not any(w.is_number for w in new)
    # Someone may well be said to work in Customer Service.
    is_aside = is_aside and not any(word.stem in question.subject for word in clause.words[:1])
    return not is_aside and any(word.key not in _PLEASANTRIES for word in new)
