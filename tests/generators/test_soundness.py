"""Hide part of a world, generate from the rest, and check each answer against the whole."""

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
        true = [option for option in options if world.holds(option)]
        chosen = case.options["ABCD".index(case.answer)].strip('"')
        return true == [claim] and chosen in (claim.subject, claim.object)
    says_it_holds = (case.answer in ("Yes", "True")) != (case.variant == "negated")
    return says_it_holds == world.holds(claim)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6))
def test_no_answer_is_wrong_when_30_percent_of_the_facts_are_hidden(tmp_path_factory, seed):
    folder, world = tmp_path_factory.mktemp("world"), CompleteWorld(seed)
    write_fact_base(folder / "facts.db", world.partly_hidden(0.3))

    cases = generate(2000, facts=folder / "facts.db", seed=seed, output=folder / "s.jsonl").cases

    assert [(case.question, case.answer) for case in cases if not is_right(case, world)] == []
    assert {case.reasoning for case in cases} == set(REASONING_KINDS)
    assert verify(folder / "s.jsonl", facts=folder / "facts.db").flaws == []
