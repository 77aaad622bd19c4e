"""Reading a chat completion, as OpenAI and the servers that imitate it really write one."""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel, Field

from factmorph.harness.endings import Ending, ending_of
from factmorph.harness.joining import Joiner, concatenated
from factmorph.harness.replies import build_token, token_counts
from factmorph.harness.streams import Event, Stream
from factmorph.records.replies import Token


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
    def ending(self) -> Ending:
        ending = ending_of([self.finish_reason or ""])
        # Neither text nor a reason to stop: the server lost the reply.
        is_lost = not (self.finish_reason or self.output or self.thinking)
        return Ending("error") if is_lost or (ending == Ending() and not self.message) else ending

    @property
    def tokens(self) -> list[Token]:
        entries = self.logprobs.content if self.logprobs else None
        return [entry.record() for entry in entries or ()]


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    @property
    def counts(self) -> dict[str, int]:
        return token_counts(self.prompt_tokens, self.completion_tokens, self.total_tokens)


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: _Usage | None = None
    model: str | None = None
    system_fingerprint: str | None = None


class _ChunkChoice(Choice):
    index: int | None = None
    delta: _Message | None = None

    @property
    def piece(self) -> Choice:
        return Choice(message=self.delta or self.message)


class _Chunk(BaseModel):
    choices: list[_ChunkChoice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    system_fingerprint: str | None = None


def completion_of(stream: Stream, joiner: Joiner) -> Completion:
    """The completion that a stream's chunks add up to."""
    stream.require_whole_events()
    chunks = [_Chunk.model_validate(event.fields) for event in stream]
    parts: dict[int, list[_ChunkChoice]] = defaultdict(list)
    for part in (part for chunk in chunks for part in chunk.choices or ()):
        parts[part.index or 0].append(part)
    ending = [event for event in stream[-1:] if event.kind == "done"]
    whole = {
        name: value
        for chunk in chunks
        for name in ("usage", "model", "system_fingerprint")
        if (value := getattr(chunk, name))
    }
    return Completion(
        choices=[_choice_of(parts[at], ending, joiner) for at in sorted(parts)], **whole
    )


def _choice_of(parts: list[_ChunkChoice], ending: list[Event], joiner: Joiner) -> Choice:
    events = [Event({"text": x.piece.output, "finish_reason": x.finish_reason}) for x in parts]
    text, _ = joiner.join([*events, *ending], lambda event: event.fields.get("text"))
    tokens = [token for x in parts if x.logprobs for token in x.logprobs.content or ()]
    return Choice(
        message=_Message(content=text, reasoning=concatenated(x.piece.thinking for x in parts)),
        finish_reason=next((x.finish_reason for x in reversed(parts) if x.finish_reason), None),
        logprobs=_Logprobs(content=tokens),
    )


def _text(content: str | list[_Part] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text for part in content if part.type == "text")
    return content or ""
