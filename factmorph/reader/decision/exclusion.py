"""Whether what a reply gives excludes a key that is a name or a phrase, or may only reword it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from factmorph.reader.candidates import Candidate, Exchange
from factmorph.reader.candidates.filters import answers
from factmorph.reader.reply import Sentence
from factmorph.reader.vocabulary import GROUPS, NEGATIONS
from factmorph.reader.words import Word

_ASKS_A_NOUN = re.compile(
    r"\bwhat (?:do|does|did)\b|\b(?:term|word|mean|meaning|type|kind|sort) (?:of|for|is)\b", re.I
)
_ALIKE = 0.8
"""The share of their letters at which two words may be spellings of one."""


def excludes_the_key(candidate: Candidate, exchange: Exchange) -> bool:
    """It must be another value of the key's kind. Of common nouns, rules cannot tell that."""
    if candidate.fit or resembles_the_key(candidate.words, exchange):
        return False
    if exchange.case.subject:  # A column holds values of one kind.
        return True
    # Any word has a capital at the start of a sentence.
    capitals = [word for word in candidate.words if word.is_proper]
    is_name = any(word.start for word in capitals) or not _ASKS_A_NOUN.search(
        exchange.question.text
    )
    spellings = exchange.known[exchange.case.answer]
    if not (capitals and is_name and any(known.is_name for known in spellings)):
        return False
    opening = [word for sentence in exchange.sentences[:2] for word in sentence.words]
    is_the_answer = candidate.sentence == 0 or answers(candidate, exchange)
    return is_the_answer and not resembles_the_key(opening, exchange)


def another_of_its_series(clause: Sentence, exchange: Exchange) -> str | None:
    """Season 3 for Season 2, or blue for red."""
    key, words = exchange.sample.words, clause.words
    if any(word.key in NEGATIONS for word in words):
        return None
    named = [word.key for word in key if not word.is_number]
    if named and key[-1].is_number and not any(word.is_number for word in key[: len(named)]):
        for at in range(len(words) - len(key) + 1):
            said = words[at : at + len(key)]
            is_numbered = [x.key for x in said[: len(named)]] == named and said[-1].is_number
            if is_numbered and said[-1].text.isdecimal() == key[-1].text.isdecimal():
                is_same = [x.key for x in said] == [x.key for x in key]
                return None if is_same else clause.text[said[0].start : said[-1].end]
    series = next((x.split() for x in GROUPS["exclusive"] if " ".join(named) in x.split()), [])
    others = (x for x in words if x.key in series and x.stem not in exchange.question.stems)
    return next((word.text for word in others if word.key != key[0].key), None)


def resembles_the_key(words: Sequence[Word], exchange: Exchange) -> bool:
    """By a word in common, a near spelling, its initials, or a script that cannot be compared."""
    asked, label = exchange.question.stems, exchange.sample.words
    said = [word for word in words if word.is_content and word.stem not in asked]
    known = [word for word in label if word.is_content and word.stem not in asked]
    spellings = (x.words for x in exchange.known[exchange.case.answer] if x.words)
    if said and all(x[0].key.isascii() != said[0].key.isascii() for x in spellings):
        return True
    for one, other in ((said, label), (label, said)):
        initials = "".join(word.key[0] for word in other if word.is_content)
        if len(initials) > 1 and any(word.key == initials for word in one):
            return True
    return any(_is_near(ours, theirs) for ours in said for theirs in known)


def _is_near(one: Word, other: Word) -> bool:
    short, long = sorted((one.key, other.key), key=len)
    if one.stem == other.stem or (len(short) > 3 and long.startswith(short)):
        return True
    is_comparable = len(short) > 3 and not one.is_number and len(long) < 2 * len(short)
    return is_comparable and SequenceMatcher(None, short, long).ratio() >= _ALIKE
