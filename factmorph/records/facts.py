"""Facts and entities. They are tuples because a fact base holds millions."""

import re
from typing import NamedTuple

WIKIDATA_ID = re.compile(r"[QPL][1-9]\d*")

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


class Redirect(NamedTuple):
    """Wikidata merged `old` into `new`. A fact base holds only the latter."""

    old: str
    new: str


class Column(NamedTuple):
    """A relation that was a column of a wide table, and so means nothing that a catalogue says."""

    name: str
    kind: str
    """What the table's rows are, such as "product"."""


SourceRecord = Fact | Entity | Redirect | Column


class FactBaseSummary(NamedTuple):
    """The size of a fact base."""

    facts: int
    entities: int
    relations: int
    unlabelled: int
    """Wikidata items that facts name but that have no label, so that no case can ask of them."""
    digest: str
