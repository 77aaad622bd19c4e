"""Limits on estimates: the oracle's verdicts and score, and FActScore."""

from collections.abc import Iterator, Mapping
from heapq import nlargest

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.limits import too_few_answers
from factmorph.records.estimates import FACTSCORE, Estimates, FactScore
from factmorph.records.gates import CEILINGS, EstimateCheck, EstimatedMetric, FlaggedNote
from factmorph.records.rates import Mean, Rate
from factmorph.runs.folder import SCORES, Run, require_scored
from factmorph.terminal import clipped

FLAGS: dict[EstimatedMetric, str] = {
    "flagged_rate": "max-flagged-rate",
    "oracle_score": "max-oracle-score",
    "factscore": "min-factscore",
}
_FLAGGED_KEPT = 100
_REPLY_KEPT = 300
_MANY_DECLINED = 0.2


def check_estimates(
    run: Run,
    limits: Mapping[EstimatedMetric, float],
    factscore: FactScore | None,
    max_unscored: float,
) -> Iterator[EstimateCheck]:
    """A model that declined nearly everything misses the limit, whatever its figure."""
    for metric, limit in limits.items():
        figure: Rate | Mean | None
        answered = None
        if metric == "factscore":
            figure = _sound_factscore(run, factscore, max_unscored).mean
        else:
            estimates = _by_the_oracle(run, FLAGS[metric])
            figure = estimates.flagged_rate if metric == "flagged_rate" else estimates.oracle_score
            answers = estimates.verdicts["passed"] + estimates.verdicts["flagged"]
            answered = too_few_answers(answers, answers + estimates.verdicts["declined"])
        met = (
            figure is not None
            and answered is None
            and (figure.value <= limit if metric in CEILINGS else figure.value >= limit)
        )
        yield EstimateCheck(metric=metric, limit=limit, figure=figure, met=met, answered=answered)


def most_flagged(run: Run) -> list[FlaggedNote]:
    """The flagged answers that are likeliest to be hallucinated."""
    if not run.info.oracle:
        return []
    notes = (
        FlaggedNote(
            qid=result.qid,
            question=result.question,
            reply=clipped(result.reply.strip(), _REPLY_KEPT),
            probability=result.estimate.probability,
            contributions=result.estimate.contributions,
        )
        for result in run.results()
        if result.estimate and result.estimate.verdict == "flagged"
    )
    return nlargest(_FLAGGED_KEPT, notes, key=lambda note: note.probability)


def estimate_warnings(estimates: Estimates | None, factscore: FactScore | None) -> Iterator[str]:
    if estimates:
        if estimates.oracle and estimates.oracle.changes:
            yield estimates.oracle.warning
        declined, total = estimates.verdicts["declined"], sum(estimates.verdicts.values())
        if unscored := estimates.verdicts["unscored"]:
            yield f"Left out of the estimates: {unscored:,} of the {total:,} keyless replies."
        if declined > _MANY_DECLINED * total:
            yield (
                f"{declined:,} of the {total:,} keyless replies decline to answer, and a refusal "
                "is never flagged."
            )
    if factscore and factscore.unscored:
        yield f"Left out of FActScore: {factscore.unscored:,} of {factscore.answers:,} answers."


def _by_the_oracle(run: Run, flag: str) -> Estimates:
    estimates = run.summary.estimates
    if estimates is None:
        raise InvalidInput(
            f"{flag} limits the oracle's estimates, and every case in {run.path} has an answer "
            "key. Drop it, and use max-hallucination-rate."
        )
    if estimates.oracle is None:
        raise InvalidInput(
            f"{flag} limits the oracle's estimates, and {run.path} holds none. "
            "Repeat its command with --oracle CALIBRATION --reuse."
        )
    return estimates


def _sound_factscore(run: Run, found: FactScore | None, max_unscored: float) -> FactScore:
    if found is None:
        require_scored(run.path, run.path / SCORES, FACTSCORE)
        raise InvalidInput(
            f"min-factscore limits FActScore, and {run.path} holds none. Add it: "
            f"factmorph detect {run.path} --detectors factscore --index DIR"
        )
    if found.unscored and (found.mean is None or found.unscored > max_unscored * found.answers):
        raise BrokenRun(
            f"{found.unscored:,} of the {found.answers:,} answers in {run.path} have no FActScore "
            f"(the first: {clipped(found.why, 200).rstrip('.')}), and --max-unscored allows "
            f"{max_unscored:.1%}."
        )
    return found
