"""The first sentence of each entity's Wikipedia article."""

from collections.abc import Mapping

from factmorph.batches import batched
from factmorph.facts.fetch.services import MOST_EXTRACTS, Services, expected_shape
from factmorph.facts.fetch.settings import Watcher
from factmorph.facts.fetch.store import Store
from factmorph.facts.sources.entity_json import text
from factmorph.text.sentences import first_sentence

# The API's own `exsentences` stops at "St." and "c.", so the whole introduction is asked for.
_INTRODUCTIONS = {
    "prop": "extracts|pageprops|info",
    "ppprop": "wikibase_item",
    "exintro": "1",
    "explaintext": "1",
    "exlimit": str(MOST_EXTRACTS),
}


def fetch_descriptions(
    articles: Mapping[str, str], services: Services, store: Store, watcher: Watcher
) -> dict[str, str]:
    """Descriptions by id, for those entities whose article is their own."""
    new = [id_ for id_ in articles if f"description {id_}" not in store]
    requests = list(batched(new, MOST_EXTRACTS))
    with watcher.counting("Requests for descriptions", len(requests)) as advance:
        for batch in requests:
            titles = "|".join(articles[id_] for id_ in batch)
            with expected_shape(services.urls.wikipedia_url):
                # A sitelink may be a redirect to an article about something wider.
                found = {
                    page.get("pageprops", {}).get("wikibase_item"): text(page.get("extract", ""))
                    for page in services.pages({**_INTRODUCTIONS, "titles": titles})
                    if not page.get("redirect")
                }
            store.update(
                {f"description {id_}": first_sentence(found.get(id_, "")) for id_ in batch}
            )
            advance()
    return {id_: sentence for id_ in articles if (sentence := store[f"description {id_}"])}
