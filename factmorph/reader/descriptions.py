"""Answers that are phrases and not names, whose words a reply may inflect and reorder."""

from collections.abc import Iterator, Sequence

from factmorph.reader.questions import Question
from factmorph.reader.spans import Match, Span, is_bare
from factmorph.reader.vocabulary import DISTINGUISHING
from factmorph.reader.words import Word


def description_matches(
    phrase: Sequence[Word], words: Sequence[Word], question: Question
) -> Iterator[Match]:
    """The clause must have the words that the question does not give away, or most of them."""
    wanted = [word for word in phrase if word.is_content and word.stem not in question.stems]
    places = [
        next((at for at, word in enumerate(words) if _is_akin(word, known)), None)
        for known in wanted
    ]
    found = [at for at in places if at is not None]
    missing = [known for known, at in zip(wanted, places, strict=True) if at is None]
    if not found or len(found) < len(missing) or any(map(_is_essential, missing)):
        return
    known = question.stems | {word.stem for word in phrase}
    new = [
        at
        for at, word in enumerate(words)
        if word.is_content and word.stem not in known and at not in found
    ]
    adjoining = [words[at] for at in new if _touches(at, found, words)]
    span = Span(min(found), max(found))
    if any(word.key in DISTINGUISHING or word.is_number for word in adjoining):
        yield Match(span, "lookalike")
    elif not ((new or missing) and is_bare(words)) and not (missing and adjoining):
        yield Match(span, "partial")


def _is_essential(word: Word) -> bool:
    return word.is_number or word.is_proper or word.key in DISTINGUISHING


def _touches(at: int, found: list[int], words: Sequence[Word]) -> bool:
    if at - 2 in found and words[at - 1].key in ("of", "to"):
        return True
    return (at - 1 in found and words[at].joined) or (at + 1 in found and words[at + 1].joined)


def _is_akin(word: Word, known: Word) -> bool:
    """The same word, or one with another ending: mitochondrion and mitochondria."""
    if word.stem == known.stem:
        return True
    root = max(len(word.key) - 2, len(known.key) - 2, 6)
    return word.key[:root] == known.key[:root] and not (known.is_number or known.is_proper)
