"""What the models behind HTTP servers share."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import JsonValue

from factmorph.errors import InvalidInput
from factmorph.harness import failures
from factmorph.harness.endings import Ending
from factmorph.harness.endpoint import Endpoint
from factmorph.harness.model import Model, ModelInfo, Request
from factmorph.harness.redaction import masked, without
from factmorph.harness.replies import build_reply, closes_unopened_thinking, without_end_token
from factmorph.records.replies import Reply, Token
from factmorph.settings.asking import ModelOptions

OPTIONS = ("base_url", "api_key_env", "headers", "extra_body", "thinking")


class ServedModel(Model):
    gives_logprobs = True
    takes_history = True
    reserved_fields: tuple[str, ...] = ("messages", "model", "n")

    def __init__(
        self, spec: str, endpoint: Endpoint, options: ModelOptions, digest: str | None = None
    ) -> None:
        for name in self.reserved_fields:
            if name in options.extra_body:
                raise InvalidInput(f"--extra-body cannot set {name!r}. Leave it out.")
        settings: dict[str, JsonValue] = {
            "thinking": options.thinking,
            "extra_body": without(endpoint.header_secrets, masked(options.extra_body)) or None,
            "headers": [*sorted(options.headers)] or None,
        }
        super().__init__(
            ModelInfo(
                spec=spec,
                endpoint=endpoint.url,
                weights=digest,
                pinned=digest is not None,
                settings=without_unset(settings),
            )
        )
        self.endpoint = endpoint
        self.redactor = endpoint.redact
        self.options = options
        self._starts_thinking = False

    @abstractmethod
    def body(self, request: Request) -> Any:
        """The JSON to post."""

    def reply(
        self,
        request: Request,
        output: str,
        *,
        thinking: str,
        ending: Ending,
        tokens: Sequence[Token] | None,
        usage: Mapping[str, Any],
    ) -> Reply:
        finish = ending.finish
        if finish == "error":
            raise failures.Transient("the server gave up on the reply")
        if finish == "blocked":
            return Reply(finish="blocked", detail="the server's content filter", **usage)
        if ending.unknown:
            self.note(ending._replace(unknown=self.endpoint.quoted(ending.unknown)).note)
        if tokens and finish == "stop":
            tokens = without_end_token(tokens, output)
        # If the server's template opens the reasoning block, a reply cut short shows no tag at all.
        self._starts_thinking = self._starts_thinking or closes_unopened_thinking(output)
        if request.logprobs is not None and output and not tokens:
            self.note("The server gives no logprobs.")
        return build_reply(
            output,
            thinking=thinking,
            finish=finish,
            starts_thinking=self._starts_thinking and finish == "length",
            tokens=tokens,
            prompt_tokens=usage.get("prompt_tokens"),
            completion_tokens=usage.get("completion_tokens"),
        )

    def render(self, request: Request) -> str:
        text = json.dumps(masked(self.shown_body(request)), indent=2, ensure_ascii=False)
        return self.endpoint.redact(text, request.masking)

    def shown_body(self, request: Request) -> Any:
        """What a dry run shows, once it is masked."""
        return self.body(request)

    def cache_identity(self) -> Any:
        # A gateway may choose the model by a header or by the URL's query.
        options = self.options
        return [super().cache_identity(), options.base_url, options.headers, options.extra_body]

    def close(self) -> None:
        self.endpoint.close()


def without_unset(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def overlaid(fields: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """The user's fields over ours, merging objects. A null takes a field out."""
    merged = dict(fields)
    for name, value in extra.items():
        ours = merged.get(name)
        both_objects = isinstance(ours, dict) and isinstance(value, dict)
        merged[name] = overlaid(merged[name], value) if both_objects else value
    return without_unset(merged)
