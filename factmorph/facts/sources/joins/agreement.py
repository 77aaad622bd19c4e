"""Refusing two files or sheets that give one thing two different values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.sheets.grids import Table
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Column, Fact, SourceRecord
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount

Values = tuple[str, ...]
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")


class _Said(NamedTuple):
    place: str
    values: Values
    is_all: bool
    """A cell holds all of a thing's values. A fact table's text may be one of several."""


class Cells:
    """What the tables have said so far of each thing."""

    def __init__(self) -> None:
        self._said: dict[tuple[str, str], _Said] = {}

    def settle(
        self, table: Table, subjects: Sequence[str], relation: str, column: Sequence[Values]
    ) -> list[Values]:
        """The column in the words that an earlier table used, so that 18.00 is 18."""
        places = (f"{table.source}, {table.row_word} {row.number}" for row in table.rows)
        return [
            self._settled(subject, relation, _Said(place, values, True))
            for subject, place, values in zip(subjects, places, column, strict=True)
        ]

    def checking(self, records: Iterable[SourceRecord], path: Path) -> Iterator[SourceRecord]:
        """The same for a fact table, or a fact base, which may have been wide tables once."""
        columns, own = set(), defaultdict[tuple[str, str], list[Fact]](list)
        for record in records:
            if (
                type(record) is Fact
                and not record.end
                and not WIKIDATA_ID.fullmatch(record.subject)
            ):
                own[record[:2]].append(record)
                continue
            if type(record) is Column:
                columns.add(record.name)
            yield record
        for (subject, relation), facts in own.items():
            values = tuple(fact.object for fact in facts)
            is_all = relation in columns or all(
                read_amount(x) or _DATE.fullmatch(x) for x in values
            )
            if self._settled(subject, relation, _Said(str(path), values, is_all)) == values:
                yield from facts

    def _settled(self, subject: str, relation: str, new: _Said) -> Values:
        if {*new.values} <= {UNKNOWN}:
            return new.values
        old = self._said.setdefault((subject, spelling(relation)), new)
        if old is new or not (old.is_all or new.is_all):
            return new.values
        if _meanings(old.values) == _meanings(new.values):
            return old.values
        here, there = (clipped("|".join(each.values), 60) for each in (new, old))
        raise InvalidInput(
            f"{new.place}: the {relation} of {clipped(subject, 60)!r} is {here!r} here, and "
            f"{there!r} in {old.place}. Correct one, or leave one table out (--sheet chooses among "
            "sheets). If they mean different things, rename the row or the column."
        )


def _meanings(values: Values) -> set[object]:
    return {read_amount(value) or value.casefold() for value in values}
