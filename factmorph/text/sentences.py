"""Where the sentences of English text end."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factmorph.text.dates import SHORT_MONTH

_MARKS = r"(?<![.!?])[.!?]++[\"'”’)\]]{0,3}"
_EVERYDAY = r"[A-Z]|Mrs?|Ms|Dr|St|Mt|Prof|Jr|Sr|Vol|vs|ca?|[ei]\.[ge]"
_FORMAL = (
    r"[À-Þbv]|Rev|Hon|Gen|Lt|Col|Capt|Sgt|Ste|Ft|Bros|Inc|Ltd|Co|Corp|Fig|Op|Ph\.D|al|fl|lit|approx"
)
_LONGEST_ABBREVIATION = 6
_OPENERS = (
    "It|He|She|They|Th(?:e|is|at|ere|erefore)|His|Her|Its|In|However|Wait|Actually|So|But"
    "|Yes|No|True|False|Answer|Anything|Let|Is|Would|Please|If"
)
_NEVER_LAST = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|vs?|[ei]\.[ge]|lit)$")
_VERB = re.compile(r" (?:is|was|are|were) ")


class _Style(NamedTuple):
    stop: re.Pattern[str]
    abbreviation: re.Pattern[str]
    before_number: re.Pattern[str]
    """What is an abbreviation only there: "Mar. 5"."""
    opener: re.Pattern[str]


_PROSE = _Style(
    re.compile(rf"{_MARKS}(?=\s++[\"'“‘(\[]?(\w))"),
    re.compile(rf"(?<![\w°'’])(?:{_EVERYDAY}|{_FORMAL})$"),
    re.compile(rf"\b(?:{SHORT_MONTH}|[Nn]o|pp?)\.\s\d"),
    re.compile(rf"\s+(?:{_OPENERS}|Their)\b"),
)
_CHAT = _Style(
    re.compile(rf"\n|{_MARKS}(?= )"),
    re.compile(rf"\b(?:{_EVERYDAY})$"),
    re.compile(rf"\b(?:{SHORT_MONTH})\. \d"),
    re.compile(rf" (?:{_OPENERS})\b| I[ ']"),
)


def sentence_ends(text: str, *, chat: bool = False) -> Iterator[int]:
    """The place after each sentence that has more text behind it.

    An initial or an abbreviation ends one only before a word such as "It" or "However".
    `chat` is for a model's reply, where a line break ends a sentence, the next may start in lower
    case, and "No." is an answer. Changing what it does changes verdicts.
    """
    stops = (_CHAT if chat else _PROSE).stop.finditer(text)
    return (stop.end() for stop in stops if _ends_a_sentence(stop, chat))


def split_sentences(text: str) -> list[str]:
    """The sentences of edited prose."""
    ends = list(sentence_ends(text))
    parts = (text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    return [part.strip() for part in parts if part.strip()]


def first_sentence(article: str) -> str:
    """The sentence with which an encyclopedia defines its subject."""
    text = " ".join(article.strip().partition("\n")[0].split())
    for end in sentence_ends(text):
        said = text[:end]
        if said.count("(") > said.count(")"):
            continue
        # Names hold stops too: "Panic! At the Disco", "Monsters, Inc. The Ride".
        bare = said.rstrip("\"'”’)]")
        may_be_a_name = bare[-1] != "." or _PROSE.abbreviation.search(bare[:-1])
        if not may_be_a_name or (_PROSE.opener.match(text, end) and _VERB.search(said)):
            return said
    return text


def _ends_a_sentence(stop: re.Match[str], chat: bool) -> bool:
    if not chat and stop[1].islower():
        return False
    if stop[0] != ".":
        return True
    text, at = stop.string, stop.start()
    if text[at - 1 : at].isupper() and text[max(at - 2, 0) : at - 1] in ("", "\n"):
        return False  # The letter of an option.
    style, start = _CHAT if chat else _PROSE, max(at - _LONGEST_ABBREVIATION, 0)
    if style.abbreviation.search(text, start, at):
        is_never_last = not chat and _NEVER_LAST.search(text, start, at)  # "Dr. No"
        return not is_never_last and bool(style.opener.match(text, at + 1))
    return not style.before_number.search(text, at - 4, at + 3)
