"""Facts and entities, which are tuples because a fact base holds millions, and checks of them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from factmorph.records.base import Record
from factmorph.records.cases import Quotation, Triple
from factmorph.records.drafting import DraftedFact

WIKIDATA_ID = re.compile(r"[QPL][1-9]\d*")
_DEFINITION = re.compile(r"(?P<name>.{1,400}?) (?:is|was|are|were) (?:an?|the) (?P<kind>.+)\.")
_YEARS = re.compile(r"\([^()]*\d{3}[^()]*\)")

UNKNOWN = "?"
"""As an object: a further value exists. As a start or end: it happened, at no known time."""


class Fact(NamedTuple):
    """One statement. Cells hold ids or plain labels; `start` and `end` are dates, "?" or ""."""

    subject: str
    relation: str
    object: str
    start: str = ""
    end: str = ""


class Entity(NamedTuple):
    id: str
    label: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    phrase: str = ""
    """The name inside a sentence, where the label alone will not do: "the lion"."""
    sitelinks: int | None = None
    revision: int | None = None

    @property
    def gist(self) -> str:
        """The description as Wikidata words one: "Welsh poet", for "Ann Lee is a Welsh poet."."""
        return _defined_as(self.description) if self.description[-1:] == "." else self.description


@lru_cache(maxsize=1 << 16)
def _defined_as(sentence: str) -> str:
    if not (found := _DEFINITION.fullmatch(sentence)):
        return sentence
    years = _YEARS.search(found["name"])
    return f"{found['kind']} {years[0]}" if years else found["kind"]


class Redirect(NamedTuple):
    """Wikidata merged `old` into `new`. A fact base holds only the latter."""

    old: str
    new: str


class Column(NamedTuple):
    """A relation that was a column of a wide table, and so means nothing that a catalogue says."""

    name: str
    kind: str
    """What the table's rows are, such as "product"."""


class Link(NamedTuple):
    """A column whose values are the rows of a table, so that a question can lead through it."""

    name: str
    onward: list[str]
    """The columns of the rows that it leads to."""


class TableAccount(NamedTuple):
    """How a wide table was read. Columns go by their headings as written."""

    source: str
    headings: tuple[str, ...]
    layout: str
    """Empty for a plain table with a row for each thing."""
    rows: int
    example: str
    """What a question calls the first row."""
    named_by: tuple[str, ...]
    told_apart_by: tuple[str, ...]
    """The columns that are added to the names of rows that would share one."""
    asked: tuple[str, ...]
    yes_or_no: tuple[str, ...]
    left_out: dict[str, tuple[str, ...]]
    """Columns, by the reason."""
    notes: tuple[str, ...] = ()


class Origin(NamedTuple):
    """Where the facts of one relation stand in one of the user's files."""

    relation: str
    source: str
    heading: str
    """Empty for a fact table, which has no column for each relation."""
    row_word: str
    rows: dict[str, int]
    """By subject, as the user's editor counts."""
    unasked: dict[str, str] | None = None
    """The cells of a column that gives no facts, but that a reply may still misquote."""


class Quoted(NamedTuple):
    """Where a fact stands in a document. Its first three fields are those of the `Fact`."""

    subject: str
    relation: str
    object: str
    quotation: Quotation


class Scoped(NamedTuple):
    """A column or a label of a document. It means something only under its headings."""

    relation: str
    name: str
    scope: str
    """The headings, as each question ends with them."""
    can_refute: bool


class Page(NamedTuple):
    """A document that was read, whether or not it gave facts."""

    name: str
    notes: Sequence[str]
    """What was left out of it, and why."""


SourceRecord = (
    Fact
    | Entity
    | Redirect
    | Column
    | Link
    | TableAccount
    | Origin
    | Quoted
    | Scoped
    | Page
    | DraftedFact
)


class FactBaseSummary(NamedTuple):
    """The size of a fact base."""

    facts: int
    entities: int
    relations: int
    unlabelled: int
    """Wikidata items that facts name but that have no label, so that no case can ask of them."""
    digest: str


class Conflict(Record):
    problem: str
    facts: tuple[Triple, ...]
    labelled: tuple[Triple, ...]


class RelationUse(Record):
    id: str
    name: str
    facts: int
    """Those that may support a case. A derived relation has none of its own."""
    left_out: dict[str, int]
    reasoning: tuple[str, ...]
    """The kinds for which a trial found a case."""


class Uncatalogued(Record):
    id: str
    name: str
    facts: int


class FactCheck(Record):
    """What `facts check` finds in a fact base."""

    contradictions: tuple[Conflict, ...]
    relations: tuple[RelationUse, ...]
    uncatalogued: tuple[Uncatalogued, ...]
    unknown_classes: tuple[str, ...]
