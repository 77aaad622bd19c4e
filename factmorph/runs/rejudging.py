"""New verdicts for the stored replies of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from factmorph.errors import BrokenRun
from factmorph.harness.calls import Calls
from factmorph.oracles.verdicts import Reader
from factmorph.records.diagnoses import ReasonSettings
from factmorph.records.verdicts import Label
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.progress import Progress
from factmorph.runs.reasons import open_checker, with_reasons_checked
from factmorph.runs.support import Review
from factmorph.runs.verdicts import judged
from factmorph.runs.writer import RunWriter
from factmorph.settings.jobs import Reasons


class Rejudged(NamedTuple):
    run: Run
    changes: Counter[tuple[Label, Label]]
    """How many verdicts went from one label to another."""


def rejudge(
    run: Run,
    folder: RunWriter,
    reader: Reader,
    review: Review | None,
    reasons: Reasons | None,
    calls: Calls,
    progress: Progress,
) -> Rejudged:
    info = run.info.model_copy(update={"reader": reader.settings})
    outcomes: Iterable[Outcome] = judged(run.outcomes(), reader)
    if review:
        outcomes = review(outcomes)
    if reasons:
        used = ReasonSettings(extractor=reasons.extractor, embedder=reasons.embedder)
        info = info.model_copy(update={"reasons": used})
        outcomes = with_reasons_checked(outcomes, open_checker(reasons))
    changes: Counter[tuple[Label, Label]] = Counter()

    def tallied() -> Iterator[Outcome]:
        for old, (case, new) in zip(run.results(), outcomes, strict=True):
            is_unread = new.support and new.support.why and calls.unfinished
            if new.verdict == "error" or is_unread:
                why = new.why if new.verdict == "error" else str(calls.unfinished)
                raise BrokenRun(
                    f"{why.rstrip('.')}. The verdicts in {run.path} are as they were. "
                    "The same command goes on from the judge's last reply."
                )
            if new.verdict != old.verdict:
                changes[old.verdict, new.verdict] += 1
            yield case, new

    total = run.summary.cases * run.summary.repeats
    summary = folder.store_results(info, progress.over(tallied(), "Verdicts", total))
    stored = folder.finish(info, summary.model_copy(update={"notes": run.summary.notes}))
    return Rejudged(stored, changes)
