"""The parts of a reply that are at fault, marked where they stand and shown with their evidence.

Every report takes its marks from `marks_of`, so a new kind of fault is added only there.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from factmorph.records.results import Result
from factmorph.records.support import UnsupportedSpan
from factmorph.terminal import clipped, one_line

Tone = Literal["bad", "warn"]
"""A colour of the HTML report: `bad` for what is proved, and `warn` for an estimate."""

_QUOTE_LIMIT = 400


class Mark(NamedTuple):
    start: int
    end: int
    """In characters of the stored reply."""
    label: str
    """One word of at most nine letters, to fit the terminal's margin."""
    tone: Tone
    why: str
    evidence: str


def marks_of(result: Result) -> list[Mark]:
    """In the order of the reply. An estimate gives way to a proved mark that it overlaps."""
    proved = [
        Mark(x.start, x.end, "Refuted", "bad", f"your facts refute {x.said}", x.reason)
        for x in result.refuted
    ]
    estimated = [
        Mark(x.start, x.end, "Estimate", "warn", f"unsupported: {x.reason}", evidence_text(x))
        for x in (result.support.spans if result.support else ())
        if not any(mark.start < x.end and x.start < mark.end for mark in proved)
    ]
    return sorted(proved + estimated)


def evidence_text(span: UnsupportedSpan) -> str:
    if (quote := span.evidence) is None:
        return ""
    lead = "The contexts say" if span.contradicted else "Closest in the contexts"
    place = f"context {quote.passage}" if quote.passage.isdecimal() else quote.passage
    origin = ", ".join(dict.fromkeys(filter(None, (place, quote.title))))
    return f"{lead}: {quoted(quote.sentence)} ({clipped(one_line(origin), 120)})"


def quoted(text: str) -> str:
    return f'"{clipped(one_line(text), _QUOTE_LIMIT)}"'


def stretches(text: str, marks: Sequence[Mark]) -> list[tuple[str, Tone | None]]:
    """All of `text` in pieces, each with the tone of its mark. `text` may be a reply's start."""
    ends = (min(at, len(text)) for mark in marks for at in (mark.start, mark.end))
    pieces = pairwise(sorted({0, len(text), *ends}))

    def tone(piece: tuple[int, int]) -> Tone | None:
        return next((mark.tone for mark in marks if mark.start <= piece[0] < mark.end), None)

    return [("".join(text[a:b] for a, b in same), key) for key, same in groupby(pieces, tone)]


def bracketed(text: str, marks: Sequence[Mark]) -> str:
    """For plain text: each marked part stands in [[double brackets]]."""
    return "".join(f"[[{piece}]]" if tone else piece for piece, tone in stretches(text, marks))


def mark_text(reply: str, mark: Mark) -> str:
    """The marked words, why, and the evidence, a line each."""
    lines = one_line(mark.why), quoted(reply[mark.start : mark.end]), one_line(mark.evidence)
    return "\n".join(filter(None, lines))
