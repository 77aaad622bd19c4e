"""Shrinking failures: a proof's steps are asked one at a time, each in both polarities."""

from collections.abc import Callable, Iterable, Sequence

from factmorph.oracles.diagnosis.causes import Inquiry
from factmorph.oracles.diagnosis.habits import CONTROLS, Habits, tells_true_from_false
from factmorph.oracles.diagnosis.probes import Probe
from factmorph.records.cases import Case
from factmorph.records.diagnoses import Diagnosis
from factmorph.records.verdicts import Label, Verdict

__all__ = ["Diagnoser"]

Examine = Callable[[Sequence[Case]], Sequence[Verdict]]
"""Asks the tested model some cases. A call that fails gives the verdict `error`."""

_NO_PROOF = Diagnosis(
    cause="undetermined", explanation="The case has no proof whose steps could be asked."
)
_NO_FACT = Diagnosis(
    cause="undetermined",
    explanation="The question has no answer, so there is no fact that it could have missed.",
)


class Diagnoser:
    def __init__(self, examine: Examine, verdicts: Iterable[tuple[Case, Label]]) -> None:
        """`verdicts` are those of the whole run."""
        self._examine = examine
        self._tells_apart = tells_true_from_false(verdicts)
        self._controls: dict[Probe, Verdict] = {}

    def diagnoses(self, failures: Sequence[tuple[Case, Verdict]]) -> list[Diagnosis | None]:
        """None wherever a reply that the diagnosis needs could not be had."""
        inquiries = [Inquiry(case, verdict) for case, verdict in failures]
        found = [
            None if inquiry.facts else _NO_FACT if case.unanswerable else _NO_PROOF
            for inquiry, (case, _) in zip(inquiries, failures, strict=True)
        ]
        waiting = {at: inquiry for at, inquiry in enumerate(inquiries) if inquiry.facts}
        habits = self._habits() if waiting else None
        answers: dict[Probe, Verdict] = {}
        while waiting and habits:
            wanted: dict[int, list[Probe]] = {}
            for at, inquiry in waiting.items():
                outcome = inquiry.pursue(answers, habits)
                if isinstance(outcome, Diagnosis):
                    found[at] = outcome
                else:
                    wanted[at] = outcome
            answers |= self._ask(
                p for probes in wanted.values() for p in probes if p not in answers
            )
            waiting = {at: waiting[at] for at in wanted if answers.keys() >= set(wanted[at])}
        return found

    def _habits(self) -> Habits | None:
        self._controls |= self._ask(probe for probe in CONTROLS if probe not in self._controls)
        if len(self._controls) < len(CONTROLS):
            return None
        return Habits(self._controls, tells_apart=self._tells_apart)

    def _ask(self, probes: Iterable[Probe]) -> dict[Probe, Verdict]:
        """Only the probes that got a reply."""
        distinct = list(dict.fromkeys(probes))
        verdicts = self._examine([probe.as_case() for probe in distinct]) if distinct else []
        return {p: v for p, v in zip(distinct, verdicts, strict=True) if v.label != "error"}
