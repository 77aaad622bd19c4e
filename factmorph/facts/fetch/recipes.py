"""Drawing a category's starting items: a seeded sample, from the obscure to the famous.

Ranking or shuffling a whole kind of item is more than the query service allows. So a query reads
one slice of the kind, in the order of the service's index, and the drawing is done here. Queries
are plain SPARQL 1.1, which Blazegraph and QLever both take.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

from factmorph.batches import in_turn
from factmorph.errors import InvalidInput
from factmorph.facts.fetch.client import TooMuch
from factmorph.facts.fetch.services import Services, expected_shape
from factmorph.facts.sources.statements import id_in
from factmorph.files import read_text
from factmorph.records.base import short_hash

T = TypeVar("T")

SLICE = 2_000
# Few items are recent, and only those are looked at further.
_SLICE_IF_RECENT = 50_000
# Neighbours in the index are often of one age or one import, so a sample reads slices far apart.
_STRETCHES = 8
# Every timeout counts against the client, so a query that stays slow is soon given up.
_MOST_SPLITS = 4
_FAMOUS = 64
"""The sitelinks from which all items are in one band of popularity."""

_PREFIXES = """PREFIX schema: <http://schema.org/>
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
# Publication, point in time, start, inception, death and launch.
_DATED_BY = "|".join(f"wdt:{id_}" for id_ in ("P577", "P585", "P580", "P571", "P570", "P619"))


@cache
def recipes() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(Path(__file__).with_name("recipes.toml")))


def recipe(category: str) -> dict[str, str]:
    """The kinds of item in a category, each with the property and value that find it."""
    if category not in recipes():
        raise InvalidInput(f"There is no category {category!r}. Use {', '.join(recipes())}.")
    return recipes()[category]


class Kind:
    """The items that have a property and value, and an article in the English Wikipedia.

    Most items without an article have no English name, or one that many others share.
    """

    def __init__(self, services: Services, having: str, since: str | None, seed: int) -> None:
        relation, value = having.split()
        self._pattern = f"?item wdt:{relation} {'?value' if value == '?' else f'wd:{value}'}"
        self._services, self._since, self._seed = services, since, seed

    def sample(self, least: int) -> list[str]:
        """`least` ids or more, if there are so many, from each band of popularity in turn.

        The bands are 1 sitelink, 2 to 3, 4 to 7 and so on. A plain sample would be nearly all
        from the lowest.
        """
        bands = defaultdict(list)
        for id_, sitelinks in self._candidates(least).items():
            bands[min(sitelinks, _FAMOUS).bit_length()].append(id_)
        return list(in_turn(self._shuffled(bands[band]) for band in self._shuffled(bands)))

    def _candidates(self, least: int) -> dict[str, int]:
        """The sitelinks of the items in a slice of each stretch, and in more if those are few."""
        count, size = self._count(), _SLICE_IF_RECENT if self._since else SLICE
        stretches = defaultdict(list)
        for start in range(0, count, size):
            stretches[start * _STRETCHES // count].append(start)
        found: dict[str, int] = {}
        for read, start in enumerate(in_turn(map(self._shuffled, stretches.values()))):
            if read >= _STRETCHES and len(found) >= least:
                break
            found |= self._slice(start, min(size, count - start), _MOST_SPLITS)
        return found

    def _shuffled(self, values: Iterable[T]) -> list[T]:
        """By a hash of each, so that an edit to Wikidata changes little of a seed's sample."""
        return sorted(values, key=lambda value: short_hash(self._seed, self._pattern, value))

    def _count(self) -> int:
        query = f"SELECT (COUNT(*) AS ?count) WHERE {{ {self._pattern} }}"
        try:
            rows = self._select(query)
        except TooMuch:
            # The index holds this number, so only a busy moment makes it slow.
            rows = self._select(query)
        with expected_shape(self._services.urls.sparql_url):
            return int(rows[0]["count"])

    def _slice(self, start: int, size: int, splits: int) -> dict[str, int]:
        try:
            rows = self._select(self._query(start, size))
        except TooMuch:
            if not splits:
                raise
            half = size // 2
            first = self._slice(start, half, splits - 1)
            return first | self._slice(start + half, size - half, splits - 1)
        with expected_shape(self._services.urls.sparql_url):
            return {id_: int(row["sitelinks"]) for row in rows if (id_ := id_in(row["item"]))}

    def _query(self, start: int, size: int) -> str:
        items = f"SELECT ?item WHERE {{ {self._pattern} }} OFFSET {start} LIMIT {size}"
        if self._since:
            day = (self._since + "-01-01")[:10]
            # This LIMIT cuts nothing. It makes Blazegraph run the subquery before the joins.
            items = (
                f"SELECT DISTINCT ?item WHERE {{ {{ {items} }} ?item {_DATED_BY} ?date . "
                f'FILTER(?date >= "{day}T00:00:00Z"^^xsd:dateTime) }} LIMIT {size}'
            )
        return (
            f"SELECT DISTINCT ?item ?sitelinks WHERE {{\n  {{ {items} }}\n"
            "  ?item wikibase:sitelinks ?sitelinks .\n"
            "  ?article schema:about ?item ; schema:isPartOf <https://en.wikipedia.org/> .\n}"
        )

    def _select(self, query: str) -> list[dict[str, str]]:
        return self._services.select(_PREFIXES + query)
