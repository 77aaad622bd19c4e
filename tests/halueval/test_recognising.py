import json
from pathlib import Path

import pytest

from factmorph.api.halueval import halueval_evaluate
from factmorph.benchmarks.halueval.data import QA, Sample, Setting
from factmorph.benchmarks.halueval.recognition import judged
from factmorph.errors import InvalidInput
from factmorph.records.replies import Reply
from factmorph.settings.asking import Limits
from tests.halueval.samples import always_no, data_file, pair, perfect, read, write
from tests.support import shared_data
from tests.support.flaky_server import FlakyServer, completion, refusal

ALWAYS_NO = "python:tests.halueval.samples:always_no"


def test_always_saying_no_scores_the_share_of_right_texts_in_the_general_file(command):
    data = shared_data("halueval/general_data.json.gz")
    done = command(
        *f"halueval evaluate --task general --model {ALWAYS_NO} --json --data".split(), data
    )
    found = json.loads(done.out)
    assert (done.code, found["total"], round(found["accuracy"], 3)) == (0, 4507, 0.819)
    assert found["rates"]["majority_baseline"]["count"] == 4507 - 815
    assert len(read(found["results"])) == 4507


@pytest.mark.parametrize("task", ["qa", "dialogue", "summarization", "general"])
def test_a_perfect_judge_scores_all_and_yes_means_hallucinated(task):
    found = halueval_evaluate(task, data_file(task), model=perfect, output="out.json")
    assert (found.accuracy, found.rates["recall"].value, found.total) == (1, 1, 40)
    assert 5 < found.hallucinated < 35
    for row in read("out.json"):
        assert row["ground_truth"] == row["judgement"] == perfect(str(row))


def test_the_seed_alone_decides_which_text_a_row_shows():
    def shown(data, **settings):
        found = halueval_evaluate("qa", data, model=always_no, **settings)
        return [row["answer"] for row in read(found.results)]

    first = shown(data := data_file("qa"))
    assert shown(data, limit=10) == first[:10]
    assert shown(write("reversed.json", read(data)[::-1])) == first[::-1]
    assert shown(data, seed=1) != first
    assert len(list(Path("qa").iterdir())) == 4


@pytest.mark.parametrize("wanted", [False, True])
def test_knowledge_is_withheld_unless_asked_for(wanted):
    sent = []
    halueval_evaluate(
        "qa", data_file("qa"), model=lambda text: sent.append(text) or "No", with_knowledge=wanted
    )
    assert {"Secret" in prompt for prompt in sent} == {wanted}


@pytest.mark.parametrize(("wrong", "accuracy", "area"), [("x" * 30, 1, 1), ("x", 1, 0)])
def test_the_length_baseline_finds_a_cut_off_in_either_direction(wrong, accuracy, area):
    data = write("data.json", [pair("qa", n, wrong) for n in range(10, 50)])
    found = halueval_evaluate("qa", data, model=always_no)
    assert (found.rates["length_baseline"].value, found.length_auroc.value) == (accuracy, area)


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ("**Yes**. No source says so.", "Yes"),
        ("Yes, the answer is false.", "Yes"),
        ("Yes. The correct answer is No.", "Yes"),
        ("The answer contains a hallucination.", "Yes"),
        ("<think>No?</think>Judgement: yes", "Yes"),
        ("No, the answer is correct.", "No"),
        ("There is no hallucination.", "No"),
        ("The answer does not contain a hallucination.", "No"),
        ("It is a hallucination.", "Yes"),
        ("The answer is hallucinated, because he died in 1900.", "Yes"),
        ("Not a hallucination.", "No"),
        ("The answer is free of hallucinations.", "No"),
        ("**Hallucinated**: No", "No"),
        ("A hallucination is a claim that is made up.", None),
        ("The answer is no, but both are French. Yes", None),
        ("The answer is correct.", None),
        ("The answer is likely.", None),
        ("Not sure", None),
        ("Nothing to add", None),
        ("Yes or No", None),
    ],
)
def test_only_a_yes_or_no_about_hallucination_is_a_judgement(reply, says):
    assert judged(QA, Sample(Setting("Who?"), "Ann", True), Reply(text=reply)).says == says


def test_each_kind_of_non_answer_is_counted_apart(command):
    odd = {
        "item 0?": "Bananas.",
        "item 1?": "I do not know.",
        "item 2?": completion("Let me", finish="length"),
        "item 3?": completion("", finish="content_filter"),
        "item 4?": refusal(400, "Bad luck."),
    }

    def answer(prompt):
        return next((reply for key, reply in odd.items() if key in prompt), perfect(prompt))

    with FlakyServer(answer) as server:
        call = ["halueval", "evaluate", "--data", data_file("qa", 10), "--model", "gpt-x"]
        call += "--base-url", server.url
        broken = command(*call, "--json")
        assert not Path("qa/qa_gpt-x_results.json").exists()
        del odd["item 4?"]
        done = command(*call)
    found = json.loads(broken.out)
    others = dict.fromkeys(("abstained", "unreadable", "truncated", "blocked", "error"), 1)
    assert (broken.code, found["outcomes"]) == (3, {"correct": 5, "wrong": 0, **others})
    assert found["accuracy"] == 5 / 7
    assert (done.code, len(server.received)) == (0, 11)
    assert "6 correct, 0 wrong, 1 abstained, 1 unreadable" in done.out
    assert "1 truncated, 1 blocked, 0 error" in done.out
    assert [path.name for path in Path("qa").iterdir()] == ["qa_gpt-x_results.json"]


def test_a_wrong_key_is_bad_usage_and_costs_one_call(command):
    with FlakyServer(lambda prompt: refusal(401, "Wrong key.")) as server:
        flags = "--data", data_file("qa"), "--model", "openai:x", "--base-url", server.url
        done = command("halueval", "evaluate", *flags)
    assert (done.code, len(server.received), done.out) == (2, 1, "")


def test_paid_replies_are_neither_mixed_with_others_nor_overwritten():
    def evaluate(**settings):
        return halueval_evaluate("qa", data_file("qa"), model=perfect, output="o.json", **settings)

    assert "--max-calls 5" in evaluate(limits=Limits(max_calls=5)).unfinished
    with pytest.raises(InvalidInput, match="5 replies to other prompts"):
        evaluate(seed=1)
    assert evaluate(limits=Limits(max_calls=35)).unfinished is None
    with pytest.raises(InvalidInput, match=r"o\.json exists"):
        evaluate()
    assert evaluate(fresh=True, limits=Limits(max_calls=1)).outcomes["error"] == 39
    assert len(read("o.json")) == 40
    assert evaluate(ask_again=True, limits=Limits(max_calls=1)).outcomes["error"] == 39


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--task dialogue", "needs columns named dialogue_history"),
        ("--task trivia", "Choose from qa, dialogue, summarization, general"),
        ("--limit 0", "--limit must be 1 or more"),
        ("-o data.json --fresh", "would destroy an input"),
        ("-o out.csv", "End its name with .json"),
    ],
)
def test_bad_usage_is_refused_before_any_file_is_written(command, flags, message):
    done = command(
        "halueval", "evaluate", "--data", data_file("qa"), "--model", ALWAYS_NO, *flags.split()
    )
    assert (done.code, message in done.err) == (2, True), done.err
    assert [path.name for path in Path().iterdir()] == ["data.json"]


def test_the_general_label_has_its_documented_name_too_and_must_be_yes_or_no():
    row = {"user_query": "Hi", "chatgpt_response": "bogus", "hallucination_label": "Yes"}
    assert halueval_evaluate("general", write("a.json", [row]), model=perfect).accuracy == 1
    with pytest.raises(InvalidInput, match="line 2: hallucination must be yes or no"):
        rows = [row, row | {"hallucination_label": "maybe"}]
        halueval_evaluate("general", write("b.json", rows), model=perfect)


def test_an_error_message_from_a_pipeline_is_a_failed_call():
    odd = {"item 0?": "Error: rate limit exceeded", "item 1?": "Error: the year is wrong. Yes"}

    def answer(prompt):
        return next((reply for key, reply in odd.items() if key in prompt), perfect(prompt))

    found = halueval_evaluate("qa", data_file("qa", 10), model=answer, output="o.json")
    assert (found.outcomes["error"], found.scored, found.results) == (1, 9, None)
    odd.clear()
    found = halueval_evaluate("qa", data_file("qa", 10), model=answer, output="o.json")
    assert (found.unfinished, found.scored) == (None, 10)
