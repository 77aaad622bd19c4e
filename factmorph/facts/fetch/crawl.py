"""Fetching entities outward from the starting ones, and then their descriptions.

An entity is either fetched whole, with all its classes, or has no name in the fact base. One with
a label but no statements could be a state that is long gone, and nothing would tell.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, SUBCLASS_OF, TAXON_RANK, Catalogue
from factmorph.facts.fetch.services import MOST_EXTRACTS, MOST_VALUES, Services, expected_shape
from factmorph.facts.fetch.settings import Scope, Watcher
from factmorph.facts.fetch.store import Store
from factmorph.facts.sources.entity_json import Json, entity_records, text
from factmorph.facts.sources.options import ReadOptions
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Entity, Fact
from factmorph.text.sentences import first_sentence

_CLASSIFYING = (INSTANCE_OF, SUBCLASS_OF, TAXON_RANK, "P21")
_TRANSITIVE_STEPS = 4
# The API's own `exsentences` stops at "St." and "c.", so the whole introduction is asked for.
_INTRODUCTIONS = {
    "prop": "extracts|pageprops|info",
    "ppprop": "wikibase_item",
    "exintro": "1",
    "explaintext": "1",
    "exlimit": str(MOST_EXTRACTS),
}


class Need(NamedTuple):
    """Why an entity is fetched."""

    depth: int = 0
    """How many more statements of any relation to follow from it."""
    rest: tuple[str, ...] = ()
    """What is left of the rule's chain that led here."""
    as_class: bool = False


class Needs:
    """Which statements a fetch follows, so that the rules find their chains and classes."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        relations = catalogue.relations
        self._chains = [self._steps(id_) for id_, entry in relations.items() if entry.chain]
        self._chains += [(id_,) * _TRANSITIVE_STEPS for id_, r in relations.items() if r.transitive]

    def of_object(self, need: Need, relation: str) -> Iterator[Need]:
        """What is needed of a statement's object, given what is needed of its subject."""
        if relation == SUBCLASS_OF or (relation in _CLASSIFYING and not need.as_class):
            yield Need(as_class=True)
        if need.as_class or relation not in self._catalogue.relations:
            return
        counts_as = {id_ for id_, flipped in self._catalogue.entailed[relation] if not flipped}
        # Proving that two places or taxa lie apart takes the whole way to the top.
        if any(self._catalogue.relations[id_].nests for id_ in counts_as):
            yield Need()
        if need.depth:
            yield Need(depth=need.depth - 1)
        for chain in self._chains if need.depth else [need.rest]:
            if chain and chain[0] in counts_as:
                yield Need(rest=chain[1:])

    def _steps(self, id_: str) -> tuple[str, ...]:
        chain = self._catalogue.relations[id_].chain
        return tuple(step for part in chain for step in self._steps(part)) if chain else (id_,)


_log = logging.getLogger(__name__)

_Visit = tuple[str, Need]


class _Item(NamedTuple):
    entity: Entity
    facts: list[Fact]
    article: str


class Crawl:
    def __init__(
        self, services: Services, store: Store, options: ReadOptions, watcher: Watcher
    ) -> None:
        self._services, self._store = services, store
        self._options, self._watcher = options, watcher
        self._needs = Needs(options.catalogue)
        self._current_ids: dict[str, str] = {}
        """The id of each entity that was found, by the id asked for, which may be a redirect."""
        self._whole: set[str] = set()
        """The entities that are more than a class of others."""

    def run(self, seeds: Sequence[str], scope: Scope) -> None:
        visits = [(id_, Need(scope.depth)) for id_ in seeds]
        seen, admitted, turned_away, step = set(visits), set[str](), set[str](), 0
        while visits:
            for id_, need in visits:
                if not need.as_class and id_ not in admitted:
                    (admitted if len(admitted) < scope.max_entities else turned_away).add(id_)
            visits = [(id_, need) for id_, need in visits if need.as_class or id_ in admitted]
            step += 1
            self._fetch((id_ for id_, _ in visits), f"Requests for entities, step {step}")
            if step == 1:
                self._require_found(seeds, [id_ for id_ in scope.entities if id_ in admitted])
            visits = [visit for visit in dict.fromkeys(self._beyond(visits)) if visit not in seen]
            seen.update(visits)
        if turned_away:
            _log.warning(
                "--max-entities %d left out %d entities, so some chains end early.",
                scope.max_entities,
                len(turned_away),
            )

    def articles(self) -> dict[str, str]:
        """The title of each entity's English article."""
        return {
            item.entity.id: item.article
            for item in self._items()
            if item.article and item.entity.id in self._whole
        }

    def records(self, descriptions: Mapping[str, str]) -> Iterator[Entity | Fact]:
        known = {id_: id_ for id_ in self._current_ids.values()} | self._current_ids
        for entity, facts, _ in self._items():
            yield entity._replace(description=descriptions.get(entity.id, entity.description))
            for fact in facts:
                if entity.id not in self._whole and fact.relation != SUBCLASS_OF:
                    continue
                # Dropping a value that was not fetched would make the others look like all.
                is_link = self._is_link(fact)
                yield fact._replace(object=known.get(fact.object, UNKNOWN)) if is_link else fact

    def _fetch(self, ids: Iterable[str], what: str) -> None:
        new = [id_ for id_ in dict.fromkeys(ids) if f"entity {id_}" not in self._store]
        requests = list(batched(new, MOST_VALUES))
        with self._watcher.counting(what, len(requests)) as advance:
            for batch in requests:
                entities = self._services.entities(batch)
                with expected_shape(self._services.urls.wikidata_url):
                    items = {f"entity {id_}": self._read(given) for id_, given in entities.items()}
                self._store.update(items)
                advance()

    def _read(self, given: Json) -> _Item | None:
        if "missing" in given:
            return None
        records = list(entity_records(given, self._options))
        entity = next(record for record in records if isinstance(record, Entity))
        article = text((given.get("sitelinks") or {}).get("enwiki", {}).get("title", ""))
        return _Item(entity, [record for record in records if isinstance(record, Fact)], article)

    def _item(self, id_: str) -> _Item | None:
        if not (stored := self._store[f"entity {id_}"]):
            return None
        entity, facts, article = stored
        return _Item(Entity(*entity), [Fact(*fact) for fact in facts], article)

    def _items(self) -> Iterator[_Item]:
        asked_as = {current: asked for asked, current in self._current_ids.items()}
        return filter(None, map(self._item, asked_as.values()))

    def _require_found(self, seeds: Sequence[str], named: Sequence[str]) -> None:
        fetched = (id_ for id_ in seeds if f"entity {id_}" in self._store)
        gone = [id_ for id_ in named if not self._item(id_)]
        if gone or not any(map(self._item, fetched)):
            url = self._services.urls.wikidata_url
            raise InvalidInput(f"{url} has no entity {(gone or seeds)[0]}. Check the id.")

    def _beyond(self, visits: Iterable[_Visit]) -> Iterator[_Visit]:
        for id_, need in visits:
            if item := self._item(id_):
                self._current_ids[id_] = item.entity.id
                if not need.as_class:
                    self._whole.add(item.entity.id)
                for fact in filter(self._is_link, item.facts):
                    yield from (
                        (fact.object, n) for n in self._needs.of_object(need, fact.relation)
                    )

    def _is_link(self, fact: Fact) -> bool:
        is_text = fact.relation in self._options.text_relations
        return not is_text and bool(WIKIDATA_ID.fullmatch(fact.object))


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
