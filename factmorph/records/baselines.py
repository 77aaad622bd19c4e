"""What a gate keeps of a run in order to compare later runs with it."""

from pydantic import Field

from factmorph.records.base import Record
from factmorph.records.diagnoses import Retrieval
from factmorph.records.runs import RunSettings
from factmorph.records.support import Support
from factmorph.records.verdicts import Label, ReaderSettings

BASELINE_FORMAT = 1


class BaselineCase(Record):
    verdicts: tuple[Label, ...] = Field(min_length=1)
    """One for each repeat."""
    steady: int | None = Field(default=None, ge=0)
    """How many times it gave that verdict, if it was asked again. 0 if it also gave another."""
    undecided: tuple[str, ...] | None = None
    """A digest of each undecided reply, by which a later gate knows that it has not changed."""
    refuted: bool | None = None
    """Whether a reply was `hallucinated` only for a remark, which other facts may not refute."""
    retrieval: Retrieval | None = None
    """Whether the model's contexts held the case's facts, if it reported any."""
    support: tuple[Support, ...] | None = None
    """Whether those contexts supported each reply. A keyless case is kept only for this."""
    question: str
    """For the reader of a diff. It may be cut short."""
    qid: str
    digest: str
    """Of the question and its right answers, because users may edit a case and keep its qid."""
    topic: str | None = None
    """Of the subject, relation and form of a case about one fact, to know it by a new value."""


class Baseline(Record):
    format: int = BASELINE_FORMAT
    settings: RunSettings
    reader: ReaderSettings
    checker: str | None = None
    """What checked the replies against their contexts. None if nothing did."""
    facts: str | None = None
    """The digest of the facts by which replies were refuted."""
    cases: tuple[BaselineCase, ...] = Field(min_length=1)

    @property
    def keyed_cases(self) -> list[BaselineCase]:
        return [case for case in self.cases if "keyless" not in case.verdicts]
