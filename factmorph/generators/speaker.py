"""Putting claims about two things into English."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from factmorph.facts.catalogue.schema import NO, Relation
from factmorph.facts.catalogue.wording import Mood, Wording
from factmorph.facts.starter import starter_ids
from factmorph.facts.world import World
from factmorph.facts.world.descriptions import described_span
from factmorph.generators.english import clause
from factmorph.generators.names import (
    Names,
    are_generations,
    contains,
    echoes,
    holds_a_year,
    number_one_series,
    share_a_stem,
)
from factmorph.records.cases import Triple
from factmorph.records.facts import WIKIDATA_ID
from factmorph.rules.derivations import Step
from factmorph.text.dates import year_in_words, year_of

_OLDEST_LIVING = 110
_LONGEST_CAREER = 55
_SERIES = frozenset({"ceremony", "spaceflight", "event"})
_POSTHUMOUS = ("P20", "P119")
_TIMELESS = (" credited", " known")


class Ends(NamedTuple):
    """What a question calls the two ends of a claim."""

    subject: str
    object: str


class Speaker:
    def __init__(self, world: World, names: Names) -> None:
        self.world, self.names = world, names
        self._relations = relations = world.catalogue.relations
        self._births = [(id_, r.until) for id_, r in relations.items() if r.marks == "birth"]
        self._is_dead = cache(self._has_died)
        self._is_personal = cache(self._states_a_personal_matter)

    def object_label(self, fact: Triple) -> str:
        _, id_, object_ = fact
        if self._relations[id_].value == "year" and (year := year_of(object_)) is not None:
            return year_in_words(year)
        return self.world.label(object_) or object_

    def worded(self, fact: Triple) -> Relation:
        """The fact's relation, with the wordings that suit its subject."""
        relation = self._relations[fact[1]]
        if relation.ask and self._is_personal(fact[1]) and self._may_be_alive(fact[2]):
            ask = tuple(question.replace("Who was ", "Who is ") for question in relation.ask)
            relation = relation.model_copy(update={"ask": ask})
        for name in self.world.profile(fact[0]).classes if relation.for_class else ():
            if name in relation.for_class:
                words = relation.for_class[name]
                update = {"wordings": words.wordings, "ask": words.ask or relation.ask}
                return relation.model_copy(update=update)
        return relation

    def may_ask(self, subject: str, id_: str) -> bool:
        """False where no family could follow, so that no proof is wasted."""
        relation = self._relations[id_]
        if WIKIDATA_ID.fullmatch(subject):
            is_numbered = any(map(str.isdecimal, self.world.label(subject)))
            stating = {each.relation for each in self.world.catalogue.readings[id_]}
            if stating <= {*relation.wider} or (is_numbered and self._orders_a_series(id_)):
                return False
        if self._is_personal(id_) and self._may_be_alive(subject):
            is_whole = relation.one_value or relation.chain or self.world.is_complete(subject, id_)
            if not (is_whole and (relation.ask or relation.ask_any)):
                return False
        return self.names.phrase(subject, self.names.hiding(id_)) is not None

    def may_state(self, step: Step) -> bool:
        """Whether a proved claim is safe to put in a case."""
        subject, id_, object_ = step.fact
        relation = self._relations[id_]
        if relation.sources and any(map(self._passes_a_divided_place, step.steps())):
            return False
        leaves = (x.fact for x in step.steps() if x.rule == "fact") if relation.wider else ()
        if any(r in relation.wider and WIKIDATA_ID.fullmatch(s) for s, r, _ in leaves):
            return False
        if step.holds:
            return True
        if relation.leeway and _is_real(subject) and self._is_within_leeway(step.fact):
            return False
        hiding, may_be_near = self.names.hiding(id_), self.names.namesakes.may_be_near
        if relation.value == "entity" and (
            may_be_near(subject, object_, hiding) or may_be_near(object_, subject, hiding)
        ):
            return False
        return not (self._is_personal(id_) and any(map(self._may_be_alive, (subject, object_))))

    def may_mention(self, fact: Triple) -> bool:
        """In passing. Gossip about the living is no aside, even if it is true."""
        is_gossip = self._is_personal(fact[1]) and any(map(self._may_be_alive, fact[::2]))
        return not is_gossip and self.may_state(Step("fact", fact, holds=True))

    def _is_within_leeway(self, fact: Triple) -> bool:
        subject, id_, object_ = fact
        years = (year_of(date) or 0 for date in self.world.values(subject, id_))
        return any(abs(year - int(object_)) <= self._relations[id_].leeway for year in years)

    def _passes_a_divided_place(self, step: Step) -> bool:
        """Whether Swansea and Sheffield are in the same country depends on whom one asks."""
        relation = self._relations.get(step.fact[1])
        if not (relation and relation.sources and step.premises):
            return False
        middle, classes = step.premises[0].fact[2], self.world.catalogue.classes
        patterns = (classes[name].divided for name in self.world.profile(middle).classes)
        return any(pattern and pattern.search(self.world.label(middle)) for pattern in patterns)

    def _states_a_personal_matter(self, id_: str) -> bool:
        stated = (each.relation for each in self.world.catalogue.entailed[id_])
        sources = self._relations[id_].sources
        is_of_kin = bool(sources) and all(map(self._is_personal, sources))
        return is_of_kin or any(self._relations[each].personal for each in stated)

    def _may_be_alive(self, entity: str) -> bool:
        is_person = "person" in self.world.profile(entity).classes
        return is_person and _is_real(entity) and not self._is_dead(entity)

    def ends(self, fact: Triple) -> Ends | None:
        """None if a name would be ambiguous, or would give the answer away."""
        ends = self.telling_ends(fact)
        return None if not ends or self._gives_away(fact, ends) else ends

    def telling_ends(self, fact: Triple) -> Ends | None:
        """As `ends`, though the names may give the answer away."""
        subject, id_, object_ = fact
        relation, hiding = self._relations[id_], self.names.hiding(id_)
        first = self.names.phrase(subject, hiding)
        is_entity = relation.value == "entity"
        last = self.names.phrase(object_, hiding) if is_entity else self.object_label(fact)
        return Ends(first, last) if first and last else None

    def overlap(self, fact: Triple, other: Triple) -> bool:
        """Whether one text value takes in the other: what is "dark red" is also "red"."""
        relation, first, second = self._relations.get(fact[1]), fact[2], other[2]
        is_text = relation is not None and relation.value == "text" and first != second
        return is_text and (_takes_in(first, second) or _takes_in(second, first))

    def mood(self, fact: Triple) -> Mood:
        """A flag's wording says yes, so the fact that it is no is the negation."""
        is_unset = self._relations[fact[1]].value == "flag" and fact[2] == NO
        return "negation" if is_unset else "statement"

    def _gives_away(self, fact: Triple, ends: Ends) -> bool:
        subject, id_, object_ = fact
        relation = self._relations[id_]
        dated = (self._relations[each].value == "year" for each in (id_, *relation.sources))
        labels = self.world.label(subject), self.world.label(object_)
        is_order = relation.before or relation.after or self._is_ordered(id_)
        if is_order and relation.value == "entity" and number_one_series(*labels):
            return True
        if is_order and _is_real(subject) and are_generations(*labels):
            return True
        if any(dated):
            named = ends if relation.value == "entity" else ends[:1]
            return any(map(holds_a_year, named))
        label = self.world.label
        if contains(ends.subject, label(object_)) or contains(ends.object, label(subject)):
            return True
        if WIKIDATA_ID.fullmatch(subject) and echoes(*labels):
            return True
        # Relatives share a surname and missions a programme, whatever the answer is.
        classes = [self.world.profile(end).classes for end in (subject, object_)]
        alike = relation.value != "entity" or (classes[0][-1:] == classes[1][-1:] != ("place",))
        return not alike and share_a_stem(label(subject), label(object_))

    def _orders_a_series(self, id_: str) -> bool:
        """Of ceremonies and spaceflights, whose numbers tell the order."""
        relation = self._relations[id_]
        is_order = bool(relation.before or relation.after) or self._is_ordered(id_)
        return is_order and not _SERIES.isdisjoint(relation.subject)

    def _is_ordered(self, id_: str) -> bool:
        entailed = self.world.catalogue.entailed[id_]
        return any(self._relations[each.relation].acyclic for each in entailed)

    def step_ends(self, fact: Triple) -> Ends:
        """Names for a step of a proof, which cannot be dropped. Diagnosis asks it, so no
        qualifier may give it away."""
        subject, id_, object_ = fact
        is_entity = self._relations[id_].value == "entity"
        last = self.step_name(object_, id_) if is_entity else self.object_label(fact)
        return Ends(self.step_name(subject, id_), last)

    def step_name(self, entity: str, relation: str) -> str:
        return self.names.phrase(entity, self.names.hiding(relation)) or self.names.plain(entity)

    def is_past(self, wording: Wording, facts: Sequence[Triple]) -> bool:
        """Whether "is" becomes "was". Claims that are asked as a pair share their tense."""
        if wording.auxiliary != "is" or wording.tail.startswith(_TIMELESS):
            return False
        ends = {"{subject}": 0, "{object}": 2}
        about = [ends[wording.head]] if wording.head in ends else []
        if "person" in self._relations[facts[0][1]].subject:
            about = [0, 2] if about else []
        return any(self._is_dead(fact[end]) for fact in facts for end in about)

    def _has_died(self, entity: str) -> bool:
        for born, died in self._births:
            years = (year_of(date) or 0 for date in self.world.values(entity, born))
            if died and self.world.values(entity, died):
                return True
            if any(year < self.world.latest_year - _OLDEST_LIVING for year in years):
                return True
        return WIKIDATA_ID.fullmatch(entity) is not None and self._has_a_grave(entity)

    def _has_a_grave(self, entity: str) -> bool:
        """Or a description with the years of a whole life, or of something long ago."""
        if any(self.world.values(entity, id_) for id_ in _POSTHUMOUS):
            return True
        known = self.world.entities.get(entity)
        first, last = (known and described_span(known.gist)) or (None, None)
        if first is None or "person" not in self.world.profile(entity).classes:
            return False
        is_a_life = last is not None and last - first > _LONGEST_CAREER
        return is_a_life or first < self.world.latest_year - _OLDEST_LIVING


def _is_real(entity: str) -> bool:
    """A user's own facts are as sure, and as fit to print, as the user says."""
    return WIKIDATA_ID.fullmatch(entity) is not None or entity in starter_ids()


def say(wording: Wording, mood: Mood, ends: Ends, *, past: bool = False) -> str:
    return clause(wording.template(mood, past=past), ends._asdict())


def _takes_in(text: str, part: str) -> bool:
    """A list in one cell has its items in any order: "milk, egg" takes in "egg, milk"."""
    return all(contains(text, item) for item in re.split(r"[,;/] ?| and ", part))
