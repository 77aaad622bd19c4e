"""What a comparison of models found. `compare --json` prints a `Ranking`."""

from factmorph.records.base import Record
from factmorph.records.rates import Difference, Rate


class Entrant(Record):
    letter: str
    """A for the first model named, B for the second, and so on. It tells apart equal specs."""
    model: str
    run: str | None = None
    """The run folder, if it was kept."""


class Standing(Entrant):
    rank: int
    """One more than the number of models that are better by more than noise."""
    accuracy: Rate
    hallucination_rate: Rate
    replies_per_second: float | None
    """None if any reply came from the cache."""
    median_seconds: float | None


class Unranked(Entrant):
    why: str


class HeadToHead(Record):
    """The model with the higher accuracy minus the other, case by case."""

    ahead: str
    behind: str
    accuracy: Difference
    hallucination_rate: Difference
    p_value: float
    """For accuracy: two-sided, and adjusted for every other pair."""
    tied: bool
    undecided: bool = False
    """Whether a tie could be a win for either, if the undecided replies were settled. The figures
    above take those replies at their worst for the model that is ahead."""


class Ranking(Record):
    format: int = 1
    alpha: float
    cases: int
    """How many cases every ranked model has scored. All rates are over these."""
    families: int
    left_out: int
    """How many cases some ranked model left truncated or blocked."""
    standings: tuple[Standing, ...]
    """By accuracy, best first."""
    pairs: tuple[HeadToHead, ...]
    unranked: tuple[Unranked, ...]
    """Models whose run is broken, and so says nothing about them."""
