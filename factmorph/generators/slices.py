"""How well known and how recent the matter of a case is."""

from functools import cached_property
from statistics import median_low
from typing import Literal

from factmorph.facts.world import World
from factmorph.records.cases import Proof
from factmorph.records.facts import WIKIDATA_ID
from factmorph.text.dates import year_of

Popularity = Literal["head", "tail", ""]
Day = tuple[int, ...]

_COMPARISONS = ("formula", "overlap", "before", "after", "count", "foremost")


def day_of(date: str) -> Day:
    """For ordering. A date known only to the year counts as that year's first day."""
    year = year_of(date)
    if year is None:
        return ()
    parts = [int(part) for part in date.lstrip("-").split("-")[1:]]
    return (year, *parts, 1, 1)[:3]


class Slices:
    def __init__(self, world: World, *, by_degree: bool = True) -> None:
        """With `by_degree`, an entity that has no sitelinks is ranked by its number of facts."""
        self._world, self._by_degree = world, by_degree
        relations = world.catalogue.relations
        self._dated = [id_ for id_, relation in relations.items() if relation.value == "year"]
        endings = {relation.until for relation in relations.values()}
        self._origins = [id_ for id_ in self._dated if id_ not in endings]

    @cached_property
    def _median_sitelinks(self) -> int | None:
        entities = filter(None, map(self._world.entities.get, self._world.things))
        counts = [entity.sitelinks for entity in entities if entity.sitelinks is not None]
        return median_low(counts) if counts else None

    @cached_property
    def _median_degree(self) -> int:
        subjects = {fact[0] for facts in self._world.facts.values() for fact in facts}
        return median_low([self._world.degrees[id_] for id_ in subjects] or [0])

    def popularity(self, id_: str) -> Popularity:
        entity = self._world.entities.get(id_)
        if entity and entity.sitelinks is not None and self._median_sitelinks is not None:
            return "head" if entity.sitelinks > self._median_sitelinks else "tail"
        if not self._by_degree:
            return ""
        return "head" if self._world.degrees[id_] > self._median_degree else "tail"

    def fame(self, id_: str) -> tuple[int, ...]:
        """For sorting, the least known first."""
        entity = self._world.entities.get(id_)
        if entity and entity.sitelinks is not None:
            return (entity.sitelinks,)
        # Wikidata numbered its items roughly in the order of their sitelinks.
        number = int(id_[1:]) if WIKIDATA_ID.fullmatch(id_) else 0
        return -len(str(number)), self._world.degrees[id_], -number

    def latest_day(self, proof: Proof) -> Day:
        """Nobody could have known the proof's facts before this day."""
        leaves = [step.fact for step in proof.steps() if step.rule == "fact"]
        if proof.rule in _COMPARISONS:
            # Who was alive in 1987 is no news, though the proof cites a death last year.
            leaves = [fact for fact in leaves if fact[1] in self._origins]
        return max((day for fact in leaves for day in self._days(*fact)), default=())

    def touched_since(self, day: Day) -> set[str]:
        """Every entity with a fact that recent."""
        return {
            end
            for facts in self._world.facts.values()
            for fact in facts
            if max(self._days(*fact)) >= day
            for end in fact[::2]
        }

    def _days(self, subject: str, relation: str, object_: str) -> list[Day]:
        dates = [self._world.starts.get((subject, relation, object_), "")]
        if relation in self._dated or self._world.catalogue.relations[relation].day_of:
            dates.append(object_)
        # A fact is no older than the things that it is about.
        for origin in self._origins:
            dates += self._world.values(subject, origin) + self._world.values(object_, origin)
        return list(map(day_of, dates))
