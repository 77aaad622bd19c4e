"""The `calibrate` and `check` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli.flags import Json, flag, grouped, names, say_written
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import LIMITS, MODEL

if TYPE_CHECKING:
    from factmorph.settings.asking import Limits, ModelOptions

app = typer.Typer()


@app.command()
def calibrate(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A run with detectors' scores.")],
    output: Annotated[Path, flag("FILE", "The file to write.", "--output", "-o")] = Path(
        "calibration.json"
    ),
    detectors: Annotated[list[str] | None, flag("A,B", "Use only these.")] = None,
    false_alarm_rate: Annotated[
        float, flag("X", "The share of right answers that may be flagged.")
    ] = 0.05,
    as_json: Json = False,
) -> None:
    """Fit detectors' scores to a probability and a verdict."""
    from factmorph.api import calibrating
    from factmorph.reports.calibration import calibration_text

    fitted = calibrating.calibrate(
        run, output=output, detectors=names(detectors), false_alarm_rate=false_alarm_rate
    )
    print(fitted.model_dump_json(indent=2) if as_json else calibration_text(fitted))
    say_written(output)


@app.command()
@grouped(
    options=MODEL.only("base_url", "api_key_env", "headers", "device"),
    limits=LIMITS.only("timeout", "retries"),
)
def check(
    question: Annotated[str, typer.Argument(help="The question.")],
    answer: Annotated[
        str | None, typer.Argument(help="The answer. Without one, the model is asked.")
    ] = None,
    calibration: Annotated[Path, flag("FILE", "What calibrate wrote.")] = Path("calibration.json"),
    form: Annotated[
        str | None, flag("FORM", "Such as yes_no. Default: what the question looks like.")
    ] = None,
    index: Annotated[str | None, flag("DIR", "The evidence. Default: the calibration's.")] = None,
    contexts: Annotated[
        list[str] | None,
        flag("TEXT", "A passage retrieved for the answer. Repeatable.", "--context"),
    ] = None,
    as_json: Json = False,
    *,
    options: "ModelOptions",
    limits: "Limits",
) -> None:
    """Estimate whether one answer is hallucinated. It exits 1 if the answer is flagged."""
    from factmorph.api import calibrating
    from factmorph.reports.calibration import check_text

    with interruptible("Nothing was checked."):
        result = calibrating.check(
            question,
            answer,
            calibration=calibration,
            form=form,
            contexts=contexts or None,
            index=index,
            options=options,
            limits=limits,
        )
    print(result.model_dump_json(indent=2) if as_json else check_text(result))
    raise typer.Exit(1 if result.verdict == "flagged" else 0)
