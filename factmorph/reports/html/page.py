"""Filling in the page."""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import product
from statistics import median
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from factmorph.records.estimates import CALLS
from factmorph.records.rates import Rate
from factmorph.records.refutations import StaleDocument
from factmorph.records.summaries import DIMENSIONS, RELATIONS, Summary
from factmorph.records.verdicts import FAILED, SCORED, UNSCORED, VERDICTS, Label
from factmorph.reports import figures, overview
from factmorph.reports.estimates import UNSUPPORTED, EstimateView, estimate_view
from factmorph.reports.failures import in_words
from factmorph.reports.faults import FaultList, GateView, faults_of, stale_documents
from factmorph.reports.html.listing import Fields, Listing, listed
from factmorph.reports.inquiries import Inquiries, inquiries, inquiry_remarks
from factmorph.reports.side_by_side import CHANGES_NOTE, LETTERS, Contrast, slice_names
from factmorph.runs.folder import Outcome, Run
from factmorph.shell import command_line
from factmorph.stats import verdict_rate
from factmorph.terminal import printable

ALL = ""
"""In place of a category or a kind, in the margins of the map."""
_FEWEST_IN_A_CELL = 3
_PACKAGE = "factmorph.reports.html"


class Cell(NamedTuple):
    accuracy: Rate | None
    left_out: int


class HeatMap(NamedTuple):
    """Accuracy for each pair of a category and a kind of reasoning."""

    categories: list[str]
    kinds: list[str]
    cells: dict[tuple[str, str], Cell]
    """By category and kind. A pair without cases has no cell."""


def heat_map(summary: Summary, outcomes: Iterable[Outcome]) -> HeatMap | None:
    """None unless the suite has enough of several categories and kinds of reasoning."""
    slices = overview.telling_slices(summary)
    categories, kinds = slices.get("category"), slices.get("reasoning")
    if not categories or not kinds:
        return None
    verdicts: dict[tuple[str, str], list[tuple[str, Label]]] = defaultdict(list)
    for case, result in (outcome for outcome in outcomes if outcome[0].answer):
        for category in {case.category, ALL}:
            for kind in {case.reasoning, ALL}:
                verdicts[category, kind].append((case.family, result.verdict))
    cells = {place: _cell(found) for place, found in verdicts.items()}
    inner = (cells.get(place) for place in product(categories, kinds))
    sizes = [cell.accuracy.families for cell in inner if cell and cell.accuracy]
    if not sizes or median(sizes) < _FEWEST_IN_A_CELL:
        return None
    return HeatMap([*categories, ALL], [*kinds, ALL], cells)


def _cell(verdicts: list[tuple[str, Label]]) -> Cell:
    return Cell(verdict_rate(verdicts, "correct"), sum(x in UNSCORED for _, x in verdicts))


class RunView(NamedTuple):
    letter: str
    run: Run
    alert: overview.Alert | None
    faults: FaultList
    stale: Sequence[StaleDocument]
    heat: HeatMap | None
    inquiries: Inquiries
    remarks: list[tuple[str, str]]
    estimates: EstimateView | None
    rows: list[Fields]


def html_report(
    runs: Sequence[Run], contrasts: Sequence[Contrast], gate: GateView | None = None
) -> str:
    listing = Listing()
    views = [
        RunView(
            letter=letter,
            run=run,
            alert=overview.alert(run),
            faults=faults_of(run),
            stale=stale_documents(run),
            heat=heat_map(run.summary, run.outcomes()),
            inquiries=inquiries(run),
            remarks=[*overview.cautions(run.summary), *inquiry_remarks(run)],
            estimates=estimate_view(run),
            rows=listing.rows(listed(run, run.outcomes()), _changes(run, contrasts)),
        )
        for letter, run in zip(LETTERS, runs, strict=False)
    ]
    script = asset("page.js")
    page = environment().get_template("page.html")
    return page.render(
        gate=gate,
        views=views,
        contrasts=contrasts,
        choices=_choices(views),
        data={
            "dimensions": DIMENSIONS,
            "failed": [*sorted(FAILED), "estimate: flagged"],
            "cases": listing.cases,
            "proofs": listing.proofs,
            "contexts": listing.contexts,
            "runs": list(map(_data, views)),
        },
        style=style_sheet(),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _changes(run: Run, contrasts: Sequence[Contrast]) -> dict[str, list[str]]:
    """Every run gets every flip, so that the same cases stay listed when another run is chosen."""
    groups = {"unstable": run.summary.unstable}
    for contrast in contrasts:
        groups[f"{contrast.letter} worse than A"] = contrast.worse
        groups[f"{contrast.letter} better than A"] = contrast.better
    changes = defaultdict(list)
    for change, qids in groups.items():
        for qid in qids:
            changes[qid].append(change)
    return changes


def _data(view: RunView) -> Fields:
    return {
        "letter": view.letter,
        "repeats": view.run.summary.repeats,
        "explain": printable(command_line("factmorph", "explain", view.run.path)),
        "rows": view.rows,
    }


def _choices(views: Sequence[RunView]) -> dict[str, list[str]]:
    """The values that each filter offers: those that occur in any of the runs."""
    found: dict[str, list[str]] = defaultdict(list)
    found.update(slice_names([view.run for view in views]).items())
    for view in views:
        found["violation"] += view.run.summary.consistency.violation_rates
        estimates = view.run.summary.estimates
        found["estimate"] += (f"estimate: {call}" for call in CALLS if estimates)
        found["cause"] += view.inquiries.causes
        found["retrieval"] += (row["retrieval"] for row in view.rows if "retrieval" in row)
        found["support"] += (row["support"] for row in view.rows if "support" in row)
        found["reasons"] += view.inquiries.reasons
        found["change"] += (change for row in view.rows for change in row.get("changes", ()))
    return {name: list(dict.fromkeys(values)) for name, values in found.items()}


def _filter_json(values: dict[str, str | int]) -> str:
    """Spelt as the options of the filters are."""
    return json.dumps({name: printable(str(value)) for name, value in values.items()})


def asset(name: str) -> str:
    return files(_PACKAGE).joinpath(name).read_text(encoding="utf-8")


def style_sheet(*more: str) -> Markup:
    """The style of every page, with a class for each verdict, then the named assets."""
    tones = (f".{label} {{ --tone: var(--{x.colour}); }}\n" for label, x in VERDICTS.items())
    return Markup("".join([asset("page.css"), *tones, *map(asset, more)]))


def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(_PACKAGE, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters.update(
        percent=figures.percent,
        interval=figures.interval,
        rate_text=figures.rate_text,
        value_text=figures.value_text,
        difference_text=figures.difference_text,
        counted=figures.counted,
        thousands="{:,}".format,
        in_words=in_words,
        filter_json=_filter_json,
        json_text=lambda value: json.dumps(value, ensure_ascii=False),
    )
    templates.globals.update(
        overview=overview,
        CHANGES_NOTE=CHANGES_NOTE,
        VERDICTS=VERDICTS,
        UNSCORED=UNSCORED,
        UNSUPPORTED=UNSUPPORTED,
        RELATIONS=RELATIONS,
        SCORED=SCORED,
    )
    return templates
