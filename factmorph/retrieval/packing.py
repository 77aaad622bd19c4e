"""Packing sentences into passages."""

from collections.abc import Iterable, Iterator

from factmorph.retrieval.protocol import Passage

PASSAGE_WORDS = 100


def packed(sentences: Iterable[str], words: int) -> Iterator[tuple[str, ...]]:
    """Runs of whole sentences with at most `words` words. A longer sentence stands alone."""
    run: list[str] = []
    size = 0
    for sentence in sentences:
        length = len(sentence.split())
        if run and size + length > words:
            yield tuple(run)
            run, size = [], 0
        run.append(sentence)
        size += length
    if run:
        yield tuple(run)


def from_sentences(id_: str, title: str, sentences: tuple[str, ...]) -> Passage:
    return Passage(id_, title, " ".join(filter(None, sentences)), sentences)
