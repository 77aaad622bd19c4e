"""Whether a model's own contexts support what its replies say. All of it is an estimate."""

from typing import Literal, get_args

from factmorph.records.base import Record
from factmorph.records.claims import Quote
from factmorph.records.rates import Rate

Support = Literal["supported", "unsupported", "no_claim", "unchecked", "no_contexts"]
"""The checker could not read an `unchecked` reply, and `no_contexts` came without any."""
SUPPORTS: tuple[Support, ...] = get_args(Support)
CHECKED: frozenset[Support] = frozenset({"supported", "unsupported", "no_claim"})
"""The replies that the rate is a share of."""
NOTHING_RETRIEVED = "nothing was retrieved"
"""The reason of every span in a reply whose list of contexts is empty."""


class UnsupportedSpan(Record):
    start: int
    end: int
    """In characters of the reply."""
    text: str
    sentence: str
    """The whole sentence that it stands in."""
    reason: str
    risk: float
    """That of its claim."""
    evidence: Quote | None = None
    """The sentence of the contexts that says otherwise, or else the closest."""
    contradicted: bool = False


class ReplySupport(Record):
    outcome: Support
    checker: str
    risk: float | None = None
    spans: tuple[UnsupportedSpan, ...] = ()
    why: str = ""
    """Why it is `unchecked`."""


class SupportCounts(Record):
    checker: str
    """With its version. Two rates compare only if this is the same."""
    unsupported_rate: Rate | None
    """None if no reply could be checked."""
    replies: dict[Support, int]
    why_unchecked: str = ""
    """Of the first reply that is."""

    @property
    def not_checked(self) -> int:
        return self.replies["unchecked"] + self.replies["no_contexts"]
