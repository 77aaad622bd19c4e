"""A run's keyless replies, counted apart from every proved figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from factmorph.oracles.keyless import before_scoring
from factmorph.records.estimates import CALLS, Call, Estimates, OracleInfo, Part
from factmorph.records.results import Result
from factmorph.runs.folder import Outcome
from factmorph.stats import mean_of, rate


def with_estimates(outcomes: Iterable[Outcome], oracle: OracleInfo | None) -> Iterator[Outcome]:
    """Every keyless reply gets an estimate. One that another oracle left there goes."""
    for case, result in outcomes:
        stands = oracle and result.estimate and result.estimate.oracle == oracle.digest
        if result.verdict == "keyless" and not stands:
            result = result.model_copy(update={"estimate": before_scoring(case, result.as_reply())})
        yield case, result


class EstimateTally:
    def __init__(self) -> None:
        self._cases = 0
        self._calls: list[tuple[str, Call]] = []
        self._probabilities: list[tuple[str, float]] = []
        self._parts: dict[str, dict[Call, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, result: Result) -> None:
        self._cases += result.repeat == 0
        if estimate := result.estimate:
            self._calls.append((result.family, estimate.verdict))
            if estimate.probability is not None:
                self._probabilities.append((result.family, estimate.probability))
            for name, part in estimate.contributions.items():
                self._parts[name][estimate.verdict].append(part)

    def total(self, oracle: OracleInfo | None) -> Estimates | None:
        if not self._cases:
            return None
        counts = Counter(call for _, call in self._calls)
        flags = (
            (family, call == "flagged")
            for family, call in self._calls
            if call in ("flagged", "passed", "declined")
        )
        return Estimates(
            cases=self._cases,
            verdicts={call: counts[call] for call in CALLS},
            # With answers still to judge, the refusals alone would make the rate look low.
            flagged_rate=rate(flags) if oracle and not counts["unjudged"] else None,
            oracle_score=mean_of(self._probabilities),
            parts={
                name: Part(flagged=_mean(parts["flagged"]), passed=_mean(parts["passed"]))
                for name, parts in self._parts.items()
            },
            oracle=oracle,
        )


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
