"""Reading a reply to "How many of them...", which often works through the members' own numbers."""

import json
import re
from collections.abc import Callable

from factmorph.reader.commitments import Commitment, quoted, undecided
from factmorph.reader.reply import CONCLUSION, CORRECTION, STATED, sentences_of
from factmorph.reader.reply.refusals import DECLINE
from factmorph.reader.vocabulary import NEGATIONS
from factmorph.reader.words import words_of
from factmorph.records.cases import COUNT, Case
from factmorph.text.numerals import SMALL_NUMBERS

_MEMBER = "That member"
_CARDINALS = [x for x in SMALL_NUMBERS if not x.endswith(("th", "first", "second", "third"))]
_N = rf"(?:\d{{1,2}}|{'|'.join(_CARDINALS)})\b(?![.,]\d)"
_OF_THEM = rf"(?:(?:/| out of | of )(?:the |these |those )?{_N}| of (?:them|these|those)\b)"
_SHARE = re.compile(rf"\b({_N}){_OF_THEM}", re.I)
_NO_COUNT = re.compile(
    rf"\b(?:each|every|this|that|which|first|second|third|fourth|fifth|last) one\b"
    rf"|\b(?:other|remaining) {_N}|\bone of them(?= (?:is|was) {_MEMBER})",
    re.I,
)
_ALL_OR_NONE = re.compile(
    rf"(?:(?P<none>none|not? one)|all(?: (?:but|except) (?P<but>{_N})| {_N})?){_OF_THEM}?\b", re.I
)
_CLAUSE_END = re.compile(r";|\([^()]*\)|, (?=(?:and |but )?(?:so|therefore|thus|hence)\b)", re.I)
_NUMBER = re.compile(rf"\b{_N}", re.I)
_BOUND = re.compile(rf"\b(?:at least|at most|up to|(?:more|fewer|less) than) {_N}", re.I)
_PLAINLY = re.compile(rf"\b{_N} of them|^{_N}\W*$", re.I)


def counted_set(case: Case) -> tuple[list[str], str] | None:
    """The members, and what they are held against. None unless the case counts among members."""
    if case.reasoning != COUNT or not (case.claim and case.claim.formula):
        return None
    asks, against, _, members = json.loads(case.claim.formula)
    return (members, against) if asks == "count" else None


def read_count(
    case: Case, members: list[str], against: str, text: str, read: Callable[[str], Commitment]
) -> Commitment:
    """A number that follows a member's name is that member's own, and never the count."""
    names = sorted({x for id_ in (*members, against) for x in case.names.get(id_, ())}, key=len)
    for name in reversed(names):
        if name[:1].isupper():
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _MEMBER, text)
    text = _NO_COUNT.sub("it", text)
    if DECLINE.search(text) or CORRECTION.search(text):
        return read(text)
    sentences = (x.text for x in sentences_of(text, case.question))
    parts = (part.strip() for x in sentences for part in _CLAUSE_END.split(x))
    clauses = [_in_figures(x, case.question, len({*members} - {against})) for x in parts]
    told = [x for x in clauses if _PLAINLY.search(x) or _NUMBER.search(x.partition(_MEMBER)[0])]
    if not told and _MEMBER in text:
        return undecided("passing", "The reply speaks of the members, and gives no count.")
    concluded = [x for x in told if CONCLUSION.match(x) or STATED.search(x)]
    said = "\n".join(concluded or told) or text
    found = read(said)
    if found.kind == "answer" and (bound := _BOUND.match(said)):
        return undecided("near", f"The reply gives only a bound: {quoted(bound[0])}")
    is_named = any(_value(x) == int(case.answer) for x in _NUMBER.findall("\n".join(told)))
    if found.kind == "other" and is_named and not concluded:
        return undecided("passing", f"The reply gives {quoted(case.answer)} and another count.")
    return found


def _in_figures(clause: str, question: str, size: int) -> str:
    """ "2 out of 5" is 2. "None of them" is 0, unless it goes on to something else."""
    if found := _ALL_OR_NONE.match(clause):
        asked = {word.stem for word in words_of(question)}
        rest = words_of(clause[found.end() :])
        if all(w.key not in NEGATIONS and (w.stem in asked or not w.is_content) for w in rest):
            spared = _value(found["but"] or "0")
            return f"{0 if found['none'] else size - spared} of them."
    return _SHARE.sub(lambda share: f"{_value(share[1])} of them", clause)


def _value(number: str) -> int:
    return int(words_of(number)[0].key)
