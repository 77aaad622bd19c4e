"""Samples, recognition and topics for a terminal, and topics as a self-contained page."""

from importlib.resources import files
from math import sqrt
from typing import NamedTuple

from markupsafe import Markup

from factmorph.benchmarks.halueval.recognition import SCORED
from factmorph.benchmarks.halueval.records import Recognition, Samples, Topics
from factmorph.records.evaluations import Estimate
from factmorph.records.rates import Rate
from factmorph.reports.auroc.wording import estimate_text
from factmorph.reports.figures import (
    NO_FIGURE,
    counted,
    interval,
    left_out_lines,
    percent,
    rate_text,
)
from factmorph.reports.html.page import environment, style_sheet
from factmorph.terminal import columns, one_line, wrapped

_RATES = {
    "accuracy": ("Accuracy", "judgements right"),
    "majority_baseline": ("Majority baseline", "by always giving one answer"),
    "length_baseline": ("Length baseline", "by a cut-off in characters"),
    "recall": ("Recall", "hallucinations flagged"),
    "false_alarms": ("False alarms", "right texts flagged"),
    "precision": ("Precision", "flags deserved"),
}
_MAP = 300
_LARGEST_RADIUS = 30


def samples_text(samples: Samples) -> str:
    lines = [one_line(f"Wrote {counted(samples.rows, 'row')} to {samples.path}")]
    lines += left_out_lines(samples.left_out)
    if first := samples.picked_first:
        lines.append(f"The first shown won {rate_text(first)} of {counted(first.total, 'choice')}.")
    return "\n".join([*lines, _length_text(samples.length_auroc)])


def recognition_text(found: Recognition) -> str:
    shown = "shown with their knowledge" if found.with_knowledge else "shown"
    title = one_line(f"{found.model} on {found.data} ({found.task}, seed {found.seed})")
    basis = f"{counted(found.total, 'text')} {shown}, {found.hallucinated:,} of them hallucinated"
    rows = [(name, *_cells(found.rates[key], of)) for key, (name, of) in _RATES.items()]
    scored, unscored = (
        ", ".join(f"{n:,} {name}" for name, n in found.outcomes.items() if (name in SCORED) == kept)
        for kept in (True, False)
    )
    blocks = [
        f"{title}\n{basis}",
        columns([("", "rate", "95% interval", ""), *rows], align="lrrl"),
        f"Replies: {scored}\nLeft out of every figure: {unscored}",
        _length_text(found.length_auroc),
        "\n".join(wrapped(note, "note: ") for note in found.notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _cells(rate: Rate | None, of: str) -> tuple[str, str, str]:
    if rate is None:
        return NO_FIGURE, "", ""
    return percent(rate.value), interval(rate), f"{rate.count:,} of {rate.total:,} {of}"


def _length_text(area: Estimate | None) -> str:
    return f"AUROC of length alone: {estimate_text(area)}, where 0.5 is chance"


class _Circle(NamedTuple):
    x: float
    y: float
    radius: float


def topics_text(found: Topics) -> str:
    blocks = [f"{one_line(_title(found))}\n{wrapped(_basis(found))}"]
    for number, topic in enumerate(found.topics, 1):
        heading = f"Topic {number}: {counted(topic.texts, 'text')}"
        if rate := topic.failure_rate:
            heading += f"; {rate.count:,} of {rate.total:,} {found.failure}, {rate_text(rate)}"
        blocks.append(f"{heading}\n{wrapped(', '.join(topic.terms), '  ')}")
    return "\n\n".join(blocks)


def topics_page(found: Topics) -> str:
    template, style = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("topics.html", "topics.css")
    )
    page = environment().from_string(template)
    return page.render(
        found=found,
        title=_title(found),
        basis=_basis(found),
        circles=_circles(found),
        style=style_sheet() + Markup(style),
    )


def _title(found: Topics) -> str:
    which = found.failure if found.category == "failed" else "all"
    return f"Topics of {'the ' * (which != 'all')}{which} texts in {found.source}"


def _basis(found: Topics) -> str:
    text = (
        f"{counted(found.texts, 'text')} of the {found.task} task, and {found.vocabulary:,} terms "
        f"that occur in at least {found.min_texts:,} of them."
    )
    if found.without_terms:
        text += f" Texts with no such term, and so no topic: {found.without_terms:,}."
    if rate := found.failure_rate:
        among = "judged hallucinations" if found.failure == "missed" else "texts"
        text += f" Of {rate.total:,} {among}, {rate_text(rate)} were {found.failure}."
    return text


def _circles(found: Topics) -> list[_Circle]:
    """Both axes have one scale, and a circle's area is its number of texts."""
    axes = list(zip(*(topic.place for topic in found.topics), strict=True))
    scale = (_MAP - 2 * _LARGEST_RADIUS) / (max(max(axis) - min(axis) for axis in axes) or 1)
    middle = [(min(axis) + max(axis)) / 2 for axis in axes]
    return [
        _Circle(
            x=round(_MAP / 2 + scale * (topic.place[0] - middle[0]), 1),
            y=round(_MAP / 2 - scale * (topic.place[1] - middle[1]), 1),
            radius=round(_LARGEST_RADIUS * sqrt(topic.texts / found.topics[0].texts), 1),
        )
        for topic in found.topics
    ]
