"""Whether what a reply gives excludes a key that is a name or a phrase, or may only reword it."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from factmorph.reader.candidates import Candidate, Exchange
from factmorph.reader.candidates.filters import answers
from factmorph.reader.reply import Sentence
from factmorph.reader.vocabulary import COUNTRY_OF, GROUPS, KINDS, NEGATIONS, TITLES, WORDS
from factmorph.reader.words import Word, occurrences
from factmorph.text.other_names import may_stand_for

_ASKS_A_NOUN = re.compile(
    r"\bwhat (?:do|does|did)\b|\b(?:term|word|mean|meaning|type|kind|sort) (?:of|for|is)\b", re.I
)
_ONE_SOUND = str.maketrans("hwcq", "gvkk")
_ALIKE = 0.8
"""The share of their letters at which two words may be spellings of one."""


def excludes_the_key(candidate: Candidate, exchange: Exchange) -> bool:
    """It must be another value of the key's kind. Of common nouns, rules cannot tell that."""
    if any(word.text.islower() and word.key in WORDS["foreign"] for word in candidate.clause.words):
        return False
    for name in may_stand_for(exchange.case.answer):
        if re.search(rf"\b{re.escape(name)}\b", candidate.clause.text):
            return False
    if exchange.case.subject:
        is_respelt = _is_transliterated(candidate.words, exchange.sample.words)
        return not is_respelt and differs_as_a_cell(candidate.words, exchange)
    if "(" in candidate.words[0].gap:
        return False  # It explains the word before it.
    if re.search(rf"\ban? {re.escape(candidate.text)} [a-z]", candidate.clause.text):
        return False  # It describes the word after it: "an American architect".
    if candidate.fit or resembles_the_key(candidate.words, exchange):
        is_sibling = all(word.is_proper for word in candidate.words) and not _has_an_alias(
            candidate, exchange
        )
        return (
            lists_its_synonyms(exchange)
            and is_sibling
            and differs_as_a_cell(candidate.words, exchange)
        )
    # Any word has a capital at the start of a sentence.
    capitals = [word for word in candidate.words if word.is_proper]
    is_name = any(x.start for x in capitals) or _asks_a_name(exchange)
    if not (lists_its_synonyms(exchange) or (capitals and is_name and exchange.sample.is_name)):
        return False
    return candidate.sentence <= lists_its_synonyms(exchange) or answers(candidate, exchange)


def _is_transliterated(said: Sequence[Word], known: Sequence[Word]) -> bool:
    """As Mogilev is Mahilioŭ: two scripts' Latin spellings of a name keep its consonants."""
    ours, theirs = (
        re.sub(r"(.)\1", r"\1", "".join(map(_consonants, words))) for words in (said, known)
    )
    return len(ours) > 2 and ours == theirs and all(word.is_proper for word in (*said, *known))


def _consonants(word: Word) -> str:
    plain = word.key[:-1] + "v" if word.text.endswith("ŭ") else word.key
    return re.sub("[aeiouyj]", "", plain).translate(_ONE_SOUND)


def _asks_a_name(exchange: Exchange) -> bool:
    """A drug or a disease has several one-word names, and a key has a capital by habit."""
    question = exchange.question
    if _ASKS_A_NOUN.search(question.text):
        return False
    key, asked = exchange.case.answer, {word.key for word in question.words}
    is_one_word = key.isalpha() and key.istitle() and len(key) > 4
    is_about_a_name = any(word.is_proper for word in question.words[1:]) or asked & WORDS["named"]
    return bool(not is_one_word or is_about_a_name or question.wants_person or question.wants_place)


def lists_its_synonyms(exchange: Exchange) -> bool:
    """Whoever gave several accepted answers has said which other words will do."""
    return len(exchange.case.accepted) > 1


def _has_an_alias(candidate: Candidate, exchange: Exchange) -> bool:
    spellings = (known.words for known in exchange.known[exchange.case.answer] if known.words)
    return any(any(occurrences([x.key for x in words], candidate.words)) for words in spellings)


def differs_as_a_cell(words: Sequence[Word], exchange: Exchange) -> bool:
    """A generated key is a recorded value, so only a longer or shorter form of it may be right."""
    if not resembles_the_key(words, exchange):
        return True
    said, known = _telling(words, exchange), _telling(exchange.sample.words, exchange)
    adds = any(not any(is_near(word, other) for other in known) for word in said)
    lacks = any(not any(is_near(word, other) for other in said) for word in known)
    return adds and lacks and any(is_near(word, other) for word in said for other in known)


def another_of_its_series(clause: Sentence, exchange: Exchange) -> str | None:
    """The key with one word changed for its like: Season 3, vitamin D, South Korea, blue."""
    key, words = exchange.sample.words, clause.words
    if any(word.key in NEGATIONS for word in words):
        return None
    for at in range(len(words) - len(key) + 1) if key else ():
        said = words[at : at + len(key)]
        changed = [pair for pair in zip(said, key, strict=True) if pair[0].key != pair[1].key]
        if (
            len(changed) == 1
            and _are_alternatives(*changed[0])
            and not exchange.question.holds(said)
        ):
            return clause.text[said[0].start : said[-1].end]
    return None


def _are_alternatives(said: Word, known: Word) -> bool:
    if said.is_number and known.is_number:
        return said.text[0].isdecimal() == known.text[0].isdecimal()
    if len(said.text) == len(known.text) == 1:
        return said.text.isupper() and known.text.isupper()
    return any({said.key, known.key} <= {*series.split()} for series in GROUPS["exclusive"])


def _telling(words: Sequence[Word], exchange: Exchange) -> list[Word]:
    return [word for word in words if word.is_content and word.stem not in exchange.question.stems]


def resembles_the_key(words: Sequence[Word], exchange: Exchange) -> bool:
    """By a word in common, a near spelling, its initials, or a script that cannot be compared."""
    label = exchange.sample.words
    said, known = _telling(words, exchange), _telling(label, exchange)
    spellings = (x.words for x in exchange.known[exchange.case.answer] if x.words)
    if said and all(x[0].key.isascii() != said[0].key.isascii() for x in spellings):
        return True
    for one, other in ((said, label), (label, said)):
        initials = "".join(word.key[0] for word in other if word.is_content)
        if len(initials) > 1 and any(word.key == initials for word in one):
            return True
    if any(_abbreviates(ours, theirs) for ours in said for theirs in known):
        return True
    if all(names := (_untitled(said), _untitled(known))):
        said, known = names
    return any(is_near(ours, theirs) for ours in said for theirs in known)


def _untitled(words: Sequence[Word]) -> list[Word]:
    """Two doctors, or two mountains, are no more alike for that."""
    return [word for word in words if word.key not in TITLES and word.key not in KINDS]


def _abbreviates(short: Word, long: Word) -> bool:
    """As PwC does PricewaterhouseCoopers, and the K of K8s does Kubernetes."""
    letters = iter(long.key)
    is_short = short.text[-1].isupper() and len(short.key) < 5 < len(long.key)
    return is_short and short.key[0] == long.key[0] and all(x in letters for x in short.key)


def is_near(one: Word, other: Word) -> bool:
    short, long = sorted((one.key, other.key), key=len)
    if COUNTRY_OF.get(one.key) == other.key or COUNTRY_OF.get(other.key) == one.key:
        return True
    if one.stem == other.stem or (len(short) > 3 and long.startswith(short)):
        return True
    is_comparable = len(short) > 3 and not one.is_number and len(long) < 2 * len(short)
    return is_comparable and SequenceMatcher(None, short, long).ratio() >= _ALIKE
