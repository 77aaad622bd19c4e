"""Whether paired verdicts got worse by more than noise, and how small a drop would have shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple

from factmorph.gating.confirming import ALPHA_SHARE
from factmorph.records.gates import Change, Metric, Sensitivity
from factmorph.records.rates import Difference
from factmorph.records.verdicts import Label
from factmorph.runs.pairs import Pair, at_best, at_worst, family_gains, label_difference
from factmorph.stats.flips import p_values
from factmorph.stats.power import POWER, FamilyScore, FlipModel

RATES_SHARE = 1 - ALPHA_SHARE
OVERALL_SHARE = 0.8
"""The part of the rates' alpha that the overall tests get. The slices share the rest."""


class _Watched(NamedTuple):
    metric: Metric
    label: Label
    worse_when: int


class RateTest(NamedTuple):
    metric: Metric
    difference: Difference
    losses: Mapping[str, float]
    """By family."""


# Accuracy alone would let refusals turn into wrong answers; the other, right answers into refusals.
_WATCHED = (_Watched("accuracy", "correct", -1), _Watched("hallucination_rate", "hallucinated", +1))


def changes(
    pairs: Sequence[Pair],
    *,
    alpha: float,
    share: float = RATES_SHARE,
    beside: RateTest | None = None,
) -> Iterator[Change]:
    """Each metric overall, then in each slice, with a `share` of alpha. No pair is empty.

    `beside` is a rate that no verdict gives. It joins the overall ones, so alpha bounds them all.
    """
    worst = _changes(at_worst(pairs), alpha, share, beside)
    if not any(pair.is_open for pair in pairs):
        yield from worst
        return
    for change, best in zip(worst, _changes(at_best(pairs), alpha, share, beside), strict=True):
        if beside and change.metric == beside.metric:
            yield max(change, best, key=lambda each: each.p_value)
            continue
        regressed = change.regressed and best.regressed
        in_doubt = change.regressed != best.regressed
        yield change.model_copy(
            update={"regressed": regressed, "in_doubt": in_doubt, "at_best": best}
        )


def _changes(
    pairs: Sequence[Pair], alpha: float, share: float, beside: RateTest | None
) -> Iterator[Change]:
    slices = _slices(pairs)
    overall = share * _overall_share(slices)
    yield from _tested([(None, pairs)], alpha, overall, beside)
    if slices:
        yield from _tested(slices.items(), alpha, share - overall)


def sensitivity(pairs: Sequence[Pair], *, alpha: float, wanted: float | None) -> Sensitivity:
    scores: dict[str, FamilyScore] = defaultdict(lambda: FamilyScore(0, 0.0, 0.0))
    for pair in pairs:
        cases, right_before, right_after = scores[pair.case.family]
        before, after = pair.shares("correct")
        scores[pair.case.family] = FamilyScore(
            cases + 1, right_before + before, right_after + after
        )
    model = FlipModel(scores.values(), alpha=overall_alpha(pairs, alpha))
    smallest = model.smallest_drop()
    if wanted is None or (smallest is not None and smallest <= wanted):
        return Sensitivity(power=POWER, smallest_drop=smallest, wanted_drop=wanted)
    return Sensitivity(
        power=POWER,
        smallest_drop=smallest,
        wanted_drop=wanted,
        too_small=True,
        cases_needed=model.cases_needed(wanted),
    )


def could_regress(pairs: Sequence[Pair], *, alpha: float) -> bool:
    """Whether enough families have something to lose."""
    families = {
        pair.case.family for pair in pairs if set(pair.before) - {"hallucinated", "undecided"}
    }
    return len(families) >= -log2(overall_alpha(pairs, alpha))


def overall_alpha(pairs: Sequence[Pair], alpha: float, share: float = RATES_SHARE) -> float:
    return alpha * share * _overall_share(_slices(pairs))


def _slices(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    slices: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices:
            slices[name].append(pair)
    return {name: slices[name] for name in sorted(slices) if len(slices[name]) < len(pairs)}


def _overall_share(slices: dict[str, list[Pair]]) -> float:
    return OVERALL_SHARE if slices else 1.0


def _tested(
    groups: Iterable[tuple[str | None, Sequence[Pair]]],
    alpha: float,
    share: float,
    beside: RateTest | None = None,
) -> list[Change]:
    tests = [
        (name, test)
        for name, pairs in groups
        for watched in _WATCHED
        if (test := _test_of(pairs, watched))
    ]
    tests += [(None, beside)] if beside else []
    return [
        Change(
            metric=test.metric,
            slice=name,
            difference=test.difference,
            p_value=min(p_value / share, 1.0),
            regressed=p_value / share <= alpha,
        )
        for (name, test), p_value in zip(tests, p_values([x.losses for _, x in tests]), strict=True)
    ]


def _test_of(pairs: Sequence[Pair], watched: _Watched) -> RateTest | None:
    gains = family_gains(pairs, watched.label)
    losses = {family: gain * watched.worse_when for family, gain in gains.items()}
    difference = label_difference(pairs, watched.label)
    return RateTest(watched.metric, difference, losses) if difference else None
