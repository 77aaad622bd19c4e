"""The cells of a user's own table: what it records of one subject under one relation."""

from collections.abc import Mapping, Sequence

from factmorph.facts.world.contradictions import Pool
from factmorph.records.facts import WIKIDATA_ID, Fact

Cell = tuple[str, str]
"""A subject and a relation."""


def own_cells(
    facts: Mapping[str, Sequence[Fact]], pool: Pool, two_steps: Sequence[str]
) -> dict[Cell, str]:
    """Each cell, with the reason if screening took any of it. Empty for a base from Wikidata.

    Each of `two_steps` is a further column, as it would be if the tables were joined into one.
    """
    recorded = {id_: facts.get(id_, ()) for id_ in pool.catalogue.relations}
    own = [(f.subject, id_) for id_, found in recorded.items() for f in found if _is_own(f, id_)]
    # A few facts added to an extract do not make it a table.
    if 2 * len(own) < sum(map(len, recorded.values())):
        return {}
    believed = {fact[:2]: "" for found in pool.believed.values() for fact in found}
    reasons = believed | {fact[:2]: reason for fact, reason in pool.doubted.items()}
    cells = {cell: reasons.get(cell, "no longer true") for cell in own}
    for id_ in two_steps:
        first = pool.catalogue.relations[id_].sources[0]
        cells |= {(fact[0], id_): "" for fact in pool.believed[first]}
    return cells


def _is_own(fact: Fact, id_: str) -> bool:
    is_id = WIKIDATA_ID.fullmatch
    return not (is_id(fact.subject) and (is_id(fact.relation) or is_id(id_)))
