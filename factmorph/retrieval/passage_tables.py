"""Corpora with a passage in each row: DPR, SciFact, BEIR, Pyserini and HotpotQA's contexts."""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.retrieval.packing import from_sentences
from factmorph.retrieval.protocol import Passage
from factmorph.tables import read_table
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Layout, Row, find_header
from factmorph.terminal import clipped

_log = logging.getLogger(__name__)

_IDS = {"id": ("doc id", "document id", "passage id", "pid")}
_TEXT = Layout(
    "passages",
    required=("text",),
    optional=("id", "title", "sentences"),
    synonyms={**_IDS, "text": ("abstract", "passage", "body", "content", "page content", "txt")},
)
_SENTENCES = Layout("passages", ("sentences",), ("id", "title"), _IDS)
_CONTENTS = Layout("passages", ("contents",), ("id", "title"), _IDS)
_CONTEXTS = Layout("passages", ("context",))
_FACTS = Layout("passages", ("subject", "relation", "object"))
_LAYOUTS = (_TEXT, _SENTENCES, _CONTENTS, _CONTEXTS, _FACTS)

# Pyserini puts the title first: in quotes on a line of its own, or before a tab.
_TITLED = re.compile(r'(?:"([^\n]{1,300})"\n|([^\t\n]{1,300})\t)(.+)', re.DOTALL)


def has_header(path: Path, encoding: str) -> bool:
    """Whether a `.txt` file is a table, as spreadsheets save them, and not prose."""
    with reading(path, encoding=encoding) as stream:
        cells = stream.readline(1000).split("\t")
    return len(cells) > 1 and find_header(cells, _LAYOUTS, f"{path}, row") is not None


def read_passage_table(path: Path, encoding: str) -> Iterator[Passage]:
    empty = 0
    with closing(FirstSeen()) as seen:
        for count, row in enumerate(read_table(path, _LAYOUTS, encoding=encoding), 1):
            if row.header.layout is _FACTS:
                raise InvalidInput(
                    f"{path} is a table of facts. "
                    "Run `factmorph facts import FILE -o DB`, then index that fact base."
                )
            if _is_empty(row):
                empty += 1
                continue
            listed = row.header.layout is _CONTEXTS
            for passage in _contexts(row) if listed else [_passage(row, count)]:
                content = _fingerprint(passage.title, passage.text)
                earlier = seen.earlier(passage.id, content)
                if earlier is None:
                    yield passage
                elif earlier != content:
                    raise row.problem(
                        f"the id {clipped(passage.id, 60)!r} was used for another passage. "
                        "Give each its own, or drop the ids to have the rows numbered."
                    )
    if empty:
        _log.warning("%s: left out %s rows with no text.", path, f"{empty:,}")


def _is_empty(row: Row) -> bool:
    value = row.cells.get(row.header.layout.required[0])
    if isinstance(value, list):
        return not any(str(part or "").strip() for part in value)
    return value is None or value != value or not str(value).strip()


def _passage(row: Row, count: int) -> Passage:
    [column] = row.header.layout.required
    id_, title = row.text("id"), row.text("title")
    if not id_ and "id" in row.header.positions:
        raise row.problem("id is empty. Fill it in, or remove the row.")
    id_ = id_ or str(count)
    if isinstance(row.cells[column], list):
        return from_sentences(id_, title, _sentences(row, row.cells[column]))
    text = row.text(column)
    if column == "contents" and not title and (titled := _TITLED.fullmatch(text)):
        title, text = titled[1] or titled[2], titled[3].strip()
    listed = row.cells.get("sentences")
    return Passage(id_, title, text, _sentences(row, listed) if isinstance(listed, list) else ())


def _contexts(row: Row) -> Iterator[Passage]:
    """Questions share paragraphs, which have no ids: equal ones get equal ids."""
    context = row.cells["context"]
    if isinstance(context, dict):  # as Hugging Face's `datasets` saves it
        context = list(
            zip(context.get("title") or (), context.get("sentences") or (), strict=False)
        )
    for paragraph in context if isinstance(context, list) else [context]:
        match paragraph:
            case [str(title), list(parts)]:
                title, *sentences = _sentences(row, [title, *parts])
                id_ = f"{title}#{_fingerprint(*sentences)[:8]}"
                yield from_sentences(id_, title, tuple(sentences))
            case _:
                raise row.problem(
                    "context must be a list of [title, sentences], as in HotpotQA. "
                    "If it is the passage itself, name the column text."
                )


def _sentences(row: Row, parts: list[object]) -> tuple[str, ...]:
    """Empty ones stay, because data sets cite a sentence by its position."""
    return tuple(row._replace(cells={"a sentence": part}).text("a sentence") for part in parts)


def _fingerprint(*texts: str) -> str:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=8).hexdigest()
