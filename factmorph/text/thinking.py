"""A reasoning model's drafts, set apart from what it finally says."""

import re
from typing import NamedTuple

_NAMES = "think|thinking|thought|reasoning"
_TAG = re.compile(rf"<(/?)(?:{_NAMES})>|\[(/?)THINK\]", re.IGNORECASE)


class Separated(NamedTuple):
    text: str
    thinking: str


def separate_thinking(raw: str) -> Separated:
    """Split `<think>` blocks off a reply.

    A block that never closes runs to the end. A closing tag with no opening one, which a chat
    template leaves when it writes the opening tag itself, ends a block that began with the reply.
    """
    said: list[str] = []
    thought: list[str] = []
    inside, start = False, 0
    for tag in _TAG.finditer(raw):
        (thought if inside else said).append(raw[start : tag.start()])
        closing = bool(tag[1] or tag[2])
        if closing and not inside:
            thought += said
            said = []
        inside, start = not closing, tag.end()
    if not start:
        return Separated(raw, "")
    (thought if inside else said).append(raw[start:])
    return Separated(_joined(said), _joined(thought))


def _joined(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))
