"""What one step of a stored proof may take as given."""

from factmorph.facts.world import World
from factmorph.records.cases import Proof, Triple
from factmorph.text.dates import year_of


class Unproved(Exception):
    """A step does not follow."""


class Premises:
    """What the premises of one step conclude, with dates as years."""

    def __init__(self, step: Proof, world: World) -> None:
        self.true = {by_year(p.fact, world) for p in step.premises if p.holds}
        self.false = {by_year(p.fact, world) for p in step.premises if not p.holds}

    def values(self, subject: str, relation: str | None) -> set[str]:
        return {o for s, r, o in self.true if (s, r) == (subject, relation)}

    def year(self, subject: str, *relations: str | None) -> int:
        found = [value for relation in relations for value in self.values(subject, relation)]
        if len(found) != 1:
            raise Unproved(f"a date of {subject} is missing from the premises")
        return int(found[0])


def by_year(fact: Triple, world: World) -> Triple:
    relation = world.catalogue.relations.get(fact[1])
    if relation and relation.value == "year" and year_of(fact[2]) is not None:
        return fact[0], fact[1], str(year_of(fact[2]))
    return fact
