"""The work behind the two fixtures.

All that says nothing about the model, such as an outage, is raised as a `FactmorphError`. It then
counts as an error, never as a failure or a pass.
"""

from functools import partial
from pathlib import Path

import pytest

from factmorph.api import gating
from factmorph.errors import BrokenRun, FactmorphError, InvalidInput
from factmorph.gating.outdated import OutdatedBaseline
from factmorph.gating.report import gate_headline, gate_text
from factmorph.gating.requirements import Requirements
from factmorph.pytest_plugin.asking import Batch, batch_of
from factmorph.pytest_plugin.checks import FamilyCheck, GateCheck, described
from factmorph.pytest_plugin.marker import Marked, settings_of
from factmorph.records.estimates import FACTSCORE
from factmorph.records.gates import GateOutcome
from factmorph.records.verdicts import COUNTED
from factmorph.reports.estimates import call_or_verdict
from factmorph.reports.figures import rate_text
from factmorph.runs.folder import Outcome, Run, load_run
from factmorph.settings.asking import ModelSpec
from factmorph.terminal import one_line

_SETTLED = {*COUNTED, "flagged", "passed", "declined"}
_NAME_A_JUDGE = 'Under pytest, name a judge with judge="SPEC" in the marker or in [tool.factmorph].'


def family_check(
    test: pytest.Item, family: str, model: ModelSpec | None, temporary: pytest.TempPathFactory
) -> FamilyCheck:
    settings, batch = settings_of(test, model), batch_of(test, temporary)
    return FamilyCheck(family, partial(_ask_family, test, family, settings, batch))


def _ask_family(
    test: pytest.Item, family: str, settings: Marked, batch: Batch
) -> tuple[Run, list[Outcome]]:
    run, outcomes = batch.run(settings), batch.outcomes(settings, family)
    found = batch.non_answers(settings)
    if found and (silent := [outcome for outcome in outcomes if found.holds(outcome[1])]):
        headline = f"{found.described('the run')} This is neither a pass nor a wrong answer."
        raise BrokenRun(described(headline, run, silent[:1]))
    if unscored := [outcome for outcome in outcomes if call_or_verdict(outcome[1]) not in _SETTLED]:
        headline = (
            f"{len(unscored)} of {len(outcomes)} replies could not be scored "
            f"({call_or_verdict(unscored[0][1])}). This is neither a pass nor a wrong answer."
        )
        if unscored[0][1].estimate and run.summary.stopped:
            headline += f" {run.summary.stopped}"
        raise BrokenRun(described(headline, run, unscored[:1]))
    undecided = [outcome for outcome in outcomes if outcome[1].is_undecided]
    # Beside a wrong answer they change nothing: every assertion fails.
    if undecided and not any(result.verdict == "hallucinated" for _, result in outcomes):
        headline = (
            f"{len(undecided)} of {len(outcomes)} replies are undecided. This is neither a pass "
            f"nor a wrong answer. {_NAME_A_JUDGE}"
        )
        raise FactmorphError(described(headline, run, undecided[:1]))
    if run.summary.complete:
        _note(test, _figures(run))
    return run, outcomes


def _figures(run: Run) -> str:
    summary, oracle = run.summary, run.info.oracle
    figures = [f"accuracy {rate_text(summary.overall.accuracy)}"] if summary.keyed_cases else []
    if summary.estimates:
        flagged = rate_text(summary.estimates.flagged_rate)
        figures.append(f"keyless replies flagged {flagged}, an estimate")
    if summary.support and (rate := summary.support.unsupported_rate):
        figures.append(f"replies with unsupported claims {rate_text(rate)}, an estimate")
    lines = f"{summary.model}: {', '.join(figures)}, in {run.path}", oracle and oracle.warning
    return "\n".join(one_line(line) for line in lines if line)


def gate_check(
    test: pytest.Item, model: ModelSpec | None, temporary: pytest.TempPathFactory
) -> GateCheck:
    settings = settings_of(test, model)
    required = Requirements(**settings.checks())
    updating = test.config.getoption("factmorph_update_baseline")
    _check_before_asking(test, required, updating=updating)
    _check_estimates_will_come(settings, required)
    return GateCheck(partial(_ask_and_gate, test, settings, batch_of(test, temporary).folder))


def _ask_and_gate(test: pytest.Item, settings: Marked, folder: Path) -> tuple[Run, GateOutcome]:
    checks = settings.checks()
    updating = test.config.getoption("factmorph_update_baseline") and "baseline" in checks
    try:
        outcome = gating.test(
            settings.suite,
            output=folder,
            update_baseline=updating,
            **settings.run_arguments(),
            **checks,
        )
    except OutdatedBaseline as error:
        raise OutdatedBaseline(error.why, "pytest --factmorph-update-baseline") from None
    if outcome.recorded:
        _note(test, one_line(f"Wrote the baseline {outcome.recorded.path}"))
    if outcome.status not in ("passed", "failed"):
        advice = f" {_NAME_A_JUDGE}" if outcome.needs_a_judge else ""
        raise FactmorphError(gate_headline(outcome) + advice)
    if outcome.passed and not outcome.recorded:
        _note(test, f"{one_line(test.nodeid)}\n{gate_text(outcome)}\n")
    return load_run(folder), outcome


def _check_estimates_will_come(settings: Marked, required: Requirements) -> None:
    if settings.values.get("oracle"):
        return
    for metric in required.estimate_limits:
        if metric in ("flagged_rate", "oracle_score"):
            raise InvalidInput(f"max_{metric} needs a calibration. Name it with oracle=.")
        if metric == FACTSCORE and not settings.detectors:
            raise InvalidInput(
                'min_factscore needs detectors="factscore" and index= or use_contexts=True.'
            )


def _check_before_asking(test: pytest.Item, required: Requirements, *, updating: bool) -> None:
    if required.empty:
        raise InvalidInput(
            "The gate has nothing to check. Give the marker baseline= or a limit such as "
            "min_accuracy=, or set one in [tool.factmorph]."
        )
    path = required.baseline
    if path is None:
        return
    if updating:
        for other in test.session.items:
            gated = other is not test and "factmorph_gate" in getattr(other, "fixturenames", ())
            theirs = settings_of(other).values.get("baseline") if gated else None
            if theirs and theirs.resolve() == path.resolve():
                raise InvalidInput(
                    f"{test.name} and {other.name} would both write {path}. "
                    "Select one of them, or give each its own baseline."
                )
    elif not path.exists():
        raise InvalidInput(
            f"The baseline {path} does not exist. Write it with: pytest --factmorph-update-baseline"
        )


def _note(test: pytest.Item, text: str) -> None:
    """A report's sections reach xdist's controller, which prints the summary."""
    test.add_report_section("call", "factmorph", text)
