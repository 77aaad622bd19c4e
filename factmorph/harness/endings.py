"""Why a reply ended, from the word that its server gives for that."""

from collections.abc import Iterable
from typing import NamedTuple

from factmorph.harness.streams import WORDS, plain_kind
from factmorph.records.replies import Finish

_WORST_FIRST: tuple[Finish, ...] = ("blocked", "error", "length")


class Ending(NamedTuple):
    finish: Finish = "stop"
    unknown: str = ""
    """A reason that is in no list. Nothing then shows that the reply is whole."""

    @property
    def note(self) -> str:
        return (
            f"Some replies ended for the unknown reason {self.unknown[:80]!r}, "
            "and were read as cut short."
        )


def ending_of(reasons: Iterable[str]) -> Ending:
    """The worst of them. Gemini adds a cause, as in "content_filter: RECITATION"."""
    given = {
        plain_kind(x.partition(":")[0]).removeprefix("finish_reason_"): x for x in reasons if x
    }
    for finish in _WORST_FIRST:
        if not WORDS[f"finish_{finish}"].isdisjoint(given):
            return Ending(finish)
    unknown = [reason for word, reason in given.items() if word not in WORDS["finish_stop"]]
    return Ending("length", unknown[0]) if unknown else Ending()
