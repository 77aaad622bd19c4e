"""Telling an outage from a bad model by the shape of its replies.

A pipeline that is down often goes on replying: with nothing, or with the same words whatever it is
asked. Such replies say nothing about what the model knows.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from factmorph.reader import read
from factmorph.reader.words import Word, words_of
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.verdicts import COUNTED
from factmorph.terminal import clipped

_FEWEST_FAMILIES = 3
_MOSTLY_RIGHT = 0.75
_MANY_KEYS = 10
_READ = 1000
_SHORTEST_MESSAGE = 12
_WITH_A_DIGIT = re.compile(r"[\w-]*\d[\w-]*")
_DIGITS = re.compile(r"\d+")
_ID = re.compile(r"\b(?=[\w:-]*\d)[\w:-]{8,}")
_NULL_OR_STATUS = re.compile(r"none|null|nan|undefined|[45]\d\d", re.IGNORECASE)
_ANSWER_FIELD = re.compile(
    r"""(?:answer|verdict|result|response|reply|choice)["']\s*:\s*(?!\s|null|none|""|'')""", re.I
)
_STATUS_FIELD = re.compile(r"""\s*\{.*["'](?:success|ok|error|status)["']\s*:""", re.I | re.DOTALL)
_ANY_CLAIM = Case(question="Is that so?", answer="Yes")

Outcomes = Iterable[tuple[Case, Result]]


class NonAnswers(NamedTuple):
    replies: int
    total: int
    example: Result
    repeated: frozenset[int]
    """The shapes of those that came again and again."""
    is_outage: bool
    """Whether they are more than is allowed."""

    def holds(self, result: Result) -> bool:
        return result.is_blank_or_error or _shape(result) in self.repeated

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


def find_non_answers(
    results: Iterable[Result], outcomes: Callable[[], Outcomes], allowed: float
) -> NonAnswers | None:
    """`allowed` is a share of the replies. Cases are read only if a reply keeps failing."""
    total, families, failed = 0, set(), []
    given, right = Counter[int](), Counter[int]()
    exact: dict[int, str] = {}
    for result in filter(_is_a_reply, results):
        total += 1
        families.add(result.family)
        if result.is_blank_or_error:
            failed.append(result)
        elif not _declines(result):
            given[shape := _shape(result)] += 1
            right[shape] += result.verdict == "correct"
            if given[shape] == _FEWEST_FAMILIES and shape == hash(text := result.reply.strip()):
                exact[shape] = text
    fewest = min(_FEWEST_FAMILIES, len(families))
    common = {
        x for x, count in given.items() if count >= fewest and right[x] < _MOSTLY_RIGHT * count
    }
    common -= {x for x in common if x in exact and _is_a_plain_answer(exact[x])}
    groups = _grouped(outcomes(), common) if common else {}
    repeated, count = {}, len(failed)
    for shape, group in sorted(groups.items(), key=lambda each: -each[1].replies):
        # A weak model has several stock phrases. Small groups must not add up to an outage.
        has_room = group.replies > allowed * total or count + group.replies <= allowed * total
        if has_room and len(group.families) >= fewest and group.answers_nothing(total):
            repeated[shape] = group
            count += group.replies
    if not count:
        return None
    largest = next(iter(repeated.values()), None)
    example = largest.first if largest and largest.replies > len(failed) else failed[0]
    is_outage = count > allowed * total or count == total
    return NonAnswers(count, total, example, frozenset(repeated), is_outage)


class _SameReply:
    """The questions that got replies of one shape."""

    def __init__(self, first: Result) -> None:
        self.first, self.replies = first, 0
        self.families: set[str] = set()
        self._text = first.reply.strip()[:_READ]
        self._words = [word for word in words_of(self._text) if word.is_content]
        self._keys: dict[str, str] = {}
        """By question."""
        self._texts: set[str] = set()
        self._right_texts: set[str] = set()
        self._relations: set[str] = set()
        self._fits: Counter[str] = Counter()

    def add(self, case: Case, result: Result) -> None:
        self.replies += 1
        self.families.add(case.family)
        self._keys[case.question] = case.answer or case.question
        self._texts.add(without_ids := _ID.sub("#", result.reply[:_READ]))
        self._relations.update(relation for _, relation, _ in case.evidence)
        if case.answer and not case.is_free_text:
            self._fits["pick"] += result.verdict not in ("unreadable", "undecided")
        elif not case.unanswerable:
            if result.verdict == "correct":
                self._right_texts.add(result.reply if _ID.search(case.answer) else without_ids)
            asked = {word.stem for word in words_of(case.question)}
            said = [word for word in self._words if word.stem not in asked]
            self._fits["open"] += 1
            self._fits["amount"] += self._gives_an_amount(case, said)
            self._fits["retrieved"] += not case.answer and _has_retrieved_numbers(result)
            self._fits["read"] += result.verdict != "unreadable"
            self._fits["name"] += _could_name(case, said)

    def answers_nothing(self, total: int) -> bool:
        if self._has_each_questions_number:
            return False
        if self._text.startswith("{") and not _ANSWER_FIELD.search(self._text):
            return True
        if len(self._keys) < 2:
            return False
        fits, is_most = self._fits, 2 * self.replies > total
        is_constant = len(self._texts) == 1
        if self.first.is_undecided and not is_most and len(set(self._keys.values())) == 1:
            return False  # It may be that key in other words.
        if _NULL_OR_STATUS.fullmatch(self._text) and (is_most or not self._text.isdecimal()):
            return True
        if self._text in ("true", "false") and fits["open"] == self.replies:
            return True
        if _takes_a_stand(self._text):
            return False
        if 2 * fits["pick"] > self.replies:
            return False
        # An outage is the same for every column, and a wrong belief about prices is not.
        if len(self._relations) == 1 and not is_most and self._has_a_value:
            return 2 * fits["read"] < max(fits["open"], 1)
        if len(self._relations) > 1 and is_most and is_constant:
            return True
        # With no key to be wrong against, one amount for every question would pass unseen.
        is_unchecked = is_constant and self.first.verdict == "keyless"
        if fits["open"] and 2 * fits["amount"] >= fits["open"] and not is_unchecked:
            return False
        # "Access Denied" could be a name, but not the answer to most of a suite.
        is_everywhere = is_most and len(set(self._keys.values())) >= _MANY_KEYS
        return is_everywhere or 2 * fits["name"] < self.replies

    @property
    def _has_each_questions_number(self) -> bool:
        """As its key shows, or without one its contexts."""
        are_retrieved = self._fits["retrieved"] >= _MOSTLY_RIGHT * self.replies
        return len(self._right_texts) > 1 or (are_retrieved and len(self._texts) > 1)

    @property
    def _has_a_value(self) -> bool:
        return any(word.is_number or word.key == "free" for word in self._words)

    def _gives_an_amount(self, case: Case, said: list[Word]) -> bool:
        """With few other words, or with some of the question's."""
        key = words_of(case.answer)
        if not (self._has_a_value and (not key or any(word.is_number for word in key))):
            return False
        units = {word.stem for word in key}
        others = [word for word in said if not word.is_number and word.stem not in units]
        return len(others) <= 1 or len(said) < len(self._words)


def _takes_a_stand(text: str) -> bool:
    return read(_ANY_CLAIM, text).kind in ("answer", "declined")


def _is_a_plain_answer(text: str) -> bool:
    """Such as "Yes.", which is no outage whatever was asked."""
    is_data = text.startswith("{") or text in ("true", "false") or _NULL_OR_STATUS.fullmatch(text)
    return not is_data and _takes_a_stand(text)


def _has_retrieved_numbers(result: Result) -> bool:
    """Whether the reply has numbers, and its contexts have them all."""
    said = set(_DIGITS.findall(result.reply[:_READ]))
    held = (_DIGITS.findall(context.text) for context in result.contexts or ())
    return bool(said) and not said.difference(*held)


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
    return result.verdict in COUNTED or result.verdict == "keyless"


def _shape(result: Result) -> int:
    """The same for messages that differ only in an id, a time or the question that they quote."""
    text = result.reply.strip()
    if not text.startswith(result.question):
        text = text.replace(result.question, "")
    text = text[:_READ]
    return hash(_WITH_A_DIGIT.sub("#", text) if len(text) >= _SHORTEST_MESSAGE else text)
