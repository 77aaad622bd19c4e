"""Finding evidence: corpora, and BM25 indexes on disk or on a search server."""

from factmorph.retrieval.analysis import sentence_scores
from factmorph.retrieval.corpus import read_corpus
from factmorph.retrieval.protocol import Hit, Passage, Retriever, SearchFailed
from factmorph.retrieval.registry import open_retriever

__all__ = [
    "Hit",
    "Passage",
    "Retriever",
    "SearchFailed",
    "open_retriever",
    "read_corpus",
    "sentence_scores",
]
