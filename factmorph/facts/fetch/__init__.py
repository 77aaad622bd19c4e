"""Building a fact base from Wikidata's and Wikipedia's live services."""

from contextlib import closing
from dataclasses import astuple
from pathlib import Path

from factmorph.facts.base import refuse_to_replace_other_file, write_fact_base
from factmorph.facts.fetch.client import Client
from factmorph.facts.fetch.crawl import Crawl, fetch_descriptions
from factmorph.facts.fetch.seeds import starting_entities
from factmorph.facts.fetch.services import Services
from factmorph.facts.fetch.settings import Endpoints, Scope, Watcher
from factmorph.facts.fetch.store import resumable_store
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.base import short_hash
from factmorph.records.facts import FactBaseSummary


def fetch_fact_base(
    path: Path, scope: Scope, endpoints: Endpoints, options: ReadOptions, watcher: Watcher
) -> FactBaseSummary:
    """Replace the fact base at `path` once all is fetched. A stopped fetch resumes."""
    refuse_to_replace_other_file(path)
    kept = sorted(options.catalogue.properties), sorted(options.text_relations)
    with (
        resumable_store(path, short_hash(astuple(endpoints.urls), kept)) as store,
        closing(Client(endpoints, watcher)) as client,
    ):
        if store.resumed:
            watcher.say(f"Resuming the fetch that began at {store.began}.")
        services = Services(client, endpoints.urls, store)
        crawl = Crawl(services, store, options, watcher)
        crawl.run(starting_entities(scope, services, watcher), scope)
        descriptions = (
            fetch_descriptions(crawl.articles(), services, store, watcher)
            if scope.descriptions
            else {}
        )
        meta = {"fetched": store.began, "seed": str(scope.seed), **vars(endpoints.urls)}
        return write_fact_base(path, crawl.records(descriptions), meta)
