"""What a run finds out beyond its verdicts: reasons, diagnoses and a hunt."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from factmorph.oracles.reasons import ReasonChecker
from factmorph.records.runs import RunInfo
from factmorph.records.summaries import Summary
from factmorph.runs.diagnosing import diagnosed, diagnoser_for
from factmorph.runs.examiner import Examiner
from factmorph.runs.folder import Outcome
from factmorph.runs.hunting import Hunter
from factmorph.runs.hunting.findings import store_hunt
from factmorph.runs.progress import Progress
from factmorph.runs.reasons import with_reasons_checked


class Investigation:
    def __init__(
        self,
        examiner: Examiner,
        stored: Callable[[], Iterator[Outcome]],
        progress: Progress,
        *,
        diagnose: bool,
        checker: ReasonChecker | None,
    ) -> None:
        """`stored` reads the run's results as they stand."""
        self._examiner, self._stored, self._progress = examiner, stored, progress
        self._calls, self._checker = examiner.caller.calls, checker
        self._diagnoser = None
        # A diagnosis weighs the whole run, so it waits until the last reply is there.
        if diagnose and all(result.has_reply for _, result in stored()):
            self._diagnoser = diagnoser_for(examiner, stored())

    def annotated(self, outcomes: Iterable[Outcome], total: int) -> Iterable[Outcome]:
        if self._checker:
            checked = with_reasons_checked(outcomes, self._checker)
            outcomes = self._progress.over(checked, "Reasons", total)
        if self._diagnoser:
            self._progress.say("Asking about the steps behind each failure.")
            outcomes = self._progress.over(diagnosed(outcomes, self._diagnoser), "Diagnosis", total)
        return outcomes

    def hunt(self, hunter: Hunter, folder: Path, info: RunInfo, summary: Summary) -> None:
        """Nothing is stored until the hunt is whole. Its replies are, so it resumes."""
        if not summary.complete or self._calls.unfinished:
            return
        outcomes = hunter.hunt(self._stored(), self._examiner.results, self._progress)
        if outcomes and not self._calls.unfinished:
            outcomes = list(self.annotated(outcomes, len(outcomes)))
        if not self._calls.unfinished:
            store_hunt(folder, info, summary, hunter.budget, outcomes, hunter.search.weakness)
