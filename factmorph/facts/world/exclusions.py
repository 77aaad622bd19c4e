"""Matching the facts that a user strikes, written with ids or labels, to the recorded ones."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from factmorph.facts.catalogue import Catalogue
from factmorph.records.cases import Triple
from factmorph.records.facts import Entity, Fact
from factmorph.text.dates import year_of


class Exclusions(NamedTuple):
    recorded: list[Triple]
    """The recorded facts that state a struck one, in any relation's terms."""
    claims: frozenset[Triple]
    """What no case may ask, whether recorded or derived."""
    unmatched: tuple[Triple, ...]


def match_exclusions(
    exclude: Iterable[Fact],
    catalogue: Catalogue,
    facts: Mapping[str, Sequence[Fact]],
    entities: Mapping[str, Entity],
) -> Exclusions:
    rows = [row[:3] for row in exclude]
    if not rows:
        return Exclusions([], frozenset(), ())
    ids = defaultdict(list)
    for entity in entities.values():
        ids[entity.label].append(entity.id)
    row_of: dict[Triple, Triple] = {}
    for subject, cell, object_ in rows:
        if id_ := catalogue.resolve(cell):
            for first, last in product([subject, *ids[subject]], [object_, *ids[object_]]):
                row_of[_comparable((first, id_, last), catalogue)] = subject, cell, object_
    recorded, matched = [], set()
    struck = {claim[1] for claim in row_of}
    stating = (each.relation for named in struck for each in catalogue.readings.get(named, ()))
    for id_ in struck.union(stating):
        for fact in facts.get(id_, ()):
            triple = fact.subject, id_, fact.object
            compared = _comparable(triple, catalogue)
            is_bookkeeping = id_ not in catalogue.relations
            for restated in [compared] if is_bookkeeping else catalogue.restatements(*compared):
                if restated in row_of:
                    recorded.append(triple)
                    matched.add(row_of[restated])
    unmatched = tuple(row for row in rows if row not in matched)
    return Exclusions(sorted(recorded), frozenset(row_of), unmatched)


def _comparable(fact: Triple, catalogue: Catalogue) -> Triple:
    subject, id_, object_ = fact
    dated = id_ in catalogue.relations and catalogue.relations[id_].value == "year"
    year = year_of(object_) if dated else None
    return fact if year is None else (subject, id_, str(year))
