"""Turning a table that has a column for each thing, as a comparison of plans has."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmorph.facts.catalogue.lexicon import PLANS
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.column_units import split_measure
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.sheets.unit_columns import with_measure
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.column_roles import key_of
from factmorph.facts.sources.wide.ticks import is_mark
from factmorph.text.amounts import read_amount

_ROWS_READ = 200


def lies_on_its_side(table: Table) -> bool:
    table = _labels_and_things(table)
    corner, *headings = map(key_of, table.headings)
    labels = [key_of(row.cells[0]) for row in table.rows[:_ROWS_READ] if any(row.cells[1:])]
    if _are_months(table.headings):
        return not _are_months(table.column(0)) and corner in ("", "month")
    is_numbered = any(not re.search(r"[^\W\d]", text) for text in (*labels, *headings))
    if len(headings) < 2 or is_numbered or any(map(_is_an_attribute, headings)):
        return False
    attributes = sum(map(_is_an_attribute, labels))
    if 2 * sum(map(_is_a_plan, headings)) > len(headings) and not any(map(_is_a_plan, labels)):
        # Products may have a price under each plan.
        cells = [cell for row in table.rows[:_ROWS_READ] for cell in row.cells[1:]]
        prices = sum(amount.is_price for amount in filter(None, map(read_amount, cells)))
        return bool(attributes) or 3 * prices < 2 * len(cells)
    if corner in vocabulary.CORNERS:
        return bool(attributes) or _has_even_rows(table) or _is_all_marks(table)
    is_open = not corner or corner in vocabulary.THINGS | vocabulary.NAMES
    return _has_even_rows(table) or (is_open and attributes > max(1, len(labels) / 3))


def turned(table: Table) -> Table:
    table = _labels_and_things(table)
    corner, *names = table.headings
    is_plans = 2 * sum(_is_a_plan(key_of(name)) for name in names) > len(names)
    if _are_months(names):
        corner = "Month"
    elif key_of(corner) not in vocabulary.THINGS:
        corner = "Plan" if is_plans else "Name"
    rows = (_as_a_row(table, at) for at, name in enumerate(names, 1) if name)
    labels = table.column(0)
    # Two sections may each have a row called "Limit".
    shared = {label for at, label in enumerate(labels) if label in labels[:at]}
    headings = (
        f"{row.section} {row.cells[0]}".strip() if row.cells[0] in shared else row.cells[0]
        for row in table.rows
    )
    return replace(table, headings=(corner, *headings), rows=tuple(rows), row_word="column")


def _as_a_row(table: Table, at: int) -> TableRow:
    """The scale in the column's heading goes into its numbers, since a row's name gives none."""
    name, measure = split_measure(table.headings[at])
    if not measure.scale:
        return TableRow(at + 1, (table.headings[at], *table.column(at)))
    return TableRow(at + 1, (name, *(with_measure(x, measure) for x in table.column(at))))


def _labels_and_things(table: Table) -> Table:
    """With the column of labels in front, and without remarks, which are no thing."""
    keys = list(map(key_of, table.headings))
    is_misplaced = _is_a_plan(keys[0])
    first = next(
        (at for at, key in enumerate(keys) if is_misplaced and key in vocabulary.CORNERS), 0
    )
    remarks = [at for at, key in enumerate(keys) if key in vocabulary.NOTES and at != first]
    if not first and not remarks:
        return table
    kept = [first, *(at for at in range(len(keys)) if at != first and at not in remarks)]
    notes = (f"The column {table.headings[at]!r} is left out." for at in remarks)
    return replace(
        table,
        headings=tuple(table.headings[at] for at in kept),
        rows=tuple(row._replace(cells=tuple(row.cells[at] for at in kept)) for row in table.rows),
        notes=(*table.notes, *notes),
    )


def _are_months(texts: Sequence[str]) -> bool:
    return 2 * sum(key_of(text) in vocabulary.MONTHS for text in texts) > len(texts)


def _is_a_plan(key: str) -> bool:
    return key.removesuffix(" plan") in PLANS


def _is_an_attribute(key: str) -> bool:
    return not vocabulary.ATTRIBUTES.isdisjoint(re.findall(r"\w+", key))


def _is_all_marks(table: Table) -> bool:
    return all(is_mark(x) for row in table.rows for x in row.cells[1:] if parts_of(x))


def _has_even_rows(table: Table) -> bool:
    """Most rows have one kind of value, but not all the same: a price, then a size, then a tick."""
    rows = [{_kind(x) for x in row.cells[1:] if parts_of(x)} for row in table.rows[:_ROWS_READ]]
    even = [min(kinds) for kinds in rows if len(kinds) == 1]
    return len(set(even) - {"text"}) > 1 and 3 * len(even) > 2 * len(rows)


def _kind(cell: str) -> str:
    amount = read_amount(cell)
    return amount.scale[0] if amount else "flag" if is_mark(cell) else "text"
