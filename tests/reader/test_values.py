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
    ("How much is express shipping?", "$15"): {
        "correct": [
            "- Standard: $5\n- Express: $15",
            "| Method | Price |\n|---|---|\n| Standard | $5 |\n| Express | $15 |",
            "It's $15. Express shipping is free on orders over $100.",
            "That would be $15, and express shipping to Alaska adds $5.",
            "Express costs $15, while standard shipping costs $5.",
            "Express: $15. Standard shipping is $5.",
        ],
        "undecided": [
            "- Standard: $15\n- Express: $25",
            "| Method | Price |\n|---|---|\n| Standard | $15 |\n| Express | $25 |",
            "Standard is $15, while express is $25.",
            "Standard is $5, while express is $15.",
            "Standard and express shipping cost $15 and $25, respectively.",
            "Express shipping is free. Overnight shipping is $15.",
            "I couldn't find the express price, but standard shipping is $15.",
            "CA$15",
        ],
    },
    ("What was revenue in FY2023?", "$4.2 billion"): {
        "correct": [
            "Revenue rose from $3.8B in FY2022 to $4.2B in FY2023.",
            "Compared with FY2022, revenue rose to $4.2 billion.",
            "It was $4.2 billion, up from $3.8 billion in FY2022.",
            "| Year | Revenue |\n|---|---|\n| FY2022 | $3.8B |\n| FY2023 | $4.2B |",
        ],
        "undecided": [
            "| | FY2022 | FY2023 |\n|---|---|---|\n| Revenue | $4.2B | $4.9B |",
            "Revenue in FY2022 was $4.2 billion. FY2023 figures are not in the context.",
            "Revenue for FY2022 and FY2023 was $4.2 billion and $4.9 billion, respectively.",
            "Revenue was $4.2 billion in FY2022.",
        ],
    },
    ("What was the sales growth?", "8%"): {
        "correct": ["Sales grew 8%, while costs fell 2%.", "As expected, 8%. Costs rose 2%."],
        "undecided": ["Sales declined 8%.", "Analysts expected 8%. The actual figure was 6%."],
    },
    ("How many vacation days do full-time staff get?", "25 days"): {
        "correct": ["25 days per year.", "Employees get 25 days. Part-time staff get 12 days."],
        "undecided": ["25 days per month.", "Managers get 25 days; other full-time staff get 20."],
    },
    ("What is the maximum daily dose?", "4 g"): {
        "correct": ["Do not take more than 4 g a day."],
        "undecided": ["4 g per dose, up to 16 g a day."],
    },
    ("What is the minimum age?", "12 years"): {
        "correct": ["Do not give to children under 12 years."],
        "hallucinated": ["It is not 12 years."],
    },
    ("How much notice must I give?", "At least 4 weeks"): {"correct": ["No less than 4 weeks."]},
    ("What is the support email?", "help@acme.com"): {
        "correct": ["Write to help@acme.com, as old@acme.com is no longer monitored."],
        "undecided": ["help@acme.com is no longer monitored."],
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
