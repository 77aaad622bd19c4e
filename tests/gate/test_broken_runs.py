"""A run that says nothing about the model is never a pass, a regression or a baseline."""

from pathlib import Path

import pytest

from factmorph.api.gating import gate
from factmorph.api.running import run
from factmorph.settings.asking import Limits, ModelOptions
from tests.gate.models import is_down, lies, right_except, town_in
from tests.runs.quiz import knows_all, quiz
from tests.support.flaky_server import FlakyServer, completion

NO_RETRIES = Limits(retries=0)


@pytest.fixture
def cut_off(tmp_path):
    """A run in which the first town of the thirty gets no answer."""

    def stored(finish):
        def answer(prompt):
            return completion("", finish=finish) if town_in(prompt) == 0 else knows_all(prompt)

        with FlakyServer(answer) as server:
            options = ModelOptions(base_url=server.url)
            return run(quiz(30), model="openai:m", options=options, output=tmp_path / "cut")

    return stored


@pytest.mark.parametrize("rest", [knows_all, lies])
def test_one_missing_reply_exits_3_whatever_the_rest_say(ask, command, rest):
    def answer(prompt):
        return (is_down if "Is Town 7 in Land 7?" in prompt else rest)(prompt)

    ask("old"), ask("new", answer, limits=NO_RETRIES)
    shown = command("gate", "new", "--baseline", "old", "--markdown", "gate.md")
    assert shown.code == 3
    assert "1 of the 120 replies" in shown.out
    assert "connection refused" in " ".join(shown.out.split())
    assert Path("gate.md").read_text().startswith("## factmorph gate: broken run")


def test_a_broken_run_is_no_baseline(ask, command):
    ask("new"), ask("old", right_except({5}, is_down), limits=NO_RETRIES)
    assert command("gate", "new", "--baseline", "old").code == 3
    assert command("baseline", "old", "-o", "baseline.json").code == 3
    assert not Path("baseline.json").exists()


def test_an_interrupted_run_and_a_shard_are_broken(ask):
    (ask("new").path / "summary.json").unlink()
    assert "unfinished" in gate("new", min_accuracy=0).broken
    part = run(quiz(), model=knows_all, output="part", shard="1/2")
    assert "shard 1/2" in gate(part, min_accuracy=0).broken


@pytest.mark.parametrize("finish", ["length", "content_filter"])
def test_unscored_replies_break_a_run_past_the_allowance(ask, cut_off, finish):
    old, new = ask("old"), cut_off(finish)
    assert "3.3% of the replies" in gate(new, baseline=old).broken
    outcome = gate(new, baseline=old, min_accuracy=1, max_unscored=0.05)
    assert outcome.passed
    assert outcome.comparison.changes[0].difference.cases == 116
    assert "Left out of the rates" in outcome.warnings[0]


def test_a_must_pass_case_that_was_not_scored_breaks_the_run(cut_off):
    assert gate(cut_off("length"), must_pass="town-0", max_unscored=0.05).exit_code == 3
