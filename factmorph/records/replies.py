"""What came back from one call of a model: its text, its tokens and what it retrieved."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator

from factmorph.records.base import Record

_TEXT = ("page_content", "pageContent", "text", "content", "chunk", "passage", "snippet", "body")
_TITLE = ("title", "document_name", "name")
_SOURCE = ("source", "url", "uri", "file_name", "filename", "file_path", "filepath", "path", "id")
_NESTED = ("node", "document", "content", "payload", "_source", "metadata", "meta")
_DEEPEST = 3
_LINK = re.compile(r"https?://\S+|\S+\.(?:pdf|md|txt|html?|docx?|csv|json)(?:#\S*)?", re.I)


class Context(Record):
    """A passage that a model retrieved for one answer."""

    text: str = ""
    """Empty for a source of which only the title or the link is known."""
    title: str = ""
    source: str = ""
    """A file, URL or id."""


def read_contexts(given: object) -> tuple[Context, ...] | None:
    """Strings, or dicts and objects that hold one. Anything else raises `ValueError`."""
    if given is None:
        return None
    return tuple(x for x in _contexts(given, 0) if x.text.strip() or x.title or x.source)


Contexts = Annotated[tuple[Context, ...] | None, BeforeValidator(read_contexts)]
"""None if the model reported none, and empty if it says that it retrieved nothing."""


def field_of(holder: object, name: str) -> object:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def shape_of(value: object) -> str:
    """What a value is, without its content."""
    if isinstance(value, Mapping) and value:
        return f"a dict with {', '.join(map(str, list(value)[:12]))}"
    return type(value).__name__


def _contexts(given: object, depth: int) -> Iterator[Context]:
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, Context):
        yield given
    elif isinstance(given, str):
        yield Context(source=given) if _LINK.fullmatch(given[:2000]) else Context(text=given)
    elif (text := _first(given, _TEXT)) is not None or _first(given, (*_TITLE, *_SOURCE[:-1])):
        title, source = (_first(given, names) or "" for names in (_TITLE, _SOURCE))
        yield Context(text=text or "", title=title, source=source)
    elif isinstance(given, list | tuple | set | Iterator) and depth < _DEEPEST:
        items = list(given)
        is_scored = depth and len(items) == 2 and hasattr(items[1], "__float__")
        for item in items[:1] if is_scored else items:
            yield from _contexts(item, depth + 1)
    else:
        raise ValueError(
            f"a context is {shape_of(given)}, and holds no text, title or link. "
            "Give each as a string, or with its text under text, content or page_content"
        )


def _first(holder: object, names: tuple[str, ...], depth: int = 0) -> str | None:
    if holder is None or isinstance(holder, str | int | float) or depth == _DEEPEST:
        return None
    own = [x for name in names if name != "id" and isinstance(x := field_of(holder, name), str)]
    if any(own):
        return next(filter(None, own))
    for name in _NESTED:
        if inner := _first(field_of(holder, name), names, depth + 1):
            return inner
    if "id" in names and isinstance(id_ := field_of(holder, "id"), str | int):
        return str(id_)
    return "" if own else None


Finish = Literal["stop", "length", "blocked", "error"]


class Token(Record):
    text: str
    logprob: float | None
    """Natural log, before temperature. None where the server sent no usable number."""
    top: tuple[tuple[str, float], ...] = ()
    """The likeliest tokens at this position with their logprobs, best first."""


class Reply(Record):
    """What came back for one request. A model's function may return one in place of a string.

    `finish` is "stop", "length" if the token limit cut it off, "blocked" if it will never be
    answered, or "error".
    """

    text: str = ""
    """What the model said, without any separate reasoning."""
    thinking: str = ""
    finish: Finish = "stop"
    detail: str = ""
    """Why the call was blocked or failed."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0
    tokens: tuple[Token, ...] | None = None
    """The tokens of `text`, if logprobs were asked for and the back end gave them."""
    cached: bool = False
    contexts: Contexts = None
    """What the model retrieved. None if it did not say, and empty if it found nothing."""
