"""What a server's error means. Servers share no error codes, so their words count too."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from factmorph.harness import failures
from factmorph.retrying import retry_after
from factmorph.terminal import clipped

LONGEST_QUOTE = 600

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|maximum model length"
    r"|(exceeds?|longer than|larger than) the (available |model's )?context"
    r"|(prompt|input) is too long|string_above_max_length|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy)|ResponsibleAIPolicyViolation|invalid_prompt"
    r"|requires moderation|PROHIBITED_CONTENT",
    re.IGNORECASE,
)
_OUT_OF_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|billing_hard_limit|credit balance is too low"
    r"|spend_limit_(reached|exceeded)|reached your specified [\w ]*usage limits",
    re.IGNORECASE,
)
_DAILY_LIMIT = re.compile(r"per[ _-]day|daily (quota|limit)", re.IGNORECASE)
_DAILY_QUOTA_ID = re.compile(r"[a-z]PerDay")
_NO_SUCH_MODEL = re.compile(r"model_not_found|DeploymentNotFound|invalid model", re.IGNORECASE)
_CUT_SHORT = {
    "model output limit was reached": "the token limit came before any answer",  # OpenAI
    "token repeat limit reached": "the server stopped a reply that repeats itself",  # Ollama
}
_TOLD_WAIT = re.compile(r"(?i:(?:retry|try again) in) ((?:\d+(?:\.\d+)?(?:ms|[hms]))+)\b")
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|[hms])")
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_RANGE = re.compile(r"(?:between |\[)(\d+)(?: and |, ?)(\d+)")
_AT_MOST = re.compile(
    r"(?:less (?:than )?(?:or )?equal (?:to|than)|<=|at most|(?:no|not be) (?:more|greater) than"
    r"|not exceed|max(?:imum)? (?:allowed|value)(?: is| of|:)?|\d >) (\d+)\b"
)
_AT_LEAST = re.compile(r"(?:greater than or equal to|>=|at least) (\d+)\b")


class Bounds(NamedTuple):
    least: int = 0
    most: int = 2**31

    def nearest(self, value: int) -> int:
        return max(self.least, min(value, self.most))

    def overlaps(self, other: "Bounds") -> bool:
        return max(self.least, other.least) <= min(self.most, other.most)


class Said(NamedTuple):
    """The body of an error."""

    message: str
    codes: tuple[str, ...] = ()
    wait: str = ""
    """Such as "17s"."""

    def __str__(self) -> str:
        return f"{self.message} ({', '.join(self.codes)})" if self.codes else self.message


class Refusal(Exception):
    """An error response, which the adapter may learn from before it becomes a failure."""

    def __init__(self, status: int, said: Said, headers: Mapping[str, str], *, shown: str) -> None:
        """`said` may hold a key, and so may `words`. Only `shown` is fit for a message."""
        super().__init__(f"HTTP {status}: {shown}")
        self.status = status
        message = " ".join(said.message.split())
        self.words = str(said._replace(message=clipped(message, LONGEST_QUOTE)))
        self._should_retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
        self.retry_after = retry_after(headers)
        if self.retry_after is None and status in (429, 503):
            told = _TOLD_WAIT.search(message)
            self.retry_after = _seconds(told[1] if told else said.wait)

    @property
    def is_about_the_prompt(self) -> bool:
        blocked = self.status == 413 or _TOO_LONG.search(self.words) or _FILTERED.search(self.words)
        return bool(blocked) and self.status != 429

    @property
    def why_cut_short(self) -> str:
        """Set if it is no refusal, but a reply that the server stopped."""
        return next((why for sign, why in _CUT_SHORT.items() if sign in self.words), "")

    @property
    def bounds(self) -> Bounds | None:
        """Those that it states for a whole number, as in "must be less than or equal to 5"."""
        words = self.words.lower()
        if both := _RANGE.search(words):
            return Bounds(int(both[1]), int(both[2]))
        ends = {"least": _AT_LEAST.search(words), "most": _AT_MOST.search(words)}
        stated = {end: int(found[1]) for end, found in ends.items() if found}
        return Bounds(**stated) if stated else None

    def failure(self, url: str, key_advice: str) -> failures.CallFailed:
        if self.is_about_the_prompt:
            return failures.Blocked(str(self))
        if why := self.why_cut_short:
            return failures.CutShort(why)
        if self._is_out_of_quota:
            return failures.QuotaExhausted(str(self))
        if self._may_pass:
            kind = failures.Throttled if self.status in (429, 529) else failures.Transient
            return kind(str(self), self.retry_after)
        if self.status >= 500:
            return failures.CallFailed(str(self))
        if self.status in (401, 403, 407):
            return failures.Misconfigured(f"{self} {key_advice}")
        if self.status < 400 or self.status in (404, 405, 410) or _NO_SUCH_MODEL.search(self.words):
            return failures.Misconfigured(f"{self} Check the model's name and the URL, {url}")
        return failures.Rejected(str(self))

    @property
    def _may_pass(self) -> bool:
        by_status = self.status >= 500 or self.status in (408, 409, 425, 429)
        return by_status if self._should_retry is None else self._should_retry

    @property
    def _is_out_of_quota(self) -> bool:
        if self.status == 402 or _OUT_OF_QUOTA.search(self.words):
            return True
        # A daily limit that is a sliding window comes with a short wait. Gemini's is not one, and
        # names the seconds to the next minute all the same.
        is_daily = _DAILY_QUOTA_ID.search(self.words) or (
            _DAILY_LIMIT.search(self.words) and self.retry_after is None
        )
        return self.status == 429 and (bool(is_daily) or not self._may_pass)


def said_in(body: Any) -> Said:
    """The message of a JSON error in any of the usual shapes, with its codes."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body.get("detail") or body
    if not isinstance(body, dict) or "message" not in body:
        return Said(str(body))
    details = list(_objects(body.get("details")))
    violations = [each for detail in details for each in _objects(detail.get("violations"))]
    codes = [
        *(body.get(name) for name in ("code", "type", "param")),
        *(detail.get("error_code") for detail in details),
        *(each.get("quotaId") for each in violations),
    ]
    # OpenRouter says only "Provider returned error", and passes on the provider's body.
    causes = (" ".join(str(x["raw"]).split()) for x in _objects(body.get("metadata")) if "raw" in x)
    return Said(
        ": ".join([str(body["message"]), *causes]),
        tuple(dict.fromkeys(code for code in codes if code and isinstance(code, str))),
        next((str(detail["retryDelay"]) for detail in details if "retryDelay" in detail), ""),
    )


def _objects(value: object) -> Iterator[dict[str, Any]]:
    return (x for x in (value if isinstance(value, list) else [value]) if isinstance(x, dict))


def _seconds(duration: str) -> float | None:
    parts = _DURATION.findall(duration)
    return sum(float(number) * _SECONDS[unit] for number, unit in parts) if parts else None
