"""How long to wait before asking a server again: a model's, Wikimedia's or a search server."""

import random
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple

# The user's code may seed the global generator, and jitter must differ between processes.
_jitter = random.Random()


def jittered(seconds: float) -> float:
    """Up to half less, so that clients that failed together do not return together."""
    return _jitter.uniform(seconds / 2, seconds)


class Backoff(NamedTuple):
    """Waits in seconds, which double with each failure."""

    first: float
    longest: float

    def after(self, failures: int) -> float:
        return jittered(min(self.longest, self.first * 2.0 ** min(failures - 1, 16)))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait. The header holds seconds or a date; OpenAI and Azure add milliseconds."""
    value = headers.get("retry-after", "").strip()
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        if value[:1].isalpha():
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        return max(0.0, float(value))
    except ValueError:
        return None
