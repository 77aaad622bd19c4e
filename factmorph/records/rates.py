"""Figures that come with a 95% interval."""

from factmorph.records.base import Record


class Undecided(Record):
    """How many of a rate's total may or may not count, and the range that this leaves open."""

    count: int
    least: float
    most: float


class Rate(Record):
    """`count` of `total`, in so many `families`.

    If some are `undecided`, then `value` and `count` are those of the worse end of their range,
    and the interval reaches beyond both ends.
    """

    value: float
    low: float
    high: float
    count: int
    total: int
    families: int
    undecided: Undecided | None = None

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the most that it can be."""
        return (self.undecided.least, self.undecided.most) if self.undecided else (self.value,) * 2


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
