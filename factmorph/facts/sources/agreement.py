"""Refusing two tables that give one thing two different values."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.grids import Table
from factmorph.records.facts import UNKNOWN, Column, Fact, SourceRecord
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

Values = tuple[str, ...]


class _Said(NamedTuple):
    source: str
    place: str
    values: Values


class Cells:
    """What the wide tables have said so far. A cell holds all of a thing's values."""

    def __init__(self) -> None:
        self._said: dict[tuple[str, str], _Said] = {}

    def settle(
        self, table: Table, subjects: Sequence[str], relation: str, column: Sequence[Values]
    ) -> list[Values]:
        """The column, less what another table has said in other words, as 18.00 is 18."""
        settled, name = [], spelling(relation)
        for row, subject, values in zip(table.rows, subjects, column, strict=True):
            if values and UNKNOWN not in values:
                new = _Said(table.source, f", {table.row_word} {row.number}", values)
                old = self._said.setdefault((subject, name), new)
                if old.source != new.source and _meanings(old.values) != _meanings(values):
                    raise _disagreement(subject, relation, old, new)
                values = values if old.source == new.source else old.values
            settled.append(values)
        return settled

    def checking(self, records: Iterable[SourceRecord], path: Path) -> Iterator[SourceRecord]:
        """The records of a fact table or a fact base, which may have been wide tables once."""
        columns, own = set(), dict[tuple[str, str], Values]()
        for record in records:
            if type(record) is Column:
                columns.add(record.name)
            elif type(record) is Fact and (self._said or columns) and record.object != UNKNOWN:
                cell = record.subject, spelling(record.relation)
                old, new = self._said.get(cell), _Said(str(path), "", (record.object,))
                if old and not record.end and not _meanings(new.values) <= _meanings(old.values):
                    raise _disagreement(record.subject, record.relation, old, new)
                if record.relation in columns:
                    own[cell] = own.get(cell, ()) + new.values
            yield record
        self._said = {cell: _Said(str(path), "", x) for cell, x in own.items()} | self._said


def _meanings(values: Values) -> set[object]:
    return {read_amount(value) or value.casefold() for value in values}


def _disagreement(subject: str, relation: str, old: _Said, new: _Said) -> InvalidInput:
    here, there = (clipped("|".join(each.values), 60) for each in (new, old))
    return InvalidInput(
        f"{new.source}{new.place}: the {relation} of {clipped(subject, 60)!r} is {here!r} here, "
        f"and {there!r} in {old.source}{old.place}. Correct one, or leave one table out (--sheet "
        "chooses among sheets). If they mean different things, rename the row or the column."
    )
