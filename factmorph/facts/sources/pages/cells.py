"""What a table or a list says of one thing, before it is checked against the rest of its page."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from factmorph.documents import GAP, Block, Entry
from factmorph.facts.sources.pages.words import is_a_sentence, words_of
from factmorph.records.facts import UNKNOWN

LISTED = "value listed"
"""The attribute of a label that is itself asked about. No reply could be known to speak of it."""

_MARKS = re.compile(r"https?://|\bwww\.|</?[a-z]+>|[{}]")


class PageCell(NamedTuple):
    scope: str
    """The headings by which a question tells it from the same name and attribute elsewhere."""
    name: str
    phrase: str
    """The name inside a sentence, if that is another."""
    kind: str
    attribute: str
    values: tuple[str, ...]
    entry: Entry


def called(block: Block) -> str:
    what = "table" if block.kind == "table" else "list"
    return f"the {what} at line {block.line}" if block.line else f"a {what} in {block.headings[-1]}"


def askable(values: Iterable[str], scope: str) -> tuple[str, ...]:
    """A sentence, a link, and a value that the question would give away are not known."""
    said = f" {' '.join(words_of(scope))} "

    def is_fit(value: str) -> bool:
        is_told = f" {' '.join(words_of(value))} " in said and value not in ("yes", "no")
        return not (GAP in value or is_told or _MARKS.search(value) or is_a_sentence(value))

    return tuple(value if is_fit(value) else UNKNOWN for value in values)
