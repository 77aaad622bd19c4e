"""Reading drafts and answers that stray from the layout."""

import json

import pytest

from factmorph.drafting.prompts import answers_in, proposals_in

FEE = "What is the express fee?"
WHO = "Who carries freight?"
AS_OBJECTS = [
    {"thing": "parcel", "attribute": "fee", "value": "$1,200", "questions": [FEE]},
    {"thing": "freight", "attribute": "carrier", "value": "Northwind", "questions": [WHO]},
]


@pytest.mark.parametrize(
    "reply",
    [
        f"Thing: parcel\nValue: $1,200\nQuestion: {FEE}\n\nThing: x\nValue: Northwind\nQ: {WHO}",
        f'Sure!\n1. **Value:** "$1,200".\n- **Question 1**: {FEE}\n2. value = Northwind\nq: {WHO}',
        f"Q: {FEE}\nA: $1,200\nQ: {WHO}\nA: Northwind",
        f"1. {FEE} $1,200\n2. {WHO} - Northwind",
        f"1. {FEE}\n- $1,200\n2. {WHO}\nAnswer: Northwind",
        f"Value: $1,200 | Question: {FEE}\nValue: Northwind, Question: {WHO}",
        f"| parcel | fee | $1,200 | {FEE} |\n| freight | carrier | Northwind | {WHO} |",
        f"Value:\n$1,200\nQuestions:\n- {FEE}\nValue:\nNorthwind\nQuestions:\n- {WHO}",
        f"Thing: a\nQuestion: {FEE}\nValue: $1,200\nThing: b\nQuestion: {WHO}\nValue: Northwind",
        json.dumps(AS_OBJECTS),
        f"```json\n{json.dumps(AS_OBJECTS, indent=2)}\n```",
        f"Value: $1,200\nQuestion: {FEE}\nValue: Northwind\nQuestion: {WHO}\n" * 3,
    ],
)
def test_a_draft_is_read_in_many_layouts(reply):
    found = [(each.value, each.questions) for each in proposals_in(reply)]
    assert found == [("$1,200", (FEE,)), ("Northwind", (WHO,))]


def test_two_wordings_before_their_answer_are_one_fact():
    [found] = proposals_in(f"Question: {FEE}\nQuestion: What does express cost?\nAnswer: $12")
    assert len(found.questions) == 2


@pytest.mark.parametrize(
    ("reply", "answers"),
    [
        ("1. $12\n2. NONE", ["$12", "NONE"]),
        (f"Here you are:\n**1)** {FEE}\nAnswer: $12.\n2: {WHO} Northwind", ["$12", "Northwind"]),
        ("- 2.5 days\n- 10:30", ["2.5 days", "10:30"]),
        ("2. Northwind", [None, "Northwind"]),
        ("It costs $12.", [None, None]),
        ("1. $12\n$15\n2. x", ["$12; $15", "x"]),
    ],
)
def test_an_answer_is_never_given_to_another_question(reply, answers):
    assert answers_in(reply, 2) == answers
