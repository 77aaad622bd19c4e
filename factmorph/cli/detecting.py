"""The `detect` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from factmorph.cli import detector_options
from factmorph.cli import run_options as flags
from factmorph.cli import unifact_flags as unifact
from factmorph.cli.interrupts import interruptible
from factmorph.cli.unifact_flags import flag
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

app = typer.Typer()

_FOR_NEW_ANSWERS = (
    *("dataset", "dataset_type", "start", "end", "data_dir", "results_dir", "fresh"),
    *("system", "prompt_template", "temperature", "top_p", "max_tokens"),
)


@app.command(cls=unifact.WordLists)
@detector_options.tunable
def detect(
    context: typer.Context,
    detectors: Annotated[
        list[str],
        flag(
            "A,B",
            "Names, or python:MODULE:CLASS.",
            "--detectors",
            "--detect_methods",
            "--fv_methods",
        ),
    ],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A run or results folder to add to.")
    ] = None,
    model: unifact.Model = None,
    dataset: unifact.Dataset = None,
    dataset_type: unifact.DatasetType = "total",
    start: Annotated[
        int, flag("N", "The first question, from 0.", "--start", "--start_question")
    ] = 0,
    end: Annotated[int, flag("N", "Stop before this one.", "--end", "--end_question")] = 500,
    data_dir: unifact.DataDir = Path("data"),
    results_dir: unifact.ResultsDir = Path("results"),
    fresh: flags.Fresh = False,
    ask_again: Annotated[
        bool,
        flag("", "With DIR: ask helper, checker and verifier anew.", "--ask-again"),
    ] = False,
    system: flags.System = None,
    prompt_template: flags.Template = None,
    temperature: Annotated[
        float, flag("X", "Of the answer.", "--temperature", "--main_temp")
    ] = 0.8,
    top_p: Annotated[float, flag("X", "Of the answer.", "--top-p", "--main_top_p")] = 0.9,
    max_tokens: Annotated[
        int, flag("N", "The longest answer.", "--max-tokens", "--max_new_tokens")
    ] = 30,
    seed: Annotated[int, flag("N", "The seed for sampling.", "--seed", "--base_seed")] = 42,
    nli_model: detector_options.NliModel = None,
    embedder: detector_options.Embedder = None,
    base_url: flags.BaseUrl = None,
    api_key_env: flags.ApiKeyEnv = None,
    headers: flags.Headers = None,
    extra_body: flags.ExtraBody = None,
    thinking: flags.Thinking = None,
    dtype: flags.Dtype = None,
    device: flags.Device = None,
    batch_size: flags.BatchSize = None,
    scheduler: flags.Scheduler = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    max_calls: flags.MaxCalls = None,
    *,
    tuning: detector_options.Tuning,
) -> None:
    """Score answers with detectors: those stored in DIR, or a model's on a data set.

    Stored answers and samples are kept, so the same command resumes, and adds detectors.
    """
    from factmorph.api import detecting
    from factmorph.benchmarks.asking import UNIFACT_PROMPTING

    chosen = unifact.names(detectors)
    settings = detector_options.settings(tuning, seed=seed, nli_model=nli_model, embedder=embedder)
    options = flags.model_options(
        base_url=base_url,
        api_key_env=api_key_env,
        headers=headers,
        extra_body=extra_body,
        thinking=thinking,
        dtype=dtype,
        device=unifact.device(device),
        batch_size=batch_size,
        scheduler=scheduler,
    )
    limits = flags.limits(
        concurrency=concurrency, rpm=rpm, timeout=timeout, retries=retries, max_calls=max_calls
    )
    with interruptible(f"The same command{', without --fresh,' if fresh else ''} resumes."):
        if folder:
            _refuse_flags_for_new_answers(context)
            scores = detecting.detect(
                folder,
                chosen,
                settings=settings,
                model=unifact.spec(model) if model and _is_typed(context, "model") else None,
                options=options,
                limits=limits,
                ask_again=ask_again,
                progress=True,
            )
            if all(score is None for each in scores.values() for score in each.values()):
                raise InvalidInput("No answer got a score. The reason is above.")
        elif ask_again:
            raise InvalidInput("--ask-again is for stored answers. Name their folder.")
        elif model and dataset:
            prompting = flags.prompting(
                system=system,
                template=prompt_template,
                temperature=temperature,
                top_p=top_p,
                max_tokens=max_tokens,
                seed=seed,
            )
            bare = {} if prompt_template else {"template": UNIFACT_PROMPTING.template}
            folder = detecting.detect_dataset(
                dataset,
                chosen,
                model=unifact.spec(model),
                dataset_type=dataset_type,
                start=start,
                end=end,
                data_dir=data_dir,
                results_dir=results_dir,
                settings=settings,
                prompting=prompting.model_copy(update=bare),
                options=options,
                limits=limits,
                fresh=fresh,
                progress=True,
            )
        else:
            raise InvalidInput("Name a run's folder, or give --model and --dataset.")
    print(
        printable(f"Scored. To rank the detectors: factmorph evaluate {shlex.quote(str(folder))}")
    )


def _refuse_flags_for_new_answers(context: typer.Context) -> None:
    for name in _FOR_NEW_ANSWERS:
        if _is_typed(context, name):
            spelling = name.replace("_", "-")
            raise InvalidInput(f"--{spelling} does not apply to stored answers. Leave it out.")


def _is_typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"
