"""The index in a folder: tantivy holds the terms, and SQLite the passages.

tantivy could store the passages too, but it would read them all again whenever it merges segments.
"""

import json
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from tantivy import Document, Index, Occur, Query, SchemaBuilder

from factmorph.errors import InvalidInput
from factmorph.records.base import short_hash
from factmorph.retrieval.analysis import new_analyzer, searchable, terms
from factmorph.retrieval.folder import (
    Manifest,
    damaged,
    new_data_folder,
    read_manifest,
    write_manifest,
)
from factmorph.retrieval.protocol import Hit, Passage, Retriever, Tally, check_search
from factmorph.retrieval.splitting import from_sentences

_HEAP_BYTES = 32_000_000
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
    schema = SchemaBuilder()
    schema.add_text_field("words", tokenizer_name="english", index_option="freq")
    schema.add_integer_field("number", stored=True)
    (data / _TERMS).mkdir()
    index = Index(schema.build(), str(data / _TERMS))
    index.register_tokenizer("english", new_analyzer())
    # One thread keeps up with the reading, and keeps the passages in their order.
    writer = index.writer(_HEAP_BYTES, num_threads=1)
    tally = Tally()
    try:
        with closing(sqlite3.connect(data / _PASSAGES)) as db, db:
            db.executescript(_TABLE)
            for passage in passages:
                tally.add(passage)
                db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", _row(tally, passage))
                document = Document()
                document.add_text("words", f"{passage.title}\n{passage.text}")
                document.add_integer("number", tally.passages)
                writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()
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
            (Occur.Should, Query.term_query(self._schema, "words", term, index_option="freq"))
            for term in terms(searchable(query))
        ]
        # Without a count, tantivy skips the passages that cannot reach the top.
        found = self._searcher.search(Query.boolean_query(clauses), k, count=False)
        return [self._hit(self._searcher.doc(at)["number"][0], score) for score, at in found.hits]

    def _hit(self, number: int, score: float) -> Hit:
        with self._lock:
            _, id_, title, text, listed = self._db.execute(
                "SELECT * FROM passages WHERE number = ?", (number,)
            ).fetchone()
        passage = from_sentences(id_, title, tuple(json.loads(listed)))
        return Hit(id_, title, passage.text if text is None else text, passage.sentences, score)

    def close(self) -> None:
        self._db.close()
