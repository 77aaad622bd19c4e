"""`index` and `search`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from factmorph.api.memory import giving_memory_back
from factmorph.batches import batched
from factmorph.cli.flags import InputEncoding
from factmorph.errors import InvalidInput
from factmorph.terminal import printable

app = typer.Typer()

_SERVERS = "opensearch:URL/INDEX or elasticsearch:URL/INDEX"
_HITS_AT_ONCE = 10_000


@app.command()
def index(
    corpus: Annotated[
        Path, Argument(help="A table of passages, a folder of text or Markdown, or a fact base.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="DIR", help=f"A folder, {_SERVERS}.")],
    words: Annotated[
        int, Option(metavar="N", help="Cut documents and facts into passages of about N words.")
    ] = 100,
    relations: Annotated[
        Path | None, Option(metavar="FILE", help="Wordings of a fact base's own relations.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Take the first N passages.")] = None,
    encoding: InputEncoding = "utf-8",
) -> None:
    """Build a BM25 index of evidence."""
    from factmorph.api.retrieving import build_index

    with giving_memory_back():
        count = build_index(
            corpus,
            output=output,
            words=words,
            relations=relations,
            limit=limit,
            encoding=encoding,
            progress=True,
        )
    print(printable(f"Wrote {output}: {count:,} passage{'s' * (count != 1)}"))


@app.command()
def search(
    index: Annotated[str, Argument(metavar="DIR", help=f"An index folder, {_SERVERS}.")],
    query: Annotated[list[str] | None, Argument(help="Queries, in place of a file.")] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="One query a line.")] = None,
    k: Annotated[int, Option("-k", metavar="N", help="The most hits for a query.")] = 10,
    text: Annotated[bool, Option("--text", help="Add each hit's title and text.")] = False,
    encoding: InputEncoding = "utf-8",
) -> None:
    """Print the best passages for each query, as one line of JSON."""
    from factmorph.retrieval import open_retriever
    from factmorph.retrieval.protocol import check_search
    from factmorph.retrieval.queries import read_queries

    if bool(query) == bool(queries):
        raise InvalidInput("Give either --queries FILE or the queries themselves, each in quotes.")
    asked = read_queries(queries, encoding) if queries else query or []
    check_search(asked, k)
    fields = ("id", "score", "title", "text") if text else ("id", "score")
    with open_retriever(index) as retriever:
        for batch in batched(asked, _HITS_AT_ONCE // k):
            for each, hits in zip(batch, retriever.search(batch, k), strict=True):
                shown = [{field: getattr(hit, field) for field in fields} for hit in hits]
                print(json.dumps({"query": each, "hits": shown}))
