"""Text as words that compare equal across spellings, and the places of names among them."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import dropwhile, pairwise
from typing import Literal, NamedTuple

from factmorph.reader.vocabulary import (
    COUNTRY_OF,
    FILLERS,
    FUNCTION_WORDS,
    PAIRS,
    PREPOSITIONS,
    WORDS,
)
from factmorph.text.numerals import ROMAN_NUMERALS, SCALES, SMALL_NUMBERS, continued, digits_key
from factmorph.text.words import folded

_WORD = re.compile(
    r"""(?:(?<![^\s(])-)?\d+(?:,\d{3}(?!\d))*+(?:\.\d+)?(?:(?:st|nd|rd|th|s)\b)?
    | [A-Z](?:\.[ ]?[A-Z](?![\w']))+                # initials, or U.S.A.
    | [^\W\d_]+(?:'[^\W\d_]+)*+[+\#]*
    | [&%∞∅]|[€£¥₹$](?![ ]?\d)""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"-?[\d,]{1,18}(?:\.\d{1,9})?")
_ENDS_GROUP = re.compile(r"[a-z] (?:thousand|million)$")
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_AFTER_PRONOUN_I = re.compile(r" (?:am|think|believe|guess|suppose|would|do|don't|know|can|mean)\b")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
    | dict.fromkeys("'.ʻʼ ", "")
)
_SPELLED_OUT = dict(PAIRS["spelled_out"])
_IRREGULAR = dict(PAIRS["irregular"])
_ENDING = re.compile(r"(?:(?<=...)(?:ies|ied|ing|ed|es|e|y)|(?<=..[^s])s)$")

NAME_PARTICLES = WORDS["name_particles"]
_IN_PHRASE = NAME_PARTICLES | PREPOSITIONS | {"and", "or"}
Fit = Literal["exact", "partial", "lookalike"]
"""A known answer as it is; shortened or respelled; or another name with the same words in it."""


class Word(NamedTuple):
    key: str
    """The spelling by which words are compared."""
    stem: str
    text: str
    start: int
    end: int
    gap: str
    """The spaces and punctuation before the word, or before its article."""
    joined: bool
    """No punctuation or article stands between this word and the one before."""
    article: str
    """The article before the word. Articles are not words of their own."""

    @property
    def is_number(self) -> bool:
        return self.key[-1].isdecimal() or self.key[0].isdecimal()

    @property
    def has_currency_sign(self) -> bool:
        return self.gap.endswith(tuple("$€£¥₹"))

    @property
    def is_content(self) -> bool:
        if self.key in FUNCTION_WORDS:
            return self.text.isupper() and len(self.key) > 1  # US, WHO
        return self.key not in FILLERS

    @property
    def is_proper(self) -> bool:
        """Whether the word looks like part of a name."""
        return not self.text.islower() and self.text[0].isalpha() and self.is_content


def words_of(text: str) -> list[Word]:
    words: list[Word] = []
    article, gap, end = "", "", 0
    for match in _WORD.finditer(text):
        token, start = match[0], match.start()
        gap, end = gap if article else text[end:start], match.end()
        if token in ("the", "The", "THE", "a", "an", "An") or _is_article_a(match):
            article = token.lower()
            continue
        joined = bool(words) and not article and _binds(gap, words[-1])
        key, stem = _key_and_stem(token)
        if key in SMALL_NUMBERS or key in SCALES:
            is_next_group = gap == ", " and bool(words) and _ENDS_GROUP.search(words[-1].text)
            if (joined or is_next_group) and _extend_number(words, key, text, end):
                continue
            key = stem = str(SMALL_NUMBERS.get(key, SCALES.get(key)))
        elif key in ROMAN_NUMERALS and (len(key) > 1 or (joined and _is_regnal(words[-1], match))):
            key = stem = str(ROMAN_NUMERALS[key])
        words.append(Word(key, stem, token, start, end, gap, joined, article))
        article = ""
    return words


@lru_cache(maxsize=1 << 16)
def _key_and_stem(token: str) -> tuple[str, str]:
    if token[0].isdecimal() or token[0] == "-":
        key = "-" * (token[0] == "-") + digits_key(token.lstrip("-"))
        return key, key
    lower = token.casefold()
    if lower.endswith("n't"):
        return "not", "not"
    key = folded(_CONTRACTION.sub("", lower), every_mark=True).translate(_UNDECOMPOSED)
    key = _SPELLED_OUT.get(key, key or lower)
    return key, _ENDING.sub("", _IRREGULAR.get(key, key))


def _is_article_a(match: re.Match[str]) -> bool:
    """A capital A is a letter, unless it opens a phrase such as "A city in Japan"."""
    before = match.string[max(match.start() - 4, 0) : match.start()]
    if match[0] != "A" or not (before == "" or before.endswith((" is ", "was ", '"', ": "))):
        return False
    following = match.string[match.end() : match.end() + 9]
    return following[:1] == " " and following[1:2].isalnum() and not _opens_clause(following)


def _opens_clause(text: str) -> bool:
    return text.split()[0] in ("is", "or", "and", "because", "since", "seems", "would")


def _binds(gap: str, before: Word) -> bool:
    if gap in (" ", "-", ""):
        return not before.text.endswith("'s")
    return gap in (". ", ".") and (len(before.text) <= 3 or "." in before.text)


def _is_regnal(before: Word, match: re.Match[str]) -> bool:
    """Whether a lone I, V or X numbers the name before it."""
    is_pronoun = match[0] == "I" and _AFTER_PRONOUN_I.match(match.string, match.end())
    if match[0].islower():
        return before.is_content and match.string.startswith(" of ", match.end())
    return before.is_proper and not is_pronoun


def _extend_number(words: list[Word], key: str, text: str, end: int) -> bool:
    """Fold a number word into the number before it, as in "one hundred and five"."""
    back = 2 if len(words) > 1 and words[-1].key == "and" and words[-2].key.endswith("00") else 1
    first = words[-back]
    if key in SMALL_NUMBERS and first.text[-1].isdecimal():
        return False
    if key in SCALES and back == 1 and _DIGITS.fullmatch(first.text):
        number: str | None = f"{(Decimal(first.key) * SCALES[key]).normalize():f}"
    else:
        number = continued(first.key, key)
    if number:
        whole = text[first.start : end]
        words[-back:] = [first._replace(key=number, stem=number, text=whole, end=end)]
    return bool(number)


class Span(NamedTuple):
    first: int
    last: int

    def of(self, words: Sequence[Word]) -> Sequence[Word]:
        return words[self.first : self.last + 1]

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last

    def covers(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last


class Match(NamedTuple):
    span: Span
    fit: Fit


def occurrences(keys: Sequence[str], words: Sequence[Word]) -> Iterator[Span]:
    for at, word in enumerate(words):
        if word.key == keys[0] and [w.key for w in words[at : at + len(keys)]] == list(keys):
            yield Span(at, at + len(keys) - 1)


def as_nationality(keys: Sequence[str], words: Sequence[Word]) -> Iterator[Span]:
    """Where a country is given by its adjective: "the Australian state of Tasmania"."""
    for at, (word, following) in enumerate(pairwise(words)):
        if following.key in WORDS["places"] and list(keys) == [COUNTRY_OF.get(word.key)]:
            yield Span(at, at)


def names_in(words: Sequence[Word]) -> list[Span]:
    """The runs of capitalised words, and the numbers."""
    names: list[Span] = []
    for at, word in enumerate(words):
        if not (word.is_proper or word.is_number or _is_name_here(words, at)):
            continue
        last = names[-1].last if names else -3
        adjacent = last == at - 1 and word.joined
        bridged = last == at - 2 and words[at - 1].key in NAME_PARTICLES and words[at - 1].joined
        if (adjacent or bridged) and not word.text[0].isdecimal():
            names[-1] = Span(names[-1].first, at)
        else:
            names.append(Span(at, at))
    return names


def _is_name_here(words: Sequence[Word], at: int) -> bool:
    """An ordinary word that is part of a name in Will Smith or Doris Day."""
    word = words[at]
    if not word.text.istitle() or len(word.key) < 3:
        return False
    if word.key in ("will", "may"):
        return any(other.joined and other.is_proper for other in words[at + 1 : at + 2])
    return word.joined and words[at - 1].is_proper


def is_bare(words: Sequence[Word]) -> bool:
    """Whether a clause is one short phrase, after any "It is", so that each word is part of it."""
    phrase = list(dropwhile(lambda word: not word.is_content, words))
    return len(phrase) < 9 and all(word.is_content or word.key in _IN_PHRASE for word in phrase)
