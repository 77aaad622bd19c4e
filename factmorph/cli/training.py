"""The `probes` and `tune` commands, with UniFact's spellings beside ours."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

import factmorph
from factmorph.cli.command import (
    UNIFACT,
    AskAgain,
    Encoding,
    Fresh,
    Json,
    Seed,
    Take,
    Typed,
    argument,
    flag,
    interruptible,
    output,
    refuse_for_stored_answers,
)
from factmorph.cli.detectors import DataDir, Judge, Model
from factmorph.errors import InvalidInput
from factmorph.reports.figures import left_out_lines
from factmorph.settings import names_in
from factmorph.settings.asking import (
    COMMON_DECODING,
    DEFAULT_NLI_MODEL,
    Limits,
    ModelOptions,
    Prompting,
    local_by_default,
)
from factmorph.settings.jobs import MODEL
from factmorph.settings.papers import BertDataPrompting, BertTuning, Splicing, Training, Tuning
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.records.tuning import Tuned

_BERT_DATA = Path("bert/training_data.json")
_Local = Annotated[str, replace(MODEL, help="The local model to look into.", metavar="hf:NAME")]
_Output = Annotated[Path, output("FILE", "The file to write.")]
_Avoid = Annotated[Path | None, flag("SUITE", "Leave out what is about this suite's subjects.")]
_Limit = Annotated[int | None, flag("N", "Draw at most N examples.")]
_Device = Annotated[ModelOptions, Take(only=["device"], keys=False)]


def idf(
    corpus: Annotated[list[Path], argument("FILE...", "Tables with a text or sentences column.")],
    model: _Local,
    output: _Output,
    limit: Annotated[int | None, flag("N", "Read only the first N documents.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    counts = factmorph.count_tokens(
        corpus, model=model, output=output, limit=limit, encoding=encoding
    )
    _wrote(output, f"{len(counts.holding):,} different tokens in {counts.documents:,} documents")


def mind_data(
    articles: Annotated[
        list[Path], argument("FILE...", "Tables with title, and text or sentences.")
    ],
    model: _Local,
    output: _Output,
    avoid: _Avoid = None,
    limit: Annotated[int | None, flag("N", "Use only the first N articles.")] = None,
    spacy_model: Annotated[
        str, flag("NAME", "The spaCy model that finds the entities.")
    ] = "en_core_web_sm",
    encoding: Encoding = "utf-8",
    *,
    splicing: Splicing,
    options: Annotated[ModelOptions, Take(only=["dtype", "device", "batch_size"])],
) -> None:
    """The model makes up entities in true texts."""
    made = factmorph.make_mind_data(
        articles,
        model=model,
        output=output,
        options=options,
        splicing=splicing,
        avoid=avoid,
        limit=limit,
        spacy_model=spacy_model,
        encoding=encoding,
        progress=True,
    )
    texts = f"{made.originals:,} true and {made.spliced:,} false texts"
    _wrote(output, f"{texts} from {made.articles:,} articles")


def features(
    sources: Annotated[list[Path], argument("SOURCE...", "Runs, suites, or labelled statements.")],
    model: _Local,
    output: _Output,
    avoid: _Avoid = None,
    limit: _Limit = None,
    seed: Seed = 0,
    layer: Annotated[int, flag("N", "The layer that saplma reads. -1 is the last.")] = -1,
    encoding: Encoding = "utf-8",
    *,
    options: Annotated[ModelOptions, Take(only=["thinking", "dtype", "device", "batch_size"])],
) -> None:
    """They are those of true and false answers."""
    info = factmorph.extract_features(
        sources,
        model=model,
        output=output,
        options=options,
        layer=layer,
        avoid=avoid,
        limit=limit,
        seed=seed,
        encoding=encoding,
        progress=True,
    )
    _wrote(
        output,
        f"{info.true:,} true and {info.false:,} false examples",
        *left_out_lines(info.left_out),
    )


def train(
    method: Annotated[str, argument("saplma|mind", "The detector to train.")],
    files: Annotated[list[Path], argument("FILE...", "What `probes features` wrote.")],
    output: _Output,
    validation: Annotated[Path | None, flag("FILE", "Choose the epoch on these features.")] = None,
    *,
    training: Training,
) -> None:
    info = factmorph.train_probe(
        cast(Any, method), files, output=output, validation=validation, training=training
    )
    _wrote(output, f"a {info.method} probe, trained on {info.trained_on:,} examples")
    print(f"Epoch {info.epoch} was best: AUROC {info.auroc:.3f} on {info.validated_on:,} held out")


def nli(
    files: Annotated[
        list[Path],
        argument("FILE...", "MultiNLI, SciFact's claims, or premise, hypothesis, label."),
    ],
    output: Annotated[Path, output("DIR", "The folder to write.")],
    base: Annotated[
        str, flag("NAME", "The cross-encoder or causal model to start from.")
    ] = DEFAULT_NLI_MODEL,
    validation: Annotated[Path | None, flag("FILE", "Choose the epoch on these pairs.")] = None,
    test: Annotated[Path | None, flag("FILE", "Only measure on these, before and after.")] = None,
    limit: _Limit = None,
    corpus: Annotated[
        Path | None, flag("FILE", "SciFact's corpus, if not beside the claims.")
    ] = None,
    sentences: Annotated[int, flag("N", "How many of SciFact's sentences make a premise.")] = 3,
    label_order: Annotated[
        list[str] | None, flag("A,B,C", "What the labels 0, 1 and 2 mean.")
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
    *,
    tuning: Tuning,
    options: _Device,
) -> None:
    """It is measured before and after."""
    with interruptible("Nothing was saved."):
        tuned = factmorph.tune_nli(
            files,
            output=output,
            base=base,
            tuning=tuning,
            validation=validation,
            test=test,
            limit=limit,
            corpus=corpus,
            sentences=sentences,
            label_order=names_in(label_order or []),
            device=options.device,
            encoding=encoding,
            progress=True,
        )
    _show(tuned, output, as_json)
    if tuned.misjudges:
        raise typer.Exit(1)


def bert_data(
    index: Annotated[str, flag("INDEX", "Where passages are searched for.")],
    folders: Annotated[list[Path] | None, argument("DIR...", "Runs, or results folders.")] = None,
    output: Annotated[
        Path, output("FILE", "The file to write.", "--output_file", "--data_path")
    ] = _BERT_DATA,
    hits: Annotated[
        int, flag("N", "The passages to retrieve for an answer.", "-k", "--retrieval_topk")
    ] = 3,
    model: Model = None,
    dataset: Annotated[
        list[str] | None,
        flag("NAME[:TYPE,TYPE]", "A data set. By default, UniFact's five.", "--datasets_and_types"),
    ] = None,
    start: Annotated[int, flag("N", "The first question, from 0.", "--start_index")] = 1000,
    end: Annotated[int, flag("N", "Stop before this question.", "--end_index")] = 1300,
    data_dir: DataDir = Path("data"),
    answers_dir: Annotated[
        Path, flag("DIR", "Keep the model's answers here.", "--cache_base_dir")
    ] = Path("cache"),
    fresh: Fresh = False,
    ask_again: AskAgain = False,
    *,
    judge: Judge,
    prompting: Annotated[
        Prompting, Take(kind=BertDataPrompting, only=COMMON_DECODING, keys=False, also=UNIFACT)
    ],
    options: Annotated[ModelOptions, Take(only=["base_url", "api_key_env", "device"])],
    limits: Annotated[Limits, Take(without=["max_calls", "max_tokens_total"], also=UNIFACT)],
    typed: Typed,
) -> None:
    """This is labelled answers, each with passages from an index. Name folders of answers, or give
    --model to have it answer questions of the data sets.
    """
    answers: list[Path] | factmorph.Asking
    if folders:
        asking = ("model", "dataset", "start", "end", "answers_dir", "fresh", *COMMON_DECODING)
        refuse_for_stored_answers(typed, asking)
        answers = folders
    elif model:
        answers = factmorph.Asking(
            model=local_by_default(model),
            datasets=dataset or factmorph.Asking.datasets,
            start=start,
            end=end,
            prompting=prompting,
            options=options,
            answers_dir=answers_dir,
            fresh=fresh,
        )
    else:
        raise InvalidInput("Name a folder of answers, or give --model.")
    with interruptible("The replies so far are kept."):
        made = factmorph.make_bert_data(
            answers,
            index=index,
            output=output,
            k=hits,
            data_dir=data_dir,
            limits=limits,
            ask_again=ask_again,
            progress=True,
            **judge.given(),
        )
    counts = f"{made.correct:,} right and {made.hallucinated:,} hallucinated answers"
    _wrote(output, counts, *left_out_lines(made.left_out))


def bert(
    files: Annotated[list[Path] | None, argument("FILE...", "What `tune bert-data` wrote.")] = None,
    data_path: Annotated[
        Path, flag("FILE", "What is read if no file is named.", "--data_path", rare=True)
    ] = _BERT_DATA,
    output: Annotated[Path | None, output("DIR", "The folder to write.")] = None,
    output_dir: Annotated[
        Path | None, flag("DIR", "Write DIR/fv_model_MODE instead.", "--output_dir", rare=True)
    ] = None,
    mode: Annotated[
        str, flag("MODE", "Either question_only or question_answer.", "--retrieval_type")
    ] = "question_only",
    base: Annotated[
        str, flag("NAME", "The encoder to start from.", "--bert_model_name")
    ] = "google-bert/bert-base-uncased",
    limit: _Limit = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
    *,
    tuning: Annotated[Tuning, Take(kind=BertTuning, without=["four_bit"])],
    options: _Device,
) -> None:
    folder = output_dir / f"fv_model_{mode}" if output_dir else output
    if folder is None or (output and output_dir):
        raise InvalidInput("Name the folder to write, with either -o or --output_dir.")
    with interruptible("Nothing was saved."):
        tuned = factmorph.tune_bert(
            files or data_path,
            output=folder,
            mode=cast(Any, mode),
            base=base,
            tuning=tuning,
            limit=limit,
            device=options.device,
            encoding=encoding,
            progress=True,
        )
    _show(tuned, folder, as_json)


def _show(tuned: "Tuned", folder: Path, as_json: bool) -> None:
    from factmorph.reports.tuning import tuning_report

    if as_json:
        print(tuned.model_dump_json(indent=2, exclude={"seen"}))
    else:
        print(f"{tuning_report(tuned)}\n\nWrote {printable(str(folder))}")


def _wrote(output: Path, what: str, *more: str) -> None:
    print(printable(f"Wrote {output}: {what}"), *more, sep="\n")
