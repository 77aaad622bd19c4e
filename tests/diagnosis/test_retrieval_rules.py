"""Whether a passage holds a fact."""

from typing import get_args

import pytest

from factmorph.oracles.diagnosis.retrieval import check_retrieval
from factmorph.records.cases import Case, Proof, Unanswerable
from factmorph.records.replies import Context, read_contexts

PRICE = ("Aurora Kettle", "price", "$49")
WARRANTY = ("Aurora Kettle", "warranty", "2 years")
LAUNCH = ("Aurora Kettle", "launch date", "2021-03-04")
BOSS = ("Ingrid Solheim", "reports to", "Amara Okafor")
SEATS = ("Team", "seats", "5")
SHOE = ("Trail 2", "weight", "1.2 kg")
DRY = ("Trail 2", "waterproof", "yes")

RETRIEVED = [
    (PRICE, "The Aurora Kettle costs $49."),
    (PRICE, "the aurora kettle is 49 dollars"),
    (PRICE, "The Aurora Kettle’s price is USD 49.00."),
    (PRICE, "The Aurora Kettle holds 1.7 litres. Made in Portugal, it costs $49."),
    (PRICE, "The Aurora Kettle, which was made in Oslo, costs $49."),
    (PRICE, "The Aurora Kettle is made of brushed steel and glass, and\nsells for $49 in shops."),
    (PRICE, "The Borealis Kettle costs $59, while the Aurora Kettle costs $49."),
    (PRICE, "# Aurora Kettle\n\nBoils fast.\n\n## Pricing\n\n- Weight: 2 kg\n- **Price:** $49"),
    (PRICE, "Aurora Kettle\nColour: red\nCost: $49"),
    (PRICE, "Aurora Kettle Specifications\nThe kettle costs $49."),
    (PRICE, {"title": "Aurora Kettle", "text": "It costs $49."}),
    (PRICE, {"source": "docs/aurora-kettle.md", "text": "Price: $49"}),
    (PRICE, "name: Aurora Kettle\nprice: $49"),
    (PRICE, '{"name": "Aurora Kettle", "colour": "red", "price": "$49"}'),
    (
        PRICE,
        "| name | price | kg |\n|--|--|--|\n| Borealis | $59 | 2 |\n| Aurora Kettle | $49 | 1 |",
    ),
    (PRICE, "<h1>Aurora Kettle</h1><p>Price: <b>$49</b></p>"),
    (PRICE, "Aurora Kettle: $49"),
    (PRICE, "| name | price (USD) | kg |\n| Aurora Kettle | 49 | 1 |"),
    (WARRANTY, "The Aurora Kettle has a two-year warranty."),
    (WARRANTY, "The Aurora Kettle is new. The warranty lasts 2 years."),
    (LAUNCH, "The Aurora Kettle came out on March 4, 2021."),
    (LAUNCH, "The Aurora Kettle is light. It was launched on 4 March 2021."),
    (BOSS, "Ingrid Solheim reports to Amara Okafor."),
    (BOSS, "Name: Ingrid Solheim\nTitle: Senior Designer\nReports to: Amara Okafor"),
    (("Team", "API calls", "50k"), "Team includes 50,000 API calls."),
    (("Trail 2", "weight", "0.8 kg"), "Trail 2 weighs 800 g."),
    (BOSS, "Amara Okafor manages Tomas Rehak, Ingrid Solheim and Priya Nair."),
    (BOSS, "Ingrid Solheim joined in 2020. She reports to Amara Okafor."),
    (SEATS, "The Team plan has five seats."),
    (SHOE, "The Trail 2 weighs 1.2 kg."),
    (DRY, "Trail 2\nWaterproof: yes"),
]
NOT_RETRIEVED = [
    (PRICE, "The Borealis Kettle costs $49."),
    (PRICE, "Borealis costs $49."),
    (PRICE, "Buy the Borealis Toaster for $49."),
    (PRICE, "The Aurora Kettle Pro costs $49."),
    (PRICE, "The Aurora Kettle 2 costs $49."),
    (PRICE, "The Aurora Toaster costs $49."),
    (PRICE, "The Aurora Kettle costs $59."),
    (PRICE, "The Aurora Kettle costs $149, or $49.99 in a sale."),
    (PRICE, "The Aurora Kettle holds 1.7 litres."),
    (PRICE, "The Aurora Kettle costs $59 and the Borealis Kettle costs $49."),
    (PRICE, "The Aurora Kettle is red. The price of the Borealis Kettle is $49."),
    (PRICE, "The Aurora Kettle is red. Shipping costs $49."),
    (PRICE, "The Borealis Toaster is red. It costs $49."),
    (PRICE, "Borealis\nPrice: $49"),
    (PRICE, "## Aurora Kettle\nPrice: $59\n## Borealis\nPrice: $49"),
    (PRICE, "name: Aurora Kettle\nprice: $59\nname: Borealis\nprice: $49"),
    (PRICE, "| Aurora Kettle | $59 | 1 kg |\n| Borealis | $49 | 2 kg |"),
    (PRICE, {"title": "Borealis Kettle", "text": "It costs $49."}),
    (PRICE, {"source": "borealis.md", "text": "The Borealis costs $49."}),
    (WARRANTY, "The Aurora Kettle weighs 2 kg."),
    (WARRANTY, "The warranty of the Borealis Toaster is 2 years."),
    (LAUNCH, "The Aurora Kettle came out on March 5, 2022."),
    (BOSS, "Tomas Rehak reports to Amara Okafor."),
    (BOSS, "Amara Okafor is a director."),
    (BOSS, {"title": "Amara Okafor", "text": "Amara Okafor: director."}),
    (BOSS, "Ingrid Solheim reports to Tomas Rehak."),
    (SEATS, "The Solo plan gives your team 5 seats."),
    (SHOE, "The Trail 20 weighs 1.2 kg."),
    (SHOE, "The Trail 2 XL weighs 1.2 kg."),
    (("Aurora Kettle Pro", "price", "$49"), "The Aurora Kettle costs $49."),
    (DRY, "The Ridge 3 is waterproof."),
]
UNCLEAR = [
    (PRICE, "It costs $49."),
    (PRICE, "Weight: 2 kg\nPrice: $49"),
    (PRICE, "The Aurora costs $49."),
    (PRICE, "The Aurora Kettle no longer costs $49."),
    (PRICE, "The Aurora Kettle and the Borealis Kettle cost $49."),
    (PRICE, "The Aurora Kettle is red. The filter costs $49."),
    (PRICE, "The Aurora Kettle is red. Hana Sato designed it. It costs $49."),
    (PRICE, "The Aurora Kettle Filter costs $49."),
    (PRICE, "Aurora Kettle\nDelivery: $49"),
    (WARRANTY, "| name | warranty | kg |\n| Aurora Kettle | 3 | 2 |"),
    (PRICE, "The Aurora Kettle is number 49."),
    (PRICE, "| | Aurora Kettle | Borealis | Cirrus |\n| Price | $59 | $49 | $39 |"),
    (WARRANTY, "# Customer Care\nAll kettles have a warranty of 2 years."),
    (WARRANTY, "# Customer Care\nWe cover our kettles for 2 years."),
    (BOSS, "Ingrid Solheim reports to Amara."),
    (SEATS, "The Team plan has 5 projects."),
    (DRY, "The Trail 2 keeps the rain out."),
    (("Trail 2", "care", "wipe clean with a damp cloth"), "Never machine-wash the Trail 2."),
]


def case_of(*facts, **fields):
    leaves = tuple(Proof(rule="fact", fact=fact) for fact in facts)
    proof = Proof(rule="less", fact=(facts[0][0], "r", facts[-1][0]), premises=leaves)
    return Case(question="?", answer="x", proof=proof if facts[1:] else leaves[0], **fields)


def outcome(case, *contexts):
    check = check_retrieval(case, read_contexts(contexts))
    return check and check.outcome


@pytest.mark.parametrize(
    ("expected", "examples"),
    [("retrieved", RETRIEVED), ("not_retrieved", NOT_RETRIEVED), ("unclear", UNCLEAR)],
)
def test_a_fact_is_its_value_said_of_its_subject(expected, examples):
    found = [(text, outcome(case_of(fact), text)) for fact, text in examples]
    assert [each for each in found if each[1] != expected] == []


def test_a_subject_in_one_context_and_a_value_in_another_are_not_the_fact():
    contexts = read_contexts(["The Borealis Kettle costs $49.", "The Aurora Kettle costs $59."])
    check = check_retrieval(case_of(PRICE), contexts)
    assert check.outcome == "not_retrieved"
    assert check.explanation.endswith("Context 2 is on Aurora Kettle, without that value.")


def test_a_comparison_needs_both_facts_and_names_the_missing_one():
    case = case_of(PRICE, ("Borealis Kettle", "price", "$59"))
    one, other = Context(text="The Aurora Kettle is $49."), Context(text="Borealis Kettle: $59")
    assert [fact.context for fact in check_retrieval(case, [other, one]).facts] == [2, 1]
    lacking = check_retrieval(case, [one]).explanation
    assert lacking == "Its one context does not hold (Borealis Kettle / price / $59)."
    assert outcome(case, "The Aurora Kettle is cheaper than the Borealis Kettle.") == "unclear"


def test_ids_are_looked_for_by_their_labels_and_aliases():
    names = {"Q1": ("Kyiv", "Kiev"), "P17": ("country",), "Q2": ("Ukraine",)}
    assert outcome(case_of(("Q1", "P17", "Q2"), names=names), "Kiev is in Ukraine.") == "retrieved"


@pytest.mark.parametrize("kind", get_args(Unanswerable))
def test_a_question_without_an_answer_never_blames_retrieval(kind):
    case = case_of(PRICE, unanswerable=kind)
    assert (outcome(case), outcome(case, "The Borealis Kettle is red.")) == (None, None)


def test_a_users_own_case_is_checked_by_its_answer():
    case = Case(question="How much is the Aurora Kettle?", answer="$49")
    assert outcome(case, "The Aurora Kettle costs $49.") == "retrieved"
    assert outcome(case, "The Borealis Kettle costs $49.") == "not_retrieved"
    assert outcome(Case(question="What is shipping?", answer="$49"), "Mugs are $49.") == "unclear"
    closed = Case(question="Is it red?", answer="Yes")
    assert (outcome(closed, "It is red."), outcome(closed)) == ("unclear", "not_retrieved")


def test_a_key_that_is_a_sentence_may_be_there_in_other_words():
    key = "Staff can claim their travel costs within 30 days, using the expenses form."
    case = Case(question="How does HR repay travel?", answer=key)
    assert (
        outcome(case, "Hand in an expenses form no later than a month after travel.") == "unclear"
    )
    assert outcome(case, "The canteen opens at noon.") == "not_retrieved"
