"""What a Wikidata item's description says of it: its years, and the places that it is in."""

import re
from functools import lru_cache

from factmorph.records.facts import Entity
from factmorph.text.other_names import COUNTRY_OF

_LEADING_YEAR = re.compile(r"(1[89]|20)\d\d\b(?![-–])")
_SPAN = re.compile(r"\b(\d{3,4})(?: ?[-–—] ?| to )(\d{3,4})\b|\b(?:born|b\.) (?:in )?(\d{4})\b")
_VAGUE_YEAR = re.compile(r"\b(c|ca|circa|fl|about|before|after)\b\.? ?\d{3}|\d\d(\?|/\d| or \d)")
_NAME = r"[A-ZÀ-Þ][\w'’-]*(?: (?:of |de |and )?[A-ZÀ-Þ][\w'’-]*)*"
_PLACE = re.compile(rf"(?:\b(?:in|of|from)|,) (?:the )?({_NAME})")
_LEADING_WORDS = re.compile(r"\w+(?:-\w+)*")


def described_year(entity: Entity | None) -> int | None:
    """The year with which Wikidata opens the description of a work."""
    match = _LEADING_YEAR.match(entity.gist) if entity else None
    return int(match[0]) if match else None


def described_span(description: str) -> tuple[int, int | None] | None:
    """The first and last year of a life or an event. They may also be those of a term of office."""
    match = _SPAN.search(description)
    if not match:
        return None
    return (int(match[3]), None) if match[3] else (int(match[1]), int(match[2]))


def has_a_vague_year(description: str) -> bool:
    return _VAGUE_YEAR.search(description) is not None


@lru_cache(maxsize=4096)
def described_places(description: str) -> list[str]:
    """The names that may be places, in lower case and in their order."""
    return [name.lower() for name in _PLACE.findall(description)]


@lru_cache(maxsize=4096)
def described_countries(description: str) -> list[str]:
    """Those of the nationalities that it opens with, in lower case."""
    opening = _LEADING_WORDS.match(description.lower())
    words = opening[0].split("-") if opening else []
    # "English-language" is none.
    return [COUNTRY_OF[word] for word in words] if COUNTRY_OF.keys() >= {*words} else []
