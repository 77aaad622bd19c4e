"""What a user allows a run to spend, and what it has spent."""

from dataclasses import dataclass

from pydantic import Field

from factmorph.harness.model import Request, estimate_tokens
from factmorph.harness.settings import Settings
from factmorph.records.replies import Reply


class Limits(Settings):
    """How hard a model is pressed, and how much may be spent.

    `rpm` is calls a minute, and `retries` is for each call. At `max_calls` or `max_tokens_total`
    the work stops, ready to resume. A run's judge and detectors draw on the same two budgets.
    """

    concurrency: int | None = Field(default=None, ge=1, le=1024)
    """The most calls in flight. None leaves it to the kind of model."""
    rpm: float | None = Field(default=None, gt=0)
    timeout: float = Field(default=120, gt=0, le=86_400)
    """Seconds for one call, from sending to the last byte."""
    retries: int = Field(default=10, ge=0)
    patience: float = Field(default=20, gt=0, le=86_400)
    """Seconds in which every call may fail before the server counts as dead."""
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens_total: int | None = Field(default=None, ge=0)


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
        self.tokens += estimate_tokens(request.plain_text) if prompt is None else prompt
        said = reply.thinking + reply.text
        self.tokens += estimate_tokens(said) if completion is None else completion

    def exhausted_budget(self, limits: Limits) -> str | None:
        if limits.max_calls is not None and self.calls >= limits.max_calls:
            return f"--max-calls {limits.max_calls}"
        if limits.max_tokens_total is not None and self.tokens >= limits.max_tokens_total:
            return f"--max-tokens-total {limits.max_tokens_total}"
        return None
