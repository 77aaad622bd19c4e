"""A run and the user's requirements become a pass or a failure."""

from collections.abc import Callable
from pathlib import Path

from factmorph.errors import BrokenRun
from factmorph.gating.blame import with_blame
from factmorph.gating.estimated_limits import check_estimates, estimate_warnings, most_flagged
from factmorph.gating.limits import check_limits, check_must_pass
from factmorph.gating.losses import by_relation, families_in_turn
from factmorph.gating.matching import Match, match_baseline
from factmorph.gating.regression import changes, sensitivity
from factmorph.gating.requirements import Requirements
from factmorph.records.estimates import FactScore
from factmorph.records.gates import Comparison, GateOutcome, Sensitivity
from factmorph.runs.folder import Run, load_run
from factmorph.runs.pairing import JudgedCase, flips, judged_cases, pair_up, scored_pairs
from factmorph.runs.soundness import require_keyed, require_sound

_MANY_UNREADABLE = 0.2

ReadFactScore = Callable[[Run], FactScore | None]


def apply_gate(folder: Path, required: Requirements, factscore_of: ReadFactScore) -> GateOutcome:
    """A broken run is an outcome too, so that a job's summary can say so."""
    try:
        return _checked(load_run(folder), required, factscore_of)
    except BrokenRun as error:
        return GateOutcome(run=str(folder), broken=str(error))


def _checked(run: Run, required: Requirements, factscore_of: ReadFactScore) -> GateOutcome:
    require_sound(run, required.max_unscored)
    if required.need_keys:
        require_keyed(run, "a baseline, must-pass or a limit on a proved rate")
    factscore = factscore_of(run) if "factscore" in required.estimate_limits else None
    estimates = run.summary.estimates
    checks = tuple(check_estimates(run, required.estimate_limits, factscore, required.max_unscored))
    cases = list(judged_cases(run.outcomes()))
    match = None
    if required.baseline:
        match = match_baseline(
            run,
            cases,
            required.baseline,
            shared_cases=required.shared_cases,
            max_unscored=required.max_unscored,
        )
    outcome = GateOutcome(
        run=str(run.path),
        model=run.summary.model,
        cases=run.summary.cases,
        families=run.summary.families,
        accuracy=run.summary.overall.accuracy,
        hallucination_rate=run.summary.overall.hallucination_rate,
        limits=tuple(check_limits(run, required.limits)),
        must_pass=check_must_pass(cases, required.must_pass, keyless=estimates is not None)
        if required.must_pass
        else None,
        comparison=_comparison(match, required) if match else None,
        sensitivity=_sensitivity(match, cases, required),
        unstable=tuple(case.note() for case in cases if case.unstable),
        warnings=(
            *estimate_warnings(estimates, factscore),
            *_left_out(run),
            *(match.warnings if match else ()),
        ),
        estimates=estimates,
        estimate_limits=checks,
        flagged=tuple(most_flagged(run)),
    )
    return with_blame(outcome, run, cases, match.pairs if match else (), required.baseline)


def _comparison(match: Match, required: Requirements) -> Comparison:
    worse, better = flips(match.pairs)
    return Comparison(
        baseline=str(required.baseline),
        alpha=required.alpha,
        settings=tuple(match.settings),
        changes=tuple(changes(match.pairs, alpha=required.alpha)),
        worse=tuple(families_in_turn(worse, match.pairs)),
        better=tuple(families_in_turn(better, match.pairs)),
        worse_by_relation=tuple(by_relation(worse, match.pairs)),
    )


def _sensitivity(
    match: Match | None, cases: list[JudgedCase], required: Requirements
) -> Sensitivity | None:
    if match is None and required.detect_drop is None:
        return None
    pairs = match.pairs if match else scored_pairs(pair_up(cases, cases))
    return sensitivity(pairs, alpha=required.alpha, wanted=required.detect_drop)


def _left_out(run: Run) -> list[str]:
    warnings = []
    if left_out := run.info.suite.left_out:
        total = left_out + run.summary.cases
        warnings.append(f"The run asked only {run.summary.cases:,} of its suite's {total:,} cases.")
    truncated, blocked = run.summary.verdicts["truncated"], run.summary.verdicts["blocked"]
    if truncated or blocked:
        warnings.append(f"Left out of the rates: {truncated:,} truncated, {blocked:,} blocked.")
    unreadable = run.summary.verdicts["unreadable"]
    total = run.summary.keyed_cases * run.summary.repeats
    if unreadable > _MANY_UNREADABLE * total:
        warnings.append(
            f"{unreadable:,} of the {total:,} replies give no answer, which keeps the "
            "hallucination rate low. If they are empty or error messages, the model may be down."
        )
    return warnings
