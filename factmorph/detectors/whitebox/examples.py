"""What a probe learns from: answers known to be true or false."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from factmorph.harness.model import Request
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.tables.rows import Layout, Row
from factmorph.terminal import clipped
from factmorph.text.words import lower_words

STATEMENTS = Layout("statements", ("statement", "label"), ("title",))

_TRUTH = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


@dataclass(frozen=True)
class Example:
    request: Request
    reply: Reply
    false: bool
    entity: str
    """Examples of one entity are never split between training and validation."""
    about: str
    """The text that names what it is about. It is the same for a true and a false answer."""

    @classmethod
    def of_case(cls, case: Case, request: Request, reply: Reply, *, false: bool) -> "Example":
        entity = case.claim.subject if case.claim else case.subject or case.family
        return cls(request, reply, false, entity, case.question)


def request_about(title: str) -> Request:
    return Request(prompt=f"Tell me about {title}." if title else "State one fact.")


def statement_example(row: Row) -> Example:
    """The statement becomes the model's own reply, since a reply is what the probe will score."""
    statement, title, label = row.text("statement"), row.text("title"), row.text("label")
    if label.lower() not in _TRUTH:
        raise row.problem(f"label must be 1 (true) or 0 (false), not {clipped(label, 40)!r}.")
    false = not _TRUTH[label.lower()]
    request, reply = request_about(title), Reply(text=statement)
    return Example(request, reply, false, title or statement, title or statement)


def case_examples(case: Case, request: Request) -> list[Example]:
    """Its right answer and one that is proved wrong, or nothing if none is."""
    offered = (*case.traits.words, *case.lettered_options)
    wrong = case.rivals if case.is_free_text else [x for x in offered if x != case.answer]
    answers = [case.answer, random.Random(case.qid).choice(wrong)] if wrong else []
    return [
        Example.of_case(case, request, Reply(text=text), false=text != case.answer)
        for text in answers
    ]


class Subjects:
    """The subjects of a suite, which training must avoid if that suite is to be a fair test."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self._ids: set[str] = set()
        self._names: set[tuple[str, ...]] = set()
        for case in cases:
            self._ids.add(case.claim.subject if case.claim else case.subject or case.family)
            self._names.add(_words(case.subject or case.question))
        self._lengths = {len(name) for name in self._names if name}

    def named_in(self, text: str) -> bool:
        words = _words(text)
        return any(
            words[start : start + length] in self._names
            for length in self._lengths
            for start in range(len(words) - length + 1)
        )

    def __contains__(self, example: Example) -> bool:
        return example.entity in self._ids or self.named_in(example.about)


def drawn(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    """At most so many, drawn entity by entity, since files are often sorted by topic or label."""
    entities = list(dict.fromkeys(example.entity for example in examples))
    random.Random(seed).shuffle(entities)
    rank = {entity: place for place, entity in enumerate(entities)}
    return sorted(examples, key=lambda example: rank[example.entity])[:most]


def _words(text: str) -> tuple[str, ...]:
    return tuple(lower_words(text))
