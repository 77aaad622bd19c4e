"""Writing tantivy's index in parts, so that memory does not grow with the corpus.

One writer would merge ever larger segments, and its Python binding cannot be told not to. So each
part is an index of its own, and the whole lists their segments. BM25 counts over all of them.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from tantivy import Document, Index, SchemaBuilder

from factmorph.retrieval.analysis import new_analyzer

WORDS, NUMBER = "words", "number"

_HEAP_BYTES = 48_000_000
_PART_SIZE = 32_000_000
"""In characters: some 40,000 of DPR's passages, which fit the heap as one segment."""
_LEAST_SIZE = 200
_META = "meta.json"


def write_terms(folder: Path, texts: Iterable[str]) -> None:
    """Index at least one text. Each is stored as its number, from 1."""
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
