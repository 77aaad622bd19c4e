"""The `halueval` commands, with HaluEval's flags."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import factmorph
from factmorph.cli.command import (
    Encoding,
    Fresh,
    Json,
    Seed,
    Take,
    argument,
    flag,
    interruptible,
    output,
    say_written,
)
from factmorph.errors import BrokenRun
from factmorph.settings import with_defaults
from factmorph.settings.asking import Limits, ModelOptions, Prompting
from factmorph.settings.jobs import MODEL
from factmorph.settings.papers import JUDGING, WRITING
from factmorph.shell import command_line
from factmorph.terminal import printable

_RESUME = "The same command, without --fresh, resumes."
_BARE = "A bare name, such as gpt-4o, means openai:NAME."


def _hosted_by_default(model: str) -> str:
    return model if {":", "/"} & set(model) else f"openai:{model}"


_TESTED = replace(MODEL, help=f"The model under test. {_BARE}", read=_hosted_by_default)
_Writer = Annotated[str, replace(_TESTED, help=f"The model that writes. {_BARE}", key=False)]
_Chooser = Annotated[str, replace(_TESTED, help=f"The model that chooses. {_BARE}", key=False)]
_PairedTask = Annotated[str, flag("TASK", "One of qa, dialogue and summarization.")]
_Task = Annotated[str, flag("TASK", "One of qa, dialogue, summarization and general.")]
_Data = Annotated[Path | None, flag("FILE", "The samples. By default, data/TASK_data.json.")]
_Knowledge = Annotated[bool, flag("", "Show each row's knowledge too.")]
_Limit = Annotated[int | None, flag("N", "Use only the first N rows.")]


def _decoding(**defaults: float) -> Take:
    kind = with_defaults(Prompting, seed=0, **defaults)
    return Take(only=["temperature", "max_tokens", "seed"], keys=False, kind=kind)


def _output(default: str) -> Any:
    return output("FILE", f"The file to write. By default, TASK/TASK_{default}.json.")


def generate(
    seed_data: Annotated[
        Path, flag("FILE", "Rows of HotpotQA, OpenDialKG or CNN/Daily Mail.", "--seed_data")
    ],
    model: _Writer,
    task: _PairedTask = "qa",
    strategy: Annotated[str, flag("NAME", "Either one-turn or multi-turn.")] = "one-turn",
    output: Annotated[Path | None, _output("STRATEGY_data")] = None,
    limit: _Limit = 10_000,
    encoding: Encoding = "utf-8",
    fresh: Fresh = False,
    *,
    decoding: Annotated[Prompting, _decoding(**WRITING)],
    options: ModelOptions,
    limits: Limits,
) -> None:
    from factmorph.benchmarks.halueval.report import samples_text

    with interruptible(_RESUME):
        made = factmorph.halueval_generate(
            task,
            seed_data,
            model=model,
            strategy=strategy,
            output=output,
            limit=limit,
            options=options,
            limits=limits,
            encoding=encoding,
            fresh=fresh,
            progress=True,
            **decoding.decoding(),
        )
    print(samples_text(made))


def filter_(
    model: _Chooser,
    files: Annotated[
        list[Path] | None, argument("FILE FILE", "By default, those of the two strategies.")
    ] = None,
    task: _PairedTask = "qa",
    output: Annotated[Path | None, _output("filtering_data")] = None,
    encoding: Encoding = "utf-8",
    fresh: Fresh = False,
    *,
    decoding: Annotated[Prompting, _decoding(**JUDGING)],
    options: ModelOptions,
    limits: Limits,
) -> None:
    from factmorph.benchmarks.halueval.report import samples_text

    with interruptible(_RESUME):
        made = factmorph.halueval_filter(
            task,
            files or (),
            model=model,
            output=output,
            options=options,
            limits=limits,
            encoding=encoding,
            fresh=fresh,
            progress=True,
            **decoding.decoding(),
        )
    print(samples_text(made))


def evaluate(
    model: Annotated[str, _TESTED],
    task: _Task = "qa",
    data: _Data = None,
    output: Annotated[Path | None, _output("MODEL_results")] = None,
    with_knowledge: _Knowledge = False,
    as_json: Json = False,
    limit: _Limit = None,
    encoding: Encoding = "utf-8",
    fresh: Fresh = False,
    *,
    decoding: Annotated[Prompting, _decoding(**JUDGING)],
    options: ModelOptions,
    limits: Limits,
) -> None:
    from factmorph.benchmarks.halueval.report import recognition_text

    with interruptible(_RESUME):
        found = factmorph.halueval_evaluate(
            task,
            data or _data(task),
            model=model,
            output=output,
            with_knowledge=with_knowledge,
            limit=limit,
            options=options,
            limits=limits,
            encoding=encoding,
            fresh=fresh,
            progress=True,
            **decoding.decoding(),
        )
    print(found.model_dump_json(indent=2) if as_json else recognition_text(found))
    if found.unfinished:
        raise BrokenRun(f"{found.unfinished} {_RESUME}")
    print(printable(f"Wrote {found.results}"), file=sys.stderr)
    if not found.scored:
        raise BrokenRun("Every call was truncated or blocked. Check --max-tokens and the context.")


def import_(
    model: Annotated[str, _TESTED],
    output: Annotated[Path, output("DIR", "The run folder to write.")],
    task: _Task = "qa",
    data: _Data = None,
    with_knowledge: _Knowledge = False,
    limit: _Limit = None,
    encoding: Encoding = "utf-8",
    fresh: Fresh = False,
    *,
    decoding: Annotated[Prompting, Take(only=["max_tokens"], keys=False)],
    options: Annotated[ModelOptions, Take(without=["batch_size", "scheduler"])],
) -> None:
    """The model is the one that the detectors will use."""
    run = factmorph.halueval_import(
        task,
        data or _data(task),
        model=model,
        output=output,
        with_knowledge=with_knowledge,
        limit=limit,
        max_tokens=decoding.max_tokens,
        options=options,
        encoding=encoding,
        fresh=fresh,
    )
    folder = command_line(run.path)
    print(printable(f"Wrote {run.summary.cases:,} labelled texts to {run.path}"))
    print(printable(f"To score them: factmorph detect {folder} --detectors NAME,NAME"))


def analyze(
    result: Annotated[Path, flag("FILE", "A results file, or a data file.", "--data")],
    task: _Task = "qa",
    category: Annotated[str, flag("all|failed", "Which samples to look at.")] = "all",
    topics: Annotated[int | None, flag("N", "How many. By default 10, or 5 of the failed.")] = None,
    min_texts: Annotated[int | None, flag("N", "Keep the terms that N texts have.")] = None,
    html: Annotated[Path | None, flag("FILE", "Plot the topics in one page.")] = None,
    as_json: Json = False,
    seed: Seed = 0,
    spacy_model: Annotated[
        str, flag("NAME", "The spaCy model that tags the words.")
    ] = "en_core_web_sm",
    encoding: Encoding = "utf-8",
) -> None:
    from factmorph.benchmarks.halueval.report import topics_text

    found = factmorph.halueval_analyze(
        task,
        result,
        category=category,
        topics=topics,
        min_texts=min_texts,
        seed=seed,
        html=html,
        spacy_model=spacy_model,
        encoding=encoding,
        progress=True,
    )
    print(found.model_dump_json(indent=2) if as_json else topics_text(found))
    say_written(html)


def _data(task: str) -> Path:
    """HaluEval's script runs in a folder beside its data."""
    path = Path("data", f"{task}_data.json")
    return Path("..", path) if not path.exists() and Path("..", path).exists() else path
