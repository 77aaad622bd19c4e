"""Trying a sheet on the documents that it was drawn from, which it must not refute."""

from collections.abc import Iterable

from factmorph.oracles.refutation import refute
from factmorph.records.refutations import FactSheet, SheetTable
from factmorph.retrieval.protocol import Passage
from factmorph.text.words import lower_words


def without_false_alarms(
    sheet: FactSheet, passages: Iterable[Passage], pages: set[str]
) -> FactSheet | None:
    """Less each table of the `pages` by which one of their own passages would be stale.

    Either the documents say more than the table, or its names are too like other words.
    """
    own = [table for table in sheet.tables if _source(table) in pages]
    words = {word for table in own for names in table.names for word in lower_words(names[0])}
    named = (x for x in passages if not words.isdisjoint(lower_words(f"{x.title} {x.text}")))
    tried, kept = list(named) if own else [], own
    # With one table gone, a number that it explained may be laid to another.
    while kept and (failed := _refuting(FactSheet(tables=tuple(kept)), tried)):
        kept = [x for x in kept if failed.isdisjoint((_source(x), names[0]) for names in x.names)]
    tables = (*(table for table in sheet.tables if _source(table) not in pages), *kept)
    return FactSheet(tables=tables) if tables else None


def _refuting(sheet: FactSheet, passages: Iterable[Passage]) -> set[tuple[str | None, str]]:
    found = (each for passage in passages for each in refute(passage.text, sheet, passage.title))
    return {(each.cell.source, each.cell.subject) for each in found}


def _source(table: SheetTable) -> str:
    return next((column.source for column in table.columns), "")
