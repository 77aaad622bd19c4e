"""Cells that do not fit their column, and so would give a false key."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from factmorph.facts.catalogue.heading_words import is_plural
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.sheets.cell_kinds import FIGURE, FLAG, PERIOD, TEXT, kind_of
from factmorph.facts.sources.sheets.column_units import split_measure
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.sheets.headings import in_words, read_heading
from factmorph.facts.sources.sheets.line_breaks import Broken, as_values, of_lines, sizes_of_lists
from factmorph.facts.sources.sheets.sheet_words import WORDS
from factmorph.tables.sheets import LEFT_OUT, Notes

_SAMPLE = 200
_DOUBTED = re.compile(r"\d(?:st|nd|rd|th)? ?\?$|\(\?\)")
_ASIDE = re.compile(r"\([^()]+\)")
_NO_VALUE = re.compile(
    r"(?i).*\w ?:|(?:her|him|it)self|themselves|(?:see|as) (?:above|below|notes?)|.*\d ?~"
)
"""A label or half a range with nothing after it, or words that point outside the cell."""
_LINK_TEXT = re.compile(
    r"(?i:(?:(?:more|see|view|full) )?details|(?:read|learn|see) more|more info(?:rmation)?"
    r"|click here|box ?score)"
)
_LINK_LINE = re.compile(rf"{_LINK_TEXT.pattern}|(?i:edit|recap)")
"""Alone in a cell, "Edit" may be a value."""
# On the value's own line it takes a mark, or a code before it: "Bank details" is a value.
_LAST_LINK = re.compile(
    rf"(?<=\S)(?: [(\[](?:{_LINK_LINE.pattern})[)\]]|(?:[,.]| [-–—·]) {_LINK_TEXT.pattern})$"
    r"|(?<=[\d)]) details$"
)
_TWO_HEADINGS = re.compile(r".*\w \([^()]{2,}\)")
_TWO_NUMBERS = re.compile(r"\d[\d.,]*,? ?\(\d[\d.,]*\)")
_NEVER_ZERO = re.compile(
    r"(?:.+ )?(?:height|width|diameter|thickness|weight|mass|density)|length|area|year|rank"
)
_ZERO = re.compile(r"0+(?:[.,]0+)?(?: ?[^\d.,/][^1-9]*)?")
_COORDINATES = re.compile(r"(?<=[^\W\d][^°]) \d{1,2}°[\d′″.]*[NS] \d{1,3}°[\d′″.]*[EW].*")


def without_link_text(table: Table) -> Table:
    """A link that was saved as text leaves its label behind the value: "Slalom details"."""

    def bare(cell: str) -> str:
        if isinstance(cell, Broken) and _LINK_LINE.fullmatch(cell.lines[-1]):
            return of_lines(cell.lines[:-1])
        return _LAST_LINK.sub("", cell) if _LAST_LINK.search(cell) else cell

    return replace(
        table, rows=tuple(x._replace(cells=tuple(map(bare, x.cells))) for x in table.rows)
    )


def without_misfits(table: Table, naming: Sequence[int]) -> Table:
    """Each gives way to a placeholder. A row goes whole if its name is part of a remark."""
    notes, kinds = Notes(), [_usual_kind(table, at) for at in range(len(table.headings))]
    names = (read_heading(heading).name.lower() for heading in table.headings)
    rows, never_zero = [], [bool(_NEVER_ZERO.fullmatch(name)) for name in names]
    double = {at for at in range(len(kinds)) if _has_two_numbers(table, at)}
    for row, cells in zip(table.rows, _with_lists(table, naming), strict=True):
        remark = set(_remarks(row.cells, kinds))
        if remark.intersection(naming):
            notes.add("Left out rows that hold a remark in place of a name", row.number)
            continue
        others = [at for at in range(len(cells)) if at not in naming]
        for at in others:
            is_void = (
                at in double
                or _NO_VALUE.fullmatch(cells[at])
                or _LINK_TEXT.fullmatch(cells[at])
                or (never_zero[at] and _ZERO.fullmatch(cells[at]))
            )
            if is_void or at in remark or _is_set_aside(row, at, table.rows):
                cells[at] = LEFT_OUT
            if cells[at] == LEFT_OUT != row.cells[at]:
                notes.add("Left out cells that do not fit their column", row.number)
            elif cells[at][1:].endswith(",") or "°" in cells[at]:
                cells[at] = _COORDINATES.sub("", cells[at]).rstrip(",*")
        rows.append(row._replace(cells=tuple(cells)))
    return (
        replace(table, rows=tuple(rows), notes=(*table.notes, *notes.sentences()))
        if rows
        else table
    )


def _has_two_numbers(table: Table, at: int) -> bool:
    """Under "Wins (majors)", "5 (2)" answers two questions, and a "5" beside it either."""
    name = split_measure(table.headings[at])[0]
    return bool(_TWO_HEADINGS.fullmatch(name)) and any(
        map(_TWO_NUMBERS.fullmatch, table.column(at))
    )


def _usual_kind(table: Table, at: int) -> str:
    cells = (row.cells[at] for row in table.rows[:_SAMPLE])
    kinds = Counter(kind_of(cell) for cell in cells if cell.lower() not in WORDS["stand_ins"])
    return max(filter(None, kinds), key=lambda kind: (kinds[kind], kind != TEXT), default="")


def _with_lists(table: Table, naming: Sequence[int]) -> Iterator[list[str]]:
    columns, sizes = [], [sizes_of_lists(row.cells) for row in table.rows]
    for at, heading in enumerate(table.headings):
        column = table.column(at)
        if at not in naming and any(isinstance(cell, Broken) for cell in column):
            is_a_list = "(s)" in heading or is_plural(in_words(heading))
            column = as_values(column, is_plural=is_a_list, sizes=sizes)
        columns.append(column)
    return map(list, zip(*columns, strict=True))


def _remarks(cells: Sequence[str], kinds: Sequence[str]) -> Iterator[int]:
    """A "Did not take part" that is merged across columns is no venue, and no score.

    A plan may well be "Not included" under both seats and storage, so it takes a column of
    another kind, or a word that says that the thing did not happen.
    """
    for text, run in groupby(range(len(cells)), key=cells.__getitem__):
        columns, words = list(run), text.lower()
        covered = {kinds[at] for at in columns} - {"", FLAG}
        if covered.isdisjoint((FIGURE, PERIOD)) or not text[:1].isalpha():
            continue
        is_merged = len(columns) > 2 and len(covered) > 1 and words not in WORDS["stand_ins"]
        if words in WORDS["non_events"] or (
            is_merged and words not in FLAGS and kind_of(text) == TEXT
        ):
            yield from columns


def _is_set_aside(row: TableRow, at: int, rows: Sequence[TableRow]) -> bool:
    """ "5th?" is a guess, and a name in brackets among bare ones does not count as they do."""
    cell = row.cells[at]
    if not cell.endswith(("?", ")")):
        return False
    if not _ASIDE.fullmatch(cell):
        return bool(_DOUBTED.search(cell))
    # Among numbers alone, brackets may be a minus sign.
    names = (x for x in row.cells if _ASIDE.fullmatch(x) and kind_of(x) == TEXT)
    return any(names) and 2 * sum(x.cells[at][:1] == "(" for x in rows[:_SAMPLE]) < len(
        rows[:_SAMPLE]
    )
