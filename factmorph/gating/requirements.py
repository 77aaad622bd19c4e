"""What a user requires of a run, checked before any run is read or paid for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.gating.estimated_limits import FLAGS
from factmorph.gating.limits import Limit, parse_slice_limit
from factmorph.records.gates import EstimatedMetric, Metric
from factmorph.runs.soundness import check_share, unscored_allowance

ALPHA = 0.05


@dataclass(frozen=True)
class Requirements:
    baseline: Path | None
    alpha: float
    detect_drop: float | None
    shared_cases: bool
    allow_breaks: int
    limits: Sequence[Limit]
    must_pass: Sequence[str]
    max_unscored: float
    estimate_limits: Mapping[EstimatedMetric, float]

    @property
    def need_keys(self) -> bool:
        return bool(self.baseline or self.limits or self.must_pass or self.detect_drop)

    @property
    def has_limits(self) -> bool:
        return bool(self.limits or self.must_pass or self.estimate_limits)

    @property
    def empty(self) -> bool:
        """Whether any sound run would pass, however wrong its answers."""
        return not (self.need_keys or self.estimate_limits)


def requirements_of(
    *,
    baseline: StrPath | None = None,
    alpha: float = ALPHA,
    detect_drop: float | None = None,
    shared_cases: bool = False,
    allow_breaks: int = 0,
    min_accuracy: float | None = None,
    max_hallucination_rate: float | None = None,
    min_consistency: float | None = None,
    max_flagged_rate: float | None = None,
    max_oracle_score: float | None = None,
    min_factscore: float | None = None,
    slice_limit: str | Iterable[str] = (),
    must_pass: str | Iterable[str] = (),
    max_unscored: float | None = None,
) -> Requirements:
    if detect_drop is not None and not 0.001 <= detect_drop <= 1:
        raise InvalidInput(
            f"detect-drop is {detect_drop:g}. Give a share from 0.001 to 1: 0.05 is 5 points."
        )
    if allow_breaks < 0:
        raise InvalidInput(f"allow-breaks is {allow_breaks}. Give a number of facts, 0 or more.")
    overall: list[tuple[str, Metric, float | None]] = [
        ("min-accuracy", "accuracy", min_accuracy),
        ("max-hallucination-rate", "hallucination_rate", max_hallucination_rate),
        ("min-consistency", "consistency", min_consistency),
    ]
    limits = [
        Limit(metric, check_share(flag, value))
        for flag, metric, value in overall
        if value is not None
    ]
    estimated = zip(FLAGS, (max_flagged_rate, max_oracle_score, min_factscore), strict=True)
    return Requirements(
        baseline=None if baseline is None else Path(baseline),
        allow_breaks=allow_breaks,
        alpha=check_alpha(alpha),
        detect_drop=detect_drop,
        shared_cases=shared_cases,
        limits=limits + [parse_slice_limit(text) for text in _listed(slice_limit)],
        must_pass=_listed(must_pass),
        max_unscored=unscored_allowance(max_unscored),
        estimate_limits={
            metric: check_share(FLAGS[metric], value)
            for metric, value in estimated
            if value is not None
        },
    )


def check_alpha(alpha: float) -> float:
    if not 0.001 <= alpha <= 0.5:
        raise InvalidInput(f"alpha is {alpha:g}. Give a false-alarm rate from 0.001 to 0.5.")
    return alpha


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
