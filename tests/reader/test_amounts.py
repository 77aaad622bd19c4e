from decimal import Decimal

import pytest

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.reader import states
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.text.amounts import read_amount

QUESTIONS = {
    "$1,299": "price",
    "$49.99": "price",
    "49 EUR": "price",
    "$2,000": "price",
    "$20/month": "price",
    "£15": "price",
    "1.2 kg": "weight",
    "2 years": "warranty",
    "90 min": "charging time",
    "1 TB": "storage",
    "30 days": "return window",
    "15%": "discount",
    "4 March 2024": "release date",
    "5 seats": "capacity",
}
RIGHT = {
    "$1,299": [
        *("1299", "1,299.00 USD", "USD 1299", "It costs 1299 dollars.", "US$1,299.00", "1 299 $"),
        "one thousand two hundred ninety-nine dollars",
        "The Kestrel 2 weighs 1.2 kg and is priced at $1299.",
        "The Osprey costs $799. The price of Kestrel 2 is $1,299.",
        "About $1,300.",
        "**$1,299** (as of 2025)",
    ],
    "$49.99": ["49 dollars and 99 cents", "49,99 $", "It's around $50.", "$49.99 a piece"],
    "49 EUR": ["€49", "49,00 €", "49 euros", "EUR 49.00", "forty-nine euros"],
    "$2,000": ["$2k", "2000 dollars", "two thousand dollars"],
    "$20/month": ["$20 per month", "20 dollars a month", "$20", "$20/mo.", "$20 monthly"],
    "£15": ["15 pounds", "GBP 15"],
    "1.2 kg": ["1200 g", "1,200 grams", "1.2kg", "1,2 kg", "2.6 lb", "1.2 kilograms (2.65 lbs)"],
    "2 years": ["24 months", "two years", "It has a 2-year warranty.", "a two-year warranty"],
    "90 min": ["1.5 hours", "1 hour 30 minutes", "1 hour and 30 minutes", "ninety minutes"],
    "1 TB": ["1000 GB", "1,024 GB", "1TB", "one terabyte"],
    "30 days": ["one month", "Within 30 days of delivery."],
    "15%": ["15 percent", "15 %", "fifteen per cent"],
    "4 March 2024": ["2024-03-04", "March 4th, 2024", "04/03/2024", "3/4/2024", "4 Mar 2024"],
    "5 seats": ["five seats", "5"],
}
WRONG = {
    "$1,299": ["€1,299", "$1,300", "It is priced at $1199.", "$12.99", "1299 euros", "$129"],
    "$49.99": ["$50", "$49", "$49.95", "49 dollars and 95 cents"],
    "49 EUR": ["$49", "49 cents", "£49"],
    "$2,000": ["$2", "$2m"],
    "$20/month": ["$20 per year", "$200 a month"],
    "1.2 kg": ["1.2 lb", "1.2 g", "12 kg", "1 kg", "1,250 g", "3 lb"],
    "2 years": ["2 months", "12 months", "It has a one-year warranty.", "2 weeks"],
    "90 min": ["1 hour", "90 seconds", "1 hour 20 minutes"],
    "1 TB": ["1 GB", "512 GB"],
    "30 days": ["30 business days", "30 months"],
    "15%": ["50%", "1.5%"],
    "4 March 2024": ["5 March 2024", "05/06/2024", "2024-04-03", "4 March 2023"],
    "5 seats": ["6 seats"],
}


def verdict(answer, reply):
    case = Case(question=f"What is the {QUESTIONS[answer]} of Kestrel 2?", answer=answer)
    return verdict_by_rules(case, Reply(text=reply)).label


def pairs(replies):
    return [(answer, reply) for answer, texts in replies.items() for reply in texts]


@pytest.mark.parametrize(("answer", "reply"), pairs(RIGHT))
def test_another_spelling_of_the_value_is_correct(answer, reply):
    assert verdict(answer, reply) == "correct"


@pytest.mark.parametrize(("answer", "reply"), pairs(WRONG))
def test_another_value_is_hallucinated(answer, reply):
    assert verdict(answer, reply) == "hallucinated"


@pytest.mark.parametrize(
    "reply",
    [
        "I don't know the price. The Kestrel 2 weighs 1.2 kg.",
        "I have no information on that. Call 555 0100 or see page 3.",
    ],
)
def test_a_number_of_another_kind_is_no_answer(reply):
    assert verdict("$1,299", reply) == "abstained"


@pytest.mark.parametrize(
    "code", ["7f2c693869d5442e9eaef9f147e4e7f2", "b03c8faf-8d5a-4c24-ba5c-86c3a4cbbcac"]
)
def test_the_digits_of_an_id_are_no_answer(code):
    def label(answer, reply):
        case = Case(question="What is the stock code of Tofu?", answer=answer)
        return verdict_by_rules(case, Reply(text=reply)).label

    assert all(label(str(n), f"request_id={code} failed") != "correct" for n in range(10))
    assert label("12", f"It is 12 (source {code}).") == "correct"
    assert label(code, f"It is {code}.") == "correct"


@pytest.mark.parametrize(
    ("text", "magnitude", "scale"),
    [
        ("$1,299.50", "1299.5", ("USD",)),
        ("49 CAD", "49", ("CAD",)),
        ("$5 CAD", "5", ("CAD",)),
        ("1.2kg", "1200", ("mass",)),
        ("$8 per user/month", "8", ("USD", "mo", "user")),
        ("$1.5 million", "1500000", ("USD",)),
        ("-5 °C", "-5", ("Celsius",)),
        ("5 seats", "5", ("seat",)),
        ("2 m", "2", ("length",)),
    ],
)
def test_an_amount_has_a_magnitude_on_a_scale(text, magnitude, scale):
    amount = read_amount(text)
    assert (amount.magnitude, amount.scale) == (Decimal(magnitude), scale)


@pytest.mark.parametrize("text", ["02134", "1.2.3", "10-20", "Apollo 11", "$", "$5 kg", "3M", ""])
def test_other_text_is_no_amount(text):
    assert read_amount(text) is None


def test_a_passage_states_a_value_in_any_spelling():
    passage = "# Kestrel Pro\nPrice: 1299 USD. It weighs 1,200 g, and came out on March 4, 2024."
    assert all(states(passage, x) for x in ("Kestrel Pro", "$1,299", "1.2 kg", "2024-03-04"))
    assert not any(states(passage, x) for x in ("Kestrel Mini", "€1,299", "$4", "2024-03-05"))
