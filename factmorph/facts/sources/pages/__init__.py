"""The facts that documents hold in tables and labelled lists. No model is asked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from factmorph.documents import Block, Document, read_documents
from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import INSTANCE_OF, spelling
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.pages.cells import LISTED, PageCell, called
from factmorph.facts.sources.pages.context import in_context
from factmorph.facts.sources.pages.labels import cells_of_pairs, pairs_in
from factmorph.facts.sources.pages.tables import cells_of_table
from factmorph.records.cases import Quotation
from factmorph.records.facts import (
    UNKNOWN,
    WIKIDATA_ID,
    Column,
    Entity,
    Fact,
    Page,
    Quoted,
    Scoped,
    SourceRecord,
)
from factmorph.terminal import clipped

_LONGEST_QUOTATION = 500
_TABLE_RULE = re.compile(r"-- ?:?\| ?:?--")


def read_pages(paths: Sequence[Path], options: ReadOptions) -> Iterator[SourceRecord]:
    """Each attribute is a relation of its own in each scope, so no two tables can be mixed up."""
    # The columns that the user chose are those of a spreadsheet.
    options = replace(options, name_column=(), columns=())
    documents = _documents(paths, options.encoding)
    titles = Counter(title for document in documents for title in _titles(document))
    notes: dict[str, list[str]] = {document.page: [] for document in documents}
    found: dict[tuple[str, ...], list[tuple[str, PageCell]]] = defaultdict(list)
    for document in documents:
        has_namesake = any(titles[title] > 1 for title in _titles(document))
        for cell in _cells(document, has_namesake, options, notes[document.page]):
            key = map(spelling, (cell.scope, cell.phrase or cell.name, cell.attribute))
            found[tuple(key)].append((document.page, cell))
    for (page, cell), *others in found.values():
        if rival := next((x for _, x in others if {*x.values} != {*cell.values}), None):
            notes[page].append(_disagreement(cell, rival))
            cell = cell._replace(values=(UNKNOWN,))
        yield from _records(page, cell)
    yield from (Page(page, tuple(dict.fromkeys(said))) for page, said in notes.items())


def _documents(paths: Sequence[Path], encoding: str) -> list[Document]:
    documents: dict[str, Document] = {}
    for path in paths:
        for document in read_documents(path, encoding):
            if document.page in documents:
                raise InvalidInput(
                    f"Two of the documents are called {document.page}, so a case could not name "
                    "its page. Name the folder that holds both, or rename one."
                )
            documents[document.page] = document
    return list(documents.values())


def _titles(document: Document) -> set[str]:
    return {spelling(block.headings[0]) for block in document.blocks}


def _cells(
    document: Document, has_namesake: bool, options: ReadOptions, notes: list[str]
) -> Iterator[PageCell]:
    document = replace(document, blocks=tuple(_with_forms(document.blocks)))
    for block, context in in_context(document, has_namesake=has_namesake):
        if block.kind == "prose" and _TABLE_RULE.search(block.text):
            notes.append(
                f"Line {block.line} is no table to Markdown. Give its header as many cells as the "
                "row of dashes, and a blank line above."
            )
        if block.kind == "table":
            cells = cells_of_table(block, context, options, notes)
        else:
            cells = list(cells_of_pairs(pairs_in(block), context, options.date_order, notes))
        if cells and context.is_an_example:
            notes.append(f"Left out {called(block)}: it is given as an example.")
        else:
            yield from cells


def _with_forms(blocks: Sequence[Block]) -> Iterator[Block]:
    """Short paragraphs such as "Price: $5" that follow each other are one list."""

    def is_labelled(block: Block) -> bool:
        return block.kind == "prose" and ": " in block.text[:80] and block.text.count(" ") < 16

    for (labelled, _), run in groupby(blocks, key=lambda x: (is_labelled(x), x.headings)):
        first, *rest = run
        if labelled and rest:
            entries = tuple(entry for block in (first, *rest) for entry in block.entries)
            yield first._replace(kind="list", entries=entries)
        else:
            yield from (first, *rest)


def _disagreement(cell: PageCell, rival: PageCell) -> str:
    lines = f" (lines {cell.entry.line} and {rival.entry.line})" if cell.entry.line else ""
    return (
        f"Left out {clipped(cell.name, 60)} / {cell.attribute}: it has two values under the same "
        f"headings{lines}."
    )


def _records(page: str, cell: PageCell) -> Iterator[SourceRecord]:
    subject = _id(cell.phrase or cell.name)
    relation = f"{cell.attribute} ({cell.scope or 'documents'})"
    yield Column(relation, cell.kind)
    yield Scoped(relation, cell.attribute, cell.scope, cell.attribute != LISTED)
    yield Fact(subject, INSTANCE_OF, cell.kind)
    if subject != cell.name:
        yield Entity(subject, cell.name, phrase=cell.phrase)
    text = clipped(cell.entry.text, _LONGEST_QUOTATION)
    quotation = Quotation(page=page, line=cell.entry.line, text=text)
    for value in cell.values:
        yield Fact(subject, relation, _id(value))
        yield Quoted(subject, relation, _id(value), quotation)
        if _id(value) != value:
            yield Entity(_id(value), value)


def _id(text: str) -> str:
    """The third quarter is no Wikidata item."""
    return f'"{text}"' if WIKIDATA_ID.fullmatch(text) else text
