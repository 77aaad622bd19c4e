"""Building an index on a server. It is filled under another name, then takes over as an alias."""

import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from typing import Any

from factmorph.errors import FactmorphError, InvalidInput
from factmorph.retrieval.analysis import MAX_WORD_LENGTH
from factmorph.retrieval.protocol import Passage, Tally
from factmorph.retrieval.served import FORMAT, own_mark, understanding
from factmorph.retrieval.server import MissingIndex, Server
from factmorph.retrying import Backoff
from factmorph.terminal import clipped

_BATCH_PASSAGES, _BATCH_CHARACTERS = 2000, 2_000_000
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
    "settings": {"number_of_shards": 1, "refresh_interval": "-1", "analysis": _ANALYSIS},
    "mappings": {
        "dynamic": False,
        "_meta": {"factmorph": {"format": FORMAT}},
        "properties": {"title": _WORDS, "txt": _WORDS},
    },
}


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
