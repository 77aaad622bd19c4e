"""The first sentence of each entity's Wikipedia article."""

import re
from collections.abc import Mapping

from factmorph.batches import batched
from factmorph.facts.fetch.services import MOST_EXTRACTS, Services, expected_shape
from factmorph.facts.fetch.settings import Watcher
from factmorph.facts.fetch.store import Store
from factmorph.facts.sources.entity_json import text

# The API's own `exsentences` stops at "St." and "c.", so the whole introduction is asked for.
_INTRODUCTIONS = {
    "prop": "extracts|pageprops|info",
    "ppprop": "wikibase_item",
    "exintro": "1",
    "explaintext": "1",
    "exlimit": str(MOST_EXTRACTS),
}
_STOP = re.compile(r"[.!?][\"'”’]?(?= [\"'“‘]?(\w+))")
_ABBREVIATION = re.compile(
    r"(?<![\w°'’])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|Rev|Hon|Gen|Lt|Col|Capt|Sgt|Ste?|Mt|Ft|Jr|Sr|Bros|Inc"
    r"|Ltd|Co|Corp|No|Op|Vol|vs|ca|fl|lit|approx|Ph\.D)$"
)
_OPENERS = frozenset({"It", "Its", "He", "His", "She", "Her", "They", "Their", "The", "This", "In"})
_VERB = re.compile(r" (?:is|was|are|were) ")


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


def first_sentence(introduction: str) -> str:
    paragraph = " ".join(introduction.strip().partition("\n")[0].split())
    for stop in _STOP.finditer(paragraph):
        before, next_word = paragraph[: stop.start()], stop[1]
        if before.count("(") > before.count(")") or next_word[0].islower():
            continue
        # Names hold stops too: "Panic! At the Disco", "Monsters, Inc. The Ride".
        may_be_a_name = stop[0][0] != "." or _ABBREVIATION.search(before[-8:])
        if not may_be_a_name or (next_word in _OPENERS and _VERB.search(before)):
            return paragraph[: stop.end()]
    return paragraph
