"""What a run has spent of its budgets."""

from dataclasses import dataclass

from factmorph.harness.model import Request, estimate_tokens
from factmorph.records.replies import Reply
from factmorph.settings.asking import Limits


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
