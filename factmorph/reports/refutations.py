"""Statements that the user's facts refute, and the documents that hold such statements."""

from collections.abc import Iterator, Sequence

from factmorph.records.claims import CheckedAnswer
from factmorph.records.refutations import Refutation, StaleDocument
from factmorph.reports.figures import counted
from factmorph.reports.marks import quoted
from factmorph.terminal import clipped, one_line, wrapped

_LABEL_WIDTH = 12
_STALE_SHOWN = 10
_STALE_LIMIT = 400


def refuted_blocks(answer: CheckedAnswer) -> Iterator[str]:
    for each in answer.refuted or ():
        said = f"{one_line(each.text)} [characters {each.start:,} to {each.end:,}]"
        lines = ("REFUTED", said), ("  facts", str(each.cell))
        yield "\n".join(wrapped(text, label.ljust(_LABEL_WIDTH)) for label, text in lines)


def refuted_text(found: Refutation) -> str:
    return f"A reply says {quoted(found.text)}. {one_line(found.reason)}"


def refuted_total(answer: CheckedAnswer) -> str:
    if not answer.refuted:
        return "The facts refute no statement."
    return f"The facts refute {counted(len(answer.refuted), 'statement')}."


def refuted_overall(answers: Sequence[CheckedAnswer]) -> str:
    refuted = sum(bool(answer.refuted) for answer in answers)
    return f"The facts refute {refuted:,} of {counted(len(answers), 'answer')}."


def stale_lines(documents: Sequence[StaleDocument]) -> list[str]:
    lines = [clipped(one_line(str(each)), _STALE_LIMIT) for each in documents[:_STALE_SHOWN]]
    if hidden := len(documents) - len(lines):
        lines.append(f"and {hidden:,} more, which the run's summary.json lists")
    return lines


def stale_text(documents: Sequence[StaleDocument]) -> str:
    lines = (wrapped(line, "  ", "    ") for line in stale_lines(documents))
    return "\n".join(("Stale documents:", *lines)) if documents else ""
