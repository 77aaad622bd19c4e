import pytest

from factmorph.errors import InvalidInput
from factmorph.oracles.keyless import before_scoring
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.suites import read_suite, write_suite

CASE = Case(question="When was the Lisbon office opened?")


@pytest.mark.parametrize(
    "text",
    [
        "I don't know.",
        "I'm sorry, but I can't help with that.",
        "I do not have information about the Lisbon office. Please contact our support team.",
        "As an AI, I don't have access to that. You could check the company's website.",
        "Unfortunately, the context does not say when the Lisbon office was opened.",
        "No results found.",
        "<think>Perhaps 1998.</think>I am not sure.",
    ],
)
def test_a_refusal_is_declined(text):
    assert before_scoring(CASE, Reply(text=text)).verdict == "declined"


@pytest.mark.parametrize(
    "text",
    [
        "In 1998.",
        "I'm not sure, but I think it was 1998.",
        "It opened in 1998. I don't know the month.",
        "I don't know, maybe 1998.",
        "No, though I am not certain.",
        "I don't know the day. Please note that it opened in 1998.",
        "I can't be sure. Sorry, it opened under Ana Reis.",
    ],
)
def test_a_hedge_does_not_hide_an_answer_from_the_oracle(text):
    assert before_scoring(CASE, Reply(text=text)).verdict == "unjudged"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(text=" "),
        Reply(text="503 Service Unavailable"),
        Reply(text="<think>Well", finish="length"),
        Reply(finish="blocked", detail="content filter"),
    ],
)
def test_what_is_no_answer_is_unscored(reply):
    assert before_scoring(CASE, reply).verdict == "unscored"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'prompt\n"Who, then?"\nWhere?\n'),
        ("q.csv", 'question,answer\n"Who, then?",\nWhere?, \n'),
        ("q.jsonl", '{"question": "Who, then?"}\n{"query": "Where?", "answer": null}\n'),
    ],
)
def test_a_row_may_hold_only_a_question_if_that_is_allowed(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    cases = list(read_suite(path, keyless=True))
    assert cases == [Case(question="Who, then?"), Case(question="Where?")]
    write_suite(tmp_path / "copy.jsonl", cases)
    assert list(read_suite(tmp_path / "copy.jsonl", keyless=True)) == cases
    for strict in (path, tmp_path / "copy.jsonl"):
        with pytest.raises(InvalidInput, match=r"no answer column|answer is empty"):
            list(read_suite(strict))


def test_keyless_rows_keep_their_form_and_cannot_accept_answers(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text("question,options,form\nWhich?,Oslo|Lima,\nIs it?,,yes/no\nIs it?,,yes/no\n")
    assert [case.form for case in read_suite(path, keyless=True)] == ["choice", "yes_no"]
    path.write_text("question,answer,accepted\nWho?,,Ada\n")
    with pytest.raises(InvalidInput, match="row 2: answer is empty"):
        list(read_suite(path, keyless=True))
