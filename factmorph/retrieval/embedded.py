"""The index in a folder: tantivy holds the terms, and SQLite the passages."""

import json
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from tantivy import Document, Index, Occur, Query, SchemaBuilder

from factmorph.errors import InvalidInput
from factmorph.files import read_only_uri
from factmorph.records.base import short_hash
from factmorph.retrieval.analysis import new_analyzer, searchable, terms
from factmorph.retrieval.folder import (
    Manifest,
    damaged,
    new_data_folder,
    read_manifest,
    write_manifest,
)
from factmorph.retrieval.packing import from_sentences
from factmorph.retrieval.protocol import Hit, Passage, Retriever, Tally, check_search

_PASSAGES, _TERMS = "passages.sqlite", "terms"
_TABLE = """
PRAGMA journal_mode = OFF;
CREATE TABLE passages (number INTEGER PRIMARY KEY, id TEXT, title TEXT, text TEXT, sentences TEXT);
"""
_HEAP_BYTES = 48_000_000
_PART_SIZE = 32_000_000
"""In characters: some 40,000 of DPR's passages, which fit the heap as one segment."""
_LEAST_SIZE = 200
_META = "meta.json"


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
            uri = f"{read_only_uri(data / _PASSAGES)}&immutable=1"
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


WORDS, NUMBER = "words", "number"


def write_terms(folder: Path, texts: Iterable[str]) -> None:
    """Index at least one text. Each is stored as its number, from 1.

    One writer would merge ever larger segments, and its Python binding cannot be told not to. So
    that memory does not grow with the corpus, each part is an index of its own, and the whole
    lists their segments. BM25 counts over all of them.
    """
    folder.mkdir()
    numbered, part = enumerate(texts, 1), folder / "part"
    metas: list[dict[str, Any]] = []
    for first in numbered:
        _write_part(part, chain([first], numbered))
        metas.append(json.loads((part / _META).read_bytes()))
        for segment in metas[-1]["segments"]:
            for file in part.glob(f"{segment['segment_id'].replace('-', '')}.*"):
                file.rename(folder / file.name)
        shutil.rmtree(part)
    segments = [segment for meta in metas for segment in meta["segments"]]
    (folder / _META).write_text(json.dumps(metas[0] | {"segments": segments}), encoding="utf-8")


def _write_part(folder: Path, numbered: Iterator[tuple[int, str]]) -> None:
    """Take texts until the part is full."""
    schema = SchemaBuilder()
    schema.add_text_field(WORDS, tokenizer_name="english", index_option="freq")
    schema.add_integer_field(NUMBER, stored=True)
    folder.mkdir()
    index = Index(schema.build(), str(folder))
    index.config_reader(reload_policy="manual")
    index.register_tokenizer("english", new_analyzer())
    # One thread keeps up with the reading, and keeps the passages in their order.
    writer = index.writer(_HEAP_BYTES, num_threads=1)
    size = 0
    try:
        for number, text in numbered:
            document = Document()
            document.add_text(WORDS, text)
            document.add_integer(NUMBER, number)
            writer.add_document(document)
            size += _LEAST_SIZE + len(text)
            if size >= _PART_SIZE:
                break
        writer.commit()
    finally:
        writer.wait_merging_threads()
