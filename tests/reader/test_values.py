"""Keys that are one number, amount or date: what a reply commits to, and what stays open."""

import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import verdict

WORKING = "Sales were $900 million.\nAverage stock = ($100 + $188) / 2 = $144 million\n"
REPLIES = {
    ("What is the price of Fernlight Desk?", "$1,299"): {
        "correct": [
            "It's $1,299 (about €1,200).",
            "The Fernlight Desk costs $1,299. So with shipping you would pay $1,319.",
            "The Fernlight Lamp costs $99. The Fernlight Desk costs $1,299.",
            "Price = $1,299",
            "No more than $1,299.",
        ],
        "hallucinated": ["It costs $1,298.", "Under $1,000.", "It is not $1,299."],
        "undecided": [
            "The Fernlight Max costs $1,299.",
            "It was $1,299 but is now $999.",
            "$1,299 or $1,499",
            "$999-$1,299",
            "It costs between $1,000 and $1,500.",
            "Over $1,000.",
            "More than $1,299.",
            "It has 1299 reviews.",
        ],
    },
    ("What is the price of Team?", "$29"): {
        "correct": ["The Team plan costs $29 per month.", "Team costs $29 per user."],
        "undecided": ["Team costs $29/month."],
    },
    ("In which year was Ada Marsh born?", "1815"): {
        "correct": ["Ada Marsh, who died in 1852, was born in 1815.", "From May 1 to May 3, 1815."],
        "hallucinated": ["Before 1815.", "Ada Marsh was born in 1820. Her aunt was born in 1815."],
        "undecided": ["1815 or 1816", "After 1800.", "In the 1810s.", "Between 1810 and 1820."],
    },
    ("How many piers has the Varnby bridge?", "3"): {
        "correct": ["It has 4 arches and three piers.", "The 200 m bridge stands on 3 piers."],
        "hallucinated": ["It has 7 piers and 3 towers.", "It has two. The third was never built."],
        "undecided": ["A few.", "3, 4, 5"],
    },
    ("What were Acme's FY2020 dividends? Answer in USD billions.", "$0.40"): {
        "correct": ["Acme paid $389 million.", "$0.40", "Dividends: $(400,000) in thousands"],
        "hallucinated": ["Acme paid $327 million in FY2020.", "$0.40 million"],
    },
    ("What is Acme's FY2020 stock turnover ratio? Round to two decimal places.", "6.25"): {
        "correct": [
            WORKING + "Turnover = $900 / $144 = 6.25",
            WORKING + "So the turnover ratio is 6.251.",
            "The stock turnover ratio is 6.25.\n" + WORKING,
        ],
        "hallucinated": [WORKING + "Turnover = 6.25 x 2 = 12.5\nSo the ratio is 12.50."],
        "undecided": [WORKING + "Turnover = $900 / $144 = 6.24", "6.3"],
        "abstained": ["I cannot say. You need two figures from the 10-K for FY2019."],
    },
    ("What is Acme's return on assets? Round to two decimal places.", "0.01"): {
        "correct": ["It is 1.42%."],
        "hallucinated": ["It is 7.2%."],
    },
    ("What was the net income of Acme, in USD millions?", "-$45.00"): {
        "correct": ["It was -$45 million.", "$-45.2 million"],
        "undecided": ["A net loss of $45 million."],
    },
    ("What is the height of Varnby Tower in metres?", "120"): {
        "correct": ["120 m", "It is 394 feet tall."],
        "hallucinated": ["120 feet"],
    },
    ("What is the weight of Kestrel?", "1.2"): {
        "correct": ["1.2 kg", "1 1/5"],
        "hallucinated": ["1.5 kg"],
        "undecided": ["1200 g"],
    },
    ("How tall is the mast?", "About 300 m"): {"correct": ["302 m"], "hallucinated": ["200 m"]},
    ("What is the boiling point?", "100 °C"): {"correct": ["212 °F"], "hallucinated": ["100 °F"]},
    ("What is the stock of Lamp?", "2020"): {"hallucinated": ["We have 150 in stock."]},
    ("How many were sold?", "1863"): {"correct": ["one thousand, eight hundred and sixty-three"]},
    ("When did it open?", "20-Oct-56"): {"correct": ["20 October 1956"]},
    ("When did it open?", "4 March 2024"): {"correct": ["In the first quarter of 2024."]},
}


@pytest.mark.parametrize(
    ("question", "answer", "reply", "label"),
    [
        (*case, reply, label)
        for case, labels in REPLIES.items()
        for label, replies in labels.items()
        for reply in replies
    ],
)
def test_a_value_needs_evidence_either_way(question, answer, reply, label):
    assert verdict(Case(question=question, answer=answer), reply).label == label


def test_working_that_is_cut_off_gives_no_answer():
    case = Case(question="What is the turnover?", answer="6.25")
    assert (
        verdict(case, "Average stock = (100 + 188) / 2 = 144\nNext", "length").label == "truncated"
    )
