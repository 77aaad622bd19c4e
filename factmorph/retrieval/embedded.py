"""The index in a folder: tantivy holds the terms, and SQLite the passages."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tantivy import Index, Occur, Query

from factmorph.errors import InvalidInput
from factmorph.records.base import short_hash
from factmorph.retrieval.analysis import searchable, terms
from factmorph.retrieval.folder import (
    Manifest,
    damaged,
    new_data_folder,
    read_manifest,
    write_manifest,
)
from factmorph.retrieval.packing import from_sentences
from factmorph.retrieval.protocol import Hit, Passage, Retriever, Tally, check_search
from factmorph.retrieval.term_index import NUMBER, WORDS, write_terms

_PASSAGES, _TERMS = "passages.sqlite", "terms"
_TABLE = """
PRAGMA journal_mode = OFF;
CREATE TABLE passages (number INTEGER PRIMARY KEY, id TEXT, title TEXT, text TEXT, sentences TEXT);
"""


def open_retriever(name: str) -> Retriever:
    return EmbeddedIndex(Path(name).expanduser())


def write_index(name: str, passages: Iterable[Passage]) -> int:
    """Build an index, which replaces an earlier one only once it is whole. Return its size."""
    folder = Path(name).expanduser()
    try:
        with new_data_folder(folder) as data:
            tally = _fill(data, passages)
            manifest = Manifest(data=data.name, passages=tally.passages, digest=tally.digest)
            write_manifest(folder, manifest)
    except (OSError, ValueError, sqlite3.Error) as error:  # tantivy raises ValueError for all
        raise InvalidInput(
            f"{folder} cannot be written ({error}). Check its permissions and free space, "
            "and that of the temporary folder, which SQLITE_TMPDIR sets."
        ) from None
    return tally.passages


def _fill(data: Path, passages: Iterable[Passage]) -> Tally:
    tally = Tally()

    def stored() -> Iterator[str]:
        for passage in passages:
            tally.add(passage)
            db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", _row(tally, passage))
            yield f"{passage.title}\n{passage.text}"

    with closing(sqlite3.connect(data / _PASSAGES)) as db, db:
        db.executescript(_TABLE)
        write_terms(data / _TERMS, stored())
    return tally


def _row(tally: Tally, passage: Passage) -> tuple[int, str, str, str | None, str]:
    """A text that is only its sentences joined is not stored twice."""
    joined = from_sentences(passage.id, passage.title, passage.sentences)
    text = None if passage.text == joined.text else passage.text
    return tally.passages, passage.id, passage.title, text, json.dumps(passage.sentences)


class EmbeddedIndex(Retriever):
    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        self.identity = f"tantivy:{short_hash(manifest.format, manifest.digest)}"
        self._folder, self._lock = folder, threading.Lock()
        data = (folder / manifest.data).resolve()
        try:
            index = Index.open(str(data / _TERMS))
            self._schema, self._searcher = index.schema, index.searcher()
            uri = f"{(data / _PASSAGES).as_uri()}?immutable=1&mode=ro"
            self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)
            [stored] = self._db.execute("SELECT max(number) FROM passages").fetchone()
        except (ValueError, sqlite3.Error):
            raise damaged(folder) from None
        if not stored == self._searcher.num_docs == manifest.passages:
            raise damaged(folder)

    def search(self, queries: Sequence[str], k: int) -> list[list[Hit]]:
        check_search(queries, k)
        try:
            return [self._best(query, k) for query in queries]
        except (ValueError, sqlite3.DatabaseError) as error:
            raise damaged(self._folder) from error

    def _best(self, query: str, k: int) -> list[Hit]:
        # The query is built from terms, so no parser ever sees its text.
        clauses = [
            (Occur.Should, Query.term_query(self._schema, WORDS, term, index_option="freq"))
            for term in terms(searchable(query))
        ]
        # Without a count, tantivy skips the passages that cannot reach the top.
        found = self._searcher.search(Query.boolean_query(clauses), k, count=False)
        return [self._hit(self._searcher.doc(at)[NUMBER][0], score) for score, at in found.hits]

    def _hit(self, number: int, score: float) -> Hit:
        with self._lock:
            _, id_, title, text, listed = self._db.execute(
                "SELECT * FROM passages WHERE number = ?", (number,)
            ).fetchone()
        passage = from_sentences(id_, title, tuple(json.loads(listed)))
        return Hit(id_, title, passage.text if text is None else text, passage.sentences, score)

    def close(self) -> None:
        self._db.close()
