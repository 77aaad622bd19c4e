"""Users' fact tables and entity tables."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from factmorph.facts.catalogue import COMPLETE
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.cells import is_placeholder
from factmorph.facts.sources.statements import bare_date, id_in
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID, Entity, Fact, Origin
from factmorph.tables import read_table
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Header, Layout, NoHeader, Row
from factmorph.tables.sheets import HIDDEN, Notes
from factmorph.terminal import clipped
from factmorph.text.dates import read_date

_log = logging.getLogger(__name__)

_FACTS = Layout(
    "facts",
    required=("subject", "relation", "object"),
    optional=("start", "end", "subject label", "object label"),
    synonyms={
        "subject": ("head", "item"),
        "relation": ("predicate", "property", "relationship"),
        "object": ("tail", "value"),
        "start": ("start date", "start time", "start year", "from", "since", "valid from"),
        "end": ("end date", "end time", "end year", "to", "until", "valid to", "valid until"),
        "subject label": ("item label",),
        "object label": ("value label",),
    },
)
_ENTITIES = Layout(
    "entities",
    required=("id", "label"),
    optional=("description", "aliases", "phrase", "sitelinks"),
    synonyms={
        "id": ("qid", "item", "entity"),
        "label": ("name", "item label"),
        "description": ("item description",),
        "aliases": ("alias", "also known as"),
    },
)

_ID_LABEL = {*_ENTITIES.required}
_NO_DATE = {"-", "–", "—", "n/a", "na", "nan", "nat", "null", "none"}
_STILL_TRUE = re.compile(r"present|now|current|today|ongoing|9999(-12-31.*)?")


def read_fact_table(path: Path, options: ReadOptions) -> Iterator[Fact | Entity | Origin]:
    resolve = lru_cache(maxsize=4096)(options.catalogue.resolve)
    header, ignored = None, set[str]()
    rows: dict[str, dict[str, int]] = defaultdict(dict)
    table = read_table(path, (_FACTS, _ENTITIES), encoding=options.encoding, sheets=options.sheet)
    with closing(FirstSeen()) as labels:
        for row in _without_hidden_facts(table, resolve, options):
            if row.header is not header:
                header = row.header
                _warn_of_new_ignored_columns(path, header, ignored)
            if header.layout is _ENTITIES:
                yield _entity(row, labels)
                continue
            relation = _cell(row, "relation")
            known_as = resolve(relation)
            if known_as or not options.catalogue_only:
                fact = _fact(row, relation, known_as in options.date_relations, options)
                yield fact
                yield from _labels_beside(fact, row)
                if options.wide and not (fact.end or WIKIDATA_ID.fullmatch(fact.subject)):
                    rows[relation].setdefault(fact.subject, row.number)
    row_word = header.where.rpartition(", ")[2] if header else ""
    yield from (Origin(name, path.name, "", row_word, found) for name, found in rows.items())


def _without_hidden_facts(
    rows: Iterable[Row], resolve: Callable[[str], str | None], options: ReadOptions
) -> Iterator[Row]:
    """A set that is declared complete cannot lose a member, whose absence would prove a "No"."""
    notes: dict[str, Notes] = defaultdict(Notes)
    hidden: dict[tuple[str, str | None], Row] = {}
    declared = set[tuple[str, str | None]]()
    for row in rows:
        is_a_fact = row.header.layout is _FACTS
        if is_a_fact and row.is_hidden:
            notes[row.header.source].add(HIDDEN, row.number)
            hidden.setdefault((_cell(row, "subject"), resolve(_cell(row, "relation"))), row)
            continue
        if is_a_fact and resolve(str(row.cells.get("relation") or "")) == COMPLETE:
            declared.add((_cell(row, "subject"), resolve(_cell(row, "object"))))
        yield row
    for (subject, relation), row in hidden.items():
        entry = options.catalogue.relations.get(relation or "")
        if entry and (entry.complete or (subject, relation) in declared):
            raise row.problem(
                f"it is hidden or filtered away, but {entry.name!r} is declared complete, so "
                'leaving it out would prove a false "No". Show the row, or delete it.'
            )
    for source, found in notes.items():
        _log.warning("%s: %s", source, *found.sentences())


def is_wide(path: Path, options: ReadOptions) -> bool:
    """False for a fact table, also one with a misspelt column, and for a bare entity table."""
    try:
        next(read_table(path, [_FACTS], encoding=options.encoding, sheets=options.sheet))
    except NoHeader as error:
        rows = ({str(cell).strip().casefold() for cell in cells} for cells in error.tried)
        return not any(len(names & {*_FACTS.required}) > 1 or names >= _ID_LABEL for names in rows)
    return False


def may_be_entities(path: Path, options: ReadOptions) -> bool:
    """Whether it has ids, names and no column that an entity table would leave unread."""
    try:
        rows = read_table(path, [_ENTITIES], encoding=options.encoding, sheets=options.sheet)
        return not next(rows).header.ignored
    except NoHeader:
        return False


def _warn_of_new_ignored_columns(path: Path, header: Header, ignored: set[str]) -> None:
    """A misspelt `end` would otherwise make every ended fact look current."""
    if new := [name for name in header.ignored if name not in ignored]:
        ignored.update(new)
        names = clipped(", ".join(map(repr, new)), 200)
        _log.warning("%s: these columns are not read: %s.", path, names)


def _name(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text
    return " ".join(text.split())


def _cell(row: Row, column: str) -> str:
    """An id or a name. Wikidata's query service writes ids as addresses."""
    text = _name(row.text(column))
    if "www.wikidata.org/" in text:
        return UNKNOWN if "/genid/" in text else id_in(text.strip("<>")) or text
    return text


def _fact(row: Row, relation: str, takes_date: bool, options: ReadOptions) -> Fact:
    if takes_date:
        value = _date(row, "object", options) or UNKNOWN
    elif is_placeholder(value := _cell(row, "object")):
        value = UNKNOWN
    start = _date(row, "start", options) if "start" in row.cells else ""
    end = _date(row, "end", options) if "end" in row.cells else ""
    return Fact(_cell(row, "subject"), relation, value, start, end)


def _date(row: Row, column: str, options: ReadOptions) -> str:
    text = _cell(row, column)
    if not text or text.lower() in _NO_DATE:
        return ""
    if is_placeholder(text):
        return UNKNOWN
    if column == "end" and _STILL_TRUE.fullmatch(text.lower()):
        return ""
    if text.endswith("Z") and "www.wikidata.org/" in row.text("subject"):
        return bare_date(text)
    try:
        return read_date(text, options.date_order) or UNKNOWN
    except ValueError as error:
        raise row.problem(f"the {column} {clipped(text, 60)!r} {error}.") from None


def _labels_beside(fact: Fact, row: Row) -> Iterator[Entity]:
    for column, id_ in (("subject label", fact.subject), ("object label", fact.object)):
        if column in row.cells and id_ != UNKNOWN:
            label = _name(row.text(column))
            if label and label != id_ and label != row.text(column.removesuffix(" label")):
                yield Entity(id_, label)


def _entity(row: Row, labels: FirstSeen) -> Entity:
    id_ = _cell(row, "id")
    # A row may add only a description or aliases, and Wikidata has items with no English label.
    label = _name(row.text("label")) if str(row.cells.get("label") or "").strip() else ""
    if label and (earlier := labels.earlier(id_, label)) not in (None, label):
        raise row.problem(
            f"the id {id_!r} has the label {earlier!r} in an earlier row and {label!r} here. "
            "Give each entity its own id, and put other names in aliases."
        )
    return Entity(
        id_,
        label,
        _name(row.text("description")),
        tuple(dict.fromkeys(map(_name, row.texts("aliases")))),
        _name(row.text("phrase")),
        row.integer("sitelinks"),
    )
