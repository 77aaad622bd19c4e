"""Detectors that read the model's own probabilities."""

import math
from statistics import fmean

from factmorph.detectors.needs import TOP_LOGPROBS, shows_inside
from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.harness import Model
from factmorph.settings.detectors import DetectorSettings

_RAW = "From the probabilities before temperature and top-p."


def losses(answer: Answer) -> list[float]:
    return [-token.logprob for token in answer["tokens"]]


class Lnpp(Detector):
    needs, note = ("tokens",), _RAW

    def score(self, answer: Answer) -> float:
        return fmean(losses(answer))


class SequenceProbability(Detector):
    needs = ("tokens",)

    def score(self, answer: Answer) -> float:
        return sum(losses(answer))


class MinTokenProbability(Detector):
    needs, is_share = ("tokens",), True

    def score(self, answer: Answer) -> float:
        return -math.expm1(-max(losses(answer)))


class Lnpe(Detector):
    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self._whole = shows_inside(model)
        self.needs = ("trace",) if self._whole else ("tokens",)
        self.identity = "all tokens" if self._whole else "top tokens"
        self.note = _RAW if self._whole else f"From the top {TOP_LOGPROBS} tokens at most."

    def score(self, answer: Answer) -> float:
        if self._whole:
            return float(answer["trace"].entropies.mean())
        if not all(token.top for token in answer["tokens"]):
            raise NoScore("the server sent no alternatives to the answer's tokens")
        return fmean(-sum(math.exp(x) * x for _, x in token.top) for token in answer["tokens"])


class PTrue(Detector):
    needs, is_share = ("self_check",), True
    note = f"Read at the start of the reply, among the top {TOP_LOGPROBS} tokens."

    def score(self, answer: Answer) -> float:
        true, false = answer["self_check"]
        return float(false / (true + false))
