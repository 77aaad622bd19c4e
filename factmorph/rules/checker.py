"""Re-checking a stored proof, step by step. It searches for nothing and uses no Prolog."""

import json
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from factmorph.facts.catalogue import COMPLETE, INSTANCE_OF
from factmorph.facts.catalogue.schema import MEASURED
from factmorph.facts.world import World
from factmorph.facts.world.measures import Measure, lies_below, measure
from factmorph.records.cases import Proof, Triple
from factmorph.text.dates import year_of

_WIDEST_GENERATION = 80
TALLIES = ("count", "foremost")


class Unproved(Exception):
    """A step does not follow."""


class SetQuestion(NamedTuple):
    """The formula of a count or a superlative."""

    asks: Literal["count", "foremost", "size"]
    against: str
    whole: list[str]
    members: list[str]

    @staticmethod
    def of(formula: str | None) -> "SetQuestion":
        try:
            return _SET_QUESTION.validate_json(formula or "")
        except ValidationError:
            raise Unproved("the formula cannot be read") from None


_SET_QUESTION = TypeAdapter(SetQuestion)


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


class OrderChecker:
    """Re-checks the steps that put dates and amounts in order."""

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


class Checker:
    def __init__(self, world: World, follows_by_own_rule: Callable[[Proof], bool]) -> None:
        self._world, self._relations = world, world.catalogue.relations
        self._follows_by_own_rule, self._order = follows_by_own_rule, OrderChecker(world)
        self._members = cache(world.members)
        self._rules: dict[tuple[str, bool], Callable[[str, str, str, Premises], bool]] = {
            ("year", True): lambda s, r, o, given: (s, r, o) in given.true,
            **{(rule, True): self._restated for rule in ("implied", "inverse", "symmetric")},
            ("transitive", True): self._transitive,
            ("chain", True): self._chain,
            ("shared_value", True): self._shared_value,
            ("contrapositive", False): self._contrapositive,
            ("one_value", False): self._one_value,
            **{(rule, False): self._apart for rule in ("disjoint", "sibling")},
            ("order", False): lambda s, r, o, g: self._relations[r].acyclic and (o, r, s) in g.true,
            ("time", False): self._order.too_late,
            ("complete", False): self._not_among_all,
            ("no_value", False): lambda s, r, _, given: not self._all(s, r, given),
            ("unlisted", False): self._unlisted,
            ("no_subject", False): self._no_subject,
            ("chain", False): self._chain_leads_elsewhere,
            ("other_value", False): self._other_value,
        }

    def check(self, proof: Proof, formula: str | None = None) -> None:
        """Raises `Unproved`, naming the first step that does not stand."""
        for step in proof.steps():
            if not self._stands(step, formula):
                said = step.statement or " / ".join(step.fact)
                if step.rule in ("fact", "class", "declared"):
                    raise Unproved(f"the facts no longer support this: {said}")
                raise Unproved(f"this does not follow by the rule {step.rule}: {said}")

    def _stands(self, step: Proof, formula: str | None) -> bool:
        subject, id_, object_ = step.fact
        world, given = self._world, Premises(step, self._world)
        if step.rule == "class":
            return id_ == INSTANCE_OF and step.holds and object_ in world.profile(subject).classes
        if step.rule == "declared" and object_ == INSTANCE_OF:
            return id_ == COMPLETE and step.holds and subject in world.catalogue.complete_classes
        if step.rule == "declared":
            known = id_ == COMPLETE and step.holds and object_ in self._relations
            return known and world.is_complete(subject, object_)
        if step.rule == "formula":
            return self._order.formula(formula, object_, given) == step.holds
        if id_ not in self._relations:
            raise Unproved(f"no relation is named {id_!r}; check --facts and --relations")
        if step.rule in TALLIES:
            return step.holds and self._tally(id_, object_, formula, given)
        if step.rule == "fact":
            return step.holds and step.fact in world.facts[id_]
        if step.rule == "own_rule":
            return self._follows_by_own_rule(step)
        if step.rule in ("before", "after", "overlap", "less", "more"):
            return self._order.compared(subject, id_, object_, given) == step.holds
        rule = self._rules.get((step.rule, step.holds))
        return rule is not None and rule(subject, id_, object_, given)

    def _tally(self, r: str, answer: str, formula: str | None, given: Premises) -> bool:
        asks, against, whole, listed = SetQuestion.of(formula)
        members, relation = set(listed), self._relations[r]
        if len(members) < len(listed) or (whole and members != self._whole(whole, given)):
            raise Unproved("the set now has other members")
        if asks == "size":
            return whole[1:] == [r] and answer == str(len(members))
        if asks == "foremost":
            is_order = relation.before or relation.after or relation.less or relation.more
            outdone = members - {answer} <= given.values(answer, r)
            return bool(is_order) and answer in members and outdone
        claims = {(member, r, against) for member in members - {against}}
        return claims <= given.true ^ given.false and answer == str(len(claims & given.true))

    def _whole(self, whole: list[str], given: Premises) -> set[str]:
        match whole:
            case [owner, r] if r in self._relations:
                return self._all(owner, r, given)
            # A roster has names, and the facts may hold only some of them.
            case [class_] if (class_, COMPLETE, INSTANCE_OF) in given.true:
                if not self._world.catalogue.classes[class_].roster:
                    return set(self._members(class_))
        raise Unproved("nothing shows that the set is complete")

    def _restated(self, s: str, r: str, o: str, given: Premises) -> bool:
        known = (fact for fact in given.true if fact[1] in self._relations)
        return any((s, r, o) in self._world.catalogue.restatements(*fact) for fact in known)

    def _contrapositive(self, s: str, r: str, o: str, given: Premises) -> bool:
        return not given.false.isdisjoint(self._world.catalogue.restatements(s, r, o))

    def _transitive(self, s: str, r: str, o: str, given: Premises) -> bool:
        declared = self._relations[r].transitive or self._relations[r].nests
        return declared and any((middle, r, o) in given.true for middle in given.values(s, r))

    def _all(self, s: str, r: str, given: Premises) -> set[str]:
        """The values in the premises, provided that there can be no others."""
        relation, values = self._relations[r], given.values(s, r)
        if relation.one_value and len(values) == 1:
            return values
        sources = (self._relations[each.relation] for each in self._world.catalogue.readings[r])
        is_closure = any(source.transitive or source.nests for source in sources)
        for node in (s, *values) if is_closure else (s,):
            recorded = {by_year((node, r, v), self._world)[2] for v in self._world.values(node, r)}
            if (node, COMPLETE, r) not in given.true or not recorded <= {s, *values}:
                raise Unproved(f"{self._world.label(node)} has other values of {relation.name}")
        return values

    def _chain(self, s: str, r: str, o: str, given: Premises) -> bool:
        if not (chain := self._relations[r].chain):
            return False
        definite = self._relations[r].definite
        middles = self._all(s, chain[0], given) if definite else given.values(s, chain[0])
        leads_there = any((middle, chain[1], o) in given.true for middle in middles)
        return leads_there and (len(middles) == 1 or not definite) and self._is_alone(r, o, given)

    def _is_alone(self, r: str, o: str, given: Premises) -> bool:
        """A chain into wholes has one value only among wholes that never overlap."""
        relation, classes = self._relations[r], self._world.catalogue.classes
        if not (relation.one_value and relation.chain and self._relations[relation.chain[1]].nests):
            return True
        return any(classes[x].apart for x in given.values(o, INSTANCE_OF) & {*relation.object})

    def _chain_leads_elsewhere(self, s: str, r: str, o: str, given: Premises) -> bool:
        if not (chain := self._relations[r].chain):
            return False
        return all((middle, chain[1], o) in given.false for middle in self._all(s, chain[0], given))

    def _shareable(self, s: str, r: str, given: Premises) -> set[str]:
        wanted = self._relations[r].shared_class
        values = given.values(s, self._relations[r].shared)
        return {
            value for value in values if not wanted or wanted in given.values(value, INSTANCE_OF)
        }

    def _shared_value(self, s: str, r: str, o: str, given: Premises) -> bool:
        return bool(self._shareable(s, r, given) & given.values(o, self._relations[r].shared))

    def _other_value(self, s: str, r: str, o: str, given: Premises) -> bool:
        base, class_ = self._relations[r].shared, self._relations[r].shared_class
        values = self._shareable(s, r, given)
        if not base or len(values) != 1 or (o, base, *values) not in given.false:
            return False
        is_level = class_ is not None and self._world.catalogue.classes[class_].apart is not None
        return is_level or self._all(s, base, given) == values

    def _one_value(self, s: str, r: str, o: str, given: Premises) -> bool:
        relation = self._relations[r]
        is_other = any(self._differ(r, value, o) for value in given.values(s, r))
        return relation.one_value and not relation.within and is_other

    def _not_among_all(self, s: str, r: str, o: str, given: Premises) -> bool:
        return all(self._differ(r, value, o) for value in self._all(s, r, given))

    def _differ(self, r: str, first: str, second: str) -> bool:
        if (value := self._relations[r].value) not in MEASURED:
            return first != second
        a, b = measure(first, value), measure(second, value)
        return lies_below(a, b) or lies_below(b, a)

    def _unlisted(self, s: str, r: str, o: str, given: Premises) -> bool:
        known = self._world.known_names
        is_whole = any(fact[1:] == (COMPLETE, INSTANCE_OF) for fact in given.true)
        return is_whole and known is not None and not known.could_mean(s)

    def _no_subject(self, _: str, r: str, o: str, given: Premises) -> bool:
        world = self._world
        whole = self._relations[r].complete and all(id_ != r for _, id_ in world.doubtful)
        values = (by_year((s, r, v), world)[2] for s in world.things for v in world.values(s, r))
        return whole and o not in values

    def _apart(self, s: str, r: str, o: str, given: Premises) -> bool:
        relation = self._relations[r]
        nesting = r if relation.nests else relation.within or relation.inside
        located = given.values(s, r) if relation.within and relation.one_value else {s}
        if not nesting or (relation.within and not relation.one_value):
            return False
        here = located.union(*(given.values(place, nesting) for place in located))
        for a, b in product(here, {o} | given.values(o, nesting)):
            for class_ in given.values(a, INSTANCE_OF) & given.values(b, INSTANCE_OF):
                how = self._world.catalogue.classes[class_].apart
                siblings = bool(given.values(a, nesting) & given.values(b, nesting))
                if a != b and (how == "always" or (how == "siblings" and siblings)):
                    return True
        return False
