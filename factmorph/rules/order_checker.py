"""Re-checking the steps that put dates and amounts in order."""

import json
from itertools import product
from typing import Any

from factmorph.facts.world import World
from factmorph.facts.world.measures import Measure, lies_below, measure
from factmorph.rules.premises import Premises, Unproved

_WIDEST_GENERATION = 80


class OrderChecker:
    def __init__(self, world: World) -> None:
        self._world, self._relations = world, world.catalogue.relations

    def too_late(self, s: str, r: str, o: str, given: Premises) -> bool:
        def marked(entity: str, meaning: str) -> list[int]:
            dated = (id_ for id_, relation in self._relations.items() if relation.marks == meaning)
            return [int(year) for id_ in dated for year in given.values(entity, id_)]

        gaps = {
            "object_born_in_time": [(marked(s, "end"), marked(o, "birth"), 1)],
            "subject_born_in_time": [(marked(o, "end"), marked(s, "birth"), 1)],
            "object_born_first": [(marked(s, "birth"), marked(o, "birth"), 1)],
            "same_generation": [
                (marked(a, "birth"), marked(b, "birth"), _WIDEST_GENERATION)
                for a, b in ((s, o), (o, s))
            ],
        }
        return any(
            late - early > least
            for rule in self._relations[r].time
            for earlier, later, least in gaps[rule]
            for early, late in product(earlier, later)
        )

    def _span(self, entity: str, start: str, given: Premises) -> range:
        return range(
            given.year(entity, start), given.year(entity, self._relations[start].until) + 1
        )

    def compared(self, s: str, r: str, o: str, given: Premises) -> bool | None:
        relation = self._relations[r]
        if base := relation.less or relation.more:
            a, b = (self._only_measure(end, base, given) for end in (s, o))
            is_less = lies_below(a, b)
            return is_less == bool(relation.less) if is_less or lies_below(b, a) else None
        if relation.overlaps:
            first, second = (self._span(end, relation.overlaps, given) for end in (s, o))
            return first.start < second.stop and second.start < first.stop
        years = [given.year(end, relation.before or relation.after) for end in (s, o)]
        return None if years[0] == years[1] else (years[0] < years[1]) == bool(relation.before)

    def _only_measure(self, s: str, r: str, given: Premises) -> Measure | None:
        values = self._world.values(s, r)
        is_only = len(values) == 1 and (s, r) not in self._world.doubtful
        is_given = given.values(s, r) == {*values}
        return measure(values[0], self._relations[r].value) if is_only and is_given else None

    def formula(self, text: str | None, year: str, given: Premises) -> bool:
        try:
            return self._true_in(json.loads(text or ""), int(year), given)
        except (ValueError, TypeError, KeyError, RecursionError):
            raise Unproved("the formula cannot be read") from None

    def _true_in(self, formula: Any, year: int, given: Premises) -> bool:
        def at(part: Any, first: int, last: int) -> list[bool]:
            if not -10_000 < first <= last + 1 < 10_000:
                raise ValueError(formula)
            return [self._true_in(part, year + ahead, given) for ahead in range(first, last + 1)]

        match formula:
            case ["during", entity, start]:
                return year in self._span(entity, start, given)
            case ["finally" | "globally" as operator, first, last, part]:
                return (any if operator == "finally" else all)(at(part, first, last))
            case ["next", part]:
                return all(at(part, 1, 1))
            case ["until", first, last, lasting, awaited]:
                comes = (first + n for n, true in enumerate(at(awaited, first, last)) if true)
                return any(all(at(lasting, 0, ahead - 1)) for ahead in comes)
            case ["not", part]:
                return not self._true_in(part, year, given)
            case ["and" | "or" as operator, left, right]:
                return (all if operator == "and" else any)(at(left, 0, 0) + at(right, 0, 0))
        raise ValueError(formula)
