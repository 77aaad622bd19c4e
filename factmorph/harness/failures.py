"""The ways in which a call fails. Adapters say which; the scheduler decides what follows."""


class CallFailed(Exception):
    """This request failed, and trying again now would not help. It gets an `error` reply."""


class Blocked(CallFailed):
    """The server will never answer this request: a content filter, or a prompt too long."""


class CutShort(CallFailed):
    """The model wrote, but was stopped before it had answered. It gets an empty, cut reply."""


class Rejected(CallFailed):
    """The server calls the request invalid. Before any reply, that points at the settings."""


class Misconfigured(CallFailed):
    """No request can succeed: a wrong key, model name or URL."""


class QuotaExhausted(CallFailed):
    """No request will succeed until someone pays or the day ends."""


class Adjusted(CallFailed):
    """The adapter has learnt what this server refuses, and the request can go again at once."""


class Transient(CallFailed):
    """The same request may well succeed later. `retry_after` is the wait, in seconds."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Throttled(Transient):
    """The server wants fewer calls."""


class TimedOut(Transient):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"no reply within {seconds:g} s (see --timeout)")


class Unreachable(Transient):
    """No connection could be made."""
