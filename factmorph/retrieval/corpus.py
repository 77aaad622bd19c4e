"""Reading a corpus of any kind and size as a stream of passages."""

from collections.abc import Iterator
from pathlib import Path

from factmorph.documents import is_document, is_text, pages_in
from factmorph.errors import InvalidInput
from factmorph.files import StrPath, content_suffix, reading_bytes
from factmorph.retrieval.documents import document_passages
from factmorph.retrieval.packing import PASSAGE_WORDS
from factmorph.retrieval.passage_tables import has_header, read_passage_table
from factmorph.retrieval.protocol import Passage

_SQLITE = b"SQLite format 3\0"
_UNREAD = (".doc", ".odt", ".rtf", ".epub")


def read_corpus(
    path: StrPath,
    *,
    encoding: str = "utf-8",
    words: int = PASSAGE_WORDS,
    relations: StrPath | None = None,
) -> Iterator[Passage]:
    """The passages of a table, a document, a folder of documents or a fact base: at least one.

    Documents and facts are cut into passages of about `words` words; a table's rows stay whole.
    `relations` is a catalogue file with wordings for a fact base's own relations.
    """
    if words < 1:
        raise InvalidInput(f"--words must be at least 1, not {words}.")
    path = Path(path)
    if path.is_dir() or (is_document(path) and not (is_text(path) and has_header(path, encoding))):
        passages = document_passages(pages_in(path), encoding, words)
    elif content_suffix(path) in _UNREAD:
        raise InvalidInput(f"{path} cannot be read. Save it as Markdown, HTML, text, PDF or .docx.")
    elif _is_database(path):
        from factmorph.retrieval.fact_passages import read_fact_passages

        passages = read_fact_passages(path, Path(relations) if relations else None, words)
    else:
        passages = read_passage_table(path, encoding)
    first = next(passages, None)
    if first is None:
        raise InvalidInput(f"{path} holds no text to index. Name another corpus.")
    yield first
    yield from passages


def _is_database(path: Path) -> bool:
    if not path.is_file():  # Looking into a pipe would use up its start.
        return False
    with reading_bytes(path) as stream:
        return stream.read(len(_SQLITE)) == _SQLITE
