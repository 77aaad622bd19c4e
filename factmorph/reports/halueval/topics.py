"""Topics for a terminal, and as one self-contained page that needs no script."""

from math import sqrt
from typing import NamedTuple

from factmorph.records.halueval import Topics
from factmorph.reports.figures import counted, rate_text
from factmorph.reports.html.page import environment, style_sheet
from factmorph.terminal import one_line, wrapped

_MAP = 300
_LARGEST_RADIUS = 30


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
    page = environment().get_template("topics.html")
    return page.render(
        found=found,
        title=_title(found),
        basis=_basis(found),
        circles=_circles(found),
        style=style_sheet("topics.css"),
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
