"""The facts that a case's answer rests on, with every name for their parts."""

from itertools import pairwise
from typing import NamedTuple

from factmorph.reader.words import names_in, words_of
from factmorph.records.cases import Case, Triple


class Fact(NamedTuple):
    subjects: tuple[str, ...]
    """The label, then aliases. Empty if the case does not say what it is about."""
    relations: tuple[str, ...]
    values: tuple[str, ...]

    @property
    def labels(self) -> Triple:
        return next(iter(self.subjects), ""), self.relations[0], self.values[0]


def facts_of(case: Case) -> list[Fact]:
    """A user's own open question has its answer for a fact. A bare Yes or No has none."""
    if case.proof:
        leaves = dict.fromkeys(step.fact for step in case.proof.steps() if step.rule == "fact")
        named = [_named(case, leaf) for leaf in leaves]
        if len(case.evidence) != len(named):
            return named
        # Where a proof has ids without names, the evidence has their labels.
        return [_with_labels(*pair) for pair in zip(named, case.evidence, strict=True)]
    if case.evidence:
        return [_named(case, triple) for triple in case.evidence]
    if not case.is_free_text:
        return []
    subjects = (case.subject,) if case.subject else _only_name(case.question)
    return [Fact(subjects, (case.predicate, case.question), (case.answer, *case.accepted))]


def conclusion_of(case: Case) -> Fact | None:
    """What the proof derives. A passage may state that in place of the facts."""
    return _named(case, case.proof.fact) if case.proof and case.proof.depth > 1 else None


def _named(case: Case, triple: Triple) -> Fact:
    subjects, relations, values = (case.names.get(part) or (part,) for part in triple)
    return Fact(subjects, relations, values)


def _with_labels(fact: Fact, labels: Triple) -> Fact:
    subjects, relations, values = (
        names if label in names else (label,) for names, label in zip(fact, labels, strict=True)
    )
    return Fact(subjects, relations, values)


def _only_name(question: str) -> tuple[str, ...]:
    words = words_of(question)
    spans = [span for span in names_in(words) if span.last]
    # The 2 of "Trail 2" is a span of its own.
    if not spans or any(one.last + 1 < other.first for one, other in pairwise(spans)):
        return ()
    start, end = words[spans[0].first].start, words[spans[-1].last].end
    return (question[start:end].removesuffix("'s"),)
