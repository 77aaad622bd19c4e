"""A document and its blocks, as a reader sees them: without markup."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

GAP = "[…]"
"""Stands for what a reader would see and the file does not hold: a template's value, an icon."""


class Entry(NamedTuple):
    """A paragraph, an item of a list or a row of a table."""

    line: int
    """Where it starts, as the user's editor counts. 0 in a PDF or Word file."""
    cells: tuple[str, ...]
    """A row's cells, a term and its definition, or one text. A cell keeps its line breaks, and
    a merged one is repeated in each place that it covers."""
    depth: int = 0
    """How many items of its list it stands under."""

    @property
    def text(self) -> str:
        return " | ".join(" ".join(cell.split()) for cell in self.cells)


Kind = Literal["prose", "list", "definitions", "table", "code"]


class Block(NamedTuple):
    kind: Kind
    page: str
    """The file's path inside the folder, with forward slashes."""
    headings: tuple[str, ...]
    """The page's title, then the headings above the block, outermost first."""
    entries: tuple[Entry, ...]
    """One for prose."""
    caption: str = ""
    header: bool | None = None
    """Whether a table's first row is its header. None if the markup does not say."""

    @property
    def line(self) -> int:
        return self.entries[0].line

    @property
    def text(self) -> str:
        return "\n".join(entry.text for entry in self.entries)


@dataclass(frozen=True)
class Document:
    page: str
    blocks: tuple[Block, ...]

    def line_of(self, quotation: str) -> int | None:
        """The line of the entry in which the words start, however they are wrapped, or None."""
        wanted = " ".join(quotation.split())
        at = self._text.find(wanted) if wanted else -1
        if at < 0:
            return None
        for entry in self._entries():
            at -= len(entry.text) + 1
            if at < 0:
                break
        return entry.line

    def _entries(self) -> Iterator[Entry]:
        return (entry for block in self.blocks for entry in block.entries)

    @cached_property
    def _text(self) -> str:
        return " ".join(entry.text for entry in self._entries())
