"""Checked answers for a terminal, or for a program."""

import json
from collections.abc import Sequence
from statistics import fmean

from factmorph.records.claims import CheckedAnswer, CheckedClaim, Label, Quote
from factmorph.reports.figures import NO_FIGURE, counted, percent
from factmorph.terminal import clipped, one_line, wrapped

MEANINGS: dict[Label | None, str] = {
    "SUPPORT": "supported",
    "CONTRADICT": "contradicted",
    "NEI": "with not enough information",
    None: "with no label, and left out",
}
NO_LABEL = "NO LABEL"

_LABEL_WIDTH = 12


def json_lines(answers: Sequence[CheckedAnswer]) -> str:
    return "\n".join(json.dumps(answer.model_dump()) for answer in answers)


def text_report(answers: Sequence[CheckedAnswer]) -> str:
    blocks = []
    for number, answer in enumerate(answers, 1):
        if len(answers) > 1:
            blocks.append(f"== {one_line(heading(answer, number))}")
        blocks += [*map(_claim, answer.claims), wrapped(total(answer))]
    if len(answers) > 1:
        blocks.append(wrapped(overall(answers)))
    return "\n\n".join(blocks)


def heading(answer: CheckedAnswer, number: int) -> str:
    return f"Answer {answer.id or number}: {clipped(answer.question, 200)}".removesuffix(": ")


def total(answer: CheckedAnswer) -> str:
    if answer.error:
        return f"Not checked: {answer.error}"
    if not answer.claims:
        return f"FActScore {NO_FIGURE}: the answer makes no claim."
    counts = answer.counts
    parts = (f"{counts[label]:,} {words}" for label, words in MEANINGS.items() if counts[label])
    score = NO_FIGURE if answer.factscore is None else percent(answer.factscore)
    return f"FActScore {score}. Of {counted(len(answer.claims), 'claim')}: {', '.join(parts)}."


def overall(answers: Sequence[CheckedAnswer]) -> str:
    scores = [answer.factscore for answer in answers if answer.factscore is not None]
    if not scores:
        return "No answer has a FActScore."
    rest = f" Answers with no score: {len(answers) - len(scores):,}."
    text = f"Mean FActScore {percent(fmean(scores))} over {counted(len(scores), 'answer')}."
    return text + rest * (len(scores) < len(answers))


def source(quote: Quote) -> str:
    named = quote.title not in ("", quote.sentence)
    return f"{quote.passage}, {clipped(quote.title, 60)}" if named else quote.passage


def _claim(claim: CheckedClaim) -> str:
    lines = [wrapped(claim.claim, (claim.label or NO_LABEL).ljust(_LABEL_WIDTH))]
    if claim.problem:
        lines.append(wrapped(claim.problem, " " * _LABEL_WIDTH))
    elif quote := claim.evidence:
        lead = "  closest" if claim.label == "NEI" else "  evidence"
        lines.append(wrapped(f"{quote.sentence} [{source(quote)}]", lead.ljust(_LABEL_WIDTH)))
    return "\n".join(lines)
