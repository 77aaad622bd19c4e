import re
from collections import Counter

import pytest

from factmorph import InvalidInput, Unsatisfiable, export, generate, init_relations, verify
from factmorph.facts.world.likeness import KnownNames
from factmorph.suites import read_suite

MAGNITUDES = {
    "price": {"Kestrel Pro": 1299, "Kestrel Mini": 799, "Osprey 200": 349.99, "Osprey 400": 350},
    "weight": {
        **{"Kestrel Pro": 1.2, "Kestrel Mini": 0.9, "Osprey 200": 0.45},
        **{"Osprey 400": 0.6, "Merlin Dock": 2.1},
    },
    "battery life": {"Kestrel Pro": 18, "Kestrel Mini": 12, "Osprey 200": 1.5},
    "released": {
        **{"Kestrel Pro": 2024, "Kestrel Mini": 2023, "Osprey 200": 2022},
        **{"Osprey 400": 2025, "Merlin Dock": 2025},
    },
}


def answers(cases):
    return {case.question: (case.answer, *case.accepted) for case in cases}


def test_a_bare_table_gives_open_questions_and_comparisons(products, tmp_path):
    cases = generate(2000, facts=products, output=tmp_path / "suite.jsonl").cases
    asked = answers(cases)
    assert asked["What is the price of Kestrel Pro?"] == ("$1,299",)
    assert asked["When was Osprey 400 released?"] == ("May 2025",)
    assert asked["Is Kestrel Mini waterproof?"] == ("No",)
    assert {*asked["Name one colour of Kestrel Pro."]} == {"slate", "moss"}
    # The built-in "country" would ask which country the product lies in.
    assert asked["What is the country of Merlin Dock?"] == ("Poland",)
    assert verify(tmp_path / "suite.jsonl", facts=products).passed

    compared = [case.claim for case in cases if case.reasoning == "comparison"]
    assert {claim.relation.partition(":")[0] for claim in compared} == MAGNITUDES.keys()
    for claim in compared:
        column, order = claim.relation.split(": ")
        first, second = (MAGNITUDES[column][end] for end in (claim.subject, claim.object))
        assert claim.holds == ((first < second) == (order == "less"))
        assert abs(first - second) > 0.02

    # That a product has one price, or one colour, is only a guess.
    rules = {
        step.rule for case in cases if case.predicate != "waterproof" for step in case.proof.steps()
    }
    assert rules == {"fact", "less", "more"}


def test_unknown_relations_of_a_fact_table_give_open_questions_only(tmp_path):
    table = tmp_path / "facts.csv"
    table.write_text(
        "subject,relation,object,end\nHana,reports to,Priya,\nHana,reports to,Omar,2020\n"
        "Kestrel,list_price,$5,\nOsprey,list_price,$9,\nOmar,badge,7,\nOmar,badge,?,\n"
        "Q42,P9999,Q1,\n"
    )
    assert answers(generate(facts=table).cases) == {
        "Who or what does Hana report to?": ("Priya",),
        "What is the list price of Kestrel?": ("$5",),
        "What is the list price of Osprey?": ("$9",),
    }


def test_text_in_a_table_stays_text(tmp_path):
    table = tmp_path / "facts.csv"
    table.write_text('Thing,"Size {object} [x|y] ""z"""\n"a\'). halt. {subject}",big\n')
    init_relations(table, output=tmp_path / "draft.toml")
    [case] = generate(facts=table, relations=tmp_path / "draft.toml").cases
    assert case.question.endswith("of a'). halt. {subject}?")
    assert case.answer == "big"


def test_an_unconfirmed_draft_changes_nothing(products, tmp_path):
    draft = tmp_path / "draft.toml"
    assert "price" in init_relations(products, output=draft)
    assert "# one_value = true" in draft.read_text()
    with_draft = generate(2000, facts=products, relations=draft).cases
    assert {c.family for c in with_draft if c.form == "open"} == {
        c.family for c in generate(2000, facts=products).cases if c.form == "open"
    }
    assert not any(case.unanswerable for case in with_draft)
    with pytest.raises(Unsatisfiable, match="declared complete"):
        generate(facts=products, relations=draft, reasoning="nonexistent")
    with pytest.raises(InvalidInput, match="your edits would be lost"):
        init_relations(products, output=draft)


def test_confirmed_guesses_prove_no(products, confirmed, tmp_path):
    suite = tmp_path / "suite.jsonl"
    cases = generate(3000, facts=products, relations=confirmed, output=suite).cases
    assert verify(suite, facts=products, relations=confirmed).passed
    assert not verify(suite, facts=products).passed
    proofs = [proof for case in cases for proof in (case.proof, *case.refutations)]
    refuted = {proof.fact for proof in proofs if not proof.holds}
    assert any(fact[1] == "price" for fact in refuted)
    assert not refuted & {
        ("Osprey 200", "price", "$350"),
        ("Osprey 400", "price", "$349.99"),
        ("Osprey 400", "colour", "red"),
        ("Merlin Dock", "released", "2025-05"),
        ("Osprey 400", "released", "2025-05-20"),
    }
    assert not any(fact[:2] == ("Merlin Dock", "price") for fact in refuted)


def test_each_unanswerable_question_comes_with_a_control(products, confirmed, tmp_path):
    suite = tmp_path / "suite.jsonl"
    kinds = "nonexistent,false_premise"
    cases = generate(facts=products, relations=confirmed, reasoning=kinds, output=suite).cases
    assert list(read_suite(suite)) == cases
    for unanswerable, control in zip(cases[::2], cases[1::2], strict=True):
        assert unanswerable.family == control.family
        assert (unanswerable.unanswerable, control.unanswerable) == (control.reasoning, None)
        assert unanswerable.question.partition(".")[0] == control.question.partition(".")[0]
    invented = {case.subject for case in cases if case.unanswerable == "nonexistent"}
    assert len(invented) > 3
    assert not any(name in products.read_text() for name in invented)
    rules = Counter(case.proof.rule for case in cases if case.unanswerable == "false_premise")
    assert rules.keys() == {"one_value", "complete", "no_value"}
    exported = export(suite, to="inspect", output=tmp_path / "inspect.jsonl")
    assert exported.left_out == exported.cases

    products.write_text(products.read_text() + f"{min(invented)},$5,1,2020-01-01,red,no,Peru,\n")
    flaws = verify(suite, facts=products, relations=confirmed).flaws
    assert flaws
    assert all(min(invented) in flaw.question for flaw in flaws)


def test_a_complete_relation_gives_made_up_subjects_on_request():
    company = {
        "facts": "examples/company/facts.csv",
        "relations": "examples/company/relations.toml",
    }
    assert not any(case.unanswerable for case in generate(60, **company).cases)
    cases = generate(20, reasoning="nonexistent", **company).cases
    assert any(
        re.search(r"direct manager of \w+ \w+\?", c.question) for c in cases if c.unanswerable
    )


@pytest.mark.parametrize(
    ("name", "could"),
    [
        *((name, True) for name in ("kestrel-pro", "KestrelPro", "Kestrel", "Kestrel Pro 2")),
        *((name, True) for name in ("Kestral Pro", "Osprey200", "Jose Ruiz", "Slate")),
        *((name, False) for name in ("Kestrel 200", "Osprey 300", "Osprey Pro", "José Sato")),
    ],
)
def test_an_invented_name_cannot_be_taken_for_a_real_one(name, could):
    known = KnownNames(["Kestrel Pro", "Osprey 200", "José Ruiz"], ["slate"])
    assert known.could_mean(name) == could


def test_a_list_in_another_order_is_no_false_value(tmp_path):
    table, relations = tmp_path / "menu.csv", tmp_path / "relations.toml"
    table.write_text(
        'Dish,Allergens\nPizza,"gluten, milk"\nCake,"milk, egg, gluten"\nSoup,celery\n'
    )
    init_relations(table, output=relations)
    relations.write_text(re.sub(r"(?m)^# (\w+ = true)", r"\1", relations.read_text()))
    cases = generate(99, facts=table, relations=relations, output=tmp_path / "suite.jsonl").cases
    denied = {(case.claim.subject, case.claim.object) for case in cases if not case.claim.holds}
    assert denied
    assert ("Cake", "gluten, milk") not in denied
