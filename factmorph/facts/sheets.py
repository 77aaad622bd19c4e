"""The user's own facts as a sheet, by which statements are refuted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from factmorph.facts.catalogue import spelling
from factmorph.facts.catalogue.drafts import ACCORDING_TO
from factmorph.facts.catalogue.schema import Relation
from factmorph.facts.world import World
from factmorph.records.facts import UNKNOWN, Origin
from factmorph.records.refutations import FactSheet, SheetColumn, SheetTable, ValueKind
from factmorph.text.amounts import read_amount

_KINDS: dict[str, ValueKind] = {"amount": "amount", "date": "date", "year": "date", "flag": "flag"}
_LONGEST_NAME = 4
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_PREDICATE = re.compile(r"\{subject\} \[(?P<verb>[^|\]]+)[^\]]*\](?P<rest>[^{}]*)(?:\{object\})?")


def sheet_of(world: World) -> FactSheet | None:
    """None for the starter facts and Wikidata, where a value that is not recorded may be true."""
    origins: dict[str, list[Origin]] = defaultdict(list)
    for origin in world.origins:
        origins[world.catalogue.resolve(origin.relation) or ""].append(origin)
        origins[spelling(origin.relation)].append(origin)
    cells: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (subject, id_), doubt in world.own_cells().items():
        if not doubt and world.label(subject) and id_ not in world.scoped:
            kind = next(iter(world.profile(subject).classes), "")
            cells[kind][id_].add(subject)
    tables = []
    for kind, by_relation in sorted(cells.items()):
        subjects = sorted(set().union(*by_relation.values()))
        columns = []
        for id_, known in sorted(by_relation.items()):
            found = origins[id_] or origins[spelling(world.catalogue.relations[id_].name or id_)]
            columns += _columns(world, id_, subjects, known, found)
        columns += filter(None, (_unasked(origin, subjects) for origin in world.origins))
        names = tuple(_names(world, subject) for subject in subjects)
        tables.append(SheetTable(kind=kind, names=names, columns=tuple(columns)))
    tables += _tables_of_pages(world)
    return FactSheet(tables=tuple(tables)) if any(table.columns for table in tables) else None


def _tables_of_pages(world: World) -> Iterator[SheetTable]:
    """A reply does not say which page it means, so what two pages give differently refutes none."""
    quoted = {fact: x for fact, x in world.quotations.items() if fact[1] in world.scoped}
    values = defaultdict(set)
    for subject, id_, value in quoted:
        values[spelling(subject), spelling(world.scoped[id_].name)].add(value)
    fit, unfit, named = [], set(), defaultdict(set)
    for (subject, id_, value), quotation in quoted.items():
        _, name, scope, can_refute = world.scoped[id_]
        named[quotation.page, scope].add(subject)
        is_sure = values[spelling(subject), spelling(name)] == {value}
        is_sure &= (subject, id_, value) in world.facts[id_]
        is_exact = world.catalogue.relations[id_].value in _KINDS
        if can_refute and is_sure and is_exact and _is_plain(subject, name, value, quotation.text):
            fit.append((quotation, scope, id_, subject))
        elif value == UNKNOWN or read_amount(value.partition(" (")[0]):
            # A reply's true number for this cell could be taken for a false one of the next.
            unfit.add(spelling(subject))
    lines: dict[tuple[str, str], dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for quotation, scope, id_, subject in fit:
        if spelling(subject) not in unfit:
            lines[quotation.page, scope][id_][subject] = quotation.line
    for (page, scope), by_relation in sorted(lines.items()):
        # The other rows stay, with empty cells, so that what is said of them is known to be theirs.
        subjects = sorted(named[page, scope])
        columns = [
            column
            for id_, rows in sorted(by_relation.items())
            for column in _columns(
                world, id_, subjects, {*rows}, [Origin(id_, page, "", "line", rows)]
            )
        ]
        if columns:
            names = tuple(_names(world, subject) for subject in subjects)
            yield SheetTable(names=names, columns=tuple(columns))


def _is_plain(subject: str, attribute: str, value: str, quotation: str) -> bool:
    """Whether a statement of the fact could be told from one of its neighbours.

    A report's figures differ only by their year and scale, a step's name is a whole clause, and a
    code looks like a year.
    """
    is_as_written = value in quotation or not read_amount(value)
    has_a_year = _YEAR.search(attribute) or _YEAR.fullmatch(value)
    return is_as_written and not has_a_year and len(subject.split()) <= _LONGEST_NAME


def _names(world: World, subject: str) -> tuple[str, ...]:
    entity = world.entities.get(subject)
    others = (entity.phrase, *entity.aliases) if entity else ()
    return tuple(dict.fromkeys(filter(None, (world.label(subject), *others))))


def _columns(
    world: World, id_: str, subjects: Sequence[str], known: set[str], origins: Sequence[Origin]
) -> list[SheetColumn]:
    """One for each file that has cells of the relation."""
    relation = world.catalogue.relations[id_]
    kind = _KINDS.get(relation.value, "text")
    columns, left = [], set(known)
    for origin in (*origins, Origin(id_, "", "", "row", dict.fromkeys(known, 0))):
        # A spreadsheet's cell has all its values, and a fact table may lack the row for one.
        is_whole = bool(origin.heading) or relation.one_value or kind != "text"
        own = {x for x in left if x in origin.rows and (is_whole or world.is_complete(x, id_))}
        if own and not relation.within:
            left -= own
            cells = {subject: _values(world, subject, id_, kind) for subject in own}
            column = _column(origin, relation.name or id_, kind, subjects, cells)
            columns.append(column.model_copy(update={"wordings": _wordings(relation)}))
    return columns


def _unasked(origin: Origin, subjects: Sequence[str]) -> SheetColumn | None:
    counts = origin.unasked or {}
    if counts.keys().isdisjoint(subjects):
        return None
    return _column(
        origin, origin.relation, "amount", subjects, {x: (y,) for x, y in counts.items()}
    )


def _column(
    origin: Origin,
    name: str,
    kind: ValueKind,
    subjects: Sequence[str],
    cells: Mapping[str, tuple[str, ...]],
) -> SheetColumn:
    return SheetColumn(
        name=name,
        value=kind,
        source=origin.source,
        heading=origin.heading,
        row_word=origin.row_word,
        cells=tuple(cells.get(subject, ()) for subject in subjects),
        rows=tuple(origin.rows.get(subject, 0) for subject in subjects),
    )


def _values(world: World, subject: str, id_: str, kind: ValueKind) -> tuple[str, ...]:
    values = world.values(subject, id_)
    return tuple(values if kind == "date" else map(world.label, values))


def _wordings(relation: Relation) -> tuple[str, ...]:
    texts = (wording.text.partition(ACCORDING_TO)[0] for wording in relation.wordings)
    found = filter(None, map(_PREDICATE.fullmatch, texts))
    return tuple(" ".join(f"{each['verb']}{each['rest']}".split()) for each in found)
