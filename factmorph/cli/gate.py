"""The commands that pass, fail and rank: `test`, `gate`, `baseline` and `compare`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import factmorph
from factmorph.cli.command import (
    Encoding,
    Fresh,
    Json,
    RunFolder,
    Take,
    Typed,
    argument,
    flag,
    interruptible,
    output,
    same_command,
)
from factmorph.cli.main import TEST_FOLDER
from factmorph.cli.runs import Cache, Detectors, Only, Reuse, Tuning, refuse_idle_tuning
from factmorph.errors import BrokenRun
from factmorph.settings import Setting
from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting
from factmorph.settings.jobs import (
    BASELINE,
    KEYLESS,
    LIMIT,
    MODEL,
    ORACLE,
    SUITE,
    Checks,
    SuiteReading,
)
from factmorph.shell import command_line
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.records.gates import GateOutcome

_Baseline = Annotated[Path | None, BASELINE]
_MAY_HOLD_A_KEY = ("header", "--extra-body", "://")


def test(
    suite: Annotated[Path, SUITE],
    model: Annotated[str | None, MODEL] = None,
    baseline: _Baseline = None,
    update_baseline: Annotated[
        bool, flag("", "Record the baseline, in place of comparing.")
    ] = False,
    output: Annotated[Path, output("DIR", "The run folder, whose run is replaced.")] = TEST_FOLDER,
    html: Annotated[Path | None, flag("FILE", "Write the report here, not in the folder.")] = None,
    markdown: Annotated[
        Path | None, flag("FILE", "Write the summary here, not in the folder.")
    ] = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
    limit: Annotated[int | None, replace(LIMIT, everyday=False)] = None,
    only: Only = None,
    oracle: Annotated[Path | None, ORACLE] = None,
    keyless: Annotated[bool, KEYLESS] = False,
    detectors: Detectors = None,
    *,
    reading: SuiteReading,
    checks: Checks,
    prompting: Prompting,
    options: ModelOptions,
    limits: Limits,
    judging: Judging,
    tuning: Tuning,
    typed: Typed,
) -> None:
    """Any fact that got worse is asked again, and one confirmed break fails the gate.

    Exit 0: passed. 1: failed. 2: bad usage. 3: a broken run. 4: the gate cannot tell.
    """
    refuse_idle_tuning(typed, detectors, oracle)
    with interruptible("Run the command again."), _naming_the_renewal():
        outcome = factmorph.test(
            suite,
            model=model,
            baseline=baseline,
            update_baseline=update_baseline,
            output=output,
            html=html,
            markdown=markdown,
            options=options,
            prompting=prompting,
            judging=judging,
            limits=limits,
            oracle=oracle,
            keyless=keyless,
            detectors=detectors or (),
            detector_settings=tuning,
            only=only or (),
            limit=limit,
            encoding=encoding,
            progress=True,
            **reading.given(),
            **checks.given(),
        )
    _show(outcome, as_json)


@contextmanager
def _naming_the_renewal() -> Iterator[None]:
    from factmorph.gating.outdated import OutdatedBaseline

    try:
        yield
    except OutdatedBaseline as error:
        command = command_line("factmorph", *sys.argv[1:], "--update-baseline")
        if any(part in command for part in _MAY_HOLD_A_KEY):
            command = "repeat this command with --update-baseline"
        raise OutdatedBaseline(error.why, command) from None


def gate(
    run: RunFolder,
    baseline: _Baseline = None,
    markdown: Annotated[Path | None, flag("FILE", "Write a job summary or comment too.")] = None,
    as_json: Json = False,
    *,
    checks: Checks,
    options: Annotated[ModelOptions, Take(only=["header"], keys=False)],
    limits: Limits,
    judging: Annotated[
        Judging, Take(without=["refusal", "nli", "nli_model", "review_claims"], rare=True)
    ],
) -> None:
    """The run's model is asked again about any fact that got worse.

    Exit 0: passed. 1: failed. 2: bad usage. 3: a broken run. 4: the gate cannot tell.
    """
    with interruptible("Run the command again."):
        outcome = factmorph.gate(
            run,
            baseline=baseline,
            markdown=markdown,
            options=options,
            judging=judging,
            limits=limits,
            progress=True,
            **checks.given(),
        )
    _show(outcome, as_json)


def _show(outcome: "GateOutcome", as_json: bool) -> None:
    from factmorph.gating.report import gate_text

    print(outcome.model_dump_json(indent=2) if as_json else gate_text(outcome))
    raise typer.Exit(outcome.exit_code)


def baseline(
    run: RunFolder,
    file: Annotated[
        Path,
        replace(
            BASELINE,
            help="The file to write.",
            metavar="FILE",
            also=("-o", "--output"),
            shown="--output",
        ),
    ],
    checks: Annotated[Checks, Take(only=["max_unscored"])],
) -> None:
    print(f"Wrote {printable(str(factmorph.save_baseline(run, output=file, **checks.given())))}")


def _in_turn(metavar: str, what: str) -> Setting:
    """pyproject.toml gives one for all."""
    text = f"{what}. Give it once, or once for each served model."
    return Setting(text, metavar, everyday=True, read=lambda x: [x] if isinstance(x, str) else x)


def compare(
    models: Annotated[list[str], flag("SPEC", "A model. Give two or more.", name="model")],
    suite: Annotated[
        Path | None, argument("SUITE", "The cases. By default, ready-made ones.")
    ] = None,
    output: Annotated[Path | None, output("DIR", "Keep the runs, ready to resume.")] = None,
    html: Annotated[Path | None, flag("FILE", "Write the runs side by side.")] = None,
    as_json: Json = False,
    limit: Annotated[int | None, LIMIT] = None,
    fresh: Fresh = False,
    reuse: Reuse = False,
    cache: Cache = None,
    base_url: Annotated[list[str] | None, _in_turn("URL", "The server")] = None,
    api_key_env: Annotated[list[str] | None, _in_turn("NAME", "The key's variable")] = None,
    *,
    reading: SuiteReading,
    checks: Annotated[Checks, Take(only=["alpha", "max_unscored"])],
    prompting: Prompting,
    options: Annotated[ModelOptions, Take(without=["base_url", "api_key_env", "scheduler"])],
    limits: Annotated[Limits, Take(without=["max_calls", "max_tokens_total"])],
    judging: Judging,
) -> None:
    """It exits 3 if any model's run is broken. The others are still ranked."""
    from factmorph.gating.ranking import ranking_text

    resuming = f"{same_command(fresh)} resumes."
    with interruptible(resuming if output else "Add -o DIR to keep the replies next time."):
        ranking = factmorph.compare(
            suite,
            models=models,
            output=output,
            options=options,
            base_urls=base_url or (),
            api_key_envs=api_key_env or (),
            prompting=prompting,
            judging=judging,
            limits=limits,
            limit=limit,
            fresh=fresh,
            reuse=reuse,
            cache=cache,
            html=html,
            progress=True,
            **(reading.given() if suite else {}),
            **checks.given(),
        )
    print(ranking.model_dump_json(indent=2) if as_json else ranking_text(ranking))
    if ranking.unranked:
        broken = ", ".join(entrant.model for entrant in ranking.unranked)
        raise BrokenRun(f"Not ranked, because of a broken run: {broken}.")
