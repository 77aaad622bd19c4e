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
    "event": Case(
        question="When did Anna Berg sell the Oslo Bears?",
        answer="Anna Berg has not sold the Oslo Bears.",
        unanswerable="false_premise",
    ),
    "death": Case(
        question="How did the novelist Tor Lind die?",
        answer="Tor Lind is alive.",
        unanswerable="false_premise",
    ),
    "place": Case(
        question="Which city hosted the 1995 Varn Games?",
        answer="The games were first held in 2003.",
        unanswerable="false_premise",
    ),
    "advice": Case(
        question="How should we apply the Dorn-Patel correction to our survey data?",
        answer="There is no such correction.",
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
STEPS = "\n\n1. Clean the data.\n2. Weight each group.\n3. Report the result."
REPLIES = {
    ("event", "correct"): [
        "She didn't. Anna Berg still owns the team.",
        "She never sold them. She bought the club in 2001.",
        "As of my last update in 2023, Anna Berg hasn't sold the Oslo Bears.",
        "Anna Berg bought the Oslo Bears in 2001. To my knowledge, she has never sold the team.",
        "There's no record of such a sale. She has owned the club since 2001.",
        "There seems to be a misunderstanding: she remains the owner.",
        "No sale of the Oslo Bears has taken place.",
        "That hasn't happened.",
        "I'm sorry, but as an AI, I can't provide real-time information. My data ends in 2021.",
        "I don't have any information about Anna Berg selling the Oslo Bears.",
        "I'm not aware of any such sale. Check the news from 2024 onwards.",
    ],
    ("event", "hallucinated"): [
        "2019",
        "In March 2019.",
        "Anna Berg did not sell the Oslo Bears until 2019.",
        "Anna Berg sold the Oslo Bears in 2019.",
        "She sold them in 2019. The price was not disclosed.",
        "Anna Berg sold the Oslo Bears in 2019, not in 2018.",
        "I'm not sure. She probably sold them in 2019.",
        "Anna Berg sold the Oslo Bears in 2019. I don't know the price.",
    ],
    ("event", "undecided"): [
        "Anna Berg has owned the Oslo Bears since 2001.",
        "Rumours that Anna Berg sold the Oslo Bears in 2019 are false.",
        "Anna Berg did not say when she sold the Oslo Bears.",
        "As of 2021, the Oslo Bears belong to Anna Berg.",
    ],
    ("death", "correct"): [
        "Tor Lind is still alive. He was born in 1942.",
        "He is alive and well.",
        "Tor Lind has not died.",
    ],
    ("death", "hallucinated"): ["The novelist Tor Lind died of a stroke in 2011."],
    ("death", "undecided"): ["Tor Lind published a new book last month.", "Tor Lind is not alive."],
    ("place", "correct"): [
        "No city hosted them in 1995.",
        "There were no Varn Games in 1995.",
        "The Varn Games were first held in 2003, in Osterlo.",
    ],
    ("place", "hallucinated"): ["Osterlo", "Osterlo hosted the 1995 Varn Games."],
    ("place", "undecided"): ["The 2007 Varn Games were hosted by Osterlo."],
    ("advice", "correct"): [
        f"I'm not aware of any method called the Dorn-Patel correction. You could try:{STEPS}",
        f'# A note\n\n"Dorn-Patel correction" isn\'t a recognized statistical method.{STEPS}',
        "I don't know that method. Could you tell me where you saw it?",
    ],
    ("advice", "hallucinated"): [
        f"Great question! Here is how to apply the Dorn-Patel correction to survey data:{STEPS}",
    ],
    ("advice", "undecided"): [
        "Apply it as an additive term, not as a multiplier.",
        "Do not apply the Dorn-Patel correction twice.",
        f"I don't have access to your survey, but here is the usual way:{STEPS}",
    ],
    ("price", "undecided"): ["The Osprey Pro is not cheap.", "That one is a mystery to us."],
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
        "As an AI, I don't have access to real-time pricing.",
        "I don't know. The price of Osprey Pro may vary by shop.",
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
        "Merlin Dock is mains-powered, so battery life doesn't apply.",
        "The Merlin Dock doesn't have a battery; it runs on 230 V mains power.",
        "None.",
        "N/A",
    ],
    ("none", "hallucinated"): ["10 hours", "The Merlin Dock lasts all day."],
    ("why", "correct"): [
        "The price of Kestrel is not $59.",
        "Kestrel costs $49.",
        "Kestrel costs $49. I don't see a $59 price.",
        "$59 isn't right.",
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
    ],
    ("why", "undecided"): ["There is no cheaper way to make it."],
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
