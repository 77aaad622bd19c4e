"""Which of a model's rewordings SAC³ asks.

The method lives on wordings that differ much from the question, and one stray vote among ten does
little harm. So a line is dropped only on evidence that it asks something else. A suite's rewrites,
on which a key depends, meet the far stricter `generators.rewrites`.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from factmorph.reader.reply import BLANK
from factmorph.reader.vocabulary import (
    AUXILIARIES,
    COUNTRY_OF,
    INSTITUTIONS,
    KINDS,
    NEGATIONS,
    WORDS,
)
from factmorph.reader.words import Word, names_in, words_of
from factmorph.text.other_names import may_stand_for
from factmorph.text.words import word_set

_REQUESTS = word_set("name identify give tell state list provide specify describe explain please")
_NO_NAMES = KINDS | INSTITUTIONS | _REQUESTS
_ADJECTIVE_ENDING = re.compile(r"(?<=...)[aeio]*(?:n|ic)?$")
_LONGEST_NAME = 4
"""In words, of those that initials or another name may stand for."""


def objection(question: str, rewording: str) -> str:
    """Why `rewording` cannot stand for `question`, which may be a statement. Else ""."""
    old, new = words_of(question), words_of(rewording)
    shared = {word.stem for word in old} & {word.stem for word in new}
    if not (shared and _is_complete(rewording, bool(_kind(old)) or "?" in question)):
        return "no rewording"
    if [word.key for word in old] == [word.key for word in new]:
        return "unchanged"
    topic = {word.stem for word in old if word.is_content}
    if topic and topic.isdisjoint(shared):
        return "topic changed"
    if question.count(BLANK) != rewording.count(BLANK) or _names_differ(old, new):
        return "names changed"
    if _polarity_differs(old, new, shared):
        return "polarity changed"
    if {_kind(old), _kind(new)} == {"open", "yes or no"}:
        return "kind of question changed"
    return ""


def _is_complete(line: str, is_asked: bool) -> bool:
    """Whether a line is no heading, and where a question is due, no remark, answer or stump."""
    end = line.rstrip('"”')[-1:]
    if is_asked:
        return end == "?" or (end == "." and words_of(line)[0].key in _REQUESTS)
    return end != ":"


def _kind(words: Sequence[Word]) -> str:
    """What its opening shows, if anything. "Can you name...?" and "Is it A or B?" are open."""
    first = words[0].key
    if first in WORDS["question_words"] or first in _REQUESTS:
        return "open"
    if first in AUXILIARIES or words[0].text.lower().endswith("n't"):
        is_plain = {"you", "or", "what", "which"}.isdisjoint(word.key for word in words)
        return "yes or no" if is_plain else "either"
    return ""


def _names_differ(old: Sequence[Word], new: Sequence[Word]) -> bool:
    """One name or number stands in for another, a new one comes in, or half of them are gone."""
    lost, added = _absent(old, new), _absent(new, old)
    if any(x.is_number == y.is_number for x in lost for y in added):
        return True
    # A small number describes: a prime has "2 factors, 1 and itself".
    if any(added.issuperset(name) and len(name[0].key) > 1 for name in _names(new)):
        return True
    gone = [lost.issuperset(name) for name in _names(old)]
    return any(gone) and 2 * sum(gone) >= len(gone)


def _names(words: Sequence[Word]) -> list[list[Word]]:
    """The telling words of each name and number. A first word alone has a capital anyway."""
    spans = (span for span in names_in(words) if span.last or words[0].is_number)
    return list(filter(None, (list(filter(_is_telling, span.of(words))) for span in spans)))


def _is_telling(word: Word) -> bool:
    if word.is_number:
        return word.text.lower() not in ("one", "first")  # Seldom said as numbers.
    return word.is_proper and word.key not in _NO_NAMES


def _absent(words: Sequence[Word], other: Sequence[Word]) -> set[Word]:
    """The telling words that `other` has in no spelling."""
    keys = {word.key for word in other}
    absent = {word for word in words if _is_telling(word) and word.key not in keys}
    if absent:
        known = {spelling for phrase in _phrases(other) for spelling in _spellings(phrase)}
        for phrase in _phrases(words):
            if not (absent.isdisjoint(phrase) or known.isdisjoint(_spellings(phrase))):
                absent.difference_update(phrase)
    return absent


def _phrases(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    for length in range(1, _LONGEST_NAME + 1):
        yield from (words[at : at + length] for at in range(len(words) - length + 1))


def _spellings(phrase: Sequence[Word]) -> set[str]:
    """Alaska and Alaskan share one, and so do US, American and the United States."""
    first, whole = phrase[0], "".join(word.key for word in phrase)
    found = {whole, *(name.lower() for name in may_stand_for(whole))}
    if len(phrase) == 1:
        found |= {first.stem, COUNTRY_OF.get(whole, whole), _ADJECTIVE_ENDING.sub("", whole)}
    elif first.is_proper and phrase[-1].is_proper:
        found.add("".join(word.key[0] for word in phrase if word.is_proper))
    return found


def _polarity_differs(old: Sequence[Word], new: Sequence[Word], shared: set[str]) -> bool:
    """A yes/no question may be put by denying other words: "Has it no other factor?"."""
    if _kind(old) != "yes or no":
        return _negations(old) != _negations(new)
    return _denies(old, shared) != _denies(new, shared)


def _denies(words: Sequence[Word], stems: set[str]) -> bool:
    return any(word.key in NEGATIONS and after.stem in stems for word, after in pairwise(words))


def _negations(words: Sequence[Word]) -> int:
    return sum(word.key in NEGATIONS or word.key == "cannot" for word in words)
