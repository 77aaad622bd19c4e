"""A file's lines, and the paragraphs and lists of plain text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from factmorph.documents.blocks import Block, Entry
from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, reading, too_large

MAX_PAGE = 32 << 20
"""In characters. A page with markup is parsed whole; plain text is streamed, and has no limit."""

_MAX_LINES = 1000
"""A paragraph ends here at the latest, so that memory stays flat."""
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_RST_COMMENT = re.compile(r"\s*\.\.(?:$| (?!\[|[\w:-]+::))")
_RST_CODE = re.compile(r"\s*(?:\.\. (?:code|code-block|sourcecode)::|(?!\s|\.\. ).*::$)")


def read_lines(file: Path, encoding: str) -> Iterator[str]:
    return map(str.rstrip, _lines(file, encoding))


def read_page(file: Path, encoding: str) -> str:
    lines, size = [], 0
    for line in _lines(file, encoding):
        lines.append(line.rstrip("\r\n"))
        if (size := size + len(line)) > MAX_PAGE:
            raise InvalidInput(
                f"{file} is past the limit of {MAX_PAGE >> 20} MiB for one page. Split it."
            )
    return "\n".join(lines) + "\n"


def _lines(file: Path, encoding: str) -> Iterator[str]:
    with reading(file, encoding=encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD + 1), ""), 1):
            if len(line) > MAX_RECORD:
                raise too_large(f"{file}, line {number}")
            if "\0" in line:
                raise InvalidInput(
                    f"{file} is not text. If it is UTF-16, pass --encoding utf-16-le."
                )
            yield unicodedata.normalize("NFC", line).replace("\ufeff", "")


def plain_blocks(lines: Iterable[str], page: str, title: str) -> Iterator[Block]:
    for filled, numbered in groupby(enumerate(lines, 1), key=lambda pair: bool(pair[1])):
        while filled and (part := list(islice(numbered, _MAX_LINES))):
            runs: list[tuple[int, list[str]]] = [(part[0][0], [])]
            for number, line in part:
                if mark := _ITEM.match(line):
                    runs.append((number, []))
                runs[-1][1].append(line[mark.end() if mark else 0 :].strip())
            opening, *items = (Entry(number, (" ".join(run),)) for number, run in runs)
            if opening.text:
                yield Block("prose", page, (title,), (opening,))
            if items:
                yield Block("list", page, (title,), tuple(items))


def rst_blocks(lines: Iterable[str], page: str, title: str) -> Iterator[Block]:
    """The blocks of reStructuredText: plain text without its comments, and with its code marked."""
    code: set[int] = set()

    def shown() -> Iterator[str]:
        opening, margin = "", 0
        for number, line in enumerate(lines, 1):
            indent = len(line) - len(line.lstrip())
            if line and (not opening or indent <= margin):
                opening = line if _RST_COMMENT.match(line) or _RST_CODE.match(line) else ""
                margin = indent
            if opening and (indent > margin or line.lstrip().startswith("..")):
                code.add(number)
            yield "" if _RST_COMMENT.match(opening) else line

    for block in plain_blocks(shown(), page, title):
        yield block._replace(kind="code") if block.line in code else block
