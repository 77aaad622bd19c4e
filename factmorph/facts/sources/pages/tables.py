"""The facts of a page's table, which is read as a spreadsheet is, unless it is a statement."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factmorph.documents import GAP, Block, Entry
from factmorph.errors import InvalidInput
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.pages.cells import LISTED, PageCell, askable, called
from factmorph.facts.sources.pages.context import Context, scope_of
from factmorph.facts.sources.pages.labels import Pair, cells_of_pairs
from factmorph.facts.sources.pages.statements import cells_of_statement, is_a_statement
from factmorph.facts.sources.pages.words import PAGE_WORDS, is_a_sentence
from factmorph.facts.sources.sheets.cell_kinds import FIGURE, FLAG, is_dated, kind_of
from factmorph.facts.sources.sheets.column_units import split_measure
from factmorph.facts.sources.sheets.grids import Table, tables_in
from factmorph.facts.sources.sheets.scales import IN_DOUBT
from factmorph.facts.sources.sheets.sheet_words import says
from factmorph.facts.sources.wide.orientation import lies_on_its_side
from factmorph.facts.sources.wide.wide_tables import Listing, listing_of
from factmorph.records.facts import UNKNOWN, Entity

_LONGEST_NAME = 16
_LONGEST_HEADING = 7
_PLAIN_SUM = re.compile(r"[-(]?[$£€¥]? ?[-(]?[\d,.]+\)?")
_NOUN_AND_YEAR = re.compile(
    r"(?i)(?!fiscal|year|.* ended )(?:[a-z]+ ){0,2}?(?:(?:FY|Q\d) ?)?\d{4}(?:[-–/]\d{2,4})?"
)
_SOURCE = "table"
_CAUSE = re.compile(rf"^{_SOURCE}[^:]{{0,40}}: (?P<cause>.+?\.)(?: [A-Z].*)?$")


def cells_of_table(
    block: Block, context: Context, options: ReadOptions, notes: list[str]
) -> list[PageCell]:
    """A table that cannot be read beyond doubt gives no cells, and a note that says why."""
    is_of_figures = block.header is not False and is_a_statement(block, context)
    if not is_of_figures and (rows := _as_pairs(block)) is not None:
        pairs = (Pair(row.cells[0], "".join(row.cells[1:]), row) for row in rows)
        return list(cells_of_pairs(pairs, context, options.date_order, notes))
    try:
        if is_of_figures:
            return cells_of_statement(block, context, notes)
        if all(len(entry.cells) == 1 for entry in block.entries):
            raise InvalidInput("it has one column, or no rules between its columns.")
        if not _has_a_header(block):
            raise InvalidInput("its columns have no headings.")
        grid = [_row(entry, is_first=not at) for at, entry in enumerate(block.entries)]
        title = context.scale or block.caption or block.headings[-1]
        tables = tables_in(grid, _SOURCE, title)
        cells = [cell for table in tables for cell in _cells(table, block, context, options, notes)]
        if not cells:
            raise InvalidInput("it has no short values under names and headings.")
    except InvalidInput as error:
        cause = _CAUSE.sub(r"\g<cause>", str(error))
        notes.append(f"Left out {called(block)}: {cause}")
        return []
    return cells


def _as_pairs(block: Block) -> Sequence[Entry] | None:
    """The rows of a table whose two columns are labels and values."""
    if max(len(entry.cells) for entry in block.entries) != 2:
        return None
    label, value = (cell.lower() for cell in (*block.entries[0].cells, "")[:2])
    if label in {"", *PAGE_WORDS["label_headings"]} and value in PAGE_WORDS["value_headings"]:
        return block.entries[1:]
    if block.header is False or (label and kind_of(value) in (FIGURE, FLAG)):
        return block.entries
    is_worded = says(value, "headings", "prices", "times") and len(value.split()) < 4
    return None if block.header or is_worded else block.entries[1:]


def _has_a_header(block: Block) -> bool:
    first, second, *_ = (*(entry.cells for entry in block.entries), ())
    # Markdown makes a header of the first row of a grid of links, such as "Blue template".
    is_a_grid = len({cell.rpartition(" ")[2] for cell in (*first, *second)}) == 1
    is_marked = all(map(_could_head, first)) if block.header is None else block.header
    return is_marked and not is_a_grid


def _could_head(cell: str) -> bool:
    return len(cell.split()) <= _LONGEST_HEADING and kind_of(cell) not in (FIGURE, FLAG)


def _row(entry: Entry, *, is_first: bool) -> list[str]:
    if is_first:
        return ["" if GAP in cell else " ".join(cell.split()) for cell in entry.cells]
    name, *rest = entry.cells
    # A name often has its description on the lines below it.
    head, _, below = name.partition("\n")
    name = head if is_a_sentence(below) else " ".join(name.split())
    joined = (re.sub(r"(?<=[^\d,;])\n|\n(?=\D)", ", ", cell).replace(",,", ",") for cell in rest)
    return [name, *(UNKNOWN if GAP in cell else cell for cell in joined)]


def _listing(table: Table, options: ReadOptions) -> Listing:
    """A page's table is named by its first column, unless another is plainly one of names."""
    by_the_first = replace(options, name_column=table.headings[:1])
    try:
        listing = listing_of(table, options)
    except InvalidInput:
        if not table.headings[0] or lies_on_its_side(table):
            raise
        return listing_of(table, by_the_first)
    is_by_numbers = all(name[:1].isdecimal() for name in listing.subjects)
    is_first = listing.named_by[0] == listing.table.headings[0]
    could_be = table.headings[0] and len({*table.column(0)} - {""}) == len(table.rows)
    has_namesakes = len({*listing.subjects}) < len(listing.subjects)
    is_poor = is_by_numbers or (has_namesakes and not lies_on_its_side(table))
    return listing_of(table, by_the_first) if is_poor and could_be and not is_first else listing


def _with_flags(column: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """A "Y, in part" among many a "Y" and "N" is neither, and leaves the column one of flags."""
    flags = [tuple(FLAGS.get(value.lower(), UNKNOWN) for value in cell) for cell in column]
    count = sum(value != UNKNOWN for cell in flags for value in cell)
    if 3 * count > 2 * sum(map(len, column)):
        return flags
    return [tuple(FLAGS.get(value.lower(), value) for value in cell) for cell in column]


def _is_plain(value: str, cell: str) -> bool:
    """Whether the value is the cell's number with no scale, however its sign is written."""
    digits = re.sub(r"\D", "", value)
    return bool(_PLAIN_SUM.fullmatch(value)) and digits in re.sub(r"\D", "", cell)


def _cells(
    table: Table, block: Block, context: Context, options: ReadOptions, notes: list[str]
) -> Iterator[PageCell]:
    listing = _listing(table, options)
    labelled = {x.id: x for x in listing.entities if not x.aliases}
    is_own_title = table.title not in (context.scale, block.caption, block.headings[-1])
    title = table.title if is_own_title else ""
    is_turned = listing.table.row_word != table.row_word
    is_in_doubt = any(note.startswith(IN_DOUBT) for note in listing.table.notes)
    for (attribute, column), at in zip(listing.values.items(), listing.positions, strict=True):
        # "The year ended June 30, 2019 of Medical" would be no English.
        is_quoted = is_dated(attribute) and not _NOUN_AND_YEAR.fullmatch(attribute)
        heading = split_measure(listing.table.headings[at])[0] if is_quoted else ""
        scope, attribute = scope_of(context, title, heading), LISTED if is_quoted else attribute
        for subject, row, values in zip(
            listing.subjects, listing.table.rows, _with_flags(column), strict=True
        ):
            _, name, _, _, phrase, *_ = labelled.get(subject) or Entity(subject, subject)
            if not values or GAP in name or len(name.split()) > _LONGEST_NAME:
                continue
            if context.doubts_scale and any(_is_plain(value, row.cells[at]) for value in values):
                values, is_in_doubt = (UNKNOWN,), True
            entry = block.entries[(table.rows[at - 1] if is_turned else row).number - 1]
            known = askable(values, f"{scope} {attribute}")
            yield PageCell(scope, name, phrase, listing.kind, attribute, known, entry)
    if is_in_doubt:
        notes.append(f"{IN_DOUBT} in {called(block)}.")
