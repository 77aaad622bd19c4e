"""Shrinking failures: a proof's steps are asked one at a time, each in both polarities."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from string import ascii_uppercase

from factmorph.oracles.diagnosis.open_answers import OpenAnswers
from factmorph.oracles.diagnosis.probes import (
    CONTROLS,
    Answers,
    Habits,
    Probe,
    StepCheck,
    check_step,
    next_probes,
    tells_true_from_false,
)
from factmorph.records.cases import Case, Proof
from factmorph.records.diagnoses import Cause, Diagnosis
from factmorph.records.verdicts import Label, Verdict

__all__ = ["Diagnoser", "refutation_of"]

AskCases = Callable[[Sequence[Case]], Sequence[Verdict]]
"""Asks the tested model some cases. A call that fails gives the verdict `error`."""

_NO_PROOF = Diagnosis(
    cause="undetermined", explanation="The case has no proof whose steps could be asked."
)
_NO_FACT = Diagnosis(
    cause="undetermined",
    explanation="The question has no answer, so there is no fact that it could have missed.",
)


class Diagnoser:
    def __init__(self, ask_cases: AskCases, verdicts: Iterable[tuple[Case, Label]]) -> None:
        """`verdicts` are those of the whole run."""
        self._ask_cases = ask_cases
        self._open_answers = OpenAnswers()
        self._tells_apart = tells_true_from_false(self._noting(verdicts))
        self._controls: dict[Probe, Verdict] = {}

    def diagnoses(self, failures: Sequence[tuple[Case, Verdict]]) -> list[Diagnosis | None]:
        """None wherever a reply that the diagnosis needs could not be had."""
        failed = [_FailedCase(case, verdict) for case, verdict in failures]
        found = [
            None if failure.facts else _NO_FACT if case.unanswerable else _NO_PROOF
            for failure, (case, _) in zip(failed, failures, strict=True)
        ]
        waiting = {at: failure for at, failure in enumerate(failed) if failure.facts}
        habits = self._habits() if waiting else None
        answers: dict[Probe, Verdict] = {}
        while waiting and habits:
            wanted: dict[int, list[Probe]] = {}
            for at, failure in waiting.items():
                outcome = failure.diagnosis_or_probes(answers, habits)
                if isinstance(outcome, Diagnosis):
                    found[at] = self._settled(outcome, *failures[at])
                else:
                    wanted[at] = outcome
            answers |= self._ask(
                p for probes in wanted.values() for p in probes if p not in answers
            )
            waiting = {at: waiting[at] for at in wanted if answers.keys() >= set(wanted[at])}
        return found

    def _noting(self, verdicts: Iterable[tuple[Case, Label]]) -> Iterator[tuple[Case, Label]]:
        for case, label in verdicts:
            self._open_answers.add(case, label)
            yield case, label

    def _settled(self, probed: Diagnosis, case: Case, verdict: Verdict) -> Diagnosis:
        is_open = probed.cause in ("bias", "undetermined") and verdict.label == "hallucinated"
        found = self._open_answers.diagnosis(case) if is_open else None
        return found.model_copy(update={"probes": probed.probes}) if found else probed

    def _habits(self) -> Habits | None:
        self._controls |= self._ask(probe for probe in CONTROLS if probe not in self._controls)
        if len(self._controls) < len(CONTROLS):
            return None
        return Habits(self._controls, tells_apart=self._tells_apart)

    def _ask(self, probes: Iterable[Probe]) -> dict[Probe, Verdict]:
        """Only the probes that got a reply."""
        distinct = list(dict.fromkeys(probes))
        verdicts = self._ask_cases([probe.as_case() for probe in distinct]) if distinct else []
        return {p: v for p, v in zip(distinct, verdicts, strict=True) if v.label != "error"}


class _FailedCase:
    """One failure. The recorded facts are asked first, and what follows from them only if known."""

    def __init__(self, case: Case, verdict: Verdict) -> None:
        self._case, self._verdict = case, verdict
        steps = _distinct_steps(filter(None, (case.proof, refutation_of(case, verdict.read))))
        self.facts = [step for step in steps if step.rule == "fact"]
        self._inferences = [step for step in steps if step.rule != "fact"]

    def diagnosis_or_probes(self, answers: Answers, habits: Habits) -> Diagnosis | list[Probe]:
        checks = [check_step(step, answers, habits) for step in self.facts]
        if all(check.knowledge == "known" for check in checks):
            checks += (check_step(step, answers, habits) for step in self._inferences)
        if wanted := next_probes(checks):
            return wanted
        missed = [check for check in checks if check.knowledge == "missed"]
        unclear = [check for check in checks if check.knowledge == "unclear"]
        cause: Cause
        if missed and missed[0].step.rule == "fact":
            cause, explanation = "missing_fact", _lacks(missed, answers)
        elif missed:
            missed = missed[:1]
            cause, explanation = "faulty_inference", _fails(missed[0], answers)
        elif unclear:
            cause, explanation = self._why_unclear(unclear[0], answers, habits)
        else:
            cause, explanation = "wording", self._knows_all()
        asked = [probe for check in checks for probe in check.asked]
        wrong = (probe for probe in asked if answers[probe].label == "hallucinated")
        smallest = missed[0].misses[0] if missed else next(wrong, None) if unclear else None
        return Diagnosis(
            cause=cause,
            explanation=explanation,
            smallest_question=smallest.question if smallest else self._case.question,
            facts=tuple(check.step.fact for check in missed),
            probes=tuple(probe.as_record(answers[probe]) for probe in asked),
        )

    def _why_unclear(self, check: StepCheck, answers: Answers, habits: Habits) -> tuple[Cause, str]:
        if not any(answers[p].label in ("correct", "hallucinated") for p in check.asked):
            return "undetermined", f"No answer could be read when it was asked: {_said(check)}"
        if control := habits.behind(self._case, self._verdict.label):
            return "bias", f"Its answers do not follow from the question: {_calls(control)}"
        hidden = f"Its answers do not show whether it knows: {_said(check)}"
        control = habits.example()
        return "undetermined", f"{hidden} After all, {_calls(control)}" if control else hidden

    def _knows_all(self) -> str:
        known = "the facts and what follows from them" if self._inferences else "the fact"
        if self._verdict.label == "unreadable":
            return f"It knows {known}, but gave no readable answer to this question."
        return f"It knows {known} when asked plainly, but fails the question as it is put here."


def refutation_of(case: Case, picked: str | None) -> Proof | None:
    """Why the option with this letter is wrong, if the case holds a proof of that."""
    wrong = [letter for letter in ascii_uppercase[: len(case.options)] if letter != case.answer]
    if picked not in wrong or len(case.refutations) != len(wrong):
        return None
    return case.refutations[wrong.index(picked)]


def _distinct_steps(proofs: Iterable[Proof]) -> list[Proof]:
    """Premises come first. A step that only repeats one in the same words is no inference."""
    steps: dict[str, Proof] = {}
    for step in (step for proof in proofs for step in proof.steps()):
        if step.statement and step.denial:
            steps.setdefault(step.statement, step)
    return list(steps.values())


def _lacks(missed: list[StepCheck], answers: Answers) -> str:
    if len(missed) > 1:
        return f"It lacks these facts: {' '.join(map(_said, missed))}"
    return f"It lacks this fact: {_said(missed[0])} {_manner(missed[0], answers)}"


def _fails(check: StepCheck, answers: Answers) -> str:
    inference = f"{_said(check)} {_manner(check, answers)}"
    return f"It knows the facts, but fails the inference: {inference}"


def _manner(check: StepCheck, answers: Answers) -> str:
    if all(answers[probe].label == "abstained" for probe in check.misses):
        return "It says that it does not know."
    if all(answers[probe].label == "hallucinated" for probe in check.asked):
        return "It holds the opposite."
    return "Its answers about it contradict each other."


def _calls(control: Probe) -> str:
    return f'it calls "{control.sentence.rstrip(".")}" {str(not control.true).lower()}.'


def _said(check: StepCheck) -> str:
    return check.step.statement
