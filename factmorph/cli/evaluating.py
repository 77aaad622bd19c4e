"""The `evaluate` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli import unifact_flags as unifact
from factmorph.cli.flags import Json, flag, grouped, names, say_written
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import LIMITS
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.settings.asking import Judging, Limits

app = typer.Typer()


@app.command(cls=unifact.WordLists)
@grouped(judging=unifact.JUDGING, limits=LIMITS)
def evaluate(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Runs, results folders, or a folder above them."),
    ] = None,
    detectors: Annotated[
        list[str] | None,
        flag("A,B", "Only these score files.", "--detectors", "--detection_methods"),
    ] = None,
    against: Annotated[
        str | None, flag("NAME", "Take differences from this method, not from the best.")
    ] = None,
    html: Annotated[Path | None, flag("FILE", "Write one page with ROC and cost plots.")] = None,
    csv: Annotated[Path | None, flag("FILE", "Write a row for each method and folder.")] = None,
    latex: Annotated[Path | None, flag("FILE", "Write the table of AUROCs.")] = None,
    as_json: Json = False,
    model: unifact.Model = None,
    dataset: unifact.Dataset = None,
    dataset_type: unifact.DatasetType = "total",
    data_dir: unifact.DataDir = Path("data"),
    results_dir: unifact.ResultsDir = Path("results"),
    *,
    judging: "Judging",
    limits: "Limits",
) -> None:
    """Rank detectors by AUROC, all on the same answers.

    Name folders, or --model and --dataset as for detect. A FILE named - is printed in place of the
    text.
    """
    from factmorph.api import evaluating
    from factmorph.benchmarks.answers import results_folder

    if not folders:
        if not (model and dataset):
            raise InvalidInput("Name a folder to evaluate, or give --model and --dataset.")
        folders = [results_folder(results_dir, model, dataset, dataset_type)]
    with interruptible("The judge's replies so far are kept." if judging.judge else ""):
        evaluations = evaluating.evaluate(
            *folders,
            detectors=names(detectors),
            against=against,
            judge=judging.judge,
            judge_options=judging.judge_options,
            limits=limits,
            dataset=dataset,
            data_dir=data_dir,
            progress=True,
        )
    print(
        evaluating.evaluation_report(evaluations, html=html, csv=csv, latex=latex, as_json=as_json)
    )
    say_written(html, csv, latex)
