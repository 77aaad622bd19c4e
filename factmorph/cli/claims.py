"""`claims check` and `claims scifact`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from factmorph.cli import run_options as flags
from factmorph.cli.interrupts import interruptible
from factmorph.cli.unifact_flags import flag
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

app = typer.Typer()

_Index = Annotated[str | None, flag("DIR", "Search this index, or a server's, for each claim.")]
_Hits = Annotated[int, typer.Option("-k", metavar="N", help="Passages retrieved for a claim.")]
_NliModel = Annotated[
    str | None, flag("NAME", "An NLI model or a tuned folder. With --judge, none by default.")
]
_Fast = Annotated[bool, flag("", "Run the NLI model in fewer bits.", "--fast")]
_Judge = Annotated[str | None, flag("SPEC", "A language model to split and label claims.")]
_Rerun = Annotated[bool, flag("", "Ask again, in place of what the folder keeps.", "--rerun")]
_Json = Annotated[bool, flag("", "Print JSON in place of text.", "--json")]
_RESUMES = "The same command without --rerun resumes."


@app.command()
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
    judge_base_url: flags.JudgeBaseUrl = None,
    judge_api_key_env: flags.JudgeApiKeyEnv = None,
    judge_max_tokens: flags.MaxTokens = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    max_calls: flags.MaxCalls = None,
    output: Annotated[
        Path | None, flag("DIR", "Keep replies here, to resume from.", "--output", "-o")
    ] = None,
    rerun: _Rerun = False,
    html: Annotated[Path | None, flag("FILE", "Write a page that highlights the claims.")] = None,
    as_json: _Json = False,
    encoding: Annotated[str, flag("NAME", "The files' encoding, if it is not UTF-8.")] = "utf-8",
) -> None:
    """Split answers into claims, label each by the evidence, and give FActScore."""
    from factmorph.api.claims import check_claims, claims_report
    from factmorph.api.outputs import STDOUT, check_outputs

    given = file or answer
    if not given or (file and answer is not None):
        raise InvalidInput("Give either a FILE of answers or --answer TEXT.")
    if html:
        check_outputs([html], filter(None, [file, *(evidence or ())]))
    with interruptible(_RESUMES if output else ""):
        checked = check_claims(
            given,
            question=question,
            evidence=evidence or (),
            index=index,
            hits=hits,
            sentences=sentences,
            nli_model=nli_model,
            fast=fast,
            judge=judge,
            judge_options=flags.model_options(
                base_url=judge_base_url, api_key_env=judge_api_key_env
            ),
            max_tokens=judge_max_tokens,
            limits=flags.limits(
                concurrency=concurrency,
                rpm=rpm,
                timeout=timeout,
                retries=retries,
                max_calls=max_calls,
            ),
            output=output,
            rerun=rerun,
            encoding=encoding,
            progress=True,
        )
    print(claims_report(checked, html=html, as_json=as_json))
    if html not in (None, STDOUT):
        print(f"Wrote {printable(str(html))}", file=sys.stderr)


@app.command()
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
    judge_base_url: flags.JudgeBaseUrl = None,
    judge_api_key_env: flags.JudgeApiKeyEnv = None,
    judge_max_tokens: flags.MaxTokens = None,
    concurrency: flags.Concurrency = None,
    rpm: flags.Rpm = None,
    timeout: flags.Timeout = None,
    retries: flags.Retries = None,
    max_calls: flags.MaxCalls = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Keeps replies and results.")
    ] = Path("results/scifact"),
    rerun: _Rerun = False,
    as_json: _Json = False,
) -> None:
    """Measure three levels of claim checking on SciFact, with a confusion matrix for each.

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
            judge_options=flags.model_options(
                base_url=judge_base_url, api_key_env=judge_api_key_env
            ),
            max_tokens=judge_max_tokens,
            limits=flags.limits(
                concurrency=concurrency,
                rpm=rpm,
                timeout=timeout,
                retries=retries,
                max_calls=max_calls,
            ),
            output=output,
            rerun=rerun,
            progress=True,
        )
    print(result.model_dump_json() if as_json else scifact_text(result))
