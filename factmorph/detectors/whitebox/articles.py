"""Reading a corpus: the text behind EUBHD's token counts and MIND's training data."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from factmorph.tables import read_table
from factmorph.tables.rows import Layout
from factmorph.text.sentences import split_sentences

_LAYOUTS = (
    Layout("articles", ("text",), ("title",), {"text": ("contents", "abstract", "passage")}),
    Layout("articles", ("sentences",), ("title",)),
)


class Article(NamedTuple):
    title: str
    sentences: tuple[str, ...]


def read_articles(path: Path, *, encoding: str, titled: bool = False) -> Iterator[Article]:
    for row in read_table(path, _LAYOUTS, encoding=encoding):
        [column] = row.header.layout.required
        listed = isinstance(row.cells.get(column), list)
        sentences = row.texts(column) if listed else split_sentences(row.text(column))
        if titled and not row.text("title"):
            raise row.problem("there is no title. The model is asked about it, so add one.")
        yield Article(row.text("title"), tuple(sentences))
