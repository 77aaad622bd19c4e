"""The requests that a fetch makes, each within the documented limits of its service."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.facts.fetch.client import Client, NoSuchEntity, Reply, TooMuch
from factmorph.facts.fetch.settings import Urls
from factmorph.facts.fetch.store import Store
from factmorph.facts.sources.entity_json import MISSHAPEN, Json
from factmorph.facts.sources.statements import LANGUAGES
from factmorph.records.base import short_hash

MOST_VALUES = 50
"""Ids or titles in one request of the Action API."""
MOST_EXTRACTS = 20

_ACTION_API = {"format": "json", "formatversion": "2", "maxlag": "5"}


@contextmanager
def expected_shape(url: str) -> Iterator[None]:
    try:
        yield
    except MISSHAPEN as error:
        raise InvalidInput(
            f"{url} does not answer as Wikimedia's service does "
            f"({type(error).__name__}: {error}). Check that address."
        ) from None


class Services:
    def __init__(self, client: Client, urls: Urls, store: Store) -> None:
        self._client, self._store = client, store
        self.urls = urls

    def select(self, query: str) -> list[dict[str, str]]:
        """The rows of a SPARQL query, as each bound variable's value."""

        def rows() -> list[dict[str, str]]:
            reply = self._client.ask(self.urls.sparql_url, {"query": query})
            if "boolean" in reply:
                raise InvalidInput("The query is an ASK. Write a SELECT that finds items.")
            with expected_shape(self.urls.sparql_url):
                bindings = reply["results"]["bindings"]
                return [{name: str(row[name]["value"]) for name in row} for row in bindings]

        return self._store.remembered(f"query {short_hash(query)}", rows)

    def entities(self, ids: Sequence[str]) -> dict[str, Json]:
        """Each entity's JSON, by the id that was asked for. One that is gone has `missing`."""
        try:
            return self._whole_entities(ids)
        except (TooMuch, NoSuchEntity) as error:
            if len(ids) > 1:
                half = len(ids) // 2
                return self.entities(ids[:half]) | self.entities(ids[half:])
            if isinstance(error, TooMuch):
                raise
            return {ids[0]: {"missing": ""}}

    def _whole_entities(self, ids: Sequence[str]) -> dict[str, Json]:
        url = self.urls.wikidata_url
        request = {
            "action": "wbgetentities",
            "ids": "|".join(ids),
            "props": "info|labels|descriptions|aliases|claims|sitelinks",
            "languages": "|".join(LANGUAGES),
        }
        reply = self._client.ask(url, _ACTION_API | request)
        # Past 12 MiB the API drops entities, or parts of one, and only warns.
        if "truncated" in str(reply.get("warnings")):
            raise TooMuch(f"{url} truncated its reply about {ids[0]}")
        with expected_shape(url):
            entities = dict(reply["entities"])
            entities |= {e["redirects"]["from"]: e for e in entities.values() if "redirects" in e}
        if absent := [id_ for id_ in ids if id_ not in entities]:
            raise TooMuch(f"{url} left {absent[0]} out of its reply")
        return {id_: entities[id_] for id_ in ids}

    def pages(self, request: Mapping[str, str]) -> Iterator[Json]:
        """The Wikipedia pages of a query, each with all that its continuations add."""
        url, pages = self.urls.wikipedia_url, dict[str, dict[str, Any]]()
        parameters, asked = {**_ACTION_API, "action": "query", **request}, list[Reply]()
        position: Reply | None = {}
        while position is not None:
            if position in asked:
                raise InvalidInput(f"{url} keeps sending the same page. Check that address.")
            asked.append(position)
            reply = self._page_of_results(parameters | position)
            with expected_shape(url):
                for page in reply.get("query", {}).get("pages", ()):
                    pages.setdefault(page["title"], {}).update(page)
                position = dict(reply["continue"]) if "continue" in reply else None
            if "batchcomplete" in reply or position is None:
                yield from pages.values()
                pages.clear()

    def _page_of_results(self, parameters: Mapping[str, str]) -> Reply:
        def fetch() -> Reply:
            reply = self._client.ask(self.urls.wikipedia_url, parameters)
            # A whole reply says either that it is the last or where to go on.
            if "batchcomplete" not in reply and "continue" not in reply:
                raise TooMuch(f"{self.urls.wikipedia_url} sent an incomplete reply")
            return reply

        return self._store.remembered(f"pages {short_hash(parameters)}", fetch)
