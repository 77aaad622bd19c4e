"""The search of a reply's clauses for the known answers, and for other names and numbers."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from factmorph.reader.candidates import Candidate
from factmorph.reader.candidates.answers import KnownAnswer
from factmorph.reader.candidates.quantities import (
    Quantity,
    amounts_in,
    is_of_its_kind,
    quantities_in,
)
from factmorph.reader.candidates.roles import is_echo, role_of
from factmorph.reader.question import Question
from factmorph.reader.reply import Sentence, asserted_clauses
from factmorph.reader.vocabulary import DISCOURSE, NATIONALITIES, PREPOSITIONS
from factmorph.reader.words import Fit, Span, Word, is_bare, names_in
from factmorph.records.cases import Case

_RANK: dict[Fit | None, int] = {"exact": 0, "partial": 1, "lookalike": 2}
_LONGEST_CLAUSE = 150


class _Hit(NamedTuple):
    span: Span
    fit: Fit | None
    key: str | None = None
    spelling: str = ""


class Finder:
    """Looks for a case's known answers. Each key of `spellings` has one or more ways to say it."""

    def __init__(self, question: Question, spellings: Mapping[str, Sequence[str]]) -> None:
        self.question = question
        self._answers: dict[str, list[KnownAnswer]] = {}
        for key, (text, *aliases) in spellings.items():
            label = KnownAnswer(text, question)
            self._answers[key] = [
                label,
                *(KnownAnswer(alias, question, label) for alias in aliases),
            ]
        self.sample = next(iter(self._answers.values()))[0]
        """One of the answers, to show what sort of thing is asked for."""

    def candidates(self, sentences: Sequence[Sentence]) -> list[Candidate]:
        return [
            candidate
            for index, sentence in enumerate(sentences)
            for clause in asserted_clauses(sentence)
            for candidate in self._in_clause(clause, index)
        ]

    def _in_clause(self, clause: Sentence, index: int) -> list[Candidate]:
        words = clause.words[:_LONGEST_CLAUSE]
        quantities = list(quantities_in(words))
        known = list(self._known(clause.text, words, quantities))
        found = [hit for hit in known if hit.fit != "lookalike"]
        alike = [hit.span for hit in known if hit.fit == "lookalike"]
        for span in (*self._candidates(clause.text, words, quantities), *alike):
            if not any(span.overlaps(hit.span) for hit in found):
                found.append(_Hit(span, "lookalike" if any(map(span.overlaps, alike)) else None))
        return [
            Candidate(key, fit, role_of(span, words, self.question), index, clause, span, spelling)
            for span, fit, key, spelling in sorted(found, key=lambda hit: hit.span)
            if not is_echo(span, words, self.question, exact=fit == "exact")
        ]

    def _known(
        self, text: str, words: Sequence[Word], quantities: Sequence[Quantity]
    ) -> Iterator[_Hit]:
        """Where answers compete for the same words, the closer and then the longer one has them."""
        hits: list[_Hit] = []
        for key, answers in self._answers.items():
            matches = [answer.matches(text, words, quantities) for answer in answers]
            # The alias "Freud" must not let in a first name that the label rules out.
            refused = [span for span, fit in matches[0] if fit == "lookalike"]
            hits += [
                _Hit(span, fit, key, answer.text)
                for answer, found in zip(answers, matches, strict=True)
                for span, fit in found
                if fit == "lookalike" or not any(_rules_out(no, span, fit) for no in refused)
            ]
        hits.sort(key=lambda hit: (_RANK[hit.fit], hit.span.first - hit.span.last))
        taken: list[Span] = []
        for hit in hits:
            if not any(map(hit.span.overlaps, taken)):
                taken.append(hit.span)
                shared = any(other.key != hit.key and other[:2] == hit[:2] for other in hits)
                yield hit._replace(fit="lookalike") if shared and hit.fit == "partial" else hit

    def _candidates(
        self, text: str, words: Sequence[Word], quantities: Sequence[Quantity]
    ) -> list[Span]:
        """The names or numbers that could be an answer of the sort asked for."""
        if literal := self.sample.literal:
            return [span for span, _ in literal.spans(text, words)]
        if known := self.sample.measure:
            return [
                said.span
                for said in amounts_in(text, words, quantities)
                if is_of_its_kind(said.amount, known)
                and (said.amount.units or _stands_alone(said.span, words))
            ]
        if self.sample.is_quantity:
            return [
                found.span
                for found in quantities
                if len(words) < 3 or self.sample.is_date == _is_time(found, words, self.sample)
            ]
        phrase = [] if self.sample.is_name else list(self._phrases(words))
        return phrase + [
            span
            for span in names_in(words)
            if not all(word.is_number or word.key in DISCOURSE for word in span.of(words))
            and not any(span.overlaps(found.span) for found in quantities if found.month)
            and not _is_adjective(span, words)
        ]

    def _phrases(self, words: Sequence[Word]) -> Iterator[Span]:
        """The "peso" of "The currency of Spain is the peso", and of "euro or peso"."""
        question = self.question
        for at in range(1, len(words) - 1) if is_bare(words) else ():
            if words[at].key == "or":
                yield from (Span(at - 1, at - 1), Span(at + 1, at + 1))
        if question.wants_one and question.subject and question.relevance(words) == 1:
            new = takewhile(lambda w: w.is_content and w.stem not in question.stems, words[::-1])
            if count := len(list(new)):
                yield Span(len(words) - count, len(words) - 1)


def aliases_of(case: Case, label: str) -> tuple[str, ...]:
    spellings = (label, label.removeprefix("the "))
    return next((names for names in case.names.values() if names and names[0] in spellings), ())


def _rules_out(refused: Span, span: Span, fit: Fit) -> bool:
    return refused.covers(span) and (fit == "partial" or refused != span)


def _stands_alone(span: Span, words: Sequence[Word]) -> bool:
    """A plain number that is no year, and no part of a name or a count: "Osprey 2", "3 modes"."""
    word, after = words[span.first], words[span.last + 1 : span.last + 2]
    before = words[span.first - 1] if span.first else None
    if word.gap in ("-", "/") or any(each.gap in ("-", "/") for each in after):
        return False  # 24/7, or a telephone number
    if before and ((word.joined and before.is_proper) or before.key in ("in", "since")):
        return False
    return not (after and after[0].joined and (after[0].is_content or after[0].is_number))


def _is_time(found: Quantity, words: Sequence[Word], sample: KnownAnswer) -> bool:
    """Where a year is asked for, 476 is one; where a count is, "in 1990" is not."""
    before = words[found.span.first - 1].key if found.span.first else ""
    if sample.is_date:
        return found.is_date or (before in ("in", "year") and len(words[found.span.last].key) == 3)
    return bool(found.month) or (found.is_date and before in PREPOSITIONS)


def _is_adjective(span: Span, words: Sequence[Word]) -> bool:
    """The "German" of "a German physicist" names no one. Nor does an opening "Sadly,"."""
    word, following = words[span.first], words[span.last + 1 : span.last + 2]
    if span == (0, 0) and following and following[0].gap == ", " and len(word.key) > 6:
        return word.key.endswith("ly")
    if span.first < span.last or word.key not in NATIONALITIES:
        return False
    return (
        bool(following) and following[0].joined and following[0].is_content and bool(word.article)
    )
