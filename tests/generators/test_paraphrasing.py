import re

import pytest

from factmorph import generate, paraphrase, verify
from factmorph.errors import FactmorphError
from factmorph.generators.rewrites import lines_of, objection

NLI = "cross-encoder/nli-deberta-v3-small"
QUESTION = "Was Marie Curie born in 1867?"


def test_numbering_bullets_and_quotes_are_dropped():
    reply = '1. One?\n\n- **Two?**\n(c) "Three?"\nQuestion 4: Four?\n1867 was it?'
    assert lines_of(reply) == ["One?", "Two?", "Three?", "Four?", "1867 was it?"]


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        ("Is 1867 the year of Marie Curie's birth?", ""),
        ("Here are five ways to ask it:", "not a question"),
        ("was marie curie born in 1867?", "unchanged"),
        ("Was she born in 1867?", "entities changed"),
        ("Was Marie Curie born in 1876?", "entities changed"),
        ("Was Marie Curie born in Warsaw in 1867?", "entities changed"),
        ("Wasn't Marie Curie born in 1867?", "polarity changed"),
        ("Where was Marie Curie born in 1867?", "kind of question changed"),
        ("Was Marie Curie born in 1867 or later?", "kind of question changed"),
    ],
)
def test_surface_checks(rewrite, reason):
    assert objection(QUESTION, rewrite) == reason


@pytest.mark.slow
def test_only_rewrites_with_two_way_entailment_are_kept():
    reply = (
        "<think>Hm?</think>Sure, here you go:\n1. Was Marie Curie born in the year 1867?\n"
        "2. Did Marie Curie die in 1867?\n3. Was Marie Curie born before 1867?\n"
        "4. Was Marie Curie not born in 1867?"
    )
    found = paraphrase(QUESTION, lambda prompt: reply, nli=NLI)
    assert found.kept == ["Was Marie Curie born in the year 1867?"]
    assert found.dropped == {"not a question": 1, "no two-way entailment": 2, "polarity changed": 1}


def politely(prompt):
    return "Of course!\n" + re.sub(r"\?$", ", in fact?", prompt.splitlines()[-1])


@pytest.mark.slow
def test_a_family_gets_its_rewrite_once_with_each_answer(tmp_path):
    options = {"reasoning": "direct", "form": "yes_no", "nli": NLI}
    suite = generate(80, paraphrase_model=politely, output=tmp_path / "suite.jsonl", **options)
    rewritten = [case for case in suite.cases if case.variant == "paraphrased"]
    assert len(suite.cases) <= 80
    assert len(rewritten) == 2 * suite.provenance.rewrites_kept >= 8
    assert [case.answer for case in rewritten] == ["Yes", "No"] * suite.provenance.rewrites_kept
    assert all(case.question.endswith(", in fact?") for case in rewritten)
    assert suite.provenance.rewrites_dropped["not a question"] >= 10
    assert verify(tmp_path / "suite.jsonl").passed


@pytest.mark.slow
def test_a_broken_paraphraser_leaves_no_suite(tmp_path):
    def broken(prompt):
        raise OSError("out of order")

    with pytest.raises(FactmorphError, match="out of order"):
        generate(10, paraphrase_model=broken, nli=NLI, output=tmp_path / "suite.jsonl")
    assert not list(tmp_path.iterdir())
