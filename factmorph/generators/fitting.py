"""Putting drawn families together as a suite of the size asked for."""

from collections import defaultdict
from collections.abc import Container

from factmorph.records.cases import Case


def fitted(families: list[list[Case]], n: int, sure: Container[str] = ()) -> list[Case]:
    """Rewrites make families larger, so fewer fit. The first and the `sure` lose just rewrites.

    The cases of a family come together, though a cell's other wordings are drawn after it.
    """
    reserved: dict[int, list[Case]] = {}
    by_id: dict[str, list[Case]] = defaultdict(list)
    seen = set()
    for at, family in enumerate(families):
        id_ = family[0].family
        if at == 0 or (id_ in sure and id_ not in seen):
            reserved[at] = [case for case in family if case.variant != "paraphrased"]
        seen.add(id_)
    room = n - sum(map(len, reserved.values()))
    for at, family in enumerate(families):
        bare = reserved.get(at, [])
        room -= len(family) - len(bare)
        by_id[family[0].family] += family if room >= 0 else bare
    return [case for family in by_id.values() for case in family]
