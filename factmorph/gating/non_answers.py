"""What a gate makes of replies that answer nothing, such as empty ones and error messages.

A model can be asked again, so its short outage counts in no rate. A log cannot, and leaving a reply
out of it might hide a wrong one, so there it counts at its worst.
"""

from collections.abc import Iterable, Iterator

from factmorph.errors import BrokenRun
from factmorph.gating.limits import FLAGS
from factmorph.records.gates import CEILINGS, EstimateCheck
from factmorph.records.results import Result
from factmorph.records.support import ReplySupport
from factmorph.records.verdicts import COUNTED
from factmorph.reports.figures import counted
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.outages import NonAnswers
from factmorph.runs.support import support_of


def gated_outcomes(run: Run, found: NonAnswers | None) -> Iterator[Outcome]:
    for case, result in run.outcomes():
        if run.info.settings.is_logged and _is_one(result, found):
            yield case, _at_its_worst(result, run)
        elif found and result.verdict in COUNTED and found.holds(result):
            yield case, result.model_copy(update={"verdict": "blocked"})
        else:
            yield case, result


def non_answer_warnings(run: Run, found: NonAnswers | None) -> Iterator[str]:
    if run.info.settings.is_logged:
        if count := sum(_is_one(result, found) for result in run.results()):
            replies = counted(count, "logged reply", "logged replies")
            yield f"Counted as wrong: {replies} with no answer, such as an empty one or an error."
    elif found:
        yield f"Left out of the tests: {found.described('the run')}"


def require_met_at_worst(run: Run, checks: Iterable[EstimateCheck]) -> None:
    """The estimates that are stored with a log's run have left out its empty replies."""
    stored = [x for x in checks if x.met and x.metric != "unsupported_rate"]
    if not (stored and run.info.settings.is_logged):
        return
    blank = [result for result in run.results() if _is_one(result, None)]
    for check in stored:
        assert check.figure
        count = sum(check.metric == "factscore" or x.verdict == "keyless" for x in blank)
        is_ceiling, total = check.metric in CEILINGS, check.figure.total
        worst = (check.figure.value * total + count * is_ceiling) / (total + count)
        if count and (worst > check.limit if is_ceiling else worst < check.limit):
            raise BrokenRun(
                f"{FLAGS[check.metric]} is met only by leaving out "
                f"{counted(count, 'logged reply', 'logged replies')} with no answer."
            )


def _is_one(result: Result, found: NonAnswers | None) -> bool:
    return support_of(result) is None or bool(found and found.holds(result))


def _at_its_worst(result: Result, run: Run) -> Result:
    claims = run.summary.support
    support = claims and ReplySupport(outcome="unsupported", checker=claims.checker)
    verdict = "keyless" if result.verdict == "keyless" else "hallucinated"
    return result.model_copy(update={"verdict": verdict, "estimate": None, "support": support})
