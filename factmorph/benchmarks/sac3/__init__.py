"""SAC³ (Zhang et al., 2023) on one answer. Its stages are in `detectors.sac3`."""

from collections.abc import Callable, Sequence

from factmorph.batches import in_one_batch
from factmorph.detectors.protocol import Complete
from factmorph.detectors.sac3 import Exchange, Vote, answered, reworded, share_differing
from factmorph.records.base import Record


class Sac3Result(Record):
    scores: dict[str, float | None]
    """Of sc2 and sac3_q; with a verifier also sac3_m, sac3_qm and sac3_all. None without votes."""
    votes: dict[str, tuple[Vote, ...]]


def other_answers(
    question: str, target: Complete, verifier: Complete | None, samples: int, rewordings: int
) -> dict[str, list[Exchange]]:
    """What each score sets against the answer."""
    [wordings] = reworded([question], rewordings, target)
    groups = {
        "sc2": answered([question], samples, 1, target),
        "sac3_q": answered(wordings, 1, 0, target),
    }
    if verifier:
        groups["sac3_m"] = answered([question], 1, 0, verifier)
        groups["sac3_qm"] = answered(wordings, 1, 0, verifier)
    return groups


def scored(
    groups: dict[str, list[Exchange]],
    vote: Callable[[Sequence[Exchange]], list[Vote]],
    verifier_weight: float,
) -> Sac3Result:
    votes = dict(zip(groups, in_one_batch(vote, groups.values()), strict=True))
    scores = {name: share_differing(found) for name, found in votes.items()}
    if "sac3_m" in scores:
        q, m, qm = scores["sac3_q"], scores["sac3_m"], scores["sac3_qm"]
        scores["sac3_all"] = None
        if q is not None and m is not None and qm is not None:
            scores["sac3_all"] = q + verifier_weight * (m + qm)
    return Sac3Result(scores=scores, votes=votes)
