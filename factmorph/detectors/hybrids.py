"""UniFact's two ways of joining a verifier and a detector."""

import math

from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.detectors.registry import find_detector
from factmorph.errors import InvalidInput
from factmorph.harness import Model
from factmorph.settings.detectors import DetectorSettings, HybridOptions

_UNDECIDED = 0.25
"""A verifier within this of 0.5 has found neither support nor contradiction."""


class _Hybrid(Detector):
    Options = HybridOptions
    is_share = True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self._verifier = self._part(self.options.hybrid_verifier)
        self._detector = self._part(self.options.hybrid_detector)
        if not self._verifier.is_share:
            raise InvalidInput(
                f"{self.options.hybrid_verifier} gives no score from 0 to 1. "
                "Name a verifier for --hybrid-verifier, such as fv_NLI_QA."
            )
        self.option_names |= self._verifier.option_names | self._detector.option_names
        self.needs = (*self._verifier.needs, *self._detector.needs)
        self.scores_one_answer = all(x.scores_one_answer for x in (self._verifier, self._detector))
        scaled = "" if self._detector.is_share else ", whose score s counts as 1 − e^−s"
        self.note = f"{self.options.hybrid_verifier} with {self.options.hybrid_detector}{scaled}."
        self.note = " ".join(filter(None, (self.note, self._verifier.note, self._detector.note)))
        self.identity = f"{self._verifier.identity} {self._detector.identity}".strip()

    def _part(self, spec: str) -> Detector:
        _, kind = find_detector(spec)
        if issubclass(kind, _Hybrid):
            raise InvalidInput(f"{spec} is a hybrid, and cannot be a part of one. Name another.")
        return kind(self.model, self.settings)

    def _doubt(self, answer: Answer) -> float:
        """A fixed scale, since one taken from the run would not serve for a single answer."""
        score = self._detector.score(answer)
        if score < 0:
            raise NoScore(f"{self.options.hybrid_detector} gave a score below 0")
        return score if self._detector.is_share else -math.expm1(-score)


class Fusion(_Hybrid):
    def score(self, answer: Answer) -> float:
        weight: float = self.options.fusion_weight
        return weight * self._verifier.score(answer) + (1 - weight) * self._doubt(answer)


class EvidenceFirst(_Hybrid):
    def score(self, answer: Answer) -> float:
        found = self._verifier.score(answer)
        return found if abs(found - 0.5) > _UNDECIDED else self._doubt(answer)
