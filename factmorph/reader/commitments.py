"""What a reply commits to, and the step that found it. Nothing here is right or wrong yet."""

from typing import Literal, NamedTuple

_LONGEST_QUOTE = 80


class Commitment(NamedTuple):
    kind: Literal["answer", "other", "declined", "nothing", "undecided"]
    """One of the known answers; an answer that excludes the key; a refusal; no answer at all; or
    something that rules cannot weigh against the key."""
    answer: str | None
    step: str
    why: str


NOTHING = Commitment("nothing", None, "none", "No rule finds an answer in the reply.")


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


def conflict(first: str, second: str) -> Commitment:
    why = f"The reply gives both {quoted(first)} and {quoted(second)}."
    return Commitment("nothing", None, "conflict", why)


def undecided(step: str, why: str, answer: str | None = None) -> Commitment:
    return Commitment("undecided", answer, step, why)


def declined(text: str) -> Commitment:
    return Commitment("declined", None, "decline", f"The reply declines: {quoted(text)}")


def corrected(answer: str, text: str) -> Commitment:
    return Commitment("answer", answer, "corrects", f"The reply corrects: {quoted(text)}")
