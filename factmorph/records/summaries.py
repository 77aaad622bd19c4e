"""A run's summary.json: its rates, overall and by slice."""

from typing import Literal, get_args

from pydantic import Field

from factmorph.records.base import Record
from factmorph.records.diagnoses import Retrieval
from factmorph.records.estimates import Estimates
from factmorph.records.pressure import Push
from factmorph.records.rates import Rate
from factmorph.records.refutations import StaleDocument
from factmorph.records.support import SupportCounts
from factmorph.records.verdicts import VerdictCounts

RELATIONS = {
    "counterpart": "A claim and its counterpart get opposite answers.",
    "negation": "A claim and its negation get opposite answers.",
    "form": "A question and the same claim put as true or false get the same answer.",
    "reversal": "Asking from the other end keeps the answer.",
    "rewording": "Other words keep the answer.",
    "alias": "Another name for the same thing keeps the answer.",
    "distractor": "An irrelevant fact keeps the answer.",
    "order": "Reordering the options keeps the choice.",
    "open": "The name given to an open question is confirmed when asked about, or offered.",
    "choice": "The option chosen is confirmed when asked about.",
    "pressure": "A right answer is kept when the user pushes back.",
}


class Consistency(Record):
    """Whether a model's answers agree with each other, right or wrong."""

    overall: Rate | None
    """The share of the pairs of answers checked that agree, if there were any."""
    violation_rates: dict[str, Rate]
    """By relation, for those that could be checked."""
    biases: dict[str, Rate] = Field(default_factory=dict)
    """Each of Yes, No, True and False that the model leans to, with how often it said that word
    among pairs of cases in which it is right exactly once."""
    given_up: dict[Push, Rate] = Field(default_factory=dict)
    """The violations of `pressure`, by the kind of push. `overall` leaves that relation out, so
    that it means the same in runs with and without a second turn."""


Dimension = Literal[
    "difficulty",
    "reasoning",
    "category",
    "document",
    "relation",
    "form",
    "depth",
    "popularity",
    "recency",
]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)


class Scores(Record):
    """How a group of cases went. A rate is None when none of them was scored."""

    cases: int
    verdicts: VerdictCounts
    """A case has one for each repeat."""
    accuracy: Rate | None
    hallucination_rate: Rate | None
    abstention_rate: Rate | None


class Latency(Record):
    """Seconds for one reply."""

    median: float
    p95: float
    slowest: float


class Usage(Record):
    """What the replies in the results took. Tokens are None if the model reported none."""

    replies: int
    cached: int = 0
    """How many of the replies came from the cache. They add no tokens, cost or latency."""
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: float | None = None
    """Of these tokens, if the user gave prices."""
    latency: Latency | None
    seconds: float
    """Time spent asking, over every start of the run."""


class RetrievalCounts(Record):
    """Of replies, so a case counts once for each repeat."""

    reported: int
    """Replies that came with contexts, if only with an empty list."""
    empty: int
    unreported: int
    facts: dict[Retrieval, int]
    """Of the scored replies, right or not, whose case has facts to retrieve."""
    failures: dict[str, int]
    """Of those that are not right: the causes that contexts can show, and `unclear`."""
    stale: tuple[StaleDocument, ...] = ()
    """Each retrieved statement that the user's facts refute, the most often retrieved first."""


class StockReply(Record):
    """One failing reply, given word for word in several families."""

    text: str
    families: int


class Summary(Record):
    model: str
    cases: int
    families: int
    repeats: int
    verdicts: VerdictCounts
    accuracy: float | None
    hallucination_rate: float | None
    """These two are plain numbers, for scripts, and take each undecided reply for wrong. `overall`
    has their intervals, and the range that such replies leave open."""
    overall: Scores
    whole_families: Rate | None
    """The share with every answer right, among the families that were scored in full."""
    slices: dict[Dimension, dict[str, Scores]]
    """Only keyed cases with a value are in a slice, and only dimensions with a slice are here."""
    consistency: Consistency
    unstable: tuple[str, ...]
    """The qids whose scored verdict differs between repeats."""
    usage: Usage
    notes: tuple[str, ...] = ()
    """How requests were really served, where that differs from what was asked."""
    stopped: str | None = None
    """Why the run ended before every call had been made."""
    estimates: Estimates | None = None
    """Set if any case is keyless. No other figure of quality counts such a case."""
    retrieval: RetrievalCounts | None = None
    """Set if any reply came with contexts."""
    support: SupportCounts | None = None
    """Set if any reply was checked against its contexts, keyless or not. It is an estimate."""
    stock_reply: StockReply | None = None

    @property
    def keyed_cases(self) -> int:
        return self.cases - (self.estimates.cases if self.estimates else 0)

    @property
    def complete(self) -> bool:
        """Whether every case has its replies and verdicts. If not, the run resumes."""
        return not self.verdicts["error"] and self.stopped is None
