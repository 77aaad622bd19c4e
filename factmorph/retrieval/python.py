"""`python:MODULE:NAME`: the user's own retriever, or a function from a query to passages."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from factmorph.errors import FactmorphError, InvalidInput
from factmorph.harness.python import import_named
from factmorph.harness.redaction import Redactor
from factmorph.records.base import short_hash
from factmorph.retrieval.protocol import Hit, Passage, Retriever, SearchFailed, check_search


def open_retriever(name: str) -> Retriever:
    spec = f"python:{name}"
    own: Any = import_named(name)
    if not isinstance(own, Retriever) and not _takes(own, "query", 1) and _takes(own):
        with _blaming(spec):
            own = own()
    if not isinstance(own, Retriever) and not _takes(own, "query", 1):
        raise InvalidInput(
            f"{spec} cannot search. Name a function that takes a query and k, "
            "a Retriever, or something that makes either when called without arguments."
        )
    return OwnRetriever(spec, own)


class OwnRetriever(Retriever):
    """Holds the user's code to the protocol, so that no fault of it passes for a result."""

    def __init__(self, spec: str, own: Retriever | Callable[[str, int], object]) -> None:
        self._spec, self._own = spec, own
        self.identity = str(getattr(own, "identity", spec))

    def search(self, queries: Sequence[str], k: int) -> list[list[Hit]]:
        check_search(queries, k)
        with _blaming(self._spec):
            if isinstance(self._own, Retriever):
                results: Sequence[object] = self._own.search(queries, k)
            else:
                results = [self._own(query, k) for query in queries]
            if len(results) != len(queries):
                raise ValueError(f"it gave {len(results)} results for {len(queries)} queries")
            return [_hits(found, k) for found in results]

    def close(self) -> None:
        if isinstance(self._own, Retriever):
            self._own.close()


def _hits(found: object, k: int) -> list[Hit]:
    if not isinstance(found, list | tuple | Iterator):
        raise TypeError(f"it returned {type(found).__name__}, not a list of passages")
    return [_hit(item, rank) for rank, item in zip(range(1, k + 1), found, strict=False)]


def _hit(item: object, rank: int) -> Hit:
    fields = asdict(item) if isinstance(item, Passage) else item
    if isinstance(fields, str):
        fields = {"text": fields}
    if not isinstance(fields, Mapping) or not isinstance(fields.get("text"), str):
        raise TypeError("each passage must be a string, a Hit, or a dict with a string as text")
    score = float(fields.get("score", 1 / rank))
    if not math.isfinite(score):
        raise ValueError(f"it gave the score {score}")
    return Hit(
        id=str(fields.get("id", short_hash(fields["text"]))),
        title=str(fields.get("title") or ""),
        text=fields["text"],
        sentences=tuple(fields.get("sentences") or ()),
        score=score,
    )


def _takes(function: Any, *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return not inspect.iscoroutinefunction(function)


@contextmanager
def _blaming(spec: str) -> Iterator[None]:
    try:
        yield
    except FactmorphError:
        raise
    except (Exception, SystemExit) as error:
        cause = Redactor()(f"{type(error).__name__}: {error}")[:1000]
        raise SearchFailed(f"{spec} failed to search ({cause}).") from None
