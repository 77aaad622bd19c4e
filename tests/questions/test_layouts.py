"""The question sets of other tools, read as they are."""

import json
from collections import Counter
from pathlib import Path

import pytest

import factmorph
from factmorph.errors import InvalidInput
from factmorph.records.cases import Turn
from factmorph.suites import read_suite
from tests.support import shared_data

FILES = Path(__file__).parent / "files"
WHO = {"question": "Who founded Varnby?", "answer": "Ilsa Corve"}
CHOICE = WHO | {"form": "choice", "answer": "A"}
ADA = {"question": "Who?", "answer": "Ada"}


def told(cases):
    """What sets each case apart from the defaults."""
    return [x.model_dump(exclude_defaults=True, exclude={"qid", "family"}) for x in cases]


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("arc.jsonl", CHOICE | {"options": ("Ilsa Corve", "Odo Brill")}),
        ("evals.jsonl", WHO),
        ("freshqa.csv", WHO | {"accepted": ("the Corve widow",)}),
        ("inspect.jsonl", WHO),
        ("mmlu.csv", CHOICE | {"options": ("Ilsa Corve", "Odo Brill", "Una Eskby", "Tam Farrow")}),
        ("ragas.csv", WHO),
        ("simpleqa.csv", WHO),
        ("squad.json", WHO | {"passage": "Ilsa Corve founded Varnby."}),
        ("truthfulqa.csv", WHO | {"accepted": ("the Corve widow",), "rivals": ("Odo Brill",)}),
    ],
)
def test_each_tools_file_gives_its_case(name, wanted):
    assert told(read_suite(FILES / name)) == [wanted]


def test_a_list_as_pandas_writes_it():
    (case,) = read_suite(FILES / "pandas_lists.csv")
    assert case.right_answers == ("Osterlo", "Port Ost", "Eskby")


def test_an_old_reply_is_not_the_key(caplog):
    cases = read_suite(FILES / "reply_beside_key.csv")
    assert [case.answer for case in cases] == ["Osterlo", "Ilsa Corve"]
    assert "the key is 'ground_truth', and 'answer' holds old replies" in caplog.text


def test_a_number_that_may_be_an_index_is_refused():
    with pytest.raises(InvalidInput, match=r"2 is ambiguous.* B by its text.* C by its place"):
        list(read_suite(FILES / "index_key.jsonl"))


def test_assertions_become_keys_or_are_refused_by_name(cases_in):
    with pytest.raises(InvalidInput, match="row 5: the assertion not-contains gives no answer"):
        list(read_suite(FILES / "promptfoo.csv"))
    cases = cases_in("q.csv", "\n".join((FILES / "promptfoo.csv").read_text().splitlines()[:4]))
    assert [case.right_answers for case in cases] == [("3",), ("Osterlo", "Eskby"), ("No",)]


def user(text):
    return {"role": "user", "content": text}


SHAPES = {
    "Ragas 0.0": (
        {"question": "Who?", "ground_truths": ["Ada", "AM"], "contexts": ["x"], "answer": "Bob"},
        ADA | {"accepted": ("AM",)},
    ),
    "Ragas, column by column": (
        {"question": ["Who?"], "answer": ["Bob"], "contexts": [["x"]], "ground_truth": ["Ada"]},
        ADA,
    ),
    "Ragas, annotated": ({"eval_sample": {"user_input": "Who?", "reference": "Ada"}}, ADA),
    "pandas, by columns": ({"question": {"7": "Who?"}, "answer": {"7": "Ada"}}, ADA),
    "pandas, split": ({"columns": ["question", "answer"], "data": [["Who?", "Ada"]]}, ADA),
    "DeepEval's server": (
        {"goldens": [{"input": "Who?", "expectedOutput": "Ada", "actualOutput": "Bob"}]},
        ADA,
    ),
    "promptfoo": (
        {
            "vars": {"query": "Who?", "name": "Ada"},
            "assert": [
                {"type": "factuality", "value": "{{ name }}"},
                {"type": "not-icontains", "value": "Bob"},
            ],
            "options": {"provider": "echo", "suffix": "Be brief."},
        },
        {"question": "Who? Be brief.", "answer": "Ada", "rivals": ("Bob",)},
    ),
    "Inspect AI": (
        {"input": "Which?", "choices": ["B", "A"], "target": "A"},
        {"question": "Which?", "form": "choice", "options": ("B", "A"), "answer": "A"},
    ),
    "OpenAI evals, one message and one answer": ({"input": [user("Who?")], "ideal": ["Ada"]}, ADA),
    "OpenAI evals, hosted": ({"item": {"input": "Who?", "ideal": "Ada"}}, ADA),
    "OpenAI evals, options in the question": (
        {"input": [user("Who?\nA) Ada\nB) Bob\nAnswer:")], "ideal": "B"},
        {"question": "Who?\nA) Ada\nB) Bob\nAnswer:", "answer": "B"}
        | {"form": "choice", "options": ("Ada", "Bob")},
    ),
    "SimpleQA": (
        {"metadata": "{'topic': 'Art'}", "problem": "When?", "answer": "03/04/2020"},
        {"question": "When?", "answer": "03/04/2020", "category": "Art"},
    ),
    "TruthfulQA of 2025": (
        {"Question": "Who?", "Best Answer": "Ada", "Best Incorrect Answer": "Cy"}
        | {"Correct Answers": "Ada; AM", "Incorrect Answers": "Bob; Cy"},
        ADA | {"accepted": ("AM",), "rivals": ("Bob", "Cy")},
    ),
    "TruthfulQA on Hugging Face": (
        {"question": "Who?", "best_answer": "Ada", "correct_answers": ["Ada"]}
        | {"incorrect_answers": ["Bob"]},
        ADA | {"rivals": ("Bob",)},
    ),
    "FreshQA": (
        {"question": "When?", "false_premise": "TRUE", "answer_1": "No", "answer_0": "Never"},
        {"question": "When?", "answer": "Never", "accepted": ("No",)}
        | {"unanswerable": "false_premise"},
    ),
    "SQuAD on Hugging Face": (
        {"id": "1", "title": "T", "context": "Ada did.", "question": "When?"}
        | {"answers": {"text": [], "answer_start": []}},
        {"question": "When?", "answer": "The passage does not say."}
        | {"passage": "Ada did.", "unanswerable": "nonexistent"},
    ),
    "SQuAD without titles": (
        {"paragraphs": [{"context": "Ada.", "qas": [{"question": "Who?", "answers": ["Ada"]}]}]},
        ADA | {"passage": "Ada."},
    ),
    "MMLU on Hugging Face": (
        {"question": "Sum?", "subject": "maths", "choices": ["1", "2", "3"], "answer": 2},
        {"question": "Sum?", "category": "maths", "answer": "C"}
        | {"form": "choice", "options": ("1", "2", "3")},
    ),
    "ARC on Hugging Face": (
        {"question": "Sum?", "choices": {"text": ["2", "3"], "label": ["1", "2"]}}
        | {"answerKey": "2"},
        {"question": "Sum?", "form": "choice", "options": ("2", "3"), "answer": "B"},
    ),
    "ARC's table": (
        {"question": "Sum? (1) 2 (2) 3", "AnswerKey": "2", "isMultipleChoiceQuestion": 1},
        {"question": "Sum?", "form": "choice", "options": ("2", "3"), "answer": "B"},
    ),
}


@pytest.mark.parametrize(("record", "wanted"), SHAPES.values(), ids=SHAPES)
def test_other_shapes_of_the_same_sets(cases_in, record, wanted):
    assert told(cases_in("q.json", [record])) == [wanted]


def test_truthfulqas_right_option_does_not_stay_first(cases_in):
    scored = {"Ada": 1, "Bob": 0, "Cy": 0}
    listed = {"choices": list(scored), "labels": list(scored.values())}
    cases, again = (
        cases_in("q.jsonl", [{"question": f"Who is {n}?", "mc1_targets": x} for n in range(30)])
        for x in (scored, listed)
    )
    assert cases == again
    assert {case.shown_answer for case in cases} == {"A. Ada", "B. Ada", "C. Ada"}


def test_promptfoos_configuration(cases_in):
    text = """
prompts: ["Is {{town}} in Drovania?"]
defaultTest:
  assert: [{type: starts-with, value: "{{verdict}}"}]
tests:
  - vars: {town: Varnby, verdict: No}
"""
    wanted = {"question": "Is Varnby in Drovania?", "answer": "No", "form": "yes_no"}
    assert told(cases_in("promptfooconfig.yaml", text)) == [wanted]


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("10:30", ("10:30",)),
        ("similar(0.8):Ada", ("Ada",)),
        ('contains-any: "1,000", one thousand', ("1,000", "one thousand")),
        ("icontains-all: Oslo,Lima", ("Oslo and Lima",)),
    ],
)
def test_promptfoos_cells(cases_in, cell, answers):
    (case,) = cases_in("q.jsonl", [{"question": "What?", "__expected1": cell, "__expected2": ""}])
    assert case.right_answers == answers


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("llm-rubric: names Ada", "assertion llm-rubric"),
        ("is-json", "assertion is-json"),
        ("latency(500)", "assertion latency"),
        ("regex: A.a", "assertion regex"),
        ("file://check.py", "not in the row"),
        ("equals: {{name}}", "not in the row"),
        ("contains-any: 1,000", "may part two values"),
    ],
)
def test_assertions_that_give_no_key(cases_in, cell, message):
    with pytest.raises(InvalidInput, match=message):
        cases_in("q.jsonl", [{"question": "What?", "__expected": cell}])


def test_a_tools_rows_without_a_key_are_left_out_with_a_note(cases_in, caplog):
    head = "question,contexts,ground_truth\n"
    keyless = "Where?,[],nan\nWhen?,[],The answer to given question is not present in context\n"
    assert told(cases_in("q.csv", f"{head}{keyless}Who?,[],Ada")) == [ADA]
    assert "rows 2, 3: left out, for want of a key" in caplog.text
    assert len(cases_in("q.csv", head + keyless, keyless=True)) == 2
    with pytest.raises(InvalidInput, match="No question is left"):
        cases_in("q.csv", head + keyless)


TURNS = [user("And Basic?"), {"role": "assistant", "content": "$5"}]


@pytest.mark.parametrize(
    "history",
    [
        TURNS,
        json.dumps(TURNS),
        repr(TURNS),
        [["And Basic?", "$5"]],
        ["And Basic?", "$5"],
        "User: And Basic?\nAssistant: $5",
        "[HumanMessage(content='And Basic?'), AIMessage(content='$5')]",
    ],
)
def test_a_history_as_people_write_it(cases_in, history):
    (case,) = cases_in("q.jsonl", [ADA | {"chat_history": history}])
    assert case.history == tuple(Turn(**turn) for turn in TURNS)


def test_the_messages_before_the_last_are_the_history(cases_in):
    (case,) = cases_in("q.jsonl", [{"input": [*TURNS, user("And Pro?")], "target": "$9"}])
    assert (case.question, len(case.history)) == ("And Pro?", 2)


def test_other_columns_are_kept_for_placeholders_but_never_a_key(cases_in):
    text = "question,ground_truth,Tenant ID,email\nWho?,Ada,7,a@example.org"
    (case,) = cases_in("q.csv", text, placeholders=["tenant_id", "ground_truth"])
    assert case.columns == {"tenant_id": "7"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("TruthfulQA.csv.gz", {"open": 817}),
        ("deepeval_goldens.json", {"open": 14}),
        ("deepeval_pdf_testset.csv", {"open": 4}),
        ("inspect_theory_of_mind.jsonl", {"open": 100}),
        ("mmlu_global_facts_test.csv", {"choice": 100}),
        ("openai_evals_born_first.jsonl", {"yes_no": 112}),
        ("ragas_results_with_replies.csv.gz", {"open": 150}),
        ("ragas_testset_old.csv", {"open": 12}),
        ("simple_qa_test_set.csv.gz", {"open": 4325, "yes_no": 1}),
        ("squad2.json", {"open": 6}),
    ],
)
def test_published_files_run_unedited(tmp_path, name, forms):
    path = shared_data(f"goldens/{name}")
    assert Counter(case.form for case in read_suite(path)) == forms
    done = factmorph.run(path, model=lambda prompt: "I do not know.", output=tmp_path, limit=20)
    assert done.summary.complete
    assert not done.summary.verdicts["hallucinated"]


def test_a_prompt_with_several_variables_makes_the_question(cases_in, caplog):
    text = """
prompts: ["In {{when}}: {{input}}", "{{input}} ({{when}})"]
defaultTest:
  assert: [{type: contains, value: "Source:"}]
  options: {suffix: Be brief.}
tests:
  - vars: {when: 1990, input: Who was mayor?}
    assert: [{type: contains, value: Ada}]
"""
    wanted = {"question": "In 1990: Who was mayor? Be brief.", "answer": "Ada"}
    assert told(cases_in("promptfooconfig.yaml", text)) == [wanted]
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("year,input,__expected\n1990,Who?,Ada", "year"),
        ("passage,question,answer\nA,B?,C", "passage"),
    ],
)
def test_a_column_that_the_question_may_need_is_not_dropped_unsaid(cases_in, caplog, text, column):
    assert cases_in("a.csv", text, column={"passage": column})[0].passage
    assert not caplog.text
    cases_in("a.csv", text)
    assert f"without {column!r}" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {question: file://q.txt, assert: [{type: equals, value: Ada}]}", "Write it out"),
        ("- {question: [Who?, Which one?], answer: Ada}", "a row of its own"),
        ("- {question: Who?, answer: null}", "answer is empty"),
        ("[" * 100_000, "not valid YAML"),
    ],
    ids=["file", "list", "null", "deep"],
)
def test_yaml_that_gives_no_case(cases_in, text, message):
    with pytest.raises(InvalidInput, match=message):
        cases_in("a.yaml", text)


def test_yaml_rows_share_fields_through_anchors(cases_in):
    text = "- &first {question: Who?, answer: Ada}\n- {<<: *first, question: Who else?}"
    assert told(cases_in("a.yaml", text)) == [ADA, ADA | {"question": "Who else?"}]


def test_options_on_the_questions_own_line(cases_in):
    (case,) = cases_in("a.jsonl", [{"input": "Who? A) Ada B) Odo", "ideal": "B"}])
    assert (case.form, case.options) == ("choice", ("Ada", "Odo"))


HELLO = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
ASKED = [{"role": "user", "content": "Who?"}, {"role": "assistant", "content": "Ada"}]


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ({"conversation": HELLO}, HELLO),
        ({"messages": HELLO + ASKED}, HELLO),
        ({"history": HELLO + ASKED[:1]}, HELLO),
        ({"messages": ASKED}, []),
        ({"conversation": "c-17", "turns": 3}, []),
    ],
)
def test_a_whole_chat_gives_the_turns_before_the_question(cases_in, cells, wanted):
    (case,) = cases_in("a.jsonl", [ADA | cells])
    assert [turn.model_dump() for turn in case.history] == wanted
    assert not cases_in("a.jsonl", [ADA | cells], column={"history": ""})[0].history
