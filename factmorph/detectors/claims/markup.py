"""The paragraphs of a reply or a context, which may be Markdown or a scrap of it."""

import html
import re
from collections.abc import Iterable, Iterator

from factmorph.documents import Block, markdown_blocks

_UNSHOWN = re.compile(
    r"<!--(?s:(?!<!--).)*?-->|[*_]{20,}"
    r"|</?(?:a|b|br|code|details|div|em|i|img|kbd|p|span|strong|sub|summary|sup)\b[^<>]{0,500}>"
)
_ITEM = re.compile(r"^(?:•|\d{1,3}[.)])\s")
# Markdown would hide the "<your name>", the stars of 2*3*4, and the "1984." that opens a scrap.
_NO_MARKUP = re.compile(r"<|(?<=\w)\*(?=\w)|(?<=\d{4})[.)](?=\s|$)")


def markdown_paragraphs(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    """Each with its title, which is the path of headings. `name` stands in for the top one."""
    text = _UNSHOWN.sub(" ", "\n".join(_ITEM.sub("- ", line) for line in lines))
    text = _NO_MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", text)
    for block in markdown_blocks(text, name):
        title = " > ".join(filter(None, block.headings))
        # The marks that were escaped inside code are still so.
        yield from ((title, html.unescape(paragraph)) for paragraph in _paragraphs(block))


def _paragraphs(block: Block) -> Iterator[str]:
    """A table's cells get the names of their columns, so that a row can be read alone."""
    if block.kind != "table" or len(block.entries) == 1:
        yield from (entry.text for entry in block.entries)
        return
    names, rows = block.entries[0].cells, block.entries[1:]
    if not block.header:
        names, rows = ("",) * len(names), block.entries
    for row in rows:
        named = zip(names, row.cells, strict=True)
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
