"""A fact base put into words: each entity's facts, as recorded, in passages under its name."""

import logging
import re
import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from factmorph.facts.base import FactBase, open_fact_base
from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF, Catalogue, load_catalogue
from factmorph.facts.catalogue.schema import FLAGS, NO, Relation
from factmorph.facts.catalogue.wording import Wording, fill
from factmorph.records.facts import UNKNOWN, WIKIDATA_ID
from factmorph.retrieval.packing import from_sentences, packed
from factmorph.retrieval.protocol import Passage
from factmorph.text.dates import date_in_words

_log = logging.getLogger(__name__)

_SCRATCH = """
CREATE TABLE names (id TEXT PRIMARY KEY, label, phrase, description, aliases) WITHOUT ROWID;
CREATE TABLE facts (subject TEXT, relation TEXT, object TEXT, start, "end");
"""
_BY_SUBJECT = """
SELECT f.*, s.label, s.phrase, s.description, s.aliases, r.label AS relation_label,
    o.label AS object_label, o.phrase AS object_phrase
FROM facts AS f
LEFT JOIN names AS s ON s.id = f.subject
LEFT JOIN names AS r ON r.id = f.relation
LEFT JOIN names AS o ON o.id = f.object
ORDER BY f.subject, f.rowid
"""
_PAST = {"is": "was", "are": "were", "has": "had", "have": "had", "can": "could"}
_VOWEL_SOUND = re.compile(r"[aio]|e(?!u)|u(?!ni|s|\.)", re.IGNORECASE)
_MAX_ALIASES = 5


def read_fact_passages(path: Path, relations: Path | None, words: int) -> Iterator[Passage]:
    catalogue = load_catalogue(relations)
    unnamed = 0
    # The empty name makes a scratch file, so that the sorting needs no memory.
    with closing(sqlite3.connect("", check_same_thread=False)) as db:
        with open_fact_base(path) as base:
            _copy(base, db)
            columns = base.columns
        db.row_factory = sqlite3.Row
        for subject, group in groupby(db.execute(_BY_SUBJECT), key=itemgetter("subject")):
            rows = list(group)
            said = [_statement(row, catalogue, columns) for row in rows]
            unnamed += said.count("")
            if title := _name(subject, rows[0]["label"]):
                sentences = dict.fromkeys([*_introduction(title, rows[0]), *filter(None, said)])
                for count, run in enumerate(packed(sentences, words), 1):
                    yield from_sentences(f"{subject}#{count}", title, run)
    if unnamed:
        _log.warning("%s: left out %s facts with a part that has no label.", path, f"{unnamed:,}")


def _copy(base: FactBase, db: sqlite3.Connection) -> None:
    db.executescript(_SCRATCH)
    names: Iterable[tuple[str, ...]] = (
        (e.id, e.label, e.phrase, e.description, ", ".join(e.aliases[:_MAX_ALIASES]))
        for e in base.entities()
    )
    db.executemany("INSERT INTO names VALUES (?, ?, ?, ?, ?)", names)
    stated = (fact for fact in base.facts() if fact.relation != COMPLETE and fact.object != UNKNOWN)
    db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", stated)


def _name(cell: str, label: str | None) -> str:
    """Empty for a Wikidata id without a label. A plain cell is its own name."""
    return label or ("" if WIKIDATA_ID.fullmatch(cell) else cell)


def _introduction(title: str, row: Any) -> Iterator[str]:
    if row["description"]:
        yield _sentence(f"{title}: {row['description']}")
    if row["aliases"]:
        yield _sentence(f"{row['phrase'] or title} is also known as {row['aliases']}")


def _statement(row: Any, catalogue: Catalogue, columns: Container[str]) -> str:
    subject = _name(row["subject"], row["phrase"] or row["label"])
    object_ = _name(row["object"], row["object_phrase"] or row["object_label"])
    name = _name(row["relation"], row["relation_label"])
    # A Wikidata property means what Wikidata says, even if its label is one of our names.
    id_ = catalogue.resolve(row["relation"] if WIKIDATA_ID.fullmatch(row["relation"]) else name)
    if row["relation"] in columns and not catalogue.describes_column(row["relation"]):
        id_ = None
    relation = catalogue.relations.get(id_ or "")
    if not (subject and object_ and (relation or name or id_ == INSTANCE_OF)):
        return ""
    if relation:
        clause = _clause(relation, subject, object_, ended=bool(row["end"]))
    elif id_ == INSTANCE_OF:
        kind = row["object_label"] or row["object"]
        article = "an" if _VOWEL_SOUND.match(kind) else "a"
        clause = f"{subject} {'was' if row['end'] else 'is'} {article} {kind}"
    else:
        clause = f"{subject}, {name.replace('_', ' ')}: {object_}"
    return _sentence(_period(row["start"], row["end"]) + clause)


def _clause(relation: Relation, subject: str, object_: str, *, ended: bool) -> str:
    wording = relation.wordings[0]
    template = _in_the_past(wording) if ended else wording.template("statement")
    if relation.value == "flag" and FLAGS.get(object_.lower()) == NO:
        template = wording.template("negation")
    if relation.value in ("year", "date"):
        has_day, object_ = object_.lstrip("-").count("-") == 2, date_in_words(object_)
        if has_day:
            template = template.replace(" in {object}", " on {object}")
    return fill(template, {"subject": subject, "object": object_})


def _in_the_past(wording: Wording) -> str:
    if wording.auxiliary in ("do", "does"):
        return f"{wording.head} used to {wording.base}{wording.tail}"
    past = _PAST.get(wording.auxiliary)
    changed = wording.model_copy(update={"auxiliary": past, "finite": ""}) if past else wording
    return changed.template("statement")


def _period(start: str, end: str) -> str:
    """A fact that has ended must not read as true today."""
    since, until = ("" if date == UNKNOWN else date_in_words(date) for date in (start, end))
    if until:
        return f"from {since} until {until}, " if since else f"until {until}, "
    if end:
        return f"for a time from {since}, " if since else "formerly, "
    return f"starting {since}, " if since else ""


def _sentence(text: str) -> str:
    """Names such as "iPhone" keep their spelling."""
    start = text[0].upper() if text.partition(" ")[0].islower() else text[0]
    return start + text[1:] + ("" if text.endswith(".") else ".")
