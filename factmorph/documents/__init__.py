"""The one reader of documents: a page, or a folder of them, as prose, lists and tables."""

import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from factmorph.documents.blocks import GAP, Block, Document, Entry
from factmorph.documents.plain import plain_blocks, read_lines, read_page
from factmorph.errors import InvalidInput
from factmorph.files import content_suffix
from factmorph.terminal import one_line

__all__ = [
    "GAP",
    "Block",
    "Document",
    "Entry",
    "blocks_in",
    "is_document",
    "is_text",
    "pages_in",
    "read_documents",
]

_log = logging.getLogger(__name__)

_MARKDOWN = (".md", ".markdown", ".mdx")
_PLAIN = (".txt", ".text", ".rst")
_HTML = (".html", ".htm", ".xhtml")
_NOT_CONTENT = ("__MACOSX", "__pycache__", "node_modules")
_INDEX_FILES = ("factmorph-index.json", "data-" + "[0-9a-f]" * 32)


def is_text(path: Path) -> bool:
    return content_suffix(path) in _MARKDOWN + _PLAIN


def is_document(path: Path) -> bool:
    return content_suffix(path) in _MARKDOWN + _PLAIN + _HTML


def read_documents(path: Path, encoding: str = "utf-8") -> Iterator[Document]:
    """The documents of a folder in the order of their names, or one. Code is left out."""
    for file, page in pages_in(path):
        blocks = blocks_in(file, page, encoding)
        yield Document(page, tuple(block for block in blocks if block.kind != "code"))


def pages_in(path: Path) -> Iterator[tuple[Path, str]]:
    """Each document's file, and its name inside the folder."""
    if not path.is_dir():
        if not is_document(path):
            state = "is no document" if path.exists() else "does not exist"
            raise InvalidInput(f"{path} {state}. Name a folder, or a file of {_KINDS}.")
        yield path, _printable(path.name)
        return
    others: Counter[str] = Counter()
    found = False
    for file in _files(path):
        if is_document(file):
            found = True
            yield file, _printable(file.relative_to(path).as_posix())
        else:
            others[content_suffix(file) or "without a suffix"] += 1
    if not found:
        raise InvalidInput(f"{path} holds no files of {_KINDS}. To use a table, name its file.")
    if others:
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(8))
        _log.warning("%s: left out files that are not documents: %s.", path, one_line(kinds))


_KINDS = "Markdown, HTML, text, PDF or Word"


def blocks_in(file: Path, page: str, encoding: str = "utf-8") -> Iterator[Block]:
    """The blocks of one file, code included. The file's name stands in for a missing title."""
    suffix, name = content_suffix(file), Path(page).name
    title = name[: name.lower().rindex(suffix)].replace("_", " ")
    if suffix in _PLAIN:
        return plain_blocks(read_lines(file, encoding), page, title)
    from factmorph.documents.html import html_blocks
    from factmorph.documents.markdown import as_html
    from factmorph.documents.templates import without_templates

    bare = without_templates(read_page(file, encoding))
    markup = as_html(bare.text, is_mdx=suffix == ".mdx") if suffix in _MARKDOWN else bare.text
    return (_renumbered(x, bare.lines) for x in html_blocks(markup, page, title, bare.title))


def _renumbered(block: Block, lines: list[int]) -> Block:
    entries = (x._replace(line=lines[min(x.line, len(lines)) - 1]) for x in block.entries)
    return block._replace(entries=tuple(entries))


def _files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise InvalidInput(f"{error.filename} cannot be read: {error.strerror}")

    def is_content(name: str) -> bool:
        hidden = name.startswith((".", "~$")) or name in _NOT_CONTENT
        return not hidden and not any(map(Path(name).match, _INDEX_FILES))

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(filter(is_content, folders))
        yield from (Path(parent, name) for name in sorted(filter(is_content, files)))


def _printable(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
