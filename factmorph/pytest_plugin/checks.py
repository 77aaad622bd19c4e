"""What the fixtures hand to a test: its outcome, and the assertions on it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import pytest

from factmorph.gating.report import gate_headline, gate_text
from factmorph.records.gates import GateOutcome
from factmorph.reports.estimates import call_or_verdict, flagged_examples
from factmorph.reports.failures import FAILED, examples, explain_command, failure_text
from factmorph.runs.folder import Outcome, Run
from factmorph.terminal import printable

_EXAMPLES = 3


@dataclass(frozen=True)
class FamilyCheck:
    """One family, with every reply scored. It is true only if all of them are correct.

    A keyless reply has only an estimate, and counts as correct if the oracle passed it.
    """

    family: str
    run: Run = field(repr=False)
    outcomes: list[Outcome] = field(repr=False)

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


@dataclass(frozen=True)
class GateCheck:
    """The gate's outcome on a sound run. It is true only if the gate passed."""

    outcome: GateOutcome = field(repr=False)
    run: Run = field(repr=False)

    def assert_passed(self) -> None:
        """Fail on a regression, a missed limit or a failed must-pass case."""
        outcome = self.outcome
        if outcome.passed:
            return
        notes = outcome.must_pass.failed if outcome.must_pass else ()
        notes = notes or (outcome.comparison.worse if outcome.comparison else ())
        shown = examples(self.run, _EXAMPLES, first={note.qid for note in notes})
        if outcome.missed_estimates:
            shown += flagged_examples(self.run, _EXAMPLES)
        text = f"{gate_headline(outcome)}\n\n{gate_text(outcome)}"
        pytest.fail(described(text, self.run, shown), pytrace=False)

    def __bool__(self) -> bool:
        return self.outcome.passed


def described(opening: str, run: Run, outcomes: list[Outcome]) -> str:
    """`opening`, then each case once, with its reply, expected answer and proof."""
    cases = {case.qid: failure_text(case, result) for case, result in outcomes}
    blocks = [f"{text}\nMore:      {explain_command(run, qid)}" for qid, text in cases.items()]
    return printable("\n\n".join([opening, *blocks]))
