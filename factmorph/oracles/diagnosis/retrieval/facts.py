"""The facts that a case's answer rests on, and whether a context holds each."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from factmorph.oracles.diagnosis.retrieval.passages import (
    Clause,
    PassageSentence,
    Subject,
    Topic,
    TopicTracker,
    sentences_of,
)
from factmorph.reader import states
from factmorph.reader.candidates.quantities import amounts_in, fit_of_amount, quantities_in
from factmorph.reader.vocabulary import COUNTRY_OF
from factmorph.reader.words import Word, names_in, words_of
from factmorph.records.cases import Case, Triple
from factmorph.records.diagnoses import Retrieval
from factmorph.records.replies import Context
from factmorph.text.amounts import read_amount
from factmorph.text.words import word_set

Holds = Literal["value", "hint"] | None
"""A hint is a part of the value, or the value where it may mean something else."""
_NOT_SO = re.compile(
    r"\b(?:not|never|no longer|formerly|previously|used to|instead of|(?:up|down) from)\b|n't\b",
    re.IGNORECASE,
)
_YES_OR_NO = word_set("yes no true false")
_WORDS_IN_A_PHRASE = 4
"""A value this long may be put in other words."""
_SHARED_BY_A_REWORDING = 0.25
_states = lru_cache(maxsize=1 << 14)(states)


class NeededFact(NamedTuple):
    subjects: tuple[str, ...]
    """The label, then aliases. Empty if the case does not say what it is about."""
    relations: tuple[str, ...]
    values: tuple[str, ...]

    @property
    def labels(self) -> Triple:
        return next(iter(self.subjects), ""), self.relations[0], self.values[0]


def facts_of(case: Case) -> list[NeededFact]:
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
    return [NeededFact(subjects, (case.predicate, case.question), (case.answer, *case.accepted))]


def may_be_reworded_in(case: Case, contexts: Sequence[Context]) -> bool:
    """Whether a user's key is a sentence of their own, with enough of its words in the contexts."""
    if case.proof or case.evidence:
        return False
    words = [word for word in words_of(case.answer) if word.is_content and not word.is_number]
    if sum(not word.is_proper for word in words) < _WORDS_IN_A_PHRASE:
        return False
    stems = {word.stem for word in words}
    held = {word.stem for context in contexts for word in words_of(context.text)}
    return len(stems & held) >= _SHARED_BY_A_REWORDING * len(stems)


def conclusion_of(case: Case) -> NeededFact | None:
    """What the proof derives. A passage may state that in place of the facts."""
    return _named(case, case.proof.fact) if case.proof and case.proof.depth > 1 else None


def _named(case: Case, triple: Triple) -> NeededFact:
    subjects, relations, values = (case.names.get(part) or (part,) for part in triple)
    return NeededFact(subjects, relations, values)


def _with_labels(fact: NeededFact, labels: Triple) -> NeededFact:
    subjects, relations, values = (
        names if label in names else (label,) for names, label in zip(fact, labels, strict=True)
    )
    return NeededFact(subjects, relations, values)


def _only_name(question: str) -> tuple[str, ...]:
    words = words_of(question)
    spans = [span for span in names_in(words) if span.last]
    # The 2 of "Trail 2" is a span of its own.
    if not spans or any(one.last + 1 < other.first for one, other in pairwise(spans)):
        return ()
    start, end = words[spans[0].first].start, words[spans[-1].last].end
    return (question[start:end].removesuffix("'s"),)


class Location(NamedTuple):
    outcome: Retrieval
    quote: str = ""
    names_subject: bool = False


@lru_cache(maxsize=1 << 14)
def locate(fact: NeededFact, context: Context) -> Location:
    """Whether one context holds one fact: its value, said of its subject."""
    locations = list(_FactSearch(fact).locations(context))
    if fact.subjects and fact.values[0][:1].isupper():
        # A passage about a manager may list who reports to her.
        turned = _FactSearch(NeededFact(fact.values, fact.relations, fact.subjects)).locations(
            context
        )
        locations += (each for each in turned if each.outcome == "retrieved")
    found = (
        each for wanted in ("retrieved", "unclear") for each in locations if each.outcome == wanted
    )
    return next(found, locations[-1])


class _FactSearch:
    def __init__(self, fact: NeededFact) -> None:
        self._fact = fact
        self._subject = Subject(*fact)
        self._value = value = words_of(fact.values[0])
        self._relation = {x.stem for text in fact.relations for x in words_of(text) if x.is_content}
        self._relation -= {x.stem for name in fact.subjects for x in words_of(name)}
        self._starts = {text: set(map(_start, words_of(text))) for text in fact.values}
        self._is_polar = len(value) == 1 and value[0].key in _YES_OR_NO
        # A year tells something by itself, but a 2 or a yes stands in any passage.
        self._is_bare = self._is_polar or bool(re.fullmatch(r"\d{1,3}", fact.values[0]))

    def locations(self, context: Context) -> Iterator[Location]:
        source = Clause("", tuple(words_of(context.source)), "heading")
        filed_under = any(each.topic == "own" for each in self._subject.mentions(source))
        tracker = TopicTracker(self._subject, filed_under=filed_under)
        sentences = sentences_of(context)
        for sentence in sentences:
            for outcome in self._in_sentence(sentence, tracker, sentences):
                yield Location(outcome, sentence.whole.text)
        in_words = sum(word.is_content for word in self._value) >= _WORDS_IN_A_PHRASE
        is_text = in_words and not any(word.is_number for word in self._value)
        if (self._is_polar or is_text) and (tracker.has_met_subject or not self._fact.subjects):
            yield Location("unclear")
        yield Location("not_retrieved", names_subject=tracker.has_met_subject)

    def _in_sentence(
        self, sentence: PassageSentence, tracker: TopicTracker, passage: Sequence[PassageSentence]
    ) -> Iterator[Retrieval]:
        whole = self._holds(sentence.whole)
        parts = [(x, self._holds(x) if whole else None) for x in sentence.clauses]
        named = [x for x in sentence.clauses if any(self._subject.mentions(x))]
        is_cut = whole == "value" and all(holds != whole for _, holds in parts)
        if is_cut or (not named and any(self._subject.mentions(sentence.whole))):
            parts = [(sentence.whole, whole)]  # The value or the name has a comma or an "and".
        for clause, holds in parts:
            topic = tracker.read(clause)
            if not holds:
                continue
            if not self._fact.subjects or self._may_be_shared(topic, sentence, named, clause):
                topic = "unsure"
            if topic == "own" and holds == "value" and self._is_plain(clause, sentence, passage):
                yield "retrieved"
            elif topic != "other" and self._could_be_it(holds, clause, tracker):
                yield "unclear"

    def _holds(self, clause: Clause) -> Holds:
        """The subject's own name does not count, as the 2 of Trail 2 does not."""
        spans = [mention.span for mention in self._subject.mentions(clause)]
        rest = [
            x
            for at, x in enumerate(clause.words)
            if not any(s.first <= at <= s.last for s in spans)
        ]
        if self._is_polar:
            return "value" if clause.label and clause.words[-1].key == self._value[0].key else None
        text = clause.text
        starts = {"0", *map(_start, clause.words)}  # A number may be spelt in any way: "a year".
        # Reading is slow, and most sentences have no word that starts like one of the value's.
        values = [value for value, own in self._starts.items() if not starts.isdisjoint(own)]
        if any(_states(text, value) for value in values):
            for span in spans:
                start, end = clause.words[span.first].start, clause.words[span.last].end
                text = text[:start] + ";" * (end - start) + text[end:]
            return "value" if any(_states(text, value) for value in values) else "hint"
        return "hint" if self._has_part(rest) else None

    def _has_part(self, words: Sequence[Word]) -> bool:
        if numbers := {word.key for word in self._value if word.is_number}:
            # A number without a unit, which a table gives in its heading.
            with_unit = {
                at - 1
                for at, x in enumerate(words)
                if x.joined and x.is_content and not x.is_number
            }
            return numbers <= {x.key for at, x in enumerate(words) if at not in with_unit}
        stems = {word.stem for word in self._value if word.is_content} - self._relation
        keys = {word.key for word in self._value}
        return any(word.stem in stems or COUNTRY_OF.get(word.key) in keys for word in words)

    def _may_be_shared(
        self, topic: Topic, sentence: PassageSentence, named: Sequence[Clause], clause: Clause
    ) -> bool:
        """As in "Aurora and Borealis cost $49", and "All kettles cost $49"."""
        if topic != "other":
            return False
        for other in (x for x in named if x is not clause):
            mention = next(self._subject.mentions(other))
            after = other.words[mention.span.last + 1 :]
            if mention.topic != "other" and not any(word.is_number for word in after):
                return True
        return self._subject.is_among(sentence.whole.words)

    def _is_plain(
        self, clause: Clause, sentence: PassageSentence, passage: Sequence[PassageSentence]
    ) -> bool:
        if _NOT_SO.search(clause.text) and not _NOT_SO.search(self._fact.values[0]):
            return False
        if not (self._is_bare or self._lacks_unit(clause)):
            return True
        if clause.kind != "row":
            return self._names_relation(sentence.whole.text)
        header = next(each.whole for each in passage if each.whole.kind == "row")
        headings, cells = (row.text.split(" | ") for row in (header, clause))
        return len(headings) == len(cells) and any(
            self._names_relation(heading) and states(cell, self._fact.values[0])
            for heading, cell in zip(headings, cells, strict=True)
        )

    def _names_relation(self, text: str) -> bool:
        return any(word.stem in self._relation for word in words_of(text))

    def _lacks_unit(self, clause: Clause) -> bool:
        known = read_amount(self._fact.values[0])
        if not (known and known.units):
            return False
        said = amounts_in(clause.text, clause.words, list(quantities_in(clause.words)))
        fitting = [each.amount for each in said if fit_of_amount(each, known)]
        return bool(fitting) and not any(amount.units for amount in fitting)

    def _could_be_it(self, holds: Holds, clause: Clause, tracker: TopicTracker) -> bool:
        """In a passage that names nothing, the value may be all that a cut has left of the fact."""
        if tracker.has_met_subject or not self._fact.subjects:
            return True
        first = clause.words[0]
        is_about_the_value = (
            first.is_proper and first.key == self._value[0].key and not clause.label
        )
        return holds == "value" and not is_about_the_value


def _start(word: Word) -> str:
    return "0" if word.is_number else word.key[:2]
