"""Opaque Prolog atoms for ids, so that no label or id is ever read as Prolog source."""

from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF
from factmorph.rules.program import Atoms

ANYTHING = ""
"""An end of a conclusion that a user's rule left open."""
NEWCOMER = "\0"
"""Any name that the facts lack."""

_KEYWORDS = {
    "instance_of": INSTANCE_OF,
    "complete": COMPLETE,
    "anything": ANYTHING,
    "newcomer": NEWCOMER,
}


class Symbols:
    def __init__(self) -> None:
        self._names = dict(_KEYWORDS)
        entities, relations, classes = (_Table(prefix, self._names) for prefix in "erc")
        self.atoms = Atoms(entities.__getitem__, relations.__getitem__, classes.__getitem__)

    def name(self, symbol: str | int) -> str:
        """The id behind an atom. A year is its own name."""
        return str(symbol) if isinstance(symbol, int) else self._names[symbol]


class _Table(dict[str, str]):
    def __init__(self, prefix: str, names: dict[str, str]) -> None:
        self._prefix, self._names = prefix, names

    def __missing__(self, name: str) -> str:
        symbol = self[name] = f"{self._prefix}{len(self)}"
        self._names[symbol] = name
        return symbol
