"""Building fact bases, from files or from Wikidata."""

from collections.abc import Iterable
from pathlib import Path

from factmorph.api.memory import few_garbage_collections
from factmorph.api.worlds import Names, listed, since_date
from factmorph.errors import InvalidInput
from factmorph.facts.base import write_fact_base
from factmorph.facts.catalogue import load_catalogue
from factmorph.facts.fetch import fetch_fact_base
from factmorph.facts.fetch.settings import Endpoints, Scope, Urls
from factmorph.facts.sources.files import read_files
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.wide.chosen_columns import accounted
from factmorph.files import StrPath, read_text
from factmorph.records.facts import FactBaseSummary
from factmorph.runs.progress import Progress
from factmorph.text.dates import DateOrder


def import_facts(
    *files: StrPath,
    output: StrPath,
    relations: StrPath | None = None,
    catalogue_only: bool = False,
    encoding: str = "utf-8",
    date_order: DateOrder | None = None,
    sheet: Names = (),
    name_column: Names = (),
    columns: Names = (),
    wide: bool = False,
    progress: bool = False,
) -> FactBaseSummary:
    """Write a fact base from fact tables, entity tables and Wikidata's JSON or RDF.

    With `wide`, any other table has a row for each thing and a column for each attribute.
    An earlier fact base at `output` is replaced only if every file can be read.
    """
    if not files:
        raise InvalidInput("Name at least one file to import.")
    catalogue = load_catalogue(Path(relations) if relations else None)
    options = ReadOptions(
        catalogue,
        catalogue_only,
        encoding,
        date_order,
        wide,
        sheet=listed(sheet),
        name_column=listed(name_column),
        columns=listed(columns),
    )
    records = accounted(read_files(map(Path, files), options), options)
    with few_garbage_collections():
        return write_fact_base(
            Path(output), Progress(progress).streaming(records, "Read {:,} facts and entities")
        )


def fetch_facts(
    *,
    output: StrPath,
    contact: str,
    category: str | Iterable[str] = (),
    entity: str | Iterable[str] = (),
    wikipedia_category: str | Iterable[str] = (),
    subcategories: int = 0,
    article: str | Iterable[str] = (),
    articles: StrPath | None = None,
    sparql: StrPath | None = None,
    since: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    depth: int = 1,
    max_entities: int = 20_000,
    descriptions: bool = True,
    relations: StrPath | None = None,
    sparql_url: str = "https://query.wikidata.org/sparql",
    wikidata_url: str = "https://www.wikidata.org/w/api.php",
    wikipedia_url: str = "https://en.wikipedia.org/w/api.php",
    rpm: float = 180,
    progress: bool = False,
) -> FactBaseSummary:
    """Write a fact base from Wikidata, with the chains and classes that the rules need.

    `contact` is an email or web address, which Wikimedia requires of scripts. `articles` and
    `sparql` name files: titles, one a line, and a query. `seed` chooses the sample of a
    `category`. After a failure, the same call resumes.
    """
    if since and since_date(since).startswith("-"):
        raise InvalidInput(f"--since takes a date of the common era, not {since!r}.")
    listed = read_text(Path(articles)).splitlines() if articles else []
    scope = Scope(
        categories=tuple(name.lower() for name in _values(category)),
        entities=tuple(id_.upper() for id_ in _values(entity)),
        wikipedia_categories=_values(wikipedia_category),
        subcategories=subcategories,
        articles=_values(article) + _values(line for line in listed if not line.startswith("#")),
        query=read_text(Path(sparql)).strip() if sparql else None,
        since=since_date(since) if since else None,
        limit=limit,
        seed=seed,
        depth=depth,
        max_entities=max_entities,
        descriptions=descriptions,
    )
    endpoints = Endpoints(Urls(sparql_url, wikidata_url, wikipedia_url), contact.strip(), rpm)
    catalogue = load_catalogue(Path(relations) if relations else None)
    options = ReadOptions(catalogue, catalogue_only=True)
    return fetch_fact_base(Path(output), scope, endpoints, options, Progress(progress))


def _values(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, [given] if isinstance(given, str) else given)))
