"""The `facts` commands."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import factmorph
from factmorph.cli.command import Json, Take, Typed, argument, flag, interruptible, output
from factmorph.settings.jobs import Sources, Wikimedia
from factmorph.shell import command_line
from factmorph.terminal import printable, wrapped

if TYPE_CHECKING:
    from factmorph.records.facts import FactBaseSummary

_Output = Annotated[Path, output("DB", "The fact base to write.")]
_FACTS = argument(
    "FACTS...", "Fact bases or tables. By default, the project's or the starter facts."
)
_Facts = Annotated[list[Path] | None, replace(_FACTS, key=True)]
_Texts = list[str] | None


def import_(
    files: Annotated[list[Path], argument("FILE...", "Tables, or Wikidata's JSON or RDF.")],
    output: _Output,
    entities: Annotated[list[Path] | None, flag("FILE", "A table of ids and their labels.")] = None,
    catalogue_only: Annotated[
        bool, flag("", "Leave out the relations that no rule reads.")
    ] = False,
    wide: Annotated[bool, flag("", "The tables have a row for each thing.")] = False,
    as_json: Json = False,
    *,
    sources: Annotated[Sources, Take(without=["facts", "rules", "exclude"])],
) -> None:
    with interruptible("Nothing was written."):
        summary = factmorph.import_facts(
            *files,
            *(entities or ()),
            output=output,
            catalogue_only=catalogue_only,
            wide=wide,
            progress=True,
            **sources.given(),
        )
    _show(summary, output, as_json)


def fetch(
    output: _Output,
    category: Annotated[
        _Texts,
        flag(
            "A,B",
            "Start from a sample, obscure to famous, of culture, geography, history, people, "
            "health, math, nature, society or technology.",
        ),
    ] = None,
    entity: Annotated[_Texts, flag("Q1,Q2", "Start from these Wikidata items.")] = None,
    wikipedia_category: Annotated[_Texts, flag("TITLE", "Start from the articles in it.")] = None,
    subcategories: Annotated[int, flag("N", "How many levels of its subcategories to enter.")] = 0,
    article: Annotated[_Texts, flag("TITLE", "Start from this Wikipedia article.")] = None,
    articles: Annotated[Path | None, flag("FILE", "Start from these articles, one a line.")] = None,
    sparql: Annotated[Path | None, flag("FILE", "Start from what this query finds.")] = None,
    since: Annotated[
        str | None, flag("DATE", "With --category, only items dated since then.")
    ] = None,
    limit: Annotated[
        int | None, flag("N", "The most items to start from in each source: 200 for a category.")
    ] = None,
    seed: Annotated[int, flag("N", "Chooses the sample of a category.")] = 0,
    depth: Annotated[int, flag("N", "How many statements to follow from a start.")] = 1,
    max_entities: Annotated[int, flag("N", "The most entities, classes aside.")] = 20_000,
    descriptions: Annotated[
        bool, flag("", "Describe each entity by the first sentence of its Wikipedia article.")
    ] = True,
    rpm: Annotated[float, flag("N", "The most calls in a minute.")] = 180,
    as_json: Json = False,
    *,
    sources: Annotated[Sources, Take(only=["relations"])],
    wikimedia: Wikimedia,
    typed: Typed,
) -> None:
    """The same command resumes a stopped fetch."""
    variables = {x: os.environ.get(f"FACTMORPH_{x.upper()}") for x in Wikimedia.model_fields}
    reach = {"contact": ""} | wikimedia.given()
    reach |= {name: value for name, value in variables.items() if value and name not in typed}
    with interruptible("Run the same command to resume the fetch."):
        summary = factmorph.fetch_facts(
            output=output,
            category=",".join(category or ()).split(","),
            entity=",".join(entity or ()).split(","),
            wikipedia_category=wikipedia_category or (),
            subcategories=subcategories,
            article=article or (),
            articles=articles,
            sparql=sparql,
            since=since,
            limit=limit,
            seed=seed,
            depth=depth,
            max_entities=max_entities,
            descriptions=descriptions,
            rpm=rpm,
            progress=True,
            **sources.given(),
            **reach,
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


def init(
    facts: Annotated[list[Path], argument("FACTS...", "Tables or fact bases.")],
    output: Annotated[Path, output("FILE", "The file to write.")] = Path("relations.toml"),
    *,
    sources: Annotated[Sources, Take(without=["facts", "relations", "rules", "exclude"])],
) -> None:
    names = factmorph.init_relations(facts, output=output, **sources.given())
    print(wrapped(", ".join(names), printable(f"Wrote {output}: "), "  "))
    print("Its guesses are comments. Remove the # from those that are true, then:")
    files = command_line(*(word for path in facts for word in ("--facts", path)))
    relations = command_line(output)
    print(printable(f"  factmorph generate {files} --relations {relations} -o suite.jsonl"))


def check(
    facts: _Facts = None,
    everything: Annotated[bool, flag("", "Cut no list short.", name="all")] = False,
    as_json: Json = False,
    *,
    sources: Annotated[Sources, Take(without=["facts"])],
) -> None:
    from factmorph.reports.generation import checked

    found = factmorph.check_facts(facts, **sources.given())
    print(found.model_dump_json() if as_json else checked(found, everything=everything))


def export(
    output: Annotated[Path, output("FILE.pl", "The file to write.")],
    facts: _Facts = None,
    prolog: Annotated[bool, flag("", "Write Prolog, which is the default.", rare=True)] = False,
    *,
    sources: Annotated[
        Sources, Take(only=["relations", "exclude", "sheet", "name_column", "columns"])
    ],
) -> None:
    factmorph.export_prolog(facts, output=output, **sources.given())
    print(printable(f"Wrote {output}"))
