"""Recording a baseline that holds enough observations to confirm a break against."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from factmorph.errors import BrokenRun
from factmorph.gating.baseline import baseline_of, with_steadiness, write_baseline
from factmorph.gating.reasking import Reasker, Unreachable, answered
from factmorph.gating.steadiness import observe
from factmorph.records.gates import Recorded
from factmorph.records.verdicts import Label
from factmorph.runs.folder import Run
from factmorph.runs.outages import find_non_answers
from factmorph.runs.pairing import judged_cases
from factmorph.runs.progress import Progress
from factmorph.runs.reopening import Access


def record_baseline(
    run: Run, path: Path, access: Access, max_unscored: float, progress: Progress
) -> Recorded:
    """`run` is sound. An outage while its cases are asked again leaves the old baseline."""
    cases = list(judged_cases(run.outcomes()))
    baseline = baseline_of(run, cases)
    file = path.absolute()  # The model's code may change the working folder.
    with closing(Reasker(run, access, Progress())) as model:
        model.load([case.qid for case in cases])

        def ask(qids: Sequence[str]) -> list[Label | None]:
            progress.say(f"Asking {len(qids):,} cases again, to see which answers are steady.")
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
        steadily_right=sum(bool(steady[x.qid]) and "correct" in x.verdicts for x in cases),
        observations=max(steady.values()),
    )
