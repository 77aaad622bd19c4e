"""What the rules make of a reply, before anyone looks at the expected answer."""

from typing import Literal, NamedTuple

_LONGEST_QUOTE = 80


class Reading(NamedTuple):
    kind: Literal["answer", "other", "declined", "nothing"]
    """One of the known answers; some other answer; a refusal; or no answer at all."""
    answer: str | None
    step: str
    why: str


NOTHING = Reading("nothing", None, "none", "No rule finds an answer in the reply.")


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def conflict(first: str, second: str) -> Reading:
    why = f"The reply gives both {quoted(first)} and {quoted(second)}."
    return Reading("nothing", None, "conflict", why)


def declined(text: str) -> Reading:
    return Reading("declined", None, "decline", f"The reply declines: {quoted(text)}")
