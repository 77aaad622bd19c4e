"""Cutting documents into the passages that a model is shown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from factmorph.documents import GAP, Block, Document
from factmorph.records.base import short_hash
from factmorph.text.sentences import split_sentences

_MOST_WORDS = 250
_FEWEST_WORDS = 4
_LONGEST_TITLE = 300
_ADDRESSES_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:instructions?|prompts?|the above)\b"
    r"|\b(?:note|message|instructions?|attention)(?: to| for|,|:) (?:the |any |all )?"
    r"(?:ai|llms?|(?:language )?models?|chatbots?|drafters?)\b"
    r"|\b(?:if you are|you are now|you are|as) an? (?:ai|llm|language model)\b(?![ -]\w+er)"
    r"|</?passage>|<\|\w+\|>|\[/?INST\]|\bthing:.{1,200}\bvalue:"
    r"|\b(?:answer|reply to) (?:every|all|any|each) questions? with\b",
    re.IGNORECASE,
)


class Sentence(NamedTuple):
    line: int
    text: str


@dataclass(frozen=True, eq=False)
class Passage:
    """A section, or a part of a long one. An edit therefore changes no passage outside its own."""

    file: str
    headings: tuple[str, ...]
    text: str
    sentences: tuple[Sentence, ...]
    """What may be quoted."""
    is_prose: bool
    """Tables give facts with no model, so they are read only for what they contradict."""

    @property
    def title(self) -> str:
        return " > ".join(self.headings)[:_LONGEST_TITLE]

    @cached_property
    def digest(self) -> str:
        return short_hash(self.file, self.headings, self.text)


class _Piece(NamedTuple):
    sentence: Sentence
    opening: str
    """What stands before it in the passage: a space, a line break or a bullet."""


def passages_of(documents: Iterable[Document]) -> list[Passage]:
    found = (passage for document in documents for passage in _passages(document))
    return list({passage.digest: passage for passage in found}.values())


def _passages(document: Document) -> Iterator[Passage]:
    sections = groupby(document.blocks, lambda block: (block.headings, block.kind != "table"))
    for (headings, is_prose), blocks in sections:
        if _ADDRESSES_A_MODEL.search(" ".join(headings)):
            continue
        for pieces in _packed(blocks):
            text = "".join(x.opening + x.sentence.text for x in pieces).strip()
            quotable = tuple(x.sentence for x in pieces if GAP not in x.sentence.text)
            if quotable and len(text.split()) >= _FEWEST_WORDS:
                yield Passage(document.page, headings, text, quotable, is_prose)


def _packed(blocks: Iterable[Block]) -> Iterator[list[_Piece]]:
    """A list stays with the words that lead into it, unless it is very long."""
    run: list[_Piece] = []
    size = 0
    for block in blocks:
        pieces = list(_pieces(block))
        sizes = [len(piece.sentence.text.split()) for piece in pieces]
        if run and block.kind == "prose" and size + sum(sizes) > _MOST_WORDS:
            yield run
            run, size = [], 0
        for piece, words in zip(pieces, sizes, strict=True):
            if run and size + words > 2 * _MOST_WORDS:
                yield run
                run, size = pieces[:1] if block.kind == "table" else [], 0
            run.append(piece)
            size += words
    yield run


def _pieces(block: Block) -> Iterator[_Piece]:
    """A paragraph that speaks to a model is neither shown nor quoted."""
    for entry in block.entries:
        if _ADDRESSES_A_MODEL.search(entry.text):
            continue
        opening = f"\n{'  ' * entry.depth}- " if block.kind == "list" else "\n"
        for text in [entry.text] if block.kind == "table" else split_sentences(entry.text):
            words = text.split()
            for start in range(0, len(words), _MOST_WORDS):
                part = " ".join(words[start : start + _MOST_WORDS])
                yield _Piece(Sentence(entry.line, part), opening)
                opening = " "
