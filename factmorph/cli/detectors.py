"""The commands that score answers and rank the scorers, with UniFact's spellings beside ours."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import factmorph
from factmorph.cli.command import (
    UNIFACT,
    AskAgain,
    Fresh,
    Json,
    Take,
    Typed,
    argument,
    flag,
    interruptible,
    output,
    refuse_for_stored_answers,
    same_command,
    say_written,
    settled,
)
from factmorph.errors import InvalidInput
from factmorph.settings import declared, names_in
from factmorph.settings.asking import Labelling, Limits, ModelOptions, Prompting, local_by_default
from factmorph.settings.detectors import FROM_LOGPROBS, FROM_TEXT, DetectorSettings
from factmorph.settings.jobs import DETECTORS, MODEL
from factmorph.settings.papers import UnifactPrompting
from factmorph.shell import command_line
from factmorph.terminal import printable

_SPELT = ("--model_name_or_path", "--target_llm_name")
Model = Annotated[
    str | None, replace(MODEL, help="The model under test. A bare name means hf:NAME.", also=_SPELT)
]
DataDir = Annotated[
    Path, flag("DIR", "The data sets' folder, or one set's file.", "--data_base_dir")
]
Judge = Annotated[Labelling, Take(keys=False, also=UNIFACT)]
_Dataset = Annotated[
    str | None,
    flag("NAME", "One of triviaqa, nq, popqa, hotpotqa and 2wikimultihopqa.", "--dataset_name"),
]
_DatasetType = Annotated[
    str, flag("TYPE", "One type of question, such as bridge.", "--dataset_type")
]
_ResultsDir = Annotated[
    Path, flag("DIR", "The folder that holds MODEL/DATASET/TYPE.", "--results_base_dir")
]
_Only = Annotated[
    list[str] | None,
    replace(DETECTORS, help="Use only these detectors' scores.", also=("--detection_methods",)),
]
_Scoring = Annotated[
    list[str] | None,
    replace(
        DETECTORS,
        help=f"{DETECTORS.help} By default {', '.join(FROM_LOGPROBS)}, if the model gives "
        f"logprobs, and {', '.join(FROM_TEXT)}, unless it runs in this process.",
        also=("--detect_methods", "--fv_methods"),
    ),
]
_FOR_NEW_ANSWERS = (
    *("dataset", "dataset_type", "start", "end", "data_dir", "results_dir", "fresh"),
    *(each.name for each in declared(Prompting) if each.name != "seed"),
)


def detect(
    folder: Annotated[Path | None, argument("DIR", "A run or results folder to add to.")] = None,
    detectors: _Scoring = None,
    model: Model = None,
    dataset: _Dataset = None,
    dataset_type: _DatasetType = "total",
    start: Annotated[int, flag("N", "The first question, from 0.", "--start_question")] = 0,
    end: Annotated[int, flag("N", "Stop before this question.", "--end_question")] = 500,
    data_dir: DataDir = Path("data"),
    results_dir: _ResultsDir = Path("results"),
    fresh: Fresh = False,
    ask_again: AskAgain = False,
    *,
    settings: Annotated[DetectorSettings, Take(also=UNIFACT)],
    prompting: Annotated[
        Prompting,
        Take(kind=UnifactPrompting, without=["repeats"], keys=False, rare=True, also=UNIFACT),
    ],
    options: ModelOptions,
    limits: Limits,
    typed: Typed,
) -> None:
    """These are the answers stored in DIR, or a model's on a data set. Stored answers and samples
    are kept, so the same command resumes, and adds detectors.
    """
    with interruptible(f"{same_command(fresh)} resumes."):
        if folder:
            refuse_for_stored_answers(typed, _FOR_NEW_ANSWERS)
            scores = factmorph.detect(
                folder,
                names_in(detectors or []),
                settings=settings,
                model=local_by_default(model) if model and "model" in typed else None,
                options=options,
                limits=limits,
                ask_again=ask_again,
                progress=True,
            )
            if all(score is None for each in scores.values() for score in each.values()):
                raise InvalidInput("No answer got a score. The reason is above.")
        elif model and dataset:
            folder = factmorph.detect_dataset(
                dataset,
                names_in(detectors or []),
                model=local_by_default(model),
                dataset_type=dataset_type,
                start=start,
                end=end,
                data_dir=data_dir,
                results_dir=results_dir,
                settings=settings,
                prompting=prompting,
                options=options,
                limits=limits,
                fresh=fresh,
                ask_again=ask_again,
                progress=True,
            )
        else:
            raise InvalidInput("Name a run's folder, or give --model and --dataset.")
    command = f"factmorph evaluate {command_line(folder)}"
    print(printable(f"Scored. To rank the detectors: {command}"))


def evaluate(
    folders: Annotated[
        list[Path] | None, argument("DIR...", "Runs, results folders, or a folder above them.")
    ] = None,
    detectors: _Only = None,
    against: Annotated[
        str | None, flag("NAME", "Take differences from this, not the best.")
    ] = None,
    html: Annotated[Path | None, flag("FILE", "Write one page with ROC and cost plots.")] = None,
    csv: Annotated[Path | None, flag("FILE", "Write a row for each method and folder.")] = None,
    latex: Annotated[Path | None, flag("FILE", "Write the table of AUROCs.")] = None,
    as_json: Json = False,
    model: Model = None,
    dataset: _Dataset = None,
    dataset_type: _DatasetType = "total",
    data_dir: DataDir = Path("data"),
    results_dir: _ResultsDir = Path("results"),
    ask_again: AskAgain = False,
    *,
    judge: Judge,
    limits: Limits,
) -> None:
    """Name folders, or --model and --dataset as for detect. A FILE named - is printed in place of
    the text.
    """
    from factmorph.benchmarks.unifact.results import results_folder

    html, csv, latex = settled(html), settled(csv), settled(latex)
    if not folders:
        if not (model and dataset):
            raise InvalidInput("Name a folder to evaluate, or give --model and --dataset.")
        folders = [results_folder(results_dir, model, dataset, dataset_type)]
    with interruptible("The judge's replies so far are kept." if judge.judge else ""):
        evaluations = factmorph.evaluate(
            *folders,
            detectors=names_in(detectors or []),
            against=against,
            limits=limits,
            dataset=dataset,
            data_dir=data_dir,
            ask_again=ask_again,
            progress=True,
            **judge.given(),
        )
    print(
        factmorph.evaluation_report(evaluations, html=html, csv=csv, latex=latex, as_json=as_json)
    )
    say_written(html, csv, latex)


def calibrate(
    run: Annotated[Path, argument("DIR", "A run with detectors' scores.")],
    output: Annotated[Path, output("FILE", "The file to write.")] = Path("calibration.json"),
    detectors: _Only = None,
    false_alarm_rate: Annotated[
        float, flag("X", "The share of right answers that may be flagged.")
    ] = 0.05,
    as_json: Json = False,
) -> None:
    from factmorph.reports.calibration import calibration_text

    fitted = factmorph.calibrate(
        run, output=output, detectors=names_in(detectors or []), false_alarm_rate=false_alarm_rate
    )
    print(fitted.model_dump_json(indent=2) if as_json else calibration_text(fitted))
    say_written(output)


def check(
    question: Annotated[str, argument("QUESTION", "The question.")],
    answer: Annotated[
        str | None, argument("ANSWER", "The answer. Without one, the model is asked.")
    ] = None,
    calibration: Annotated[Path, flag("FILE", "What calibrate wrote.")] = Path("calibration.json"),
    form: Annotated[
        str | None, flag("FORM", "Such as yes_no. By default, what the question looks like.")
    ] = None,
    context: Annotated[
        list[str] | None, flag("TEXT", "A passage retrieved for the answer. Repeatable.")
    ] = None,
    as_json: Json = False,
    *,
    evidence: Annotated[DetectorSettings, Take(only=["index"])],
    options: Annotated[ModelOptions, Take(only=["base_url", "api_key_env", "header", "device"])],
    limits: Annotated[Limits, Take(only=["timeout", "retries"])],
) -> None:
    """It exits 1 if the answer is flagged."""
    from factmorph.reports.calibration import check_text

    with interruptible("Nothing was checked."):
        result = factmorph.check(
            question,
            answer,
            calibration=calibration,
            form=form,
            contexts=context,
            index=evidence.index,
            options=options,
            limits=limits,
        )
    print(result.model_dump_json(indent=2) if as_json else check_text(result))
    raise typer.Exit(1 if result.verdict == "flagged" else 0)
