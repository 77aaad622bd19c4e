"""A column's heading as the words of a sentence: spelt out, and as a noun where it is one."""

import re
from collections.abc import Sequence

from factmorph.facts.catalogue import lexicon
from factmorph.facts.catalogue.value_kinds import DURATIONS, Sort, mostly
from factmorph.text.amounts import read_amount
from factmorph.text.numerals import SMALL_NUMBERS

PREPOSITION = "in|at|on|by|to|of|for|from|with|within|under|as"
ENDS_IN_A_PREPOSITION = re.compile(rf"(?:(?:is|was) )?(?P<words>.+) (?P<preposition>{PREPOSITION})")
AFTER_THE_HEAD = re.compile(rf" (?:(?:{PREPOSITION}|per) |\().*")
_ADJECTIVE = re.compile(r"\w{3,}(?:able|ible|less|proof)|.+-(?:free|safe|friendly|ready|resistant)")
_PERIOD = re.compile(r"(?:(?:FY|Q[1-4]) ?)?(?:1[5-9]|20)\d\d(?: ?[-–/] ?\d{2,4})?")
_CRYPTIC = re.compile(
    r"\w{1,2}|[b-df-hj-np-tv-xz]{3,}|[A-Za-z]{1,5}\.|[^a-zA-Z]*|\w(?:[/.-]\w)+\.?"
)
_NO_NOUN = re.compile(
    rf"^(?:{PREPOSITION}|held|is|are|can|how|what|who|when|where|why)(?: |$)"
    r"|^\d+(?: [a-z]+s|st|nd|rd|th)$| (?:against|until|currently)$"
)
_UNKNOWN_UNIT = re.compile(
    r"(?<=[a-z]{3}) (?!\w$)(sq [a-z]+|[b-df-hj-np-tv-xz]{1,4}\d?(?:/[a-z]{1,3})?)$"
)
_SCORE = re.compile(r"\d+ ?[-–:] ?\d")
_PLACING = re.compile(r"[T=]?-?\d{1,3}(?:st|nd|rd|th|\.)?(?:$| ?\()")
_HOW_FAR = re.compile(r"(?i)round|final|qualif|champion|winner|runner|did not|\bR\d")
_RUN_TOGETHER = re.compile(r"(?:[A-Z]?[a-z]{2,}|[A-Z]{2,}(?=[A-Z][a-z]{2}))[A-Z][A-Za-z\d]+")


def words_apart(heading: str) -> str:
    """ "UnitPrice" and "supplierID" are two words each, but "WiFi" and "iPhone" one."""
    if not _RUN_TOGETHER.fullmatch(heading) or heading.lower() in lexicon.BRANDS:
        return heading
    words = re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+", heading)
    return " ".join(word.lower() if word.istitle() else word for word in words)


def is_a_period(name: str) -> bool:
    return _PERIOD.fullmatch(name) is not None


def is_a_language(name: str) -> bool:
    return name.lower().removeprefix("in ") in lexicon.LANGUAGES


def is_plural(name: str) -> bool:
    head = head_of(name)
    is_regular = (
        re.fullmatch(r".*[aeiouy].*[^isu'/]s|.*[a-z]{2}es|[A-Z]{2,}s", head)
        and head.lower() not in lexicon.SINGULARS
    )
    return bool(is_regular) or head in lexicon.PLURALS


def without_marks(name: str) -> str:
    """Brackets and braces mean something in a wording."""
    return " ".join(name.translate(str.maketrans("[]{}|_", "()()/ ")).split())


def spoken(name: str) -> str:
    """Without the marks and short forms that only headings have."""
    name = without_marks(words_apart(name))
    name = re.sub(r"[A-Z][a-z]+(?= ?\(s\)|'s\b)", lambda word: word[0].lower(), name)
    name = re.sub(r" ?\(s\)|[*†‡]| [¹²³]$|\(\w?\d?\)$", "", name).strip()
    name = re.sub(r"(?<=[a-z])(?=[%#])", " ", name)
    if name.isupper() and name.lower() in ("date", "name", "year", "size", "type", "city", "time"):
        name = name.lower()
    # "Runner-up" and "(Night)" are plain words, but "Wi-Fi" is a name.
    name = re.sub(r"\b[A-Z][a-z]+\b(?!-[A-Z])", _lowered, name)
    name = re.sub(r"\b[2-8][gkd]\b", lambda word: word[0].upper(), name)
    name = re.sub(r"(?<=[A-Z]{2} )pop$", "Pop", name)  # The US Pop chart has no population.
    name = " ".join(map(_in_full, name.split()))
    for pattern, phrase in lexicon.PHRASES.items():
        name = re.sub(pattern, phrase, name)
    rest, _, last = name.rpartition(" ")
    if rest.endswith(("name", "title")) and last.lower() in lexicon.LANGUAGES:
        name = f"{last} {rest}"
    return lexicon.NOUNS_FOR.get(name.lower(), name)


def _in_full(word: str) -> str:
    if word in lexicon.PROPER:
        return word.title()
    forms = (word.lower(), word.lower()[:-1]) if word.endswith(".") else (word,)
    return next((lexicon.SHORT_FORMS[x] for x in forms if x in lexicon.SHORT_FORMS), word)


def _lowered(word: re.Match[str]) -> str:
    is_first_of_a_compound = not word.start() and word.string[word.end() :][:1] in "-/"
    return word[0].lower() if is_first_of_a_compound else word[0]


def head_of(name: str) -> str:
    """The noun that the other words describe: the "units" of "units in stock"."""
    *others, last = AFTER_THE_HEAD.sub("", name).split() or [""]
    return (
        others[-1] if others and (is_participle(last) or last in ("active", "available")) else last
    )


def is_participle(word: str) -> bool:
    is_regular = re.fullmatch(r"[a-z-]{2,}[^e]ed", word) and word not in lexicon.NOT_PARTICIPLES
    return bool(is_regular) or word in lexicon.PARTICIPLES


def is_adjective(word: str) -> bool:
    return word in lexicon.ADJECTIVES or _ADJECTIVE.fullmatch(word) is not None


def is_cryptic(name: str) -> bool:
    if name.lower() in lexicon.SHORT_WORDS or (not name.isascii() and name.isalpha()):
        return False
    if re.search(r"[<>≤≥=();…]| \+ |\.\.\.", re.sub(r"\([^()]*\)", "", name)):
        return True
    return bool(_CRYPTIC.fullmatch(name) or re.match(r"\w[/.]\w", name)) or name.endswith(".")


def is_verbal(name: str, sort: Sort) -> bool:
    """Whether it is no noun, but a verb or a participle with what belongs to it."""
    words = re.sub(r"^(?:date|year|first|last|originally) (?=\w)", "", name).split()
    if sort == "time" and (words[0] in lexicon.PAST_VERBS or name[:-1] in lexicon.TIMED_VERBS):
        return True
    return bool(
        ENDS_IN_A_PREPOSITION.fullmatch(name)
        or name in lexicon.VERBS_ALONE | lexicon.CAPACITIES
        or (
            any(map(is_participle, words[0].split("/")))
            and (len(words) == 1 or words[1] in ("down", "up", "out"))
        )
    )


def as_a_noun(name: str, sort: Sort, values: Sequence[str]) -> str:
    """Empty for words that need a noun which the table does not give."""
    if noun := _completed(name, sort, values):
        return noun
    bare = name.partition(" (")[0].lower()
    # "Home/Away" lists its values, and does not say what they are.
    sides = bare.split("/")
    if sides[1:] and all(any(x.startswith(text.lower()) for x in sides) for text in values):
        return ""
    if sort == "count" and (name in lexicon.PEOPLE or name.split()[-1] in SMALL_NUMBERS):
        return ""
    if _belies(head_of(bare), values):
        return ""
    if bare in lexicon.NO_NOUNS or bare in lexicon.ADJECTIVES or _NO_NOUN.search(bare):
        return ""
    noun = name.removeprefix("has ")
    return noun if sort == "text" else _UNKNOWN_UNIT.sub(r" (\1)", noun)


def _belies(head: str, values: Sequence[str]) -> bool:
    """Whether the values are not what the heading says, as where headings have slipped."""
    form = lexicon.NEVER.get(head)
    return form is not None and mostly(re.compile(form).match, values)


def _completed(name: str, sort: Sort, values: Sequence[str]) -> str:
    """The noun that the values show to be meant: "gold" over names is the gold medallist."""
    if sort == "text" and is_a_language(name):
        return f"{name.split()[-1].title()} name"
    if sort == "text" and name in lexicon.PLACINGS:
        return lexicon.PLACINGS[name]
    if sort == "count" and name in lexicon.NUMBERED:
        return lexicon.NUMBERED[name]
    if result := _as_a_result(name, values):
        return result
    if sort == "time" and name in lexicon.HAPPENINGS:
        return f"{name} date"
    if name in ("phone", "telephone") and all(re.search(r"\d{2}", text) for text in values):
        return f"{name} number"
    amounts = list(filter(None, map(read_amount, values))) if sort == "amount" else []
    if amounts and all(x.is_price for x in amounts):
        if name in lexicon.PLANS:
            return f"{name.title()} price"
        if re.match(rf"(?:{'|'.join(lexicon.LABELS)}|zone|band) \w\b", name):
            return f"{name} price"
    if amounts and name in lexicon.WAITS and all(x.scale[0] in DURATIONS for x in amounts):
        return f"{name} time"
    return name if amounts and name == "total" else ""


def _as_a_result(name: str, values: Sequence[str]) -> str:
    if name in ("place", "finish") and mostly(_PLACING.match, values):
        return "finishing position"
    if head_of(name).lower() in lexicon.CUPS and mostly(_HOW_FAR.search, values):
        return f"{name} result"
    is_a_score = re.search(r"\b(?:leg|set|half)\b", name) and all(map(_SCORE.match, values))
    return f"{name} score" if is_a_score else ""
