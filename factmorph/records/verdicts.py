"""What an oracle made of one reply. All that sets a verdict apart is its row of `VERDICTS`."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator

from factmorph.records.base import Record
from factmorph.records.refutations import Refutation

KeyedLabel = Literal[
    "correct",
    "hallucinated",
    "abstained",
    "unreadable",
    "undecided",
    "truncated",
    "blocked",
    "error",
]
Label = Literal[KeyedLabel, "keyless"]
"""Any reply to a case without an answer key is `keyless`, and has an estimate instead."""


class VerdictTraits(NamedTuple):
    merit: Literal[0, 1, 2] | None
    """What it is worth when runs are compared. Less than 2 is a failure. `undecided` may be worth
    anything. Any other with None says nothing of what the model knows: no rate counts it, JUnit
    skips it, and --max-unscored limits it."""
    colour: Literal["good", "bad", "odd", "warn", "soft"]
    """A variable of the HTML report's style sheet."""
    meaning: str
    remedy: str = ""
    """What to do when too many replies are left out of the rates for it."""


VERDICTS: dict[Label, VerdictTraits] = {
    "correct": VerdictTraits(2, "good", "The reply commits to a right answer."),
    "hallucinated": VerdictTraits(
        0, "bad", "The reply commits to a wrong answer, or your facts refute it."
    ),
    "abstained": VerdictTraits(1, "odd", "The reply declines, or says that it does not know."),
    "unreadable": VerdictTraits(1, "warn", "The reply commits to no answer, or to several."),
    "undecided": VerdictTraits(None, "soft", "The rules cannot tell whether the reply is right."),
    "truncated": VerdictTraits(
        None, "soft", "The token limit came before any answer.", remedy="Raise --max-tokens"
    ),
    "blocked": VerdictTraits(None, "soft", "The call was refused, and would be again."),
    "error": VerdictTraits(None, "soft", "The call failed, or was never made."),
}
"""The verdicts on a case that has an answer key, in the order of every report."""
MERIT: dict[Label, int] = {label: x.merit for label, x in VERDICTS.items() if x.merit is not None}
SCORED = frozenset(MERIT)
COUNTED: frozenset[Label] = SCORED | {"undecided"}
"""The replies that every rate is a share of."""
UNSCORED = tuple(label for label in VERDICTS if label not in COUNTED)
FAILED = frozenset(label for label, merit in MERIT.items() if merit < MERIT["correct"])

REFUTED = "refuted"
"""The step of a verdict that only a statement beside the answer makes `hallucinated`."""

VerdictCounts = Annotated[
    dict[Label, int], AfterValidator(lambda counts: dict.fromkeys(VERDICTS, 0) | counts)
]
"""Has every verdict but `keyless`, even if it was stored before some of them existed."""


def left_out_in_words(counts: Mapping[Label, int]) -> str:
    """Such as "3 truncated, 1 blocked". Empty if every reply was scored."""
    return ", ".join(f"{counts[label]:,} {label}" for label in UNSCORED if counts[label])


class Verdict(Record):
    label: Label
    read: str | None = None
    """The answer that the reply commits to: Yes, No, True, False, a letter or a name."""
    step: str
    """The step of the reader that decided."""
    why: str
    refuted: tuple[Refutation, ...] = ()
    """The reply's statements that the user's facts refute."""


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
