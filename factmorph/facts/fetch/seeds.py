"""The items that a fetch starts from."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from urllib.parse import unquote

from factmorph.batches import batched, in_turn
from factmorph.errors import InvalidInput
from factmorph.facts.fetch.client import TooMuch
from factmorph.facts.fetch.recipes import Kind, recipe
from factmorph.facts.fetch.services import MOST_VALUES, Services
from factmorph.facts.fetch.settings import Scope, Watcher
from factmorph.facts.sources.entity_json import Json
from factmorph.facts.sources.statements import id_in
from factmorph.terminal import clipped

ITEMS_OF_A_CATEGORY = 200
_PAGE_ADDRESS = re.compile(r"https?://en\.(?:m\.)?wikipedia\.org/wiki/([^?#]+).*")
_ITEM_OF_PAGE = {"prop": "pageprops", "ppprop": "wikibase_item|disambiguation"}
_ARTICLE, _CATEGORY = 0, 14

_log = logging.getLogger(__name__)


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
    return list(dict.fromkeys(in_turn(found)))


def _distinct_items(ids: Iterable[str]) -> Iterator[str]:
    seen = set()
    for id_ in ids:
        if id_ not in seen and re.fullmatch(r"Q[1-9][0-9]*", id_):
            seen.add(id_)
            yield id_


def _of_recipe(
    category: str, kinds: dict[str, str], scope: Scope, services: Services, watcher: Watcher
) -> Iterator[str]:
    limit = scope.limit or ITEMS_OF_A_CATEGORY
    each = math.ceil(limit / len(kinds))
    found = []
    with watcher.counting(f"Queries for {category}", len(kinds)) as advance:
        for having in kinds.values():
            found.append(Kind(services, having, scope.since, scope.seed).sample(each))
            advance()
    yield from islice(_distinct_items(in_turn(found)), limit)


def _of_query(query: str, services: Services) -> Iterator[str]:
    """The `?item` column if there is one, else every item in the results."""
    try:
        rows = services.select(query)
    except TooMuch:
        raise InvalidInput(
            f"The query is too much for {services.urls.sparql_url}. "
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
