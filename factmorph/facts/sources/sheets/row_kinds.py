"""The lines under a header that are no rows: footnotes, sections, totals, and broken ones."""

import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile

from factmorph.errors import InvalidInput
from factmorph.facts.sources.sheets.cell_kinds import (
    FIGURE,
    PERIOD,
    TEXT,
    cell_at,
    has_a_column_for_a_year,
    kind_of,
    texts_of,
    usual_kinds,
)
from factmorph.facts.sources.sheets.cells import number_in
from factmorph.facts.sources.sheets.column_units import read_measure
from factmorph.facts.sources.sheets.line_breaks import Broken, of_lines
from factmorph.facts.sources.sheets.sheet_words import WORDS, label_words, says
from factmorph.facts.sources.sheets.sums import roughly
from factmorph.tables.sheets import Line, Notes
from factmorph.terminal import clipped
from factmorph.text.units import CURRENCY

_SAMPLE = 200
_NOTE_MARK = re.compile(r"[*†‡^¹²³⁴⁵⁶⁷⁸⁹]+|\[\w{1,2}\]|\(\w\)|\w\) |# ")
_MARKS = re.compile(
    r"(?<=\S) ?(?:\[(?:\d{1,3}|[a-z]|(?:note|nb|n) ?\d+|[a-z ]+ needed|dead link|dubious[^\]]*)\]"
    r"|[†‡]+|(?<=\w\w)[♥♦♠♣]$)|(?<=^(?:19|20)\d\d) \d$"
    r"|(?:(?<=\w\w)|(?<=[\d%).€])) ?\*{1,3}(?=$|, )"
)
_RAISED_NUMBER = "[¹²³⁴-⁹][⁰¹²³⁴-⁹]?"
_RAISED = re.compile(
    rf"(?<=[^\s⁰¹²³⁴-⁹⁺⁻]) ?⁽?{_RAISED_NUMBER}(?:[, ] ?{_RAISED_NUMBER})*⁾?(?=$|[ ,;])"
)
_POWER = re.compile(
    r"(?i)(?:(?<![a-z])(?:[kcm]?m|ft|in|yd|mi|met(?:er|re)s?|feet|foot|inch(?:es)?|miles?) ?[²³]"
    r"|(?<![a-z])(?![kmgt]b)[a-z]{1,3}[²³]"
    r"|(?<![\w.,])(?:(?:10|[a-z])[⁰¹²³⁴-⁹]+|2[⁰¹²³⁴-⁹]{2}|2[⁷⁸⁹]))$"
)
"""The end of an area, a volume, a formula or a power, whose raised digits are no mark."""
_HAS_MARKS = re.compile(r"[\[†‡♥♦♠♣*¹²³⁴⁵⁶⁷⁸⁹(]|\d{4} \d")
SUMS_UP = re.compile(r"(?i)^(?:grand |sub-?)?totals?\b|\b(?:sub-?)?totals?:?$|^(?:average|mean)\b")
_A_SUM = re.compile(rf"(?:{CURRENCY}) ?[1-9][\d,.]*\+?")
_THOUSANDS = re.compile(rf"(?P<sign>{CURRENCY})? ?[1-9]\d{{0,2}},\d{{3}}(?:\.\d+)?(?: ?\D+)?")


def without_footnotes(body: list[Line], notes: Notes) -> tuple[list[Line], list[str]]:
    """The lines above the footnotes, and the footnotes' texts."""
    kinds = usual_kinds(body[:_SAMPLE])
    start = len(body)
    for at in reversed(range(1, len(body))):
        line, texts = body[at], texts_of(body[at].cells)
        is_marked = _NOTE_MARK.match(texts[0]) or (
            texts[0].partition(":")[0].lower() in WORDS["note_openings"] and ":" in texts[0]
        )
        has_values = any(kind_of(x) != TEXT for x in line.cells[1:] if x and x != texts[0])
        is_partial = len(texts) < len(kinds) or set(kinds.values()) != {TEXT}
        if len(texts) > 1 and (has_values or not is_marked or not is_partial):
            break
        is_merged = sum(map(bool, line.cells)) > 1
        is_a_sentence = texts[0].count(" ") > 3 or (len(line.cells) == 1 and " " in texts[0])
        is_a_rule = len(texts[0]) > 2 and not any(map(str.isalnum, texts[0]))
        if is_marked or is_merged or line.follows_gap or is_a_sentence or is_a_rule:
            start = at
    for line in body[start:]:
        notes.add("Left out the notes below the table", line.number)
    return body[:start], [" ".join(texts_of(line.cells)) for line in body[start:]]


def without_marks(lines: list[Line], footnotes: Sequence[str], notes: Notes) -> list[Line]:
    """Without the marks that point to footnotes. A "(1)" is one only if a footnote opens so."""
    openings = (re.match(r"\(\w\)", footnote) for footnote in footnotes)
    own = tuple(found[0] for found in openings if found)

    def unmarked(cell: str) -> str:
        if isinstance(cell, Broken):
            return of_lines(map(unmarked, cell.lines))
        text = _RAISED.sub(_unless_a_power, _MARKS.sub("", cell))
        while text.endswith(own) and len(text) > 3:
            text = text[:-3].rstrip()
        return cell if text == cell else text

    def clean(line: Line) -> Line:
        cells = tuple(map(unmarked, line.cells))
        if cells != line.cells:
            notes.add("Left out the marks of footnotes", line.number)
        return line._replace(cells=cells)

    return [clean(x) if _HAS_MARKS.search("".join(x.cells)) else x for x in lines]


def _unless_a_power(raised: re.Match[str]) -> str:
    return raised[0] if _POWER.search(raised.string[: raised.end()][-20:]) else ""


def refuse_shifted_cells(
    header: Sequence[str], body: Sequence[Line], spaced: Collection[int], source: str
) -> None:
    """In text, a cell too many or too few moves its neighbours under other headings.

    `spaced` are the numbers of the lines in which a space follows a separator.
    """
    width = len(header)
    named = max(at for at, cell in enumerate(header) if cell) + 1
    rows = [line for line in body if len(texts_of(line.cells)) > 1]
    short = [line for line in rows if len(line.cells) < named]
    whole = [line for line in rows if len(line.cells) >= named][:_SAMPLE]
    kinds, seen = usual_kinds(whole[::-1]), {x for line in whole for x in enumerate(line.cells)}
    # An extra separator at the end of every row is a habit. In some rows only, it shifts cells.
    is_even = all(len(line.cells) > width for line in rows)
    for line in rows:
        end = cell_at(line.cells, named - 1)
        is_misplaced = kinds.get(named - 1) == TEXT and kind_of(end) == FIGURE
        has_room = (end and (short or is_misplaced)) or any(line.cells[named:])
        if any(line.cells[width:]) or (len(line.cells) > width and not is_even):
            what = "there are more cells than the header has columns"
        elif has_room and _has_a_split_number(line, any(line.cells[named:])):
            what = "a comma seems to have cut a number in two"
        elif end and short and line.number in spaced and 2 * len(spaced) < len(rows):
            what = "a comma seems to have cut a text in two"
        else:
            continue
        raise InvalidInput(
            f"{source}, row {line.number}: {what}. If a cell holds the separator, put that cell "
            "in double quotes. Give every row as many cells as the header."
        )
    is_habit = len(short) > 1 and all(line.cells[named - 1] for line in whole)
    for line in short:
        last = len(line.cells) - 1
        kind, cell = kind_of(line.cells[last]), line.cells[last]
        later = [at for at in range(last + 1, named) if kinds.get(at) == kind]
        if kind == kinds.get(last, kind):
            later = [at for at in later if not says(header[at], "remarks") and at == last + 1]
            later = [] if is_habit or (last, cell) in seen or _is_set_apart(line, whole) else later
        if later and cell.lower() not in WORDS["stand_ins"] and not SUMS_UP.search(line.cells[0]):
            raise InvalidInput(
                f"{source}, row {line.number}: there are fewer cells than the header has columns, "
                f"so {clipped(cell, 40)!r} could be the {header[last]} or the "
                f"{header[later[0]]}. Give the row a separator for each empty cell."
            )


def refuse_a_row_of_headings(rows: Sequence[Line], headings: Sequence[str], source: str) -> None:
    """A row that is labelled "$ million" heads those below it, in a way that is not known."""
    is_a_statement = has_a_column_for_a_year(headings)
    # Among other sums, "$1000" is a sum, and does not say "in thousands".
    sums = [row for row in rows[:_SAMPLE] if _A_SUM.fullmatch(row.cells[0])]
    are_sums = not all(read_measure(row.cells[0]).scale for row in sums)
    for row in rows[:_SAMPLE]:
        if are_sums and row in sums:
            continue
        measure = read_measure(row.cells[0])
        if measure.scale and len(row.cells[0]) > 2 and (measure.currency or is_a_statement):
            raise InvalidInput(
                f"{source}, row {row.number}: a row of its headings cannot be told from its "
                f"values. Move {row.cells[0]!r} into the header, or start another table there."
            )


def _has_a_split_number(line: Line, needs_no_sign: bool) -> bool:
    joined = (_THOUSANDS.fullmatch(f"{a},{b}") for a, b in pairwise(line.cells))
    return any(found and (found["sign"] or needs_no_sign) for found in joined)


def _is_set_apart(line: Line, whole: Sequence[Line]) -> bool:
    """Whether its last cell has the sign or the unit of its own column, and not of the next."""
    last = len(line.cells) - 1

    def signs(lines: Sequence[Line], at: int) -> set[str]:
        cells = (each.cells[at] for each in lines)
        return {re.sub(r"[\d., ]", "", cell) for cell in cells if number_in(cell)}

    own = signs([line], last)
    return bool(own & signs(whole, last)) and not own & signs(whole, last + 1)


def in_sections(body: list[Line], headings: Sequence[str], notes: Notes) -> Iterator[Line]:
    """The rows, each with the label that stands above its group. Totals are left out."""
    kinds = usual_kinds([x for x in body[:_SAMPLE] if len(texts_of(x.cells)) > 1])
    is_a_statement = has_a_column_for_a_year(headings)
    sums, section, has_sections, follows_total = _Sums(), "", False, False
    for at, line in enumerate(body):
        below = body[at + 1] if at + 1 < len(body) else None
        if label := _lone_label(line, kinds):
            is_plain = label.endswith(":") or sum(map(bool, line.cells)) > 1 or is_a_statement
            is_placed = not at or has_sections or follows_total or line.follows_gap
            if is_plain or (below and is_placed and len(kinds) > 1):
                section, has_sections = label.rstrip(":"), True
                notes.add("Took the rows with only a label for headings of sections", line.number)
                sums.restart()
                continue
        ends_a_group = not at or not below or _ends_the_group_above(below, kinds)
        is_unlabelled = is_a_statement and kinds.get(0) == TEXT and not _total_label(line)
        follows_total = _is_a_total(line, kinds, sums, ends_a_group, follows_total) or (
            is_unlabelled and not line.cells[0]
        )
        if follows_total:
            notes.add("Left out totals and averages", line.number)
            sums.restart()
        else:
            sums.rows.append(line)
            yield line._replace(section=section)


def _ends_the_group_above(line: Line, kinds: dict[int, str]) -> bool:
    is_total = _total_label(line).lower() in WORDS["totals"]
    return line.follows_gap or is_total or bool(_lone_label(line, kinds))


def _lone_label(line: Line, kinds: dict[int, str]) -> str:
    texts = texts_of(line.cells)
    if len(texts) > 1 or kind_of(texts[0].rstrip(":")) not in (TEXT, PERIOD):
        return ""
    first = line.cells.index(texts[0])
    is_merged = first == 0 and all(line.cells) and len(line.cells) > 2
    is_out_of_place = first > 0 and kinds.get(first) == FIGURE and kinds.get(0) == TEXT
    naming = min((at for at, kind in kinds.items() if kind == TEXT), default=0)
    is_a_name = first in (0, naming) and not any(line.cells[first + 1 :])
    return texts[0] if is_merged or is_out_of_place or is_a_name else ""


def _total_label(line: Line) -> str:
    words = (cell for cell in line.cells if kind_of(cell) == TEXT)
    return next(words, "").strip(" :=*")


class _Sums:
    """The rows so far, and the places from which a total may count them."""

    def __init__(self) -> None:
        self.rows: list[Line] = []
        self._starts = [0]
        self._running: dict[int, list[Decimal]] = {}

    def restart(self) -> None:
        self._starts = [0, *self._starts[-2:], len(self.rows)]

    def are_in(self, line: Line, share: float = 0.5) -> bool:
        """Whether that share of its numbers are sums of those above, or means if it says so."""
        is_mean = _total_label(line).lower().startswith(("av", "mean"))
        values = {at: value for at, cell in enumerate(line.cells) if (value := roughly(cell))}
        fitting = sum(self._fits(at, value, is_mean) for at, value in values.items())
        return fitting >= max(1, share * len(values))

    def _fits(self, at: int, value: Decimal, is_mean: bool) -> bool:
        running = self._running.setdefault(at, [Decimal(0)])
        for row in self.rows[len(running) - 1 :]:
            running.append(running[-1] + roughly(row.cells[at]))
        sums = ((running[-1] - running[x], len(self.rows) - x) for x in self._starts)
        results = (total / (count if is_mean else 1) for total, count in sums if count > 1)
        return any(abs(result - value) <= abs(value) / 500 for result in results)


def _is_a_total(
    line: Line, kinds: dict[int, str], sums: _Sums, ends_a_group: bool, follows_total: bool
) -> bool:
    """A row may also be the oil company Total, or the film Total Recall."""
    label = _total_label(line)
    word = label.lower()
    if not label:
        is_nameless = kinds.get(0) == TEXT and not line.cells[0]
        return is_nameless and sums.are_in(line)
    if word in WORDS["beside_totals"]:
        return follows_total
    if word.partition(" ")[0] == "all":
        return ends_a_group and sums.are_in(line)
    word = re.sub(r" \(.*\)$|: .*", "", word)
    if word not in WORDS["totals"] and not SUMS_UP.search(label):
        # A state below its districts has none of their texts, and the sums of some numbers.
        texts = [cell_at(line.cells, at) for at, kind in kinds.items() if kind == TEXT and at]
        is_blank = ends_a_group and len(texts) > 1 and not any(map(kind_of, texts))
        is_unnumbered = kinds.get(0) == FIGURE and kind_of(line.cells[0]) == TEXT
        return is_blank and len(sums.rows) > 2 and (is_unnumbered or sums.are_in(line, share=0))
    # Behind a year or an id, "Average" may be a rating.
    if any(map(kind_of, takewhile(lambda cell: label not in cell, line.cells))):
        return sums.are_in(line)
    others = [cell_at(line.cells, at) for at, kind in kinds.items() if kind == TEXT]
    described = [x for x in others if kind_of(x) == TEXT and x.strip(" :=*") != label]
    is_bare = len(others) > 1 and not described
    if word in WORDS["totals"]:
        is_sure = len(label_words(word)) > 1 or word.startswith("sub") or follows_total
        is_last = ends_a_group and (not described or bool(sums.rows))
        return is_sure or is_bare or is_last or sums.are_in(line)
    return is_bare or (not described and sums.are_in(line))
