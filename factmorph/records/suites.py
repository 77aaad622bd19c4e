"""A generated suite, and what checking one found."""

from collections import Counter
from typing import NamedTuple

from pydantic import Field

from factmorph.records.base import Record, SparseRecord
from factmorph.records.cases import SUITE_FORMAT, Case
from factmorph.records.facts import TableAccount


class DryStratum(Record):
    """A relation that gave all it had, in one kind of reasoning and one category."""

    reasoning: str
    category: str
    relation: str
    families: int


class FamilyChange(Record):
    """A family that no longer holds, shown by a case of it, and the one in its place, if any."""

    family: str
    question: str
    answer: str
    problem: str
    new_family: str | None = None
    new_question: str | None = None
    new_answer: str | None = None


class Changes(Record):
    """What an update did to a suite."""

    kept_families: int
    kept_cases: int
    stale_distractors: tuple[str, ...] = ()
    """The qids dropped from kept families, as the sentence in front of them is now false."""
    stale: tuple[FamilyChange, ...]
    added: dict[str, str]
    """The first question of each family that replaces none, by its id."""
    retired: tuple[str, ...] = ()
    """The qids that this update and earlier ones removed, and that are not back in the suite."""


class ColumnCoverage(Record):
    """How much of one column, or of one relation of a fact table, is asked directly."""

    name: str
    asked: int
    unasked: dict[str, int]
    """The number of cells for each reason."""

    @property
    def cells(self) -> int:
        return self.asked + sum(self.unasked.values())


class PageCoverage(ColumnCoverage):
    """How many of one document's facts are asked directly."""

    notes: tuple[str, ...] = ()
    """What was left out of it, and why."""


class Coverage(SparseRecord):
    """How much of a user's tables and documents a suite asks directly."""

    left_out_if_empty = ("pages",)

    columns: tuple[ColumnCoverage, ...]
    pages: tuple[PageCoverage, ...] = ()

    @property
    def asked(self) -> int:
        return sum(part.asked for part in (*self.columns, *self.pages))

    @property
    def cells(self) -> int:
        return sum(part.cells for part in (*self.columns, *self.pages))


class Provenance(Record):
    """The sidecar of a suite file: what it takes to generate the same bytes again."""

    format: int = SUITE_FORMAT
    version: str
    seed: int
    facts_digest: str
    sheet_digest: str | None = None
    """Of the copy of the user's facts that lies beside the suite. Empty if none can refute."""
    options: dict[str, object]
    dry: tuple[DryStratum, ...] = ()
    rewrites_kept: int = 0
    rewrites_dropped: dict[str, int] = Field(default_factory=dict)
    coverage: Coverage | None = None
    changes: Changes | None = None


class GeneratedSuite(NamedTuple):
    cases: list[Case]
    provenance: Provenance
    notes: list[str]
    """What the user should know, such as which strata ran dry."""
    tables: tuple[TableAccount, ...] = ()

    @property
    def coverage(self) -> Coverage | None:
        """None for the starter facts and Wikidata, which are sampled."""
        return self.provenance.coverage

    def families_by(self, field: str) -> Counter[str]:
        """The number of families of each `reasoning` kind, `category` or other field.

        A family counts under its first case.
        """
        return Counter(
            {case.family: getattr(case, field) for case in reversed(self.cases)}.values()
        )


class Flaw(NamedTuple):
    qid: str
    question: str
    problem: str


class Verification(NamedTuple):
    checked: int
    unproved: int
    """Cases that carry no claim and no proof, such as a user's own."""
    flaws: list[Flaw]

    @property
    def passed(self) -> bool:
        return not self.flaws


class Paraphrases(NamedTuple):
    kept: list[str]
    dropped: Counter[str]
    """The number of lines dropped for each reason."""
