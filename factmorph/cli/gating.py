"""The `gate` and `baseline` commands."""

from pathlib import Path
from typing import Annotated

import typer

from factmorph.cli.comparing import Alpha, MaxUnscored
from factmorph.cli.flags import Json, RunFolder, flag
from factmorph.terminal import printable

app = typer.Typer()


@app.command()
def gate(
    run: RunFolder,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A baseline file or a run folder to compare with."),
    ] = None,
    alpha: Alpha = 0.05,
    detect_drop: Annotated[
        float | None, flag("X", "Exit 4 unless the suite can show a drop in accuracy of this size.")
    ] = None,
    shared_cases: Annotated[
        bool, typer.Option(help="If the suites differ, compare the cases that they share.")
    ] = False,
    min_accuracy: Annotated[float | None, flag("X", "Fail below this share, such as 0.8.")] = None,
    max_hallucination_rate: Annotated[float | None, flag("X", "Fail above this share.")] = None,
    min_consistency: Annotated[
        float | None, flag("X", "Fail if a smaller share of related answers agree.")
    ] = None,
    max_flagged_rate: Annotated[
        float | None,
        flag("X", "Fail if the oracle flags more of the keyless replies. An estimate."),
    ] = None,
    max_oracle_score: Annotated[
        float | None, flag("X", "Fail above this mean probability of a hallucination. An estimate.")
    ] = None,
    min_factscore: Annotated[
        float | None, flag("X", "Fail below this mean FActScore. An estimate.")
    ] = None,
    slice_limit: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Such as category=health:min-accuracy=0.9. Repeatable."),
    ] = None,
    must_pass: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A qid, family or slice that must be right. Repeatable."),
    ] = None,
    max_unscored: MaxUnscored = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a job summary or comment too.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Pass or fail a run, on a baseline and on fixed limits.

    Exit 0: passed. 1: failed. 2: bad usage. 3: a broken run. 4: the suite is too small.
    """
    from factmorph.api import gating
    from factmorph.gating.report import gate_text

    outcome = gating.gate(
        run,
        baseline=baseline,
        alpha=alpha,
        detect_drop=detect_drop,
        shared_cases=shared_cases,
        min_accuracy=min_accuracy,
        max_hallucination_rate=max_hallucination_rate,
        min_consistency=min_consistency,
        max_flagged_rate=max_flagged_rate,
        max_oracle_score=max_oracle_score,
        min_factscore=min_factscore,
        slice_limit=slice_limit or (),
        must_pass=must_pass or (),
        max_unscored=max_unscored,
        markdown=markdown,
    )
    print(outcome.model_dump_json(indent=2) if as_json else gate_text(outcome))
    raise typer.Exit(outcome.exit_code)


@app.command()
def baseline(
    run: RunFolder,
    output: Annotated[
        Path, typer.Option("--output", "--baseline", "-o", metavar="FILE", help="A .json file.")
    ],
    max_unscored: MaxUnscored = None,
) -> None:
    """Save a run's verdicts as one small file to commit."""
    from factmorph.api import gating

    path = gating.save_baseline(run, output=output, max_unscored=max_unscored)
    print(f"Wrote {printable(str(path))}")
