"""`ask`: the one path by which any model is called, with its retries, limits and cache."""

import functools
import heapq
import itertools
import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Generic

from factmorph.errors import BrokenRun, FactmorphError, InvalidInput
from factmorph.harness import failures
from factmorph.harness.cache import ReplyCache
from factmorph.harness.model import Model, Request, estimate_tokens
from factmorph.harness.pacing import LONGEST_RETRY_AFTER, Pacer
from factmorph.harness.workers import Call, Key, Outcome, Workers
from factmorph.records.replies import Finish, Reply
from factmorph.retrying import Backoff
from factmorph.settings.asking import Limits

_MOST_WAITING = 1000
_BACKOFF = Backoff(first=0.2, longest=8.0)


@dataclass
class Spent:
    """A running tally. Pass the same one to several `ask`s and they share the budgets."""

    calls: int = 0
    """Calls made, failed ones included. A local model makes one for each request."""
    retries: int = 0
    cached: int = 0
    tokens: int = 0
    """Prompt and completion tokens, estimated where the model reports none."""

    def add_tokens(self, request: Request, reply: Reply) -> None:
        if reply.finish in ("blocked", "error") and reply.prompt_tokens is None:
            return
        prompt, completion = reply.prompt_tokens, reply.completion_tokens
        self.tokens += request.estimated_tokens if prompt is None else prompt
        said = reply.thinking + reply.text
        self.tokens += estimate_tokens(said) if completion is None else completion

    def exhausted_budget(self, limits: Limits) -> str | None:
        if limits.max_calls is not None and self.calls >= limits.max_calls:
            return f"--max-calls {limits.max_calls}"
        if limits.max_tokens_total is not None and self.tokens >= limits.max_tokens_total:
            return f"--max-tokens-total {limits.max_tokens_total}"
        return None


class Backlog(Generic[Key]):
    """The requests that are still to be asked: new ones, read lazily, and those to retry."""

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
            elif self._cache and (reply := self._cache.get(self._model.as_sent(item[1]))):
                self._spent.cached += 1
                # What was no secret when it was stored may be one now.
                yield item[0], self._model.without_secrets(item[1], reply)
            else:
                self._model.require_takes(item[1])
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


def ask(
    model: Model,
    requests: Iterable[tuple[Key, Request]],
    limits: Limits | None = None,
    *,
    cache: ReplyCache | None = None,
    spent: Spent | None = None,
    resuming: bool = False,
    meanwhile: Callable[[], object] = lambda: None,
) -> Generator[tuple[Key, Reply], None, None]:
    """Yield one (key, reply) for each request, in the order in which replies arrive.

    Requests are read only as they are needed, and a call's slot is not reused until its reply has
    been taken, so a consumer that stores each reply can lose only the calls in flight.

    The first request goes alone, as a trial: a wrong key, model name or setting raises
    `InvalidInput`. A request that fails for good gets an `error` reply. A dead server, an exhausted
    quota or a spent budget raises `BrokenRun`, once the replies in flight have been yielded.

    `resuming` says that these settings have had replies before. The first request may then be one
    that failed last time, so if the server rejects it, the rest are still asked. `meanwhile` is
    work that can be done while a server has the first request.
    """
    schedule = _Schedule(model, requests, limits or Limits(), cache, spent or Spent(), resuming)
    yield from schedule.run_here() if model.in_process else schedule.run_on_threads(meanwhile)


class _Schedule(Generic[Key]):
    def __init__(
        self,
        model: Model,
        requests: Iterable[tuple[Key, Request]],
        limits: Limits,
        cache: ReplyCache | None,
        spent: Spent,
        resuming: bool,
    ) -> None:
        self._resuming = resuming
        self._model = model
        self._limits = limits
        self._cache = cache
        self._spent = spent
        self._backlog = Backlog(model, requests, cache, spent)
        self._pacer = Pacer(limits, limits.concurrency or model.concurrency)
        self._stop: FactmorphError | None = None

    def run_here(self) -> Iterator[tuple[Key, Reply]]:
        while self._backlog:
            yield from self._backlog.read_ahead()
            if not self._backlog:
                return
            self._raise_if_over_budget()
            call = self._backlog.take(time.monotonic(), self._call_size())
            left = len(call.items)
            for index, reply in self._model.complete(call.requests, self._limits.timeout):
                self._spent.calls += 1
                yield self._accept(call.items[index], reply)
                if left := left - 1:
                    self._raise_if_over_budget()

    def run_on_threads(self, meanwhile: Callable[[], object]) -> Iterator[tuple[Key, Reply]]:
        once = functools.cache(meanwhile)
        with closing(Workers[Key](self._model, self._limits.timeout)) as workers:
            while workers or (self._backlog and not self._stop):
                wake = yield from self._start_calls(workers)
                if workers or wake < math.inf:
                    once()
                    for call, outcome in workers.finished(until=wake):
                        yield from self._settle(call, outcome)
        if self._stop:
            for call in self._backlog.take_waiting():
                if call.failures:
                    yield from self._fail(call, "error", call.last_failure)
            raise self._stop

    def _start_calls(self, workers: Workers[Key]) -> Generator[tuple[Key, Reply], None, float]:
        """Start every call that may start now, and return when to try again."""
        while not self._stop and len(workers) < self._pacer.slots:
            yield from self._backlog.read_ahead()
            if not self._backlog:
                break
            if stop := self._over_budget():
                self._stop = stop
                break
            now = time.monotonic()
            due = max(self._backlog.next_due, self._pacer.next_start)
            if due > now:
                return due
            call = self._backlog.take(now, self._call_size())
            self._spent.calls += len(call.items) if self._model.batches_prompts else 1
            self._spent.retries += bool(call.failures)
            self._pacer.started(now)
            workers.start(call)
        return math.inf

    def _call_size(self) -> int:
        if self._model.batches_prompts and self._limits.max_calls is not None:
            return min(self._model.batch_size, self._limits.max_calls - self._spent.calls)
        return self._model.batch_size

    def _over_budget(self) -> BrokenRun | None:
        budget = self._spent.exhausted_budget(self._limits)
        return BrokenRun(f"Stopped: the budget of {budget} is spent.") if budget else None

    def _raise_if_over_budget(self) -> None:
        if stop := self._over_budget():
            raise stop

    def _settle(self, call: Call[Key], outcome: Outcome) -> Iterator[tuple[Key, Reply]]:
        match outcome:
            case list():
                yield from self._deliver(call, outcome)
            case failures.Adjusted():
                self._backlog.put_back(call, 0.0)
            case failures.Transient():
                yield from self._retry(call, outcome)
            case failures.Blocked():
                self._pacer.answered()
                yield from self._fail(call, "blocked", str(outcome))
            case failures.CutShort():
                cut = Reply(finish="length", detail=str(outcome))
                yield from self._deliver(call, list(enumerate([cut] * len(call.items))))
            case failures.QuotaExhausted():
                self._halt(BrokenRun, f"is out of quota: {outcome}")
            case failures.Misconfigured() | failures.Rejected() if self._fails_trial(outcome):
                self._halt(InvalidInput, f"failed its trial call: {outcome}")
            case failures.Misconfigured():
                self._halt(BrokenRun, f"stopped accepting calls: {outcome}")
            case failures.CallFailed():
                self._pacer.answered()
                yield from self._fail(call, "error", str(outcome))
            case _:
                raise outcome

    def _fails_trial(self, failure: failures.CallFailed) -> bool:
        excused = self._resuming and isinstance(failure, failures.Rejected)
        return not (self._pacer.has_answered or excused)

    def _deliver(
        self, call: Call[Key], replies: list[tuple[int, Reply]]
    ) -> Iterator[tuple[Key, Reply]]:
        if not replies:
            yield from self._retry(call, failures.Transient("the call returned no reply"))
            return
        self._pacer.answered()
        answered = dict(replies)
        if unanswered := [item for index, item in enumerate(call.items) if index not in answered]:
            self._backlog.put_back(Call(unanswered), 0.0)
        for index, reply in answered.items():
            timed = reply if reply.seconds else reply.model_copy(update={"seconds": call.seconds})
            yield self._accept(call.items[index], timed)

    def _accept(self, item: tuple[Key, Request], reply: Reply) -> tuple[Key, Reply]:
        key, request = item
        self._spent.add_tokens(request, reply)
        reply = self._model.without_secrets(request, reply)
        if self._cache:
            self._cache.put(self._model.as_sent(request), reply)
        return key, reply

    def _retry(self, call: Call[Key], failure: failures.Transient) -> Iterator[tuple[Key, Reply]]:
        now = time.monotonic()
        if (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
            self._halt(BrokenRun, f"asks for a wait of {failure.retry_after:.0f} s: {failure}")
            return
        self._pacer.failed(failure, call.started, now)
        if self._pacer.is_dead(failure, now):
            self._halt(BrokenRun, f"does not answer: {failure}")
        again = Call(call.items, call.failures + 1, str(failure))
        if again.failures > self._limits.retries:
            yield from self._fail(call, "error", str(failure))
        else:
            self._backlog.put_back(again, now + _BACKOFF.after(again.failures))

    def _fail(self, call: Call[Key], finish: Finish, detail: str) -> Iterator[tuple[Key, Reply]]:
        for key, _ in call.items:
            yield key, Reply(finish=finish, detail=detail, seconds=call.seconds)

    def _halt(self, kind: type[FactmorphError], what_happened: str) -> None:
        self._stop = self._stop or kind(f"{self._model.info.spec} {what_happened}")
