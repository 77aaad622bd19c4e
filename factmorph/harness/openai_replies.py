"""Reading a chat completion, as OpenAI and the servers that imitate it really write one."""

from typing import Any

from pydantic import BaseModel, Field

from factmorph.harness.replies import build_token
from factmorph.records.replies import Finish, Token


class _Alternative(BaseModel):
    token: str
    logprob: float | None = None


class TokenLogprob(_Alternative):
    """Ollama's own API uses this shape too."""

    top_logprobs: list[_Alternative] | None = None

    def record(self) -> Token:
        top = ((other.token, other.logprob) for other in self.top_logprobs or ())
        return build_token(self.token, self.logprob, top)


class _Logprobs(BaseModel):
    content: list[TokenLogprob] | None = None


class _Part(BaseModel):
    type: str = "text"
    text: str = ""
    thinking: "str | list[_Part]" = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None


class Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def output(self) -> str:
        if self.message is None:
            return ""
        return _text(self.message.content) or self.message.refusal or ""

    @property
    def thinking(self) -> str:
        if self.message is None:
            return ""
        if isinstance(self.message.content, list):
            return "".join(_text(part.thinking) for part in self.message.content)
        reasoning = self.message.reasoning_content or self.message.reasoning
        return reasoning if isinstance(reasoning, str) else ""

    @property
    def finish(self) -> Finish:
        # Neither text nor a reason to stop: the server lost the reply.
        if not (self.finish_reason or self.output or self.thinking):
            return "error"
        finish = finish_of(self.finish_reason or "")
        return "error" if finish == "stop" and not self.message else finish

    @property
    def tokens(self) -> list[Token] | None:
        entries = self.logprobs.content if self.logprobs else None
        if not entries:
            return None
        # llama-server lists the end token, as an empty string.
        ended = not entries[-1].token and self.finish == "stop"
        return [entry.record() for entry in (entries[:-1] if ended else entries)]


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None
    system_fingerprint: str | None = None


def finish_of(reason: str) -> Finish:
    match reason.lower():
        case "length" | "max_tokens" | "model_length":
            return "length"
        case "content_filter" | "safety":
            return "blocked"
        case "error" | "abort" | "insufficient_system_resource":
            return "error"
    return "stop"


def _text(content: str | list[_Part] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text for part in content if part.type == "text")
    return content or ""
