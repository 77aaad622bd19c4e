"""The judge's sampled votes on a claim's label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from factmorph.detectors.claims.evidence import Inquiry
from factmorph.detectors.claims.judge_verifier import (
    CLAIM_LABELS,
    JUDGE_SENTENCES,
    NoReply,
    failure,
    grouped_replies,
    prompts,
)
from factmorph.encoders.windows import ClaimTooLong
from factmorph.harness import Request
from factmorph.harness.calls import Ask
from factmorph.records.claims import Label
from factmorph.records.replies import Reply

_TEMPERATURE = 0.7
_EXPLAIN = "Then say why, in one sentence."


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
