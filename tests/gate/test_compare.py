import json
import subprocess
import sys
from pathlib import Path

import pytest

from factmorph.api.comparing import compare
from factmorph.errors import InvalidInput
from factmorph.gating.entrants import share_options
from factmorph.settings.asking import Limits, ModelOptions
from tests.gate.models import is_down, lies, misses_half, misses_one, right_except, town_in
from tests.runs.quiz import Counting, knows_all, quiz, quiz_file
from tests.support.flaky_server import FlakyServer, completion, refusal

BEST = "python:tests.runs.quiz:knows_all"
CLOSE, WEAK, DOWN = (
    f"python:tests.gate.models:{model.__name__}" for model in (misses_one, misses_half, is_down)
)


def named(*models):
    return [word for model in models for word in ("--model", model)]


def test_models_are_ranked_with_ties_intervals_and_speed(command, tmp_path):
    arguments = ("compare", quiz_file(tmp_path, 30), *named(WEAK, CLOSE, BEST))
    shown = command(*arguments)
    rows = {tuple(line.split()[:3]): line for line in shown.out.splitlines()}
    assert shown.code == 0
    assert {("1=", "C", "100.0%"), ("1=", "B", "96.7%"), ("3", "A", "50.0%")} < rows.keys()
    assert rows["C", "-", "B"].endswith("tie")
    assert rows["C", "-", "A"].endswith("C is better")
    assert max(map(len, rows.values())) <= 80
    found = json.loads(command(*arguments, "--json").out)
    gap = found["pairs"][1]["accuracy"]
    assert 0 < gap["low"] < gap["value"] == 0.5 < gap["high"]
    assert all(standing["replies_per_second"] > 0 for standing in found["standings"])
    assert [path.name for path in tmp_path.iterdir()] == ["quiz.jsonl"]


def test_a_tie_is_two_sided():
    # Five lost families of five that moved: p is 1/32 one way, and 1/16 both ways.
    (pair,) = compare(iter(quiz(10)), models=[knows_all, right_except(range(5))]).pairs
    assert (pair.p_value, pair.tied) == (1 / 16, True)


def test_an_outage_is_not_last_place(command, tmp_path):
    suite = quiz_file(tmp_path)
    shown = command("compare", suite, *named(DOWN, BEST, WEAK), "--retries", 0, "--json")
    found = json.loads(shown.out)
    assert shown.code == 3
    assert [standing["letter"] for standing in found["standings"]] == ["B", "C"]
    assert "connection refused" in found["unranked"][0]["why"]
    assert command("compare", suite, *named(DOWN, DOWN), "--retries", 0).code == 3


def test_a_refused_key_does_not_cost_the_ranking_of_the_others():
    with FlakyServer(lambda prompt: refusal(401, "Incorrect API key")) as server:
        ranking = compare(quiz(), models=[knows_all, "openai:m", lies], base_urls=[server.url])
    assert [standing.letter for standing in ranking.standings] == ["A", "C"]
    assert "Incorrect API key" in ranking.unranked[0].why


def test_a_case_that_one_model_left_unscored_is_left_out_for_all():
    def answer(prompt):
        return completion("", finish="length") if town_in(prompt) == 0 else knows_all(prompt)

    with FlakyServer(answer) as server:
        models = [misses_one, "openai:m"]
        ranking = compare(quiz(), models=models, base_urls=[server.url], max_unscored=0.2)
    assert (ranking.cases, ranking.left_out) == (20, 4)
    assert [standing.accuracy.value for standing in ranking.standings] == [1, 1]


def test_each_served_model_gets_its_own_server_and_key(command, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY_A", "first-secret")
    monkeypatch.setenv("KEY_B", "second-secret")
    with FlakyServer(knows_all) as first, FlakyServer(lies) as second:
        shown = command(
            *("compare", quiz_file(tmp_path), "--limit", 8, "-o", "runs", "--html", "both.html"),
            *("--model", "openai:m", "--base-url", first.url, "--api-key-env", "KEY_A"),
            *("--model", "openai:m", "--base-url", second.url, "--api-key-env", "KEY_B"),
        )
    assert shown.code == 0
    for server, key in ((first, "first-secret"), (second, "second-secret")):
        assert [call.headers["authorization"] for call in server.received] == [f"Bearer {key}"] * 8
    assert sorted(path.name for path in Path("runs").iterdir()) == ["openai-m", "openai-m-2"]
    assert "openai-m-2" in Path("both.html").read_text(encoding="utf-8")


def test_options_go_only_to_the_kinds_that_take_them():
    options = ModelOptions(device="cpu", thinking=False)
    shares = share_options(["hf:a", "ollama:b", "openai:c", knows_all], options, base_url=["u"])
    assert [share.model_dump(exclude_defaults=True) for share in shares] == [
        {"device": "cpu", "thinking": False},
        {"thinking": False},
        {"thinking": False, "base_url": "u"},
        {},
    ]


@pytest.mark.parametrize(
    ("others", "keywords", "advice"),
    [
        ([], {}, "2 to 26 models"),
        (["python:tests.gate.models:nobody"], {}, "has no nobody"),
        (["gpt-4"], {}, "not a model spec"),
        ([lies], {"base_urls": ["http://127.0.0.1:9"]}, "applies to none"),
        (["openai:a"], {"base_urls": ["http://127.0.0.1:9"] * 2}, "2 times for 1"),
        ([lies], {"html": "."}, "is a folder"),
        ([lies], {"alpha": 5}, "false-alarm rate"),
    ],
)
def test_mistakes_are_found_before_any_call(others, keywords, advice):
    first = Counting()
    with pytest.raises(InvalidInput, match=advice):
        compare(quiz(), models=[first, *others], **keywords)
    assert not first.prompts


def test_an_unfinished_comparison_resumes_and_a_finished_one_is_refused(tmp_path):
    first, second = Counting(knows_all), Counting(is_down)

    def again(**keywords):
        limits = Limits(retries=0)
        return compare(quiz(), models=[first, second], output=tmp_path, limits=limits, **keywords)

    assert again().unranked
    second.answer = lies
    assert not again().unranked
    assert len(first.prompts) == 24
    with pytest.raises(InvalidInput, match="finished run"):
        again()
    assert again(reuse=True).standings[0].letter == "A"
    first.answer, second.answer = lies, knows_all
    assert again(fresh=True).standings[0].letter == "B"


def test_the_ready_made_suite_needs_neither_prolog_nor_torch():
    script = """
import sys
sys.modules.update(pyswip=None, torch=None, transformers=None)
from factmorph.api.comparing import compare
print(compare(models=[lambda prompt: "Yes", lambda prompt: "No"], limit=60).cases)
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env={"PATH": ""},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert 50 < int(done.stdout) <= 60


def test_a_page_or_summary_never_replaces_what_was_read(command, tmp_path):
    suite = quiz_file(tmp_path)
    command("run", suite, "--model", BEST, "-o", "run")
    for path, line in (
        (suite, ("compare", suite, *named(BEST, WEAK), "--html")),
        (Path("run/results.jsonl"), ("gate", "run", "--min-accuracy", 0, "--markdown")),
    ):
        before = path.read_bytes()
        refused = command(*line, path)
        assert (refused.code, "would destroy an input" in refused.err) == (2, True)
        assert path.read_bytes() == before
