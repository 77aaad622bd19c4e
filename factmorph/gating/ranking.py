"""Runs of one suite put in order, with ties wherever noise explains the gap."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from factmorph.errors import BrokenRun
from factmorph.records.rankings import Entrant, HeadToHead, Ranking, Standing, Unranked
from factmorph.records.verdicts import Label
from factmorph.runs.folder import Run
from factmorph.runs.pairing import (
    JudgedCase,
    family_gains,
    judged_cases,
    label_difference,
    pair_up,
    scored,
)
from factmorph.runs.soundness import require_sound
from factmorph.stats import rate
from factmorph.stats.flips import p_values


class _Side(NamedTuple):
    entrant: Entrant
    run: Run
    cases: list[JudgedCase]

    def hits(self, label: Label) -> list[tuple[str, bool]]:
        return [(case.family, got == label) for case in self.cases for got in scored(case.verdicts)]

    def right(self) -> float:
        return sum(
            case.verdicts.count("correct") / len(scored(case.verdicts)) for case in self.cases
        )


def rank(
    runs: Mapping[Entrant, Run], refused: Sequence[Unranked], *, alpha: float, max_unscored: float
) -> Ranking:
    """A broken run is listed apart, so that an outage never reads as last place."""
    sound, unranked = [], list(refused)
    for entrant, run in runs.items():
        try:
            require_sound(run, max_unscored, kept=entrant.run is not None)
            sound.append(_Side(entrant, run, list(judged_cases(run.outcomes()))))
        except BrokenRun as error:
            unranked.append(Unranked(**entrant.model_dump(), why=str(error)))
    unscored = {case.qid for side in sound for case in side.cases if not scored(case.verdicts)}
    sides = [
        side._replace(cases=[case for case in side.cases if case.qid not in unscored])
        for side in sound
    ]
    if sides and not sides[0].cases:
        raise BrokenRun("No case was scored for every model. Raise --max-tokens.")
    sides.sort(key=_Side.right, reverse=True)
    pairs = _head_to_heads(sides, alpha)
    shared = sides[0].cases if sides else []
    return Ranking(
        alpha=alpha,
        cases=len(shared),
        families=len({case.family for case in shared}),
        left_out=len(unscored),
        standings=tuple(_standing(side, pairs) for side in sides),
        pairs=tuple(pairs),
        unranked=tuple(unranked),
    )


def _head_to_heads(sides: Sequence[_Side], alpha: float) -> list[HeadToHead]:
    meetings = list(combinations(sides, 2))
    paired = [pair_up(behind.cases, ahead.cases) for ahead, behind in meetings]
    leads = [family_gains(pairs, "correct") for pairs in paired]
    # The order came from these same replies, so each pair is tested in both directions.
    deficits = [{family: -gain for family, gain in lead.items()} for lead in leads]
    return [
        HeadToHead(
            ahead=ahead.entrant.letter,
            behind=behind.entrant.letter,
            accuracy=label_difference(pairs, "correct"),
            hallucination_rate=label_difference(pairs, "hallucinated"),
            p_value=p_value,
            tied=p_value > alpha,
        )
        for (ahead, behind), pairs, p_value in zip(
            meetings, paired, p_values(leads + deficits), strict=False
        )
    ]


def _standing(side: _Side, pairs: Sequence[HeadToHead]) -> Standing:
    usage = side.run.summary.usage
    timed = usage.seconds > 0 and not usage.cached
    return Standing(
        **side.entrant.model_dump(),
        rank=1 + sum(pair.behind == side.entrant.letter and not pair.tied for pair in pairs),
        accuracy=rate(side.hits("correct")),
        hallucination_rate=rate(side.hits("hallucinated")),
        replies_per_second=usage.replies / usage.seconds if timed else None,
        median_seconds=usage.latency.median if usage.latency else None,
    )
