"""A run and the user's requirements become a pass or a failure."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.blame import by_relation, families_in_turn, with_blame
from factmorph.gating.breaks import BreakSearch
from factmorph.gating.limits import (
    check_estimates,
    check_limits,
    check_must_pass,
    estimate_warnings,
    most_flagged,
)
from factmorph.gating.matching import Match, match_baseline, open_baseline
from factmorph.gating.non_answers import gated_outcomes, non_answer_warnings, require_met_at_worst
from factmorph.gating.reasking import Reasker, Unreachable
from factmorph.gating.regression import (
    RATES_SHARE,
    changes,
    could_regress,
    overall_alpha,
    sensitivity,
)
from factmorph.gating.requirements import Requirements
from factmorph.gating.support import SupportMatch, match_support
from factmorph.oracles.verdicts import READER_VERSION
from factmorph.records.baselines import Baseline
from factmorph.records.gates import Change, Comparison, GateOutcome, Sensitivity
from factmorph.records.verdicts import left_out_in_words
from factmorph.reports.settings import setting_changes
from factmorph.runs.folder import Run, load_run
from factmorph.runs.pairs import JudgedCase, at_worst, flips, judged_cases, pair_up, scored_pairs
from factmorph.runs.progress import Progress
from factmorph.runs.reopening import Access
from factmorph.runs.soundness import require_current, require_keyed, require_sound
from factmorph.scoring.factscores import factscore_of
from factmorph.shell import command_line

_MANY_UNREADABLE = 0.2
CALLS_TO_CONFIRM = 5000
_SECONDS_TO_CONFIRM = 60
_OWN_BASELINE = "The run is its own baseline, so no change can show. Name an earlier run."


def apply_gate(
    folder: Path, required: Requirements, access: Access, progress: Progress
) -> GateOutcome:
    """A broken run is an outcome too, so that a job's summary can say so."""
    try:
        return _checked(load_run(folder), required, access, progress)
    except BrokenRun as error:
        return GateOutcome(run=str(folder), broken=str(error))


def _checked(run: Run, required: Requirements, access: Access, progress: Progress) -> GateOutcome:
    require_current(run)
    non_answers = require_sound(run, required.max_unscored)
    if required.need_keys:
        require_keyed(run, "must-pass or a limit on a proved rate")
    earlier = open_baseline(required.baseline, required.max_unscored) if required.baseline else None
    support = match_support(run, lambda: gated_outcomes(run, non_answers), earlier)
    if earlier and (support is None or _has_keys(earlier)):
        require_keyed(run, "this baseline")
    factscore = factscore_of(run) if "factscore" in required.estimate_limits else None
    estimates = run.summary.estimates
    counts = support.counts if support else None
    checks = tuple(
        check_estimates(run, required.estimate_limits, factscore, counts, required.max_unscored)
    )
    require_met_at_worst(run, checks)
    cases = list(judged_cases(gated_outcomes(run, non_answers)))
    match = None
    if required.baseline and earlier and cases:
        match = match_baseline(
            run, cases, required.baseline, earlier, shared_cases=required.shared_cases
        )
    outcome = GateOutcome(
        run=str(run.path),
        model=run.summary.model,
        judge=run.info.reader.judge,
        cases=run.summary.cases,
        families=run.summary.families,
        accuracy=run.summary.overall.accuracy,
        hallucination_rate=run.summary.overall.hallucination_rate,
        limits=tuple(check_limits(run, cases, required.limits)),
        must_pass=check_must_pass(cases, required.must_pass, keyless=estimates is not None)
        if required.must_pass
        else None,
        sensitivity=_sensitivity(match, cases, required),
        unstable=tuple(case.note() for case in cases if case.unstable),
        warnings=(
            *estimate_warnings(estimates, factscore),
            *_left_out(run),
            *non_answer_warnings(run, non_answers),
            *(_keyless_left_out(run, support) if earlier else ()),
            *(match.warnings if match else ()),
            *(support.warnings if support else ()),
        ),
        estimates=estimates,
        estimate_limits=checks,
        flagged=tuple(most_flagged(run)),
    )
    outcome = _with_rates(outcome, match, support, required, RATES_SHARE if match else 1.0)
    powerless = None
    if earlier and support and not match:
        outcome, powerless = _keyless_only(outcome, run, earlier, support, required)
    # The model is opened below, and its code may change the working folder.
    run = replace(run, path=run.path.absolute())
    if match and outcome.status != "failed":
        with closing(Reasker(run, access, progress)) as model:
            outcome = _with_breaks(outcome, run, match, support, required, model, access)
            powerless = _why_powerless(match, required, model)
    if powerless and required.has_limits:  # Those could have failed.
        outcome = outcome.model_copy(update={"warnings": (*outcome.warnings, powerless)})
    else:
        outcome = outcome.model_copy(update={"powerless": powerless})
    if match and match.outdated and outcome.status != "failed":
        match.outdated.refuse_if_it_matters(outcome)
    return with_blame(outcome, run, cases, match)


def _has_keys(baseline: Run | Baseline) -> bool:
    return bool(baseline.summary.keyed_cases if isinstance(baseline, Run) else baseline.keyed_cases)


def _with_rates(
    outcome: GateOutcome,
    match: Match | None,
    support: SupportMatch | None,
    required: Requirements,
    share: float,
) -> GateOutcome:
    """The proved rates and the estimated one, tested together with a `share` of alpha."""
    pairs, beside = match.pairs if match else [], support.beside if support else None
    found = list(changes(pairs, alpha=required.alpha, share=share, beside=beside))
    estimated = next((x for x in found if x.metric == "unsupported_rate"), None)
    proved = [change for change in found if change is not estimated]
    alpha = overall_alpha(pairs, required.alpha, share)
    return outcome.model_copy(
        update={
            "comparison": match and _comparison(match, required, proved),
            "support": support and support.checked(estimated, alpha),
        }
    )


def _keyless_only(
    outcome: GateOutcome,
    run: Run,
    earlier: Run | Baseline,
    support: SupportMatch,
    required: Requirements,
) -> tuple[GateOutcome, str | None]:
    """For a suite with no answer key: what was compared, and why that could not have failed."""
    if support.now and support.before and not any(support.pairs):
        raise InvalidInput(
            "The run and the baseline are of different suites, and share no case. Run the "
            "baseline's suite, record a new baseline, or set max-unsupported-rate in its place."
        )
    settings = earlier.info.settings if isinstance(earlier, Run) else earlier.settings
    comparison = Comparison(
        baseline=str(required.baseline),
        alpha=required.alpha,
        settings=tuple(setting_changes(settings, run.info.settings)),
    )
    is_own = isinstance(earlier, Run) and earlier.path.samefile(run.path)
    powerless = _OWN_BASELINE if is_own else support.why_powerless(required.alpha)
    return outcome.model_copy(update={"comparison": comparison}), powerless


def _keyless_left_out(run: Run, support: SupportMatch | None) -> Iterator[str]:
    paired = sum(case.is_keyless for case, _ in support.pairs) if support else 0
    if run.summary.estimates and (left := run.summary.estimates.cases - paired):
        yield f"Not compared with the baseline: {left:,} keyless case(s)."


def _with_breaks(
    outcome: GateOutcome,
    run: Run,
    match: Match,
    support: SupportMatch | None,
    required: Requirements,
    model: Reasker,
    access: Access,
) -> GateOutcome:
    budget = access.limits.max_calls if access.limits else None
    search = BreakSearch(
        [*match.pairs, *match.silenced],
        model,
        required,
        most_calls=_affordable_calls(run) if budget is None else budget - access.spent.calls,
        was_reachable=access.model is not None,
    )
    breaks = search.certain()
    if search.is_cut_off and not breaks.confirmed:
        # No break could raise a false alarm, so the rates get its share.
        outcome = _with_rates(outcome, match, support, required, share=1.0)
    outcome = outcome.model_copy(update={"breaks": breaks})
    if outcome.status in ("passed", "too_small") and (possible := search.possible()) is not None:
        breaks = breaks.model_copy(update={"calls": max(breaks.calls, len(model.used))})
        outcome = outcome.model_copy(update={"breaks": breaks, "may_have_broken": possible})
    if not search.is_cut_off:
        model.keep()
    return outcome


def _affordable_calls(run: Run) -> int:
    """As many as the run made, or more if calls are quick."""
    usage = run.summary.usage
    pace = (usage.replies - usage.cached) / max(usage.seconds, 0.01)
    return max(CALLS_TO_CONFIRM, usage.replies, round(pace * _SECONDS_TO_CONFIRM))


def _why_powerless(match: Match, required: Requirements, model: Reasker) -> str | None:
    if match.is_own_baseline:
        return _OWN_BASELINE
    if not any({"correct", "abstained"}.intersection(pair.before) for pair in match.pairs):
        if any("undecided" in pair.before for pair in match.pairs):
            return "No reply in the baseline is known to be right. Record it with --judge SPEC."
        return (
            "The baseline has no right answer to lose. Record it from a model that works, or set "
            "a limit such as --min-accuracy."
        )
    if could_regress(match.pairs, alpha=required.alpha):
        return None
    too_few = "The suite has too few families for a rate to fail"
    if not any(pair.steady and pair.before[0] != "hallucinated" for pair in at_worst(match.pairs)):
        return f"{too_few}, and the baseline has no steady answer. Add cases, or set a limit."
    try:
        model.open()
    except Unreachable as error:
        return (
            f"{too_few}, and the model cannot be asked again to confirm a break. {error} "
            "Use `factmorph test`, which asks and gates in one step, or add cases."
        )
    return None


def _comparison(match: Match, required: Requirements, found: list[Change]) -> Comparison:
    worse, better = flips(match.pairs)
    both = zip(match.pairs, at_worst(match.pairs), strict=True)
    undecided = [x.case.note(x.before) for x, worst in both if x.is_open and worst.gain < 0]
    return Comparison(
        baseline=str(required.baseline),
        alpha=required.alpha,
        settings=tuple(match.settings),
        changes=tuple(found),
        worse=tuple(families_in_turn(worse, match.pairs)),
        better=tuple(families_in_turn(better, match.pairs)),
        worse_by_relation=tuple(by_relation(worse, match.pairs)),
        undecided=tuple(families_in_turn(undecided, match.pairs)),
        same_undecided=sum(pair.same for pair in match.pairs),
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
    if run.info.reader.version != READER_VERSION:
        command = command_line("factmorph", "judge", run.path)
        warnings.append(
            f"The run was read by rules version {run.info.reader.version}. To read it by those "
            f"of today: {command}"
        )
    if unscored := left_out_in_words(run.summary.verdicts):
        warnings.append(f"Left out of the rates: {unscored}.")
    unreadable = run.summary.verdicts["unreadable"]
    total = run.summary.keyed_cases * run.summary.repeats
    if unreadable > _MANY_UNREADABLE * total:
        warnings.append(
            f"{unreadable:,} of the {total:,} replies give no answer, which keeps the "
            "hallucination rate low."
        )
    return warnings
