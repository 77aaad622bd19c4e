"""Corpora of prose: a text or Markdown file, or a folder of them."""

import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NoReturn

from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, content_suffix, reading, too_large
from factmorph.retrieval.folder import is_part_of_an_index
from factmorph.retrieval.packing import from_sentences, packed
from factmorph.retrieval.paragraphs import markdown_paragraphs, plain_paragraphs
from factmorph.retrieval.protocol import Passage
from factmorph.terminal import one_line
from factmorph.text.sentences import split_sentences

_log = logging.getLogger(__name__)

_MARKDOWN = (".md", ".markdown", ".mdx")
_PLAIN = (".txt", ".text", ".rst")
_NOT_CONTENT = ("__MACOSX", "__pycache__", "node_modules")
_LONGEST_SENTENCE = 300
"""In words. Text without full stops is cut here."""


def is_document(path: Path) -> bool:
    return content_suffix(path) in _MARKDOWN + _PLAIN


def read_documents(path: Path, encoding: str, words: int) -> Iterator[Passage]:
    if not path.is_dir():
        yield from _passages(path, path.name, encoding, words)
        return
    others: Counter[str] = Counter()
    found = False
    for file in _files(path):
        if is_document(file):
            found = True
            yield from _passages(file, file.relative_to(path).as_posix(), encoding, words)
        else:
            others[content_suffix(file) or "without a suffix"] += 1
    if not found:
        raise InvalidInput(f"{path} holds no .txt or .md files. To index a table, name its file.")
    if others:
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in others.most_common(8))
        _log.warning("%s: left out files that are not text or Markdown: %s.", path, one_line(kinds))


def _files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> NoReturn:
        raise InvalidInput(f"{error.filename} cannot be read: {error.strerror}")

    def is_content(name: str) -> bool:
        hidden = name.startswith((".", "~$")) or name in _NOT_CONTENT
        return not hidden and not is_part_of_an_index(name)

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(filter(is_content, folders))
        yield from (Path(parent, name) for name in sorted(filter(is_content, files)))


def _passages(file: Path, name: str, encoding: str, words: int) -> Iterator[Passage]:
    name = unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
    suffix = content_suffix(file)
    stem = Path(name).name
    stem = stem[: stem.lower().rindex(suffix)].replace("_", " ")
    divide = markdown_paragraphs if suffix in _MARKDOWN else plain_paragraphs
    count = 0
    for title, section in groupby(divide(read_lines(file, encoding), stem), key=itemgetter(0)):
        sentences = (sentence for _, paragraph in section for sentence in _sentences(paragraph))
        for run in packed(sentences, words):
            count += 1
            yield from_sentences(f"{name}#{count}", title, run)


def read_lines(file: Path, encoding: str) -> Iterator[str]:
    with reading(file, encoding=encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD + 1), ""), 1):
            if len(line) > MAX_RECORD:
                raise too_large(f"{file}, line {number}")
            if "\0" in line:
                raise InvalidInput(
                    f"{file} is not text. If it is UTF-16, pass --encoding utf-16-le."
                )
            yield unicodedata.normalize("NFC", line).replace("\ufeff", "").rstrip()


def _sentences(paragraph: str) -> Iterator[str]:
    for sentence in split_sentences(paragraph):
        if any(map(str.isalnum, sentence)):
            words = sentence.split()
            for start in range(0, len(words), _LONGEST_SENTENCE):
                yield " ".join(words[start : start + _LONGEST_SENTENCE])
