"""What a run's own open questions show, for a model that cannot be trusted with true and false."""

from factmorph.records.cases import Case, Proof, Triple
from factmorph.records.diagnoses import Diagnosis
from factmorph.records.verdicts import Label


class OpenAnswers:
    def __init__(self) -> None:
        self._asked: dict[Triple, tuple[str, set[Label]]] = {}

    def add(self, case: Case, label: Label) -> None:
        has_one_answer = not (case.unanswerable or case.asks_for_any)
        if case.proof and case.is_free_text and has_one_answer:
            self._asked.setdefault(case.proof.fact, (case.question, set()))[1].add(label)

    def diagnosis(self, case: Case) -> Diagnosis | None:
        if not (case.proof and case.is_free_text):
            return None
        facts = [step for step in case.proof.steps() if step.rule == "fact" and step.statement]
        for step in facts:
            if self._is_always(step, "hallucinated"):
                return Diagnosis(
                    cause="missing_fact",
                    explanation=f"It gets this fact wrong when asked for it: {step.statement}",
                    smallest_question=self._asked[step.fact][0],
                    facts=(step.fact,),
                )
        if len(facts) < 2 or not all(self._is_always(step, "correct") for step in facts):
            return None
        return Diagnosis(
            cause="faulty_inference",
            explanation="It gives each fact when asked for it alone, and fails to join them.",
            smallest_question=case.question,
            facts=(case.proof.fact,),
        )

    def _is_always(self, step: Proof, label: Label) -> bool:
        return step.fact in self._asked and self._asked[step.fact][1] == {label}
