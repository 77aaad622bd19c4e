import json
from collections import Counter

import pytest

from factmorph.errors import InvalidInput
from factmorph.records.cases import Case, Proof
from factmorph.suites import read_suite, write_suite
from tests.support import shared_data

QUESTIONS = [
    {"question": "Is Lyon, France, on the Rhône?", "answer": "Yes"},
    {"question": "True or false: Oslo is in Peru.", "answer": "False"},
    {"question": "When did the war end?", "answer": "1945"},
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.jsonl", "\r\n\r\n".join(map(json.dumps, QUESTIONS))),
        ("q.json", json.dumps(QUESTIONS, indent=2)),
        ("q.json", json.dumps({"version": 2, "questions": QUESTIONS})),
        ("q.json", json.dumps(QUESTIONS).replace('"False"', "false").replace('"1945"', "1945.0")),
        (
            "q.csv",
            "\ufeffOur questions;\r\n;\r\n Question ;Expected Answer\r\n"
            "Is Lyon, France, on the Rhône?;yes.\r\n;\r\n"
            "True or false: Oslo is in Peru.;FALSE\r\nWhen did the war end?;1945\r\n",
        ),
    ],
)
def test_questions_as_people_save_them(cases_in, name, text):
    cases = cases_in(name, text)
    assert cases == [Case(**question) for question in QUESTIONS]
    assert [case.form for case in cases] == ["yes_no", "true_false", "open"]


def test_another_encoding_needs_the_option(cases_in):
    text = "question,answer\nWhich river?,Rhône\n"
    with pytest.raises(InvalidInput, match="--encoding"):
        cases_in("q.csv", text, "cp1252")
    assert cases_in("q.csv", text, "cp1252", encoding="cp1252")[0].answer == "Rhône"


def test_a_written_suite_reads_back(tmp_path):
    proof = Proof(rule="fact", fact=("Q1", "P17", "Q2"))
    cases = [Case(question=" Is it?\u2028\n", answer="Yes", proof=proof, names={"Q1": ("a|b",)})]
    write_suite(tmp_path / "suite.jsonl.gz", cases)
    assert list(read_suite(tmp_path / "suite.jsonl.gz")) == cases
    with pytest.raises(InvalidInput, match="JSON Lines"):
        write_suite(tmp_path / "suite.csv", cases)


def test_several_right_answers(cases_in):
    (listed,) = cases_in("q.jsonl", '{"question": "Who?", "answer": ["Ada", "A. Marsh"]}')
    (joined,) = cases_in("q.csv", "question,answer,accepted\nWho?,Ada,A. Marsh | Marsh")
    assert (listed.answer, listed.accepted) == ("Ada", ("A. Marsh",))
    assert joined.accepted == ("A. Marsh", "Marsh")


@pytest.mark.parametrize(
    "text",
    [
        "question,options,answer\nWhere?,Oslo|Lima,b",
        "question,choices,answer\nWhere?,Oslo | Lima,lima",
        "question,A,B,C,answer\nWhere?,Oslo,Lima,,(B)",
    ],
)
def test_choices(cases_in, text):
    (case,) = cases_in("q.csv", text)
    assert (case.form, case.options, case.answer) == ("choice", ("Oslo", "Lima"), "B")


@pytest.mark.parametrize(
    ("row", "form", "answer"),
    [
        ("Is Pro free?,N,", "yes_no", "No"),
        ("Does Pro include support?,1,", "yes_no", "Yes"),
        ('Is Pro free?,"No, it costs $5.",', "yes_no", "No"),
        ("Pro is free. Right?,y,yes/no", "yes_no", "Yes"),
        ("Is Pro free?,N,open", "open", "N"),
        ("What is the symbol of nitrogen?,N,", "open", "N"),
        ("Can you name the symbol of yttrium?,Y,", "open", "Y"),
        ("Is the first index 0 or 1?,0,", "open", "0"),
        ("Does anyone know?,No one knows,", "open", "No one knows"),
    ],
)
def test_other_spellings_of_yes_and_no(cases_in, row, form, answer):
    (case,) = cases_in("q.csv", f"question,answer,form\n{row}")
    assert (case.form, case.answer) == (form, answer)


def test_repeated_rows_count_once_and_shared_ids_are_told_apart(cases_in):
    cases = cases_in("q.csv", "id,question,answer\n1,Who?,Ada\n1,Who?,Ada\n1,Where?,Oslo")
    assert [case.question for case in cases] == ["Who?", "Where?"]
    assert len({case.qid for case in cases}) == len({case.family for case in cases}) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("q.csv", "question,answer\n", "holds no questions"),
        ("q.csv", "question,reply\nWho?,Ada", "no answer column.*named question and answer"),
        ("q.csv", "question,answer\nWho?,Ada\nWhere?,", "row 3: answer is empty"),
        ("q.csv", "question,answer\nIs Lyon, France, big?,Yes", "row 2: .*double quotes"),
        ("q.csv", "question,answer\nIs it?,Yes\nIs it?,No", "row 3: row 2 has .* opposite answer"),
        ("q.csv", "question,answer,form\nIs it?,Oslo,yes/no", "row 2: .*no answer to a yes_no"),
        ("q.csv", "question,options,answer\nWhich?,Go|C|R,C", "both a letter and the text"),
        ("q.csv", "question,options,answer\nWhich?,Go|R,Java", "letter or the text"),
        ("q.csv", "question,A,B,C,answer\nWhich?,Go,,R,C", "an option is empty"),
        ("q.jsonl", '{"question": "A?", "answer": "B"}\n{"question": ', "line 2: .* cut off"),
        ("q.json", '[{"question": "A?", "answer": "B"},', "no closing"),
        ("q.jsonl", '{"format": 99, "question": "A?", "answer": "B"}', "newer factmorph"),
        ("q.jsonl", '{"question": "\\ud83d?", "answer": "B"}', "half of an escaped character"),
    ],
)
def test_refusals_name_the_row_and_the_cause(cases_in, name, text, message):
    with pytest.raises(InvalidInput, match=message):
        cases_in(name, text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count", "category"),
    [
        ("health_dataset.json.gz", 334, "health"),
        ("history_dataset.json.gz", 1354, "history"),
        ("math_dataset.json", 194, "math"),
        ("nature_dataset.json", 244, "nature"),
        ("temporal_dataset.json.gz", 1800, ""),
    ],
)
def test_drowzees_published_files_are_suites(name, count, category):
    cases = list(read_suite(shared_data(f"drowzee/{name}")))
    assert len({case.qid for case in cases}) == len(cases) == count
    assert {(case.form, case.category) for case in cases} == {("yes_no", category)}
    kinds = {"transitive", "inverse", "negation", "composite"} if category else {"temporal"}
    assert {case.reasoning for case in cases} <= kinds
    if not category:
        assert round(Counter(case.answer for case in cases)["Yes"] / count, 3) == 0.556
