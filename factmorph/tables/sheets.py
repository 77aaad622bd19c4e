"""A sheet as lines of text, before anything is known of its shape."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

HIDDEN = "Left out what is hidden or filtered away"
LEFT_OUT = "?"
"""In place of a cell that has a value which cannot be read. It is unknown, not empty."""


class Stored(str):
    """A number that Excel or JSON stores as one, so its point is a decimal point."""


class InFull(Stored):
    """One that its format shows in thousands or millions. A heading's scale is not added."""


class Line(NamedTuple):
    number: int
    cells: tuple[str, ...]
    follows_gap: bool = False
    """An empty line stands above it."""
    section: str = ""


@dataclass
class Notes:
    """What was left out or read in a special way, with the places of each."""

    places: dict[tuple[str, str], dict[int, None]] = field(default_factory=dict)

    def add(self, what: str, place: int | None = None, counted: str = "row") -> None:
        places = self.places.setdefault((what, counted), {})
        if place is not None:
            places[place] = None

    def sentences(self) -> tuple[str, ...]:
        return tuple(
            f"{what} ({counted}{'s' * (len(places) > 1)} {_ranges(places)})."
            if places
            else f"{what}."
            for (what, counted), places in self.places.items()
        )


class Sheet(NamedTuple):
    source: str
    lines: Iterable[Line]
    notes: Notes
    """Complete once the lines have been read."""
    separator: str = ""


def lines_of(records: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Line]:
    follows_gap = False
    for number, cells in records:
        is_filled = bool("".join(cells).strip())
        if is_filled:
            yield Line(number, tuple(cells), follows_gap)
        follows_gap = not is_filled


def _ranges(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    listed = [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans[:8]]
    rest = sum(map(len, spans[8:]))
    return ", ".join(listed) + (f" and {rest:,} more" if rest else "")
