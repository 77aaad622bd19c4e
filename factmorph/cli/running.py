"""The `run`, `merge` and `demo` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factmorph.api.memory import lasting_imports
from factmorph.cli import detector_options, inquiry_options, run_options
from factmorph.cli.flags import SummaryJson, flag, grouped, names
from factmorph.cli.interrupts import interruptible, same_command
from factmorph.cli.run_options import JUDGING, LIMITS, MODEL, PRICES, PROMPTING
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.records.runs import Prices
    from factmorph.runs.folder import Run
    from factmorph.runs.hunting import Hunting
    from factmorph.runs.reasons import Reasons
    from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting

app = typer.Typer()


@app.command()
@grouped(
    prompting=PROMPTING,
    options=MODEL.plus(scheduler=run_options.Scheduler),
    limits=LIMITS.plus(patience=run_options.Patience, max_tokens_total=run_options.MaxTokensTotal),
    prices=PRICES,
    judging=JUDGING,
    reasons=inquiry_options.REASONS,
    hunting=inquiry_options.HUNTING,
    tuning=detector_options.TUNING,
)
def run(
    suite: run_options.Suite,
    model: run_options.Model,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The run folder.")
    ] = None,
    fresh: run_options.Fresh = False,
    reuse: run_options.Reuse = False,
    cache: run_options.Cache = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first prompt and the cost; ask nothing.")
    ] = False,
    as_json: SummaryJson = False,
    encoding: run_options.Encoding = "utf-8",
    limit: run_options.Limit = None,
    only: run_options.Only = None,
    shard: run_options.Shard = None,
    *,
    prompting: "Prompting",
    options: "ModelOptions",
    limits: "Limits",
    prices: "Prices | None",
    judging: "Judging",
    diagnose: inquiry_options.Diagnose = False,
    reasons: "Reasons | None",
    oracle: run_options.Oracle = None,
    detectors: detector_options.Detectors = None,
    detector_nli_model: detector_options.NliModel = None,
    detector_embedder: Annotated[str | None, flag("NAME", "The detectors' embedder.")] = None,
    hunting: "Hunting | None",
    tuning: detector_options.TuningFlags,
) -> None:
    """Ask a model a suite and judge the replies.

    The same command resumes an unfinished run. It exits 3 while any reply is missing.
    """
    with lasting_imports():
        from factmorph.api import running

    what_to_ask: dict[str, Any] = {
        "model": model,
        "options": options,
        "prompting": prompting,
        "reasons": reasons,
        "prices": prices,
        "only": only or (),
        "limit": limit,
        "shard": shard,
        "encoding": encoding,
        "fresh": fresh,
        "reuse": reuse,
        "cache": cache,
    }
    # The oracle takes an index too, and [tool.factmorph] may name one for every command.
    if not detectors and (tuning.keys() - {"index"} or detector_nli_model or detector_embedder):
        raise InvalidInput(
            "A flag that tunes detectors was given, but none is named in --detectors."
            + (" The oracle's detectors are tuned as they were calibrated." if oracle else "")
        )
    detector_settings = detector_options.settings(
        tuning, nli_model=detector_nli_model, embedder=detector_embedder
    )
    if dry_run:
        from factmorph.reports.forecast import forecast_text

        with interruptible("Nothing was asked."):
            forecast = running.dry_run(
                suite, output=output, keyless=bool(oracle or detectors), **what_to_ask
            )
        print(forecast_text(forecast))
        if diagnose or hunting:
            print("The calls of --diagnose and --hunt come on top: they depend on the failures.")
        if detectors or oracle:
            print(f"The calls of {'--detectors' if detectors else '--oracle'} come on top.")
        return
    if output is None:
        raise InvalidInput("Name a folder for the run with -o DIR.")
    advice = f"{same_command(fresh)} resumes the run."
    if detectors:
        advice += " If all replies have come, add --reuse."
    with interruptible(advice):
        stored = running.run(
            suite,
            output=output,
            limits=limits,
            judging=judging,
            diagnose=diagnose,
            hunt=hunting,
            detectors=names(detectors),
            detector_settings=detector_settings,
            oracle=oracle,
            progress=True,
            **what_to_ask,
        )
    _show(stored, as_json, advice)


@app.command()
def merge(
    shards: Annotated[list[Path], typer.Argument(help="Folders written by run --shard I/N.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the whole run.")
    ],
    fresh: Annotated[bool, typer.Option("--fresh", help="Replace the run in DIR.")] = False,
    as_json: SummaryJson = False,
) -> None:
    """Join the shards of a run into one run."""
    from factmorph.api import running

    _show(running.merge(shards, output=output, fresh=fresh), as_json)


@app.command()
def demo(
    n: Annotated[int, typer.Option("-n", metavar="N", help="The most cases to write.")] = 120,
    seed: Annotated[int, typer.Option(metavar="S", help="Another seed gives other cases.")] = 0,
) -> None:
    """Test a small local model on the starter facts.

    The suite, the run and the report go to ./factmorph-demo/.
    """
    from factmorph.api import demonstrating

    advice = "Run the demo again."
    with interruptible(advice):
        shown = demonstrating.demo(n=n, seed=seed, progress=True)
    _show(shown.run, False, advice)
    print(f"\nEach failure with its proof is in the report: {printable(str(shown.report))}")


def _show(stored: "Run", as_json: bool, advice: str = "") -> None:
    from factmorph.reports.terminal import summary_text
    from factmorph.runs.folder import why_unfinished

    summary = stored.summary
    print(summary.model_dump_json(indent=2) if as_json else summary_text(stored))
    if not summary.complete:
        raise BrokenRun(
            f"The run in {stored.path} is unfinished. {why_unfinished(stored)}. {advice}"
        )
