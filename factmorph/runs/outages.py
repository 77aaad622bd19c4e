"""Telling an outage from a bad model by the shape of its replies.

A pipeline that is down often goes on replying: with nothing, or with the same words whatever it is
asked. Such replies say nothing about what the model knows.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from factmorph.reader import read
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.verdicts import SCORED
from factmorph.terminal import clipped
from factmorph.text.units import CURRENCY

_FEWEST_FAMILIES = 3
_MOSTLY_RIGHT = 0.75
_MANY_KEYS = 10
_READ = 1000
_WITH_A_DIGIT = re.compile(r"[\w-]*\d[\w-]*")
_PRICE = re.compile(rf"(?:{CURRENCY}) ?\d")
_NULLS = frozenset({"none", "null", "nan", "undefined"})
_ANSWER_FIELD = re.compile(
    r"""(?:answer|verdict|result|response|reply|choice)["']\s*:\s*(?!\s|null|none|""|'')""", re.I
)
_STATUS_FIELD = re.compile(r"""\s*\{.*["'](?:success|ok|error|status)["']\s*:""", re.I | re.DOTALL)
_ANY_CLAIM = Case(question="Is that so?", answer="Yes")

Outcomes = Iterable[tuple[Case, Result]]


class Outage(NamedTuple):
    replies: int
    total: int
    example: Result
    repeated: frozenset[int]
    """The shapes of the non-answers that came again and again."""

    def repeats_in(self, result: Result) -> bool:
        return _shape(result) in self.repeated

    def described(self, where: str) -> str:
        counted = f"{self.replies:,} of the {self.total:,} replies in {where}"
        text = repr(clipped(self.example.reply.strip(), 200))
        if self.example.step == "empty":
            return f"{counted} are empty, so the model may be down."
        if self.example.is_blank_or_error:
            return f"{counted} are error messages (the first: {text})."
        return (
            f"{counted} answer nothing, and repeat the same words for different questions: {text}."
            " If that is how your assistant declines, name it with --refusal."
        )


def find_outage(
    results: Iterable[Result], outcomes: Callable[[], Outcomes], allowed: float
) -> Outage | None:
    """Non-answers beyond the `allowed` share. Cases are read only if a reply keeps failing."""
    total, families, failed = 0, set(), []
    given, right = Counter[int](), Counter[int]()
    for result in filter(_is_a_reply, results):
        total += 1
        families.add(result.family)
        if result.is_blank_or_error:
            failed.append(result)
        elif not _declines(result):
            given[shape := _shape(result)] += 1
            right[shape] += result.verdict == "correct"
    common = {
        shape
        for shape, count in given.items()
        if count > max(1, allowed * total) and right[shape] < _MOSTLY_RIGHT * count
    }
    repeated = {
        shape: group
        for shape, group in (_grouped(outcomes(), common) if common else {}).items()
        if len(group.families) >= min(_FEWEST_FAMILIES, len(families))
        and group.answers_nothing(total)
    }
    count = len(failed) + sum(group.replies for group in repeated.values())
    if not count or (count <= allowed * total and count < total):
        return None
    largest = max(repeated.values(), key=lambda group: group.replies, default=None)
    example = largest.first if largest and largest.replies > len(failed) else failed[0]
    return Outage(count, total, example, frozenset(repeated))


@dataclass
class _SameReply:
    """The questions that got one reply."""

    first: Result
    replies: int = 0
    families: set[str] = field(default_factory=set)
    questions: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    read_as_a_pick: int = 0
    open: int = 0
    amounts: int = 0
    """Of the open questions, those that ask for the kind of number that the reply gives."""
    names: int = 0
    """Those whose answer could be worded like the reply."""

    def __post_init__(self) -> None:
        self._text = self.first.reply.strip()[:_READ]
        self._words = [word for word in words_of(self._text) if word.is_content]

    def add(self, case: Case, result: Result) -> None:
        self.replies += 1
        self.families.add(case.family)
        self.questions.add(case.question)
        self.keys.add(case.answer or case.question)
        if case.answer and not case.is_free_text:
            self.read_as_a_pick += result.verdict != "unreadable"
        elif not case.unanswerable:
            asked = {word.stem for word in words_of(case.question)}
            said = [word for word in self._words if word.stem not in asked]
            self.open += 1
            self.amounts += self._gives_an_amount(case, said)
            self.names += result.verdict != "unreadable" and _could_name(case, said)

    def answers_nothing(self, total: int) -> bool:
        if len(self.questions) < 2:
            return False
        is_status = self._text.startswith("{") and not _ANSWER_FIELD.search(self._text)
        if is_status or self._text.lower() in _NULLS:
            return True
        says_yes_no_or_declines = read(_ANY_CLAIM, self._text).kind in ("answer", "declined")
        if says_yes_no_or_declines or 2 * self.read_as_a_pick > self.replies:
            return False
        if self.open and 2 * self.amounts >= self.open:
            return False
        # "Access Denied" could be a name, but not the answer to most of a suite.
        is_everywhere = len(self.keys) >= _MANY_KEYS and 2 * self.replies > total
        return is_everywhere or 2 * self.names < self.replies

    def _gives_an_amount(self, case: Case, said: list[Word]) -> bool:
        key = words_of(case.answer)
        if not (any(word.is_number for word in key) and any(word.is_number for word in said)):
            return False
        units = {word.stem for word in key}
        others = [word for word in said if not word.is_number and word.stem not in units]
        return len(others) <= 1 or _PRICE.search(self._text) is not None


def _could_name(case: Case, said: list[Word]) -> bool:
    if not case.answer:
        return True
    is_short = len(said) <= max(1, sum(word.text.islower() for word in words_of(case.answer)))
    return bool(said) and (is_short or all(word.is_proper or word.is_number for word in said))


def _grouped(outcomes: Outcomes, shapes: set[int]) -> dict[int, _SameReply]:
    groups: dict[int, _SameReply] = {}
    for case, result in outcomes:
        if _is_a_reply(result) and not result.is_blank_or_error:
            shape = _shape(result)
            if shape in shapes and not _declines(result):
                if shape not in groups:
                    groups[shape] = _SameReply(result)
                groups[shape].add(case, result)
    return groups


def _declines(result: Result) -> bool:
    """`{"success": false, "answer": null}` has no answer either, but for another reason."""
    return result.verdict == "abstained" and not _STATUS_FIELD.match(result.reply[:_READ])


def _is_a_reply(result: Result) -> bool:
    return result.verdict in SCORED or result.verdict == "keyless"


def _shape(result: Result) -> int:
    """The same for messages that differ only in an id, a time or the question that they quote."""
    text = result.reply.strip()
    if not text.startswith(result.question):
        text = text.replace(result.question, "")
    text = text[:_READ]
    return hash(_WITH_A_DIGIT.sub("#", text) if text.count(" ") >= 2 else text)
