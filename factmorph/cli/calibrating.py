"""The `calibrate` and `check` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from factmorph.cli import run_options as flags
from factmorph.cli.interrupts import interruptible
from factmorph.cli.unifact_flags import flag, names
from factmorph.terminal import printable

app = typer.Typer()

Json = Annotated[bool, flag("", "Print JSON in place of text.", "--json")]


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
    """Fit an ensemble that turns detectors' scores into a probability and a verdict."""
    from factmorph.api import calibrating
    from factmorph.reports.calibration import calibration_text

    fitted = calibrating.calibrate(
        run, output=output, detectors=names(detectors), false_alarm_rate=false_alarm_rate
    )
    print(fitted.model_dump_json(indent=2) if as_json else calibration_text(fitted))
    print(f"Wrote {printable(str(output))}", file=sys.stderr)


@app.command()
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
    as_json: Json = False,
    base_url: flags.BaseUrl = None,
    api_key_env: flags.ApiKeyEnv = None,
    headers: flags.Headers = None,
    device: flags.Device = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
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
            index=index,
            options=flags.model_options(
                base_url=base_url, api_key_env=api_key_env, headers=headers, device=device
            ),
            limits=flags.limits(timeout=timeout, retries=retries),
        )
    print(result.model_dump_json(indent=2) if as_json else check_text(result))
    raise typer.Exit(1 if result.verdict == "flagged" else 0)
