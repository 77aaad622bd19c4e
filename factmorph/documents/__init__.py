"""The one reader of documents: a page, or a folder of them, as prose, lists and tables."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from factmorph.documents.blocks import GAP, Block, Document, Entry
from factmorph.documents.plain import plain_blocks, read_lines, read_page, rst_blocks
from factmorph.errors import InvalidInput, install_command, require_extra
from factmorph.files import content_suffix, reading_bytes
from factmorph.terminal import one_line

__all__ = [
    "GAP",
    "Block",
    "Document",
    "Entry",
    "blocks_in",
    "is_document",
    "is_text",
    "markdown_blocks",
    "pages_in",
    "read_documents",
]

_log = logging.getLogger(__name__)

MAX_FILE = 256 << 20
"""Of a PDF or Word file."""

_MARKDOWN = (".md", ".markdown", ".mdx")
_PLAIN = (".txt", ".text", ".rst")
_HTML = (".html", ".htm", ".xhtml")
_OFFICE = {".pdf": "pdfplumber", ".docx": "mammoth"}
_NOT_CONTENT = ("__MACOSX", "__pycache__", "_drafts", "node_modules")
_INDEX_FILES = ("factmorph-index.json", "data-" + "[0-9a-f]" * 32)


def is_text(path: Path) -> bool:
    return content_suffix(path) in _MARKDOWN + _PLAIN


def is_document(path: Path) -> bool:
    return content_suffix(path) in (*_MARKDOWN, *_PLAIN, *_HTML, *_OFFICE)


def _lacks_its_reader(path: Path) -> bool:
    return content_suffix(path) in _OFFICE and not find_spec(_OFFICE[content_suffix(path)])


def read_documents(
    path: Path, encoding: str = "utf-8", *, warns: bool = True
) -> Iterator[Document]:
    """The documents of a folder in the order of their names, or one. Code is left out.

    Whoever reads them a second time turns off the warnings about what is left out.
    """
    for file, page in pages_in(path, warns=warns):
        blocks = blocks_in(file, page, encoding, warns=warns)
        yield Document(page, tuple(block for block in blocks if block.kind != "code"))


def pages_in(path: Path, *, warns: bool = True) -> Iterator[tuple[Path, str]]:
    """Each document's file, and its name inside the folder."""
    if not path.is_dir():
        if not is_document(path):
            state = "is no document" if path.exists() else "does not exist"
            raise InvalidInput(
                f"{path} {state}. Name a folder, or a Markdown, HTML, text, PDF or Word file."
            )
        yield path, _printable(path.name)
        return
    others: Counter[str] = Counter()
    found = False
    for file in _files(path):
        if is_document(file) and not _lacks_its_reader(file):
            found = True
            yield file, _printable(file.relative_to(path).as_posix())
        else:
            others[content_suffix(file) or "without a suffix"] += 1
    advice = "" if found else " To use a table, name its file."
    if others.keys() & _OFFICE:
        advice = f" For PDF and Word files, run: {install_command('documents')}"
    if not found:
        raise InvalidInput(f"{path} holds no documents that can be read.{advice}")
    if others and warns:
        kinds = one_line(", ".join(f"{count:,} {name}" for name, count in others.most_common(8)))
        _log.warning("%s: left out files of other kinds: %s.%s", path, kinds, advice)


def blocks_in(
    file: Path, page: str, encoding: str = "utf-8", *, warns: bool = True
) -> Iterator[Block]:
    """The blocks of one file, code included. The file's name stands in for a missing title."""
    suffix, name = content_suffix(file), Path(page).name
    title = name[: name.lower().rindex(suffix)].replace("_", " ")
    if suffix in _PLAIN:
        read = rst_blocks if suffix == ".rst" else plain_blocks
        return read(read_lines(file, encoding), page, title)
    from factmorph.documents.html import html_blocks
    from factmorph.documents.markdown import as_html, with_comments_as_tags
    from factmorph.documents.templates import without_templates

    if suffix in _OFFICE:
        return (_renumbered(x, [0]) for x in html_blocks(_converted(file), page, title))
    own = _declared_encoding(file) if suffix in _HTML else None
    text = read_page(file, own or encoding)
    bare = without_templates(with_comments_as_tags(text) if suffix in _MARKDOWN else text)
    if not bare.is_published:
        if warns:
            _log.warning(
                "Left out %s: its front matter says that it is not published.", one_line(page)
            )
        return iter(())
    markup = as_html(bare.text, is_mdx=suffix == ".mdx") if suffix in _MARKDOWN else bare.text
    return (_renumbered(x, bare.lines) for x in html_blocks(markup, page, title, bare.title))


def markdown_blocks(text: str, name: str) -> Iterator[Block]:
    """The blocks of Markdown that comes from no site, so that a template's tag is only text."""
    from factmorph.documents.html import html_blocks
    from factmorph.documents.markdown import as_html
    from factmorph.documents.templates import split_front_matter, title_in

    matter, body = split_front_matter(text)
    return html_blocks(as_html(body), name or "A text", name, title_in(matter))


def _converted(file: Path) -> str:
    require_extra("documents", _OFFICE[content_suffix(file)], needed_for=f"Reading {file}")
    with reading_bytes(file) as stream:
        content = stream.read(MAX_FILE + 1)
    if len(content) > MAX_FILE:
        raise InvalidInput(f"{file} is past the limit of {MAX_FILE >> 20} MiB. Split it.")
    if content_suffix(file) == ".pdf":
        from factmorph.documents.pdf import pdf_as_html as convert
    else:
        from factmorph.documents.word import word_as_html as convert
    return unicodedata.normalize("NFC", convert(content, file))


def _declared_encoding(file: Path) -> str | None:
    """That of a page which Word or an old editor saved, unless it was saved again as UTF-8."""
    with reading_bytes(file) as stream:
        start = stream.read(1 << 20)
    found = re.search(rb"(?i)<meta[^>]{0,200}charset=\W?(windows-125\d|iso-8859-\d+)", start)
    is_utf8 = "\ufffd" not in start.decode(errors="replace")[:-1]
    return None if not found or is_utf8 else re.sub("(?i)iso-8859-1$", "cp1252", found[1].decode())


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
