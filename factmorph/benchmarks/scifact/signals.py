"""All that the models have to say of each claim. Every level works from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeVar

from factmorph.batches import in_one_batch
from factmorph.benchmarks.scifact.voting import Ballot, sampled_ballots
from factmorph.detectors.claims.evidence import Inquiry, sentences_of
from factmorph.detectors.claims.judge_verifier import (
    NO_LABEL,
    JudgeVerifier,
    NoReply,
    no_label_at_all,
)
from factmorph.detectors.claims.nli_verifier import Nli, NliVerifier, Readings
from factmorph.detectors.claims.pipeline import ClaimChecker, Verifier
from factmorph.detectors.claims.splitting import atomic_claims
from factmorph.detectors.claims.statements import Statement, statements
from factmorph.errors import BrokenRun
from factmorph.harness.calls import (
    Ask,
)
from factmorph.records.claims import Finding, Label
from factmorph.terminal import clipped

T = TypeVar("T")


class Opinion(NamedTuple):
    label: Label | None
    confidence: float


@dataclass(frozen=True)
class Signals:
    inquiry: Inquiry
    atoms: Sequence[Finding]
    ballot: Ballot
    entailment: Sequence[float | None] = ()
    """For each of the judge's samples, the mean support that it gives the first reply's claims."""
    nli: Opinion | None = None
    readings: Readings | None = None
    """Only an NLI model gives them."""

    def mean_entailment(self, samples: int) -> float | None:
        known = [value for value in self.entailment[:samples] if value is not None]
        return fmean(known) if known else None


@dataclass(frozen=True)
class Sources:
    """At least one of the judge behind `ask` and an NLI model."""

    ask: Ask | None
    nli: Nli | None
    seed: int = 0
    max_tokens: int | None = None

    def signals(self, inquiries: Sequence[Inquiry], samples: int, with_nli: bool) -> list[Signals]:
        """A failed call raises `BrokenRun`."""
        if self.ask is None:
            assert self.nli
            return _from_nli_alone(inquiries, NliVerifier(self.nli))
        atoms = self._atoms(inquiries, self.ask)
        ballots = _succeeded(
            sampled_ballots(inquiries, self.ask, samples, self.seed, self.max_tokens)
        )
        votes = [vote for ballot in ballots if ballot.sampled_reasons for vote in ballot.votes]
        if votes and not any(votes):
            said = next(ballot.reason for ballot in ballots if ballot.sampled_reasons)
            raise no_label_at_all(f"{NO_LABEL}: it said {clipped(said, 100)!r}")
        checker = ClaimChecker(self.nli, self.ask, sentences=0, max_tokens=self.max_tokens)
        entailment = _entailment(ballots, checker.verifier())
        opinions: Sequence[Opinion | None] = [None] * len(inquiries)
        readings: Sequence[Readings | None] = [None] * len(inquiries)
        if with_nli and self.nli:
            readings = read = NliVerifier(self.nli).readings(inquiries)
            opinions = list(map(_opinion, read))
        elif with_nli:
            found = JudgeVerifier(self.ask, max_tokens=self.max_tokens).findings(inquiries)
            opinions = [Opinion(finding.label, 1) for finding in _succeeded(found)]
        return list(map(Signals, inquiries, atoms, ballots, entailment, opinions, readings))

    def _atoms(self, inquiries: Sequence[Inquiry], ask: Ask) -> list[list[Finding]]:
        whole = [[(Statement(each.claim, (0, len(each.claim))), "")] for each in inquiries]
        split = _succeeded(atomic_claims(whole, ask, self.max_tokens))
        groups = [
            [Inquiry(atom.text, inquiry.sentences) for atom in atoms]
            for inquiry, atoms in zip(inquiries, split, strict=True)
        ]
        return _grouped(groups, JudgeVerifier(ask, max_tokens=self.max_tokens))


def _from_nli_alone(inquiries: Sequence[Inquiry], verifier: NliVerifier) -> list[Signals]:
    """The claim is its own only atom, and each of the best sentences that takes a side votes."""
    signals = []
    for inquiry, readings in zip(inquiries, verifier.readings(inquiries), strict=True):
        sides = [reading.label for reading in readings.alone if reading.label != "NEI"]
        votes: Sequence[Label] = sides or (() if readings.problem else ("NEI",))
        ballot = Ballot(votes[0] if votes else None, votes)
        atoms = [readings.finding(inquiry)]
        signals.append(Signals(inquiry, atoms, ballot, (), _opinion(readings), readings))
    return signals


def _opinion(readings: Readings) -> Opinion:
    if not readings.together:
        return Opinion(None if readings.problem else "NEI", 1)
    firmest = min(readings.together, key=lambda reading: reading.found.neutral)
    return Opinion(firmest.label, max(firmest.found))


def _entailment(ballots: Sequence[Ballot], verifier: Verifier) -> list[list[float | None]]:
    """uqlm's LongTextUQ: each claim of the first reply is checked against each sample."""
    groups = [
        [Inquiry(claim.text, sentences_of([sample])) for claim in statements(ballot.reason)]
        for ballot in ballots
        for sample in ballot.sampled_reasons
    ]
    supports = (
        [finding.support for finding in group if finding.support is not None]
        for group in _grouped(groups, verifier)
    )
    means = (fmean(known) if known else None for known in supports)
    return [[next(means) for _ in ballot.sampled_reasons] for ballot in ballots]


def _grouped(groups: Sequence[Sequence[Inquiry]], verifier: Verifier) -> list[list[Finding]]:
    return in_one_batch(lambda inquiries: _succeeded(verifier.findings(inquiries)), groups)


def _succeeded(results: Sequence[T | NoReply]) -> list[T]:
    good = [result for result in results if not isinstance(result, NoReply)]
    if failed := [result for result in results if isinstance(result, NoReply)]:
        raise BrokenRun(
            f"A call of the judge failed: {failed[0]} The replies so far are kept, "
            "and the same command without --ask-again goes on from them."
        )
    return good
