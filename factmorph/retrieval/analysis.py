"""From text to the terms that BM25 counts."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

MAX_WORD_LENGTH = 100
MAX_QUERY_WORDS = 500
"""Servers refuse over 1,024 clauses, and a word makes one for the title and one for the text."""

# Servers take each ideograph and emoji for a word.
_WORD = re.compile("[^\\W_\u2190-\U0010ffff]+|[\u2190-\U0010ffff]")
_K1, _B = 1.2, 0.75


def new_analyzer() -> TextAnalyzer:
    return (
        TextAnalyzerBuilder(Tokenizer.simple())
        .filter(Filter.remove_long(MAX_WORD_LENGTH))
        .filter(Filter.lowercase())
        .filter(Filter.ascii_fold())
        .filter(Filter.stopword("english"))
        .filter(Filter.stemmer("english"))
        .build()
    )


def searchable(query: str) -> str:
    """The part of a query that counts, spelled as corpora are."""
    text = _whole_characters(query)
    surplus = next(islice(_WORD.finditer(text), MAX_QUERY_WORDS, None), None)
    return text[: surplus.start()] if surplus else text


def terms(text: str) -> list[str]:
    # An analyzer holds state, so threads cannot share one. Making one takes microseconds.
    return new_analyzer().analyze(_whole_characters(text))


def _whole_characters(text: str) -> str:
    """A reply that was cut off can end in half of an escaped character."""
    return unicodedata.normalize("NFC", text).encode(errors="replace").decode()


def sentence_scores(query: str, sentences: Sequence[str]) -> list[float]:
    """BM25 with these sentences as the whole corpus: 0 if no term is shared, else above 0."""
    counts = [Counter(terms(sentence)) for sentence in sentences]
    holding = Counter(term for count in counts for term in count)
    rarities = [
        (term, math.log(1 + (len(counts) - holding[term] + 0.5) / (holding[term] + 0.5)))
        for term in terms(searchable(query))
        if term in holding
    ]
    if not rarities:
        return [0.0] * len(counts)
    mean_length = sum(count.total() for count in counts) / len(counts)

    def score(count: Counter[str]) -> float:
        damping = _K1 * (1 - _B + _B * count.total() / mean_length)
        return sum(idf * count[t] * (_K1 + 1) / (count[t] + damping) for t, idf in rarities)

    return list(map(score, counts))
