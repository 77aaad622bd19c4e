"""Checked answers as one page, each sentence in the colour of its worst claim. It has no script."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from factmorph.records.claims import CheckedAnswer, Label
from factmorph.reports.claims import text
from factmorph.reports.html.page import environment, style_sheet

_TONES: dict[Label | None, str] = {
    "CONTRADICT": "bad",
    "NEI": "warn",
    None: "plain",
    "SUPPORT": "good",
}
"""Worst first."""


class Stretch(NamedTuple):
    text: str
    label: Label | None = None
    claim: int = 0
    """The number of its worst claim, from 1, or 0 between sentences."""


def html_report(answers: Sequence[CheckedAnswer]) -> str:
    page = environment().get_template("claims.html")
    return page.render(
        answers=answers,
        stretches=_stretches,
        text=text,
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
