"""The `run`, `merge` and `demo` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factmorph.cli import detector_options, inquiry_options, world_options
from factmorph.cli import run_options as flags
from factmorph.cli.interrupts import interruptible
from factmorph.cli.unifact_flags import flag, names
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.runs.folder import Run

app = typer.Typer()

Json = Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")]


@app.command()
@detector_options.tunable
def run(
    suite: Annotated[Path, typer.Argument(help="The cases: JSON Lines, or a table.")],
    model: Annotated[
        str,
        typer.Option(
            metavar="SPEC",
            help="hf:NAME, ollama:NAME, openai:NAME, vllm:NAME or python:MODULE:FUNCTION.",
        ),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The run folder.")
    ] = None,
    fresh: flags.Fresh = False,
    reuse: flags.Reuse = False,
    cache: flags.Cache = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first prompt and the cost; ask nothing.")
    ] = False,
    as_json: Json = False,
    encoding: flags.Encoding = "utf-8",
    limit: flags.Limit = None,
    only: flags.Only = None,
    shard: flags.Shard = None,
    repeats: flags.Repeats = 1,
    system: flags.System = None,
    prompt_template: flags.Template = None,
    temperature: flags.Temperature = None,
    top_p: flags.TopP = None,
    max_tokens: flags.MaxTokens = None,
    seed: flags.Seed = None,
    thinking: flags.Thinking = None,
    extra_body: flags.ExtraBody = None,
    base_url: flags.BaseUrl = None,
    api_key_env: flags.ApiKeyEnv = None,
    headers: flags.Headers = None,
    dtype: flags.Dtype = None,
    device: flags.Device = None,
    batch_size: flags.BatchSize = None,
    scheduler: flags.Scheduler = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    patience: flags.Patience = None,
    max_calls: flags.MaxCalls = None,
    max_tokens_total: flags.MaxTokensTotal = None,
    price_in: flags.PriceIn = None,
    price_out: flags.PriceOut = None,
    nli: flags.Nli = False,
    nli_model: flags.NliModel = None,
    judge: flags.Judge = None,
    judge_base_url: flags.JudgeBaseUrl = None,
    judge_api_key_env: flags.JudgeApiKeyEnv = None,
    diagnose: inquiry_options.Diagnose = False,
    with_reasons: inquiry_options.WithReasons = False,
    extractor: inquiry_options.Extractor = None,
    embedder: inquiry_options.Embedder = None,
    corenlp_url: inquiry_options.CoreNlpUrl = None,
    oracle: Annotated[
        Path | None, flag("FILE", "A calibration, to estimate for cases that have no answer.")
    ] = None,
    detectors: detector_options.Detectors = None,
    detector_nli_model: detector_options.NliModel = None,
    detector_embedder: Annotated[str | None, flag("NAME", "The detectors' embedder.")] = None,
    hunt: inquiry_options.Hunt = None,
    facts: world_options.Facts = None,
    relations: world_options.Relations = None,
    rules: world_options.Rules = None,
    exclude: world_options.Exclude = None,
    *,
    tuning: detector_options.Tuning,
) -> None:
    """Ask a model a suite and judge the replies.

    The same command resumes an unfinished run. It exits 3 while any reply is missing.
    """
    from factmorph.api import running

    what_to_ask: dict[str, Any] = {
        "model": model,
        "options": flags.model_options(
            base_url=base_url,
            api_key_env=api_key_env,
            headers=headers,
            extra_body=extra_body,
            thinking=thinking,
            dtype=dtype,
            device=device,
            batch_size=batch_size,
            scheduler=scheduler,
        ),
        "prompting": flags.prompting(
            system=system,
            template=prompt_template,
            temperature=temperature,
            top_p=top_p,
            max_tokens=max_tokens,
            seed=seed,
            repeats=repeats,
        ),
        "reasons": inquiry_options.reasons(with_reasons, extractor, embedder, corenlp_url),
        "prices": flags.prices(price_in, price_out),
        "only": only or (),
        "limit": limit,
        "shard": shard,
        "encoding": encoding,
        "fresh": fresh,
        "reuse": reuse,
        "cache": cache,
    }
    limits = flags.limits(
        concurrency=concurrency,
        rpm=rpm,
        timeout=timeout,
        retries=retries,
        patience=patience,
        max_calls=max_calls,
        max_tokens_total=max_tokens_total,
    )
    judging = flags.judging(
        nli=nli,
        nli_model=nli_model,
        judge=judge,
        base_url=judge_base_url,
        api_key_env=judge_api_key_env,
    )
    hunting = inquiry_options.hunting(
        hunt, facts=facts, relations=relations, rules=rules, exclude=exclude
    )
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
    advice = f"The same command{', without --fresh,' if fresh else ''} resumes the run."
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
    as_json: Json = False,
) -> None:
    """Join the shards of a run into one run."""
    from factmorph.api import running

    _show(running.merge(shards, output=output, fresh=fresh), as_json)


@app.command()
def demo(
    n: Annotated[int, typer.Option("-n", metavar="N", help="The most cases to write.")] = 120,
    seed: Annotated[int, typer.Option(metavar="S", help="Another seed gives other cases.")] = 0,
) -> None:
    """Test a small local model on the starter facts, and report in ./factmorph-demo/."""
    from factmorph.api import demonstrating

    advice = "Run the demo again."
    with interruptible(advice):
        shown = demonstrating.demo(n=n, seed=seed, progress=True)
    _show(shown.run, False, advice)
    print(f"\nEach failure with its proof is in the report: {printable(str(shown.report))}")


def _show(stored: "Run", as_json: bool, advice: str = "") -> None:
    from factmorph.reports.terminal import summary_text

    summary = stored.summary
    print(summary.model_dump_json(indent=2) if as_json else summary_text(stored))
    if not summary.complete:
        errors = (result.why for result in stored.results() if result.verdict == "error")
        cause = (summary.stopped or next(errors)).rstrip(".")
        raise BrokenRun(f"The run in {stored.path} is unfinished. {cause}. {advice}")
