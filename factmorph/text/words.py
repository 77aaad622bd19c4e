"""Words that compare equal across letter case and accents."""

import re
import unicodedata

_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\w+")


def folded(text: str, *, every_mark: bool = False) -> str:
    """`text` in lower case and without accents.

    `every_mark` also drops the marks of other scripts, which can tell words apart: ガス, カス.
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    if every_mark:
        return "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _ACCENT.sub("", letters)


def lower_words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def word_set(words: str) -> frozenset[str]:
    """The words of a list that has spaces between them."""
    return frozenset(words.split())
