"""Replies that were logged elsewhere, judged and gated with no model."""

import csv
import json

import pytest

import factmorph
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.gating.non_answers import require_met_at_worst
from factmorph.records.gates import EstimateCheck
from factmorph.runs.soundness import non_answers_in
from factmorph.settings.asking import Prompting
from factmorph.stats import rate
from factmorph.suites import write_suite
from tests.runs.quiz import quiz
from tests.support import factmorph as command

LOGGED = {"reply": "response"}
BRIDGES = 100
NO_ANSWERS = ["", "nan", "N/A", "{}", "Error: 500 Internal Server Error"]


def bridge(number):
    return f"the Var{'bdfgklmnps'[number // 10]}o{'bdfgklmnps'[number % 10]}by bridge"


def piers(number, first=1000):
    return f"There are {first + number} piers under {bridge(number)}."


def wrong(numbers):
    return {number: piers(number, 5000) for number in numbers}


@pytest.fixture
def log(tmp_path):
    """The run of a log whose replies are right, but for those given by number."""

    def run(name, replies=None, keyless=False):
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["user_input", "reference", "response", "retrieved_contexts"])
            for n in range(BRIDGES):
                key, reply = "" if keyless else 1000 + n, (replies or {}).get(n, piers(n))
                rows.writerow([f"How many piers has {bridge(n)}?", key, reply, [piers(n)]])
        return factmorph.run(file.name, column=LOGGED, keyless=keyless, output=tmp_path / name)

    return run


def test_a_log_is_judged_with_its_contexts(log):
    run = log("one", wrong([3]))
    failed = next(result for result in run.results() if result.verdict == "hallucinated")
    assert run.summary.accuracy == 0.99
    assert [context.text for context in failed.contexts] == [piers(3)]
    assert "Replay" not in factmorph.explain(run, failed.qid)
    assert not factmorph.gate(run, min_accuracy=1)


@pytest.mark.parametrize(
    ("now", "allowed", "status"),
    [
        (range(5), 0, "passed"),
        (range(3, 8), 0, "passed"),
        (range(6), 0, "inconclusive"),
        (range(6), 1, "passed"),
        (range(30), 0, "failed"),
    ],
)
def test_two_logs_are_paired(log, now, allowed, status):
    before, after = log("before", wrong(range(5))), log("after", wrong(now))
    assert factmorph.gate(after, baseline=before, allow_breaks=allowed).status == status


@pytest.mark.parametrize("nothing", NO_ANSWERS)
def test_no_answer_does_not_help_a_limit(log, nothing):
    run = log("after", wrong(range(4)) | {4: nothing})
    outcome = factmorph.gate(run, max_hallucination_rate=0.045)
    assert outcome.status == "failed"
    assert "Counted as wrong: 1 logged reply" in outcome.warnings[0]


@pytest.mark.parametrize("keyless", [False, True])
def test_no_answer_does_not_help_the_rate_of_unsupported_claims(log, keyless):
    run = log("after", wrong(range(4)) | {4: ""}, keyless)
    assert factmorph.gate(run, max_unsupported_rate=0.05)
    assert factmorph.gate(run, max_unsupported_rate=0.045).status == "failed"


def test_no_answer_does_not_help_a_stored_estimate(log):
    run = log("after", {4: ""}, keyless=True)
    flagged = rate((str(number), number < 4) for number in range(BRIDGES - 1))
    check = EstimateCheck(metric="flagged_rate", limit=0.05, figure=flagged, met=True)
    require_met_at_worst(run, [check])
    with pytest.raises(BrokenRun, match="met only by leaving out 1 logged reply"):
        require_met_at_worst(run, [check.model_copy(update={"limit": 0.045})])


def test_no_answer_hides_no_loss(log):
    silent = log("after", dict.fromkeys(range(30), ""))
    assert factmorph.gate(silent, baseline=(before := log("before"))).status == "broken"
    assert factmorph.gate(silent, baseline=before, max_unscored=0.5).status == "failed"
    assert factmorph.gate(log("one", {7: ""}), baseline=before).status == "inconclusive"


def test_no_answer_in_the_baseline_makes_up_for_no_loss(log, tmp_path):
    before, after = log("before", {0: "", 1: ""}), log("after", wrong([7]))
    file = factmorph.save_baseline(before, output=tmp_path / "baseline.json")
    assert {factmorph.gate(after, baseline=x).status for x in (before, file)} == {"inconclusive"}


def judged(tmp_path, rows, **options):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    options = {"column": LOGGED, "output": tmp_path / "run"} | options
    return factmorph.run(tmp_path / "log.jsonl", **options)


def test_every_reply_to_a_repeated_question_counts_in_one_family(tmp_path):
    replies = ["Oslo", "Oslo", {"role": "assistant", "content": "Lima"}, {"error": "timed out"}]
    rows = [{"question": "Where?", "answer": "Oslo", "response": reply} for reply in replies]
    run = judged(tmp_path, rows)
    verdicts = [result.verdict for result in run.results()]
    assert verdicts == ["correct", "correct", "hallucinated", "unreadable"]
    assert run.summary.families == 1


def test_a_mark_for_nothing_is_a_reply_only_where_it_could_be_meant(tmp_path):
    rows = [
        {"question": "What ends a C string?", "answer": "null", "response": "NULL"},
        {"question": "What does Zed cost?", "answer": "Zed is not sold.", "response": "None"}
        | {"unanswerable": True},
    ]
    assert [x.verdict for x in judged(tmp_path, rows).results()] == ["correct", "unreadable"]


def test_a_generated_suite_with_replies_added(tmp_path):
    write_suite(tmp_path / "suite.jsonl", cases := quiz(3))
    lines = map(json.loads, (tmp_path / "suite.jsonl").read_text().splitlines())
    run = judged(tmp_path, [x | {"response": x["answer"], "contexts": ["A page."]} for x in lines])
    assert list(run.cases()) == list(cases)
    assert run.summary.accuracy == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": str.upper}, "no model is asked"),
        ({"diagnose": True}, "--diagnose needs a model"),
        ({"prompting": Prompting(repeats=2)}, "--repeats needs a model"),
        ({"detectors": ["ngram"]}, "cannot be asked"),
        ({"column": {"reply": "note"}}, "Every reply .* is empty"),
        ({"column": {"reply": "output"}}, "no column 'output'.*'response'"),
        ({"column": {"reply": "answer"}}, "no answer column"),
    ],
)
def test_refusals(tmp_path, options, message):
    row = {"question": "Where?", "answer": "Oslo", "response": "Oslo", "note": ""}
    with pytest.raises(InvalidInput, match=message):
        judged(tmp_path, [row], **options)


def test_the_columns_of_a_project(tmp_path):
    (tmp_path / "fragen.csv").write_text("Frage;Soll;Ist\nWo?;Oslo;Lima\n")
    (tmp_path / "app.py").write_text("def answer(prompt):\n    return 'Oslo'\n")
    (tmp_path / "pyproject.toml").write_text(
        '[tool.factmorph]\nsuite = "fragen.csv"\nmin-accuracy = 1\n'
        'column = { question = "Frage", answer = "Soll", reply = "Ist" }\n'
    )
    logged = command("test", cwd=tmp_path)
    assert (logged.returncode, "log:fragen.csv:Ist" in logged.stdout) == (1, True)
    assert command("test", "--model", "python:app:answer", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("reply", "is_an_outage"),
    [
        ("There are {own} piers.", False),
        ("Our records list {own} supporting columns.", False),
        ("We are busy, please come back in {other} seconds.", True),
        ("There are 1000 piers.", True),
    ],
)
def test_keyless_replies_that_differ_only_in_their_digits(log, reply, is_an_outage):
    replies = {n: reply.format(own=1000 + n, other=n) for n in range(BRIDGES)}
    found = non_answers_in(log("keyless", replies, keyless=True), 0.02)
    assert bool(found and found.is_outage) == is_an_outage
