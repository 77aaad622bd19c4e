"""`probes idf`, `probes mind-data`, `probes features` and `probes train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument

from factmorph.cli.flags import FilesEncoding, flag, grouped
from factmorph.cli.run_options import MODEL
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.settings.asking import ModelOptions

app = typer.Typer()

_Model = Annotated[str, flag("hf:NAME", "The local model to look into.")]
_Output = Annotated[Path, flag("FILE", "The file to write.", "--output", "-o")]
_Avoid = Annotated[Path | None, flag("SUITE", "Leave out what is about this suite's subjects.")]
_Seed = Annotated[int, flag("N", "The same seed gives the same file.")]


@app.command()
def idf(
    corpus: Annotated[list[Path], Argument(help="Tables with a text or sentences column.")],
    model: _Model,
    output: _Output,
    limit: Annotated[int | None, flag("N", "Read only the first N documents.")] = None,
    encoding: FilesEncoding = "utf-8",
) -> None:
    """Count in how many documents each token occurs, for eubhd."""
    from factmorph.api.probes import count_tokens

    counts = count_tokens(corpus, model=model, output=output, limit=limit, encoding=encoding)
    _wrote(output, f"{len(counts.holding):,} different tokens in {counts.documents:,} documents")


@app.command()
@grouped(options=MODEL.only("dtype", "device", "batch_size"))
def mind_data(
    articles: Annotated[list[Path], Argument(help="Tables with title, and text or sentences.")],
    model: _Model,
    output: _Output,
    avoid: _Avoid = None,
    limit: Annotated[int | None, flag("N", "Use only the first N articles.")] = None,
    sentences: Annotated[int, flag("N", "The length of an opening.")] = 2,
    top_k: Annotated[int, flag("N", "An entity within the N likeliest tokens is known.")] = 5,
    window: Annotated[int, flag("N", "How many more tokens than the entity may replace it.")] = 10,
    per_article: Annotated[int | None, flag("N", "Try at most N entities of each.")] = None,
    seed: _Seed = 0,
    spacy_model: Annotated[str, flag("NAME", "It finds the entities.")] = "en_core_web_sm",
    *,
    options: "ModelOptions",
    encoding: FilesEncoding = "utf-8",
) -> None:
    """Make training data for mind.

    The model makes up entities in true texts.
    """
    from factmorph.api.probes import make_mind_data
    from factmorph.detectors.whitebox.splicing import Splicing

    made = make_mind_data(
        articles,
        model=model,
        output=output,
        options=options,
        splicing=Splicing(
            sentences=sentences, top_k=top_k, window=window, per_article=per_article, seed=seed
        ),
        avoid=avoid,
        limit=limit,
        spacy_model=spacy_model,
        encoding=encoding,
        progress=True,
    )
    texts = f"{made.originals:,} true and {made.spliced:,} false texts"
    _wrote(output, f"{texts} from {made.articles:,} articles")


@app.command()
@grouped(options=MODEL.only("thinking", "dtype", "device", "batch_size"))
def features(
    sources: Annotated[list[Path], Argument(help="Runs, suites, or tables of statement, label.")],
    model: _Model,
    output: _Output,
    avoid: _Avoid = None,
    limit: Annotated[int | None, flag("N", "Draw at most N examples.")] = None,
    seed: _Seed = 0,
    layer: Annotated[int, flag("N", "The layer that saplma reads. -1 is the last.")] = -1,
    *,
    options: "ModelOptions",
    encoding: FilesEncoding = "utf-8",
) -> None:
    """Store hidden states, for saplma and mind.

    They are those of true and false answers.
    """
    from factmorph.api.probes import extract_features
    from factmorph.reports.figures import left_out_lines

    info = extract_features(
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
    _wrote(output, f"{info.true:,} true and {info.false:,} false examples")
    for line in left_out_lines(info.left_out):
        print(line)


@app.command()
def train(
    method: Annotated[str, Argument(metavar="saplma|mind", help="The detector to train.")],
    files: Annotated[list[Path], Argument(help="Files that `probes features` wrote.")],
    output: _Output,
    validation: Annotated[Path | None, flag("FILE", "Choose the epoch on these features.")] = None,
    validation_share: Annotated[float, flag("X", "Or on this share of the entities.")] = 0.1,
    epochs: Annotated[int | None, flag("N", "Default: 10 for saplma, 20 for mind.")] = None,
    learning_rate: Annotated[float | None, flag("X", "Default: 1e-4, or 5e-4.")] = None,
    batch: Annotated[int | None, flag("N", "Examples in a step. Default: 32, or 64.")] = None,
    weight_decay: Annotated[float | None, flag("X", "Default: 0.01, or 1e-5.")] = None,
    dropout: Annotated[float, flag("X", "The share of features hidden in each step.")] = 0.2,
    seed: _Seed = 0,
) -> None:
    """Fit the probe of saplma or the classifier of mind."""
    from factmorph.api.probes import train_probe
    from factmorph.detectors.whitebox.training import Training

    training = Training(
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch,
        weight_decay=weight_decay,
        dropout=dropout,
        validation_share=validation_share,
        seed=seed,
    )
    info = train_probe(
        cast(Any, method), files, output=output, validation=validation, training=training
    )
    _wrote(output, f"a {info.method} probe, trained on {info.trained_on:,} examples")
    print(f"Epoch {info.epoch} was best: AUROC {info.auroc:.3f} on {info.validated_on:,} held out")


def _wrote(output: Path, what: str) -> None:
    print(printable(f"Wrote {output}: {what}"))
