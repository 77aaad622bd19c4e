"""The fact base: facts and entities in one SQLite file."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.files import content_suffix, read_only_uri, reading_bytes, replacing
from factmorph.records.cases import Quotation
from factmorph.records.drafting import DraftedFact
from factmorph.records.facts import (
    Column,
    Entity,
    Fact,
    FactBaseSummary,
    Link,
    Origin,
    Page,
    Quoted,
    Redirect,
    Scoped,
    SourceRecord,
)

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"FMFB")
_SUFFIXES = ("", ".db", ".sqlite", ".sqlite3")
_BATCH = 5000
_MAX_REDIRECTS = 5
_LISTED = {
    Origin: "origins",
    Quoted: "quoted",
    Scoped: "scoped",
    Page: "pages",
    DraftedFact: "drafted",
}
"""The records that are stored as they come, each kind as one list in `meta`."""

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE facts (
    subject TEXT, relation TEXT, object TEXT, start TEXT, "end" TEXT,
    PRIMARY KEY (relation, subject, object, start, "end")
) WITHOUT ROWID;
CREATE TABLE entities (
    id TEXT PRIMARY KEY, label TEXT, description TEXT, aliases TEXT, phrase TEXT,
    sitelinks INTEGER, revision INTEGER
) WITHOUT ROWID;
"""

# Records are appended as they come and sorted once, on disk. That is several times faster than
# keeping an index in order, and a redirect may come after the facts that it changes.
_STAGING = """
PRAGMA journal_mode = OFF;
CREATE TEMP TABLE new_facts (subject, relation, object, start, "end");
CREATE TEMP TABLE new_entities (id, label, description, aliases, phrase, sitelinks, revision);
CREATE TEMP TABLE redirects (old PRIMARY KEY, new) WITHOUT ROWID;
"""

_FOLLOW_REDIRECTS = """
UPDATE new_facts SET subject = (SELECT new FROM redirects WHERE old = subject)
    WHERE subject IN (SELECT old FROM redirects);
UPDATE new_facts SET object = (SELECT new FROM redirects WHERE old = object)
    WHERE object IN (SELECT old FROM redirects);
DELETE FROM new_entities WHERE id IN (SELECT old FROM redirects);
"""

_SORT_AND_MERGE = """
INSERT OR IGNORE INTO facts SELECT * FROM new_facts ORDER BY 2, 1, 3, 4, 5;
INSERT INTO entities SELECT * FROM new_entities WHERE true ORDER BY id, rowid
ON CONFLICT (id) DO UPDATE SET
    label = coalesce(nullif(excluded.label, ''), label),
    description = coalesce(nullif(excluded.description, ''), description),
    aliases = pooled(aliases, excluded.aliases),
    phrase = coalesce(nullif(excluded.phrase, ''), phrase),
    sitelinks = coalesce(excluded.sitelinks, sitelinks),
    revision = coalesce(excluded.revision, revision);
"""

_UNLABELLED = """
SELECT count(*) FROM (SELECT subject AS id FROM facts UNION SELECT object FROM facts) AS named
WHERE id GLOB 'Q[1-9]*' AND NOT id GLOB 'Q*[^0-9]*'
    AND NOT EXISTS (SELECT 1 FROM entities WHERE entities.id = named.id AND label != '')
"""


class FactBase:
    """Read access to a fact base. Rows come in sorted order, whatever order they went in."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @property
    def meta(self) -> dict[str, str]:
        """The digest, and where the facts came from."""
        return dict(self._db.execute("SELECT key, value FROM meta"))

    @property
    def digest(self) -> str:
        """A hash of the content."""
        return self.meta["digest"]

    @property
    def columns(self) -> dict[str, str]:
        """The relations that came from wide tables, and what their rows are."""
        columns: dict[str, str] = json.loads(self.meta.get("columns", "{}"))
        return columns

    @property
    def links(self) -> dict[str, list[str]]:
        """The columns that lead to another table's rows, each with the columns of those."""
        links: dict[str, list[str]] = json.loads(self.meta.get("links", "{}"))
        return links

    @property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(map(Origin._make, json.loads(self.meta.get("origins", "[]"))))

    @property
    def quoted(self) -> tuple[Quoted, ...]:
        stored = json.loads(self.meta.get("quoted", "[]"))
        return tuple(Quoted(s, r, o, Quotation(**fields)) for s, r, o, fields in stored)

    @property
    def drafted(self) -> tuple[DraftedFact, ...]:
        return tuple(map(DraftedFact.model_validate, json.loads(self.meta.get("drafted", "[]"))))

    @property
    def scoped(self) -> tuple[Scoped, ...]:
        return tuple(map(Scoped._make, json.loads(self.meta.get("scoped", "[]"))))

    @property
    def pages(self) -> tuple[Page, ...]:
        return tuple(map(Page._make, json.loads(self.meta.get("pages", "[]"))))

    def relations(self) -> dict[str, int]:
        """The number of facts of each relation."""
        return dict(self._db.execute("SELECT relation, count(*) FROM facts GROUP BY relation"))

    def degrees(self) -> Counter[str]:
        """How many facts name each entity."""
        ends = self._db.execute("SELECT subject, object FROM facts")
        return Counter(chain.from_iterable(ends))

    def facts(self, relations: Collection[str] | None = None) -> Iterator[Fact]:
        query = "SELECT * FROM facts WHERE relation = ? ORDER BY 1, 3, 4, 5"
        for relation in sorted(self.relations() if relations is None else relations):
            yield from map(Fact._make, self._db.execute(query, (relation,)))

    def entities(self) -> Iterator[Entity]:
        for id_, label, description, aliases, *rest in self._db.execute(
            "SELECT * FROM entities ORDER BY id"
        ):
            names = tuple(json.loads(aliases)) if aliases else ()
            yield Entity(id_, label, description, names, *rest)

    def summary(self) -> FactBaseSummary:
        relations = self.relations()
        return FactBaseSummary(
            facts=sum(relations.values()),
            entities=self._db.execute("SELECT count(*) FROM entities").fetchone()[0],
            relations=len(relations),
            unlabelled=self._db.execute(_UNLABELLED).fetchone()[0],
            digest=self.digest,
        )


def fill(
    db: sqlite3.Connection, records: Iterable[SourceRecord], meta: Mapping[str, str] | None = None
) -> FactBase:
    """Turn an empty database into a fact base.

    Records of one entity merge: a later value replaces an earlier one, and aliases add up.
    """
    db.executescript(_STAGING + _SCHEMA)
    db.create_function("pooled", 2, _pooled)
    columns: dict[str, str] = {}
    links: dict[str, list[str]] = {}
    lists: dict[str, list[SourceRecord]] = {name: [] for name in _LISTED.values()}
    for batch in batched(records, _BATCH):
        _stage(db, batch)
        columns.update(record for record in batch if type(record) is Column)
        links.update(record for record in batch if type(record) is Link)
        for record in batch:
            if type(record) in _LISTED:
                lists[_LISTED[type(record)]].append(record)
    if db.execute("SELECT 1 FROM redirects").fetchone():
        _follow_redirects(db)
    db.executescript(_SORT_AND_MERGE)
    meta = {**(meta or {}), "digest": _digest(db)}
    if columns:
        meta["columns"] = json.dumps(columns, sort_keys=True)
    if links:
        meta["links"] = json.dumps(links, sort_keys=True)
    meta |= {name: json.dumps(found, default=dict) for name, found in lists.items() if found}
    if "drafted" in meta:
        meta["digest"] = hashlib.sha256((meta["digest"] + meta["drafted"]).encode()).hexdigest()
    db.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
    db.commit()
    return FactBase(db)


def _stage(db: sqlite3.Connection, batch: list[SourceRecord]) -> None:
    facts = [record for record in batch if type(record) is Fact]
    entities = [
        (*record[:3], json.dumps(record.aliases) if record.aliases else "", *record[4:])
        for record in batch
        if type(record) is Entity
    ]
    redirects = [record for record in batch if type(record) is Redirect and len(set(record)) > 1]
    db.executemany("INSERT INTO new_facts VALUES (?, ?, ?, ?, ?)", facts)
    db.executemany("INSERT INTO new_entities VALUES (?, ?, ?, ?, ?, ?, ?)", entities)
    db.executemany("INSERT OR REPLACE INTO redirects VALUES (?, ?)", redirects)


def _follow_redirects(db: sqlite3.Connection) -> None:
    for _ in range(_MAX_REDIRECTS):
        changes = db.total_changes
        db.executescript(_FOLLOW_REDIRECTS)
        if db.total_changes == changes:
            return


def _pooled(first: str, second: str) -> str:
    if not first or not second:
        return first or second
    return json.dumps(list(dict.fromkeys(json.loads(first) + json.loads(second))))


def _digest(db: sqlite3.Connection) -> str:
    digest = hashlib.sha256()
    for query in (
        "SELECT * FROM facts ORDER BY 2, 1, 3, 4, 5",
        "SELECT * FROM entities ORDER BY 1",
    ):
        rows = db.execute(query)
        while batch := rows.fetchmany(1000):
            digest.update(json.dumps(batch).encode())
    return digest.hexdigest()


def write_fact_base(
    path: Path, records: Iterable[SourceRecord], meta: Mapping[str, str] | None = None
) -> FactBaseSummary:
    """Replace the fact base at `path`, but only once every record has been read."""
    refuse_to_replace_other_file(path)
    try:
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as connection:
            return fill(connection, records, meta).summary()
    except sqlite3.OperationalError as error:
        raise InvalidInput(
            f"{path} cannot be written ({error}). Check the folder's permissions and free space, "
            "and that of the temporary folder, which SQLITE_TMPDIR sets."
        ) from None


def refuse_to_replace_other_file(path: Path) -> None:
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Name a file to write.")
    if path.is_file() and path.stat().st_size and not is_fact_base(path):
        raise InvalidInput(f"{path} exists and is not a fact base. Name another file with -o.")


def is_fact_base(path: Path) -> bool:
    with reading_bytes(path) as stream:
        return int.from_bytes(stream.read(72)[68:]) == _APPLICATION_ID


def names_a_fact_base(path: Path) -> bool:
    """By its ending, also if it is missing or damaged, or else by its content."""
    is_named_so = content_suffix(path) in _SUFFIXES and not path.is_dir()
    return is_named_so or (path.is_file() and is_fact_base(path))


def read_fact_base(path: Path) -> Iterator[SourceRecord]:
    """The records that would fill it again."""
    with open_fact_base(path) as base:
        yield from map(Column._make, base.columns.items())
        yield from map(Link._make, base.links.items())
        for name in _LISTED.values():
            yield from getattr(base, name)
        yield from base.entities()
        yield from base.facts()


@contextmanager
def fact_base_in_memory(records: Iterable[SourceRecord]) -> Iterator[FactBase]:
    with closing(sqlite3.connect(":memory:")) as connection:
        yield fill(connection, records)


@contextmanager
def open_fact_base(path: Path) -> Iterator[FactBase]:
    advice = "Build one with `factmorph facts import FILE -o DB`."
    if not path.is_file():
        raise InvalidInput(f"The fact base {path} does not exist. {advice}")
    try:
        with closing(sqlite3.connect(read_only_uri(path.resolve()), uri=True)) as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InvalidInput(f"{path} is not a fact base. {advice}")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise InvalidInput(f"{path} was written by a newer factmorph. Upgrade to read it.")
            yield FactBase(db)
    except sqlite3.DatabaseError as error:
        raise InvalidInput(f"{path} is not a usable fact base ({error}). {advice}") from None
