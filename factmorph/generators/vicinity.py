"""Fresh families near given cases: of the same relations, about their entities and neighbours."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from factmorph.facts.world import World
from factmorph.generators.rotation import Rotation, StratumSource
from factmorph.generators.sampler import Sampler
from factmorph.records.cases import Case, Proof

_MOST_NEIGHBOURS = 40
_TRIES_A_FAMILY = 4


def steps_of(cases: Iterable[Case]) -> Iterator[Proof]:
    """The steps of the cases' proofs that are claims about the world."""
    return (step for case in cases if case.proof for step in case.proof.steps() if step.statement)


class Vicinity:
    """Each way of sampler gives up to `count` families, each of at most `room` cases."""

    def __init__(self, sampler: Sampler, world: World, random: Random) -> None:
        self._sampler, self._world, self._random = sampler, world, random

    def of_relations(self, relations: Collection[str], count: int, room: int) -> list[list[Case]]:
        """Of these relations, and of those that restate them or are derived from them."""
        catalogue = self._world.catalogue

        def rests_on_one(id_: str) -> bool:
            stating = (reading.relation for reading in catalogue.readings[id_])
            return any(base in relations for base in (*stating, *catalogue.relations[id_].sources))

        sources = [
            source for source in self._sampler.sources if rests_on_one(source.stratum.relation)
        ]
        return self._draw(sources, count, room)

    def of_reasoning(self, kinds: Collection[str], count: int, room: int) -> list[list[Case]]:
        return self._draw(
            [x for x in self._sampler.sources if x.stratum.kind in kinds], count, room
        )

    def about(self, entities: Collection[str], count: int, room: int) -> list[list[Case]]:
        wanted = set(entities)
        found = ((source, wanted.intersection(source.subjects)) for source in self._sampler.sources)
        return self._draw([source.about(sorted(hit)) for source, hit in found if hit], count, room)

    def neighbours(self, entities: Sequence[str]) -> list[str]:
        """The entities that share a fact with one of these. A hub gives only a sample."""
        found: dict[str, list[str]] = {entity: [] for entity in entities}
        for id_, facts in self._world.facts.items():
            if self._world.catalogue.relations[id_].value == "entity":
                for subject, _, object_ in facts:
                    if subject in found:
                        found[subject].append(object_)
                    if object_ in found:
                        found[object_].append(subject)
        sample = self._random.sample
        return [
            x for near in found.values() for x in sample(near, min(len(near), _MOST_NEIGHBOURS))
        ]

    def _draw(self, sources: list[StratumSource], count: int, room: int) -> list[list[Case]]:
        rotation = Rotation([x for x in sources if not x.is_dry], self._random, patient=False)

        def families() -> Iterator[list[Case]]:
            for _ in range(count * _TRIES_A_FAMILY):
                if rotation.is_dry:
                    return
                if family := self._sampler.family_from(rotation, room):
                    yield family

        return list(islice(families(), count))
