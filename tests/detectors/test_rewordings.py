"""Which rewordings SAC³ asks."""

import pytest

from factmorph.detectors.rewordings import objection
from factmorph.generators.rewrites import lines_of

PRIME = "Is 2027 a prime number?"
MAYOR = "Was a US mayor from Alaska ever at Brown University?"
RIVER = "Which river runs through Orla?"
TYPED = "who wrote the third orla novel"


@pytest.mark.parametrize(
    ("question", "rewording"),
    [
        (PRIME, "Are 1 and 2,027 all that divides 2027?"),
        (PRIME, "Has 2027 no divisor but 1 and itself?"),
        (PRIME, "Is 2027 prime or composite?"),
        (MAYOR, "Has Brown University had an Alaskan who became a U.S. mayor?"),
        (MAYOR, "Did any United States mayor from Alaska study at Brown?"),
        (MAYOR, "Did any mayor in Alaska study at Brown University?"),
        ("Who led the World Health Organization in 1990?", "Who was head of the WHO in 1990?"),
        (RIVER, "Can you tell me the name of Orla's river?"),
        (RIVER, "Name the river that Orla lies on."),
        (RIVER, "Orla lies on which river?"),
        (TYPED, "Who is the author of Orla novel number 3?"),
        ("orla river length", "Length of the Orla"),
    ],
)
def test_other_words_for_the_same_question_are_kept(question, rewording):
    assert objection(question, rewording) == ""


@pytest.mark.parametrize(
    ("question", "rewording", "reason"),
    [
        (PRIME, "Is 2029 prime?", "names changed"),
        (PRIME, "Is this number prime?", "names changed"),
        (PRIME, "Isn't 2027 prime?", "polarity changed"),
        (PRIME, "Is 2027 not a prime?", "polarity changed"),
        (PRIME, "Why is 2027 prime?", "kind of question changed"),
        (MAYOR, "Was a US mayor from Alaska ever at Duke University?", "names changed"),
        ("Who governs North Dakota?", "Who runs South Dakota?", "names changed"),
        ("Who rules Austria?", "Who rules the Australian state?", "names changed"),
        (RIVER, "Does the Venn run through Orla?", "names changed"),
        (RIVER, "Does a river run through Orla?", "kind of question changed"),
        (RIVER, "Which river does not flow through Orla?", "polarity changed"),
        (RIVER, "The river of Orla is long.", "no rewording"),
        (RIVER, "Ten questions on the river of Orla:", "no rewording"),
        (RIVER, "Which river of Orla is", "no rewording"),
        (RIVER, "which river runs through orla ?", "unchanged"),
        (RIVER, "", "no rewording"),
        (TYPED, "Who wrote the fourth Orla novel?", "names changed"),
        (TYPED, "Who wants more?", "topic changed"),
    ],
)
def test_a_line_that_asks_something_else_is_dropped(question, rewording, reason):
    assert objection(question, rewording) == reason


def test_a_numbered_q_is_no_part_of_a_rewording():
    assert lines_of("Q1: One?\nQ10. Two?\nQ3 is which quarter?") == [
        "One?",
        "Two?",
        "Q3 is which quarter?",
    ]
