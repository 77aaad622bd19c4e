"""One rule for every second model: a failure is never stored, and old replies are pointed out."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

import factmorph
from factmorph.harness.journal import ReplyJournal
from factmorph.records.replies import Reply
from tests.support.flaky_server import FlakyServer

TESTED, SECOND, THIRD = (f"python:{__name__}:{name}" for name in ("vague", "second", "third"))
FAILURES = [
    "Error: 503",
    "",
    "<html><h1>502 Bad Gateway</h1></html>",
    '{"statusCode": 429}',
    "no healthy upstream",
]
SAYS = ""
SEEN = []
ASKED = []


def vague(prompt):
    return "Yes" if "Yes or No" in prompt else "Darwin"


def second(prompt):
    ASKED.append(prompt)
    return SAYS


def third(prompt):
    return second(prompt)


def silent_on_the_last(prompt):
    return "" if "capital 5?" in prompt else "Darwin"


class Spy(factmorph.Detector):
    def score(self, answer):
        SEEN.append(answer.request.masking)
        return 0


@pytest.fixture
def says(monkeypatch):
    return lambda text: monkeypatch.setattr(sys.modules[__name__], "SAYS", text)


@pytest.fixture
def run(command):
    Path("suite.csv").write_text("question,answer\nWhich city is the capital?,Canberra\n")
    return lambda *flags: command("run", "suite.csv", "--model", TESTED, "-o", "run", *flags)


def verdicts():
    return dict(+Counter(factmorph.load_run("run").summary.verdicts))


def stored_replies():
    lines = (x for path in Path().rglob("follow-ups.jsonl") for x in path.read_text().splitlines())
    return {json.loads(line)["reply"]["text"] for line in lines}


@pytest.mark.parametrize("failure", [*FAILURES, "The hamster is asleep.", "A problem came up."])
def test_a_judges_error_text_is_a_failed_call_that_resuming_makes_again(run, says, failure):
    says(failure)
    assert run("--judge", SECOND).code == 3
    assert (verdicts(), stored_replies()) == ({"error": 1}, set())
    says("GIVES. Both name one town.")
    assert (run("--judge", SECOND).code, verdicts()) == (0, {"correct": 1})


def test_so_is_a_servers(run):
    with FlakyServer(lambda prompt: "Error: 503") as server:
        done = run("--judge", "openai:j", "--judge-base-url", server.url)
    assert (done.code, verdicts(), stored_replies()) == (3, {"error": 1}, set())


def test_an_error_text_that_is_already_stored_is_asked_for_again(run, says):
    says("CONTRADICTS")
    run("--judge", SECOND)
    journal = ReplyJournal(Path("run/follow-ups.jsonl"))
    for call in list(journal):
        journal.add(call.model_copy(update={"reply": Reply(text="Error: 503")}))
    journal.close()
    says("GIVES")
    assert (run("--judge", SECOND, "--reuse").code, verdicts()) == (0, {"correct": 1})


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize(
    ("role", "detector"), [("--checker", "sc2"), ("--helper", "prompt"), ("--verifier", "sac3_m")]
)
def test_a_detectors_second_model_fails_alike(run, command, says, role, detector, failure):
    flags = "--detectors", detector, role, SECOND
    says(failure)
    assert run(*flags).code == 3
    assert failure not in stored_replies()
    says("Yes")
    assert command("detect", "run", *flags).code == 0


@pytest.mark.parametrize("failure", FAILURES)
def test_so_do_the_models_that_keep_no_journal(says, failure):
    says(failure)
    with pytest.raises(factmorph.BrokenRun, match="The reply is"):
        factmorph.reword_question("Who?", model=SECOND)
    with pytest.raises(factmorph.BrokenRun, match="The reply is"):
        factmorph.sac3("Who?", "Ada", model=TESTED, verifier=SECOND, samples=1)


def test_an_answer_about_an_error_is_no_failure(says):
    says("Internal Server Error")
    found = factmorph.sac3("What does status code 500 mean?", "Bad", model=TESTED, verifier=SECOND)
    assert found.votes["sac3_m"][0].answer == "Internal Server Error"


@pytest.mark.parametrize("said", ["Error: 503", "Hard to tell.", "GIVES or CONTRADICTS"])
def test_a_judge_that_labels_nothing_gives_no_figures(run, command, says, said):
    run("--detectors", "ngram")
    says(said)
    done = command("evaluate", "run", "--judge", SECOND)
    assert (done.code, done.out, said in done.err) == (3, "", True)
    assert not Path("run/scores/evaluation_summary.json").exists()
    Path("corpus.txt").write_text("Canberra is the capital.")
    command("index", "corpus.txt", "-o", "index")
    flags = "--index", "index", "-o", "data.json", "--judge", SECOND
    assert command("tune", "bert-data", "run", *flags).code == 3


def label_by_run(**options):
    judging = factmorph.Judging(judge=SECOND)
    factmorph.run("suite.csv", model=TESTED, output="run", judging=judging, reuse=True, **options)
    return "correct" in verdicts()


def label_by_judge(**options):
    factmorph.judge("run", judging=factmorph.Judging(judge=SECOND), **options)
    return "correct" in verdicts()


def label_by_evaluate(**options):
    judge = factmorph.OtherModel(spec=SECOND)
    return factmorph.evaluate("run", judge=judge, **options)[0].right == 1


def label_by_bert_data(**options):
    Path("corpus.txt").write_text("Canberra is the capital.")
    factmorph.build_index("corpus.txt", output="index")
    options |= {"index": "index", "output": "data.json", "judge": SECOND}
    return factmorph.make_bert_data("run", **options).correct == 1


@pytest.mark.parametrize(
    "is_right", [label_by_run, label_by_judge, label_by_evaluate, label_by_bert_data]
)
def test_old_replies_are_pointed_out_until_they_are_asked_for_again(run, says, caplog, is_right):
    run("--detectors", "ngram")
    says("GIVES")
    assert (is_right(), "--ask-again" in caplog.text) == (True, False)
    says("CONTRADICTS")
    assert (is_right(), caplog.text.count("--ask-again")) == (True, 1)
    caplog.clear()
    assert (is_right(ask_again=True), "--ask-again" in caplog.text) == (False, False)
    assert not is_right()


def test_the_flag_asks_the_judge_again_and_not_the_tested_model(run, says, monkeypatch):
    says("GIVES")
    run("--judge", SECOND)
    says("CONTRADICTS")
    monkeypatch.setattr(sys.modules[__name__], "vague", lambda prompt: "Canberra")
    assert run("--judge", SECOND, "--reuse", "--ask-again").code == 0
    assert verdicts() == {"hallucinated": 1}


@pytest.fixture
def six_cases(command):
    rows = "".join(f"Which city is capital {number}?,Canberra\n" for number in range(6))
    Path("suite.csv").write_text(f"question,answer\n{rows}")
    return "run", "suite.csv", "--model", TESTED, "-o", "run", "--reuse"


@pytest.mark.parametrize(
    "words",
    [
        ("judge", "run", "--judge", SECOND),
        ("evaluate", "run", "copy", "--judge", SECOND),
        ("detect", "run", "--detectors", "sac3_m", "--verifier", SECOND, "--checker", THIRD),
        ("--judge", SECOND, "--detectors", "prompt", "--helper", THIRD),
    ],
)
def test_asking_again_resumes_without_the_flag_and_keeps_no_old_reply(
    command, six_cases, says, words
):
    command(*six_cases, "--detectors", "ngram")
    shutil.copytree("run", "copy")
    words = (*six_cases, *words) if words[0] == "--judge" else words
    says("GIVES. Yes.")
    ASKED.clear()
    command(*words)
    in_all = len(ASKED)
    ASKED.clear()
    stopped = command(*words, "--ask-again", "--max-calls", 2)
    assert (stopped.code, "leave out --ask-again" in stopped.err, len(ASKED)) == (3, True, 2)
    command(*words)
    assert len(ASKED) == in_all
    command(*words)
    assert len(ASKED) == in_all


@pytest.mark.parametrize("batch", [5, 128])
def test_a_verifiers_few_empty_replies_cost_only_their_scores(
    command, six_cases, says, monkeypatch, batch
):
    monkeypatch.setattr("factmorph.detectors.panel._BATCH", batch)
    command(*six_cases)
    says("Yes")
    verifier = f"python:{__name__}:silent_on_the_last"
    settings = factmorph.DetectorSettings(verifier=verifier, checker=SECOND)
    scores = factmorph.detect("run", ["sac3_m"], settings=settings)["sac3_m"]
    assert Counter(scores.values()) == {0: 5, None: 1}


def test_asking_one_model_again_keeps_the_replies_of_others(run, command, says):
    says("GIVES")
    run("--judge", THIRD)
    command("judge", "run", "--judge", SECOND, "--ask-again")
    says("CONTRADICTS")
    assert (command("judge", "run", "--judge", THIRD).code, verdicts()) == (0, {"correct": 1})


def test_a_detector_is_not_shown_the_answer_key(run):
    SEEN.clear()
    assert run("--detectors", f"python:{__name__}:Spy").code == 0
    assert SEEN == [None]
