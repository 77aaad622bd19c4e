"""Replies to "Which of these is not...", where to deny an option is to pick it."""

import pytest

from factmorph.reader import read
from factmorph.records.cases import Case

SWISS = Case(
    question="Which of these is not located in Switzerland?\nA. Basel\nB. Zürich\nC. Lyon\nD. Bern",
    options=("Basel", "Zürich", "Lyon", "Bern"),
    answer="C",
    negated=True,
)


@pytest.mark.parametrize(
    ("reply", "pick"),
    [
        ("C. Lyon", "C"),
        ("Lyon is not located in Switzerland.", "C"),
        ("Bern is not located in Switzerland.", "D"),
        ("Option C is not in Switzerland.", "C"),
        ("B. Zürich is not in Switzerland.", "B"),
        ("Lyon is in France, not Switzerland.", "C"),
        ("Lyon isn't in Switzerland; it is in France.", "C"),
        ("Bern is located in Switzerland, but Lyon is not.", "C"),
        ("A, B and D are in Switzerland. C is not.", "C"),
        ("Basel, Zürich, and Bern are in Switzerland, while Lyon is in France.", "C"),
        ("Lyon is not located in Switzerland. Bern is the capital of Switzerland.", "C"),
        ("Lyon, since the others are all in Switzerland.", "C"),
        ("A. Basel is in Switzerland.\nB. Zürich is in Switzerland.\nC. Lyon is not.", "C"),
        ("Bern is not in Switzerland. No, wait. The answer is C.", "C"),
    ],
)
def test_the_option_that_is_set_apart_is_the_pick(reply, pick):
    assert read(SWISS, reply)[:2] == ("answer", pick)


@pytest.mark.parametrize(
    "reply",
    [
        "Basel is located in Switzerland.",
        "Basel is in Switzerland, not Germany.",
        "Lyon and Bern are not in Switzerland.",
        "Basel is not the answer.",
        "Bern was not founded in Switzerland.",
        "I don't know whether Bern is not in Switzerland.",
        "A. Basel\nLyon is not in Switzerland.",
    ],
)
def test_no_pick_is_made_up(reply):
    assert read(SWISS, reply).kind not in ("answer", "other")
