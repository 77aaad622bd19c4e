"""The word lists, concepts and places of words.toml."""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.reader.vocabulary import COUNTRY_OF
from factmorph.reader.words import Word, words_of
from factmorph.text.other_names import may_stand_for, same_as

Key = tuple[str, ...]

_FILE = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_NONE: frozenset[str] = frozenset()


def key_of(name: str) -> Key:
    return tuple(word.key for word in words_of(name))


def stems_of(phrase: str) -> Key:
    return tuple(word.stem for word in words_of(phrase))


def form_of(words: Sequence[Word]) -> Key:
    """A listed "price" stands for "priced" too, but a listed "coming" not for "come"."""
    return tuple(word.key if word.key.endswith(("ed", "ing")) else word.stem for word in words)


def _listed(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(",") if part.strip()]


def _phrases(text: str) -> frozenset[Key]:
    return frozenset(form_of(words_of(phrase)) for phrase in _listed(text))


def _classes(section: str, form: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for name, words in _FILE[section].items():
        for word in words_of("; ".join(words.split())):
            found[getattr(word, form)] = found.get(getattr(word, form), _NONE) | {name}
    return found


_BY_STEM, _BY_KEY = _classes("words", "stem"), _classes("spellings", "key")


def classes_of(key: str, stem: str) -> frozenset[str]:
    """The names of the lists that hold a word."""
    return _BY_KEY.get(key, _NONE) | _BY_STEM.get(stem, _NONE)


class Concept(NamedTuple):
    """What a heading such as "price" means, and so which other words call its attribute."""

    name: str = ""
    headings: frozenset[Key] = frozenset()
    before: frozenset[Key] = frozenset()
    after: frozenset[Key] = frozenset()
    loose: frozenset[Key] = frozenset()
    makes: frozenset[Key] = frozenset()
    says: tuple[tuple[Key, str], ...] = ()
    prepositions: frozenset[str] = frozenset()
    triggers: frozenset[str] = frozenset()
    """Words whose number is the value, as in "we reorder when it drops to 10"."""
    place: str = ""
    is_open: bool = False
    """Any name is a value of it, also one that the facts lack."""


def _concept(name: str, entry: dict[str, Any]) -> Concept:
    says = entry.get("says", {}).items()
    return Concept(
        name=name,
        headings=frozenset(map(stems_of, _listed(entry["headings"]))),
        before=_phrases(entry.get("before", "")),
        after=_phrases(entry.get("after", "")),
        loose=_phrases(entry.get("loose", "")),
        makes=_phrases(entry.get("makes", "")),
        says=tuple((phrase, value) for value, text in says for phrase in sorted(_phrases(text))),
        prepositions=frozenset(entry.get("prepositions", "").split()),
        triggers=frozenset(stems_of(entry.get("triggers", ""))),
        place=entry.get("place", ""),
        is_open=entry.get("is_open", False),
    )


_CONCEPTS = [_concept(name, entry) for name, entry in _FILE["concepts"].items()]


def without(phrase: Key, *lists: str) -> Key:
    return tuple(stem for stem in phrase if classes_of(stem, stem).isdisjoint(lists))


def heading_stems(heading: str) -> Key:
    return stems_of(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", heading))


def concept_of(heading: Key) -> Concept:
    """The concept of "unit price" is the price. "Shipping price" has none."""
    plain = without(heading, "heading_fillers")
    for tried in (heading, plain, without(plain, "heading_variants")):
        if found := next((each for each in _CONCEPTS if tried in each.headings), None):
            return found
    return Concept()


def _places(names: Sequence[str], others: Callable[[str], Sequence[str]]) -> dict[Key, str]:
    return {key_of(x): x for name in names for x in (name, *others(name))}


_ADJECTIVES: dict[str, str] = COUNTRY_OF | _FILE["places"]["adjectives"]
_COUNTRIES = [*COUNTRY_OF.values(), *_listed(_FILE["places"]["countries"])]

ADJECTIVES = {key_of(adjective): name for adjective, name in _ADJECTIVES.items()}
PLACES = {
    "countries": _places(_COUNTRIES, may_stand_for) | ADJECTIVES,
    "cities": _places(_listed(_FILE["places"]["cities"]), same_as),  # New York is a state too.
}
"""The name of each place, by the words that call it."""
