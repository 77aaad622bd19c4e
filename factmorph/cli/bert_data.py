"""`tune bert-data`, with UniFact's spelling of each flag beside ours."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from factmorph.cli import run_options
from factmorph.cli import unifact_flags as unifact
from factmorph.cli.flags import flag, grouped, refuse_for_stored_answers
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import LIMITS
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.settings.asking import Judging, Limits, ModelOptions

app = typer.Typer()

DEFAULT_FILE = Path("bert/training_data.json")

_Retries = Annotated[
    int | None, flag("N", "The most retries of one call.", "--retries", "--judge_max_retries")
]
_SETS = "--datasets_and_types"
_FOR_NEW_ANSWERS = {
    *("model", "dataset", "start", "end", "answers_dir", "fresh"),
    *("temperature", "top_p", "max_tokens", "seed"),
}


class _SetsAsWords(TyperCommand):
    """UniFact's flag takes separate words, each with commas of its own."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            follows = spread[-2:-1] == [_SETS] and not word.startswith("-")
            spread += [_SETS, word] if follows else [word]
        return super().parse_args(ctx, spread)


@app.command(cls=_SetsAsWords)
@grouped(
    judging=unifact.JUDGING,
    options=unifact.MODEL.only("base_url", "api_key_env", "device"),
    limits=LIMITS.without("max_calls").plus(retries=_Retries),
)
def bert_data(
    context: typer.Context,
    index: Annotated[str, flag("INDEX", "Where passages are searched for.")],
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Runs, or results folders.")
    ] = None,
    output: Annotated[
        Path, flag("FILE", "The file to write.", "--output", "-o", "--output_file", "--data_path")
    ] = DEFAULT_FILE,
    k: Annotated[int, flag("N", "Passages for each answer.", "-k", "--retrieval_topk")] = 3,
    *,
    judging: "Judging",
    model: unifact.Model = None,
    dataset: Annotated[
        list[str] | None,
        flag("NAME[:TYPE,TYPE]", "Repeatable. Default: UniFact's five.", "--dataset", _SETS),
    ] = None,
    start: Annotated[int, flag("N", "The first question.", "--start", "--start_index")] = 1000,
    end: Annotated[int, flag("N", "Stop before this one.", "--end", "--end_index")] = 1300,
    data_dir: unifact.DataDir = Path("data"),
    answers_dir: Annotated[
        Path, flag("DIR", "Keeps the model's answers.", "--answers-dir", "--cache_base_dir")
    ] = Path("cache"),
    fresh: run_options.Fresh = False,
    temperature: Annotated[float, flag("X", "Of answers.", "--temperature", "--main_temp")] = 0.7,
    top_p: Annotated[float, flag("X", "Of answers.", "--top-p", "--main_top_p")] = 0.9,
    max_tokens: Annotated[
        int, flag("N", "The longest answer.", "--max-tokens", "--max_new_tokens")
    ] = 50,
    seed: Annotated[int, flag("N", "The seed for sampling.", "--seed", "--base_seed")] = 42,
    options: "ModelOptions",
    limits: "Limits",
) -> None:
    """Make BERT-FV's training data.

    This is labelled answers, each with passages from an index.
    Name folders of answers, or give --model to have it answer questions of the data sets.
    """
    from factmorph.api.bert_data import TRAINING_PROMPTING, UNIFACT_SETS, Asking, make_bert_data
    from factmorph.reports.figures import left_out_lines
    from factmorph.settings.asking import Prompting

    answers: list[Path] | Asking
    if folders:
        refuse_for_stored_answers(context, sorted(_FOR_NEW_ANSWERS))
        answers = folders
    elif model:
        sampling = {"temperature": temperature, "top_p": top_p, "max_tokens": max_tokens}
        answers = Asking(
            model=unifact.spec(model),
            datasets=dataset or UNIFACT_SETS,
            start=start,
            end=end,
            prompting=Prompting(template=TRAINING_PROMPTING.template, seed=seed, **sampling),
            options=options,
            answers_dir=answers_dir,
            fresh=fresh,
        )
    else:
        raise InvalidInput("Name a folder of answers, or give --model.")
    with interruptible("The replies so far are kept."):
        made = make_bert_data(
            answers,
            index=index,
            output=output,
            k=k,
            judge=judging.judge,
            judge_options=judging.judge_options,
            data_dir=data_dir,
            limits=limits,
            progress=True,
        )
    counts = f"{made.correct:,} right and {made.hallucinated:,} hallucinated answers"
    print(printable(f"Wrote {output}: {counts}"), *left_out_lines(made.left_out), sep="\n")
