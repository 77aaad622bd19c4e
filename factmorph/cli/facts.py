"""`facts import` and `facts fetch`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from factmorph.cli.flags import given
from factmorph.cli.interrupts import interruptible
from factmorph.cli.world_options import DateOrder, Encoding, Relations
from factmorph.terminal import printable

if TYPE_CHECKING:
    from factmorph.records.facts import FactBaseSummary

app = typer.Typer()

_Output = Annotated[Path, Option("--output", "-o", metavar="DB", help="The fact base to write.")]
_AsJson = Annotated[bool, Option("--json", help="Print the counts as JSON.")]


def _setting(name: str, metavar: str, help_: str) -> Any:
    return Option(envvar=f"FACTMORPH_{name}", metavar=metavar, help=help_)


@app.command("import")
def import_(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Tables, or Wikidata's JSON or RDF.")
    ],
    output: _Output,
    entities: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A table of ids and their labels.")
    ] = None,
    relations: Relations = None,
    catalogue_only: Annotated[
        bool, Option("--catalogue-only", help="Leave out the relations that no rule reads.")
    ] = False,
    wide: Annotated[
        bool, Option("--wide", help="Read tables with a row a thing and a column an attribute.")
    ] = False,
    encoding: Encoding = "utf-8",
    date_order: DateOrder = None,
    as_json: _AsJson = False,
) -> None:
    """Build a fact base from tables, Wikidata JSON or RDF."""
    from factmorph.api.facts import import_facts

    with interruptible("Nothing was written."):
        summary = import_facts(
            *files,
            *(entities or ()),
            output=output,
            relations=relations,
            catalogue_only=catalogue_only,
            encoding=encoding,
            date_order=date_order,
            wide=wide,
            progress=True,
        )
    _show(summary, output, as_json)


@app.command()
def fetch(
    output: _Output,
    contact: Annotated[
        str, _setting("CONTACT", "ADDRESS", "Your email or web address. Wikimedia requires it.")
    ] = "",
    category: Annotated[
        list[str] | None,
        Option(
            metavar="A,B",
            help="Start from the best-known items of culture, geography, history, people, "
            "health, math, nature, society or technology.",
        ),
    ] = None,
    entity: Annotated[
        list[str] | None, Option(metavar="Q1,Q2", help="Start from these Wikidata items.")
    ] = None,
    wikipedia_category: Annotated[
        list[str] | None, Option(metavar="TITLE", help="Start from the articles in it.")
    ] = None,
    subcategories: Annotated[
        int | None, Option(metavar="N", help="Levels of its subcategories to enter. Default: 0.")
    ] = None,
    article: Annotated[
        list[str] | None, Option(metavar="TITLE", help="Start from this Wikipedia article.")
    ] = None,
    articles: Annotated[
        Path | None, Option(metavar="FILE", help="Start from these articles, one a line.")
    ] = None,
    sparql: Annotated[
        Path | None, Option(metavar="FILE", help="Start from the items that this query finds.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="With --category: only items dated since then.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", help="Starting items from each source. Default: 200 a --category."),
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Statements to follow from a start. Default: 1.")
    ] = None,
    max_entities: Annotated[
        int | None, Option(metavar="N", help="The most entities, classes aside. Default: 20000.")
    ] = None,
    descriptions: Annotated[
        bool, Option(help="Describe each entity by the first sentence of its Wikipedia article.")
    ] = True,
    relations: Relations = None,
    sparql_url: Annotated[str | None, _setting("SPARQL_URL", "URL", "The query service.")] = None,
    wikidata_url: Annotated[
        str | None, _setting("WIKIDATA_URL", "URL", "Wikidata's api.php.")
    ] = None,
    wikipedia_url: Annotated[
        str | None, _setting("WIKIPEDIA_URL", "URL", "English Wikipedia's api.php.")
    ] = None,
    rpm: Annotated[
        float | None, Option(metavar="N", help="The most requests a minute. Default: 180.")
    ] = None,
    as_json: _AsJson = False,
) -> None:
    """Build a fact base from live Wikidata. The same command resumes a stopped fetch."""
    from factmorph.api.facts import fetch_facts

    with interruptible("Run the same command to resume the fetch."):
        summary = fetch_facts(
            output=output,
            contact=contact,
            category=",".join(category or ()).split(","),
            entity=",".join(entity or ()).split(","),
            wikipedia_category=wikipedia_category or (),
            article=article or (),
            articles=articles,
            sparql=sparql,
            since=since,
            limit=limit,
            descriptions=descriptions,
            relations=relations,
            progress=True,
            **given(subcategories=subcategories, depth=depth, max_entities=max_entities, rpm=rpm),
            **given(sparql_url=sparql_url, wikidata_url=wikidata_url, wikipedia_url=wikipedia_url),
        )
    _show(summary, output, as_json)


def _show(summary: "FactBaseSummary", output: Path, as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary._asdict()))
        return
    print(printable(f"Wrote {output}"))
    print(f"facts: {summary.facts:,}, relations: {summary.relations:,}, ", end="")
    print(f"entities: {summary.entities:,}")
    if summary.unlabelled:
        print(
            f"Wikidata items with no label, which no case can name: {summary.unlabelled:,}. "
            "Import their labels too."
        )
