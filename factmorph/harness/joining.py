"""The events of a stream become one reply, or a failure: never a part that passes for the whole."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from factmorph.harness.failures import Rejected, Transient
from factmorph.harness.streams import Event, broke_off, plain_kind

_NO_REPLY = ("tools", "sources", "searches", "asides")
_SURE_LENGTH = 4
"""A piece of so many characters does not open the next one by chance."""


class Piece(NamedTuple):
    text: str
    event: Event


class Joined(NamedTuple):
    text: str | None
    """None if no event had any."""
    thinking: str


class Joiner:
    """Joins the streams of one model. What a clear one shows of its habits settles unclear ones."""

    def __init__(
        self,
        *,
        reply_event: str = "",
        end_event: str | bool | None = None,
        deltas: bool = False,
        ends_alike: bool = True,
    ) -> None:
        """`end_event` False says that no event marks the end, `deltas` that each piece is new text,
        and `ends_alike` that all streams come from one source."""
        self._reply_kind = plain_kind(reply_event)
        self._end_event, self._ends_alike = end_event, ends_alike
        self._repeats: bool | None = False if deltas else None
        self._marks_the_end = self._gives_reasons = False

    def join(self, events: Sequence[Event], text_of: Callable[[Event], str | None]) -> Joined:
        pieces = [Piece(text, event) for event in events if (text := text_of(event)) is not None]
        said = [piece for piece in pieces if self._is_reply(piece.event)]
        written = [piece for piece in said if piece.text]
        self._require_end(events, written)
        thinking = concatenated(x.text for x in pieces if _is_thinking(x.event))
        return Joined(self._text(written) if said else None, thinking)

    def _is_reply(self, event: Event) -> bool:
        if self._reply_kind:
            return self._reply_kind in event.kinds
        return not (_is_thinking(event) or any(map(event.is_about, _NO_REPLY)))

    def _require_end(self, events: Sequence[Event], written: Sequence[Piece]) -> None:
        """A proxy closes a stream as neatly when its server dies as when it has finished."""
        if self._end_event is False:
            return
        last = written[-1].event if written else None
        rest = events[next((at for at, event in enumerate(events) if event is last), 0) :]
        if isinstance(self._end_event, str):
            if all(plain_kind(self._end_event) not in event.kinds for event in rest):
                raise broke_off(f"before its {self._end_event} event")
            return
        has_end, has_reason = any(x.ends for x in rest), any(x.reasons for x in events)
        is_due = self._marks_the_end or any(event.promises_an_end for event in events)
        if (is_due and not has_end) or (self._gives_reasons and not has_reason):
            raise broke_off("with no event to say that the reply is whole")
        self._marks_the_end |= has_end and self._ends_alike
        self._gives_reasons |= has_reason and self._ends_alike

    def _text(self, pieces: list[Piece]) -> str:
        replacing = (at for at, x in enumerate(pieces) if x.event.is_about("replacement"))
        if (start := max(replacing, default=None)) is not None:
            return concatenated(x.text for x in pieces[start:])
        if len(pieces) < 2:
            return concatenated(x.text for x in pieces)
        *earlier, last = pieces
        if last.event.kind != earlier[-1].event.kind:
            if _restates(last.text, [x.text for x in earlier]):
                return last.text
            if last.event.ends and not last.event.is_json:  # Such as "Stream closed".
                return self._text(earlier)
        if len(kinds := dict.fromkeys(x.event.kind for x in pieces)) > 1:
            raise Rejected(
                f"the stream has text in several kinds of event ({', '.join(kinds)[:200]}). "
                "Name the one that holds the answer, as reply_event in an endpoint's file."
            )
        texts = [piece.text for piece in pieces]
        return last.text if self._last_is_whole(texts, last.event) else concatenated(texts)

    def _last_is_whole(self, texts: list[str], last: Event) -> bool:
        """Some servers send all the text so far in each event, or all of it again at the end."""
        if not _restates(texts[-1], texts[:-1]):
            self._repeats = self._repeats or False
            return False
        is_alike = len(set(texts)) == 1
        if len(set(texts)) > 2 or (not is_alike and len(texts[-2].strip()) >= _SURE_LENGTH):
            self._repeats = True
        if self._repeats is not None:
            return self._repeats
        # What is left is short: "1" and "1" may be eleven, or one said twice.
        if last.is_about("new_text") and not last.ends:
            return False
        if texts[-1].strip().isdigit() and (last.ends or not is_alike):
            raise Transient("the stream does not show whether its pieces add up or repeat")
        return last.ends or not is_alike


def concatenated(texts: Iterable[str]) -> str:
    """JavaScript may cut an emoji in two, and the halves must meet again."""
    return "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_thinking(event: Event) -> bool:
    return event.is_about("thinking")


def _restates(last: str, earlier: Sequence[str]) -> bool:
    """Whether `last` holds the whole reply, though it may have gained citations or been tidied."""
    if last[0].isspace() and not earlier[0][0].isspace():  # The next word, as in "Bora Bora".
        return False
    steps = list(pairwise([*earlier, last]))
    kept = [(before, after) for before, after in steps if after.startswith(before)]
    grown = sum(before != after for before, after in kept)
    if len(kept) == len(steps) or (grown > 1 and 2 * grown > len(steps)):
        return True
    final, so_far = "".join(last.split()), "".join("".join(earlier).split())
    opening = so_far[: max(len(so_far) // 2, 3 * _SURE_LENGTH)]
    return final == so_far != "" or (len(so_far) > _SURE_LENGTH and final.startswith(opening))
