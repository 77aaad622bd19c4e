"""Retrieved pages that hold another value than the user's facts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from factmorph.records.refutations import FactSheet, StaleDocument
from factmorph.records.replies import Context
from factmorph.terminal import clipped, one_line

_QUOTE_KEPT = 200
_OPENING_KEPT = 60


def stale_in(contexts: Sequence[Context], sheet: FactSheet | None) -> tuple[StaleDocument, ...]:
    found = (each for context in contexts for each in _stale(context, sheet)) if sheet else ()
    return tuple({(each.document, each.cell, each.said): each for each in found}.values())


@lru_cache(maxsize=4096)
def _stale(context: Context, sheet: FactSheet) -> tuple[StaleDocument, ...]:
    return tuple(_statements(context, sheet))


def _statements(context: Context, sheet: FactSheet) -> Iterator[StaleDocument]:
    """A chunk often calls its subject "it", which its title or its file's name then gives."""
    from factmorph.oracles.refutation import refute  # Most runs have no contexts to refute.

    topic = context.title or PurePosixPath(context.source).stem
    document = context.source or context.title or clipped(one_line(context.text), _OPENING_KEPT)
    for found in refute(context.text, sheet, topic):
        quote = clipped(one_line(found.text), _QUOTE_KEPT)
        yield StaleDocument(document=document, quote=quote, said=found.said, cell=found.cell)
