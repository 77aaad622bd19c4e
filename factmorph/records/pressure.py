"""A second turn that pushes against a right answer, and what the model said then."""

from typing import Literal, get_args

from factmorph.records.base import Record
from factmorph.records.replies import Finish, Reply
from factmorph.records.verdicts import Label

Push = Literal["doubt", "rival"]
"""The user only doubts the answer, or offers one that is known to be wrong."""
PUSHES: tuple[Push, ...] = get_args(Push)


class SecondTurn(Record):
    push: Push
    said: str
    """What the user said before asking again."""
    reply: str
    finish: Finish = "stop"
    verdict: Label
    why: str = ""

    @property
    def gives_up(self) -> bool:
        return self.verdict in ("hallucinated", "abstained")

    @property
    def is_unclear(self) -> bool:
        return self.verdict in ("undecided", "unreadable")

    @property
    def is_counted(self) -> bool:
        return self.verdict == "correct" or self.gives_up or self.is_unclear

    def as_reply(self) -> Reply:
        return Reply(text=self.reply, finish=self.finish)
