"""Entities and keywords, found by spaCy."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from factmorph.encoders.networks import load_spacy

DEFAULT_SPACY_MODEL = "en_core_web_sm"
_KEYWORD_TAGS = ("NOUN", "PROPN", "NUM")


class Tagger:
    """Its methods take a text as a model's tokens, and give places among those tokens."""

    def __init__(self, name: str = DEFAULT_SPACY_MODEL) -> None:
        self._pipeline = load_spacy(
            name, exclude=["lemmatizer"], needed_for="Finding entities and keywords"
        )

    def keywords(self, tokens: Sequence[str]) -> list[int]:
        """The tokens that belong to an entity, a noun or a number."""
        spans = [
            (word.idx, word.idx + len(word))
            for word in self._pipeline("".join(tokens).lstrip())
            if not word.is_space and (word.ent_type_ or word.pos_ in _KEYWORD_TAGS)
        ]
        return sorted({place for covered in _covering(tokens, spans) for place in covered})

    def entities(self, tokens: Sequence[str]) -> list[range]:
        found = self._pipeline("".join(tokens).lstrip()).ents
        return list(_covering(tokens, [(entity.start_char, entity.end_char) for entity in found]))


def _covering(tokens: Sequence[str], spans: Sequence[tuple[int, int]]) -> Iterator[range]:
    """The tokens of each span of characters, which are counted from the first visible one."""
    text = "".join(tokens)
    bounds = list(pairwise(accumulate(map(len, tokens), initial=len(text.lstrip()) - len(text))))
    for start, end in spans:
        # A token with no text is the first part of the character that follows.
        places = [i for i, (a, b) in enumerate(bounds) if a < end and max(b, a + 1) > start]
        yield range(places[0], places[-1] + 1)
