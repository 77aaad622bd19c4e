"""A run's hunt.json: what a hunt near its failures found. No rate of the run counts it."""

from typing import Literal

from factmorph.records.base import Record

SpotKind = Literal["fact", "entity", "relation", "reasoning"]


class WeakSpot(Record):
    kind: SpotKind
    name: str
    families: int
    """How many of the hunt's families involve it."""
    failed: int
    """How many of those had a failure."""


class Hunt(Record):
    budget: int
    calls: int
    ran_dry: bool
    """No more fresh cases could be derived near the failures."""
    failures: int
    failed_families: int
    suite_calls: int
    suite_failures: int
    """These two are the run's own, to compare with."""
    undecided: int = 0
    suite_undecided: int = 0
    """Replies that may or may not be failures."""
    weak_spots: tuple[WeakSpot, ...] = ()
