"""Finding the reply and its contexts in what a described endpoint sends: one value, or a stream."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from factmorph.harness.endings import Ending, ending_of
from factmorph.harness.http.description import Description, JsonPath
from factmorph.harness.joining import Joiner
from factmorph.harness.replies import token_counts
from factmorph.harness.streams import WORDS, Event, Stream, reason_in, reports_failure

_USAGE_PATHS = (JsonPath("usage"), JsonPath("metadata.usage"))
_OTHER_ROLES = ("user", "system", "tool")
_EVENTS_SHOWN = 4


class Found(NamedTuple):
    text: str | None
    thinking: str
    ending: Ending
    failure: object
    """An object on the way to the reply that reports one."""
    usage: dict[str, int]
    contexts: object
    sample: object
    """What to show of the response if it is no reply."""


class Finder:
    def __init__(self, described: Description) -> None:
        self._reply = JsonPath(described.reply)
        self._contexts = None if described.contexts is None else JsonPath(described.contexts)
        self._joiner = Joiner(
            reply_event=described.reply_event,
            end_event=described.end_event,
            deltas="delta" in described.reply.lower(),
        )

    def in_json(self, sent: Any) -> Found:
        is_unfinished = isinstance(sent, dict) and sent.get("done") is False  # Ollama's
        return Found(
            text=self._text_in(sent),
            thinking="",
            ending=ending_of(self._reasons_in(sent) + ["length"] * is_unfinished),
            failure=sent if self._has_failed(sent) else None,
            usage=_usage([sent]),
            contexts=self._contexts.value_in(sent) if self._contexts else None,
            sample=sent,
        )

    def in_stream(self, stream: Stream) -> Found:
        if self._reply.is_whole:
            text, thinking = self._joiner.join(stream, _bare_text if _is_bare(stream) else _string)
        else:
            stream.require_whole_events()
            text, thinking = self._joiner.join(stream, self._piece)
        reasons = (x for event in stream for x in (*event.reasons, *self._reasons_in(event.data)))
        own = (event.data for event in stream if not event.is_about("tools"))
        return Found(
            text=text,
            thinking=thinking,
            ending=ending_of(reasons),
            failure=next(filter(self._has_failed, own), None),
            usage=_usage(event.data for event in stream),
            contexts=self._contexts_in(stream),
            sample=_sample(stream),
        )

    def _text_in(self, sent: Any) -> str | None:
        found = self._reply.value_in(sent)
        if self._reply.takes_each and found and all(isinstance(x, str) for x in found):
            return "".join(found)
        return str(found) if type(found) in (str, int, float) else None

    def _piece(self, event: Event) -> str | None:
        holders = list(self._reply.holders_in(event.data))
        is_anothers = any(x.get("role") in _OTHER_ROLES for x in holders)
        is_thought = any(x.get(name) is True for x in holders for name in WORDS["thinking"])
        return None if is_anothers or is_thought else self._text_in(event.data)

    def _reasons_in(self, sent: Any) -> list[str]:
        return list(map(reason_in, self._reply.holders_in(sent)))

    def _has_failed(self, sent: Any) -> bool:
        return any(map(reports_failure, self._reply.holders_in(sent)))

    def _contexts_in(self, stream: Stream) -> list[Any] | None:
        """Those of every event, each once."""
        if (path := self._contexts) is None:
            return None
        # The pieces of the reply may lie at the same path.
        is_shared = path.is_whole or path.text == self._reply.text
        found = [
            value if isinstance(value, list) else [value]
            for event in stream
            if (value := path.value_in(event.data)) not in (None, "", {})
            and (not is_shared or event.is_about("sources") or _holds_objects(value))
        ]
        distinct = {json.dumps(item): item for items in found for item in items}
        return list(distinct.values()) if found else None


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _is_structured(event: Event) -> bool:
    return bool(event.fields) or _holds_objects(event.data)


def _is_bare(stream: Stream) -> bool:
    """Whether the pieces are plain text, in which 1.50, null and [1] are text too."""
    pieces = [x for x in stream if x.text.strip() and not (_is_structured(x) or x.ends)]
    kinds = {x.kind for x in pieces if x.is_json and isinstance(x.data, str)}
    return not kinds or any(
        x.kind in kinds and not (x.is_json and isinstance(x.data, str)) for x in pieces
    )


def _bare_text(event: Event) -> str | None:
    is_only_a_mark = event.ends and event.text.strip().lower() in ("", "true", *WORDS["ends"])
    return None if _is_structured(event) or is_only_a_mark else event.text


def _string(event: Event) -> str | None:
    return event.data if event.is_json and isinstance(event.data, str) else None


def _usage(values: Iterable[Any]) -> dict[str, int]:
    found = (path.value_in(value) for value in values for path in reversed(_USAGE_PATHS))
    pairs = (pair for usage in found if isinstance(usage, dict) for pair in usage.items())
    counts = {name: count for name, count in pairs if type(count) is int}
    return token_counts(*map(counts.get, ("prompt_tokens", "completion_tokens", "total_tokens")))


def _sample(stream: Stream) -> dict[str, Any]:
    """One event of each shape, the commonest first: that is where the pieces are."""
    shapes: dict[tuple[str, ...], list[tuple[int, Event]]] = {}
    for number, event in enumerate(stream, 1):
        shapes.setdefault((event.kind, *event.fields), []).append((number, event))
    commonest = sorted(shapes.values(), key=len, reverse=True)[:_EVENTS_SHOWN]
    return {
        f"event {number}": x.data for number, x in (alike[len(alike) // 2] for alike in commonest)
    }
