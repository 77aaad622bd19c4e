"""An index on a server: building one, and searching one whoever made it."""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from factmorph.batches import batched
from factmorph.errors import FactmorphError, InvalidInput
from factmorph.records.base import short_hash
from factmorph.retrieval.analysis import MAX_WORD_LENGTH, searchable
from factmorph.retrieval.protocol import MAX_HITS, Hit, Passage, Retriever, Tally, check_search
from factmorph.retrieval.server import MissingIndex, Server
from factmorph.retrying import Backoff
from factmorph.terminal import clipped

FORMAT = 1
TEXT_FIELDS = ("txt", "text", "contents", "body", "content")
"""The first that an index has holds its passages. UniFact's, BEIR's and ours have `txt`."""

_QUERIES_AT_ONCE = 32
_MAX_ID_BYTES = 512
_BUSY = 429
_BACKOFF = Backoff(first=1.0, longest=64.0)
_TRIES = 8
# The same terms as in an index folder. The servers' `english` keeps "end.Next" as one word.
_ANALYSIS = {
    "tokenizer": {"letters_and_digits": {"type": "pattern", "pattern": r"[^\p{L}\p{N}]+"}},
    "filter": {
        "short": {"type": "length", "max": MAX_WORD_LENGTH},
        "stems": {"type": "stemmer", "language": "porter2"},
    },
    "analyzer": {
        "words": {
            "tokenizer": "letters_and_digits",
            "filter": ["short", "lowercase", "asciifolding", "stop", "stems"],
        }
    },
}
_WORDS = {"type": "text", "analyzer": "words", "index_options": "freqs"}
_NEW_INDEX = {
    # Elasticsearch Serverless refuses any setting of shards.
    "settings": {"refresh_interval": "-1", "analysis": _ANALYSIS},
    "mappings": {
        "dynamic": False,
        "_meta": {"factmorph": {"format": FORMAT}},
        "properties": {"title": _WORDS, "txt": _WORDS},
    },
}


def own_mark(description: dict[str, Any]) -> dict[str, Any] | None:
    """What `factmorph index` wrote into an index's mapping. None if it is someone else's."""
    mark: dict[str, Any] | None = description["mappings"].get("_meta", {}).get("factmorph")
    return mark


@contextmanager
def understanding(server: Server) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise server.failure("sent a reply that is no search server's", repr(error)) from None


class ServedIndex(Retriever):
    def __init__(self, server: Server) -> None:
        self._server = server
        try:
            with understanding(server):
                found = server.ask("GET", f"/{server.index}")
                self._text = self._text_field(found)
                self.identity = f"{server.kind}:{short_hash(self._origins(found), self._state())}"
        except BaseException:
            server.close()
            raise

    def _text_field(self, found: dict[str, Any]) -> str:
        mappings = [each["mappings"].get("properties", {}) for each in found.values()]
        for name in TEXT_FIELDS:
            # A keyword field would match nothing but a whole passage.
            if mappings and all("text" in m.get(name, {}).get("type", "") for m in mappings):
                return name
        raise InvalidInput(
            f"{self._server.name} has no text field named {', '.join(TEXT_FIELDS)}. "
            "Index its passages with `factmorph index`."
        )

    def _origins(self, found: dict[str, Any]) -> list[object]:
        marks = {name: own_mark(each) for name, each in sorted(found.items())}
        if any(mark and mark["format"] > FORMAT for mark in marks.values()):
            raise InvalidInput(f"{self._server.name} was made by a newer factmorph. Upgrade.")
        if any(mark and "digest" not in mark for mark in marks.values()):
            raise InvalidInput(f"{self._server.name} is not a finished index. Build it again.")
        # Elasticsearch Serverless hides an index's uuid.
        settings = {name: each.get("settings", {}).get("index", {}) for name, each in found.items()}
        return [mark or settings[name].get("uuid", name) for name, mark in marks.items()]

    def _state(self) -> tuple[int, float]:
        """Each write takes a new sequence number, so their sum moves with any edit."""
        writes = {"writes": {"sum": {"field": "_seq_no"}}}
        [reply] = self._answers([{"size": 0, "track_total_hits": True, "aggs": writes}])
        count = reply["hits"]["total"]["value"]
        if not count:
            raise InvalidInput(f"{self._server.name} is empty. Fill it with `factmorph index`.")
        return count, reply["aggregations"]["writes"]["value"]

    def search(self, queries: Sequence[str], k: int) -> list[list[Hit]]:
        check_search(queries, k)
        step = min(_QUERIES_AT_ONCE, MAX_HITS // k)
        with understanding(self._server):
            return [
                [self._hit(found) for found in reply["hits"]["hits"]]
                for batch in batched(queries, step)
                for reply in self._answers([self._request(query, k) for query in batch])
            ]

    def _request(self, query: str, k: int) -> dict[str, Any]:
        # multi_match analyses its text and parses none of it. The weighing is BEIR's and UniFact's.
        fields = ["title", self._text]
        match = {"query": searchable(query), "fields": fields, "tie_breaker": 0.5}
        return {
            "query": {"multi_match": match},
            "size": k,
            "track_total_hits": False,
            "_source": [*fields, "sentences"],
        }

    def _answers(self, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
        # Without dfs, each shard would score by its own word counts.
        head = {"search_type": "dfs_query_then_fetch"}
        lines = [line for request in requests for line in (head, request)]
        server = self._server
        replies: list[Any] = server.ask("POST", f"/{server.index}/_msearch", lines)["responses"]
        # The server reports all of these under HTTP 200.
        for _, reply in zip(requests, replies, strict=True):
            if "error" in reply:
                raise server.failure("failed to search", reply)
            shards = reply["_shards"]
            if reply["timed_out"] or shards["successful"] < shards["total"]:
                cause = "it timed out" if reply["timed_out"] else "a shard did not answer"
                raise server.failure("searched only part of the index", cause)
        return replies

    def _hit(self, found: dict[str, Any]) -> Hit:
        source = found.get("_source", {})
        title, text = (_joined(source.get(field)) for field in ("title", self._text))
        if not text and not title:
            raise InvalidInput(f"{self._server.name} does not store its texts. Enable _source.")
        listed = source.get("sentences")
        sentences = tuple(map(str, listed)) if isinstance(listed, list) else ()
        return Hit(found["_id"], title, text, sentences, float(found["_score"]))

    def close(self) -> None:
        self._server.close()


def _joined(value: object) -> str:
    """Any field may hold a list of values."""
    parts = value if isinstance(value, list) else [value]
    return " ".join(str(part) for part in parts if part is not None)


_BATCH_PASSAGES, _BATCH_CHARACTERS = 2000, 2_000_000


def upload(server: Server, passages: Iterable[Passage]) -> int:
    """Replace the index only once the new one is whole. Return its size."""
    with closing(server):
        _replaceable(server)
        new = f"{server.index}-{uuid.uuid4().hex[:12]}"
        server.ask("PUT", f"/{new}", _NEW_INDEX)
        try:
            tally = _fill(server, new, passages)
            old = [{"remove_index": {"index": name}} for name in _replaceable(server)]
        except BaseException:
            with suppress(FactmorphError):
                server.ask("DELETE", f"/{new}")
            raise
        # Not under the clean-up: if only the reply is lost, the new index is the only one.
        actions = [*old, {"add": {"index": new, "alias": server.index}}]
        server.ask("POST", "/_aliases", {"actions": actions})
    return tally.passages


def _replaceable(server: Server) -> list[str]:
    """The indexes that now go by this name."""
    try:
        found = server.ask("GET", f"/{server.index}")
    except MissingIndex:
        return []
    with understanding(server):
        if not all(map(own_mark, found.values())):
            raise InvalidInput(
                f"{server.name} exists, and factmorph did not make it. It can be searched as it "
                "is. To build an index, name another with -o."
            )
    return list(found)


def _fill(server: Server, index: str, passages: Iterable[Passage]) -> Tally:
    tally = Tally()
    for batch in _batches(passages):
        with understanding(server):
            _store(server, index, batch)
        for passage in batch:
            tally.add(passage)
    mark = {"format": FORMAT, "digest": tally.digest}
    server.ask("PUT", f"/{index}/_mapping", {"_meta": {"factmorph": mark}})
    server.ask("PUT", f"/{index}/_settings", {"refresh_interval": None})
    server.ask("POST", f"/{index}/_refresh")
    stored = server.ask("GET", f"/{index}/_count").get("count")
    if stored != tally.passages:
        raise server.failure("did not keep every passage", f"{stored} of {tally.passages}")
    return tally


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    batch: list[Passage] = []
    size = 0
    for passage in passages:
        if len(passage.id.encode()) > _MAX_ID_BYTES:
            raise InvalidInput(
                f"The id {clipped(passage.id, 60)!r} is past a server's limit of "
                f"{_MAX_ID_BYTES} bytes. Shorten it."
            )
        batch.append(passage)
        size += len(passage.text)
        if len(batch) == _BATCH_PASSAGES or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _store(server: Server, index: str, batch: list[Passage]) -> None:
    """A busy server turns single passages away. Those are sent again."""
    for failures in range(_TRIES):
        if failures:
            time.sleep(_BACKOFF.after(failures))
        lines = [line for passage in batch for line in _lines(passage)]
        outcomes = [item["index"] for item in server.ask("POST", f"/{index}/_bulk", lines)["items"]]
        refused = [pair for pair in zip(batch, outcomes, strict=True) if "error" in pair[1]]
        if not refused:
            return
        if any(outcome["status"] != _BUSY for _, outcome in refused):
            break
        batch = [passage for passage, _ in refused]
    passage, outcome = refused[0]
    raise server.failure(f"did not store the passage {clipped(passage.id, 60)!r}", outcome)


def _lines(passage: Passage) -> tuple[dict[str, Any], dict[str, Any]]:
    source = {"title": passage.title, "txt": passage.text, "sentences": passage.sentences}
    return {"index": {"_id": passage.id}}, source
