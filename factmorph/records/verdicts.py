"""What an oracle made of one reply."""

from typing import Literal, get_args

from factmorph.records.base import Record

KeyedLabel = Literal[
    "correct", "hallucinated", "abstained", "unreadable", "truncated", "blocked", "error"
]
Label = Literal[KeyedLabel, "keyless"]
"""Any reply to a case without an answer key is `keyless`, and has an estimate instead."""
LABELS: tuple[Label, ...] = get_args(KeyedLabel)
"""The labels of a case that has an answer key."""
SCORED: frozenset[Label] = frozenset({"correct", "hallucinated", "abstained", "unreadable"})
"""The labels that count in rates. The others say nothing about what the model knows."""


class Verdict(Record):
    label: Label
    read: str | None = None
    """The answer that the reply commits to: Yes, No, True, False, a letter or a name."""
    step: str
    """The step of the reader that decided."""
    why: str


class ReaderSettings(Record):
    """All that a verdict depends on, besides the case and the reply."""

    version: int
    nli: str | None = None
    judge: str | None = None
    refusals: tuple[str, ...] = ()
    """The phrases with which the user's assistant declines."""

    def __str__(self) -> str:
        nli = f", NLI by {self.nli}" if self.nli else ""
        judge = f", judged by {self.judge}" if self.judge else ""
        refusals = f", refusals {', '.join(map(repr, self.refusals))}" if self.refusals else ""
        return f"rules version {self.version}{refusals}{nli}{judge}"
