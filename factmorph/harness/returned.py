"""Finding the reply in what a function returns: text, a library's message, or a stream of pieces.

Messages are known by their fields, so that no library is imported.
"""

import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from factmorph.harness.endings import ending_of
from factmorph.harness.failures import Blocked, CallFailed, Rejected
from factmorph.harness.joining import Joiner, concatenated
from factmorph.harness.replies import build_reply, require_within_size, token_counts, with_contexts
from factmorph.harness.streams import FAILURE_FIELDS, REASON_FIELDS, WORDS, Event, reports_failure
from factmorph.records.replies import Reply, field_of, read_contexts, shape_of

PieceStream = Iterator[object] | AsyncIterator[object]

# Ours come first, then those of LangChain's chains, LlamaIndex and others.
_ANSWER = ("answer", "result", "response", "output")
_CONTEXTS = (
    "contexts", "context", "source_documents", "source_nodes", "retrieved_contexts", "documents",
)  # fmt: skip
_ITEMS = {"choices": 0, "messages": -1}
"""Lists, and which of their items holds the reply."""
_THINKING = ("reasoning_content", "reasoning", "thinking")
_TOKENS = (
    ("prompt_tokens", "input_tokens", "prompt_eval_count"),
    ("completion_tokens", "output_tokens", "eval_count"),
    ("total_tokens",),
)
_SPEAKERS = ("assistant", "ai", "AIMessageChunk", "model")
_OTHER_SPEAKER = re.compile(r"(user|human|system|tool|function)(MessageChunk)?", re.IGNORECASE)
_END_FIELDS = (*REASON_FIELDS, *WORDS["end_flags"], *WORDS["promising_fields"], "event")
_DEEPEST = 6
_WHAT_TO_RETURN = (
    'Return a string, a chat message, a stream of either, or {"answer": ..., "contexts": [...]}.'
)


@dataclass(frozen=True)
class Returned:
    """A whole reply, or one piece of a stream."""

    value: object

    @cached_property
    def way(self) -> list[object]:
        """The value, and each thing within it on the way to the text."""
        way = [self.value]
        if type(self.value) is tuple and len(self.value) == 2:
            answer, contexts = self.value
            if not isinstance(contexts, str):
                way = [{"answer": answer, "contexts": contexts}]
        while len(way) < _DEEPEST and (inner := _within(way[-1])) is not None:
            way.append(inner)
        return way

    @property
    def stream(self) -> PieceStream | None:
        return self.way[-1] if isinstance(self.way[-1], Iterator | AsyncIterator) else None

    @cached_property
    def text(self) -> str | None:
        """None if it is nothing that holds a reply."""
        last = self.way[-1]
        if isinstance(last, str):
            return last
        is_a_reply = self.is_delta or _speaker(last) in _SPEAKERS or field_of(self.value, "choices")
        content = _first(last, ("content", "text") if is_a_reply else ("content",))
        if _is_anothers(last) or not (is_a_reply or isinstance(content, str)):
            return None
        if isinstance(content, list):
            content = "".join(map(_text_of_block, content))
        text = content or self._noted("refusal") or ""
        return text if isinstance(text, str) else None

    @property
    def is_delta(self) -> bool:
        return any(field_of(x, "delta") is not None for x in self.way)

    @property
    def thinking(self) -> str:
        content = field_of(self.way[-1], "content")
        blocks = (_first(x, _THINKING) for x in (content if isinstance(content, list) else ()))
        return "".join(x for x in (self._noted(*_THINKING), *blocks) if isinstance(x, str))

    @property
    def contexts(self) -> object:
        return _first(self.way[0], _CONTEXTS)

    @property
    def reason(self) -> str | None:
        """Why the model stopped, if it says."""
        if (chunk := field_of(self.value, "chunk")) and field_of(chunk, "choices"):
            return Returned(chunk).reason  # An event of OpenAI's stream helper.
        cut = field_of(self._noted("incomplete_details"), "reason")
        reason = cut or self._noted(*REASON_FIELDS)
        return reason if isinstance(reason, str) else None

    @property
    def calls_a_tool(self) -> bool:
        return bool(self._noted("tool_calls")) or self.reason in ("tool_calls", "tool_use")

    @property
    def usage(self) -> dict[str, int]:
        usage = self._noted("usage_metadata", "usage") or self.way[0]
        return token_counts(*(_first(usage, names) for names in _TOKENS))

    @cached_property
    def event(self) -> Event:
        """What a server would say of this piece, so that both kinds of stream are joined alike."""
        kind = _speaker(self.value)
        fields = {"type": None if kind in _SPEAKERS else kind, "done": self._noted("done")}
        if self.reason or field_of(self.value, "choices"):
            fields["finish_reason"] = "stop" if self.calls_a_tool and self.reason else self.reason
        own = self.value if isinstance(self.value, Mapping) else {}
        ends = {name: own[name] for name in _END_FIELDS if name in own}
        return Event(fields | ends | {"piece": self})

    def require_no_error(self) -> None:
        if isinstance(self.value, Mapping) and (error := self.value.get("error")):
            raise CallFailed(f"the function returned an error: {error}")
        if not isinstance(self.value, str) and (self.event.is_failure or self._reports_failure):
            raise CallFailed(f"the function returned an error: {self.value}")

    @property
    def _reports_failure(self) -> bool:
        """As `{"answer": "Sorry.", "status": "error"}` does. A tool's failure is none."""
        if self.event.is_about("tools") or (self.text is None and self.stream is None):
            return False
        holders = (x for x in self.way if not isinstance(x, str))
        return any(
            reports_failure({name: _plain(x, name) for name in FAILURE_FIELDS}) for x in holders
        )

    def _noted(self, *names: str) -> object:
        """A field of any object on the way. LangChain keeps a provider's own fields apart."""
        for holder in reversed(self.way):
            apart = (field_of(holder, x) for x in ("response_metadata", "additional_kwargs"))
            for place in (holder, *apart):
                if (found := _first(place, names)) is not None:
                    return found
        return None


Drain = Callable[[PieceStream], list[Returned]]
"""Reads a stream to its end."""
Note = Callable[[str], None]


def reply_of(output: object, drain: Drain, joiner: Joiner, note: Note) -> Reply:
    """A failure or a note may quote what was returned, so it needs masking."""
    given = output if isinstance(output, Reply) else _read(Returned(output), drain, joiner, note)
    if given.finish in ("error", "blocked"):
        kind = Blocked if given.finish == "blocked" else CallFailed
        raise kind(given.detail or "the function gave no reason")
    require_within_size(len(given.text))
    reply = build_reply(
        given.text,
        thinking=given.thinking,
        finish=given.finish,
        prompt_tokens=given.prompt_tokens,
        completion_tokens=given.completion_tokens,
    )
    return with_contexts(reply, given.contexts, str)


def _read(whole: Returned, drain: Drain, joiner: Joiner, note: Note) -> Reply:
    whole.require_no_error()
    if whole.stream is None:
        parts, text, thinking = [whole], whole.text, whole.thinking
        if text is None:
            raise _unknown("returned", whole)
    else:
        parts = drain(whole.stream)
        text, thinking = _joined(parts, joiner)
        parts.append(whole)  # Only now, since a stream may fill in the contexts beside it.
    ending = ending_of(part.reason or "" for part in parts)
    finish = ending.finish
    if ending.unknown:
        note(ending.note)
    if finish == "stop" and not text.strip() and any(part.calls_a_tool for part in parts):
        raise CallFailed("the function returned a call of a tool, and no answer")
    details = {"blocked": "the model's content filter", "error": "the model gave up"}
    fields: dict[str, Any] = {name: n for part in parts for name, n in part.usage.items() if n}
    # Half of a surrogate pair would not pass validation, and is mended later.
    return Reply(finish=finish, detail=details.get(finish, "")).model_copy(
        update=fields | {"text": text, "thinking": thinking, "contexts": _contexts_of(parts)}
    )


def _joined(pieces: Sequence[Returned], joiner: Joiner) -> tuple[str, str]:
    for piece in pieces:
        piece.require_no_error()
        if isinstance(piece.value, Mapping) and Event(piece.value).is_failure:
            raise CallFailed(f"the function streams an error: {piece.value}")
        if piece.text is None and not _is_an_aside(piece.value):
            raise _unknown("streams", piece)
    # Beside their deltas, libraries send the text so far.
    has_deltas = any(piece.is_delta for piece in pieces)

    def text_of(event: Event) -> str | None:
        piece: Returned = event.fields["piece"]
        return piece.text if piece.is_delta or not has_deltas else None

    text, thinking = joiner.join([piece.event for piece in pieces], text_of)
    if text is None and not any(piece.reason for piece in pieces):
        if unread := next((piece for piece in pieces if piece.value is not None), None):
            raise _unknown("streams", unread)
        raise CallFailed("the function's stream is empty")
    thoughts = (x.thinking for x in pieces if x.is_delta or not has_deltas)
    return text or "", thinking or concatenated(thoughts)


def unread_fields(output: object) -> list[str]:
    """Where contexts may lie under a name that is not looked for."""
    names = output if isinstance(output, Mapping) and _has_a_place_for_the_answer(output) else ()
    return [str(name) for name in names if name not in (*_ANSWER, *_CONTEXTS, "error")]


def _has_a_place_for_the_answer(output: object) -> bool:
    return isinstance(output, Mapping) and not output.keys().isdisjoint(_ANSWER)


def _within(holder: object) -> object:
    if isinstance(holder, str | Iterator | AsyncIterator):
        return None
    if field_of(holder, "object") == "response":  # OpenAI's, whose text fails without an output.
        return field_of(holder, "output_text") if field_of(holder, "output") else ""
    inner = _first(holder, ("delta", *_ANSWER))
    # LlamaIndex leaves its response empty until its stream has been read.
    if not inner and (stream := field_of(holder, "response_gen")):
        return stream
    if inner is not None:
        return inner
    for name, at in _ITEMS.items():
        if isinstance(items := field_of(holder, name), list) and items:
            return items[at]
    # A bare "message" is how errors are reported.
    return None if isinstance(message := field_of(holder, "message"), str) else message


def _plain(holder: object, name: str) -> object:
    """A field's value, be it an enum's. A method is no field."""
    found = field_of(holder, name)
    return None if callable(found) else getattr(found, "value", found)


def _speaker(message: object) -> object:
    return _first(message, ("role", "type"))


def _is_anothers(message: object) -> bool:
    return bool(_OTHER_SPEAKER.fullmatch(str(_speaker(message))))


def _is_an_aside(piece: object) -> bool:
    """A piece that has no text by design, such as the sources or a count of tokens."""
    if isinstance(piece, Mapping) and len(piece) == 1 and _first(piece, ("text", "token", "chunk")):
        return False  # Dropping it would leave a hole in the reply.
    fields = ("type", "role", "choices", *_CONTEXTS)
    return piece is None or isinstance(piece, Mapping) or any(hasattr(piece, x) for x in fields)


def _text_of_block(block: object) -> str:
    if field_of(block, "type") in ("text", "output_text", "refusal"):
        block = _first(block, ("text", "refusal"))
    return block if isinstance(block, str) else ""


def _contexts_of(parts: Sequence[Returned]) -> object:
    given = [x for part in parts if (x := part.contexts) is not None]
    if len(given) < 2:
        return next(iter(given), None)
    with suppress(ValueError):  # It is reported when they are read.
        return list(dict.fromkeys(x for each in given for x in read_contexts(each) or ()))
    return given


def _unknown(verb: str, found: Returned) -> CallFailed:
    if not found.way[1:] and _has_a_place_for_the_answer(found.way[0]):
        return CallFailed(f"the function {verb} an answer that is None")
    what = shape_of(found.way[-1])
    if _is_anothers(found.way[-1]):
        what = f"a {_speaker(found.way[-1])} message"
    if found.way[1:]:
        what = f"an answer that is {what}"
    return Rejected(f"the function {verb} {what}. {_WHAT_TO_RETURN}")


def _first(holder: object, names: Iterable[str]) -> object:
    return next((x for name in names if (x := field_of(holder, name)) is not None), None)
