"""Runs of one suite put in order, with ties wherever noise explains the gap."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from factmorph.errors import BrokenRun
from factmorph.records.rankings import Entrant, HeadToHead, Ranking, Standing, Unranked
from factmorph.records.rates import Rate
from factmorph.records.verdicts import Label
from factmorph.reports.figures import (
    NO_FIGURE,
    counted,
    difference_text,
    duration,
    p_text,
    rate_text,
)
from factmorph.runs.folder import Run
from factmorph.runs.pairs import (
    JudgedCase,
    Pair,
    at_best,
    at_worst,
    counted_verdicts,
    family_gains,
    judged_cases,
    label_difference,
    pair_up,
)
from factmorph.runs.soundness import require_sound
from factmorph.stats import verdict_rate
from factmorph.stats.flips import p_values
from factmorph.terminal import columns, one_line, wrapped

_MODELS_WITH_EVERY_PAIR = 4


class _Side(NamedTuple):
    entrant: Entrant
    run: Run
    cases: list[JudgedCase]

    def rate(self, label: Label) -> Rate | None:
        return verdict_rate(((case.family, x) for case in self.cases for x in case.verdicts), label)

    def right(self) -> float:
        return sum(
            case.verdicts.count("correct") / len(counted_verdicts(case.verdicts))
            for case in self.cases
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
    unscored = {
        case.qid for side in sound for case in side.cases if not counted_verdicts(case.verdicts)
    }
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
    worst = list(map(at_worst, paired))
    p_at_worst, p_reversed = _p_values(worst)
    p_at_best, _ = _p_values(list(map(at_best, paired)))
    return [
        HeadToHead(
            ahead=ahead.entrant.letter,
            behind=behind.entrant.letter,
            accuracy=label_difference(pairs, "correct"),
            hallucination_rate=label_difference(pairs, "hallucinated"),
            p_value=p_value,
            tied=p_value > alpha,
            undecided=p_value > alpha >= min(others),
        )
        for (ahead, behind), pairs, p_value, *others in zip(
            meetings, worst, p_at_worst, p_at_best, p_reversed, strict=True
        )
    ]


def _p_values(paired: Sequence[Sequence[Pair]]) -> tuple[list[float], list[float]]:
    """For a lead and for a deficit: the order came from these same replies."""
    leads = [family_gains(pairs, "correct") for pairs in paired]
    found = p_values(leads + [{family: -gain for family, gain in x.items()} for x in leads])
    return found[: len(leads)], found[len(leads) :]


def _standing(side: _Side, pairs: Sequence[HeadToHead]) -> Standing:
    usage = side.run.summary.usage
    timed = usage.seconds > 0 and not usage.cached
    return Standing(
        **side.entrant.model_dump(),
        rank=1 + sum(pair.behind == side.entrant.letter and not pair.tied for pair in pairs),
        accuracy=side.rate("correct"),
        hallucination_rate=side.rate("hallucinated"),
        replies_per_second=usage.replies / usage.seconds if timed else None,
        median_seconds=usage.latency.median if usage.latency else None,
    )


def ranking_text(ranking: Ranking) -> str:
    entrants = sorted((*ranking.standings, *ranking.unranked), key=lambda entrant: entrant.letter)
    blocks = [
        "\n".join(
            one_line(f"{e.letter}: {e.model}" + (f" ({e.run})" if e.run else "")) for e in entrants
        )
    ]
    if ranking.standings:
        blocks += [_standings(ranking), _pairs(ranking), wrapped(_footnote(ranking))]
    blocks += [wrapped(e.why, f"{e.letter} is not ranked: ", indent="") for e in ranking.unranked]
    return "\n\n".join(filter(None, blocks))


def _standings(ranking: Ranking) -> str:
    sharing = Counter(standing.rank for standing in ranking.standings)
    rows = [
        (
            f"{standing.rank}{'=' if sharing[standing.rank] > 1 else ''}",
            standing.letter,
            rate_text(standing.accuracy),
            rate_text(standing.hallucination_rate),
            *_speed(standing),
        )
        for standing in ranking.standings
    ]
    header = ("rank", "", "accuracy", "hallucination rate", "replies/s", "median reply")
    return columns([header, *rows], align="llrrrr")


def _speed(standing: Standing) -> tuple[str, str]:
    speed, median = standing.replies_per_second, standing.median_seconds
    return (
        NO_FIGURE if speed is None else f"{speed:,.{2 if speed < 10 else 0}f}",
        "cached" if median is None else duration(median),
    )


def _pairs(ranking: Ranking) -> str:
    """Every pair of a few models. Of many, each against the leader and against the one above."""
    order = [standing.letter for standing in ranking.standings]
    rows = [
        _pair_row(pair)
        for pair in ranking.pairs
        if len(order) <= _MODELS_WITH_EVERY_PAIR
        or pair.ahead == order[0]
        or (pair.ahead, pair.behind) in pairwise(order)
    ]
    header = ("points", "accuracy", "hallucination rate", "p", "")
    return columns([header, *rows], align="lrrrl") if rows else ""


def _pair_row(pair: HeadToHead) -> tuple[str, ...]:
    return (
        f"{pair.ahead} - {pair.behind}",
        difference_text(pair.accuracy),
        difference_text(pair.hallucination_rate),
        p_text(pair.p_value),
        "undecided" if pair.undecided else "tie" if pair.tied else f"{pair.ahead} is better",
    )


def _footnote(ranking: Ranking) -> str:
    families = counted(ranking.families, "family", "families")
    text = f"On {counted(ranking.cases, 'case')} in {families}, with 95% intervals."
    if ranking.left_out:
        text += f" Left out for all: {ranking.left_out:,} truncated or blocked for some model."
    if ranking.pairs:
        text += (
            " p is for accuracy, two-sided and adjusted for all pairs. Above "
            f"{ranking.alpha:g} is a tie: these cases cannot tell the two apart."
        )
    if any(standing.accuracy.undecided for standing in ranking.standings):
        text += (
            " Undecided replies leave a range open. Each lead is the least that they allow, and "
            "--judge SPEC settles them."
        )
    return text
