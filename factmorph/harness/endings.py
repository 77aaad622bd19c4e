"""Why a reply ended, from the word that its server gives for that."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from factmorph.harness.streams import WORDS, plain_kind
from factmorph.records.replies import Finish

_WORST_FIRST: tuple[Finish, ...] = ("blocked", "error", "length")
_REPEATED = re.compile(r"(\w{3,40}?)\1+")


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
    """The worst known one. An unknown one counts only if it is the last, since a stream may give
    one with every piece, as watsonx does "not_finished"."""
    given = [reason for reason in reasons if reason]
    words = list(map(_word, given))
    for finish in _WORST_FIRST:
        if not WORDS[f"finish_{finish}"].isdisjoint(words):
            return Ending(finish)
    is_whole = not words or words[-1] in WORDS["finish_stop"]
    return Ending() if is_whole else Ending("length", given[-1])


def _word(reason: str) -> str:
    """Gemini adds a cause, as in "content_filter: RECITATION". LangChain joins the reasons of a
    stream's chunks, as in "stopstop"."""
    repeated = _REPEATED.fullmatch(reason)
    word = repeated[1] if repeated else reason.partition(":")[0]
    return plain_kind(word).removeprefix("finish_reason_")
