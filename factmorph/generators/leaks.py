"""A question never contains its own answer: "Is Japan National Route 184 in Japan?"."""

import re
from functools import lru_cache

from factmorph.text.words import folded, lower_words

_GENERIC = re.compile(
    r"(city|count|provi|prefe|regio|state|distr|river|north|south|east|west|centr|unite|repub|unive"
    r"|natio|saint|great|upper|lower|house|film|with|from|born|arron|depar|munic|metro|genus|famil"
    r"|order|class|phylu|canto|town|book|compa|syste|battl|band|album|artwo|isla|kingd)"
)
_STEM = 5


@lru_cache(maxsize=1 << 16)
def _words(text: str) -> tuple[str, ...]:
    return tuple(lower_words(folded(text, every_mark=True)))


def contains(text: str, name: str) -> bool:
    return f" {' '.join(_words(name))} " in f" {' '.join(_words(text))} "


def share_a_stem(first: str, second: str) -> bool:
    """ "Kyoto" and "Kyoto Prefecture" do, and so do "Mexico" and "Mexican"."""
    return not _stems(first).isdisjoint(_stems(second))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _words(text) if len(word) > 3 and not _GENERIC.match(word)}


def number_one_series(first: str, second: str) -> bool:
    """Numbers tell the order of "Apollo 11" and "Apollo 12"."""
    words = [{word for word in _words(text) if word.isalpha()} for text in (first, second)]
    return all(re.search(r"\d", text) for text in (first, second)) and bool(words[0] & words[1])


def holds_a_year(text: str) -> bool:
    return re.search(r"\b(1\d|20)\d\d\b", text) is not None
