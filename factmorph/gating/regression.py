"""Whether paired verdicts got worse by more than noise, and how small a drop would have shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log2
from typing import NamedTuple

from factmorph.gating.confirming import ALPHA_SHARE
from factmorph.records.gates import Change, Metric, Sensitivity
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


# Accuracy alone would let refusals turn into wrong answers; the other, right answers into refusals.
_WATCHED = (_Watched("accuracy", "correct", -1), _Watched("hallucination_rate", "hallucinated", +1))


def changes(pairs: Sequence[Pair], *, alpha: float, share: float = RATES_SHARE) -> Iterator[Change]:
    """Each metric overall, then in each slice, with a `share` of alpha. No pair is empty."""
    worst = _changes(at_worst(pairs), alpha, share)
    if not any(pair.is_open for pair in pairs):
        yield from worst
        return
    for change, best in zip(worst, _changes(at_best(pairs), alpha, share), strict=True):
        regressed = change.regressed and best.regressed
        in_doubt = change.regressed != best.regressed
        yield change.model_copy(
            update={"regressed": regressed, "in_doubt": in_doubt, "at_best": best}
        )


def _changes(pairs: Sequence[Pair], alpha: float, share: float) -> Iterator[Change]:
    slices = _slices(pairs)
    overall = share * _overall_share(slices)
    yield from _tested([(None, pairs)], alpha, overall)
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
    model = FlipModel(scores.values(), alpha=alpha * RATES_SHARE * _overall_share(_slices(pairs)))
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
    return len(families) >= -log2(alpha * RATES_SHARE * _overall_share(_slices(pairs)))


def _slices(pairs: Sequence[Pair]) -> dict[str, list[Pair]]:
    slices: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        for name in pair.case.slices:
            slices[name].append(pair)
    return {name: slices[name] for name in sorted(slices) if len(slices[name]) < len(pairs)}


def _overall_share(slices: dict[str, list[Pair]]) -> float:
    return OVERALL_SHARE if slices else 1.0


def _tested(
    groups: Iterable[tuple[str | None, Sequence[Pair]]], alpha: float, share: float
) -> list[Change]:
    tests = [(name, pairs, watched) for name, pairs in groups for watched in _WATCHED]
    losses = [
        {
            family: gain * watched.worse_when
            for family, gain in family_gains(pairs, watched.label).items()
        }
        for _, pairs, watched in tests
    ]
    return [
        Change(
            metric=watched.metric,
            slice=name,
            difference=difference,
            p_value=min(p_value / share, 1.0),
            regressed=p_value / share <= alpha,
        )
        for (name, pairs, watched), p_value in zip(tests, p_values(losses), strict=True)
        if (difference := label_difference(pairs, watched.label))
    ]
