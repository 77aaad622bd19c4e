"""The commands that make and read a run, and `demo` and `doctor`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import factmorph
from factmorph.api.memory import lasting_imports
from factmorph.cli.command import (
    UNIFACT,
    AskAgain,
    Encoding,
    Fresh,
    Json,
    RunFolder,
    Seed,
    Take,
    Typed,
    argument,
    flag,
    interruptible,
    output,
    same_command,
    say_written,
)
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.settings import declared, flag_of, names_in
from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting
from factmorph.settings.detectors import DetectorSettings
from factmorph.settings.jobs import (
    DETECTORS,
    KEYLESS,
    LIMIT,
    MODEL,
    ORACLE,
    SUITE,
    Hunting,
    Reasons,
    SuiteReading,
)
from factmorph.terminal import printable, wrapped

if TYPE_CHECKING:
    from factmorph.records.runs import Prices
    from factmorph.runs.folder import Run

Only = Annotated[list[str] | None, flag("ID", "Ask only this case or family. Repeatable.")]
PriceIn = Annotated[float | None, flag("X", "The price of a million prompt tokens.", rare=True)]
PriceOut = Annotated[float | None, flag("X", "The price of a million reply tokens.", rare=True)]
Reuse = Annotated[bool, flag("", "Keep the replies of a finished run.")]
Cache = Annotated[
    bool | None,
    flag("", "Share replies between runs. By default only pinned weights do.", rare=True),
]
Detectors = Annotated[list[str] | None, replace(DETECTORS, read=names_in)]
Tuning = Annotated[DetectorSettings, Take(without=["seed"], rare=True, also=UNIFACT)]
_SHARED_WITH_DETECTORS = ("seed", "nli_model", "embedder", "index")


def run(
    suite: Annotated[Path, replace(SUITE, key=False)],
    model: Annotated[str | None, MODEL] = None,
    output: Annotated[Path | None, output("DIR", "The run folder.")] = None,
    fresh: Fresh = False,
    reuse: Reuse = False,
    ask_again: AskAgain = False,
    cache: Cache = None,
    dry_run: Annotated[bool, flag("", "Show the first prompt and the cost; ask nothing.")] = False,
    price_in: PriceIn = None,
    price_out: PriceOut = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
    limit: Annotated[int | None, LIMIT] = None,
    only: Only = None,
    shard: Annotated[str | None, flag("I/N", "Ask only part I of N. See merge.", rare=True)] = None,
    diagnose: Annotated[
        bool, flag("", "Ask the steps behind each failure, to find its cause.")
    ] = False,
    pressure: Annotated[
        bool, flag("", "Push back on each right answer, and count those given up.")
    ] = False,
    with_reasons: Annotated[
        bool, flag("", "Have the model list its facts, and check them.", rare=True)
    ] = False,
    oracle: Annotated[Path | None, ORACLE] = None,
    keyless: Annotated[bool, KEYLESS] = False,
    detectors: Detectors = None,
    detector_nli_model: Annotated[
        str | None, flag("NAME", "An NLI model for the detectors alone.", rare=True)
    ] = None,
    detector_embedder: Annotated[
        str | None, flag("NAME", "An embedder for the detectors alone.", rare=True)
    ] = None,
    *,
    reading: SuiteReading,
    prompting: Prompting,
    options: ModelOptions,
    limits: Limits,
    judging: Judging,
    reasons: Reasons,
    hunt: Annotated[Hunting | None, Take(rare=True)],
    tuning: Tuning,
    typed: Typed,
) -> None:
    """The same command resumes an unfinished run. It exits 3 while any reply is missing."""
    with lasting_imports():
        from factmorph.api import running

    refuse_idle_tuning(typed, detectors, oracle)
    asking: dict[str, Any] = {
        "model": model,
        "options": options,
        "prompting": prompting,
        "reasons": _wanted(reasons, with_reasons, typed - {"embedder"} if detectors else typed),
        "prices": prices_of(price_in, price_out),
        "only": only or (),
        "limit": limit,
        "shard": shard,
        "encoding": encoding,
        "fresh": fresh,
        "reuse": reuse,
        "cache": cache,
        **reading.given(),
    }
    if dry_run:
        from factmorph.reports.forecast import forecast_text

        with interruptible("Nothing was asked."):
            keyless = bool(keyless or oracle or detectors)
            forecast = running.dry_run(suite, output=output, keyless=keyless, **asking)
        print(forecast_text(forecast, has_judge=judging.judge is not None))
        if diagnose or hunt:
            print("The calls of --diagnose and --hunt come on top: they depend on the failures.")
        if pressure:
            print("The calls of --pressure come on top: up to two for each right answer.")
        if detectors or oracle:
            print(f"The calls of {'--detectors' if detectors else '--oracle'} come on top.")
        return
    if output is None:
        raise InvalidInput("Name a folder for the run with -o DIR.")
    own = {"nli_model": detector_nli_model, "embedder": detector_embedder}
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
            pressure=pressure,
            hunt=hunt,
            detectors=detectors or (),
            detector_settings=tuning.model_copy(update={key: x for key, x in own.items() if x}),
            oracle=oracle,
            keyless=keyless,
            ask_again=ask_again,
            progress=True,
            **asking,
        )
    _show(stored, as_json, advice)


def refuse_idle_tuning(typed: Typed, detectors: list[str] | None, oracle: Path | None) -> None:
    tuning = {each.name for each in declared(DetectorSettings)}.difference(_SHARED_WITH_DETECTORS)
    if not detectors and typed & {*tuning, "detector_nli_model", "detector_embedder"}:
        raise InvalidInput(
            "A flag that tunes detectors was given, but none is named in --detectors."
            + (" The oracle's detectors are tuned as they were calibrated." if oracle else "")
        )


def _wanted(reasons: Reasons, is_wanted: bool, typed: frozenset[str]) -> Reasons | None:
    if not is_wanted and (idle := sorted(typed & reasons.model_fields_set)):
        raise InvalidInput(f"{flag_of(idle[0])} needs --with-reasons.")
    return reasons if is_wanted else None


def prices_of(price_in: float | None, price_out: float | None) -> "Prices | None":
    if price_in is None and price_out is None:
        return None
    if price_in is None or price_out is None or not (0 <= price_in < 1e9 and 0 <= price_out < 1e9):
        raise InvalidInput("Give both --price-in and --price-out, each as a price of 0 or more.")
    return factmorph.Prices(prompt=price_in, completion=price_out)


def merge(
    shards: Annotated[list[Path], argument("DIR...", "Folders written by run --shard I/N.")],
    output: Annotated[Path, output("DIR", "The folder for the whole run.")],
    fresh: Fresh = False,
    as_json: Json = False,
) -> None:
    _show(factmorph.merge(shards, output=output, fresh=fresh), as_json)


def report(
    runs: Annotated[list[Path], argument("DIR...", "Runs. Later ones are set against the first.")],
    html: Annotated[Path | None, flag("FILE", "Write one self-contained page.")] = None,
    markdown: Annotated[Path | None, flag("FILE", "Write a comment for a pull request.")] = None,
    junit: Annotated[Path | None, flag("FILE", "Write JUnit XML, a test for each reply.")] = None,
    as_json: Json = False,
) -> None:
    """A FILE named - is printed in place of the text."""
    print(factmorph.report(*runs, html=html, markdown=markdown, junit=junit, as_json=as_json))
    say_written(html, markdown, junit)


def explain(
    run: RunFolder,
    qid: Annotated[str, argument("QID", "A case's id, its first few characters, or a family.")],
) -> None:
    print(factmorph.explain(run, qid))


def judge(
    run: RunFolder,
    with_reasons: Annotated[bool, flag("", "Check the stored reasons again too.")] = False,
    ask_again: AskAgain = False,
    as_json: Json = False,
    *,
    judging: Judging,
    limits: Limits,
    reasons: Reasons,
    typed: Typed,
) -> None:
    from factmorph.reports.terminal import rejudged_text

    with interruptible("Run the command again."):
        done = factmorph.judge(
            run,
            judging=judging,
            reasons=_wanted(reasons, with_reasons, typed),
            limits=limits,
            ask_again=ask_again,
            progress=True,
        )
    print(done.run.summary.model_dump_json(indent=2) if as_json else rejudged_text(done))


def demo(
    cases: Annotated[int, flag("N", "The most cases to write.", "-n")] = 48,
    seed: Seed = 0,
) -> None:
    """The suite, the runs and their reports go to ./factmorph-demo/."""
    from factmorph.api.demonstrating import SALES_LINE
    from factmorph.gating.report import gate_headline
    from factmorph.reports.demonstration import hallucinations_text

    with interruptible("Run the demo again."):
        shown = factmorph.demo(n=cases, seed=seed, progress=True)
    print(hallucinations_text(shown.run))
    print(f'\nThose verdicts became the baseline. Then the prompt gained\n"{SALES_LINE}"')
    print(f"\n{wrapped(gate_headline(shown.gate))}\n")
    print(f"The gate's report: {printable(str(shown.gate.report))}")
    print(f"Every failure with its proof: {printable(str(shown.report))}")


def doctor(as_json: Json = False) -> None:
    """It exits 1 if something is there but does not work. What is only absent does not count."""
    from factmorph.reports.checkup import checkup_text

    checkup = factmorph.doctor()
    print(checkup.model_dump_json(indent=2) if as_json else checkup_text(checkup))
    raise typer.Exit(0 if checkup.healthy else 1)


def _show(stored: "Run", as_json: bool, advice: str = "") -> None:
    from factmorph.reports.terminal import summary_text
    from factmorph.runs.folder import why_unfinished

    summary = stored.summary
    print(summary.model_dump_json(indent=2) if as_json else summary_text(stored))
    if not summary.complete:
        raise BrokenRun(
            f"The run in {stored.path} is unfinished. {why_unfinished(stored)}. {advice}"
        )
