"""Figures that come with a 95% interval."""

from factmorph.records.base import Record


class Rate(Record):
    """`count` of `total`, in so many `families`."""

    value: float
    low: float
    high: float
    count: int
    total: int
    families: int


class Difference(Record):
    """A rate after minus the same rate before, over the `cases` that both sides have."""

    before: float
    after: float
    value: float
    low: float
    high: float
    cases: int
    families: int


class Mean(Record):
    """The mean of `total` scores from 0 to 1, in so many `families`."""

    value: float
    low: float
    high: float
    total: int
    families: int
