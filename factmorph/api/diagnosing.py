"""Looking into a stored run: one case in full, or every verdict anew."""

from dataclasses import replace
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import StrPath, as_named
from factmorph.harness.calls import Calls
from factmorph.reports.explanation import explanation
from factmorph.runs.folder import Run, load_run, require_finished
from factmorph.runs.lookup import find_case
from factmorph.runs.progress import Progress
from factmorph.runs.rejudging import Rejudged, rejudge
from factmorph.runs.support import open_review
from factmorph.runs.verdicts import open_reader
from factmorph.runs.writer import writing
from factmorph.settings.asking import Judging, Limits
from factmorph.settings.jobs import Reasons


def explain(run: Run | StrPath, qid: str) -> str:
    """One case of a run or its hunt, with its proof, sources, diagnosis and a command to replay it.

    The start of a qid will do, and a family's id stands for its first failure.
    """
    return explanation(find_case(load_run(run), qid))


def judge(
    run: Run | StrPath,
    *,
    judging: Judging | None = None,
    reasons: Reasons | None = None,
    limits: Limits | None = None,
    ask_again: bool = False,
    progress: bool = False,
) -> Rejudged:
    """Give the stored replies of a run new verdicts, in place. The tested model is not asked.

    By default today's rules alone decide. The run keeps its refusal phrases, and gains those of
    `judging`. `reasons` checks anew the facts that the replies list. `ask_again` replaces the
    judge's stored replies. If it fails, the run stays as it was.
    """
    path = Path(run).absolute()  # A judge's code may change the working folder.
    require_finished(load_run(path))
    with Calls(limits, ask_again=ask_again) as calls, writing(path) as folder:
        stored = load_run(path)  # Again, now that no other process can change it.
        if reasons and not stored.info.reasons:
            raise InvalidInput(
                f"The model in {path} was not asked for its reasons. Run it with --with-reasons."
            )
        judging = (judging or Judging()).keeping(stored.info.reader.refusals)
        reader = open_reader(judging, calls, folder.follow_ups)
        review = open_review(reader) if judging.review_claims else None
        done = rejudge(stored, folder, reader, review, reasons, calls, Progress(progress))
    return done._replace(run=replace(done.run, path=as_named(run, path)))
