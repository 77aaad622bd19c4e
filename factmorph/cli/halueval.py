"""`halueval generate`, `filter`, `evaluate`, `import` and `analyze`, with HaluEval's flags."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factmorph.cli import run_options
from factmorph.cli.flags import InputEncoding, Json, flag, grouped, say_written
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import LIMITS, MODEL
from factmorph.errors import BrokenRun
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.settings.asking import Limits, ModelOptions

app = typer.Typer()

_Model = Annotated[str, flag("SPEC", "The model. A bare name, such as gpt-4o, means openai:NAME.")]
_PairedTask = Annotated[str, flag("TASK", "qa, dialogue or summarization.", "--task")]
_Task = Annotated[str, flag("TASK", "qa, dialogue, summarization or general.", "--task")]
_Data = Annotated[Path | None, flag("FILE", "The samples. Default: data/TASK_data.json.")]
_Knowledge = Annotated[bool, flag("", "Show each row's knowledge too.", "--with-knowledge")]
_Limit = Annotated[int | None, flag("N", "Use only the first N rows.")]
_Seed = Annotated[int, flag("N", "The same seed gives the same draws.")]
_Temperature = Annotated[float, flag("X", "The model's temperature.")]
_Fresh = Annotated[bool, flag("", "Start again, in place of what is there.", "--fresh")]

_RESUME = "The same command, without --fresh, resumes."


def _output(default: str) -> Any:
    return flag("FILE", f"Default: TASK/TASK_{default}.json.", "--output", "-o")


@app.command()
@grouped(options=MODEL, limits=LIMITS)
def generate(
    context: typer.Context,
    seed_data: Annotated[
        Path, flag("FILE", "HotpotQA, OpenDialKG or CNN/Daily Mail.", "--seed-data", "--seed_data")
    ],
    model: _Model,
    task: _PairedTask = "qa",
    strategy: Annotated[str, flag("NAME", "one-turn or multi-turn.")] = "one-turn",
    output: Annotated[Path | None, _output("STRATEGY_data")] = None,
    limit: _Limit = 10_000,
    seed: _Seed = 0,
    temperature: _Temperature = 1.0,
    max_tokens: Annotated[int, flag("N", "The longest text.")] = 256,
    encoding: InputEncoding = "utf-8",
    fresh: _Fresh = False,
    *,
    options: "ModelOptions",
    limits: "Limits",
) -> None:
    """Have a model write a hallucinated text beside each right one."""
    from factmorph.api.halueval_samples import halueval_generate
    from factmorph.reports.halueval.terminal import samples_text

    with interruptible(_RESUME):
        made = halueval_generate(
            **_arguments(context), options=options, limits=limits, progress=True
        )
    print(samples_text(made))


@app.command("filter")
@grouped(options=MODEL, limits=LIMITS)
def filter_(
    context: typer.Context,
    model: _Model,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE FILE]", help="Default: the files of the two strategies."),
    ] = None,
    task: _PairedTask = "qa",
    output: Annotated[Path | None, _output("filtering_data")] = None,
    seed: _Seed = 0,
    temperature: _Temperature = 0.0,
    max_tokens: run_options.MaxTokens = None,
    encoding: InputEncoding = "utf-8",
    fresh: _Fresh = False,
    *,
    options: "ModelOptions",
    limits: "Limits",
) -> None:
    """Have a model keep the more believable of two hallucinated texts."""
    from factmorph.api.halueval_samples import halueval_filter
    from factmorph.reports.halueval.terminal import samples_text

    given = _arguments(context, files=files or ())
    with interruptible(_RESUME):
        made = halueval_filter(**given, options=options, limits=limits, progress=True)
    print(samples_text(made))


@app.command()
@grouped(options=MODEL, limits=LIMITS)
def evaluate(
    context: typer.Context,
    model: _Model,
    task: _Task = "qa",
    data: _Data = None,
    output: Annotated[Path | None, _output("MODEL_results")] = None,
    with_knowledge: _Knowledge = False,
    as_json: Json = False,
    limit: _Limit = None,
    seed: _Seed = 0,
    temperature: _Temperature = 0.0,
    max_tokens: run_options.MaxTokens = None,
    encoding: InputEncoding = "utf-8",
    fresh: _Fresh = False,
    *,
    options: "ModelOptions",
    limits: "Limits",
) -> None:
    """Measure how well a model recognises hallucinated texts."""
    from factmorph.api.halueval import halueval_evaluate
    from factmorph.reports.halueval.terminal import recognition_text

    given = _arguments(context, data=data or _data(task))
    with interruptible(_RESUME):
        found = halueval_evaluate(**given, options=options, limits=limits, progress=True)
    print(found.model_dump_json(indent=2) if as_json else recognition_text(found))
    if found.unfinished:
        raise BrokenRun(f"{found.unfinished} {_RESUME}")
    print(printable(f"Wrote {found.results}"), file=sys.stderr)
    if not found.scored:
        raise BrokenRun("Every call was truncated or blocked. Check --max-tokens and the context.")


@app.command("import")
@grouped(options=MODEL.without("batch_size"))
def import_(
    context: typer.Context,
    model: _Model,
    output: Annotated[Path, flag("DIR", "The run folder to write.", "--output", "-o")],
    task: _Task = "qa",
    data: _Data = None,
    with_knowledge: _Knowledge = False,
    limit: _Limit = None,
    max_tokens: Annotated[int | None, flag("N", "The longest sample a detector draws.")] = None,
    encoding: InputEncoding = "utf-8",
    fresh: _Fresh = False,
    *,
    options: "ModelOptions",
) -> None:
    """Store labelled texts as a run, for `detect` and `evaluate`.

    The model is the one that the detectors will use.
    """
    from factmorph.api.halueval import halueval_import

    run = halueval_import(**_arguments(context, data=data or _data(task)), options=options)
    folder = shlex.quote(str(run.path))
    print(printable(f"Wrote {run.summary.cases:,} labelled texts to {run.path}"))
    print(printable(f"To score them: factmorph detect {folder} --detectors NAME,NAME"))


@app.command()
def analyze(
    context: typer.Context,
    result: Annotated[Path, flag("FILE", "A results file, or a data file.", "--result", "--data")],
    task: _Task = "qa",
    category: Annotated[str, flag("NAME", "all or failed.")] = "all",
    topics: Annotated[int | None, flag("N", "Default: 10 for all, 5 for failed.")] = None,
    min_texts: Annotated[int | None, flag("N", "Keep the terms that N texts have.")] = None,
    html: Annotated[Path | None, flag("FILE", "Plot the topics in one page.")] = None,
    as_json: Json = False,
    seed: _Seed = 0,
    spacy_model: Annotated[str, flag("NAME", "It finds nouns and adjectives.")] = "en_core_web_sm",
    encoding: InputEncoding = "utf-8",
) -> None:
    """Find the topics of all samples, or of the failed ones."""
    from factmorph.api.halueval import halueval_analyze
    from factmorph.reports.halueval.topics import topics_text

    found = halueval_analyze(**_arguments(context), progress=True)
    print(found.model_dump_json(indent=2) if as_json else topics_text(found))
    say_written(html)


def _arguments(context: typer.Context, **settled: Any) -> dict[str, Any]:
    """A command's own flags are its function's parameters of the same names."""
    others = {"as_json", *MODEL.flags, *LIMITS.flags}
    given = {name: value for name, value in context.params.items() if name not in others} | settled
    if "model" in given and not {":", "/"} & set(given["model"]):
        given["model"] = f"openai:{given['model']}"
    return given


def _data(task: str) -> Path:
    """HaluEval's script runs in a folder beside its data."""
    path = Path("data", f"{task}_data.json")
    return Path("..", path) if not path.exists() and Path("..", path).exists() else path
