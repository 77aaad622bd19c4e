"""Hide part of a world, generate from the rest, and check each answer against the whole."""

import re
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from factmorph import generate, verify
from factmorph.facts.base import write_fact_base
from factmorph.records.cases import REASONING_KINDS
from tests.generators.complete_worlds import CompleteWorld


def is_right(case, world):
    claim = case.claim
    if case.form == "open":
        level = world.classes.get(claim.object)
        values = world.values(claim.subject, claim.relation)
        right = {value for value in values if world.classes.get(value) == level}
        return right == {case.answer, *case.accepted} and not values & set(case.rivals)
    if case.form == "choice":
        ends = [
            dict(zip(("subject", "relation", "object"), p.fact, strict=True))
            for p in case.refutations
        ]
        options = [claim, *(claim.model_copy(update=other) for other in ends)]
        fitting = [option for option in options if world.holds(option) != case.is_negated]
        chosen = case.options["ABCD".index(case.answer)].strip('"')
        return fitting == [claim] and chosen in (claim.subject, claim.object)
    assert case.is_negated <= bool(re.search(r"\b(not|never|cannot)\b", case.question))
    says_it_holds = (case.answer in ("Yes", "True")) != case.is_negated
    return says_it_holds == world.holds(claim)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), is_general=st.booleans())
def test_no_answer_is_wrong_when_30_percent_of_the_facts_are_hidden(
    tmp_path_factory, seed, is_general
):
    folder, world = tmp_path_factory.mktemp("world"), CompleteWorld(seed)
    write_fact_base(folder / "facts.db", world.partly_hidden(0.3))

    # General knowledge is held to near misses, which are found in other ways.
    with patch("factmorph.rules.nearness.is_general", return_value=is_general):
        cases = generate(
            2000, facts=folder / "facts.db", seed=seed, output=folder / "s.jsonl"
        ).cases

    assert [(case.question, case.answer) for case in cases if not is_right(case, world)] == []
    assert {case.reasoning for case in cases} == set(REASONING_KINDS)
    assert is_general or any(case.variant == "exclusion" for case in cases)
    assert verify(folder / "s.jsonl", facts=folder / "facts.db").flaws == []
