"""The items that a fetch starts from."""

import logging
import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from urllib.parse import unquote

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.facts.fetch.client import TooMuch
from factmorph.facts.fetch.services import MOST_VALUES, Services, expected_shape
from factmorph.facts.fetch.settings import Scope, Watcher
from factmorph.facts.sources.entity_json import Json
from factmorph.facts.sources.statements import id_in
from factmorph.files import read_text
from factmorph.terminal import clipped

# Every timeout counts against the client, so a query that stays slow is soon given up.
_MOST_SPLITS = 4
_PREFIXES = """PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
# Publication, point in time, start, inception, death and launch.
_DATED_BY = "|".join(f"wdt:{id_}" for id_ in ("P577", "P585", "P580", "P571", "P570", "P619"))
ITEMS_OF_A_CATEGORY = 200
_PAGE_ADDRESS = re.compile(r"https?://en\.(?:m\.)?wikipedia\.org/wiki/([^?#]+).*")
_ITEM_OF_PAGE = {"prop": "pageprops", "ppprop": "wikibase_item|disambiguation"}


@cache
def recipes() -> dict[str, dict[str, str]]:
    return tomllib.loads(read_text(Path(__file__).with_name("recipes.toml")))


def recipe(category: str) -> dict[str, str]:
    """The kinds of item in a category, each with the property and value that find it."""
    if category not in recipes():
        raise InvalidInput(f"There is no category {category!r}. Use {', '.join(recipes())}.")
    return recipes()[category]


class BestKnown:
    """The items with a property and value that have the most sitelinks."""

    def __init__(self, services: Services, having: str, limit: int, since: str | None) -> None:
        relation, value = having.split()
        self._pattern = f"?item wdt:{relation} {'?value' if value == '?' else f'wd:{value}'} ."
        self._services, self._limit = services, limit
        self._recent = ""
        if since:
            day = (since + "-01-01")[:10]
            self._recent = (
                f'?item {_DATED_BY} ?date . FILTER(?date >= "{day}T00:00:00Z"^^xsd:dateTime)'
            )

    def ids(self) -> list[str]:
        try:
            sitelinks = self._best_of(self._pattern)
        except TooMuch:
            rows = self._select(f"SELECT (COUNT(*) AS ?count) WHERE {{ {self._pattern} }}")
            with expected_shape(self._services.urls.sparql_url):
                count = int(rows[0]["count"])
            sitelinks = self._best_of_halves(0, count, _MOST_SPLITS)
        return sorted(sitelinks, key=lambda id_: (-sitelinks[id_], id_))[: self._limit]

    def _best_of_halves(self, start: int, end: int, splits: int) -> dict[str, int]:
        """Slices are in the service's own order, as sorting is what takes the time."""
        middle, best = (start + end) // 2, dict[str, int]()
        for low, high in ((start, middle), (middle, end)):
            part = f"{{ SELECT ?item {{ {self._pattern} }} OFFSET {low} LIMIT {high - low} }}"
            try:
                best |= self._best_of(part)
            except TooMuch:
                if splits == 1:
                    raise
                best |= self._best_of_halves(low, high, splits - 1)
        return best

    def _best_of(self, items: str) -> dict[str, int]:
        rows = self._select(
            f"SELECT DISTINCT ?item ?sitelinks WHERE {{\n  {items}\n"
            f"  ?item wikibase:sitelinks ?sitelinks . {self._recent}\n"
            f"}} ORDER BY DESC(?sitelinks) ?item LIMIT {self._limit}"
        )
        with expected_shape(self._services.urls.sparql_url):
            return {id_: int(row["sitelinks"]) for row in rows if (id_ := id_in(row["item"]))}

    def _select(self, query: str) -> list[dict[str, str]]:
        return self._services.select(_PREFIXES + query)


_log = logging.getLogger(__name__)


_ARTICLE, _CATEGORY = 0, 14


def starting_entities(scope: Scope, services: Services, watcher: Watcher) -> list[str]:
    """The ids of every source in turn. A source that finds nothing is an error."""
    # Mistakes in the options come out before the first request.
    kinds = {category: recipe(category) for category in scope.categories}
    titles = list(dict.fromkeys(map(_title, scope.articles)))
    page_groups = list(map(_title, scope.wikipedia_categories))

    sources: dict[str, Iterable[str]] = {
        f"the category {name}": _of_recipe(name, kinds[name], scope, services, watcher)
        for name in kinds
    }
    for title in page_groups:
        members = _of_wikipedia_category(title, scope.subcategories, services)
        sources[f"the Wikipedia category {title!r}"] = members
    if titles:
        sources["the articles"] = _of_articles(titles, services)
    if scope.query:
        sources["the query"] = _of_query(scope.query, services)

    found = [list(scope.entities)]
    for name, ids in sources.items():
        found.append(list(islice(_distinct_items(ids), scope.limit)))
        if not found[-1]:
            raise InvalidInput(f"No Wikidata item was found for {name}. Check it, or widen it.")
        watcher.say(f"Starting items from {name}: {len(found[-1]):,}")
    return list(dict.fromkeys(_in_turn(found)))


def _in_turn(lists: Sequence[Sequence[str]]) -> Iterator[str]:
    """Interleaved, so that a limit takes from all of them."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _distinct_items(ids: Iterable[str]) -> Iterator[str]:
    seen = set()
    for id_ in ids:
        if id_ not in seen and re.fullmatch(r"Q[1-9][0-9]*", id_):
            seen.add(id_)
            yield id_


def _of_recipe(
    category: str, kinds: dict[str, str], scope: Scope, services: Services, watcher: Watcher
) -> Iterator[str]:
    each = math.ceil((scope.limit or ITEMS_OF_A_CATEGORY) / len(kinds))
    found = []
    with watcher.counting(f"Queries for {category}", len(kinds)) as advance:
        for having in kinds.values():
            found.append(BestKnown(services, having, each, scope.since).ids())
            advance()
    yield from _in_turn(found)


def _of_query(query: str, services: Services) -> Iterator[str]:
    """The `?item` column if there is one, else every item in the results."""
    try:
        rows = services.select(query)
    except TooMuch:
        raise InvalidInput(
            f"The query is too much for {services.urls.sparql_url}, which allows 60 seconds. "
            "Select only ?item, without labels or ORDER BY, and add a LIMIT."
        ) from None
    has_item = any("item" in row for row in rows)
    for row in rows:
        yield from filter(None, map(id_in, [row.get("item", "")] if has_item else row.values()))


def _title(typed: str) -> str:
    address = _PAGE_ADDRESS.fullmatch(typed.strip())
    title = " ".join((unquote(address[1]) if address else typed).replace("_", " ").split())
    if not title or "|" in title or "://" in title:
        raise InvalidInput(
            f"{clipped(typed, 80)!r} is not the title or address of an English Wikipedia page."
        )
    return title


def _item_of(page: Json) -> str:
    properties = page.get("pageprops", {})
    return "" if "disambiguation" in properties else str(properties.get("wikibase_item", ""))


def _of_articles(titles: Sequence[str], services: Services) -> Iterator[str]:
    for batch in batched(titles, MOST_VALUES):
        for page in services.pages({**_ITEM_OF_PAGE, "titles": "|".join(batch), "redirects": "1"}):
            if item := _item_of(page):
                yield item
            else:
                is_there = "missing" not in page and "invalid" not in page
                why = "is not about one Wikidata item" if is_there else "does not exist"
                _log.warning("The article %r %s, so it is left out.", page["title"], why)


def _of_wikipedia_category(title: str, subcategories: int, services: Services) -> Iterator[str]:
    level = ["Category:" + re.sub(r"(?i)^category: ?", "", title)]
    seen = set(level)
    members = {
        **_ITEM_OF_PAGE,
        "generator": "categorymembers",
        "gcmnamespace": f"{_ARTICLE}|{_CATEGORY}",
        "gcmlimit": "500",
    }
    for _ in range(subcategories + 1):
        below = []
        for category in level:
            for page in services.pages({**members, "gcmtitle": category}):
                if page.get("ns") == _ARTICLE:
                    yield _item_of(page)
                elif page["title"] not in seen:
                    seen.add(page["title"])
                    below.append(page["title"])
        level = below
