"""Building an index of evidence, and searching it."""

from collections.abc import Sequence
from itertools import chain, islice

from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.retrieval import Hit, elasticsearch, embedded, opensearch
from factmorph.retrieval.corpus import read_corpus
from factmorph.retrieval.packing import PASSAGE_WORDS
from factmorph.retrieval.registry import FOLDER_KIND, open_retriever, parse_spec
from factmorph.runs.progress import Progress

_WRITERS = {
    FOLDER_KIND: embedded.write_index,
    "elasticsearch": elasticsearch.write_index,
    "opensearch": opensearch.write_index,
}


def build_index(
    corpus: StrPath,
    *,
    output: StrPath,
    words: int = PASSAGE_WORDS,
    relations: StrPath | None = None,
    limit: int | None = None,
    encoding: str = "utf-8",
    progress: bool = False,
) -> int:
    """Index a corpus for BM25, in a folder or on a server. Return the number of passages.

    An index made earlier is replaced once the new one is whole. Nothing else is ever replaced.
    """
    kind, name = parse_spec(output)
    if kind not in _WRITERS:
        raise InvalidInput(f"A {kind}: retriever can only be searched. Name a folder with -o.")
    if limit is not None and limit < 1:
        raise InvalidInput(f"--limit must be at least 1, not {limit}.")
    passages = read_corpus(corpus, encoding=encoding, words=words, relations=relations)
    # A corpus that cannot be read is refused before anything is made.
    whole = chain([next(passages)], passages)
    counted = Progress(progress).streaming(islice(whole, limit), "Indexing: {:,} passages")
    return _WRITERS[kind](name, counted)


def search(index: StrPath, queries: Sequence[str], *, k: int = 10) -> list[list[Hit]]:
    """For each query, the best `k` passages of an index folder or of `KIND:NAME`."""
    with open_retriever(index) as retriever:
        return retriever.search(queries, k)
