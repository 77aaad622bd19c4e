"""Checked answers for a terminal, for a program, or as one page with no script."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from factmorph.records.claims import BY_FACTS, CheckedAnswer, CheckedClaim, Label, Quote
from factmorph.reports.figures import NO_FIGURE, counted, percent
from factmorph.reports.html.page import environment, style_sheet
from factmorph.reports.refutations import refuted_blocks, refuted_overall, refuted_total
from factmorph.terminal import clipped, one_line, wrapped

MEANINGS: dict[Label | None, str] = {
    "SUPPORT": "supported",
    "CONTRADICT": "contradicted",
    "NEI": "with not enough information",
    None: "with no label, and left out",
}
NO_LABEL = "NO LABEL"

_LABEL_WIDTH = 12
_TONES: dict[Label | None, str] = {
    "CONTRADICT": "bad",
    "NEI": "warn",
    None: "plain",
    "SUPPORT": "good",
}
"""Worst first."""


def json_lines(answers: Sequence[CheckedAnswer]) -> str:
    return "\n".join(json.dumps(answer.model_dump()) for answer in answers)


def text_report(answers: Sequence[CheckedAnswer]) -> str:
    blocks = []
    for number, answer in enumerate(answers, 1):
        if len(answers) > 1:
            blocks.append(f"== {one_line(heading(answer, number))}")
        blocks += [*refuted_blocks(answer), *map(_claim, answer.claims), wrapped(total(answer))]
    if len(answers) > 1:
        blocks.append(wrapped(overall(answers)))
    return "\n\n".join(blocks)


def heading(answer: CheckedAnswer, number: int) -> str:
    return f"Answer {answer.id or number}: {clipped(answer.question, 200)}".removesuffix(": ")


def total(answer: CheckedAnswer) -> str:
    parts = [] if answer.refuted is None else [refuted_total(answer)]
    return " ".join(parts if answer.checker == BY_FACTS else [*parts, _by_evidence(answer)])


def _by_evidence(answer: CheckedAnswer) -> str:
    if answer.error or (answer.problem and not answer.claims):
        return f"Not checked: {answer.error or answer.problem}"
    if not answer.claims:
        return "Not flagged: the answer makes no claim."
    counts = answer.counts
    parts = (f"{counts[label]:,} {words}" for label, words in MEANINGS.items() if counts[label])
    score = NO_FIGURE if answer.factscore is None else percent(answer.factscore)
    labels = f"FActScore {score}. Of {counted(len(answer.claims), 'claim')}: {', '.join(parts)}."
    if answer.risk is None:
        return labels
    # Rounded down, since 0.50 would read as flagged.
    risk = math.floor(answer.risk * 100 + 1e-9) / 100
    return f"{'Flagged' if answer.flagged else 'Not flagged'}, risk {risk:.2f}. {labels}"


def overall(answers: Sequence[CheckedAnswer]) -> str:
    parts = [refuted_overall(answers)] if any(x.refuted is not None for x in answers) else []
    rest = [answer for answer in answers if answer.checker != BY_FACTS]
    return " ".join([*parts, _overall_by_evidence(rest)] if rest else parts)


def _overall_by_evidence(answers: Sequence[CheckedAnswer]) -> str:
    flags = [answer.flagged for answer in answers if answer.flagged is not None]
    scores = [answer.factscore for answer in answers if answer.factscore is not None]
    parts = [f"Flagged {sum(flags):,} of {counted(len(flags), 'answer')}, by estimate."] * bool(
        flags
    )
    if len(flags) < len(answers):
        parts.append(f"Not checked: {len(answers) - len(flags):,}.")
    if scores:
        parts.append(
            f"Mean FActScore {percent(fmean(scores))} over {counted(len(scores), 'answer')}."
        )
    return " ".join(parts)


def source(quote: Quote) -> str:
    named = quote.title not in ("", quote.sentence)
    return f"{quote.passage}, {clipped(quote.title, 60)}" if named else quote.passage


def _claim(claim: CheckedClaim) -> str:
    lines = [wrapped(claim.claim, (claim.label or NO_LABEL).ljust(_LABEL_WIDTH))]
    for span in claim.at_fault:
        if (span.start, span.end) != claim.span:
            lines.append(wrapped(f'"{span.text}": {span.reason}', "  at fault".ljust(_LABEL_WIDTH)))
    if claim.problem:
        lines.append(wrapped(claim.problem, " " * _LABEL_WIDTH))
    elif quote := claim.evidence:
        lead = "  closest" if claim.label == "NEI" else "  evidence"
        lines.append(wrapped(f"{quote.sentence} [{source(quote)}]", lead.ljust(_LABEL_WIDTH)))
    return "\n".join(lines)


class Stretch(NamedTuple):
    text: str
    label: Label | None = None
    claim: int = 0
    """The number of its worst claim, from 1, or 0 between sentences."""


def html_report(answers: Sequence[CheckedAnswer]) -> str:
    """Each sentence is in the colour of its worst claim."""
    page = environment().get_template("claims.html")
    return page.render(
        answers=answers,
        stretches=_stretches,
        heading=heading,
        total=total,
        overall=overall,
        source=source,
        MEANINGS=MEANINGS,
        NO_LABEL=NO_LABEL,
        tones=_TONES,
        style=style_sheet("claims.css"),
    )


def _stretches(answer: CheckedAnswer) -> Iterator[Stretch]:
    done = 0
    for (start, end), group in groupby(enumerate(answer.claims, 1), lambda pair: pair[1].span):
        number, worst = min(group, key=lambda pair: list(_TONES).index(pair[1].label))
        yield Stretch(answer.answer[done:start])
        yield Stretch(answer.answer[start:end], worst.label, number)
        done = end
    yield Stretch(answer.answer[done:])
