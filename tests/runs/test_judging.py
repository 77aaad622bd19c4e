"""How `--judge` and `--nli` join a run. What they make of a reply is tested with the oracles."""

from collections import Counter

import pytest

from factmorph.runs.folder import load_run
from tests.runs.quiz import knows_all, quiz_file, served
from tests.support.flaky_server import FlakyServer, refusal

SMALL_NLI_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
OBSCURE = "The ravens have it so."


def obscure_about_one_town(prompt):
    return OBSCURE if "Town 1 " in prompt else knows_all(prompt)


def agreeing_judge(prompt):
    return "TRUE" if "True or false" in prompt else "YES"


def judged_by(server):
    return ("--judge", "openai:judge", "--judge-base-url", server.url)


def cases_seen(judge):
    return sum(OBSCURE in call.prompt for call in judge.received)


def counts():
    return +Counter(load_run("run").summary.verdicts)


@pytest.fixture
def model():
    with FlakyServer(obscure_about_one_town) as server:
        yield server


@pytest.fixture
def arguments(model, tmp_path):
    return served(model, quiz_file(tmp_path), "run")


def test_a_judge_sees_only_what_the_rules_leave_open(command, arguments):
    with FlakyServer(agreeing_judge) as judge:
        assert command(*arguments, *judged_by(judge)).code == 0
    assert (cases_seen(judge), counts()) == (4, {"correct": 22, "hallucinated": 2})
    assert load_run("run").info.reader.judge == "openai:judge"


def test_a_finished_run_takes_on_a_judge_and_drops_it_without_being_asked_again(
    command, arguments, model
):
    command(*arguments)
    with FlakyServer(agreeing_judge) as judge:
        for _ in range(2):
            command(*arguments, "--reuse", *judged_by(judge))
            assert counts() == {"correct": 22, "hallucinated": 2}
    command(*arguments, "--reuse")
    assert (counts(), load_run("run").info.reader.judge) == ({"correct": 20, "unreadable": 4}, None)
    assert (len(model.received), len(judge.received)) == (24, 4)


def test_a_judges_wrong_key_is_caught_before_the_model_is_asked(
    command, arguments, model, tmp_path
):
    with FlakyServer(lambda prompt: refusal(401, "Incorrect API key")) as judge:
        refused = command(*arguments, *judged_by(judge))
    assert (refused.code, "openai:judge failed its trial call" in refused.err) == (2, True)
    assert (model.received, (tmp_path / "run").exists()) == ([], False)


def test_a_throttled_judge_is_retried(command, arguments):
    with FlakyServer(agreeing_judge, fault_rate=0.4, faults=["429"]) as judge:
        assert command(*arguments, *judged_by(judge)).code == 0
    assert judge.injected["429"] > 0
    assert counts() == {"correct": 22, "hallucinated": 2}


def test_a_failing_judge_breaks_the_run_and_resuming_asks_only_the_judge(command, arguments, model):
    broken = True

    def answer(prompt):
        return (
            refusal(400, "Odd") if broken and "True or false" in prompt else agreeing_judge(prompt)
        )

    with FlakyServer(answer) as judge:
        assert command(*arguments, *judged_by(judge)).code == 3
        assert counts() == {"correct": 21, "hallucinated": 1, "error": 2}
        broken = False
        assert command(*arguments, *judged_by(judge)).code == 0
    assert (len(model.received), cases_seen(judge)) == (24, 4 + 2)
    assert counts() == {"correct": 22, "hallucinated": 2}


def test_the_judges_calls_come_out_of_the_same_budget(command, arguments, model):
    with FlakyServer(agreeing_judge) as judge:
        budgeted = (*arguments, *judged_by(judge), "--max-calls", 27)
        assert command(*budgeted).code == 3
        assert len(model.received) + len(judge.received) == 27
        assert command(*budgeted).code == 0
    assert (len(model.received), cases_seen(judge)) == (24, 4)


@pytest.mark.slow
def test_nli_settles_a_reply_that_the_rules_cannot(command, tmp_path):
    (tmp_path / "own.csv").write_text("question,answer\nWas Ada married to Will?,Yes\n")
    with FlakyServer(lambda prompt: "Ada and Will were a married couple.") as server:
        arguments = served(server, "own.csv", "run")
        command(*arguments)
        assert counts() == {"undecided": 1}
        command(*arguments, "--reuse", "--nli-model", SMALL_NLI_MODEL)
    [result] = load_run("run").results()
    assert (result.verdict, result.step) == ("correct", "nli")
    assert load_run("run").info.reader.nli == SMALL_NLI_MODEL


def test_a_wrong_nli_model_is_caught_before_the_model_is_asked(command, arguments, model, tmp_path):
    (tmp_path / "empty").mkdir()
    refused = command(*arguments, "--nli-model", "./empty")
    assert (refused.code, "./empty" in refused.err, model.received) == (2, True, [])
