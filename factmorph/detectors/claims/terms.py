"""A sentence as the words and figures that need support, each with its place."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from factmorph.detectors.claims.figures import Figure, figures_in
from factmorph.reader.vocabulary import COUNTRY_OF, FUNCTION_WORDS, NEGATIONS, NOT_DENYING, PAIRS
from factmorph.retrieval.analysis import terms
from factmorph.text.dates import MONTH_NUMBERS, MONTHS
from factmorph.text.other_names import NAMES
from factmorph.text.words import folded, lower_words, word_set

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_SPELLINGS = (
    {short: MONTHS[number - 1] for short, number in MONTH_NUMBERS.items()}
    | dict(PAIRS["irregular"])
    | dict(PAIRS["spelled_out"])
    | COUNTRY_OF
)
# A capital after a small letter starts a word, as in "unitPrice".
_TOKEN = re.compile(
    r"(?P<word>[^\W\d_](?:(?<![a-z])[A-Z]|[^\W\d_A-Z])*+(?:['’][^\W\d_]{1,2}\b)?)|[,;:()|—–]| - "
)
_PLURAL_INITIALS = re.compile(r"[A-Z]{2,}s")
_NUMBER = re.compile(r"[ -]?(\d{1,9})")
_PROPOSES = re.compile(r"(?:is|are|was|were|does|has) (?!.*\b(?:I|my|we|our|or)\b)", re.I)
_DENIALS = NEGATIONS | word_set("cannot without none nothing lack lacks lacking non")
_TURNS = word_set(
    "but however although though while whereas yet except because so which who if unless instead"
)
_SUBJECTS = word_set("it they we you he she there the is are has have does do offers")
_FOREIGN = word_set(_LISTS["foreign"])


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    plain = folded(word)
    plain = _SPELLINGS.get(plain, plain)
    return next(iter(terms(plain)), plain)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _related(pairs: list[tuple[str, str]]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for words, others in pairs:
        for key in _stems(words):
            found[key] = found.get(key, frozenset()) | _stems(others) - {key}
    return found


_FRAMING, _LIGHT = _stems(_LISTS["framing"]), _stems(_LISTS["light"])
COMPARING = _stems(_LISTS["comparing"])
_SIDES = [line.partition(":")[::2] for line in _LISTS["opposites"]]
# One loose name is another name, as America is. Several are parts, and Wales is not England.
_NAMES = (names.exact + (names.loose if len(names.loose) == 1 else ()) for names in NAMES)
_ONE_WORD_NAMES = [" ".join(name for name in line if " " not in name) for line in _NAMES]
SYNONYMS = _related([(line, line) for line in (*_LISTS["synonyms"], *_ONE_WORD_NAMES)])
OPPOSITES = _related([*_SIDES, *((right, left) for left, right in _SIDES)])


class Word(NamedTuple):
    key: str
    """Its stem."""
    start: int
    end: int
    weight: float
    """How much it says: 0 for "the" and "however", 1 for "nut", and little for "provide"."""
    capital: bool
    is_name: bool
    """It has a capital inside a sentence, or before another word that has one."""
    denied: bool
    """A "not" may reach it."""
    negated: bool
    """It follows a "not", with only function words between them."""
    clause: int
    joined: str
    """The stem that it makes with the word before it, as "take out" makes "takeout"."""
    numbered: str
    """With the number after it, if it has a capital: what tells "Aero 2" from "Aero 3"."""


@dataclass(frozen=True)
class Terms:
    words: list[Word]
    figures: list[Figure]
    keys: frozenset[str]
    proposes: bool
    """It asks whether something is so."""

    @cached_property
    def content(self) -> list[Word]:
        return [word for word in self.words if word.weight]


@lru_cache(maxsize=1 << 13)
def terms_of(sentence: str) -> Terms:
    figures = figures_in(sentence)
    words = list(_words(sentence, figures))
    keys = (key for word in words for key in (word.key, word.joined, word.numbered) if key)
    return Terms(words, figures, frozenset(keys), bool(_PROPOSES.match(sentence)))


def is_english(text: str) -> bool:
    """True too where it is too short to tell."""
    words = lower_words(text[:2000])
    letters = [letter for word in words for letter in word if letter.isalpha()]
    if sum(letter > "\u024f" for letter in letters) > len(letters) / 2:
        return False
    return len(_FOREIGN.intersection(words)) <= max(len(FUNCTION_WORDS.intersection(words)), 1)


def _words(sentence: str, figures: list[Figure]) -> Iterator[Word]:
    taken = {at for figure in figures for at in range(figure.start, figure.end)}
    tokens = [token for token in _TOKEN.finditer(sentence) if token.start() not in taken]
    plain = [token[0].lower().replace("’", "'") for token in tokens]
    denied, pending, clause = False, False, 0
    for at, (token, said) in enumerate(zip(tokens, plain, strict=True)):
        after = plain[at + 1] if at + 1 < len(plain) else ""
        if not token["word"] or said in _TURNS or said in ("and", "or"):
            clause, pending = clause + 1, False
            # A denial reaches over a list, and ends where a new statement starts.
            denied &= said in (",", "and", "or") and after not in _SUBJECTS
            if not token["word"]:
                continue
        denies = said in _DENIALS or said.endswith("n't")
        if denies and after not in NOT_DENYING:
            denied = pending = True
        bare = said.partition("'")[0]
        if _PLURAL_INITIALS.fullmatch(token[0]):
            bare = bare[:-1]
        key = stem(bare)
        capital = token[0][0].isupper()
        inside = at > 0 and bool(tokens[at - 1]["word"])
        is_name = capital and (inside or (bool(after) and tokens[at + 1][0][0].isupper()))
        empty = denies or len(bare) < 2 or bare in FUNCTION_WORDS or key in _FRAMING
        weight = 0 if empty else 0.3 if key in _LIGHT else 1
        touches = at and tokens[at - 1]["word"] and token.start() - tokens[at - 1].end() <= 1
        joined = stem(plain[at - 1] + bare) if touches and len(plain[at - 1]) < 7 else ""
        number = _NUMBER.match(sentence, token.end()) if capital else None
        numbered = f"{key} {number[1]}" if number else ""
        yield Word(
            key, *token.span(), weight, capital, is_name, denied, pending, clause, joined, numbered
        )
        pending &= denies or bare in FUNCTION_WORDS or bare in ("a", "an", "the")
