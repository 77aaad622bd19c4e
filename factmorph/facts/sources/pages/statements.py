"""The facts of a table of figures, such as a financial statement.

What such a number means is spread over rows of headings, labels of sections and the prose around
it. It is asked only if its column, row and unit are each shown, and its question quotes them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from factmorph.documents import GAP, Block
from factmorph.errors import InvalidInput
from factmorph.facts.catalogue.heading_words import is_a_period
from factmorph.facts.catalogue.phrasing import LINE_ITEM
from factmorph.facts.sources.pages.cells import LISTED, PageCell, askable, called
from factmorph.facts.sources.pages.context import HINT_OF_A_SCALE, Context, scope_of
from factmorph.facts.sources.pages.statement_layout import (
    Layout,
    header_of,
    is_a_figure,
    layout_of,
    lines_of,
    tells_the_time,
)
from factmorph.facts.sources.sheets.cell_kinds import (
    TEXT,
    is_dated,
    kind_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import ValueReader
from factmorph.facts.sources.sheets.column_units import measure_of_title, split_measure
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.sheets.row_kinds import SUMS_UP
from factmorph.facts.sources.sheets.scales import is_per_share, is_plain, with_scales
from factmorph.facts.sources.sheets.sheet_words import label_words, says
from factmorph.records.facts import UNKNOWN
from factmorph.tables.sheets import Notes
from factmorph.text.units import CURRENCY

_UNSIGNED = re.compile(rf"(?:{CURRENCY})? ?\d[\d,.]*(?: ?%| ?[mb]illion)?")
"""A reply may give "(5)" as "minus 5" or as "a loss of 5", so a negative number is no key."""
_SUM = re.compile(rf"(?:{CURRENCY})? ?[\d,.]+(?: [A-Z]{{3}})?")


def is_a_statement(block: Block, context: Context) -> bool:
    """Whether it holds mostly numbers, and its headings alone do not say what they are."""
    lines = lines_of(block)
    header = header_of(lines)
    body = lines[len(header) :]
    cells = [cell for line in body for cell in line.cells[1:] if kind_of(cell)]
    if not cells or 2 * sum(map(is_a_figure, cells)) < len(cells):
        return False
    corner, *headings = lines[0].cells
    is_scaled = context.scale or any(measure_of_title(x.cells[0]).scale for x in header)
    if (header and is_scaled) or (len(headings) > 1 and not all(headings)):
        return True
    if corner and TEXT in (kind for at, kind in usual_kinds(body).items() if at):
        return False
    scaled = [bool(split_measure(cell)[1].scale) for line in header for cell in line.cells[1:]]
    dated = [cell for line in header for cell in line.cells[1:] if is_dated(cell)]
    labels = [line.cells[0] for line in body]
    has_a_price = any("price" in label_words(label) for label in labels)
    is_an_account = not (corner or has_a_price) or any(map(SUMS_UP.search, labels))
    may_lack_a_scale = dated or (is_an_account and any(map(is_plain, cells)))
    return bool(header) and (
        any(map(tells_the_time, dated))
        or any(is_a_figure(cell) and "(" in cell for cell in cells)
        or (not corner and any(not any(line.cells[1:]) for line in lines))
        or (any(scaled) and (all(scaled) or len(header) > 1 or not corner))
        or bool(may_lack_a_scale and context.mentions_a_scale)
    )


def cells_of_statement(block: Block, context: Context, notes: list[str]) -> list[PageCell]:
    lines = lines_of(block)
    layout = layout_of(lines)
    cells = [cell for cell in _cells(layout, block, context) if UNKNOWN not in cell.values]
    # Two columns or rows that are called the same cannot be asked apart.
    uses = Counter((cell.scope, cell.name, cell.attribute) for cell in cells)
    cells = [cell for cell in cells if uses[cell.scope, cell.name, cell.attribute] == 1]
    count = sum(is_a_figure(cell) for line in lines for cell in line.cells[1:])
    if not cells:
        raise InvalidInput("the row, column, unit or sign of each number is in doubt.")
    if len(cells) < count:
        notes.append(
            f"Left out {count - len(cells)} of the {count} numbers in {called(block)}: their "
            "row, column, unit or sign is in doubt."
        )
    return cells


def _cells(layout: Layout, block: Block, context: Context) -> Iterator[PageCell]:
    headings = tuple(column.heading for column in layout.columns)
    # The prose's "dollars in thousands" is not about a table that shows no money.
    prose = context.scale if re.search(CURRENCY, block.text) else ""
    titles = [*layout.titles, prose]
    rows = with_scales(headings, layout.rows, titles, layout.rows, Notes(), by_row=True)
    table = Table("", headings, tuple(TableRow(row.number, row.cells) for row in rows))
    around = " ".join((*block.headings, block.caption, block.text))
    may_be_scaled = context.mentions_a_scale or bool(HINT_OF_A_SCALE.search(around))
    for at, column in enumerate(layout.columns):
        if not column.names:
            continue
        *groups, last = column.names
        attribute, groups = (last, groups) if is_a_period(last) else (LISTED, [*groups, last])
        scope = scope_of(context, *layout.topics, " ".join(groups).rstrip(",:"))
        is_whole = not may_be_scaled and _are_in_full(layout, at, scope)
        with suppress(InvalidInput):
            for row, values in zip(layout.rows, ValueReader(table).column(at).values, strict=True):
                name, cell = layout.names.get(row.number, GAP), row.cells[at]
                if GAP in name or not _UNSIGNED.fullmatch(cell) or len(values) != 1:
                    continue
                value, said = values[0], f"{scope} {name}"
                if _lacks_a_scale(value, cell) and not (is_whole or is_per_share(cell, name)):
                    continue
                # The 43% beside "Cost of sales" does not say of what.
                if "%" not in value or says(f"{said} {column.heading}", "rates"):
                    entry, known = block.entries[row.number], askable(values, said)
                    yield PageCell(scope, f'"{name}"', "", LINE_ITEM, attribute, known, entry)


def _lacks_a_scale(value: str, cell: str) -> bool:
    """Whether it is the cell's number still, with at most a currency."""
    return bool(_SUM.fullmatch(value)) and re.sub(r"\D", "", value) == re.sub(r"\D", "", cell)


def _are_in_full(layout: Layout, at: int, scope: str) -> bool:
    """Whether a column holds counts or prices. Accounts often give their scale on another page."""
    rows = [row for row in layout.rows if is_a_figure(row.cells[at])]
    cells, heading = [row.cells[at] for row in rows], layout.columns[at].heading
    labels = (f"{row.section} {row.cells[0]}" for row in rows)
    said = re.sub(r"(?i)\btotal\b", "", " ".join((scope, heading, *labels)))
    if any(map(is_plain, cells)) and not split_measure(heading)[1].currency:
        are_whole = all(is_plain(cell) and "." not in cell for cell in cells)
        return are_whole and not says(said, "sums", "money", "rates")
    have_cents = all(re.search(r"\.\d\d$", cell) for cell in cells)
    return have_cents or (says(said, "prices", "price_lists") and not says(said, "money"))
