"""When the next call may start: the user's limits, and what the server's failures suggest."""

from factmorph.harness.failures import Throttled, TimedOut, Transient, Unreachable
from factmorph.retrying import jittered
from factmorph.settings.asking import Limits

LONGEST_RETRY_AFTER = 300.0
"""A server that asks for a longer wait is out of quota."""
_OUTAGE_FAILURES = 12
"""So many failures in a row are no bad luck, even on a server that fails half of all calls."""
_FAILURES_BEFORE_DEAD = 3
# Rate limits are mostly by the minute, so being throttled for less is no sign of an outage.
_THROTTLED_PATIENCE = 4


class Pacer:
    """Concurrency halves when the server is overloaded, and grows back by one each round."""

    def __init__(self, limits: Limits, concurrency: int) -> None:
        self._limits = limits
        self._most = concurrency
        self._window = float(concurrency)
        self._shrunk_at = float("-inf")
        self._failures = 0
        self._failing_since = 0.0
        self.has_answered = False
        self.next_start = 0.0

    @property
    def slots(self) -> int:
        """Calls go one at a time until the first reply, and again during an outage."""
        trying = not self.has_answered or self._failures >= _OUTAGE_FAILURES
        return 1 if trying else int(self._window)

    def started(self, now: float) -> None:
        if self._limits.rpm:
            self.next_start = now + 60 / self._limits.rpm

    def answered(self) -> None:
        self.has_answered = True
        self._failures = 0
        self._window = min(self._most, self._window + 1 / self._window)

    def failed(self, failure: Transient, started: float, now: float) -> None:
        if not self._failures:
            self._failing_since = started if isinstance(failure, TimedOut) else now
        self._failures += 1
        # Calls that were already in flight report the same overload, not a further one.
        if isinstance(failure, Throttled | TimedOut) and started > self._shrunk_at:
            self._window = max(1.0, self._window / 2)
            self._shrunk_at = now
        pause = failure.retry_after or 0.0
        if self._failures >= _OUTAGE_FAILURES:
            pause = max(pause, jittered(self._limits.patience / 20))
        self.next_start = max(self.next_start, now + pause)

    def is_dead(self, failure: Transient, now: float) -> bool:
        if self._failures < _FAILURES_BEFORE_DEAD:
            return False
        if isinstance(failure, Unreachable) and not self.has_answered:
            return True
        if (
            isinstance(failure, TimedOut)
            and self.has_answered
            and self._failures < _OUTAGE_FAILURES
        ):
            return False  # The first calls of many to time out may only have been slow.
        patience = self._limits.patience
        if isinstance(failure, Throttled):
            patience *= _THROTTLED_PATIENCE
        return now - self._failing_since >= patience
