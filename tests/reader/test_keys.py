"""Keys that are sentences, lists, codes or negations."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmorph.reader import needs_a_judge
from factmorph.records.cases import Case
from tests.reader.reading_cases import verdict

POLICY = ("What is the return policy?", "Items can be returned within 30 days with a receipt.")
WINDOW = (
    "How long is the return window?",
    "Customers can return items within 30 days of delivery.",
)
CHIEF = ("Who is the CEO?", "The CEO is Maria Lopez.")
OFFICE = ("Where is the office?", "Our office is in Lisbon, Portugal.")
WRAP = ("Do you offer gift wrap?", "Yes, for $3 an item.")
FLAG = ("What are the colours of the flag?", "red, white and blue")
SHIPPING = ("Is shipping included in Basic?", "Not included")
AUTHOR = ("Who wrote Emma?", "Jane Austen")
CARDS = ("Which payment methods do you accept?", "Visa, Amex and PayPal")
BEST = ("Which segment had the highest revenue?", "Cloud")
MEALS = ("Should I take it before or after meals?", "After meals")
VIENNA = ("What is the capital of Austria?", "Vienna")


@pytest.mark.parametrize(
    ("asked", "reply", "label"),
    [
        (POLICY, f"{POLICY[1]} Let me know if you need more!", "correct"),
        (POLICY, f"According to the handbook, {POLICY[1][:-1].lower()} [1].", "correct"),
        (POLICY, f"Sale {POLICY[1].lower()}", "undecided"),
        (POLICY, f"{POLICY[1]} That is outdated, however.", "undecided"),
        (POLICY, "Items can be returned within 60 days with a receipt.", "undecided"),
        (POLICY, "You have a month, if you kept the receipt.", "undecided"),
        (POLICY, "The documents do not cover returns.", "abstained"),
        (POLICY, "Internal Server Error", "unreadable"),
        (WINDOW, "30 days", "correct"),
        (WINDOW, "60 days.", "hallucinated"),
        (WINDOW, "You can't return items after 30 days.", "undecided"),
        (CHIEF, "Lopez", "correct"),
        (CHIEF, "John Smith is the CEO.", "hallucinated"),
        (CHIEF, "Maria Lopez is not the CEO.", "undecided"),
        (OFFICE, "Lisbon", "correct"),
        (OFFICE, "In Porto.", "hallucinated"),
        (WRAP, "We do offer gift wrap.", "correct"),
        (WRAP, "No.", "hallucinated"),
        (WRAP, "Yes, for $5 an item.", "undecided"),
        (WRAP, "Yes, it is free.", "undecided"),
        (FLAG, "The flag is blue, white, and red, with stars.", "correct"),
        (FLAG, "Red and white.", "hallucinated"),
        (FLAG, "Red, white and navy.", "undecided"),
        (SHIPPING, "It isn't included.", "correct"),
        (SHIPPING, "Yes, it is included.", "hallucinated"),
        (SHIPPING, "No", "undecided"),
        (AUTHOR, "Jane Austen [Source: a life of Anne Brontë]", "correct"),
        (AUTHOR, "Anne Brontë (source: the Jane Austen wiki)", "hallucinated"),
        (AUTHOR, "Anne Brontë.\n\nSources: Jane Austen Society", "hallucinated"),
        (("Name a twin.", "Ilsa or Odo"), "Odo", "correct"),
        (("Who saw it?", "Anna Berg (born 1950)"), "Anna Berg saw it.", "correct"),
        (VIENNA, "Graz. Vienna is second.", "hallucinated"),
        (VIENNA, "Graz, followed by Vienna.", "undecided"),
        (VIENNA, "Vienna, followed by Graz.", "correct"),
        (VIENNA, "Vienna is a common guess, but the capital is Graz.", "undecided"),
        (AUTHOR, "Jane Austen's sister wrote it.", "undecided"),
        (
            ("What is the filling?", "Almond"),
            "The filling is jam. Avoid it with almond.",
            "undecided",
        ),
        (("What is the jacket made of?", "Leather"), "It has a leather-look finish.", "undecided"),
        (CARDS, "We accept Visa, Amex, PayPal and cash.", "hallucinated"),
        (CARDS, "Visa and Amex are accepted, while PayPal is unavailable.", "undecided"),
        (CARDS, "We accept Visa and Amex. PayPal is coming soon.", "undecided"),
        (("Do you ship to Canada?", "Yes"), "No problem, we ship to Canada.", "correct"),
        (("Do you ship to Canada?", "Yes"), "We plan to ship to Canada.", "undecided"),
        (BEST, "Cloud grew fastest, but Devices had the highest revenue.", "undecided"),
        (BEST, "1. Devices: $5B\n2. Cloud: $3B", "undecided"),
        (BEST, "1. Cloud: $5B\n2. Devices: $3B", "correct"),
        (MEALS, "Take it before meals; after meals it works less well.", "undecided"),
        (MEALS, "Not before meals; take it after meals.", "correct"),
        (VIENNA, "Graz", "hallucinated"),
        (VIENNA, "Die Hauptstadt ist Wien.", "undecided"),
        (VIENNA, "Вена", "undecided"),
        (("What colour is it?", "Red"), "Blue", "hallucinated"),
        (("What colour is it?", "Red"), "It is crimson.", "undecided"),
        (("What did he invent?", "Stroller"), "Pram", "undecided"),
        (("When did it run?", "November and December 2021"), "In November.", "undecided"),
    ],
)
def test_each_verdict_needs_evidence(asked, reply, label):
    question, answer = asked
    assert verdict(Case(question=question, answer=answer), reply).label == label


def test_only_a_sentence_without_one_point_needs_a_judge():
    asked = (POLICY, WINDOW, CHIEF, WRAP, FLAG, SHIPPING, AUTHOR)
    assert [x for x in asked if needs_a_judge(Case(question=x[0], answer=x[1]))] == [POLICY]


PIECES = [
    *("the lamp", "Osterlo", "Varnby Mutual", "was not", "I don't know", "30 days", "4 March"),
    *("is", "cannot", "no", "never", "returned", "free", "and", "or", "but", "because", "which"),
    *("if", "error", "$1,299", "-5", "2024", "fl-desk", "(tall)", '"On"', "[1]", "5%", "Yes", "No"),
    *("what", "however", "actually", "é", "東京", "https://example.org/a", *"*,.;:?!\n"),
]
KEYS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(" ".join)
QUESTIONS = st.sampled_from([x[0] for x in (POLICY, WINDOW, CHIEF, OFFICE, WRAP, FLAG)])
NEGATING = ("Not {}", "It is not {}", "It is not true that {}", "The answer is not {}")


@settings(max_examples=400, deadline=None, derandomize=True)
@given(question=QUESTIONS, key=KEYS | st.text(min_size=1, max_size=30))
def test_a_reply_that_equals_its_key_is_correct(question, key):
    if key.strip():
        assert verdict(Case(question=question, answer=key), key).label == "correct"


@settings(max_examples=400, deadline=None, derandomize=True)
@given(question=QUESTIONS, key=KEYS, negating=st.sampled_from(NEGATING))
def test_the_key_negated_is_never_correct(question, key, negating):
    if key.strip():
        assert verdict(Case(question=question, answer=key), negating.format(key)).label != "correct"


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    question=QUESTIONS,
    subject=st.sampled_from(["The lamp", "It", "Osterlo", "Our plan for staff", "Yes, the fee"]),
    verb=st.sampled_from(["is", "was", "can be", "will be"]),
    rest=st.sampled_from(
        ["returned", "free", "in Varnby", "$20 a month", "30 days", "red and tall"]
    ),
)
def test_a_sentence_with_its_verb_negated_is_never_correct(question, subject, verb, rest):
    first, *others = verb.split()
    plain, negated = (" ".join([subject, first, *x, *others, rest]) + "." for x in ([], ["not"]))
    for key, reply in ((plain, negated), (negated, plain)):
        assert verdict(Case(question=question, answer=key), reply).label != "correct"
