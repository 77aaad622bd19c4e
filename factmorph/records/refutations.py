"""A user's facts as a suite carries them, and a statement that one of their cells refutes."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from pydantic import Field

from factmorph.records.base import Record, short_hash

SHEET_FORMAT = 1

ValueKind = Literal["amount", "date", "flag", "text"]


class SheetColumn(Record):
    """One attribute. Each cell holds all of its thing's values, or none if they are not known."""

    name: str
    value: ValueKind
    wordings: tuple[str, ...] = ()
    """What the user's wordings put between a thing and its value, such as "reports to"."""
    source: str = ""
    heading: str = ""
    row_word: str = "row"
    cells: tuple[tuple[str, ...], ...]
    rows: tuple[int, ...]
    """Where each cell stands in `source`, as the user's editor counts. 0 if that is not known."""


class SheetTable(Record):
    kind: str = ""
    """What the things are, such as "product"."""
    names: tuple[tuple[str, ...], ...]
    """Of each thing: its label, then its aliases."""
    columns: tuple[SheetColumn, ...]


class FactSheet(Record):
    """All that may refute a reply. A value that names a thing of another table links to it."""

    format: int = Field(default=SHEET_FORMAT, le=SHEET_FORMAT)
    tables: tuple[SheetTable, ...]

    @cached_property
    def digest(self) -> str:
        """Of what decides verdicts, so moving a row or renaming the file does not change it."""
        return short_hash(
            *(
                (
                    each.kind,
                    each.names,
                    [(x.name, x.value, x.wordings, x.cells) for x in each.columns],
                )
                for each in self.tables
            )
        )

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, FactSheet) and self.tables == other.tables)


def merged(sheets: Iterable[FactSheet | None]) -> FactSheet | None:
    """The facts of suites that were put end to end."""
    distinct = list({sheet.digest: sheet for sheet in sheets if sheet}.values())
    if len(distinct) < 2:
        return next(iter(distinct), None)
    return FactSheet(tables=tuple(table for sheet in distinct for table in sheet.tables))


class Cell(Record):
    subject: str
    relation: str
    value: str
    source: str | None = None
    row: int | None = None
    column: str | None = None
    place: str = ""
    """The last three in words, such as "products.csv, row 12, column unitPrice"."""

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.subject, self.relation, self.value

    def __str__(self) -> str:
        fact = " / ".join(self.triple)
        return f"{fact} ({self.place})" if self.place else fact


class Refutation(Record):
    """A statement that gives one of the user's things another value than the facts do."""

    start: int
    end: int
    """Where the statement stands in the text, in characters."""
    text: str
    said: str
    """The value that it gives."""
    cell: Cell

    def within(self, whole: str) -> "Refutation":
        """With its place in a longer text, such as a reply with its thinking."""
        if whole[self.start : self.end] == self.text:
            return self
        start = max(whole.rfind(self.text), 0)
        return self.model_copy(update={"start": start, "end": start + len(self.text)})

    @property
    def reason(self) -> str:
        return f"The facts have {self.cell}."


class StaleDocument(Record):
    """A retrieved page that holds another value than the facts."""

    document: str
    """Its source, or else its title, or else its first words."""
    quote: str
    said: str
    cell: Cell
    replies: int = 1
    """How many replies it was retrieved for."""

    def __str__(self) -> str:
        cell, place = self.cell, f" ({self.cell.place})" if self.cell.place else ""
        return (
            f"{self.document} has {self.said} for {cell.subject} / {cell.relation}, and the facts "
            f"have {cell.value}{place}"
        )
