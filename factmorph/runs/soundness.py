"""Whether a run says enough about the model to be gated on, ranked or kept as a baseline."""

from collections import Counter
from collections.abc import Mapping

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.records.baselines import Baseline
from factmorph.records.verdicts import UNSCORED, VERDICTS, Label, left_out_in_words
from factmorph.runs.folder import SUPERSEDED, Run, why_unfinished
from factmorph.runs.outages import NonAnswers, find_non_answers
from factmorph.terminal import clipped


def require_sound(run: Run, max_unscored: float, *, kept: bool = True) -> NonAnswers | None:
    """Raise `BrokenRun` for a shard, an outage, or too many unscored replies.

    The message names a run that is `kept`, and says that it resumes. Non-answers within the
    allowance are returned.
    """
    name = str(run.path) if kept else "the run"
    if shard := run.info.suite.shard:
        raise BrokenRun(
            f"{run.path} holds only shard {shard} of a run. Join the shards with `factmorph merge`."
        )
    if not run.summary.complete:
        cause = clipped(why_unfinished(run), 300).rstrip(".")
        verdicts = run.summary.verdicts
        advice = " The command that started the run will resume it." if kept else ""
        if not verdicts["error"]:
            raise BrokenRun(f"Work on {name} stopped early ({cause}).{advice}")
        raise BrokenRun(
            f"{verdicts['error']:,} of the {sum(verdicts.values()):,} replies in {name} are "
            f"missing ({cause}).{advice}"
        )
    if run.summary.keyed_cases:
        _require_scored(name, run.summary.verdicts, max_unscored)
    found = non_answers_in(run, max_unscored)
    if found and found.is_outage:
        raise BrokenRun(
            f"{found.described(name)} Mend the cause and ask again, or allow more with "
            "--max-unscored."
        )
    if why := too_few_estimates(run, max_unscored, name):
        raise BrokenRun(f"{why} Put that right, or allow more with --max-unscored.")
    return found


def require_current(run: Run) -> None:
    if (run.path / SUPERSEDED).exists():
        raise BrokenRun(
            f"A command that was to replace {run.path} failed, so its replies say nothing of "
            "the model as it is now. Repeat that command, or add --reuse to it to accept them."
        )


def non_answers_in(run: Run, max_unscored: float) -> NonAnswers | None:
    if run.summary.accuracy == 1 and not run.summary.estimates:
        return None
    return find_non_answers(run.results(), run.outcomes, max_unscored)


def too_few_estimates(run: Run, max_unscored: float, name: str = "the run") -> str:
    """Why, if so. They are counted apart, so that neither kind of case can dilute the other."""
    calls = run.summary.estimates.verdicts if run.summary.estimates else {}
    unscored, total = calls.get("unscored", 0), sum(calls.values())
    if not unscored or (unscored / total <= max_unscored and unscored < total):
        return ""
    estimates = (result.estimate for result in run.results() if result.estimate)
    first = next(estimate.why for estimate in estimates if estimate.verdict == "unscored")
    return (
        f"{unscored:,} of the {total:,} keyless replies in {name} could not be scored, and no "
        f"estimate counts them (the first: {clipped(first, 200).rstrip('.')})."
    )


def require_keyed(run: Run, needed_for: str) -> None:
    if not run.summary.keyed_cases:
        raise InvalidInput(
            f"No case in {run.path} has an answer key, which {needed_for} needs. Its estimates can "
            "be gated with max-unsupported-rate, max-flagged-rate, max-oracle-score or "
            "min-factscore. If the model returns contexts, a baseline holds the first of those."
        )


def require_sound_baseline(name: str, baseline: Baseline, max_unscored: float) -> None:
    verdicts = Counter(verdict for case in baseline.keyed_cases for verdict in case.verdicts)
    if verdicts["error"]:
        raise BrokenRun(f"The baseline {name} holds errors. Save it again from a complete run.")
    if verdicts:
        _require_scored(f"the baseline {name}", verdicts, max_unscored)


def _require_scored(name: str, verdicts: Mapping[Label, int], max_unscored: float) -> None:
    share = sum(verdicts[label] for label in UNSCORED) / sum(verdicts[label] for label in VERDICTS)
    if share <= max_unscored and share < 1:
        return
    commonest = max(UNSCORED, key=verdicts.__getitem__)
    fix = VERDICTS[commonest].remedy or "See why with `factmorph report`"
    allowance = (
        f", and {max_unscored:.1%} are allowed. {fix}, or allow more with --max-unscored."
        if share < 1
        else f". {fix}."
    )
    raise BrokenRun(
        f"{share:.1%} of the replies in {name} could not be scored "
        f"({left_out_in_words(verdicts)}){allowance}"
    )
