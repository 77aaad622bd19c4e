"""What a server's refusal means. Servers share no error codes, so their words count too."""

import re
from typing import Any

from factmorph.harness import failures

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|maximum model length"
    r"|exceeds? the (available )?context|(prompt|input) is too long|string_above_max_length"
    r"|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy)|ResponsibleAIPolicyViolation|invalid_prompt"
    r"|requires moderation",
    re.IGNORECASE,
)
_OUT_OF_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|billing_hard_limit|credit balance is too low",
    re.IGNORECASE,
)
_DAILY_LIMIT = re.compile(r"per[ -]day|daily (quota|limit)", re.IGNORECASE)
_NO_SUCH_MODEL = re.compile(r"model_not_found|DeploymentNotFound|invalid model", re.IGNORECASE)


class Refusal(Exception):
    """An error response, which the adapter may learn from before it becomes a failure."""

    def __init__(self, status: int, words: str, retry_after: float | None, *, shown: str) -> None:
        """`words` tell what it means, and may hold a key. Only `shown` is fit for a message."""
        super().__init__(f"HTTP {status}: {shown}")
        self.status = status
        self.words = words
        self.retry_after = retry_after

    @property
    def is_about_the_prompt(self) -> bool:
        blocked = self.status == 413 or _TOO_LONG.search(self.words) or _FILTERED.search(self.words)
        return bool(blocked) and self.status != 429

    def failure(self, url: str, key_advice: str) -> failures.CallFailed:
        if self.is_about_the_prompt:
            return failures.Blocked(str(self))
        # A daily limit that is a sliding window comes with a short Retry-After.
        daily = self.status == 429 and _DAILY_LIMIT.search(self.words) and self.retry_after is None
        if self.status == 402 or daily or _OUT_OF_QUOTA.search(self.words):
            return failures.QuotaExhausted(str(self))
        if self.status in (429, 503, 529):
            kind = failures.Transient if self.status == 503 else failures.Throttled
            return kind(str(self), self.retry_after)
        if self.status >= 500 or self.status in (408, 409, 425):
            return failures.Transient(str(self), self.retry_after)
        if self.status in (401, 403, 407):
            return failures.Misconfigured(f"{self} {key_advice}")
        if self.status < 400 or self.status in (404, 405, 410) or _NO_SUCH_MODEL.search(self.words):
            return failures.Misconfigured(f"{self} Check the model's name and the URL, {url}")
        return failures.Rejected(str(self))


def error_words(body: Any) -> str:
    """The message of a JSON error in any of the usual shapes, with its codes."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body.get("detail") or body
    if not isinstance(body, dict) or "message" not in body:
        return str(body)
    codes = (body.get(name) for name in ("code", "type", "param"))
    named = ", ".join(dict.fromkeys(code for code in codes if code and isinstance(code, str)))
    return f"{body['message']} ({named})" if named else str(body["message"])
