"""Long evidence, cut into windows that fit into a model beside a claim. The claim is never cut."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from factmorph.errors import InvalidInput

CountTokens = Callable[[str], int]

SPECIAL_TOKENS = 4
"""What a model puts around a pair of texts: BERT adds three, RoBERTa four."""
_LEAST_ROOM = 16
_PARTS_PER_WINDOW = 4


class ClaimTooLong(InvalidInput):
    """The claim leaves no room for evidence."""


class Window(NamedTuple):
    text: str
    sentences: range
    """The positions of the sentences that it holds, or holds a part of."""


class _Piece(NamedTuple):
    text: str
    tokens: int
    sentence: int


def windows(
    sentences: Sequence[str], claim: str, count_tokens: CountTokens, max_tokens: int
) -> list[Window]:
    """Runs of whole sentences that together hold all the evidence.

    Each window repeats up to a third of the one before it, and its last sentence if that leaves
    room for the next, so that a fact stated across a border is still read whole. Only a sentence
    that fits no window is cut, between words.
    """
    claimed = count_tokens(claim)
    room = max_tokens - claimed - SPECIAL_TOKENS
    if room < _LEAST_ROOM:
        raise ClaimTooLong(
            f"A claim of {claimed:,} tokens leaves no room for evidence in a model that reads "
            f"{max_tokens:,}. Split it into sentences."
        )
    pieces = [
        _Piece(text, tokens, position)
        for position, sentence in enumerate(sentences)
        if sentence.strip()
        for text, tokens in _fitted(sentence.strip(), room, room, count_tokens)
    ]
    return [
        Window(" ".join(piece.text for piece in run), range(run[0].sentence, run[-1].sentence + 1))
        for run in _runs(pieces, room)
    ]


def _fitted(
    text: str, limit: int, room: int, count_tokens: CountTokens
) -> Iterator[tuple[str, int]]:
    """The text with its length, or its parts, which are small enough for windows to overlap."""
    # A word after a space can take other tokens than at the start of a text.
    tokens = max(count_tokens(text), count_tokens(f" {text}"))
    if tokens <= limit or len(text) == 1:
        yield text, tokens
        return
    words = text.split()
    units: Sequence[str] = words if len(words) > 1 else text
    middle, glue = len(units) // 2, " " if len(words) > 1 else ""
    for half in (units[:middle], units[middle:]):
        yield from _fitted(glue.join(half), room // _PARTS_PER_WINDOW, room, count_tokens)


def _runs(pieces: Sequence[_Piece], room: int) -> Iterator[list[_Piece]]:
    run: list[_Piece] = []
    for piece in pieces:
        if _tokens(run) + piece.tokens > room:
            yield run
            run = run[1:]
            while run and (
                _tokens(run) + piece.tokens > room or (len(run) > 1 and _tokens(run) > room // 3)
            ):
                run = run[1:]
        run.append(piece)
    if run:
        yield run


def _tokens(run: Sequence[_Piece]) -> int:
    return sum(piece.tokens for piece in run)
