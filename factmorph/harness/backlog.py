"""The requests that are still to be asked: new ones, read lazily, and those awaiting a retry."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Generic

from factmorph.harness.cache import ReplyCache
from factmorph.harness.limits import Spent
from factmorph.harness.model import Model, Request
from factmorph.harness.workers import Call, Key
from factmorph.records.replies import Reply

_MOST_WAITING = 1000


class Backlog(Generic[Key]):
    def __init__(
        self,
        model: Model,
        requests: Iterable[tuple[Key, Request]],
        cache: ReplyCache | None,
        spent: Spent,
    ) -> None:
        self._model = model
        self._source: Iterator[tuple[Key, Request]] | None = iter(requests)
        self._cache = cache
        self._spent = spent
        self._fresh: list[tuple[Key, Request]] = []
        self._waiting: list[tuple[float, int, Call[Key]]] = []
        self._order = itertools.count()

    def __bool__(self) -> bool:
        return self.has_unasked or bool(self._waiting)

    @property
    def has_unasked(self) -> bool:
        return self._source is not None or bool(self._fresh)

    @property
    def next_due(self) -> float:
        if self._fresh and len(self._waiting) < _MOST_WAITING:
            return 0.0
        return self._waiting[0][0] if self._waiting else math.inf

    def read_ahead(self) -> Iterator[tuple[Key, Reply]]:
        """Read enough requests for one call, yielding the replies that the cache has."""
        while self._source is not None and self._sharing_a_call() == len(self._fresh):
            if len(self._fresh) >= self._model.batch_size:
                return
            item = next(self._source, None)
            if item is None:
                self._source = None
            elif self._cache and (reply := self._cache.get(item[1])):
                self._spent.cached += 1
                # What was no secret when it was stored may be one now.
                yield item[0], self._model.without_secrets(item[1], reply)
            else:
                self._fresh.append(item)

    def take(self, now: float, most: int) -> Call[Key]:
        """The next call, of at most `most` requests. Only valid once `next_due` has come."""
        if self._waiting and self._waiting[0][0] <= now:
            call = heapq.heappop(self._waiting)[2]
            if call.items[most:]:
                self.put_back(Call(call.items[most:], call.failures, call.last_failure), now)
            return Call(call.items[:most], call.failures, call.last_failure)
        size = min(most, self._sharing_a_call())
        items, self._fresh = self._fresh[:size], self._fresh[size:]
        return Call(items)

    def put_back(self, call: Call[Key], due: float) -> None:
        heapq.heappush(self._waiting, (due, next(self._order), call))

    def take_waiting(self) -> list[Call[Key]]:
        calls = [call for _, _, call in self._waiting]
        self._waiting = []
        return calls

    def _sharing_a_call(self) -> int:
        if self._model.batches_prompts or len(self._fresh) < 2:
            return len(self._fresh)
        first, *others = (request for _, request in self._fresh)
        # vLLM refuses several choices at temperature 0.
        draws = itertools.takewhile(first.is_draw_of, others if first.temperature else [])
        return 1 + sum(1 for _ in draws)
