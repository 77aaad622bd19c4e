"""A model that says False to everything is diagnosed from its open answers."""

import pytest

import factmorph


@pytest.fixture(scope="module")
def chain_and_steps():
    cases = factmorph.generate(1000, category=["geography"], form="open").cases
    chain = next(case for case in cases if case.reasoning == "composite")
    facts = [step.fact for step in chain.proof.premises]
    return [chain, *(next(x for x in cases if x.proof.fact == fact) for fact in facts)]


@pytest.mark.parametrize(
    ("missed", "asked", "cause"),
    [(1, 3, "faulty_inference"), (2, 3, "missing_fact"), (1, 2, "undetermined")],
)
def test_the_cause_of_a_failed_chain(chain_and_steps, tmp_path, missed, asked, cause):
    cases = chain_and_steps[:asked]
    replies = {x.question: "Timbuktu" if x in cases[:missed] else x.answer for x in cases}
    run = factmorph.run(
        cases,
        model=lambda prompt: replies.get(prompt, "False"),
        prompting=factmorph.Prompting(template="{question}"),
        output=tmp_path,
        diagnose=True,
    )
    [found] = (x.diagnosis for x in run.results() if x.qid == cases[0].qid)
    assert found.cause == cause
