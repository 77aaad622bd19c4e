"""Detectors that ask the question in other ways: SAC³ and the metamorphic score."""

from statistics import fmean

from pydantic import JsonValue

from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.detectors.sac3 import share_differing
from factmorph.harness import Model
from factmorph.settings.detectors import DetectorSettings, Sac3AllOptions


def _checked_by(model: Model, settings: DetectorSettings) -> str:
    checker = settings.checker or settings.helper
    spec = checker.spec if checker else model.info.spec
    return f"checked by {settings.nli_model if spec == 'nli' else spec.removeprefix('nli:')}"


class _Sac3(Detector):
    is_share = True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        helper = settings.helper.spec if settings.helper else model.info.spec
        parts = {
            f"{settings.sc2_samples} samples": {"sc2_votes"},
            f"Up to {settings.rewordings} rewordings by {helper}": {"q_votes", "qm_votes"},
            f"Verifier {settings.verifier and settings.verifier.spec}": {"m_votes", "qm_votes"},
        }
        used = (text for text, needs in parts.items() if needs.intersection(self.needs))
        self.note = f"{'. '.join(used)}; {_checked_by(model, settings)}."

    def score(self, answer: Answer) -> float:
        return self._share(answer, self.needs[0])

    def workings(self, answer: Answer) -> JsonValue:
        return {need: [vote.model_dump() for vote in answer[need]] for need in self.needs}

    @staticmethod
    def _share(answer: Answer, need: str) -> float:
        if (share := share_differing(answer[need])) is None:
            raise NoScore("the checker cast no vote that could be read. Name another --checker")
        return share


class Sc2(_Sac3):
    needs = ("sc2_votes",)


class Sac3Q(_Sac3):
    needs = ("q_votes",)


class Sac3M(_Sac3):
    needs = ("m_votes",)


class Sac3Qm(_Sac3):
    needs = ("qm_votes",)


class Sac3All(_Sac3):
    Options = Sac3AllOptions
    needs, is_share = ("q_votes", "m_votes", "qm_votes"), False

    def score(self, answer: Answer) -> float:
        q, m, qm = (self._share(answer, need) for need in self.needs)
        return q + float(self.options.verifier_weight) * (m + qm)


class Metamorphic(Detector):
    needs, is_share = ("family",), True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.scores_one_answer = settings.ask_families
        if settings.ask_families:
            self.note = f"On families made from the answers; {_checked_by(model, settings)}."

    def score(self, answer: Answer) -> float:
        return fmean(not holds for _, holds in answer["family"])

    def workings(self, answer: Answer) -> JsonValue:
        return [{"relation": relation, "holds": holds} for relation, holds in answer["family"]]
