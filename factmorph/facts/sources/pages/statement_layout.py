"""Which headings stand over each column of a statement, and which labels before each row.

Markdown has no merged cells and no indents, so a heading's reach has to be shown by the table's
pattern. A column or a row for which it is not has no name, and is not asked.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from factmorph.documents import Block
from factmorph.facts.sources.pages.context import without_scale
from factmorph.facts.sources.pages.words import PAGE_WORDS, words_of
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    PERIOD,
    TEXT,
    cell_at,
    is_dated,
    kind_of,
    texts_of,
)
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.column_units import (
    measure_of_title,
    read_measure,
    split_measure,
)
from factmorph.facts.sources.sheets.row_kinds import SUMS_UP
from factmorph.facts.sources.sheets.sheet_words import label_words, says
from factmorph.facts.sources.sheets.sums import sums_in
from factmorph.tables.sheets import Line
from factmorph.text.units import CURRENCY

_LONGEST_NAME = 24
_FIGURE = re.compile(rf"[-−–+( ]*(?:{CURRENCY})?[-−–( ]*\d[\d,.]*[ )%]*(?:[mb]illion)?")
_NUMBERS = re.compile(r"\W*\d[\d\W]*\(\W?\d[\d\W]*")
"""A number with a footnote, or with another number in brackets."""
_TWO_YEARS = re.compile(r"\d{4} [A-Za-z.]+ (?:\w+ )?\d{4}")
_FOOTNOTE = re.compile(
    r"(?<=\S) ?(?:\((?:\d|[a-z]|(?i:(?:see |refer to )?notes? )[^()]*(?:\(\w\))?)\)|[*†‡]+)"
)
_RAISED_DIGIT = re.compile(r"(?<=[A-Za-z]{4})\d(?:,\d)*(?=$| \()")


class Column(NamedTuple):
    names: tuple[str, ...]
    """Its headings from the top down, without units. Empty if it is not to be asked."""
    heading: str
    """In one text, with its unit."""


class Layout(NamedTuple):
    titles: list[str]
    """The texts of the header that are about the whole table."""
    topics: list[str]
    """What those say besides a scale."""
    columns: list[Column]
    rows: list[Line]
    names: dict[int, str]
    """By a row's number, its sections and its label, where those are beyond doubt."""


def lines_of(block: Block) -> list[Line]:
    """The rows that are not empty, numbered as the block's entries."""
    width = max(len(entry.cells) for entry in block.entries)
    lines = (
        Line(number, tuple(" ".join(cell_at(entry.cells, at).split()) for at in range(width)))
        for number, entry in enumerate(block.entries)
    )
    return [line for line in lines if any(line.cells)]


def is_a_figure(cell: str) -> bool:
    """A number, with at most a sign, a currency or a percent. A year may be a heading."""
    return bool(_FIGURE.fullmatch(cell)) and kind_of(cell) == FIGURE


def layout_of(lines: Sequence[Line]) -> Layout:
    lines = [_with_its_label_in_front(line) for line in lines]
    header = header_of(lines)
    while header[1:] and not any(header[-1].cells[1:]) and not _is_a_scale(header[-1].cells[0]):
        header.pop()
    body = lines[len(header) :]
    used = [at for at in range(1, len(lines[0].cells)) if any(x.cells[at] for x in body)]
    # A corner that repeats a column's heading is about that column.
    titles = texts_of(x.cells[0] for x in header if x.cells[0] not in x.cells[1:])
    tiers = []
    for line in header:
        texts = [cell for cell in line.cells[1:] if cell]
        if len(texts) == 1 and _is_a_scale(texts[0]):
            titles += texts
        elif texts:
            tiers.append(line.cells)
    columns = _columns(tiers, used, len(lines[0].cells))
    # Under a further row of headings, the first ones no longer hold.
    rows = list(_in_sections(list(takewhile(lambda line: not _is_a_header(line), body))))
    topics = texts_of(_unmarked(without_scale(x)) for x in titles if not _is_a_scale(x))
    is_by_period = any(is_dated(column.heading) for column in columns)
    return Layout(titles, topics, columns, rows, _names(rows, body, is_by_period=is_by_period))


def _with_its_label_in_front(line: Line) -> Line:
    """The label of a section may be merged across the table, or centred in it."""
    first, *others = texts_of(line.cells)
    is_a_label = not others and (line.cells[0] or first.endswith(":"))
    return line._replace(cells=(first, *[""] * len(line.cells[1:]))) if is_a_label else line


def header_of(lines: Sequence[Line]) -> list[Line]:
    """The lines above the first row of values, which may be words: "Dividend, None, None"."""
    header, has_periods = list[Line](), False
    for line in takewhile(lambda line: not _has_values(line), lines):
        label, *cells = line.cells
        is_of_units = _is_a_scale(label) or all(read_measure(x).is_given for x in cells if x)
        if has_periods and label and not is_of_units:
            break
        header.append(line)
        has_periods = has_periods or (all(cells) and any(map(is_dated, cells)))
    return header


def _has_values(line: Line) -> bool:
    label, *cells = line.cells
    is_void = any(cells) and not any(map(parts_of, cells))
    is_marked = any(_NUMBERS.fullmatch(cell) and not is_dated(cell) for cell in cells)
    return any(map(is_a_figure, cells)) or bool(label and (is_void or is_marked))


def _is_a_header(line: Line) -> bool:
    return not _has_values(line) and any(kind_of(x) in (TEXT, PERIOD) for x in line.cells[1:])


def _is_a_scale(text: str) -> bool:
    """Whether it gives a scale and names nothing: "(In millions, except per share)"."""
    is_bare = read_measure(text).scale or not without_scale(text).strip("() ")
    return bool(is_bare and measure_of_title(text).scale)


def _unmarked(text: str) -> str:
    return _RAISED_DIGIT.sub("", _FOOTNOTE.sub("", text)).strip(" :.,")


def tells_the_time(text: str) -> bool:
    """Such as "Year ended June 30," or "2031", which say when and not what."""
    return PAGE_WORDS["periods"].issuperset(label_words(_unmarked(text)))


def _columns(tiers: Sequence[Sequence[str]], used: Sequence[int], width: int) -> list[Column]:
    """From the lowest row of headings up. `used` are the columns that hold values."""
    stacks: dict[int, list[str]] = {at: [] for at in used}
    unclear: set[int] = set()
    for tier in reversed(tiers):
        names = {at: " ".join(_column(stack).names) for at, stack in stacks.items()}
        # Until a column has a name, a text in it is its own. Other texts may head several.
        own = {at: tier[at] for at in used if not names[at]}
        labels = {at: cell for at, cell in enumerate(tier) if at and cell and at not in own}
        named = {at: name for at, name in names.items() if name}
        over = own | (_reach(labels, named) if labels else dict.fromkeys(named, ""))
        for at in used:
            stacks[at][:0] = filter(None, [over.get(at)])
        unclear |= {*used} - {*over} if named or not labels else {*used}
    columns = [_column(stacks.get(at, [])) for at in range(width)]
    uses = Counter(column.names for column in columns)
    is_by_period = any(is_dated(column.heading) for column in columns)

    def is_clear(at: int, column: Column) -> bool:
        # Beside the years, "Change" or "% of total" does not say of which.
        is_a_remainder = is_by_period and not is_dated(column.heading)
        is_a_change = says(column.heading, "changes") or _TWO_YEARS.search(column.heading)
        is_named = at not in unclear and uses[column.names] == 1
        return is_named and not (is_a_remainder or is_a_change)

    return [x if is_clear(at, x) else x._replace(names=()) for at, x in enumerate(columns)]


def _reach(labels: dict[int, str], below: dict[int, str]) -> dict[int, str]:
    """Which of a row's labels stands over each column, for the columns where that is plain."""
    used = list(below)
    if all(at in labels for at in used):
        return {at: labels[at] for at in used}
    size = len(used) // len(labels)
    if len(labels) > 1 and size * len(labels) == len(used):
        groups = {x: used[at * size : (at + 1) * size] for at, x in enumerate(labels)}
        repeats = len({tuple(below[at] for at in group) for group in groups.values()}) == 1
        if repeats and all(group[0] <= x <= group[-1] for x, group in groups.items()):
            return {at: labels[x] for x, group in groups.items() for at in group}
    dated = [at for at in used if is_dated(below[at])]
    times = [label for label in labels.values() if tells_the_time(label)]
    others = [at for at, label in labels.items() if label not in times]
    if not dated:
        return dict.fromkeys(used, times[0]) if len(labels) == len(times) == 1 else {}
    is_beside = all(at in below and at not in dated for at in others)
    if is_beside and len(times) < 2 and not any(map(is_dated, times)):
        return dict.fromkeys(dated, "".join(times))
    return {}


def _column(stack: Sequence[str]) -> Column:
    units = [text.strip("()") for text in stack if read_measure(text).is_given]
    texts = [_unmarked(text) for text in stack if not read_measure(text).is_given]
    heading = " ".join((*texts, *(f"({unit})" for unit in units)))
    names = tuple(split_measure(text)[0] if is_dated(text) else text for text in texts)
    return Column(names, heading)


def _in_sections(body: Sequence[Line]) -> Iterator[Line]:
    """The rows of values, each with the labels above it. One with a date holds until the next."""
    period, labels, is_fresh = "", list[str](), False
    for line in body:
        label = _unmarked(line.cells[0])
        if any(line.cells[1:]):
            is_fresh = False
            section = " > ".join(filter(None, (period, *labels)))
            yield line._replace(cells=(label, *line.cells[1:]), section=section)
        elif is_dated(label) and tells_the_time(label):
            period, labels = label, labels if is_fresh else []
        else:
            labels, is_fresh = [*labels, label] if is_fresh else [label], True


def _gist(label: str) -> frozenset[str]:
    """The words that tell a label from others. "Other assets" could mean "Total other assets"."""
    words = {*words_of(re.sub(r"\([^()]*\)", "", label))} - PAGE_WORDS["fillers"]
    return frozenset(word.removesuffix("s") for word in words - {"total", "subtotal"})


def _names(rows: Sequence[Line], body: Sequence[Line], *, is_by_period: bool) -> dict[int, str]:
    uses = Counter((_gist(row.section), _gist(row.cells[0])) for row in rows)
    labels = Counter(_gist(_unmarked(line.cells[0])) for line in body if any(line.cells[1:]))
    totals = {each.total for each in sums_in(rows)}
    # Between the balances of several years, "Additions" does not say in which.
    needs_a_date = not is_by_period and sum(is_dated(row.cells[0]) for row in rows) > 2
    names, closed = {}, None
    for row in rows:
        label, section = row.cells[0], row.section
        words, above = _gist(label), _gist(section)
        is_a_total = not label or row.number in totals or SUMS_UP.search(label)
        # A section ends at its total, which may also be that of more than the section.
        is_inside = section != closed and (not is_a_total or words <= above)
        closed = section if is_a_total or section == closed else None
        is_alone = (uses[above, words] if section else labels[words]) == 1
        name = " > ".join(filter(None, (without_scale(section), without_scale(label))))
        if (
            words
            and is_alone
            and (is_inside or not section)
            and (is_dated(name) or not needs_a_date)
            and not _leans_on_the_row_above(label)
            and len(name.split()) <= _LONGEST_NAME
        ):
            names[row.number] = name
    return names


def _leans_on_the_row_above(label: str) -> bool:
    return any(f"{label.lower()} ".startswith(f"{x} ") for x in PAGE_WORDS["leaning"])
