"""Values that are right only as a whole: addresses, telephone numbers, versions and times."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from factmorph.reader.words import Span, Word

_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}"
_PHONE = r"(?<![\w.,$€£+-])\+?\(?\d(?:\)?[ ./-]?\(?\d){6,14}(?![\d%])"
_SITE = r"(?<![\w.@-])(?:[\w-]{1,63}\.){1,5}[a-z]{2,12}(?![\w@-])(?:/[^\s)\]>\"']*(?<![.,;:!?]))?"
_HALF_DAY = r" ?[ap]\.?m\b"
_TIME = rf"\d\d?(?:(?::\d\d){{1,2}}(?:{_HALF_DAY})?|(?:\.\d\d)?{_HALF_DAY})|noon|midnight"
_UNTIL = r"\.? ?(?:-|to|until|till|and) ?"
_SCHEME = re.compile(r"\[[^\[\]\n]{0,200}\]\(https?://([^()\s]{1,300})\)|<?https?://")


class _Kind(NamedTuple):
    pattern: str
    shape: str
    """An answer of this shape is one, whatever the question."""
    asked_by: str
    """In reply to a question with these words, any answer that fits the pattern is one."""
    agree: Callable[[str, str], bool]


def _same_address(first: str, second: str) -> bool:
    return len({x.lower().removeprefix("www.").rstrip("/") for x in (first, second)}) == 1


def _same_line(first: str, second: str) -> bool:
    """A country's or a town's code may be left out."""
    digits = (re.sub(r"\(0\)|\D", "", x).lstrip("0") for x in (first, second))
    short, long = sorted(digits, key=len)
    return long.endswith(short)


def _same_version(first: str, second: str) -> bool:
    return len({re.sub(r"^v|(?:\.0)+$", "", x.lower()) for x in (first, second)}) == 1


def _same_times(first: str, second: str) -> bool:
    ours, theirs = ([_minutes(x) for x in re.split(_UNTIL, y.lower())] for y in (first, second))
    if len(theirs) == 1:
        return any(end & theirs[0] for end in ours)
    return len(ours) == len(theirs) and all(a & b for a, b in zip(ours, theirs, strict=True))


def _minutes(time: str) -> set[int]:
    """Since midnight. A plain 3:30 may be in either half of the day, but not 03:30."""
    time = {"noon": "12 pm", "midnight": "12 am"}.get(time, time)
    hour, minute, *_ = (*map(int, re.findall(r"\d+", time)), 0)
    early = hour % 12 * 60 + minute
    if time.endswith("m"):
        return {early + 720 * ("p" in time)}
    return {hour % 24 * 60 + minute} if hour > 12 or time[0] == "0" else {early, early + 720}


_NEVER = "(?!)"
_KINDS = (
    _Kind(_EMAIL, "@", _NEVER, _same_address),
    _Kind(_SITE, r"^www\.|\.[a-z]+/", r"site|\burl\b|link|page|domain", _same_address),
    _Kind(_PHONE, r"^\+|^\(|^\d{3}\W\d{3}\W\d{4}$", r"phone|mobile|\b(?:tel|fax)\b", _same_line),
    _Kind(r"(?<![\w.])v?\d{1,4}(?:\.\d{1,4})+", r"^v", r"version|firmware", _same_version),
    _Kind(
        rf"(?<![\w:.])(?:(?:{_TIME}|\d\d?){_UNTIL})?(?:{_TIME})",
        rf"^[012]\d:\d\d(?:$|{_UNTIL})|{_HALF_DAY}",
        r"\b(?:open|clos|hours|check|start)",
        _same_times,
    ),
)


class LiteralValue(NamedTuple):
    text: str
    kind: _Kind

    def spans(self, text: str, words: Sequence[Word]) -> Iterator[tuple[Span, bool]]:
        """Each value of this kind in a clause, and whether it is this one."""
        for found in re.finditer(self.kind.pattern, text, re.IGNORECASE):
            if at := [n for n, word in enumerate(words) if word.start in range(*found.span())]:
                yield Span(at[0], at[-1]), self.kind.agree(found[0], self.text)


def literal_of(answer: str, question: str) -> LiteralValue | None:
    text = without_schemes(answer).rstrip(".")
    for kind in _KINDS:
        is_meant = re.search(kind.shape, text.lower()) or re.search(kind.asked_by, question.lower())
        if (is_meant or "://" in answer) and re.fullmatch(kind.pattern, text, re.IGNORECASE):
            return LiteralValue(text, kind)
    return None


def without_schemes(text: str) -> str:
    """Links are otherwise taken for packaging, and dropped."""
    return _SCHEME.sub(lambda link: link[1] or "", text)
