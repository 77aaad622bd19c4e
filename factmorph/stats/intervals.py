"""Rates, means and paired differences, with 95% intervals clustered by family."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import NormalDist

from factmorph.records.rates import Difference, Mean, Rate, Undecided
from factmorph.records.verdicts import COUNTED, Label

_Z95 = NormalDist().inv_cdf(0.975)

_Sums = Sequence[tuple[float, int]]
"""For each family, the sum over its cases and their number."""


def rate(outcomes: Iterable[tuple[str, bool]]) -> Rate | None:
    """The share of true outcomes among (family, outcome) pairs, or None if there are none."""
    counts: dict[str, tuple[int, int]] = defaultdict(lambda: (0, 0))
    for family, outcome in outcomes:
        hits, size = counts[family]
        counts[family] = (hits + outcome, size + 1)
    return rate_of_counts(counts.values())


def rate_of_counts(counts: Iterable[tuple[int, int]]) -> Rate | None:
    """The same, from each family's (hits, total).

    The interval is Wilson's, on the number of independent cases that the families are worth.
    """
    families = [(hits, size) for hits, size in counts if size]
    if not families:
        return None
    count = sum(hits for hits, _ in families)
    total = sum(size for _, size in families)
    value = count / total
    low, high = wilson(value, total / _design_effect(families, value))
    return Rate(value=value, low=low, high=high, count=count, total=total, families=len(families))


def ranged_rate(counts: Iterable[tuple[int, int, int]], *, is_bad: bool = False) -> Rate | None:
    """From each family's (hits, undecided, total). The undecided are hits only if hits are bad."""
    families = list(counts)
    least = rate_of_counts((hits, size) for hits, _, size in families)
    if not any(undecided for _, undecided, _ in families):
        return least
    most = rate_of_counts((hits + undecided, size) for hits, undecided, size in families)
    assert least and most
    undecided = Undecided(count=most.count - least.count, least=least.value, most=most.value)
    update = {"low": least.low, "high": most.high, "undecided": undecided}
    return (most if is_bad else least).model_copy(update=update)


def verdict_rate(verdicts: Iterable[tuple[str, Label]], label: Label) -> Rate | None:
    """The share of `correct` or of `hallucinated` among (family, verdict) pairs."""
    families: dict[str, list[Label]] = defaultdict(list)
    for family, verdict in verdicts:
        if verdict in COUNTED:
            families[family].append(verdict)
    counts = ((x.count(label), x.count("undecided"), len(x)) for x in families.values())
    return ranged_rate(counts, is_bad=label != "correct")


def difference(pairs: Iterable[tuple[str, float, float]]) -> Difference | None:
    """The mean change over (family, before, after) cases, or None if there are none."""
    from scipy.special import stdtrit

    changes: dict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
    sum_before = sum_after = 0.0
    for family, before, after in pairs:
        change, size = changes[family]
        changes[family] = (change + after - before, size + 1)
        sum_before += before
        sum_after += after
    if not changes:
        return None
    families = list(changes.values())
    cases = sum(size for _, size in families)
    value = round((sum_after - sum_before) / cases, 12)
    margin = 2.0
    if len(families) > 1:
        # The imagined family keeps the interval open when no answer has changed.
        spread = _spread(families, value) + _typical_size(families) ** 2 / 2
        margin = float(stdtrit(len(families) - 1, 0.975)) * sqrt(spread) / cases
    return Difference(
        before=sum_before / cases,
        after=sum_after / cases,
        value=value,
        low=max(value - margin, -1.0),
        high=min(value + margin, 1.0),
        cases=cases,
        families=len(families),
    )


def mean_of(scores: Iterable[tuple[str, float]]) -> Mean | None:
    """Of (family, score) pairs, with an interval that is clustered by family."""
    found = difference((family, 0.0, score) for family, score in scores)
    if found is None:
        return None
    return Mean(
        value=found.value,
        low=max(found.low, 0.0),
        high=found.high,
        total=found.cases,
        families=found.families,
    )


def _typical_size(families: _Sums) -> float:
    """The size of the family that a random case belongs to."""
    return sum(size**2 for _, size in families) / sum(size for _, size in families)


def _spread(families: _Sums, mean: float) -> float:
    """The variance of the sum over all families."""
    squares = sum((total - mean * size) ** 2 for total, size in families)
    return squares * len(families) / (len(families) - 1)


def _design_effect(families: _Sums, value: float) -> float:
    """How many cases it takes to learn as much as from one independent case."""
    total = sum(size for _, size in families)
    worst = _typical_size(families)
    if len(families) == 1:
        return worst
    # Near 0% and 100% the data cannot show how alike a family's cases are. Half an imagined
    # family that stands or falls whole decides there, and counts for little elsewhere.
    effect = (_spread(families, value) + worst**2 / 2) / (total * value * (1 - value) + worst / 2)
    return min(max(effect, 1.0), worst)


def wilson(value: float, cases: float) -> tuple[float, float]:
    pull = _Z95**2 / cases
    centre = (value + pull / 2) / (1 + pull)
    margin = sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return (0.0 if value == 0 else centre - margin, 1.0 if value == 1 else centre + margin)
