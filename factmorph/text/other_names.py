"""Well-known things that go by several names, which no likeness of spelling would show."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from factmorph.text.words import folded


class Names(NamedTuple):
    exact: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    """Such as England for the United Kingdom."""


def _key(name: str) -> str:
    return re.sub(r"^the |\W", "", folded(name))


_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES = [Names(*(tuple(x.split(", ")) for x in line.split(" | "))) for line in _FILE["names"]]
COUNTRY_OF: dict[str, str] = dict(pair.split(":") for pair in _FILE["country_of"].split())
_BY_KEY = {_key(name): names for names in NAMES for name in (*names.exact, *names.loose)}


def same_as(name: str) -> tuple[str, ...]:
    """The names that mean just what this one does."""
    exact = _BY_KEY.get(_key(name), Names()).exact
    return exact if _key(name) in map(_key, exact) else ()


def may_stand_for(name: str) -> tuple[str, ...]:
    """Those, and the loose ones. England may stand for the UK, but not for Wales."""
    names = _BY_KEY.get(_key(name), Names())
    return names.exact + (names.loose if same_as(name) else ())
