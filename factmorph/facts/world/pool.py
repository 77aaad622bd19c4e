"""The facts that are still believed while a world is being screened."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from factmorph.facts.catalogue import Catalogue
from factmorph.records.cases import Triple
from factmorph.records.facts import UNKNOWN

Links = dict[str, dict[str, list[Triple]]]
"""Subject, then object, then the recorded facts that link them."""


class Contradiction(NamedTuple):
    """Facts that cannot all be true as they stand. None of them supports a case."""

    problem: str
    facts: tuple[Triple, ...]


class Pool:
    def __init__(self, catalogue: Catalogue, covers: Callable[[Triple], bool]) -> None:
        self.catalogue, self._covers = catalogue, covers
        # Dictionaries stand in for sets, whose order would differ between processes.
        self.believed: dict[str, dict[Triple, None]] = {id_: {} for id_ in catalogue.relations}
        self.doubted: dict[Triple, str] = {}
        """Why each was left out. It may be true, so no set that would hold it is complete."""
        self.left_out: dict[str, Counter[str]] = defaultdict(Counter)
        self.contradictions: list[Contradiction] = []

    def links(self, relation: str, *, without: Iterable[str] = ()) -> Links:
        """The relation's pairs, however they were recorded."""
        links: Links = {}
        for recorded, flipped in self.catalogue.readings[relation]:
            if recorded not in without:
                for fact in self.believed[recorded]:
                    subject, object_ = (fact[2], fact[0]) if flipped else (fact[0], fact[2])
                    links.setdefault(subject, {}).setdefault(object_, []).append(fact)
        return links

    def doubt(self, facts: Iterable[Triple], reason: str) -> None:
        for fact in facts:
            if fact in self.believed[fact[1]]:
                del self.believed[fact[1]][fact]
                self.doubted[fact] = reason
                self.left_out[fact[1]][reason] += 1

    def contradict(self, found: Iterable[Contradiction]) -> None:
        # Finish the search first: what it finds must not depend on what it has struck.
        for contradiction in list(found):
            # A river in two states is no contradiction: the relation's logic does not cover rivers.
            if any(fact[2] == UNKNOWN for fact in contradiction.facts):
                self.doubt(contradiction.facts, "unknown value")
            elif not any(map(self._covers, contradiction.facts)):
                self.doubt(contradiction.facts, "not of the declared classes")
            else:
                self.contradictions.append(contradiction)
                self.doubt(contradiction.facts, "contradicted")
