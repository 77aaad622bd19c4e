"""Whether a name could be taken for one that the facts have."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from factmorph.text.other_names import may_stand_for, same_as
from factmorph.text.words import folded

_TYPO = 0.82

_NO_INITIAL = {"the", "of", "and"}

_Words = tuple[str, ...]


class KnownNames:
    def __init__(self, subjects: Iterable[str], values: Iterable[str]) -> None:
        self._joined = {"".join(_words(value)) for value in values}
        self._near: dict[str, set[_Words]] = defaultdict(set)
        for words in map(_words, subjects):
            self._joined.add("".join(words))
            for key in _keys(words):
                self._near[key].add(words)

    def could_mean(self, name: str) -> bool:
        """As the name itself, a shorter or a fuller form of it, or a slip of the pen."""
        words = _words(name)
        near = (other for key in _keys(words) for other in self._near.get(key, ()))
        return "".join(words) in self._joined or any(_alike(words, other) for other in near)


def namesakes(values: Iterable[str]) -> list[list[str]]:
    """The groups of one column's values that may be one: USA, U.S.A. and United States."""
    groups, initials = defaultdict(list), {}
    values = sorted(values)
    exact = {names[0] for value in values if (names := same_as(value))}
    for value in values:
        # England and Scotland are two values, unless the UK stands beside them.
        usual = next((name for name in may_stand_for(value) if name in exact), value)
        text = re.sub(r"^the ", "", folded(usual).replace("&", " and "))
        # Marks tell 1.5 from 15, and A- from A.
        key = re.sub(r"(?<=[^\W\d])(?:[.'’]|-(?=\w))|[\s_,](?!\d)|(?<=\D) ", "", text)
        groups[key].append(value)
        words = [word for word in text.split() if word not in _NO_INITIAL]
        if len(words) > 1 and all(map(str.isalpha, words)):
            initials[key] = "".join(word[0] for word in words)
    for key, short in initials.items():
        if short != key and any(value.isupper() for value in groups.get(short, ())):
            groups[short] += groups.pop(key)
    return [group for group in groups.values() if len(group) > 1]


def _words(name: str) -> _Words:
    return tuple(re.findall(r"\d+|[^\W\d_]+|\+", folded(name)))


def _keys(words: _Words) -> set[str]:
    """A name that is alike shares a word, a beginning or an ending."""
    joined = "".join(words)
    return {*words, f"{joined[:2]}-", f"-{joined[-2:]}"}


def _alike(first: _Words, second: _Words) -> bool:
    if {*first} <= {*second} or {*second} <= {*first}:
        return True
    # Another number makes another model, however little else differs.
    numbers = [[word for word in words if word.isdecimal()] for words in (first, second)]
    if numbers[0] != numbers[1]:
        return False
    if len(first) == len(second):
        pairs = zip(first, second, strict=True)
        return all(SequenceMatcher(None, *pair).ratio() >= _TYPO - 0.1 for pair in pairs)
    return SequenceMatcher(None, "".join(first), "".join(second)).ratio() >= _TYPO
