"""Evaluations as one self-contained page, which needs no script."""

from collections.abc import Sequence

from factmorph.records.evaluations import Evaluation
from factmorph.reports.auroc import plots, wording
from factmorph.reports.auroc.grid import grid_of
from factmorph.reports.html.page import environment, style_sheet


def html_report(evaluations: Sequence[Evaluation]) -> str:
    templates = environment()
    templates.globals.update(plots=plots, wording=wording)
    return templates.get_template("auroc.html").render(
        grid=grid_of(evaluations),
        notes=wording.numbered_notes(evaluations),
        style=style_sheet("auroc.css"),
    )
