"""Statements that the user's facts refute, and the documents that hold such statements."""

from collections.abc import Iterator, Sequence

from factmorph.records.claims import CheckedAnswer
from factmorph.records.refutations import StaleDocument
from factmorph.reports.figures import counted
from factmorph.terminal import clipped, one_line, wrapped

_LABEL_WIDTH = 12
_STALE_SHOWN = 10


def refuted_blocks(answer: CheckedAnswer) -> Iterator[str]:
    for each in answer.refuted or ():
        said = f"{one_line(each.text)} [characters {each.start:,} to {each.end:,}]"
        lines = ("REFUTED", said), ("  facts", str(each.cell))
        yield "\n".join(wrapped(text, label.ljust(_LABEL_WIDTH)) for label, text in lines)


def refuted_total(answer: CheckedAnswer) -> str:
    if not answer.refuted:
        return "The facts refute no statement."
    return f"The facts refute {counted(len(answer.refuted), 'statement')}."


def refuted_overall(answers: Sequence[CheckedAnswer]) -> str:
    refuted = sum(bool(answer.refuted) for answer in answers)
    return f"The facts refute {refuted:,} of {counted(len(answers), 'answer')}."


def stale_text(stale: StaleDocument) -> str:
    cell = stale.cell
    place = f" ({cell.place})" if cell.place else ""
    return one_line(
        f"{clipped(stale.document, 120)} has {stale.said} for {cell.subject} / {cell.relation}, "
        f"and the facts have {cell.value}{place}"
    )


def stale_lines(documents: Sequence[StaleDocument]) -> list[str]:
    lines = [stale_text(each) for each in documents[:_STALE_SHOWN]]
    if hidden := len(documents) - len(lines):
        lines.append(f"and {hidden:,} more, which the run's summary.json lists")
    return lines
