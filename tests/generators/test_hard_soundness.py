"""Hide part of a world, generate a hard suite from the rest, and check it against the whole."""

import json
import re
from contextlib import suppress
from datetime import date
from random import Random
from string import ascii_uppercase

from hypothesis import example, given, settings
from hypothesis import strategies as st

from factmorph import Unsatisfiable, generate, verify
from factmorph.facts.base import write_fact_base
from factmorph.facts.catalogue import load_catalogue
from factmorph.records.cases import Claim
from factmorph.records.facts import Fact
from factmorph.suites import write_suite
from tests.generators.complete_worlds import CompleteWorld
from tests.support.worlds import all_cases


class WorldWithCrews(CompleteWorld):
    """Its states have capitals, and its spaceflights crews that may be declared complete."""

    def __init__(self, seed):
        super().__init__(seed)
        for state in self.of_class("US state"):
            towns = [x for x in self.of_class("city") if state in self.values(x, "P131")]
            self._add(state, "P36", self.random.choice(towns))
        for flight in [self._new("spaceflight") for _ in range(12)]:
            for member in self.random.sample(self.of_class("person"), self.random.randint(2, 4)):
                self._add(flight, "P1029", member)

    def of_class(self, wanted):
        return [name for name, class_ in self.classes.items() if class_ == wanted]

    def partly_hidden(self, share):
        kept = super().partly_hidden(share)
        for flight in self.of_class("spaceflight"):
            crew = {fact.object for fact in kept if fact[:2] == (flight, "P1029")}
            if crew == self.values(flight, "P1029"):
                kept.append(Fact(flight, "complete", "P1029"))
        return kept

    def values(self, subject, relation):
        first, _, rest = relation.partition(" / ")
        if rest:
            [middle] = self.values(subject, first)
            return self.values(middle, rest)
        wider, _, level = relation.partition(": ")
        found = super().values(subject, wider)
        return {value for value in found if not level or self.classes[value] == level}

    def is_so(self, subject, relation, object_):
        return self.holds(Claim(subject=subject, relation=relation, object=object_, holds=True))


def true_answer(case, world):
    """Of a count or a superlative."""
    asks, against, whole, listed = json.loads(case.claim.formula)
    members, relation = world.values(*whole) if whole else listed, case.claim.relation
    assert all(name in case.question for name in whole[:1] or members)
    if asks == "size":
        return str(len(members))
    if asks == "count":
        return str(sum(world.is_so(member, relation, against) for member in members))
    [first] = (a for a in members if all(world.is_so(a, relation, b) for b in members if b != a))
    options = [option.strip('"') for option in case.options]
    return ascii_uppercase[options.index(first)] if options else first


def is_right(case, world):
    claim = case.claim
    if claim.formula:
        return case.answer == true_answer(case, world)
    if case.unanswerable == "nonexistent":
        return claim.subject not in world.classes
    values = world.values(claim.subject, claim.relation)
    if case.unanswerable:
        return claim.object not in values and claim.object in case.question
    if case.is_polar:
        return case.expects_yes == world.holds(claim)
    return values == {case.answer, *case.accepted} and not values & {*case.rivals}


def shape(case):
    if case.claim.formula:
        asks, _, whole, _ = json.loads(case.claim.formula)
        return asks, bool(whole)
    return case.reasoning, case.depth if case.reasoning == "composite" else None


def test_no_hard_answer_is_wrong_when_a_fifth_of_the_facts_are_hidden(tmp_path_factory):
    shapes = set()

    @settings(max_examples=4, deadline=None, derandomize=True)
    @given(seed=st.integers(0, 10**6))
    @example(seed=8)  # few worlds allow a false premise
    def check(seed):
        folder, world = tmp_path_factory.mktemp("world"), WorldWithCrews(seed)
        facts, suite = folder / "facts.db", folder / "suite.jsonl"
        write_fact_base(facts, world.partly_hidden(0.2))

        options = {"facts": facts, "seed": seed, "difficulty": "hard"}
        # In so small a world, other kinds would take every birthplace first.
        cases = generate(1000, **options).cases
        with suppress(Unsatisfiable):
            cases += generate(100, reasoning="false_premise", **options).cases
        write_suite(suite, {case.qid: case for case in cases}.values())

        assert [(case.question, case.answer) for case in cases if not is_right(case, world)] == []
        assert verify(suite, facts=facts).flaws == []
        shapes.update(map(shape, cases))

    check()
    assert shapes >= {
        *((kind, None) for kind in ("direct", "false_premise")),
        *(("composite", steps) for steps in (2, 3, 4)),
        *((asks, whole) for asks in ("count", "foremost") for whole in (False, True)),
        ("size", True),
    }


@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_no_hidden_state_is_called_invented(tmp_path_factory, seed):
    states = load_catalogue().classes["US state"].roster
    rows = [
        f"{state} | instance of | US state\n{state} | capital | {town}\n{town} | instance of | city"
        for state, town in zip(Random(seed).sample(states, 25), made_up_names(), strict=False)
    ]
    cases = hard_cases(tmp_path_factory, rows, "nonexistent")
    invented = {case.subject.casefold() for case in cases if case.unanswerable}
    assert invented
    assert invented.isdisjoint(state.casefold() for state in states)


@settings(max_examples=3, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_no_month_premise_is_true_when_some_deaths_are_hidden(tmp_path_factory, seed):
    random = Random(seed)
    deaths = {
        f"Alden {name}": date(random.randint(1930, 2010), random.randint(2, 12), 9)
        for name in made_up_names()[:15]
    }
    rows = [f"{name} | died | {deaths[name]}" for name in random.sample(sorted(deaths), 12)]
    cases = hard_cases(tmp_path_factory, rows, "false_premise")
    assert {bool(case.unanswerable) for case in cases} == {True, False}
    for case in cases:
        asked = re.fullmatch(r"In which month of (\d+) did (.+) die\?", case.question)
        death = deaths[asked[2]]
        assert (int(asked[1]) != death.year) == bool(case.unanswerable)
        assert case.unanswerable or case.answer == f"{death:%B}"


def made_up_names():
    starts, ends = ("Bram", "Corv", "Dunl", "Fesk", "Grov"), ("ock", "ith", "ume", "ern", "ash")
    return [start + end for start in starts for end in ends]


def hard_cases(tmp_path_factory, rows, reasoning):
    folder = tmp_path_factory.mktemp("world")
    return all_cases(folder, "\n".join(rows), difficulty="hard", reasoning=reasoning)
