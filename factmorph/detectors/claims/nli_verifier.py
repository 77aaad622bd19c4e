"""Labelling claims with an NLI model."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from factmorph.batches import in_one_batch
from factmorph.detectors.claims.evidence import Inquiry, Sentence
from factmorph.encoders.entailment import Entailment, Pair
from factmorph.encoders.windows import ClaimTooLong, windows
from factmorph.records.claims import LABELS, Finding, Label

READ_ALONE = 3
"""So many of the best sentences are also read one at a time."""

_CHUNKED_SENTENCES = 60
_LIKELY = 0.5
_SAME_TOPIC = 0.5
"""NLI models call a text about something else a contradiction. One counts only if the text has
this share of the claim's terms."""
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_FIGURE = re.compile(
    r"(?P<loosely>\b(?:than|least|most|over|under|about|around|nearly|almost|approximately|roughly"
    r"|some|up to|before|after|by|between .{1,20} and) \W?)?"
    rf"(?<![\w.-])(?P<number>{_NUMBER.pattern})(?![\w,.]*\w| (?:thousand|million|billion))",
    re.IGNORECASE,
)
_OFTEN_SPELT = 20


class Nli(Protocol):
    @property
    def max_tokens(self) -> int: ...

    def count_tokens(self, text: str) -> int: ...

    def probabilities(self, pairs: Sequence[Pair]) -> list[Entailment]: ...


class Premise(NamedTuple):
    text: str
    sentences: Sequence[Sentence]


class Inference(NamedTuple):
    """What the model made of one premise."""

    premise: Premise
    found: Entailment
    coverage: float
    has_numbers: bool
    """Whether it has the claim's exact numbers. Models overlook a wrong one in a long claim."""

    @property
    def support(self) -> float:
        return self.found.entailment if self.has_numbers else 0.0

    @property
    def contradiction(self) -> float:
        return self.found.contradiction if self.coverage >= _SAME_TOPIC else 0.0

    @property
    def label(self) -> Label:
        """The model's likeliest class, whatever the topic."""
        chances = (self.found.entailment, self.found.contradiction, self.found.neutral)
        return LABELS[chances.index(max(chances))]


class Inferences(NamedTuple):
    alone: list[Inference]
    """Of the best sentences, best first."""
    together: list[Inference]
    """Of the excerpt's windows."""
    problem: str = ""

    def finding(self, inquiry: Inquiry) -> Finding:
        if self.problem:
            return Finding(label=None, problem=self.problem)
        every = [*self.alone, *self.together]
        if not every:
            return Finding(label="NEI", support=0, contradiction=0)
        support = max(inference.support for inference in every)
        contradiction = max(inference.contradiction for inference in every)
        label: Label = "NEI"
        behind = every[0]
        if support > _LIKELY:
            label, behind = "SUPPORT", _first([(x.support, x) for x in every])
        elif contradiction > _LIKELY:
            label, behind = "CONTRADICT", _first([(x.contradiction, x) for x in every])
        sentence = max(behind.premise.sentences, key=lambda each: inquiry.coverage(each.text))
        return Finding(
            label=label, evidence=sentence.quote, support=support, contradiction=contradiction
        )


class NliVerifier:
    """Reads the best `sentences` together, or with 0 all the evidence, in windows."""

    def __init__(self, nli: Nli, sentences: int = 3) -> None:
        self._nli, self._sentences = nli, sentences

    def findings(self, inquiries: Sequence[Inquiry]) -> list[Finding]:
        return list(map(Inferences.finding, self.inferences(inquiries), inquiries))

    def inferences(self, inquiries: Sequence[Inquiry]) -> list[Inferences]:
        plans = [self._premises(inquiry) for inquiry in inquiries]
        pairs = [
            (premise.text, inquiry.claim)
            for inquiry, (alone, together, _) in zip(inquiries, plans, strict=True)
            for premise in (*alone, *together)
        ]
        found = dict(zip(pairs, self._nli.probabilities(pairs), strict=True))

        def read(inquiry: Inquiry, premises: list[Premise]) -> list[Inference]:
            claim = inquiry.claim
            return [
                Inference(
                    x, found[x.text, claim], inquiry.coverage(x.text), _has_numbers(x.text, claim)
                )
                for x in premises
            ]

        return [
            Inferences(read(inquiry, alone), read(inquiry, together), problem)
            for inquiry, (alone, together, problem) in zip(inquiries, plans, strict=True)
        ]

    def _premises(self, inquiry: Inquiry) -> tuple[list[Premise], list[Premise], str]:
        best = inquiry.best(min(self._sentences or READ_ALONE, READ_ALONE))
        try:
            alone = [part for each in best for part in _windows(self._nli, [each], inquiry.claim)]
            return alone, _windows(self._nli, inquiry.excerpt(self._sentences), inquiry.claim), ""
        except ClaimTooLong as error:
            return [], [], str(error)


class ChunkVerifier:
    """For a sentence checker: the best `sentences`, in chunks. The most favourable counts."""

    def __init__(self, checker: Nli, sentences: int | None) -> None:
        self._checker = checker
        self._sentences = _CHUNKED_SENTENCES if sentences is None else sentences

    def findings(self, inquiries: Sequence[Inquiry]) -> list[Finding]:
        plans = [self._chunks(inquiry) for inquiry in inquiries]
        pairs = [
            [(chunk.text, inquiry.claim) for chunk in chunks]
            for inquiry, (chunks, _) in zip(inquiries, plans, strict=True)
        ]
        findings = []
        for inquiry, (chunks, problem), read in zip(
            inquiries, plans, in_one_batch(self._checker.probabilities, pairs), strict=True
        ):
            # It has no class for a contradiction, and needs no help with numbers.
            rated = zip(chunks, read, strict=True)
            best_first = sorted(rated, key=lambda pair: -pair[1].entailment)
            inferences = [Inference(*pair, coverage=0, has_numbers=True) for pair in best_first]
            findings.append(Inferences([], inferences, problem).finding(inquiry))
        return findings

    def _chunks(self, inquiry: Inquiry) -> tuple[list[Premise], str]:
        try:
            return _windows(self._checker, inquiry.excerpt(self._sentences), inquiry.claim), ""
        except ClaimTooLong as error:
            return [], str(error)


def _windows(nli: Nli, sentences: Sequence[Sentence], claim: str) -> list[Premise]:
    texts = [sentence.alone for sentence in sentences]
    return [
        Premise(window.text, [sentences[at] for at in window.sentences])
        for window in windows(texts, claim, nli.count_tokens, nli.max_tokens)
    ]


def _has_numbers(premise: str, claim: str) -> bool:
    def value(number: str) -> float:
        return float(number.replace(",", ""))

    exact = {value(x["number"]) for x in _FIGURE.finditer(claim) if not x["loosely"]}
    return all(n <= _OFTEN_SPELT for n in exact - set(map(value, _NUMBER.findall(premise))))


def _first(rated: Sequence[tuple[float, Inference]]) -> Inference:
    """The most relevant sentence that gives the label alone, or else a window that does."""
    return next(inference for chance, inference in rated if chance > _LIKELY)
