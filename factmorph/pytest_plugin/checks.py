"""What the fixtures hand to a test: its outcome, and the assertions on it."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import ClassVar, Generic, TypeVar

import pytest

from factmorph.errors import FactmorphError
from factmorph.gating.conclusion import claims_are_at_fault
from factmorph.gating.report import gate_text
from factmorph.records.gates import GateOutcome
from factmorph.records.verdicts import FAILED
from factmorph.reports.estimates import call_or_verdict, flagged_examples
from factmorph.reports.failures import examples, explain_command, failure_text
from factmorph.runs.folder import Outcome, Run
from factmorph.terminal import printable

_EXAMPLES = 3

Found = TypeVar("Found")


class _Check(Generic[Found]):
    """The model is asked at the test's first look, so what the test has patched by then holds."""

    _ASSERTION: ClassVar[str]

    def __init__(self, find: Callable[[], tuple[Run, Found]]) -> None:
        self._find = find
        self._found: tuple[Run, Found] | None = None
        self._error = ""

    @property
    def run(self) -> Run:
        return self._look()[0]

    def problem(self, *, passed: bool) -> str:
        """Why the test is an error, whatever it made of that itself."""
        if passed and not (self._found or self._error):
            return (
                "The test never looked at its factmorph fixture, so nothing was asked or checked. "
                f"Call {self._ASSERTION}."
            )
        return self._error

    def _look(self) -> tuple[Run, Found]:
        if self._found is None and not self._error:
            try:
                self._found = self._find()
            except FactmorphError as error:
                self._error = printable(str(error))
        if self._found is None:
            pytest.fail(self._error, pytrace=False)
        return self._found


class FamilyCheck(_Check[list[Outcome]]):
    """One family, with every reply scored. It is true only if all of them are correct.

    A keyless reply has only an estimate, and counts as correct if the oracle passed it.
    """

    _ASSERTION = "factmorph_family.assert_correct()"

    def __init__(self, family: str, find: Callable[[], tuple[Run, list[Outcome]]]) -> None:
        super().__init__(find)
        self.family = family

    @property
    def outcomes(self) -> list[Outcome]:
        return self._look()[1]

    def assert_correct(self) -> None:
        """Fail unless every reply is correct."""
        self._refuse({*FAILED, "flagged", "declined"}, "not correct")

    def assert_no_hallucination(self) -> None:
        """Fail on a wrong or flagged answer. A model that declines to answer passes."""
        self._refuse({"hallucinated", "flagged"}, "hallucinated")

    def __bool__(self) -> bool:
        return all(call_or_verdict(result) in ("correct", "passed") for _, result in self.outcomes)

    def _refuse(self, labels: Collection[str], in_words: str) -> None:
        failed = [outcome for outcome in self.outcomes if call_or_verdict(outcome[1]) in labels]
        if not failed:
            return
        words = {
            "flagged": "flagged by the oracle (an estimate, not a proof)",
            "declined": "declined",
        }
        counts = Counter(words.get(call_or_verdict(result), in_words) for _, result in failed)
        total = len(self.outcomes)
        lines = ["; ".join(f"{n} of {total} replies {what}" for what, n in counts.items())]
        if (oracle := self.run.info.oracle) and any(result.is_flagged for _, result in failed):
            lines.append(oracle.warning)
        pytest.fail(described("\n".join(lines).strip(), self.run, failed), pytrace=False)


class GateCheck(_Check[GateOutcome]):
    """The gate's outcome on a sound run. It is true only if the gate passed."""

    _ASSERTION = "factmorph_gate.assert_passed()"

    @property
    def outcome(self) -> GateOutcome:
        return self._look()[1]

    def assert_passed(self) -> None:
        """Fail on a broken fact, a regression, a missed limit or a failed must-pass case."""
        outcome = self.outcome
        if outcome.passed:
            return
        notes = outcome.must_pass.failed if outcome.must_pass else ()
        notes = notes or tuple(fact.case for fact in outcome.broken_facts)
        notes = notes or (outcome.comparison.worse if outcome.comparison else ())
        shown = examples(self.run, _EXAMPLES, first={note.qid for note in notes})
        if outcome.support and claims_are_at_fault(outcome):
            first = outcome.support.claims[0].qid
            shown += [x for x in self.run.outcomes() if x[0].qid == first and x[1].is_unsupported]
        if outcome.missed_estimates:
            shown += flagged_examples(self.run, _EXAMPLES)
        pytest.fail(described(gate_text(outcome, for_pytest=True), self.run, shown), pytrace=False)

    def __bool__(self) -> bool:
        return self.outcome.passed


def described(opening: str, run: Run, outcomes: list[Outcome]) -> str:
    """`opening`, then each case once, with its reply, expected answer and proof."""
    cases = {case.qid: failure_text(case, result) for case, result in outcomes}
    blocks = [f"{text}\nMore:      {explain_command(run, qid)}" for qid, text in cases.items()]
    return printable("\n\n".join([opening, *blocks]))
