"""Corpora of prose: a document, or a folder of them, cut into passages."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from factmorph.documents import Block, blocks_in
from factmorph.retrieval.packing import from_sentences, packed
from factmorph.retrieval.protocol import Passage
from factmorph.text.sentences import split_sentences

_LONGEST_SENTENCE = 300
"""In words. Text without full stops is cut here."""


def document_passages(
    pages: Iterable[tuple[Path, str]], encoding: str, words: int, *, warns: bool = True
) -> Iterator[Passage]:
    for file, page in pages:
        count = 0
        read = blocks_in(file, page, encoding, warns=warns)
        for headings, blocks in groupby(read, key=lambda x: x.headings):
            texts = (text for block in blocks for text in _paragraphs(block))
            for run in packed((x for text in texts for x in _sentences(text)), words):
                count += 1
                yield from_sentences(f"{page}#{count}", " > ".join(headings), run)


def _paragraphs(block: Block) -> Iterator[str]:
    """Each cell of a table comes with its column's name, so that a row can be read alone."""
    header, *rows = (entry.cells for entry in block.entries)
    yield block.caption
    if block.kind != "table" or not rows:
        yield from (": ".join(entry.cells) for entry in block.entries)
        return
    for row in rows:
        pairs = dict.fromkeys(zip(header + ("",) * len(row), row, strict=False))
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _sentences(paragraph: str) -> Iterator[str]:
    for sentence in split_sentences(" ".join(paragraph.split())):
        if any(map(str.isalnum, sentence)):
            words = sentence.split()
            for start in range(0, len(words), _LONGEST_SENTENCE):
                yield " ".join(words[start : start + _LONGEST_SENTENCE])
