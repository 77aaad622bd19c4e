"""A ranking of models for a terminal."""

from collections import Counter
from itertools import pairwise

from factmorph.records.rankings import HeadToHead, Ranking, Standing
from factmorph.reports.figures import (
    NO_FIGURE,
    counted,
    difference_text,
    duration,
    p_text,
    rate_text,
)
from factmorph.terminal import columns, one_line, wrapped

_MODELS_WITH_EVERY_PAIR = 4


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
        "tie" if pair.tied else f"{pair.ahead} is better",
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
    return text
