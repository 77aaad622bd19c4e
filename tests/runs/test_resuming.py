"""Which replies may stand, and stops that leave a run ready to resume."""

import json
import os
import socket
from itertools import count
from pathlib import Path
from unittest.mock import ANY

import pytest

from factmorph.api.running import run
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.runs.folder import load_run
from factmorph.settings.asking import Limits, Prompting
from tests.runs.quiz import (
    Counting,
    always_agrees,
    contents,
    figures,
    knows_all,
    knows_some,
    quiz,
    quiz_file,
    served,
    stored_replies,
    verdicts,
)
from tests.support.flaky_server import FlakyServer, completion, refusal


@pytest.fixture
def clean(tmp_path):
    return run(quiz(), model=knows_some, output=tmp_path / "clean")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "run"


def test_a_finished_run_is_refused_and_left_alone(folder):
    run(quiz(), model=Counting(), output=folder)
    before, model = contents(folder), Counting()
    with pytest.raises(InvalidInput, match=r"finished run.*--fresh.*--reuse"):
        run(quiz(), model=model, output=folder)
    assert (contents(folder), model.prompts) == (before, [])


def test_fresh_shows_a_regression_behind_an_unchanged_name(folder):
    run(quiz(), model=Counting(knows_all), output=folder)
    (folder / "notes.txt").write_text("mine")
    stored = run(quiz(), model=Counting(always_agrees), output=folder, fresh=True)
    assert stored.summary.accuracy == 0.5
    assert (folder / "notes.txt").read_text() == "mine"


def test_reuse_asks_nothing(folder):
    first, model = run(quiz(), model=Counting(), output=folder), Counting(always_agrees)
    assert run(quiz(), model=model, output=folder, reuse=True) == first
    assert model.prompts == []


def test_replies_cross_between_runs_only_on_request(tmp_path):
    def accuracy(name, answer, **options):
        stored = run(quiz(), model=Counting(answer), output=tmp_path / name, **options)
        return stored.summary.accuracy, stored.summary.usage.cached

    assert accuracy("first", knows_all, cache=True) == (1, 0)
    assert accuracy("second", always_agrees) == (0.5, 0)
    assert accuracy("third", always_agrees, cache=True) == (1, 24)


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"suite": quiz(7)}, "other cases"),
        ({"limit": 8}, "other cases"),
        ({"shard": "1/2"}, "shard"),
        ({"model": knows_all}, "model"),
        ({"prompting": Prompting(seed=0)}, "seed unset, not 0"),
        ({"prompting": Prompting(system="Be brief.")}, "system"),
        ({"prompting": Prompting(template="{question}")}, "prompt template"),
        ({"prompting": Prompting(repeats=2)}, "repeats 1, not 2"),
    ],
)
def test_resuming_with_anything_changed_is_refused(folder, change, named, reuse):
    arguments = {"suite": quiz(), "model": knows_some, "output": folder}
    run(**arguments, limits=Limits(max_calls=5))
    before = contents(folder)
    with pytest.raises(InvalidInput, match=f"was started with {named}"):
        run(**arguments | change, reuse=reuse)
    assert contents(folder) == before


def test_a_budget_of_calls_stops_each_start_until_the_run_is_done(command, tmp_path, clean):
    with FlakyServer(knows_some) as server:
        arguments = served(server, quiz_file(tmp_path), "run", "--max-calls", 10)
        first = command(*arguments)
        assert (first.code, len(server.received)) == (3, 10)
        assert "--max-calls 10" in first.err
        assert load_run("run").summary.verdicts["error"] == 14
        assert [command(*arguments).code for _ in range(3)] == [3, 0, 2]
    assert set(server.asked.values()) == {1}
    assert figures(load_run("run")) == figures(clean)
    assert load_run("run").summary.usage.prompt_tokens == 240


def test_a_budget_of_tokens_stops_the_run(command, tmp_path, clean):
    with FlakyServer(knows_some) as server:
        arguments = served(server, quiz_file(tmp_path), "run")
        stopped = command(*arguments, "--max-tokens-total", 60, "--concurrency", 1)
        assert (stopped.code, len(server.received)) == (3, 5)
        assert command(*arguments).code == 0
    assert set(server.asked.values()) == {1}
    assert verdicts(load_run("run")) == verdicts(clean)


def test_a_budget_that_just_suffices_finishes_the_run(folder):
    stored = run(quiz(), model=knows_all, limits=Limits(max_calls=24), output=folder)
    assert stored.summary.complete


def test_an_exhausted_quota_stops_the_run_ready_to_resume(command, tmp_path, clean):
    credit = iter(range(7))

    def answer(prompt):
        if next(credit, None) is None:
            return refusal(429, "You exceeded your current quota", "insufficient_quota")
        return knows_some(prompt)

    with FlakyServer(answer) as server:
        arguments = served(server, quiz_file(tmp_path), "run")
        stopped = command(*arguments)
        assert (stopped.code, "quota" in stopped.err) == (3, True)
        assert len(stored_replies(tmp_path / "run")) == 7
        credit = iter(range(17))
        assert command(*arguments).code == 0
    assert verdicts(load_run("run")) == verdicts(clean)


def test_errors_are_asked_again_and_blocked_cases_are_not(command, tmp_path):
    broken = True

    def answer(prompt):
        if "Town 1 " in prompt:
            return completion("", finish="content_filter")
        return refusal(400, "Odd") if broken and "Town 2 " in prompt else knows_all(prompt)

    with FlakyServer(answer) as server:
        arguments = served(server, quiz_file(tmp_path), "run")
        assert command(*arguments).code == 3
        broken = False
        assert command(*arguments).code == 0
    again = [prompt for prompt, times in server.asked.items() if times > 1]
    assert ["Town 2 " in prompt for prompt in again] == [True] * 4


def test_a_case_that_is_always_rejected_does_not_hold_up_the_others(command, tmp_path):
    cases, rejected = quiz(), {4, 9}

    def answer(prompt):
        is_rejected = any(cases[number].question in prompt for number in rejected)
        return refusal(400, "Odd") if is_rejected else knows_all(prompt)

    with FlakyServer(answer) as server:
        arguments = served(server, quiz_file(tmp_path), "run")
        command(*arguments)
        rejected = {4}
        assert command(*arguments).code == 3
    assert load_run("run").summary.verdicts["error"] == 1


def test_a_wrong_key_leaves_the_old_run_even_with_fresh(command, tmp_path):
    suite = quiz_file(tmp_path)
    with FlakyServer(knows_all) as server:
        command(*served(server, suite, "run"))
    before = contents(tmp_path / "run")
    with FlakyServer(lambda prompt: refusal(401, "Incorrect API key")) as server:
        assert command(*served(server, suite, "run", "--fresh")).code == 2
    assert contents(tmp_path / "run") == before | {"superseded.txt": ANY}


def test_a_run_that_got_no_reply_does_not_hold_the_folder(folder):
    run(quiz(), model=lambda prompt: 1 / 0, output=folder)
    assert run(quiz(), model=knows_all, output=folder).summary.accuracy == 1


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda lines: [*lines[:-1], lines[-1][:40]], id="torn last line"),
        pytest.param(lambda lines: [*lines[:-1], lines[-1][:-1]], id="no last newline"),
        pytest.param(lambda lines: [*lines[:-1], b"\0" * 300], id="zeros after a power cut"),
        pytest.param(lambda lines: [*lines[:5], b"\xff{\n", *lines[6:]], id="garbled line"),
    ],
)
@pytest.mark.parametrize("summarised", [False, True])
def test_a_damaged_line_costs_one_call(folder, clean, damage, summarised):
    run(quiz(), model=Counting(), output=folder)
    results, model = folder / "results.jsonl", Counting()
    results.write_bytes(b"".join(damage(results.read_bytes().splitlines(keepends=True))))
    if not summarised:
        (folder / "summary.json").unlink()
    assert verdicts(run(quiz(), model=model, output=folder)) == verdicts(clean)
    assert len(model.prompts) == 1


class Crash(BaseException):
    pass


@pytest.mark.parametrize("operation", [(Path, "replace"), (Path, "unlink"), (os, "fsync")])
def test_a_crash_at_any_step_never_leaves_old_replies_under_new_settings(tmp_path, operation):
    real = getattr(*operation)
    new = {"suite": quiz(2), "model": always_agrees}

    def crashing_at(step):
        calls = count()

        def crashing(*arguments, **options):
            if next(calls) == step:
                raise Crash
            return real(*arguments, **options)

        return crashing

    for step in count():
        folder = tmp_path / str(step)
        old = run(quiz(2), model=knows_all, output=folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(*operation, crashing_at(step))
            try:
                run(**new, output=folder, fresh=True)
                break
            except Crash:
                pass
        if (folder / "summary.json").exists():
            found = load_run(folder)
            expected = 8 if found.info == old.info else 4
            assert found.summary.verdicts["correct"] == expected
            assert [row.verdict for row in found.results()].count("correct") == expected
        elif (folder / "results.jsonl").exists() and "knows_all" in (
            folder / "run.json"
        ).read_text():
            with pytest.raises(InvalidInput, match="was started with model"):
                run(**new, output=folder)
        else:
            assert run(**new, output=folder).summary.accuracy == 0.5
    assert step > 2


def test_an_unfinished_or_newer_run_is_not_read_as_a_result(folder):
    run(quiz(), model=knows_all, output=folder)
    (folder / "summary.json").unlink()
    with pytest.raises(BrokenRun, match="unfinished"):
        load_run(folder)
    (folder / "run.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InvalidInput, match="newer factmorph"):
        load_run(folder)


def test_a_dead_server_leaves_the_old_run_even_with_fresh(command, tmp_path):
    with FlakyServer(knows_all) as server, socket.socket() as dead:
        arguments = served(server, quiz_file(tmp_path), "run", "--fresh")
        command(*arguments)
        before = contents(tmp_path / "run")
        dead.bind(("127.0.0.1", 0))
        broken = command(*arguments, "--base-url", f"http://127.0.0.1:{dead.getsockname()[1]}/v1")
    assert (broken.code, "still holds the earlier run" in broken.err) == (3, True)
    assert contents(tmp_path / "run") == before | {"superseded.txt": ANY}


def test_fresh_replaces_a_run_once_any_reply_comes(folder):
    def answering_from(town):
        return lambda prompt: always_agrees(prompt) if f"Town {town}" in prompt else 1 / 0

    run(quiz(), model=knows_all, output=folder)
    again = {"output": folder, "fresh": True, "limits": Limits(retries=0)}
    with pytest.raises(BrokenRun, match=r"No reply came.*ZeroDivisionError"):
        run(quiz(), model=answering_from(9), **again)
    assert load_run(folder).summary.accuracy == 1
    assert run(quiz(), model=answering_from(5), **again).summary.verdicts["error"] == 20
