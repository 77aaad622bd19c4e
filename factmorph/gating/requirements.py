"""What a user requires of a run, checked before any run is read or paid for."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from factmorph.gating.limits import Limit, parse_slice_limit
from factmorph.records.gates import EstimatedMetric, Metric
from factmorph.settings.jobs import Checks


class Requirements(Checks):
    baseline: Path | None = None

    @model_validator(mode="after")
    def _slice_limits_parse(self) -> Self:
        _ = self.limits
        return self

    @property
    def limits(self) -> list[Limit]:
        overall: dict[Metric, float | None] = {
            "accuracy": self.min_accuracy,
            "hallucination_rate": self.max_hallucination_rate,
            "consistency": self.min_consistency,
        }
        given = [Limit(metric, value) for metric, value in overall.items() if value is not None]
        return [*given, *map(parse_slice_limit, self.slice_limit)]

    @property
    def estimate_limits(self) -> dict[EstimatedMetric, float]:
        limits: dict[EstimatedMetric, float | None] = {
            "flagged_rate": self.max_flagged_rate,
            "oracle_score": self.max_oracle_score,
            "factscore": self.min_factscore,
            "unsupported_rate": self.max_unsupported_rate,
        }
        return {metric: value for metric, value in limits.items() if value is not None}

    @property
    def need_keys(self) -> bool:
        return bool(self.limits or self.must_pass or self.detect_drop)

    @property
    def has_limits(self) -> bool:
        return bool(self.limits or self.must_pass or self.estimate_limits)

    @property
    def empty(self) -> bool:
        """Whether any sound run would pass, however wrong its answers."""
        return not (self.baseline or self.need_keys or self.estimate_limits)
