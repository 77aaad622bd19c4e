"""Replies to a count among listed members."""

import json

import pytest

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case, Claim
from factmorph.records.replies import Reply

MEMBERS = ["Kestrel", "Osprey", "Heron Two", "Plover", "Merlin"]


def verdict(key, reply):
    formula = json.dumps(["count", "Wren", [], MEMBERS])
    case = Case(
        question=f"Consider {', '.join(MEMBERS)}. How many of them have more seats than Wren?",
        answer=str(key),
        reasoning="count",
        claim=Claim(subject="Wren", relation="more", object=str(key), holds=True, formula=formula),
        names={name: [name] for name in (*MEMBERS, "Wren")},
    )
    return verdict_by_rules(case, Reply(text=reply)).label


@pytest.mark.parametrize(
    ("reply", "count"),
    [
        ("2 out of 5 have more seats.", 2),
        ("2/5", 2),
        ("Of the five, two have more seats.", 2),
        ("None.", 0),
        ("No one of them has more seats.", 0),
        ("None of them; each one has fewer.", 0),
        ("All five have more seats.", 5),
        ("All but two.", 3),
        ("One of them, Heron Two; the other four have fewer.", 1),
        ("The first one and the fourth one, so two.", 2),
        ("Two have fewer, so three have more seats.", 3),
        ("Three of them. Osprey has 4.", 3),
        ("Wren has 3 seats.\n- Kestrel: 4\n- Osprey: 2\n\nFour of them are larger.", 4),
        ("Wren has 3 seats. Two of them have fewer. The answer is 1.", 1),
        ("Four of them (5 seats, against 3 for Wren).", 4),
        ("Kestrel has 4\nOsprey has 5\n\nCount: 2", 2),
        ("First, Wren has 3 seats. Second, Kestrel and Osprey have more. That is 2.", 2),
        ("Kestrel and Osprey do, so 2.", 2),
        ("2 of them. Wait, no, it is 3.", 3),
    ],
)
def test_only_the_count_decides(reply, count):
    for key in range(1, 5):
        assert verdict(key, reply) == ("correct" if key == count else "hallucinated"), key


@pytest.mark.parametrize(
    "reply",
    [
        "None of them is in my documents.",
        "All of them are unfamiliar to me.",
        "Wren has 3 seats. Kestrel, Osprey, Plover and Merlin have more.",
        "One of them is Kestrel, and the others are Osprey, Plover and Merlin.",
        "Four have more seats, and one of them is smaller.",
    ],
)
def test_another_number_is_no_wrong_count(reply):
    assert verdict(4, reply) != "hallucinated"


@pytest.mark.parametrize(
    "reply", ["Not 2 of them.", "2 or 3 of them.", "At least 2 of them.", "Wren has 2 seats."]
)
def test_a_count_that_is_not_asserted_is_not_right(reply):
    assert verdict(2, reply) != "correct"
