"""A measured figure beside its goal, for the table that `python -m perf` ends with."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, NoReturn

from factmorph.terminal import columns

FIGURES_FILE = "PERF_FIGURES"
"""The environment variable that names the file."""


class Figure(NamedTuple):
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        over = self.at_most is not None and self.value > self.at_most
        return over or (self.at_least is not None and self.value < self.at_least)

    def cells(self) -> tuple[str, ...]:
        bounds = {"at most": self.at_most, "at least": self.at_least}
        goal = ", ".join(f"{word} {x:,}" for word, x in bounds.items() if x is not None)
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        return self.name, value, goal, goal and ("MISSED" if self.missed else "met")


def table(figures: Iterable[Figure]) -> str:
    return columns([("", "measured", "goal", ""), *(x.cells() for x in figures)], align="lrll")


def conclude(*figures: Figure) -> NoReturn:
    """Print the figures, and exit with 1 if one misses its goal."""
    print(table(figures))
    if path := os.environ.get(FIGURES_FILE):
        Path(path).write_text(json.dumps(figures))
    sys.exit(any(figure.missed for figure in figures))
