"""Which column is the key, and what its cells mean."""

import datetime

import openpyxl
import pytest

from factmorph.errors import InvalidInput
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.suites import read_suite, write_suite

GERMAN = {"question": "Frage", "answer": "Antwort"}


def test_a_refusal_lists_the_columns_and_naming_them_mends_it(cases_in):
    text = "Unsere Fragen\nFrage;Antwort\nWer?;Ada"
    with pytest.raises(InvalidInput, match=r"are 'Frage', 'Antwort'. Add --column question=NAME"):
        cases_in("q.csv", text)
    assert cases_in("q.csv", text, column=GERMAN) == [Case(question="Wer?", answer="Ada")]
    with pytest.raises(InvalidInput, match=r"no column 'Art'.*'Frage', 'Antwort'"):
        cases_in("q.csv", text, column=GERMAN | {"category": "Art"})


def test_a_column_may_be_a_part_of_a_value(cases_in):
    row = {"q": {"text": "Who?"}, "Answer": {"Value": "Ada", "Aliases": ["AM"]}}
    named = ["question=q.text", "answer=Answer.Value", "accepted=Answer.Aliases"]
    (case,) = cases_in("q.jsonl", [row], column=named)
    assert (case.question, case.right_answers) == ("Who?", ("Ada", "AM"))


def test_an_empty_name_leaves_a_column_out(cases_in):
    text = "question,answer,history\nWho?,Ada,edited in May"
    with pytest.raises(InvalidInput, match="--column history= "):
        cases_in("q.csv", text)
    assert cases_in("q.csv", text, column="history=") == [Case(question="Who?", answer="Ada")]


def test_a_projects_names_do_not_reach_a_generated_suite(cases_in, tmp_path):
    cases = [Case(question="Who?", answer="TBD")]
    write_suite(tmp_path / "made.jsonl", cases)
    assert cases_in("q.jsonl", (tmp_path / "made.jsonl").read_text(), column=GERMAN) == cases


@pytest.mark.parametrize("other", ["ground_truth", "Expected result", "reference", "label"])
def test_two_columns_that_could_be_the_key(cases_in, other):
    text = f"question,answer,{other}\nWho?,Bob,Ada\nWhere?,Oslo,Oslo"
    with pytest.raises(InvalidInput, match=f"both 'answer' and '{other}' could be the answer"):
        cases_in("q.csv", text)
    for named in ({"answer": other}, {"reply": "answer"})[: 1 + (other != "label")]:
        assert cases_in("q.csv", text, column=named)[0].answer == "Ada"


@pytest.mark.parametrize(
    "text",
    [
        "question,answer,reference\nWho?,Ada,https://example.org/ada",
        "question,answer,ground_truth\nWho?,,Ada",
        "question,answer,gold\nWho?,Ada,ada",
        "question,answer,correct\nWho?,Ada,TRUE",
        "question,answer,label\nWho?,Ada,yes\nIs it?,Yes,no",
        "question,answer,label\nWho?,Ada,staff\nWho else?,Bob,staff",
    ],
)
def test_a_column_that_cannot_be_another_key_is_no_rival(cases_in, text):
    assert cases_in("q.csv", text)[0].answer == "Ada"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,answer,ground_truth\nWho?,Bob,", "both 'answer' and 'ground_truth'"),
        ("question,answer,correct\nIs it?,Yes,FALSE", "both 'answer' and 'correct'"),
        ("question,answer,contexts\nWho?,Bob,['x']", "'answer' holds a model's replies"),
    ],
)
def test_what_may_be_a_reply_is_never_the_key(cases_in, text, message):
    with pytest.raises(InvalidInput, match=message):
        cases_in("q.csv", text)


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        (["31.01.2024"], "January 31, 2024", "30 January 2024"),
        (["03.04.2024", "31.01.2024"], "3 April 2024", "March 4, 2024"),
        (["03/04/2024", "01/31/2024"], "March 4, 2024", "3 April 2024"),
        (["2024-01-31T00:00:00.000Z"], "31 January 2024", "30 January 2024"),
        (["1.299,50 €"], "€1,299.50", "€1.30"),
        (["1.299 €", "2,50 €"], "1299 euros", "1.30 euros"),
        (["1,299 kg", "2,5 kg"], "1.299 kg", "1299 kg"),
        (["1,299", "1,2"], "1299", "1.3"),
        (["1.5E+06"], "1.5 million", "15 million"),
        (["['Ada' 'Bob']"], "Bob", "Cy"),
        (["contains-any: Ada, Bob"], "Bob", "Cy"),
        (['["TBD"]'], "TBD", "Cy"),
    ],
)
def test_keys_are_read_as_a_tables_cells(cases_in, keys, right, wrong):
    rows = (f"What is it in case {at}?\t{key}" for at, key in enumerate(keys))
    case = cases_in("q.tsv", "\n".join(["question\tanswer", *rows]))[0]
    verdicts = [verdict_by_rules(case, Reply(text=reply)).label for reply in (right, wrong)]
    assert verdicts == ["correct", "hallucinated"]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("03/04/2024", "day or the month first.*--date-order"),
        ("1.299 €", "could be 1299 or"),
        ("45322", "a date's serial number"),
        ("llm-rubric: names the day", "assertion llm-rubric"),
        ("TBD", "stands for a missing one"),
        ("#REF!", "stands for a missing one"),
        ("['Ada' 'Bob' ...]", "cut short"),
    ],
)
def test_keys_that_cannot_be_trusted(cases_in, key, message):
    with pytest.raises(InvalidInput, match=f"row 2: .*{message}"):
        cases_in("q.csv", f"question,answer\nWhen did it open?,{key}")


def test_the_order_of_a_date_can_be_given(cases_in):
    (case,) = cases_in("q.csv", "question,answer\nWhen?,03/04/2024", date_order="dmy")
    assert case.answer == "3 April 2024"


def test_a_workbooks_keys(tmp_path):
    book = openpyxl.Workbook()
    for row in (["question", "answer"], ["When?", datetime.date(2024, 4, 3)], ["Sum?", 1.299]):
        book.active.append(row)
    book.active.append(["Price?", 1.299])
    book.active["B4"].number_format = '0.000 "€"'
    book.save(tmp_path / "q.xlsx")
    keys = [case.answer for case in read_suite(tmp_path / "q.xlsx")]
    assert keys == ["2024-04-03", "1.299", "1.2990 €"]


@pytest.mark.parametrize(
    ("keys", "letters"), [("0,2", "AC"), ("3,2", "CB"), ("20,2", "AB"), ("A,2", "AB")]
)
def test_the_other_keys_show_what_a_number_names(cases_in, keys, letters):
    first, second = keys.split(",")
    text = f"question,options,answer\nOne?,20|30|40,{first}\nTwo?,1|2|3,{second}"
    assert "".join(case.answer for case in cases_in("q.csv", text)) == letters


def test_an_index_can_be_named(cases_in):
    row = {"question": "Sum?", "choices": ["1", "2", "3"], "answer": 2}
    assert cases_in("q.jsonl", [row], column="index=answer")[0].shown_answer == "C. 3"


@pytest.mark.parametrize(
    ("text", "qid"),
    [
        ("question,answer\nWhen?,03.04.2024\nThen?,31.01.2024", "1233344d4426b2e1"),
        ("question,answer\nWhen?,2024-01-31 00:00:00", "530f94340c7bd201"),
        ("question,answer\nWho? (A) Ada (B) Bob,B", "6321fc3980f3aa9e"),
        ("question,options,answer\nWhere?,Oslo|Lima,Lima", "5a44fa1f798d9ef9"),
        ("input,expected_output,context\nIs it?,N,x", "c62ae6cc8d335ac4"),
        ("question,answer,reference,team\nWho?,Ada,https://example.org,sales", "e83c0ae319419a4d"),
    ],
)
def test_cases_keep_the_ids_that_were_released(cases_in, text, qid):
    assert cases_in("q.csv", text)[0].qid == qid
