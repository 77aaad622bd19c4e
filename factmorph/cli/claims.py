"""`claims check` and `claims scifact`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factmorph.cli import run_options
from factmorph.cli.flags import FilesEncoding, Json, flag, grouped, say_written
from factmorph.cli.interrupts import interruptible
from factmorph.cli.run_options import JUDGE, LIMITS
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.settings.asking import Limits, ModelOptions

app = typer.Typer()

_Index = Annotated[str | None, flag("DIR", "Search this index, or a server's, for each claim.")]
_Hits = Annotated[int, typer.Option("-k", metavar="N", help="Passages retrieved for a claim.")]
_NliModel = Annotated[
    str | None, flag("NAME", "An NLI model or a tuned folder. With --judge, none by default.")
]
_Fast = Annotated[bool, flag("", "Run the NLI model in fewer bits.", "--fast")]
_Judge = Annotated[str | None, flag("SPEC", "A language model to split and label claims.")]
_Rerun = Annotated[bool, flag("", "Ask again, in place of what the folder keeps.", "--rerun")]
_RESUMES = "The same command without --rerun resumes."


@app.command()
@grouped(judge_options=JUDGE, limits=LIMITS)
def check(
    file: Annotated[
        Path | None, typer.Argument(help="One answer as text or Markdown, or a table of answers.")
    ] = None,
    answer: Annotated[str | None, flag("TEXT", "The answer itself, in place of a file.")] = None,
    question: Annotated[str, flag("TEXT", "What was asked.")] = "",
    evidence: Annotated[
        list[Path] | None, flag("FILE", "A document, a folder or a table of passages. Repeatable.")
    ] = None,
    index: _Index = None,
    hits: _Hits = 3,
    sentences: Annotated[
        int | None, flag("N", "Read a claim's N best sentences, or with 0 all. 3, or a judge's 10.")
    ] = None,
    nli_model: _NliModel = None,
    fast: _Fast = False,
    judge: _Judge = None,
    *,
    judge_options: "ModelOptions",
    judge_max_tokens: run_options.MaxTokens = None,
    limits: "Limits",
    output: Annotated[
        Path | None, flag("DIR", "Keep replies here, to resume from.", "--output", "-o")
    ] = None,
    rerun: _Rerun = False,
    html: Annotated[Path | None, flag("FILE", "Write a page that highlights the claims.")] = None,
    as_json: Json = False,
    encoding: FilesEncoding = "utf-8",
) -> None:
    """Label each claim of an answer by evidence, and give FActScore."""
    from factmorph.api.claims import check_claims, claims_report
    from factmorph.api.outputs import check_outputs

    answers = file or answer
    if not answers or (file and answer is not None):
        raise InvalidInput("Give either a FILE of answers or --answer TEXT.")
    if html:
        check_outputs([html], filter(None, [file, *(evidence or ())]))
    with interruptible(_RESUMES if output else ""):
        checked = check_claims(
            answers,
            question=question,
            evidence=evidence or (),
            index=index,
            hits=hits,
            sentences=sentences,
            nli_model=nli_model,
            fast=fast,
            judge=judge,
            judge_options=judge_options,
            max_tokens=judge_max_tokens,
            limits=limits,
            output=output,
            rerun=rerun,
            encoding=encoding,
            progress=True,
        )
    print(claims_report(checked, html=html, as_json=as_json))
    say_written(html)


@app.command()
@grouped(judge_options=JUDGE, limits=LIMITS)
def scifact(
    data: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of SciFact's files.")],
    split: Annotated[str, typer.Option(metavar="NAME", help="dev or train.")] = "dev",
    claims: Annotated[int | None, flag("N", "A balanced sample of N.", "--claims", "-n")] = None,
    train_claims: Annotated[
        int | None, flag("N", "Train the forest on a balanced N. By default, as -n.")
    ] = None,
    seed: Annotated[int, flag("N", "For the sample, the votes and the forest.")] = 0,
    levels: Annotated[str, typer.Option(metavar="A,B", help="The levels to run.")] = "1,2,3",
    gate: Annotated[
        float | None, flag("X", "From level 2, a claim with no sentence of this BM25 is NEI.")
    ] = None,
    index: _Index = None,
    hits: _Hits = 3,
    nli_model: _NliModel = None,
    fast: _Fast = False,
    judge: _Judge = None,
    *,
    judge_options: "ModelOptions",
    judge_max_tokens: run_options.MaxTokens = None,
    limits: "Limits",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Keeps replies and results.")
    ] = Path("results/scifact"),
    rerun: _Rerun = False,
    as_json: Json = False,
) -> None:
    """Measure three levels of claim checking on SciFact.

    Each gets a confusion matrix.
    The evidence is the cited abstracts, unless --index is given.
    """
    from factmorph.api import claims as api
    from factmorph.benchmarks.scifact.levels import GATE
    from factmorph.reports.claims import scifact_text

    words = levels.replace(",", " ").split()
    with interruptible(_RESUMES):
        result = api.scifact(
            data,
            split=split,
            claims=claims,
            training_claims=train_claims,
            seed=seed,
            levels=[int(word) if word in ("1", "2", "3") else 0 for word in words],
            gate=GATE if gate is None else gate,
            index=index,
            hits=hits,
            nli_model=nli_model,
            fast=fast,
            judge=judge,
            judge_options=judge_options,
            max_tokens=judge_max_tokens,
            limits=limits,
            output=output,
            rerun=rerun,
            progress=True,
        )
    print(result.model_dump_json() if as_json else scifact_text(result))
