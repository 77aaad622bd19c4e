"""Checking answers claim by claim: split, retrieve and verify, each in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from factmorph.detectors.claims.atoms import Spans, split_answers
from factmorph.detectors.claims.evidence import Inquiry, sentences_of
from factmorph.detectors.claims.judge_verifier import JUDGE_SENTENCES, JudgeVerifier, NoReply
from factmorph.detectors.claims.nli_verifier import READ_ALONE, ChunkVerifier, Nli, NliVerifier
from factmorph.detectors.claims.statements import Statement
from factmorph.errors import InvalidInput
from factmorph.harness.calls import Ask
from factmorph.reader.question.hypotheses import as_claim
from factmorph.records.claims import CheckedAnswer, CheckedClaim, Finding
from factmorph.retrieval import Passage, Retriever


class Verifier(Protocol):
    def findings(self, inquiries: Sequence[Inquiry]) -> Sequence[Finding | NoReply]: ...


class ToCheck(NamedTuple):
    """An answer for `check_claims`, with its own evidence, question and an id for the result."""

    answer: str
    evidence: Sequence[Passage | str] = ()
    question: str = ""
    id: str = ""


@dataclass(frozen=True)
class ClaimChecker:
    """The judge behind `ask` splits sentences into atomic claims, and `nli` labels them.

    Either can work alone: the judge then labels too, or each sentence is one claim.
    """

    nli: Nli | None = None
    ask: Ask | None = None
    retriever: Retriever | None = None
    """Searched once for each claim. Its hits join the answer's own evidence."""
    hits: int = 3
    sentences: int | None = None
    """How many of the best sentences are read for a claim. With 0, all are."""
    max_tokens: int | None = None
    """Of the judge's replies."""
    by_chunks: bool = False
    """`nli` is a sentence checker, which was trained on long stretches of evidence."""

    def check(
        self, answers: Sequence[ToCheck], *, split: bool = True, only: Spans | None = None
    ) -> list[CheckedAnswer]:
        """A failed call gives its answer an `error`. A failed search raises.

        Without `split`, the question and the whole answer are one claim. `only` has, for each
        answer, the spans of the statements to check.
        """
        verifier = self.verifier()
        asked = [(each.answer, each.question) for each in answers]
        claims = (
            split_answers(asked, self.ask, self.max_tokens, only)
            if split
            else list(map(_whole, answers))
        )
        usable = [[] if isinstance(group, NoReply) else group for group in claims]
        found = iter(verifier.findings(self._inquiries(answers, usable)))
        return [
            _checked(answer, group, [next(found) for _ in read])
            for answer, group, read in zip(answers, claims, usable, strict=True)
        ]

    def verifier(self) -> Verifier:
        if self.nli and self.by_chunks:
            return ChunkVerifier(self.nli, self.sentences)
        if self.nli:
            return NliVerifier(self.nli, READ_ALONE if self.sentences is None else self.sentences)
        if self.ask:
            sentences = JUDGE_SENTENCES if self.sentences is None else self.sentences
            return JudgeVerifier(self.ask, sentences, self.max_tokens)
        raise InvalidInput("Checking claims needs an NLI model or a judge.")

    def _inquiries(
        self, answers: Sequence[ToCheck], claims: Sequence[Sequence[Statement]]
    ) -> list[Inquiry]:
        queries = [
            query_for(answer.question, group[0], claim)
            for answer, group in zip(answers, claims, strict=True)
            for claim in group
        ]
        hits = iter(self.retriever.search(queries, self.hits) if self.retriever else ())
        inquiries = []
        for answer, group in zip(answers, claims, strict=True):
            given = sentences_of(answer.evidence)
            for claim in group:
                both = sentences_of([*answer.evidence, *next(hits)]) if self.retriever else given
                inquiries.append(Inquiry(claim.text, both))
        return inquiries


def query_for(question: str, first: Statement, claim: Statement) -> str:
    """A claim that still has a pronoun names no topic, so the question or the opening does."""
    words = {word.casefold() for word in claim.text.split()}
    if claim is first or words.isdisjoint(
        ("he", "she", "it", "they", "his", "her", "its", "their")
    ):
        return claim.text
    return f"{claim.text} {question or first.text}"


def _whole(answer: ToCheck) -> list[Statement]:
    text = as_claim(answer.question, answer.answer)
    return [Statement(text, (0, len(answer.answer)))] if answer.answer.strip() else []


def _checked(
    answer: ToCheck, claims: list[Statement] | NoReply, found: Sequence[Finding | NoReply]
) -> CheckedAnswer:
    empty = CheckedAnswer(id=answer.id, question=answer.question, answer=answer.answer)
    if isinstance(claims, NoReply):
        return empty.model_copy(update={"error": str(claims)})
    checked = []
    for claim, finding in zip(claims, found, strict=True):
        if isinstance(finding, NoReply):
            return empty.model_copy(update={"error": str(finding)})
        checked.append(CheckedClaim(claim=claim.text, span=claim.span, **dict(finding)))
    return empty.model_copy(update={"claims": tuple(checked)})
