"""The commands that index and search evidence, and check claims against it."""

import json
from pathlib import Path
from typing import Annotated, Any

import factmorph
from factmorph.api.memory import giving_memory_back
from factmorph.batches import batched
from factmorph.cli.command import (
    AskAgain,
    Encoding,
    Json,
    Seed,
    Take,
    argument,
    flag,
    interruptible,
    output,
    say_written,
    settled,
)
from factmorph.errors import InvalidInput
from factmorph.settings import names_in
from factmorph.settings.asking import Limits
from factmorph.settings.detectors import ClaimChecking, DetectorSettings
from factmorph.settings.jobs import Sources
from factmorph.terminal import printable

_INDEXES = "A folder, opensearch:URL/INDEX or elasticsearch:URL/INDEX."
_HITS_AT_ONCE = 10_000
_RESUMES = "The same command without --ask-again resumes."
_Checking = Annotated[ClaimChecking, Take(keys=False)]


def index(
    corpus: Annotated[
        Path,
        argument("CORPUS", "A table of passages, a folder of text or Markdown, or a fact base."),
    ],
    output: Annotated[str, output("INDEX", _INDEXES)],
    words: Annotated[int, flag("N", "Cut documents into passages of about N words.")] = 100,
    limit: Annotated[int | None, flag("N", "Take only the first N passages.")] = None,
    *,
    sources: Annotated[Sources, Take(only=["relations", "encoding"])],
) -> None:
    with giving_memory_back():
        count = factmorph.build_index(
            corpus, output=output, words=words, limit=limit, progress=True, **sources.given()
        )
    print(printable(f"Wrote {output}: {count:,} passage{'s' * (count != 1)}"))


def search(
    index: Annotated[str, argument("INDEX", _INDEXES)],
    query: Annotated[list[str] | None, argument("QUERY...", "Queries, in place of a file.")] = None,
    queries: Annotated[Path | None, flag("FILE", "A file with one query a line.")] = None,
    hits: Annotated[int, flag("N", "The passages to retrieve for a query.", "-k")] = 10,
    text: Annotated[bool, flag("", "Add each hit's title and text.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    from factmorph.retrieval.protocol import check_search
    from factmorph.retrieval.queries import read_queries

    if bool(query) == bool(queries):
        raise InvalidInput("Give either --queries FILE or the queries themselves, each in quotes.")
    asked = read_queries(queries, encoding) if queries else query or []
    check_search(asked, hits)
    fields = ("id", "score", "title", "text") if text else ("id", "score")
    with factmorph.open_retriever(index) as retriever:
        for batch in batched(asked, _HITS_AT_ONCE // hits):
            for each, found in zip(batch, retriever.search(batch, hits), strict=True):
                shown = [{field: getattr(hit, field) for field in fields} for hit in found]
                print(json.dumps({"query": each, "hits": shown}))


def check(
    file: Annotated[
        Path | None,
        argument("FILE", "One answer as text or Markdown, a table of answers, or a run folder."),
    ] = None,
    answer: Annotated[str | None, flag("TEXT", "The answer itself, in place of a file.")] = None,
    question: Annotated[str, flag("TEXT", "What was asked.")] = "",
    evidence: Annotated[
        list[Path] | None, flag("FILE", "A document, a folder or a table of passages. Repeatable.")
    ] = None,
    facts: Annotated[
        list[Path] | None, flag("FILE", "Your own table: show what it refutes. Repeatable.")
    ] = None,
    every_claim: Annotated[
        bool, flag("", "Let the model label every claim, not only those that words leave in doubt.")
    ] = False,
    sentences: Annotated[
        int | None, flag("N", "Let the model read a claim's N best sentences, or with 0 all.")
    ] = None,
    output: Annotated[Path | None, output("DIR", "Keep replies here, to resume from.")] = None,
    ask_again: AskAgain = False,
    html: Annotated[Path | None, flag("FILE", "Write a page that highlights the claims.")] = None,
    as_json: Json = False,
    encoding: Encoding = "utf-8",
    *,
    sources: Annotated[
        Sources, Take(only=["relations", "date_order", "sheet", "name_column"], keys=False)
    ],
    searched: Annotated[DetectorSettings, Take(only=["index"])],
    checking: _Checking,
    limits: Limits,
) -> None:
    from factmorph.api.claims import claims_report
    from factmorph.api.files import check_outputs
    from factmorph.runs.folder import files_of

    answers, html = file or answer, settled(html)
    if not answers or (file and answer is not None):
        raise InvalidInput("Give either a FILE of answers or --answer TEXT.")
    if html:
        check_outputs(
            [html], filter(None, [file, sources.relations, *(evidence or ()), *(facts or ())])
        )
    if html and file and file.is_dir():
        check_outputs([html], files_of(file))
    with interruptible(_RESUMES if output else ""):
        checked = factmorph.check_claims(
            answers,
            question=question,
            evidence=evidence or (),
            facts=facts,
            index=searched.index,
            sentences=sentences,
            every_claim=every_claim,
            limits=limits,
            output=output,
            ask_again=ask_again,
            encoding=encoding,
            progress=True,
            **sources.given(),
            **checking.given(),
        )
    print(claims_report(checked, html=html, as_json=as_json))
    say_written(html)


def scifact(
    data: Annotated[Path, argument("DIR", "The folder of SciFact's files.")],
    split: Annotated[str, flag("dev|train", "The claims to check.")] = "dev",
    claims: Annotated[int | None, flag("N", "Check a balanced sample of N claims.", "-n")] = None,
    train_claims: Annotated[
        int | None,
        flag("N", "Train the forest on a balanced N. By default, as many as are checked."),
    ] = None,
    seed: Seed = 0,
    levels: Annotated[str, flag("A,B", "The levels to run.")] = "1,2,3",
    gate: Annotated[
        float | None, flag("X", "From level 2, a claim with no sentence of this BM25 score is NEI.")
    ] = None,
    output: Annotated[Path, output("DIR", "Keep replies and results here.")] = Path(
        "results/scifact"
    ),
    ask_again: AskAgain = False,
    as_json: Json = False,
    *,
    searched: Annotated[DetectorSettings, Take(only=["index"], keys=False)],
    checking: _Checking,
    limits: Limits,
) -> None:
    """Each level gets a confusion matrix. The evidence is the cited abstracts, or else --index."""
    from factmorph.benchmarks.scifact.report import scifact_text

    given: dict[str, Any] = checking.given() | ({} if gate is None else {"gate": gate})
    with interruptible(_RESUMES):
        result = factmorph.scifact(
            data,
            split=split,
            claims=claims,
            training_claims=train_claims,
            seed=seed,
            levels=[int(word) if word in ("1", "2", "3") else 0 for word in names_in([levels])],
            index=searched.index,
            limits=limits,
            output=output,
            ask_again=ask_again,
            progress=True,
            **given,
        )
    print(result.model_dump_json() if as_json else scifact_text(result))
