"""Detectors that set an answer against evidence: UniFact's fact verifiers, and FActScore."""

from pydantic import JsonValue

from factmorph.detectors.protocol import Answer, Detector, NoScore
from factmorph.files import digest_of
from factmorph.harness import Model
from factmorph.records.claims import CheckedAnswer
from factmorph.settings.detectors import NLI, DetectorSettings


class _Verifier(Detector):
    """0 is an answer that the evidence supports, 1 one that it refutes, and 0.5 neither."""

    is_share = True

    def workings(self, answer: Answer) -> JsonValue:
        return {"passages": [hit.id for hit in answer[self.needs[0]]]}


class LlmQ(_Verifier):
    needs = ("passages_q", "llm_rating_q")

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.note = f"Rated by {settings.helper.spec if settings.helper else model.info.spec}."
        self.note += _evidence_note(settings)

    def score(self, answer: Answer) -> float:
        return float(1 - answer[self.needs[1]])


class LlmQa(LlmQ):
    needs = ("passages_qa", "llm_rating_qa")


class BertQ(_Verifier):
    needs, folder = ("passages_q", "bert_rating_q"), "bert_q"

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.note = _evidence_note(settings).strip()
        if folder := getattr(settings, self.folder):
            self.identity = digest_of(*sorted(folder.glob("*.safetensors")))

    def score(self, answer: Answer) -> float:
        return float(answer[self.needs[1]])


class BertQa(BertQ):
    needs, folder = ("passages_qa", "bert_rating_qa"), "bert_qa"


class NliQ(_Verifier):
    needs = ("passages_q", "nli_finding_q")

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        self.note = f"With {settings.nli_model}.{_evidence_note(settings)}"

    def score(self, answer: Answer) -> float:
        [found] = answer[self.needs[1]].claims
        if found.label is None:
            raise NoScore(found.problem)
        # One supporting sentence outweighs any that seem to contradict.
        return float((1 - found.support) * (1 + found.contradiction) / 2)

    def workings(self, answer: Answer) -> JsonValue:
        return _claims(answer[self.needs[1]])


class NliQa(NliQ):
    needs = ("passages_qa", "nli_finding_qa")


class FactScore(Detector):
    needs, is_share = ("claims",), True

    def __init__(self, model: Model, settings: DetectorSettings) -> None:
        super().__init__(model, settings)
        labeller = settings.checker.spec if settings.checker else NLI
        name = settings.nli_model if labeller == NLI else labeller.removeprefix(f"{NLI}:")
        self.note = f"1 minus FActScore, with claims labelled by {name}.{_evidence_note(settings)}"

    def score(self, answer: Answer) -> float:
        checked: CheckedAnswer = answer["claims"]
        if checked.factscore is None:
            problems = (claim.problem for claim in checked.claims)
            raise NoScore(checked.error or next(problems, "the answer makes no claim"))
        return 1 - checked.factscore

    def workings(self, answer: Answer) -> JsonValue:
        return _claims(answer["claims"])


def _evidence_note(settings: DetectorSettings) -> str:
    return " Against the model's own contexts." if settings.use_contexts else ""


def _claims(checked: CheckedAnswer) -> JsonValue:
    return [claim.model_dump(mode="json") for claim in checked.claims]
