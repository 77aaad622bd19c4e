"""Recording a baseline that holds enough observations to confirm a break against."""

from collections.abc import Sequence
from contextlib import closing
from itertools import count
from pathlib import Path

from factmorph.errors import BrokenRun
from factmorph.gating.baseline import baseline_of, with_steadiness, write_baseline
from factmorph.gating.reasking import Ask, Reasker, Unreachable, answered
from factmorph.gating.support import support_in
from factmorph.records.gates import Recorded
from factmorph.records.verdicts import COUNTED, Label
from factmorph.runs.folder import Run
from factmorph.runs.outages import find_non_answers
from factmorph.runs.pairs import JudgedCase, best_merit, judged_cases, steady_times
from factmorph.runs.progress import Progress
from factmorph.runs.reopening import Access

FEWEST_OBSERVATIONS = 3
_MOST_OBSERVATIONS = 8
_WORSE_IN_A_ROUND = 0.04


def record_baseline(
    run: Run, path: Path, access: Access, max_unscored: float, progress: Progress
) -> Recorded:
    """`run` is sound. An outage while its cases are asked again leaves the old baseline."""
    cases = list(judged_cases(run.outcomes()))
    baseline = baseline_of(run, cases, support_in(run, run.outcomes()))
    file = path.absolute()  # The model's code may change the working folder.
    if run.info.settings.is_logged or not cases:
        write_baseline(file, baseline)
        right = sum(case.verdicts == ("correct",) for case in cases)
        return Recorded(path=str(path), cases=len(cases), steadily_right=right, observations=1)
    with closing(Reasker(run, access, Progress())) as model:
        model.load([case.qid for case in cases])
        rounds = count(2)

        def ask(qids: Sequence[str]) -> list[Label | None]:
            progress.say(
                f"Round {next(rounds)}: asking {len(qids):,} cases again, to find the steady ones."
            )
            outcomes = model.outcomes(qids)
            results = [result for _, result in outcomes]
            if failed := next((result for result in results if not result.has_reply), None):
                raise Unreachable(failed.why)
            found = find_non_answers(results, lambda: outcomes, max_unscored)
            if found and found.is_outage:
                raise Unreachable(found.described("a later round"))
            return [None if found and found.holds(x) else answered(x) for x in results]

        try:
            steady = observe(cases, ask)
        except Unreachable as error:
            raise BrokenRun(f"No baseline was recorded. {str(error).rstrip('.')}.") from None
    write_baseline(file, with_steadiness(baseline, steady))
    return Recorded(
        path=str(path),
        cases=len(cases),
        steadily_right=sum(
            bool(steady[x.qid]) and "correct" in x.verdicts and not x.undecided for x in cases
        ),
        observations=max(steady.values()),
    )


def observe(cases: Sequence[JudgedCase], ask: Ask) -> dict[str, int]:
    """For each qid, how many times it gave its verdict, or 0 if it also gave another.

    The number of cases that turn worse in a round is about the number of calls that each later
    gate will spend on false suspects, so a noisy model is asked until that is small.
    """
    times = {case.qid: steady_times(case.verdicts) for case in cases}
    merit = {case.qid: best_merit(x) for case in cases for x in case.verdicts if x in COUNTED}
    undecided = {case.qid for case in cases if "undecided" in case.verdicts}
    for seen in range(len(cases[0].verdicts) + 1, _MOST_OBSERVATIONS + 1):
        steady, worse = [qid for qid, count in times.items() if count], 0
        for qid, verdict in zip(steady, ask(steady), strict=True):
            # An undecided reply does not bear out a verdict that was decided.
            if verdict is not None and (verdict != "undecided" or qid in undecided):
                times[qid] = times[qid] + 1 if best_merit(verdict) == merit[qid] else 0
                worse += best_merit(verdict) < merit[qid]
        if seen >= FEWEST_OBSERVATIONS and worse <= _WORSE_IN_A_ROUND * len(cases):
            break
    return times
