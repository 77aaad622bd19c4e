"""`tune nli` and `tune bert`, with UniFact's spelling of each flag beside ours."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument

from factmorph.cli import bert_data, run_options
from factmorph.cli.flags import FilesEncoding, Json, flag, names
from factmorph.cli.interrupts import interruptible
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.api.tuning import Tuning
    from factmorph.records.tuning import Tuned

app = typer.Typer()
app.add_typer(bert_data.app)

# Not --model or --batch-size: in [tool.factmorph], those are the tested model's.
_Base = Annotated[str, flag("NAME", "The model to start from.", "--base", "--bert_model_name")]
_Epochs = Annotated[int, flag("N", "The best one is kept.", "--epochs", "--num_epochs")]
_Rate = Annotated[float, flag("X", "At its peak.", "--learning-rate", "--learning_rate")]
_Batch = Annotated[int, flag("N", "Examples in a step.", "--batch", "--batch_size")]
_Warmup = Annotated[
    float, flag("X", "The share of steps before the peak.", "--warmup", "--warmup_steps_factor")
]
_Rank = Annotated[int, flag("N", "LoRA's rank. With 0, every weight is trained.")]
_Alpha = Annotated[float, flag("X", "LoRA's scale is this over the rank.", "--lora-alpha")]
_Dropout = Annotated[
    float, flag("X", "Before LoRA, or else before the classifier.", "--dropout", "--dropout_rate")
]
_Length = Annotated[int, flag("N", "The most tokens read.", "--max-length", "--max_seq_length")]
_Share = Annotated[
    float, flag("X", "The share held out.", "--validation-share", "--validation_split_ratio")
]
_Limit = Annotated[int | None, flag("N", "Draw at most N examples.")]
_Seed = Annotated[int, flag("N", "For the split, the order and new weights.")]


@app.command()
def nli(
    files: Annotated[
        list[Path], Argument(help="MultiNLI, SciFact's claims, or premise, hypothesis, label.")
    ],
    output: Annotated[Path, flag("DIR", "The folder to write.", "--output", "-o")],
    base: Annotated[
        str, flag("NAME", "The cross-encoder or causal model to start from.")
    ] = "cross-encoder/nli-deberta-v3-base",
    validation: Annotated[Path | None, flag("FILE", "Choose the epoch on these pairs.")] = None,
    validation_share: _Share = 0.1,
    test: Annotated[Path | None, flag("FILE", "Only measure on these, before and after.")] = None,
    limit: _Limit = None,
    corpus: Annotated[Path | None, flag("FILE", "SciFact's, if not beside the claims.")] = None,
    sentences: Annotated[int, flag("N", "SciFact: sentences in a premise.")] = 3,
    label_order: Annotated[
        list[str] | None, flag("A,B,C", "What the labels 0, 1 and 2 mean.")
    ] = None,
    epochs: _Epochs = 3,
    learning_rate: _Rate = 2e-4,
    batch: _Batch = 16,
    warmup: _Warmup = 0.1,
    rank: _Rank = 16,
    alpha: _Alpha = 32,
    dropout: _Dropout = 0.05,
    four_bit: Annotated[
        bool | None, flag("", "QLoRA. Default: for a causal model on CUDA.", "--4bit/--no-4bit")
    ] = None,
    max_length: _Length = 512,
    seed: _Seed = 0,
    device: run_options.Device = None,
    encoding: FilesEncoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Fine-tune an NLI model with LoRA.

    It is measured before and after.
    """
    from factmorph.api.tuning import tune_nli

    tuning = _tuning(locals())
    with interruptible("Nothing was saved."):
        tuned = tune_nli(
            files,
            output=output,
            base=base,
            tuning=tuning,
            validation=validation,
            test=test,
            limit=limit,
            corpus=corpus,
            sentences=sentences,
            label_order=names(label_order),
            device=device,
            encoding=encoding,
            progress=True,
        )
    _show(tuned, output, as_json)
    if tuned.misjudges:
        raise typer.Exit(1)


@app.command()
def bert(
    files: Annotated[list[Path] | None, Argument(help="What `tune bert-data` wrote.")] = None,
    data_path: Annotated[
        Path, flag("FILE", "Read if no file is named.", "--data_path")
    ] = bert_data.DEFAULT_FILE,
    output: Annotated[Path | None, flag("DIR", "The folder to write.", "--output", "-o")] = None,
    output_dir: Annotated[
        Path | None, flag("DIR", "Or write DIR/fv_model_MODE.", "--output_dir")
    ] = None,
    mode: Annotated[
        str, flag("MODE", "question_only or question_answer.", "--mode", "--retrieval_type")
    ] = "question_only",
    base: _Base = "google-bert/bert-base-uncased",
    validation_share: _Share = 0.1,
    limit: _Limit = None,
    epochs: _Epochs = 5,
    learning_rate: _Rate = 2e-5,
    batch: _Batch = 16,
    warmup: _Warmup = 0.1,
    rank: _Rank = 0,
    alpha: _Alpha = 32,
    dropout: _Dropout = 0.2,
    max_length: _Length = 512,
    seed: _Seed = 42,
    device: run_options.Device = None,
    encoding: FilesEncoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Train BERT-FV, which scores an answer against passages."""
    from factmorph.api.tuning import tune_bert

    tuning = _tuning(locals())
    folder = output_dir / f"fv_model_{mode}" if output_dir else output
    if folder is None or (output and output_dir):
        raise InvalidInput("Name the folder to write, with either -o or --output_dir.")
    with interruptible("Nothing was saved."):
        tuned = tune_bert(
            files or data_path,
            output=folder,
            mode=cast(Any, mode),
            base=base,
            tuning=tuning,
            limit=limit,
            device=device,
            encoding=encoding,
            progress=True,
        )
    _show(tuned, folder, as_json)


def _tuning(given: dict[str, Any]) -> "Tuning":
    from factmorph.api.tuning import Tuning

    settings = {name: given[name] for name in Tuning.model_fields if name in given}
    return Tuning(**settings, batch_size=given["batch"])


def _show(tuned: "Tuned", folder: Path, as_json: bool) -> None:
    from factmorph.reports.tuning import tuning_report

    if as_json:
        print(tuned.model_dump_json(indent=2, exclude={"seen"}))
    else:
        print(f"{tuning_report(tuned)}\n\nWrote {printable(str(folder))}")
