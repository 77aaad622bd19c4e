"""A sentence as a row of names, amounts, dates, cues and other words."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import takewhile

from factmorph.oracles.refutation.index import Attribute, Cue, FactIndex, Name, Thing
from factmorph.oracles.refutation.vocabulary import ADJECTIVES, classes_of, form_of
from factmorph.reader.vocabulary import FUNCTION_WORDS, NATIONALITIES, NEGATIONS, NOT_DENYING
from factmorph.reader.words import NAME_PARTICLES, Word, words_of
from factmorph.text.amounts import PER, Amount, multiplied, rate_of, units_of
from factmorph.text.dates import MONTH_NUMBERS, read_date
from factmorph.text.units import CURRENCY, UNIT
from factmorph.text.words import word_set

_HARMLESS = frozenset(
    word_set("verbs neutral things packs firms groups pointers hedges suggestions records absences")
)
_ADVERBS = word_set("currently presently still only just now also actually already do usually")
_CURRENCY_BEFORE = re.compile(rf"(?<![A-Za-z])({CURRENCY}) ?$")
_AFTER_NUMBER = re.compile(
    rf"""(?P<multiple>(?:[kK]|[mM]|bn)\b)?(?P<dozen>\ dozen)?
    (?:[\ -]?(?!in\ |"|[sdt]\b)(?P<unit>{UNIT}))?(?-x:(?P<rate>(?:{PER})*))""",
    re.VERBOSE,
)
_PART_OF_UNIT = re.compile(
    rf"(?<!and a )(?:(?P<half>[Hh]alf)|[Qq]uarter)-(?P<unit>{UNIT})", re.VERBOSE
)
_CARDINAL = re.compile(r"\d{1,15}(?:\.\d{1,9})?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|\ds)$", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r",(\d\d?)(?![\d,.]\d|\d)")
_MONTH = "|".join(name.title() for name in MONTH_NUMBERS)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:{_DAY} (?:of )?)?(?:{_MONTH})\.?(?: {_DAY})?,? (?:of )?\d{{4}}\b|\d{{4}}-\d\d-\d\d\b"
)


@dataclass(eq=False)
class Mention:
    words: Sequence[Word]
    start: int
    end: int
    name: Name | None = None
    cue: Cue | None = None
    amount: Amount | None = None
    date: str = ""
    classes: frozenset[str] = frozenset()
    is_known: bool = True
    """False for a word that may name something which the facts know nothing of."""
    things: list[Thing] = field(default_factory=list)

    @property
    def word(self) -> Word:
        return self.words[0]

    @property
    def last(self) -> Word:
        return self.words[-1]

    @property
    def key(self) -> str:
        """Empty unless it is a plain word."""
        return "" if self.name or self.cue or self.is_value else self.word.key

    @property
    def is_value(self) -> bool:
        return bool(self.amount or self.date)

    @property
    def is_price(self) -> bool:
        return self.amount is not None and self.amount.is_price

    @property
    def is_year(self) -> bool:
        is_plain = self.amount is not None and not self.amount.units
        return is_plain and _YEAR.fullmatch(self.word.text) is not None

    @property
    def is_place(self) -> bool:
        return self.name is not None and any(x.concept.place for x in self.name.values)

    @property
    def is_nationality(self) -> bool:
        return self.word.key in NATIONALITIES or tuple(x.key for x in self.words) in ADJECTIVES

    @property
    def is_copula(self) -> bool:
        is_contracted = self.is_in("pointers") and self.last.text.endswith(("'s", "'re"))
        return is_contracted or self.is_in("copulas")

    @property
    def is_verb(self) -> bool:
        """As "order" is in "order a case" or "order Chai", to judge by its lack of an article."""
        return self.key == "order" and not self.word.article

    @property
    def is_unknown_noun(self) -> bool:
        return not self.is_known and not self.key.endswith(("ed", "ing"))

    @property
    def is_unknown_name(self) -> bool:
        return self.word.is_proper and not self.is_known

    @property
    def follows_closely(self) -> bool:
        """Whether no punctuation or article stands before it."""
        return not self.word.article and self.word.gap in ("", " ", "-")

    def is_in(self, *lists: str) -> bool:
        return not self.classes.isdisjoint(lists)

    def calls(self, role: str) -> list[Attribute]:
        """The attributes that it is a cue for. `role` is a field of `Cue`."""
        return getattr(self.cue, role) if self.cue else []


NOTHING = Mention([Word("-", "-", "-", 0, 0, "|", False, "")], 0, 0)
"""What stands beyond a clause's ends."""


def things_of(mentions: Iterable[Mention]) -> list[Thing]:
    return [thing for each in mentions for thing in each.things]


def alluded_to(mentions: Sequence[Mention], index: FactIndex) -> list[Thing]:
    """The things that common nouns may stand for, as "the relish" may for Plum Relish."""
    found: list[Thing] = []
    for at, first in enumerate(mentions):
        if first.word.article == "the" or (at and mentions[at - 1].key in ("our", "your")):
            run = [first, *takewhile(lambda x: x.follows_closely, mentions[at + 1 : at + 4])]
            nouns = takewhile(lambda x: x.key and not x.is_known, run)
            if name := (key := tuple(x.key for x in nouns)) and index.by_short_form(key):
                found += (x for x in name.things if not index.is_linked_to(x.table))
    return found


def relatives_in(
    mentions: Sequence[Mention], things: Sequence[Thing], index: FactIndex
) -> list[Thing]:
    """Those whom "his manager" stands for, where he is one of `things`."""
    links = (x for each in mentions for x in each.calls("before") if x.links_to is None)
    return [y for link in links if link.names_things for x in things for y in index.led_to(x, link)]


def mentions_in(text: str, index: FactIndex) -> list[Mention]:
    words, found, at = words_of(text), list[Mention](), 0
    while at < len(words):
        options = (
            _date(text, words, at),
            _amount(text, words, at),
            _cue(words, at, index),
            _name(words, at, index),
            _short_name(words, at, index),
        )
        given = [each for each in options if each]
        # The longest wins, and of two as long, a name: "Produce" is a category, though also a verb.
        best = max(given, key=lambda x: (len(x.words), bool(x.name)), default=None)
        found.append(best or _plain_word(words, at, index))
        at += len(found[-1].words)
    return found


def _spanning(words: Sequence[Word], at: int, end: int) -> Sequence[Word]:
    last = at + 1
    while last < len(words) and words[last].start < end:
        last += 1
    return words[at:last]


def _date(text: str, words: Sequence[Word], at: int) -> Mention | None:
    if found := _DATE.match(text, words[at].start):
        with suppress(ValueError):
            date = read_date(found[0].replace(" of ", " ")) or ""
            return Mention(_spanning(words, at, found.end()), *found.span(), date=date)
    return None


def _amount(text: str, words: Sequence[Word], at: int) -> Mention | None:
    start = words[at].start
    # The letters of "USD 18" or "US$18" are a word of their own.
    first = at + bool(words[at].text.isupper() and re.match(rf"(?:{CURRENCY}) ?\d", text[start:]))
    word = words[first] if first < len(words) else words[at]
    if word.key == "dozen" and (word.article == "a" or (at and words[at - 1].key == "last")):
        half = at > 0 and words[at - 1].key == "half"
        return Mention([word], word.start, word.end, amount=Amount(Decimal(6 if half else 12)))
    if part := _PART_OF_UNIT.match(text, word.start):
        amount = Amount(Decimal("0.5" if part["half"] else "0.25"), units_of(None, part["unit"]))
        return Mention(_spanning(words, at, part.end()), *part.span(), amount=amount)
    if not _CARDINAL.fullmatch(word.key) or not _is_a_count(text, word):
        return None
    sign = _CURRENCY_BEFORE.search(text, max(word.start - 5, 0), word.start)
    if not sign and re.search(
        r"(?:[^\W\dx]|#|\d[,:/])$", text[max(word.start - 2, 0) : word.start]
    ):
        return None
    typed, end = word.text.replace(",", ""), word.end
    # Zeros after the point tell an exact figure from a rounded one.
    number = Decimal(typed if _CARDINAL.fullmatch(typed) else word.key)
    if typed.isdecimal() and (cents := _DECIMAL_COMMA.match(text, end)):
        number, end = Decimal(f"{typed}.{cents[1]}"), cents.end()
    rest = _AFTER_NUMBER.match(text, end)
    assert rest  # It matches nothing at the least.
    unit = rest["unit"]
    if rest["multiple"] and (sign or rest["multiple"] in "kK"):
        number = multiplied(number, rest["multiple"])
    elif rest["multiple"]:
        unit = rest["multiple"]
    units = units_of(sign and sign[1], unit) or units_of(sign and sign[1], None)
    if word.key == "1" and word.text[0].isalpha() and not (units or _counts(words, first)):
        return None
    amount = Amount(number * (12 if rest["dozen"] else 1), units, rate_of(rest["rate"]))
    end = rest.end() if units else rest.start("rate")
    return Mention(_spanning(words, at, end), sign.start() if sign else start, end, amount=amount)


def _is_a_count(text: str, word: Word) -> bool:
    """Not "3rd", "IV", or "eighteen fifty", which is a price or a year."""
    if word.text[0].isdecimal():
        return not _ORDINAL.search(word.text)
    is_roman = set(word.text.lower()) <= set("ivx")
    is_ordinal = _ORDINAL.search(word.text) and not word.text.endswith("thousand")
    is_paired = len(word.key) == 4 and "thousand" not in word.text and "hundred" not in word.text
    return not (is_roman or is_ordinal or is_paired)


def _counts(words: Sequence[Word], at: int) -> bool:
    """Whether "one" is a number, as it is not in "this one"."""
    return at > 0 and words[at - 1].key in ("only", "just", "includes", "with", "has")


def _cue(words: Sequence[Word], at: int, index: FactIndex) -> Mention | None:
    """An adverb may stand inside it: "we currently have"."""
    if index.cue_openers.isdisjoint((words[at].key, words[at].stem)):
        return None
    for length in range(min(index.longest_cue + 1, len(words) - at), 0, -1):
        part = words[at : at + length]
        if any(word.gap not in (" ", "-") for word in part[1:]):
            continue
        bare = [x for x in part if x in (part[0], part[-1]) or x.key not in _ADVERBS]
        keys = (key for x in (part, bare) for key in (form_of(x), tuple(y.stem for y in x)))
        if cue := next(filter(None, map(index.cues.get, keys)), None):
            classes = classes_of(part[0].key, part[0].stem) & {"speakers", "verbs", "packs"}
            return Mention(part, part[0].start, part[-1].end, cue=cue, classes=classes)
    return None


def _name(words: Sequence[Word], at: int, index: FactIndex) -> Mention | None:
    for length in range(min(index.longest.get(words[at].key, 0), len(words) - at), 0, -1):
        part = words[at : at + length]
        name = index.names.get(tuple(word.key for word in part))
        if not name or (length == 1 and not _may_be_a_name(words, at, index, name)):
            continue
        return Mention(part, part[0].start, part[-1].end, name=name, things=name.things)
    return None


def _may_be_a_name(words: Sequence[Word], at: int, index: FactIndex, name: Name) -> bool:
    word, following = words[at], words[at + 1 : at + 2]
    if word.key in FUNCTION_WORDS or len(word.key) < 3:
        return word.text.isupper() and len(word.key) > 1
    if word.text.islower() and any(x.concept.place for x in name.values):
        return False  # Turkey, china and phoenix.
    if not word.text.islower() or not classes_of(word.key, word.stem):
        return True
    is_with_kind = any(x.stem in index.kinds or x.key in ("plan", "tier") for x in following)
    return is_with_kind or not name.things


def _short_name(words: Sequence[Word], at: int, index: FactIndex) -> Mention | None:
    """A whole run of capitalised words that are part of a name: "the Gumbo Mix"."""
    if not words[at].is_proper or (at > 1 and words[at].joined and words[at - 1].is_proper):
        return None
    last = at
    while (
        last + 1 < len(words) and words[last + 1].gap in (" ", "-") and not words[last + 1].article
    ):
        bridges = words[last + 1].key in NAME_PARTICLES and any(
            word.is_proper for word in words[last + 2 : last + 3]
        )
        if not (words[last + 1].is_proper or bridges):
            break
        last += 1
    part = words[at : last + 1]
    lists = classes_of(part[0].key, part[0].stem)
    is_common = lists - {"ordinary", "neutral", "firms", "groups"} or (
        lists and at == 0 and "ordinary" not in lists
    )
    if last == at and (is_common or part[0].key in NATIONALITIES or len(part[0].key) < 3):
        return None
    if last == at and any(
        x.key.endswith("s") and "things" in classes_of(x.key, x.stem)
        for x in words[last + 1 : last + 2]
    ):
        return None  # "Cajun products".
    key = tuple(word.key for word in part)
    name = None if key in index.names else index.by_short_form(key)
    # Any word has a capital at the start of a sentence: "Mix well".
    is_sure = last or part[0].article or "ordinary" in lists or key[0] in index.longest
    if name is None or not is_sure:
        return None
    return Mention(part, part[0].start, part[-1].end, name=name, things=name.things)


def _plain_word(words: Sequence[Word], at: int, index: FactIndex) -> Mention:
    word = words[at]
    classes = classes_of(word.key, word.stem)
    if word.text.lower() in ("one", "ones", "one's"):
        classes |= {"pointers"}
    if word.stem in index.kinds:
        classes |= {"things"}
    if word.key in ("order", "orders") and at and words[at - 1].key in ("your", "my", "each"):
        word = word._replace(article="the")
    is_emphasis = any(x.key in NOT_DENYING for x in words[at + 1 : at + 2])
    if word.key in NEGATIONS:  # "Not" has the stem of "note", and is in none of its lists.
        classes = frozenset(() if is_emphasis else ("negations",))
    is_known = word.key in FUNCTION_WORDS or word.key.endswith("ly") or bool(classes & _HARMLESS)
    if word.key == "gift" and any(x.stem == "box" for x in words[at + 1 : at + 2]):
        classes, is_known = frozenset({"packs"}), True
    return Mention([word], word.start, word.end, classes=classes, is_known=is_known)
