"""What a run finds out beyond its verdicts: reasons, diagnoses, second turns and a hunt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from factmorph.batches import batched
from factmorph.oracles.diagnosis import Diagnoser
from factmorph.oracles.diagnosis.retrieval import check_retrieval
from factmorph.oracles.reasons import ReasonChecker
from factmorph.records.cases import Case
from factmorph.records.runs import RunInfo
from factmorph.records.summaries import Summary
from factmorph.records.verdicts import REFUTED, Verdict
from factmorph.runs.examiner import Examiner, is_failure
from factmorph.runs.folder import Outcome
from factmorph.runs.hunts import Hunter, store_hunt
from factmorph.runs.pressure import pressed
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import INSTRUCTIONS
from factmorph.runs.reasons import with_reasons_checked

_BATCH = 512


class Investigation:
    def __init__(
        self,
        examiner: Examiner,
        stored: Callable[[], Iterator[Outcome]],
        progress: Progress,
        *,
        diagnose: bool,
        pressure: bool,
        checker: ReasonChecker | None,
    ) -> None:
        """`stored` reads the run's results as they stand."""
        self._examiner, self._stored, self._progress = examiner, stored, progress
        self._calls, self._checker = examiner.caller.calls, checker
        self._diagnoser = None
        # Further calls wait until the last reply is there. A diagnosis weighs the whole run.
        may_ask = (diagnose or pressure) and all(result.has_reply for _, result in stored())
        self._presses = pressure and may_ask
        if diagnose and may_ask:
            self._diagnoser = diagnoser_for(examiner, stored())

    def annotated(self, outcomes: Iterable[Outcome], total: int) -> Iterable[Outcome]:
        if self._checker:
            checked = with_reasons_checked(outcomes, self._checker)
            outcomes = self._progress.over(checked, "Reasons", total)
        if self._diagnoser:
            self._progress.say("Asking about the steps behind each failure.")
            outcomes = self._progress.over(diagnosed(outcomes, self._diagnoser), "Diagnosis", total)
        return outcomes

    def pressed(self, outcomes: Iterable[Outcome], total: int) -> Iterable[Outcome]:
        if not self._presses:
            return outcomes
        self._progress.say("Pushing back on each right answer.")
        return self._progress.over(pressed(outcomes, self._examiner), "Pressure", total)

    def hunt(self, hunter: Hunter, folder: Path, info: RunInfo, summary: Summary) -> None:
        """Nothing is stored until the hunt is whole. Its replies are, so it resumes."""
        if not summary.complete or self._calls.unfinished:
            return
        outcomes = hunter.hunt(self._stored(), self._examiner.results, self._progress)
        if outcomes and not self._calls.unfinished:
            outcomes = list(self.annotated(outcomes, len(outcomes)))
        if not self._calls.unfinished:
            store_hunt(folder, info, summary, hunter.budget, outcomes, hunter.search.weakness)


def diagnoser_for(examiner: Examiner, whole_run: Iterable[Outcome]) -> Diagnoser:
    # A probe needs no list of reasons, even in a run that asks for them.
    plain = examiner.settings.model_copy(update={"instructions": INSTRUCTIONS})
    prober = replace(examiner, settings=plain)

    def examine(cases: Sequence[Case]) -> list[Verdict]:
        return [result.as_verdict() for result in prober.results(cases)]

    return Diagnoser(examine, ((case, result.verdict) for case, result in whole_run))


def diagnosed(outcomes: Iterable[Outcome], diagnoser: Diagnoser) -> Iterator[Outcome]:
    for batch in batched(outcomes, _BATCH):
        wanted = [_is_worth_asking(outcome) for outcome in batch]
        failures = [(case, result.as_verdict()) for case, result in compress(batch, wanted)]
        diagnoses = iter(diagnoser.diagnoses(failures))
        for (case, result), is_asked in zip(batch, wanted, strict=True):
            diagnosis = next(diagnoses) if is_asked else None
            yield case, result.model_copy(update={"diagnosis": diagnosis})


def _is_worth_asking(outcome: Outcome) -> bool:
    """A failure whose facts were not retrieved, or were stale, has its cause already."""
    case, result = outcome
    if not is_failure(result) or result.step == REFUTED:  # Its answer is not what failed.
        return False
    check = None if result.contexts is None else check_retrieval(case, result.contexts)
    return check is None or check.outcome not in ("not_retrieved", "stale")
