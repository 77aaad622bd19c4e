"""The `detect` command."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli import detector_options, run_options
from factmorph.cli import unifact_flags as unifact
from factmorph.cli.flags import flag, grouped, is_typed, names, refuse_for_stored_answers
from factmorph.cli.interrupts import interruptible, same_command
from factmorph.cli.run_options import LIMITS
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.settings.asking import Limits, ModelOptions

app = typer.Typer()

_FOR_NEW_ANSWERS = (
    *("dataset", "dataset_type", "start", "end", "data_dir", "results_dir", "fresh"),
    *("system", "prompt_template", "temperature", "top_p", "max_tokens"),
)


@app.command(cls=unifact.WordLists)
@grouped(
    options=unifact.MODEL.plus(scheduler=run_options.Scheduler),
    limits=LIMITS,
    tuning=detector_options.TUNING,
)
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
    fresh: run_options.Fresh = False,
    ask_again: Annotated[
        bool,
        flag("", "With DIR: ask helper, checker and verifier anew.", "--ask-again"),
    ] = False,
    system: run_options.System = None,
    prompt_template: run_options.Template = None,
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
    *,
    options: "ModelOptions",
    limits: "Limits",
    tuning: detector_options.TuningFlags,
) -> None:
    """Score answers with detectors.

    These are the answers stored in DIR, or a model's on a data set.
    Stored answers and samples are kept, so the same command resumes, and adds detectors.
    """
    from factmorph.api import detecting
    from factmorph.benchmarks.asking import UNIFACT_PROMPTING

    chosen = names(detectors)
    settings = detector_options.settings(tuning, seed=seed, nli_model=nli_model, embedder=embedder)
    with interruptible(f"{same_command(fresh)} resumes."):
        if folder:
            refuse_for_stored_answers(context, _FOR_NEW_ANSWERS)
            scores = detecting.detect(
                folder,
                chosen,
                settings=settings,
                model=unifact.spec(model) if model and is_typed(context, "model") else None,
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
            prompting = run_options.prompting(
                system=system,
                prompt_template=prompt_template,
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
