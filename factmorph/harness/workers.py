"""Threads that make calls, and can be left behind when a call hangs or the user interrupts."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from factmorph.harness.failures import TimedOut
from factmorph.harness.model import Model, Request
from factmorph.records.replies import Reply

Key = TypeVar("Key")
Outcome = list[tuple[int, Reply]] | BaseException


@dataclass(eq=False)
class Call(Generic[Key]):
    items: Sequence[tuple[Key, Request]]
    failures: int = 0
    last_failure: str = ""
    started: float = field(default=0.0, init=False)
    seconds: float = field(default=0.0, init=False)

    @property
    def requests(self) -> list[Request]:
        """As the model gets them."""
        return [request.without_masking() for _, request in self.items]


class Workers(Generic[Key]):
    """A pool of daemon threads. `ThreadPoolExecutor` would wait for a hung call at exit."""

    def __init__(self, model: Model, timeout: float) -> None:
        self._model = model
        self._timeout = timeout
        self._todo: SimpleQueue[Call[Key] | None] = SimpleQueue()
        self._done: SimpleQueue[tuple[Call[Key], Outcome]] = SimpleQueue()
        self._threads = 0
        self._busy = 0
        self._deadlines: dict[Call[Key], float] = {}

    def __len__(self) -> int:
        """The calls that are still awaited."""
        return len(self._deadlines)

    def start(self, call: Call[Key]) -> None:
        self._busy += 1
        if self._threads < self._busy:
            self._threads += 1
            threading.Thread(target=self._work, name="factmorph-call", daemon=True).start()
        call.started = time.monotonic()
        self._deadlines[call] = call.started + self._timeout * len(call.items)
        self._todo.put(call)

    def finished(self, until: float) -> Iterator[tuple[Call[Key], Outcome]]:
        """Wait for the next call to end or time out, but no longer than `until`."""
        first, deadline = min(self._deadlines.items(), key=lambda it: it[1], default=(None, until))
        # Short waits, because Ctrl-C cannot interrupt a wait on Windows.
        wait = min(min(deadline, until) - time.monotonic(), 0.5)
        try:
            call, outcome = self._done.get(timeout=max(0.0, wait))
        except Empty:
            if first is not None and time.monotonic() >= deadline:
                del self._deadlines[first]
                first.seconds = deadline - first.started
                yield first, TimedOut(first.seconds)
            return
        self._busy -= 1
        if self._deadlines.pop(call, None) is not None:
            yield call, outcome

    def close(self) -> None:
        for _ in range(self._threads):
            self._todo.put(None)

    def _work(self) -> None:
        while call := self._todo.get():
            outcome: Outcome
            try:
                outcome = list(self._model.complete(call.requests, self._timeout * len(call.items)))
            except BaseException as error:
                outcome = error
            call.seconds = time.monotonic() - call.started
            self._done.put((call, outcome))
