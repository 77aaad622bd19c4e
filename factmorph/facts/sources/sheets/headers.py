"""Cutting a sheet into its tables, each with its titles, its header and its rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from statistics import median_low
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    FLAG,
    PERIOD,
    TEXT,
    cell_at,
    has_a_column_for_a_year,
    kind_of,
    texts_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import is_placeholder, number_in
from factmorph.facts.sources.sheets.column_units import (
    measure_of_title,
    read_measure,
    split_measure,
)
from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.tables.rows import MAX_TITLE_ROWS
from factmorph.tables.sheets import Line, Notes

_SAMPLE = 20
_MOST_TIERS = 5
_DAY_ALONE = re.compile(r".*[A-Za-z]{3}\.? (?:\d\d?,|3[01])|.*\b3[01] [A-Z][a-z]+")


class Block(NamedTuple):
    titles: list[Line]
    header: list[Line]
    """More than one where headings are grouped, or have their units below them."""
    body: list[Line]


def blocks_of(lines: Sequence[Line], notes: Notes, source: str) -> Iterator[Block]:
    """The tables that stand below each other."""
    at, titles = 0, list[Line]()
    while (top := _header_at(lines, at)) is not None:
        titles += lines[at:top]
        at = top + 1
        while at < len(lines) and at - top < _MOST_TIERS and _is_a_tier(lines, top, at):
            at += 1
        header, body = list(lines[top:at]), list[Line]()
        repeats = {_spelling(line) for line in header}
        firsts = {cell_at(line.cells, 0).casefold() for line in header}
        while at < len(lines):
            line = lines[at]
            if line.cells[0].casefold() in firsts and _spelling(line) in repeats:
                notes.add("Left out the repeated header", line.number)
            elif _opens_a_table(lines, at, header, body, source):
                break
            else:
                body.append(line)
            at += 1
        following = _titles_at_the_end(body) if at < len(lines) else []
        if body := body[: len(body) - len(following)]:
            yield Block(titles, header, body)
            titles = following
        else:
            titles += [*header, *following]


def _spelling(line: Line) -> str:
    return "\t".join(line.cells).rstrip().casefold()


def _titles_at_the_end(body: list[Line]) -> list[Line]:
    alone = list(takewhile(_is_alone, reversed(body)))[::-1]
    start = max((at for at, line in enumerate(alone) if line.follows_gap), default=0)
    return alone[start:]


def _is_alone(line: Line) -> bool:
    return len(texts_of(line.cells)) == 1


def _count(line: Line) -> int:
    return sum(map(bool, line.cells))


def _header_at(lines: Sequence[Line], start: int) -> int | None:
    """The first line that is no title, and no remark such as "Exported:, 1 May"."""
    opening = lines[start : start + 2 * MAX_TITLE_ROWS]
    counts = [_count(line) for line in opening if not _is_alone(line)]
    if not counts:
        return None
    usual = median_low(counts)
    for at, line in enumerate(opening, start):
        if not _is_alone(line):
            if not _is_a_remark(lines, at, max(counts)):
                return at
        elif not line.cells[0] and (_count(line) > 1 or usual == 2):
            # Beside an empty corner, this may be the one heading, or that of a group.
            below = lines[at + 1 : at + 2]
            if _count(line) > 1 and below and len(below[0].cells) >= len(line.cells):
                if any(below[0].cells[: line.cells.index(texts_of(line.cells)[0])]):
                    return at
            elif below and below[0].cells[0] and not _could_head(below[0]):
                return at
            if below and usual == 2 and _holds_units(below[0], line):
                return at
    return None


def _is_a_remark(lines: Sequence[Line], at: int, widest: int) -> bool:
    line, has_gap = lines[at], False
    first = texts_of(line.cells)[0]
    is_said = first.endswith(":") or (first.startswith("#") and len(first) > 2)
    is_said = is_said or (bool(line.cells[0]) and _count(line) == 2 and not _could_name(line))
    for below, other in enumerate(lines[at + 1 : at + MAX_TITLE_ROWS], at + 1):
        has_gap = has_gap or other.follows_gap
        if _count(other) <= _count(line) or _is_alone(other):
            continue
        if not _could_head(other) or (not has_gap and _is_a_tier(lines, at, at + 1)):
            return False
        if _has_heading_words(other) or _stands_over_figures(lines, below):
            return not _has_heading_words(line) or _has_heading_words(other) or has_gap
        is_narrow = 2 * _count(line) <= widest or has_gap
        return is_said or (is_narrow and not _has_heading_words(line))
    return False


def _could_name(line: Line) -> bool:
    return all(kind_of(cell) == TEXT for cell in line.cells if cell)


def _could_head(line: Line) -> bool:
    """Whether it has no cell that only a row would have."""
    return not any(
        kind_of(cell) in (FIGURE, FLAG)
        or cell.lower() in WORDS["stand_ins"]
        or is_placeholder(cell)
        for cell in line.cells
        if cell and cell != "#"
    )


def _is_a_heading(text: str) -> bool:
    words = label_words(split_measure(text)[0])
    return 0 < len(words) < 4 and says(words[-1], "headings", "prices", "times")


def _has_heading_words(line: Line) -> bool:
    """The first must be one: "Support, Email, Phone" is a row of a comparison."""
    known = list(map(_is_a_heading, texts_of(line.cells)))
    return known[0] and sum(known) > 1 and 2 * sum(known) > len(known)


def _stands_over_figures(lines: Sequence[Line], at: int) -> bool:
    """Whether each column of numbers below this line has a word or a year in it."""
    below = usual_kinds(lines[at + 1 : at + _SAMPLE])
    over = [cell_at(lines[at].cells, x) for x, kind in below.items() if kind == FIGURE and x]
    return 2 * sum(map(bool, over)) > len(over)


def _is_a_tier(lines: Sequence[Line], top: int, at: int) -> bool:
    """Whether the line goes on with the header that starts at `top`."""
    line, above = lines[at], lines[at - 1]
    first, *rest = line.cells
    if _holds_units(line, above) and _stands_over_figures(lines, at):
        return True
    if not any(rest) or _spelling(line) == _spelling(above):
        return False
    if not above.cells[0] and len(first) > 2 and read_measure(first).scale:
        # Beside "$ million", "53 weeks" is a heading.
        return all(re.search(r"[^\W\d]", x) or kind_of(x) == PERIOD for x in rest if x)
    is_under_the_corner = not first or first in (each.cells[0] for each in lines[top:at])
    if _is_alone(line):
        is_over_a_tier = at + 1 < len(lines) and _heads_periods(lines[at + 1])
        is_repeated = _count(line) > 1 and _could_head(line) and _stands_over_figures(lines, at)
        is_a_scale = measure_of_title(texts_of(rest)[0]).is_given
        return not first and (is_a_scale or is_repeated or is_over_a_tier)
    spans = _has_spans(above, line)
    figures = sum(kind_of(cell) in (FIGURE, FLAG) for cell in rest)
    if not _could_head(line):
        # Such headings as "5 years", among others.
        is_mostly_words = 2 * sum(kind_of(cell) == TEXT for cell in rest) > len(rest) >= 3 * figures
        return not first and not above.cells[0] and is_mostly_words and figures > 0
    if not _stands_over_figures(lines, at):
        return spans and is_under_the_corner and any(x == y != "" for x, y in _pairs(above, line))
    if is_under_the_corner:
        return True
    is_open = not any(each.cells[0] for each in lines[top:at])
    has_years = all(kind_of(cell) == PERIOD for cell in rest if cell)
    return (spans and (is_open or has_years)) or (is_open and _has_heading_words(line))


def _pairs(above: Line, line: Line) -> Iterator[tuple[str, str]]:
    return ((cell_at(above.cells, at), cell) for at, cell in enumerate(line.cells))


def _has_spans(above: Line, line: Line) -> bool:
    over = [upper for upper, lower in _pairs(above, line) if lower][bool(line.cells[0]) :]
    return "" in over or len(set(over)) < len(over)


def _holds_units(line: Line, above: Line) -> bool:
    """Whether it is a row of units. Under the label "Unit", some may be unknown ones."""
    cells = [(x, cell) for x, cell in _pairs(above, line) if kind_of(cell) and cell != x]
    others = [cell for x, cell in cells if not read_measure(cell, x).is_given]
    if len(others) == len(cells) or any(kind_of(cell) != TEXT for _, cell in cells):
        return False
    is_beside_a_corner = others == [line.cells[0]] and len(cells) > 2
    return not others or is_beside_a_corner or any(map(_says_unit, others))


def _says_unit(cell: str) -> bool:
    return cell.lower().strip("()[]:") in WORDS["units_rows"]


def _opens_a_table(
    lines: Sequence[Line], at: int, header: list[Line], body: list[Line], source: str
) -> bool:
    """Whether the line is the header of another table, and no row of this one."""
    line = lines[at]
    if not _could_head(line) or _is_alone(line) or at + 1 == len(lines):
        return False
    old = {cell.casefold() for tier in header for cell in tier.cells} - {""}
    names = texts_of(line.cells)
    shared = sum(name.casefold() in old for name in names)
    has_title = bool(body and _is_alone(body[-1]) and body[-1].follows_gap)
    is_apart, is_worded = line.follows_gap or has_title, _has_heading_words(line)
    if not (is_apart or is_worded or shared or _heads_periods(line)):
        return False
    above = [each for each in body[-_SAMPLE:] if not _is_alone(each)]
    seen = {(x, cell) for each in above for x, cell in enumerate(each.cells) if cell}
    if any(pair in seen for pair in enumerate(line.cells)):
        return False
    kinds, is_over_figures = usual_kinds(above), _stands_over_figures(lines, at)
    if _heads_periods(line):
        goes_on = any(kind_of(x.rstrip("~-– ")) == PERIOD for x in lines[at - 1].cells[1:])
        is_alike = is_apart or not (line.cells[0] or goes_on) or _forms(line) <= _forms(header[-1])
        return is_alike and is_over_figures and PERIOD not in kinds.values() and bool(above)
    if not shared and _lies_sideways(header, above):
        return has_title and is_worded
    if not above:
        return is_over_figures and (is_worded or is_apart) and not _has_heading_words(header[-1])
    words = (x for x, cell in enumerate(line.cells) if kind_of(cell) == TEXT)
    interrupts = any(kinds.get(x, TEXT) != TEXT for x in words)
    if is_worded or 2 * shared >= len(names):
        return is_apart or is_over_figures or interrupts
    is_even = len({name[0].islower() for name in names}) == 1 and len(names) == _count(line)
    if not (is_apart and is_even) or 2 * sum(each.follows_gap for each in above[1:]) > len(above):
        return False
    if shared or _count(line) > max(map(_count, (*header, *above))):
        return True
    is_new = _signs(lines[at + 1]) not in map(_signs, above) or any(map(_is_a_heading, names[1:]))
    if is_over_figures and not (is_new or has_title):
        raise InvalidInput(
            f"{source}, row {line.number}: this could be a row, or the header of another table. "
            "Remove the empty row above a row, or put a title above a header."
        )
    return is_over_figures


def _heads_periods(line: Line) -> bool:
    return all(kind_of(cell) == PERIOD for cell in line.cells[1:] if cell) and _count(line) > 1


def _forms(line: Line) -> set[str]:
    """A year has another form than a date."""
    return {re.sub(r"\w+", "0", cell) for cell in line.cells[1:] if cell}


def _lies_sideways(header: Sequence[Line], rows: Sequence[Line]) -> bool:
    """As plans do, with a price in one row and a word in the next. Any row may then be words."""
    signs = [_signs(row)[1:] for row in rows]
    if any(len(set(each) - {TEXT}) > 1 for each in signs):
        return False
    corner = " ".join(texts_of(tier.cells[0].lower() for tier in header))
    attributes = sum(says(row.cells[0], "prices", "counts", "sizes") for row in rows)
    is_mixed = len({x for each in signs for x in each} - {TEXT}) > 1 and len(signs[0]) > 1
    return not corner or corner in WORDS["corners"] or 2 * attributes > len(rows) or is_mixed


def _signs(line: Line) -> list[str]:
    """The currency or unit of each number."""
    return [re.sub(r"[\d., ]+", "", x) if number_in(x) else TEXT for x in line.cells]


def side_by_side(block: Block, source: str) -> Iterator[Block]:
    """The tables that an empty column parts. One that only makes room parts nothing."""
    lines = [*block.header, *block.body]
    used = {at for line in lines for at, cell in enumerate(line.cells) if cell}
    for gap in (at for at in range(min(used) + 2, max(used) - 1) if at not in used):
        left, right = (_cut(block, part) for part in (slice(gap), slice(gap + 1, None)))
        if gap + 1 in used and right.header and right.body and _are_two(left, right, source):
            yield left
            yield from side_by_side(right, source)
            return
    yield block


def _cut(block: Block, columns: slice) -> Block:
    cut = ([x._replace(cells=x.cells[columns]) for x in part] for part in block)
    return Block(*([line for line in part if any(line.cells)] for part in cut))


def _are_two(left: Block, right: Block, source: str) -> bool:
    names = [line.cells[0] for line in right.body]
    headings = [texts_of(part.header[-1].cells) if part.header else [] for part in (left, right)]
    if len(headings[1]) < 2 or any(kind_of(name) != TEXT for name in names):
        return False
    if len(set(names)) < len(names) or not left.body:
        return False
    if {*headings[0]} & {*headings[1]} or right.body[-1].number > left.body[-1].number:
        return True
    if all(FIGURE in usual_kinds(part.body[:_SAMPLE]).values() for part in (left, right)):
        raise InvalidInput(
            f"{source}, row {right.header[-1].number}: an empty column stands before "
            f"{headings[1][0]!r}, so this could be one table or two. Remove the column, or move "
            "the second table below the first."
        )
    return False


def headings_of(block: Block, width: int) -> tuple[list[str], list[str]]:
    """A heading for each column, and the texts of the header that are about the whole table."""
    tiers = [[cell_at(line.cells, at) for at in range(width)] for line in block.header]
    if len(tiers) == 1:
        return tiers[0], []
    general, units, names = list[str](), [""] * width, list[list[str]]()
    for at, (line, tier) in enumerate(zip(block.header, tiers, strict=True)):
        texts = texts_of(tier[1:])
        is_units = at > 0 and _holds_units(line, block.header[at - 1])
        is_general = (
            sum(map(bool, tier[1:])) == 1 and measure_of_title(texts[0]).scale and width > 2
        )
        if is_general and at:
            general += texts_of(tier)
        elif is_units:
            units = [x.strip("()[]") if kind_of(x) and not _says_unit(x) else "" for x in tier]
            if units[0] and not read_measure(units[0]).is_given:
                names.append([tier[0], *[""] * (width - 1)])
                units[0] = ""
        else:
            names.append(tier)
    headings = names.pop()
    for tier in reversed(names):
        is_dated = has_a_column_for_a_year(headings)
        pairs = zip(_spread(tier, headings), headings, strict=True)
        headings = [_joined(upper, lower, is_dated) for upper, lower in pairs]
    return list(map(_with_unit, headings, units)), general


def _joined(upper: str, lower: str, is_among_years: bool) -> str:
    if is_among_years and lower and _DAY_ALONE.fullmatch(upper) and not re.search(r"\d", lower):
        # The "June 30," over two years is not about the change beside them. A "$" is no name.
        return "" if read_measure(lower).is_given else lower
    return lower if upper == lower or lower.startswith(f"{upper} ") else f"{upper} {lower}".strip()


def _with_unit(heading: str, unit: str) -> str:
    own = split_measure(heading)[1]
    says_it = own.unit and (own.scale or not read_measure(unit, heading).scale)
    return (
        f"{heading} ({unit})" if heading and unit not in ("", heading) and not says_it else heading
    )


def _spread(tier: list[str], lower: list[str]) -> list[str]:
    """Each group's heading over each of its columns. Saving as text keeps only one copy."""
    labels = [at for at, cell in enumerate(tier) if cell and at]
    columns = [at for at, cell in enumerate(lower) if cell and at]
    if not labels or any(tier[at] == tier[at - 1] for at in labels):
        return tier
    spread, size = list(tier), len(columns) // len(labels)
    groups = [columns[at * size : (at + 1) * size] for at in range(len(labels))]
    if size * len(labels) == len(columns) and size and len(labels) > 1:
        # A heading may be centred over its group, which then shows by repeating.
        is_repeated = len({tuple(lower[at] for at in group) for group in groups}) == 1
        if is_repeated and all(g[0] <= x <= g[-1] for x, g in zip(labels, groups, strict=True)):
            for label, group in zip(labels, groups, strict=True):
                spread[group[0] : group[-1] + 1] = [tier[label]] * (group[-1] + 1 - group[0])
            return spread
    for at in columns:
        if not tier[at] and lower[at - 1] and at > labels[0]:
            spread[at] = spread[at - 1]
    return spread
