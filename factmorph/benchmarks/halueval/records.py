"""What HaluEval's tools report."""

from pathlib import Path

from factmorph.records.base import Record
from factmorph.records.evaluations import Estimate, Point
from factmorph.records.rates import Rate

HALUEVAL_FORMAT = 1


class Samples(Record):
    """A file of right and hallucinated texts that was generated or filtered."""

    path: Path
    rows: int
    left_out: dict[str, int]
    """The rows that are not in the file, by reason."""
    length_auroc: Estimate | None
    """How well length alone gives the hallucinated texts away. 0.5 is not at all."""
    picked_first: Rate | None = None
    """How often the filter chose the candidate that it was shown first."""


class Recognition(Record):
    """How well a model tells hallucinated texts from right ones."""

    format: int = HALUEVAL_FORMAT
    task: str
    data: str
    model: str
    seed: int
    with_knowledge: bool
    total: int
    """The texts shown, one for each row."""
    hallucinated: int
    outcomes: dict[str, int]
    """Counts of correct, wrong, abstained, unreadable, truncated, blocked and error."""
    scored: int
    """The texts that every rate rests on: all but the truncated, blocked and error ones."""
    accuracy: float | None
    rates: dict[str, Rate | None]
    """accuracy, recall, false_alarms, precision, majority_baseline and length_baseline."""
    length_auroc: Estimate | None
    unfinished: str | None = None
    """Why calls are missing. The figures then cover only the others."""
    results: str | None = None
    """The file of judgements, which is written once no call is missing."""
    notes: tuple[str, ...] = ()


class Topic(Record):
    terms: dict[str, float]
    """The likeliest terms with their probabilities."""
    texts: int
    """How many texts have it as their main topic."""
    example: str
    place: Point
    """On a map where topics with like terms lie close."""
    failure_rate: Rate | None = None
    """Among its texts that could fail."""


class Topics(Record):
    format: int = HALUEVAL_FORMAT
    task: str
    source: str
    category: str
    failure: str
    """What failing means in this file, in a word: "missed" or "hallucinated"."""
    texts: int
    without_terms: int
    """The texts that hold no term of the vocabulary, and so belong to no topic."""
    vocabulary: int
    min_texts: int
    failure_rate: Rate | None
    topics: tuple[Topic, ...]
    """Largest first."""
