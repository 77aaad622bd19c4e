"""One line in pyproject.toml turns the judge on, wherever replies are read."""

from pathlib import Path

import pytest

import factmorph

MODEL, JUDGE = (f"python:{__name__}:{name}" for name in ("nickname", "approving"))
REASON = "It is <b>the same</b> city."


def nickname(prompt):
    return "The Bush Capital"


def approving(prompt):
    return f"GIVES: {REASON}"


def turn_on_the_judge():
    Path("pyproject.toml").write_text(f'[tool.factmorph]\njudge = "{JUDGE}"\n')


def stored():
    [result] = factmorph.load_run("run").results()
    return result


@pytest.fixture
def suite(command):
    Path("suite.csv").write_text("question,answer\nWhich city is the capital?,Canberra\n")
    return "suite.csv"


@pytest.mark.parametrize("words", [("run",), ("test", "--min-accuracy", "1")])
def test_commands_that_ask_a_model_use_it(command, suite, words):
    turn_on_the_judge()
    assert command(*words, suite, "--model", MODEL, "-o", "run").code == 0
    assert (stored().verdict, stored().step) == ("correct", "judge")


def test_judging_again_uses_it_and_the_reason_is_shown_as_text(command, suite):
    command("run", suite, "--model", MODEL, "-o", "run")
    assert stored().verdict != "correct"
    turn_on_the_judge()
    assert command("judge", "run").code == 0
    assert REASON in " ".join(command("explain", "run", stored().qid).out.split())
    command("report", "run", "--html", "report.html")
    page = Path("report.html").read_text()
    assert ("The judge says GIVES" in page, "<b>the same" in page) == (True, False)
