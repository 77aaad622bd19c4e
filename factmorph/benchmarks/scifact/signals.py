"""All that the models have to say of each claim. Every level works from these."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeVar

from factmorph.batches import in_one_batch
from factmorph.detectors.claims import ClaimChecker, Verifier
from factmorph.detectors.claims.atoms import atomic_claims
from factmorph.detectors.claims.evidence import Inquiry, sentences_of
from factmorph.detectors.claims.judge_verifier import (
    CLAIM_LABELS,
    JUDGE_SENTENCES,
    NO_LABEL,
    JudgeVerifier,
    NoReply,
    failure,
    grouped_replies,
    no_label_at_all,
    prompts,
)
from factmorph.detectors.claims.nli_verifier import Inferences, Nli, NliVerifier
from factmorph.detectors.claims.statements import Statement, statements
from factmorph.encoders.windows import ClaimTooLong
from factmorph.errors import BrokenRun
from factmorph.harness import Request
from factmorph.harness.calls import Ask
from factmorph.records.claims import Finding, Label
from factmorph.records.replies import Reply
from factmorph.terminal import clipped

_TEMPERATURE = 0.7
_EXPLAIN = "Then say why, in one sentence."
T = TypeVar("T")


class Ballot(NamedTuple):
    first: Label | None
    """The first reply has no vote. It only breaks a tie."""
    votes: Sequence[Label | None]
    """None for a reply that gives no label."""
    reason: str = ""
    sampled_reasons: Sequence[str] = ()

    def outcome(self, samples: int) -> tuple[Label | None, float]:
        """The winner among the first `samples` votes, and its share. An unbroken tie is NEI."""
        cast = self.votes[:samples]
        counts = Counter(vote for vote in cast if vote)
        if not counts:
            return None, 0
        most = max(counts.values())
        leaders = [label for label, count in counts.items() if count == most]
        tied = self.first if self.first in leaders else "NEI"
        return leaders[0] if len(leaders) == 1 else tied, most / len(cast)


def sampled_ballots(
    inquiries: Sequence[Inquiry], ask: Ask, samples: int, seed: int, max_tokens: int | None
) -> list[Ballot | NoReply]:
    requests = [
        [
            Request(
                prompt=prompt,
                temperature=_TEMPERATURE,
                seed=seed,
                sample=draw,
                max_tokens=max_tokens,
            )
            for prompt in _best_window(inquiry)
            for draw in range(samples + 1)
        ]
        for inquiry in inquiries
    ]
    return [
        failure(replies) or (_ballot(replies) if inquiry.sentences else Ballot("NEI", ["NEI"]))
        for inquiry, replies in zip(inquiries, grouped_replies(requests, ask), strict=True)
    ]


def _best_window(inquiry: Inquiry) -> list[str]:
    """The prompt with the most relevant sentence, if there is one."""
    try:
        found = prompts(inquiry, JUDGE_SENTENCES, _EXPLAIN)
    except ClaimTooLong:
        return []
    best = {sentence.text for sentence in inquiry.best(1)}
    return [text for text, shown in found if any(x.text in best for x in shown.values())][:1]


def _ballot(replies: Sequence[Reply]) -> Ballot:
    if not replies:
        return Ballot(None, ())
    read = [CLAIM_LABELS.read(reply.text) or (None, reply.text) for reply in replies]
    labels = [label for label, _ in read]
    reasons = [rest.lstrip(" \n*.,:;-–—") for _, rest in read]
    return Ballot(labels[0], labels[1:], reasons[0], reasons[1:])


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
    inferences: Inferences | None = None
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
        inferences: Sequence[Inferences | None] = [None] * len(inquiries)
        if with_nli and self.nli:
            inferences = read = NliVerifier(self.nli).inferences(inquiries)
            opinions = list(map(_opinion, read))
        elif with_nli:
            found = JudgeVerifier(self.ask, max_tokens=self.max_tokens).findings(inquiries)
            opinions = [Opinion(finding.label, 1) for finding in _succeeded(found)]
        return list(map(Signals, inquiries, atoms, ballots, entailment, opinions, inferences))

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
    for inquiry, inferences in zip(inquiries, verifier.inferences(inquiries), strict=True):
        sides = [inference.label for inference in inferences.alone if inference.label != "NEI"]
        votes: Sequence[Label] = sides or (() if inferences.problem else ("NEI",))
        ballot = Ballot(votes[0] if votes else None, votes)
        atoms = [inferences.finding(inquiry)]
        signals.append(Signals(inquiry, atoms, ballot, (), _opinion(inferences), inferences))
    return signals


def _opinion(inferences: Inferences) -> Opinion:
    if not inferences.together:
        return Opinion(None if inferences.problem else "NEI", 1)
    firmest = min(inferences.together, key=lambda inference: inference.found.neutral)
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
