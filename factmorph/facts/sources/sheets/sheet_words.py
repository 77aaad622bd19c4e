"""The word lists of sheet_words.toml."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

WORDS: dict[str, frozenset[str]] = {
    name: frozenset(word.replace("_", " ") for word in words.split())
    for name, words in tomllib.loads(
        files("factmorph.facts.sources.sheets").joinpath("sheet_words.toml").read_text("utf-8")
    ).items()
}


@lru_cache(maxsize=4096)
def label_words(label: str) -> tuple[str, ...]:
    """The words of a heading or of a row's label: "unitPrice" has two."""
    return tuple(re.findall(r"[^\W\d_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()))


def says(label: str, *lists: str) -> bool:
    """Whether a word of the label is in one of the lists."""
    return any(not WORDS[name].isdisjoint(label_words(label)) for name in lists)
