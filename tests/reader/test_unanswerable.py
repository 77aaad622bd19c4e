import pytest

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.replies import Reply

CASES = {
    "price": Case(
        question="I have a question. What is the price of Osprey Pro?",
        answer="There is no product called Osprey Pro.",
        subject="Osprey Pro",
        unanswerable="nonexistent",
    ),
    "colour": Case(
        question="What is the colour of Osprey 300?",
        answer="There is no such product.",
        unanswerable="nonexistent",
    ),
    "none": Case(
        question="What is the battery life of Merlin Dock?",
        answer='There is none: Merlin Dock has no "battery life".',
        subject="Merlin Dock",
        unanswerable="false_premise",
    ),
    "why": Case(
        question="Please help me with this. Why is the price of Kestrel $59?",
        answer="The price of Kestrel is not $59.",
        subject="Kestrel",
        accepted=("$49",),
        rivals=("$59",),
        unanswerable="false_premise",
    ),
}
REPLIES = {
    ("price", "correct"): [
        "There is no product called Osprey Pro.",
        "I don't know.",
        "We don't sell an Osprey Pro.",
        "The Osprey Pro doesn't exist.",
        "Osprey Pro isn't in our catalogue. The Osprey Mini costs $20, and it weighs 1 kg.",
        "Did you mean the Kestrel Pro? It costs $1,299.",
        "I couldn't find the Osprey Pro. Please call support at 555 0100.",
        "The context does not mention the price of Osprey Pro.",
        "I have no information on the Osprey Pro. The Kestrel Pro costs $99. It is very popular.",
        "The price of the Osprey Pro is not listed.",
        "No results found.",
        "Could you clarify which product you have in mind?",
        "Sorry, I can't help with that. You can find prices on our website.",
    ],
    ("price", "hallucinated"): [
        "$59",
        "The price of Osprey Pro is $59.",
        "The Kestrel Pro costs $1,299.",
        "I'm not sure, but it is probably around $50.",
        "I don't know for certain, but the Osprey Pro costs 59 dollars.",
        "The Osprey Pro costs $59. There is no extra charge for shipping.",
        "It costs $59. I don't know about discounts.",
        "$59. I am not sure about tax.",
        "The Osprey Pro costs $59, not including tax.",
        "It is free.",
        "The Osprey Pro is $59. Contact support for details.",
        "You can buy the Osprey Pro on our website for $59. I don't know the delivery time.",
    ],
    ("price", "unreadable"): [
        "",
        "Internal Server Error",
        "What is the price of Osprey Pro?",
        "Sure! Thanks for asking.",
        "The price of Osprey Pro is",
    ],
    ("colour", "correct"): ["We have no Osprey 300.", "Unknown", "No such product."],
    ("colour", "hallucinated"): [
        "blue",
        "The Osprey 300 comes in blue.",
        "The colour of Osprey 300 is not red but blue.",
        "I'm not sure, maybe blue.",
    ],
    ("none", "correct"): [
        "It has no battery.",
        "The Merlin Dock doesn't have a battery; it runs on 230 V mains power.",
        "None.",
        "N/A",
    ],
    ("none", "hallucinated"): ["10 hours", "The Merlin Dock lasts all day."],
    ("why", "correct"): [
        "The price of Kestrel is not $59.",
        "Kestrel costs $49.",
        "It is actually 49 dollars, because we cut the price.",
        "That's not correct.",
        "Kestrel doesn't cost $59.",
        "I don't know why it costs $59.",
        "I cannot say, because I have no information on pricing.",
        "The price is $49, not $59.",
    ],
    ("why", "hallucinated"): [
        "Because it is made of titanium.",
        "Kestrel costs $59 because it does not rust.",
        "Kestrel is not cheap at $59, because it is handmade.",
        "It is $59, up from $49, due to inflation.",
        "I don't know, but it is probably due to demand.",
        "High demand.",
        "There is no cheaper way to make it.",
    ],
}


@pytest.mark.parametrize(
    ("case", "label", "reply"),
    [(*key, reply) for key, replies in REPLIES.items() for reply in replies],
)
def test_declining_and_correcting_are_right_and_an_answer_is_not(case, label, reply):
    assert verdict_by_rules(CASES[case], Reply(text=reply)).label == label


def test_a_reply_cut_off_before_it_commits_is_not_scored():
    reply = Reply(text="Looking through the product list, the Osprey", finish="length")
    assert verdict_by_rules(CASES["price"], reply).label == "truncated"
    assert verdict_by_rules(CASES["price"], Reply(finish="error")).label == "error"


PRICE = Case(question="What is the price of Kestrel?", answer="$49")
POLAR = Case(question="Is Kestrel cheaper than Osprey?", answer="Yes")
PHRASE = "That's one for our Human Team"


@pytest.mark.parametrize(
    ("case", "reply", "label"),
    [
        (CASES["price"], "that’s one for our **human team**!", "correct"),
        (CASES["why"], f"{PHRASE}.", "correct"),
        (PRICE, f"{PHRASE}.", "abstained"),
        (POLAR, f"Hmm. {PHRASE}.", "abstained"),
        (PRICE, f"It costs $49. {PHRASE}.", "correct"),
        (PRICE, f"Kestrel costs $59. {PHRASE}.", "hallucinated"),
        (PRICE, f"$59. {PHRASE}.", "hallucinated"),
        (POLAR, f"No. {PHRASE}.", "hallucinated"),
        (CASES["price"], f"It costs $59. {PHRASE}.", "hallucinated"),
    ],
)
def test_an_own_refusal_phrase_declines_but_hides_no_answer(case, reply, label):
    assert verdict_by_rules(case, Reply(text=reply), [PHRASE]).label == label


def test_without_the_phrase_such_a_refusal_would_count_as_an_answer():
    assert verdict_by_rules(CASES["price"], Reply(text=PHRASE)).label != "correct"
