"""Accuracy for each pair of a category and a kind of reasoning."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from factmorph.records.rates import Rate
from factmorph.records.summaries import Summary
from factmorph.records.verdicts import SCORED
from factmorph.runs.folder import Outcome
from factmorph.stats import rate

ALL = ""
"""In place of a category or a kind, in the margins of the map."""


class Cell(NamedTuple):
    accuracy: Rate | None
    left_out: int


class HeatMap(NamedTuple):
    categories: list[str]
    kinds: list[str]
    cells: dict[tuple[str, str], Cell]
    """By category and kind. A pair without cases has no cell."""


def heat_map(summary: Summary, outcomes: Iterable[Outcome]) -> HeatMap | None:
    """None unless the suite has both categories and kinds of reasoning."""
    categories, kinds = (summary.slices.get(name) for name in ("category", "reasoning"))
    if not categories or not kinds:
        return None
    verdicts: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for case, result in (outcome for outcome in outcomes if outcome[0].answer):
        for category in {case.category, ALL}:
            for kind in {case.reasoning, ALL}:
                verdicts[category, kind].append((case.family, result.verdict))
    cells = {place: _cell(found) for place, found in verdicts.items()}
    return HeatMap([*categories, ALL], [*kinds, ALL], cells)


def _cell(verdicts: list[tuple[str, str]]) -> Cell:
    scored = [(family, verdict == "correct") for family, verdict in verdicts if verdict in SCORED]
    return Cell(rate(scored), len(verdicts) - len(scored))
