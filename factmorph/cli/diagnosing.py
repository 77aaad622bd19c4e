"""The `explain` and `judge` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli import inquiry_options
from factmorph.cli.flags import RunFolder, SummaryJson, flag, grouped
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import JUDGING, LIMITS

if TYPE_CHECKING:
    from factmorph.runs.reasons import Reasons
    from factmorph.settings.asking import Judging, Limits

app = typer.Typer()

_Recheck = Annotated[bool, flag("", "Check the stored reasons again too.", "--with-reasons")]


@app.command()
def explain(
    run: RunFolder,
    qid: Annotated[str, typer.Argument(help="A qid, its first few characters, or a family.")],
) -> None:
    """Show one case's proof and diagnosis, and how to replay it."""
    from factmorph.api import diagnosing

    print(diagnosing.explain(run, qid))


@app.command()
@grouped(
    judging=JUDGING,
    limits=LIMITS.only("concurrency", "rpm"),
    reasons=inquiry_options.REASONS.plus(with_reasons=_Recheck),
)
def judge(
    run: RunFolder,
    as_json: SummaryJson = False,
    *,
    judging: "Judging",
    limits: "Limits",
    reasons: "Reasons | None",
) -> None:
    """Judge a stored run again, without asking its model."""
    from factmorph.api import diagnosing
    from factmorph.reports.rejudging import rejudged_text

    with interruptible("Run the command again."):
        done = diagnosing.judge(run, judging=judging, reasons=reasons, limits=limits, progress=True)
    print(done.run.summary.model_dump_json(indent=2) if as_json else rejudged_text(done))
