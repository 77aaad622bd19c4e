"""The `compare` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli import run_options
from factmorph.cli.flags import Json, flag, grouped
from factmorph.cli.interrupts import interruptible, same_command
from factmorph.cli.run_options import JUDGING, LIMITS, MODEL, PROMPTING
from factmorph.errors import BrokenRun

if TYPE_CHECKING:
    from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting

app = typer.Typer()

Alpha = Annotated[float, flag("X", "The rate of false alarms, over all tests together.")]
MaxUnscored = Annotated[
    float | None, flag("X", "The share of replies that may go unscored.  [default: 0.02]")
]


@app.command()
@grouped(
    prompting=PROMPTING,
    options=MODEL.without("base_url", "api_key_env"),
    limits=LIMITS.without("max_calls"),
    judging=JUDGING,
)
def compare(
    models: Annotated[
        list[str], typer.Option("--model", metavar="SPEC", help="A model. Give two or more.")
    ],
    suite: Annotated[
        Path | None, typer.Argument(help="The cases. By default, a ready-made suite.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Keep the runs, ready to resume."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the runs side by side.")
    ] = None,
    as_json: Json = False,
    limit: run_options.Limit = None,
    alpha: Alpha = 0.05,
    max_unscored: MaxUnscored = None,
    fresh: run_options.Fresh = False,
    reuse: run_options.Reuse = False,
    cache: run_options.Cache = None,
    *,
    prompting: "Prompting",
    base_urls: Annotated[
        list[str] | None,
        typer.Option("--base-url", metavar="URL", help="Once, or once for each served model."),
    ] = None,
    api_key_envs: Annotated[
        list[str] | None,
        typer.Option("--api-key-env", metavar="NAME", help="Once, or once for each served model."),
    ] = None,
    options: "ModelOptions",
    limits: "Limits",
    judging: "Judging",
) -> None:
    """Ask several models the same cases, and rank them.

    It exits 3 if any model's run is broken. The others are still ranked.
    """
    from factmorph.api import comparing
    from factmorph.gating.ranking_report import ranking_text

    resuming = f"{same_command(fresh)} resumes."
    with interruptible(resuming if output else "Add -o DIR to keep the replies next time."):
        ranking = comparing.compare(
            suite,
            models=models,
            output=output,
            options=options,
            base_urls=base_urls or (),
            api_key_envs=api_key_envs or (),
            prompting=prompting,
            judging=judging,
            limits=limits,
            limit=limit,
            fresh=fresh,
            reuse=reuse,
            cache=cache,
            alpha=alpha,
            max_unscored=max_unscored,
            html=html,
            progress=True,
        )
    print(ranking.model_dump_json(indent=2) if as_json else ranking_text(ranking))
    if ranking.unranked:
        broken = ", ".join(entrant.model for entrant in ranking.unranked)
        raise BrokenRun(f"Not ranked, because of a broken run: {broken}.")
