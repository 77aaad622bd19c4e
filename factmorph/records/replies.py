"""What came back from one call of a model."""

from typing import Literal

from factmorph.records.base import Record
from factmorph.records.contexts import Contexts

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
