"""The `gate`, `baseline` and `compare` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from factmorph.cli import run_options as flags
from factmorph.cli.interrupts import interruptible
from factmorph.errors import BrokenRun
from factmorph.terminal import printable

app = typer.Typer()


def _share(text: str) -> Any:
    return typer.Option(metavar="X", help=text)


RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")]
Alpha = Annotated[float, _share("The rate of false alarms, over all tests together.")]
MaxUnscored = Annotated[
    float | None, _share("The share of replies that may go unscored.  [default: 0.02]")
]


@app.command()
def gate(
    run: RunFolder,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A baseline file or a run folder to compare with."),
    ] = None,
    alpha: Alpha = 0.05,
    detect_drop: Annotated[
        float | None, _share("Exit 4 unless the suite can show a drop in accuracy of this size.")
    ] = None,
    shared_cases: Annotated[
        bool, typer.Option(help="If the suites differ, compare the cases that they share.")
    ] = False,
    min_accuracy: Annotated[float | None, _share("Fail below this share, such as 0.8.")] = None,
    max_hallucination_rate: Annotated[float | None, _share("Fail above this share.")] = None,
    min_consistency: Annotated[
        float | None, _share("Fail if a smaller share of related answers agree.")
    ] = None,
    max_flagged_rate: Annotated[
        float | None, _share("Fail if the oracle flags more of the keyless replies. An estimate.")
    ] = None,
    max_oracle_score: Annotated[
        float | None, _share("Fail above this mean probability of a hallucination. An estimate.")
    ] = None,
    min_factscore: Annotated[
        float | None, _share("Fail below this mean FActScore. An estimate.")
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
    from factmorph.reports.gate import gate_text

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


@app.command()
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
    limit: flags.Limit = None,
    alpha: Alpha = 0.05,
    max_unscored: MaxUnscored = None,
    fresh: flags.Fresh = False,
    reuse: flags.Reuse = False,
    cache: flags.Cache = None,
    repeats: flags.Repeats = 1,
    system: flags.System = None,
    prompt_template: flags.Template = None,
    temperature: flags.Temperature = None,
    top_p: flags.TopP = None,
    max_tokens: flags.MaxTokens = None,
    seed: flags.Seed = None,
    base_urls: Annotated[
        list[str] | None,
        typer.Option("--base-url", metavar="URL", help="Once, or once for each served model."),
    ] = None,
    api_key_envs: Annotated[
        list[str] | None,
        typer.Option("--api-key-env", metavar="NAME", help="Once, or once for each served model."),
    ] = None,
    headers: flags.Headers = None,
    extra_body: flags.ExtraBody = None,
    thinking: flags.Thinking = None,
    dtype: flags.Dtype = None,
    device: flags.Device = None,
    batch_size: flags.BatchSize = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    nli: flags.Nli = False,
    nli_model: flags.NliModel = None,
    judge: flags.Judge = None,
    judge_base_url: flags.JudgeBaseUrl = None,
    judge_api_key_env: flags.JudgeApiKeyEnv = None,
) -> None:
    """Ask several models the same cases, and rank them.

    It exits 3 if any model's run is broken. The others are still ranked.
    """
    from factmorph.api import comparing
    from factmorph.reports.ranking import ranking_text

    resuming = f"The same command{', without --fresh,' if fresh else ''} resumes."
    with interruptible(resuming if output else "Add -o DIR to keep the replies next time."):
        ranking = comparing.compare(
            suite,
            models=models,
            output=output,
            options=flags.model_options(
                headers=headers,
                extra_body=extra_body,
                thinking=thinking,
                dtype=dtype,
                device=device,
                batch_size=batch_size,
            ),
            base_urls=base_urls or (),
            api_key_envs=api_key_envs or (),
            prompting=flags.prompting(
                system=system,
                template=prompt_template,
                temperature=temperature,
                top_p=top_p,
                max_tokens=max_tokens,
                seed=seed,
                repeats=repeats,
            ),
            judging=flags.judging(
                nli=nli,
                nli_model=nli_model,
                judge=judge,
                base_url=judge_base_url,
                api_key_env=judge_api_key_env,
            ),
            limits=flags.limits(concurrency=concurrency, rpm=rpm, timeout=timeout, retries=retries),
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
        names = ", ".join(entrant.model for entrant in ranking.unranked)
        raise BrokenRun(f"Not ranked, because of a broken run: {names}.")
