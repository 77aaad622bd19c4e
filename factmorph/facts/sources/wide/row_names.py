"""Composing the name that a customer would give each row of a table, and dealing with namesakes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import spelling
from factmorph.facts.catalogue.heading_words import is_plural
from factmorph.facts.catalogue.lexicon import COMPETITORS, PEOPLE, SIDES
from factmorph.facts.catalogue.schema import FLAGS, YES
from factmorph.facts.sources.sheets.cells import is_date, parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.headings import in_words, kind_of_rows
from factmorph.facts.sources.sheets.misfits import without_misfits
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.sources.wide.chosen_columns import listed
from factmorph.facts.sources.wide.column_roles import key_of
from factmorph.facts.sources.wide.naming_columns import (
    NamingColumns,
    is_a_contest,
    stage_of,
    tidy_name,
)
from factmorph.facts.sources.wide.ticks import is_mark
from factmorph.facts.sources.wide.vague_columns import Subject
from factmorph.records.facts import UNKNOWN
from factmorph.terminal import clipped
from factmorph.text.amounts import read_amount
from factmorph.text.numerals import SMALL_NUMBERS

_STAGES = {"game": "match", "wk": "week", "rnd": "round", "rd": "round"}
_STAGES |= {"match day": "week", "matchday": "week"}
_SAMPLE = 200
_NOT_YET_NAMED = re.compile(r'"?TB[ACD]"?')
_COUNTER = re.compile(r" \(\d+/\d+\)$")
_YEARS = re.compile(r"\d{4}(?:[-–/]\d{2,4})?")


class Naming(NamedTuple):
    table: Table
    """With the cells that variants take from their product."""
    kind: str
    columns: list[int]
    """Those in every name. They are not asked."""
    qualifiers: dict[int, set[int]]
    """Those that tell apart only the rows that would share a name, each with those rows."""
    names: list[str]
    phrases: list[str]
    """Where a name alone will not do in a sentence: "week 2"."""


def name_rows(
    table: Table, roles: Sequence[str], told: Sequence[int] = (), *, is_joined: bool = False
) -> Naming:
    """`told` are the columns that the user chose.

    A few rows that cannot be told apart keep what they agree on. In a table that is joined by
    ids they are refused: what the other table says of one would be taken for true of all.
    """
    columns = NamingColumns(table, roles)
    naming = list(told) or columns.naming()
    if len(naming) == 1:
        table = _inheriting(table, naming[0], columns.options(naming))
    table = without_misfits(_without_strays(table, naming[0]), naming)
    kind, plain = _kind(table, naming), [_name(table, row.cells, naming) for row in table.rows]
    phrases = [_phrase(table, name, naming, kind) for name in plain]
    names, used = list(plain), dict[int, set[int]]()
    for rows in _namesakes(table, plain, naming):
        telling = [] if told else columns.telling_apart(table, rows, naming)
        if not telling and not all(table.rows[row].section for row in rows):
            continue
        for at in telling:
            used.setdefault(at, set()).update(rows)
        for row in rows:
            parts = [(table.headings[at], table.rows[row].cells[at]) for at in telling]
            parts = parts or [("section", table.rows[row].section)]
            names[row] = qualified(plain[row], parts)
            phrases[row] = phrases[row] and qualified(phrases[row], parts)
    if shared := list(_namesakes(table, names, naming)):
        # Results that repeat a year or a player were most likely named by the wrong column.
        is_misnamed = Subject(table, kind).is_of_results or 2 * sum(map(len, shared)) >= len(names)
        if is_joined or is_misnamed:
            raise _shared_name(table, names, shared[0])
        table = _where_they_agree(table, shared, names, naming)
    if len(used) == 1 and all(map(str.__ne__, names, plain)):
        naming, used = [*naming, *used], {}
    return Naming(table, kind, naming, dict(sorted(used.items())), names, phrases)


def qualified(name: str, options: Iterable[tuple[str, str]]) -> str:
    """With the options' headings and values: "Hoodie (Red, size 42, with logo)"."""

    def said(heading: str, value: str) -> str:
        if value.lower() in FLAGS and len(value) > 1:
            return f"{'with' if FLAGS[value.lower()] == YES else 'without'} {in_words(heading)}"
        is_bare = value.rstrip(".").isdecimal() and key_of(heading) not in vocabulary.TIMES
        return f"{in_words(heading)} {value}" if is_bare else tidy_name(value)

    parts = ", ".join(said(*option) for option in options if parts_of(option[1]))
    return f"{name} ({parts})" if parts else name


def _kind(table: Table, naming: Sequence[int]) -> str:
    keys = [key_of(table.headings[at]) for at in naming]
    if keys[0] == "year" and any(is_a_contest(table, at) for at in naming):
        return "occasion"
    names = table.column(naming[0])[:_SAMPLE]
    if keys[0] in vocabulary.CONTESTS and all(map(_YEARS.search, names)):
        return "occasion"
    if keys[0] == "opponent":
        return "match"
    if keys[0] == "title" and {"year", "role"} <= set(map(key_of, table.headings)):
        return "production"
    if keys[0] in vocabulary.GIVEN_NAMES:
        return "entry"
    if keys[0] in vocabulary.HOME_SIDES and keys[1:]:
        return "fixture"
    if keys[0] in vocabulary.TIMES and not re.search(r"\d", "".join(names)):
        return "item"
    if keys[0].rpartition(" ")[2] == "date" or all(map(is_date, names)):
        has_days = 2 * sum(bool(re.search(r"(?<!\d)\d\d?(?!\d)", x)) for x in names) > len(names)
        is_played = any(key_of(x).startswith("opponent") for x in table.headings)
        return "period" if not has_days else "match" if is_played else "date"
    stage = stage_of(keys[0])
    if stage in vocabulary.STAGES and table.rows[0].cells[naming[0]].rstrip(".").isdecimal():
        return _STAGES.get(stage, stage)
    return kind_of_rows(
        table.headings[naming[keys[0] in vocabulary.MAKERS and len(keys) > 1]] or "#"
    )


def _name(table: Table, cells: Sequence[str], naming: Sequence[int]) -> str:
    """Words join, and anything else goes in brackets. "Acme" is not said twice in "Acme X1"."""
    name, rest = tidy_name(cells[naming[0]]), []
    if key_of(table.headings[naming[0]]) in COMPETITORS:
        name = _COUNTER.sub("", name)
    for at in naming[1:]:
        part, key = tidy_name(cells[at]), key_of(table.headings[at])
        if key in vocabulary.AWAY_SIDES:
            name = f"{name} v {part}"
        elif part.casefold().startswith(f"{name.casefold()} "):
            name = part
        elif key in vocabulary.OPTIONS - vocabulary.TIERS or key in vocabulary.TIMES:
            rest.append((table.headings[at], part))
        elif parts_of(part):
            name = f"{name} {part}".strip()
    return name and qualified(name, rest)


def _phrase(table: Table, name: str, naming: Sequence[int], kind: str) -> str:
    if kind == "occasion":
        lacks_a_noun = key_of(table.headings[naming[0]]) == "games" and "Games" not in name
        return f"the {name.removeprefix('The ')}{' Games' * lacks_a_noun}"
    if key_of(table.headings[naming[0]]) == "opponent":
        return f"the match against {name}"
    if kind == "match" and re.search(r"\bdate$", key_of(table.headings[naming[0]])):
        return f"the match on {name}"
    if kind == "season" and _YEARS.fullmatch(name):
        return f"the {name} season"
    if re.fullmatch(r"\d+(?:st|nd|rd|th)", name) and kind != "item":
        return f"the {name} {kind.removesuffix('s') if is_plural(kind) else kind}"
    heading = table.headings[naming[0]]
    is_a_label = (len(name) == 1 and name.isupper()) or name.lower() in SMALL_NUMBERS
    if is_a_label and kind not in {*vocabulary.THINGS, "item"}:
        return f"{in_words(heading)} {name}"
    if not re.fullmatch(r"\d+\.?" if kind != "route" else r"\d+[A-Z]?", name) or (
        kind in vocabulary.TIMES and len(name) > 2
    ):
        return ""
    is_short = key_of(heading) in ("wk", "rnd", "rd") or stage_of(key_of(heading)) == kind
    return f"{kind if is_short else in_words(heading)} {name.rstrip('.')}".strip()


def _namesakes(table: Table, names: Sequence[str], naming: Sequence[int]) -> Iterator[list[int]]:
    """The rows of each name that stands for different rows."""
    groups = defaultdict(list)
    for at, (row, name) in enumerate(zip(table.rows, names, strict=True)):
        if not name:
            column = (
                repr(table.headings[naming[0]]) if table.headings[naming[0]] else "the first column"
            )
            raise table.problem(
                row,
                f"{column} is empty. Name the {table.row_word} there, remove it, or choose "
                "another column with --name-column.",
            )
        groups[spelling(name)].append(at)
    return (rows for rows in groups.values() if len({table.rows[at].cells for at in rows}) > 1)


def _shared_name(table: Table, names: Sequence[str], rows: list[int]) -> InvalidInput:
    first = table.rows[rows[0]]
    second = next(at for at in rows if table.rows[at].cells != first.cells)
    return table.problem(
        table.rows[second],
        f"{clipped(names[second], 60)!r} also names {table.row_word} {first.number}, so a question "
        "about it would have two answers. Give each its own name, or pass --name-column for each "
        "column that is part of the name.",
    )


def _where_they_agree(
    table: Table, shared: list[list[int]], names: Sequence[str], naming: Sequence[int]
) -> Table:
    """Of the rows that share a name, only what all of them say is known."""
    rows = list(table.rows)
    for group in shared:
        columns = zip(*(rows[at].cells for at in group), strict=True)
        agreed = tuple(
            cells[0] if at in naming or len({*cells}) == 1 else UNKNOWN
            for at, cells in enumerate(columns)
        )
        for at in group:
            rows[at] = rows[at]._replace(cells=agreed)
    note = (
        f"These names have several {table.row_word}s, so the cells that differ are not asked: "
        f"{listed([names[group[0]] for group in shared])}. To ask them, give each its own name."
    )
    return replace(table, rows=tuple(rows), notes=(*table.notes, note))


def _inheriting(table: Table, naming: int, options: Sequence[int]) -> Table:
    """A row with a size or the like, and no name, is a variant of the product above it.

    It takes the texts that no variant gives, but no amount: a price may be the first one's alone.
    A product's row that has no size of its own passes on everything.
    """
    nameless = [row.cells for row in table.rows if not row.cells[naming]]
    if not nameless or not all(any(cells[at] for at in options) for cells in nameless):
        return table
    own = {at for cells in nameless for at, cell in enumerate(cells) if cell}
    rows, product = [], table.rows[0].cells
    for row in table.rows:
        if row.cells[naming]:
            product = row.cells
            rows.append(row)
            continue
        is_general = not any(product[at] for at in own.intersection(options))
        passed_on = (
            cell if is_general or not cell or at == naming else _passed_on(cell, at in own)
            for at, cell in enumerate(product)
        )
        cells = (cell or other for cell, other in zip(row.cells, passed_on, strict=True))
        rows.append(row._replace(cells=tuple(cells)))
    return replace(table, rows=tuple(rows))


def _without_strays(table: Table, naming: int) -> Table:
    """A list of champions has rows named "Vacant", and a list of years one named "Career"."""
    key, names = key_of(table.headings[naming]), table.column(naming)
    strays = set(filter(_NOT_YET_NAMED.fullmatch, names))
    if key in vocabulary.TIMES:
        dated = r"\d" if key == "date" else r"\d{4}"
        undated = {name for name in names if tidy_name(name) and not re.search(dated, name)}
        strays |= undated if 4 * sum(name in undated for name in names) < len(names) else set()
    elif key == "month":
        strays |= {name for name in names if name.lower() in ("year", "annual")}
    elif key == "party" and PEOPLE.intersection(map(key_of, table.headings[naming + 1 :][:1])):
        # Turnout and the like run on into the candidate's cell.
        strays |= {
            x for x, other in zip(names, table.column(naming + 1), strict=True) if x == other
        }
    elif key in COMPETITORS | SIDES | PEOPLE | {"name"}:
        strays |= {name for name in names if name.lower() in vocabulary.VACANCIES}
    rows = tuple(row for row in table.rows if row.cells[naming] not in strays)
    if not strays or not rows:
        return table
    note = (
        f"These name nothing, and their {table.row_word}s are left out: {listed(sorted(strays))}."
    )
    return replace(table, rows=rows, notes=(*table.notes, note))


def _passed_on(cell: str, varies: bool) -> str:
    return UNKNOWN if varies or read_amount(cell) or is_mark(cell) else cell
