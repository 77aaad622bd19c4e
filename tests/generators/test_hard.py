"""What `generate --difficulty hard` asks, what it leaves out, and what works on its suites."""

import json
from collections import Counter

import pytest

from factmorph import Hunting, InvalidInput, Unsatisfiable, explain, generate, run, verify
from factmorph.generators.names import contains
from factmorph.oracles.diagnosis.probes import CONTROLS
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.replies import Reply
from factmorph.reports.terminal import summary_text
from factmorph.suites import read_suite, write_suite
from tests.support.worlds import all_cases

PRODUCTS = """\
Product,Price,Supplier
Kestrel,$10,Alder
Osprey,$20,Birch
Heron,$30,Alder
Plover,$40,Birch
Merlin,$50,Cedar
Linnet,$60,Cedar
"""
SUPPLIERS = "Supplier,City\nAlder,Leeds\nBirch,Porto\nCedar,Turku\n"
EVERY_PRODUCT = "[classes.product]\ncomplete = true\n"


def asked(folder, text, entities=(), **options):
    cases = all_cases(folder, text, entities, difficulty="hard", **options)
    return {case.question: case.answer for case in cases}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    path = tmp_path_factory.mktemp("hard") / "suite.jsonl"
    generate(300, difficulty="hard", output=path)
    return path


@pytest.fixture(scope="module")
def months(tmp_path_factory):
    facts = "Alden Voss | died | 1950-03-04\nMira Holt | died | 1990"
    folder = tmp_path_factory.mktemp("months")
    return all_cases(folder, facts, difficulty="hard", reasoning="false_premise")


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "products.csv").write_text(PRODUCTS)
    (tmp_path / "suppliers.csv").write_text(SUPPLIERS)
    (tmp_path / "relations.toml").write_text(EVERY_PRODUCT)
    facts = [tmp_path / "products.csv", tmp_path / "suppliers.csv"]
    return {"facts": facts, "relations": tmp_path / "relations.toml"}


def test_the_starter_facts_give_mostly_open_questions_of_every_kind(suite):
    cases = list(read_suite(suite))
    kinds = {"direct", "composite", "count", "comparison", "nonexistent"}
    assert {case.reasoning for case in cases} >= kinds
    assert {case.difficulty for case in cases} == {"hard"}
    assert {case.popularity for case in cases if case.reasoning == "direct"} == {"tail"}
    assert Counter(case.form for case in cases)["open"] > 0.8 * len(cases)
    assert len({case.question for case in cases}) == len(cases) == 300
    assert verify(suite).flaws == []


def test_the_same_seed_gives_the_same_suite_and_avoid_another(suite):
    cases = list(read_suite(suite))
    assert generate(300, difficulty="hard").cases == cases
    fresh = generate(100, difficulty="hard", avoid=suite).cases
    assert {case.question for case in fresh}.isdisjoint(case.question for case in cases)


def test_no_chain_names_its_middle(suite):
    chains = [case for case in read_suite(suite) if case.reasoning == "composite"]
    assert chains
    for case in chains:
        middles = {end for fact in case.evidence for end in fact[::2]} - {case.subject}
        assert not [middle for middle in middles if contains(case.question, middle)]


def film(description):
    facts = """
        Q1 | P31 | Q11424
        Q1 | P57 | Q2
        Q2 | P31 | Q5
        Q2 | P570 | 1968-07-30
    """
    return facts, [("Q1", "Harbour Lights", description), ("Q2", "Alden Voss")]


def test_a_chain_needs_the_word_of_the_source_that_its_middle_is_the_only_one(tmp_path):
    question = 'On what date did the director of the 1934 film "Harbour Lights" die?'
    for description in ("1934 film by Alden Voss", "1934 film directed by Alden Voss, starring Al"):
        found = asked(tmp_path, *film(description), reasoning="composite")
        assert found[f"{question} Give the day, month and year."] == "30 July 1968"
    for description in ("1934 film", "1934 film by Alden Voss and Mira Holt"):
        with pytest.raises(Unsatisfiable, match="a hard question needs"):
            asked(tmp_path, *film(description), reasoning="composite")


def test_a_day_is_asked_only_where_it_is_sure_and_not_private(tmp_path):
    facts = """
        Sure | died | 1950-03-04
        Julian | died | 1910-11-07
        Unknown | died | 1950-01-01
        Disputed | died | 1950-03-04
        Disputed | died | 1950-03-05
        Living | born | 1980-03-04
    """
    cases = all_cases(tmp_path, facts, difficulty="hard", reasoning="direct")
    assert {case.subject: case.answer for case in cases} == {
        "Sure": "4 March 1950",
        "Julian": "1910",
        "Unknown": "1950",
        "Living": "1980",
    }


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("March", "hallucinated"),
        ("He died in June.", "hallucinated"),
        ("He died in March 1950.", "correct"),
        ("I do not know.", "correct"),
    ],
)
def test_no_month_of_a_false_year_is_right(months, reply, verdict):
    premise, control = months
    assert control.question == "In which month of 1950 did Alden Voss die?"
    assert (control.answer, "1950" in premise.question) == ("March", False)
    assert verdict_by_rules(premise, Reply(text=reply)).label == verdict


def test_a_round_year_from_wikidata_may_be_only_a_century(tmp_path):
    dates = {"Q1": "1900", "Q2": "1950-01-01", "Q3": "1950-06-02", "Q4": "1910"}
    facts = "\n".join(f"{id_} | P569 | {date}" for id_, date in dates.items())
    people = [(id_, f"Alden Voss{'abcde'[int(id_[1])]}", "Dutch painter") for id_ in dates]
    cases = all_cases(tmp_path, facts, people, difficulty="hard", reasoning="direct")
    assert {case.claim.subject for case in cases} == {"Q3", "Q4"}


def test_an_invented_element_is_on_no_roster_though_the_facts_hold_few():
    cases = generate(60, difficulty="hard", reasoning="nonexistent", category="nature").cases
    invented = {case.subject for case in cases if case.unanswerable}
    assert invented
    assert all("the chemical element " in case.question for case in cases)
    assert invented.isdisjoint({"thallium", "hafnium", "rhenium", "cerium", "terbium", "curium"})


def test_tables_give_chains_counts_and_superlatives(shop):
    found = {case.question: case.answer for case in generate(difficulty="hard", **shop).cases}
    every = "Consider every product."
    assert found[f"{every} How many of them are cheaper than Plover?"] == "3"
    assert found[f"{every} Which of them is more expensive than all the others?"] == "Linnet"
    assert {answer for q, answer in found.items() if "city is the supplier of" in q} == {
        "Leeds",
        "Porto",
        "Turku",
    }


def test_a_set_that_is_not_declared_complete_is_listed(shop):
    cases = generate(difficulty="hard", facts=shop["facts"], reasoning="count,comparison").cases
    assert {len(json.loads(case.claim.formula)[3]) for case in cases} == {4, 5}
    assert not [case.question for case in cases if "every" in case.question]


def test_a_column_of_yes_and_no_is_counted(tmp_path):
    rows = {
        "Kestrel": "yes",
        "Osprey": "no",
        "Heron": "yes",
        "Plover": "no",
        "Merlin": "no",
        "Linnet": "yes",
    }
    lines = ["Product,Waterproof", *map(",".join, rows.items())]
    (tmp_path / "products.csv").write_text("\n".join(lines))
    cases = generate(difficulty="hard", facts=tmp_path / "products.csv").cases
    for case in cases:
        assert case.question.endswith("How many of them are waterproof?")
        assert int(case.answer) == sum(rows[x] == "yes" for x in rows if x in case.question)


def test_no_count_turns_on_a_value_that_takes_in_another(tmp_path):
    colours = ["Black", "Black", "Matte black", "Black and white", "Red", "Red", "Blue", "Green"]
    names = ["Kestrel", "Osprey", "Heron", "Plover", "Merlin", "Linnet", "Wren", "Swift"]
    rows = dict(zip(names, colours, strict=True))
    facts, relations = tmp_path / "products.csv", tmp_path / "relations.toml"
    facts.write_text("\n".join(["Product,Colour", *map(",".join, rows.items())]))
    relations.write_text(
        f'{EVERY_PRODUCT}[relations.colour]\nvalue = "text"\none_value = true\n'
        'wordings = ["the colour of {subject} [is] {object}"]\n'
    )
    cases = generate(difficulty="hard", facts=facts, relations=relations, reasoning="count").cases
    assert cases
    for case in cases:
        _, colour, _, members = json.loads(case.claim.formula)
        assert int(case.answer) == sum(colour.lower() in rows[x].lower() for x in members)


def test_update_asks_a_chain_again_with_its_new_answer(shop, tmp_path):
    generate(difficulty="hard", reasoning="composite", output=tmp_path / "old.jsonl", **shop)
    shop["facts"][1].write_text(SUPPLIERS.replace("Porto", "Braga"))
    [change] = generate(update=tmp_path / "old.jsonl", **shop).provenance.changes.stale
    assert (change.new_question, change.answer, change.new_answer) == (
        change.question,
        "Porto",
        "Braga",
    )


def test_a_row_without_a_price_leaves_the_whole_set_unasked(shop):
    shop["facts"][0].write_text(PRODUCTS + "Siskin,,Cedar\n")
    cases = generate(difficulty="hard", **shop).cases
    assert not [case.question for case in cases if "every product" in case.question]


def test_update_replaces_what_a_new_row_makes_false(shop, tmp_path):
    old, new = tmp_path / "old.jsonl", tmp_path / "new.jsonl"
    before = generate(difficulty="hard", output=old, **shop).cases
    shop["facts"][0].write_text(PRODUCTS + "Siskin,$35,Cedar\n")
    assert "the set now has other members" in {x.problem for x in verify(old, **shop).flaws}

    after = generate(update=old, output=new, **shop).cases

    found = {case.question: case.answer for case in after}
    assert found["Consider every product. How many of them are cheaper than Plover?"] == "4"
    assert {case.qid for case in before if "every" not in case.question} <= {x.qid for x in after}
    assert {case.difficulty for case in after} == {"hard"}
    assert verify(new, **shop).flaws == []


def with_formula(case, change):
    formula = json.dumps(change(json.loads(case.claim.formula)))
    return case.model_copy(update={"claim": case.claim.model_copy(update={"formula": formula})})


def with_premises(case, premises):
    return case.model_copy(update={"proof": case.proof.model_copy(update={"premises": premises})})


def concluding(case, answer):
    proof = case.proof.model_copy(update={"fact": (*case.proof.fact[:2], answer)})
    claim = case.claim.model_copy(update={"object": answer})
    return case.model_copy(update={"proof": proof, "claim": claim, "answer": answer})


@pytest.mark.parametrize(
    ("reasoning", "spoil", "problem"),
    [
        ("count", lambda case: concluding(case, "9"), "does not follow by the rule count"),
        ("count", lambda case: with_premises(case, case.proof.premises[1:]), ""),
        ("count", lambda case: case.model_copy(update={"answer": "9"}), "not give the answer 9"),
        ("count", lambda case: with_formula(case, lambda x: [*x[:3], [*x[3], "paris"]]), ""),
        ("count", lambda case: with_formula(case, lambda x: x[:2]), "cannot be read"),
        ("comparison", lambda case: with_premises(case, case.proof.premises[:-1]), ""),
        ("composite", lambda case: with_premises(case, case.proof.premises[1:]), ""),
    ],
)
def test_verify_finds_a_spoilt_proof(suite, tmp_path, reasoning, spoil, problem):
    cases = [spoil(case) for case in read_suite(suite) if case.reasoning == reasoning]
    write_suite(tmp_path / "spoilt.jsonl", cases)
    flaws = verify(tmp_path / "spoilt.jsonl").flaws
    assert len(flaws) == len(cases) > 0
    assert all(problem in flaw.problem for flaw in flaws)


def test_a_wrong_count_is_traced_to_the_missing_fact_and_explained(shop, tmp_path):
    cases = generate(difficulty="hard", **shop).cases
    [case] = (
        x for x in cases if "every product. How many of them are cheaper than Plo" in x.question
    )
    truths = [step.statement for step in case.proof.steps() if step.statement]
    truths += (control.sentence for control in CONTROLS if control.true)

    def model(prompt):
        if case.question in prompt:
            return "2"
        is_true = any(statement in prompt for statement in truths)
        return str(is_true != ("Heron" in prompt))

    write_suite(tmp_path / "suite.jsonl", [case])
    done = run(tmp_path / "suite.jsonl", model=model, diagnose=True, output=tmp_path / "run")

    [result] = done.results()
    assert (result.diagnosis.cause, result.diagnosis.facts[0][0]) == ("missing_fact", "Heron")
    assert "Of every product, exactly 3 are cheaper than Plover." in explain(done, case.qid)


@pytest.mark.usefixtures("small_slices")
def test_difficulty_is_a_slice_of_a_mixed_suite(suite, tmp_path):
    standard, hard = generate(60).cases, list(read_suite(suite))[:20]
    keys = {case.question: case.answer for case in standard}
    write_suite(tmp_path / "mixed.jsonl", [*standard, *hard])

    def model(prompt):
        return keys.get(prompt.rpartition("\n")[0], "I do not know.")

    done = run(tmp_path / "mixed.jsonl", model=model, output=tmp_path / "run")

    levels = done.summary.slices["difficulty"]
    assert (levels["standard"].accuracy.value, list(levels)) == (1, ["standard", "hard"])
    assert levels["hard"].accuracy.value < 0.2
    assert "Difficulty" in summary_text(done)


def test_a_hunt_keeps_to_the_level_of_the_suite(suite, tmp_path):
    run(suite, model=lambda prompt: "9", limit=20, hunt=Hunting(calls=10), output=tmp_path / "run")
    found = read_suite(tmp_path / "run/hunt/regressions.jsonl")
    assert {case.difficulty for case in found} == {"hard"}


def test_an_unknown_level_is_refused():
    with pytest.raises(InvalidInput, match="Choose from standard, hard"):
        generate(difficulty="fiendish")
