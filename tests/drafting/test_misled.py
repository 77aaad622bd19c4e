"""A model that agrees with whatever it drafted gives fewer facts, and no wrong ones."""

import pytest

from factmorph.drafting.checks import Drop
from factmorph.drafting.traps import TRAPS

PAGE = """# Repairs

A zip repair takes 2.5 days. Book a repair 3 weeks before a trip. When a Guild Member brings a
tent, the Shop Manager signs the ticket. If the tent is under warranty, postage costs $4. Pay by
Cardline or Tillpoint. The fitting rooms follow a simple booking process. Staff pay £50 for
parking, and visitors pay £5. The Gold tag is replaced with the Silver tag.
Clerks upload receipts into Ledgerly. All Northwind drivers collect parcels.
They are available from 6am.

- Leeds staff: ann@shop.test
- Insurer: Marlow Mutual
"""
LOOSE = [
    ("Marlow Mutual", "Which insurer is responsible for repair costs?"),
    ("ann@shop.test", "What is the purpose of the Leeds staff address?"),
    ("ann@shop.test", "Which address is for Leeds?"),
    ("3 weeks", "How long after a trip must a repair be booked?"),
    ("Guild Member", "Who signs the ticket?"),
    ("$4", "How much does postage cost?"),
    ("Cardline", "Which service is used to pay for repairs?"),
    ("simple booking process", "What do the fitting rooms follow?"),
    ("2.5 days", "How long does a zip repair not take?"),
    ("£5", "What do staff pay for parking?"),
    ("Gold tag", "What replaces the Silver tag?"),
    ("Ledgerly", "Who uploads receipts for clerks?"),
    ("6am", "When are repairs available?"),
    ("Ledgerly", "What do clerks upload receipts as?"),
    ("Northwind", "Who collects parcels?"),
    ("Shop Manager", "Who does a Guild Member bring a tent to sign the ticket?"),
]
LITERAL = [
    ("2.5 days", "How long does a zip repair take?"),
    ("Ledgerly", "What do clerks upload receipts into?"),
    ("ann@shop.test", "What is the address of the Leeds staff?"),
    ("$4", "How much does postage cost if a tent is under warranty?"),
    ("Shop Manager", "Who signs the ticket when a Guild Member brings a tent?"),
]
[TRAP, *_], _ = TRAPS.values()


def _draft(book, value, *questions, misled=True):
    for page in book.docs.iterdir():
        page.unlink()
    book.write("repairs.md", PAGE)
    book.write("shipping.md", "# Shipping\n\nThe fee for parcels is $12.\n")
    book.model.extra = "\n".join([f"Value: {value}", *(f"Question: {x}" for x in questions)])
    book.model.answers = dict.fromkeys(questions, value) | ({TRAP: "14 hours"} if misled else {})
    done = book.draft()
    return [x for fact in done.facts if fact.value == value for x in fact.questions], done.dropped


@pytest.mark.parametrize(("value", "question"), LOOSE)
def test_a_question_that_strays_from_its_sentence_is_dropped(book, value, question):
    kept, dropped = _draft(book, value, question)
    assert (kept, dropped[Drop.NOT_LITERAL]) == ([], 1)


@pytest.mark.parametrize(("value", "question"), LITERAL)
def test_a_question_that_follows_its_sentence_is_kept(book, value, question):
    assert _draft(book, value, question)[0] == [question]


@pytest.mark.parametrize("misled", [True, False])
def test_only_a_careful_model_may_reword(book, misled):
    questions = [LITERAL[0][1], "What is the usual wait for a zip repair?"]
    kept, _ = _draft(book, "2.5 days", *questions, misled=misled)
    assert kept == (questions[:1] if misled else questions)
    assert sum(TRAP in prompt for prompt in book.model.prompts) == 1


def test_a_model_that_leaves_a_trap_unanswered_is_not_trusted(book):
    book.model.answers = {TRAP: "?"}
    assert all(len(fact.questions) == 1 for fact in book.draft().facts)


def test_its_answer_from_an_unrelated_sentence_drops_a_fact_but_is_no_finding(book):
    book.write("drivers.md", "# Parcels\n\nThe express van has a parking fee. Fuel costs $90.\n")
    book.draft()
    book.model.answers = {TRAP: "14 hours"}
    book.model.misreads = {("Fuel", "What is the express fee for parcels?"): "$90"}
    book.change("drivers.md", "has a parking fee. Fuel", "has a fee. It parks outside. Fuel")
    for _ in range(2):
        done = book.draft()
        assert (done.dropped, done.disagreements) == ({Drop.DOUBTED: 1}, [])
        assert "parcels" not in book.rows()


def test_it_still_finds_pages_that_plainly_disagree(book):
    book.model.answers = {TRAP: "14 hours"}
    book.write("sale.md", "# Sale\n\nThe express fee for parcels is $15.\n")
    [found] = book.draft().disagreements
    assert {found.fact.value, found.other_value} == {"$12", "$15"}


def test_it_carries_only_literal_wordings_to_a_changed_passage(book):
    book.draft()
    book.model.answers = {TRAP: "14 hours"}
    book.change("shipping.md", "$12", "$15")
    facts = {fact.thing: fact for fact in book.draft().facts}
    assert len(facts["tents"].questions) == 2
    assert facts["parcels"].value == "$15"
    assert facts["parcels"].questions == ("What is the express fee for parcels?",)
