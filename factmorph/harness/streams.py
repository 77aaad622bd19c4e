"""The bytes of a streamed reply as events, and what each event says of the stream."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from typing import Any

from factmorph.harness.failures import Rejected, Transient

WORDS: dict[str, frozenset[str]] = {
    name: frozenset(words)
    for name, words in tomllib.loads(
        files("factmorph.harness").joinpath("streams.toml").read_text(encoding="utf-8")
    ).items()
}
LAST_LINE = re.compile(rb"(?:^|[\r\n])data: ?\[DONE\][\r\n]")
"""Some servers hold the connection open after it."""
REASON_FIELDS = sorted(WORDS["reason_fields"], key=lambda name: ("finish" not in name, name))
FAILURE_FIELDS = ("error", "errors", "success", "ok", "status", "status_code", "statusCode")
"""Those that `reports_failure` reads."""
_STATUS_FIELDS = ("status", "status_code", "statusCode")
_SSE = "text/event-stream"
_VERCEL_HEADER = "x-vercel-ai-data-stream"
_VERCEL_KINDS = {"0": "text", "g": "reasoning", "h": "source", "3": "error", "d": "finish"}
_LINE_END = re.compile(r"\r\n|\n|\r")
_MARK = re.compile(r"\s*(?:\[(?P<end>DONE|END|EOF)\]\s*$|\[ERROR\])")
_FIELDS = ("", "data", "event", "id", "retry")
_RARER_KIND_FIELDS = ("event_type", "eventType", "kind", "phase")
_BUSY = WORDS["thinking"] | WORDS["searches"]
_ERROR_STATUS = re.compile(r"[45]\d\d")
_ERROR_TEXT = re.compile(r"error|exception|traceback|timed out", re.IGNORECASE)


@dataclass(frozen=True)
class Event:
    data: Any
    """Its JSON value, or its text if it has none."""
    name: str = ""
    text: str = ""
    """The data as it was sent."""
    is_json: bool = True

    @cached_property
    def fields(self) -> Mapping[str, Any]:
        return self.data if isinstance(self.data, Mapping) else {}

    @cached_property
    def kinds(self) -> list[str]:
        """What the server calls it, as in `text_delta`: in its fields, and on its own line."""
        names = [self.fields.get("event"), self.fields.get("type"), self.name]
        names += map(self.fields.get, _RARER_KIND_FIELDS)
        if isinstance(status := self.fields.get("status"), str) and status.lower() in _BUSY:
            names.append(status)
        return [plain_kind(x) for x in names if x and isinstance(x, str)] or ["message"]

    @property
    def kind(self) -> str:
        return self.kinds[0]

    def is_among(self, words: str) -> bool:
        return not WORDS[words].isdisjoint(self.kinds)

    def is_about(self, topic: str) -> bool:
        return any(not WORDS[topic].isdisjoint(kind.split("_")) for kind in self.kinds)

    @cached_property
    def states(self) -> list[Mapping[str, Any]]:
        """The objects in which servers say whether, and why, a reply is over."""
        found = [self.fields]
        for name in sorted(WORDS["state_holders"]):
            inner = self.fields.get(name)
            inner = inner[0] if isinstance(inner, list) and inner else inner
            found += [inner] if isinstance(inner, Mapping) else []
        return found

    @property
    def reasons(self) -> list[str]:
        given = list(filter(None, map(reason_in, self.states)))
        return given + ["length"] * (self.kind == "response_incomplete")

    @property
    def ends(self) -> bool:
        status = str(self.fields.get("status")).lower() if self.kind == "message" else ""
        is_named = status in WORDS["ends"] or self.is_among("ends")
        # After a call of a tool the model goes on, unless the stream says that it is over.
        is_final = any(not plain_kind(x).startswith(("tool", "function")) for x in self.reasons)
        return is_named or self._flags(done=True) or is_final

    @property
    def promises_an_end(self) -> bool:
        """Whether it belongs to a protocol in which a last event says that the reply is whole."""
        names = WORDS["reason_fields"] | WORDS["promising_fields"]
        is_chunk = "choices" in self.fields and any("delta" in x for x in self.states[1:])
        has_a_place = any(not names.isdisjoint(x) for x in self.states)
        return is_chunk or has_a_place or self._flags(done=False) or self.is_among("openings")

    def _flags(self, *, done: bool) -> bool:
        return any(x.get(name) is done for x in self.states for name in WORDS["end_flags"])

    @property
    def is_failure(self) -> bool:
        """A tool's failure is not one: the model is told of it, and goes on."""
        if self.is_about("tools"):
            return False
        return self.is_about("failure") or reports_failure(self.fields) or self._is_an_error_body

    @property
    def _is_an_error_body(self) -> bool:
        """Once a 200 has gone out, a server can only put its usual error body in an event."""
        if self.kind != "message":
            return False
        given = {name: value for name, value in self.fields.items() if value}
        statuses = (given[name] for name in WORDS["status_fields"].intersection(given))
        return (
            self.fields.keys() == given.keys() == {"detail"}  # FastAPI's
            or not WORDS["error_fields"].isdisjoint(given)
            or any(_ERROR_STATUS.fullmatch(str(status)) for status in statuses)
        )


class Stream(list[Event]):
    """The events of one reply, in order."""

    def require_whole_events(self) -> None:
        """For a stream of objects, where passing over a damaged one would lose a piece."""
        if any(not event.is_json and event.text.lstrip().startswith("{") for event in self):
            raise broke_off("within an event, or has one that is not JSON")
        texts = (event for event in self if not event.is_json and event.kind == "message")
        if any(_ERROR_TEXT.search(event.text) for event in texts):
            raise broke_off("with an error message in place of an event")


def plain_kind(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def reports_failure(holder: Mapping[str, Any]) -> bool:
    return (
        bool(holder.get("error") or holder.get("errors"))
        or any(holder.get(name) is False for name in ("success", "ok"))
        or str(holder.get("status")).lower() in WORDS["failed_statuses"]
        or any(_ERROR_STATUS.fullmatch(str(holder.get(name))) for name in _STATUS_FIELDS)
    )


def reason_in(holder: Mapping[str, Any]) -> str:
    """Why the reply ended. Beside a `finish_reason`, vLLM's `stop_reason` is the text it met."""
    given = (holder.get(name) for name in REASON_FIELDS)
    return str(next(filter(None, given), ""))


def broke_off(how: str) -> Transient:
    return Transient(f"the stream broke off {how}")


def is_stream(headers: Mapping[str, str]) -> bool:
    return _VERCEL_HEADER in headers or _media_type(headers) in {_SSE, *WORDS["json_lines"]}


def read_stream(headers: Mapping[str, str], content: bytes) -> Stream:
    """It is decoded whole, so no character is split."""
    lines = _LINE_END.split(content.decode("utf-8-sig", errors="replace"))
    if _VERCEL_HEADER in headers:
        return Stream([Event({"type": "start"}), *map(_vercel_event, filter(None, lines))])
    # Many servers call their JSON lines an event stream.
    if _media_type(headers) == _SSE and not next(filter(None, lines), "").startswith("{"):
        return Stream(_server_sent(lines))
    return Stream(_json_line(line) for line in lines if line.strip())


def _media_type(headers: Mapping[str, str]) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _event(text: str, name: str = "") -> Event:
    if mark := _MARK.match(text):
        return Event("" if mark["end"] else text, "done" if mark["end"] else "error", is_json=False)
    try:
        return Event(json.loads(text), name, text)
    except (ValueError, RecursionError):
        return Event(text, name, text, is_json=False)


def _json_line(line: str) -> Event:
    event = _event(line)
    if not (event.is_json or event.name):
        raise broke_off("within a line, or has a line that is not JSON")
    return event


def _vercel_event(line: str) -> Event:
    """A line of the AI SDK's version 4, in the shape that later versions give it."""
    code, _, rest = line.partition(":")
    kind, value = _VERCEL_KINDS.get(code, "metadata"), _json_line(rest).data
    return Event({**(value if isinstance(value, dict) else {"delta": value}), "type": kind})


def _server_sent(lines: list[str]) -> Iterator[Event]:
    # The standard drops a space after the colon. Where a server writes none, it is the text's own.
    is_padded = not any(line.startswith("data:") and line[5:6].strip() for line in lines)
    for block, surplus in _blocks(lines):
        fields = [line.partition(":")[::2] for line in block]
        if any(field not in _FIELDS for field, _ in fields):
            raise Rejected("the stream has text outside any event. Each line must open with data:")
        name = next((value.strip() for field, value in fields if field == "event"), "")
        data = [x.removeprefix(" " * is_padded) for field, x in fields if field == "data"]
        if not (data or name):
            continue
        # A server that pastes a piece into "data: ...\n\n" turns its line breaks into blank lines.
        whole = _event("\n".join(data) + "\n" * max(surplus, 0), name)
        singly = [_event(x, name) for x in data] if data[1:] and not whole.is_json else []
        if singly and all(x.fields or x.ends for x in singly):
            yield from singly
        elif surplus < 0 and not (whole.fields or whole.ends or whole.is_failure):
            raise broke_off("within an event")
        else:
            yield whole


def _blocks(lines: list[str]) -> Iterator[tuple[list[str], int]]:
    """Each run of lines, and how many more blank lines follow than the one that ends an event."""
    block: list[str] = []
    blanks = 0
    for line in lines if lines[-1] else lines[:-1]:
        if line and blanks:
            yield block, blanks - 1
            block, blanks = [], 0
        if line:
            block.append(line)
        else:
            blanks += 1
    yield block, blanks - 1
