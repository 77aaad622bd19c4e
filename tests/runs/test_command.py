import json
import os
import pty
import socket
import subprocess
import sys

import pytest

from factmorph.runs.folder import load_run
from tests.runs.quiz import contents, knows_all, knows_some, quiz, quiz_file, served
from tests.support import factmorph
from tests.support.flaky_server import FlakyServer, refusal

KNOWS_SOME = ("--model", "python:tests.runs.quiz:knows_some")
ECHO = ("--model", "python:builtins:repr")


def test_the_summary_has_rates_with_intervals_overall_and_by_slice(command, tmp_path, small_slices):
    done = command("run", quiz_file(tmp_path), *KNOWS_SOME, "-o", "run")
    assert done.code == 0
    for text in ("83.3%", "16.7%", "95% interval", "4 of 6 families", "transitive", "geography"):
        assert text in done.out
    assert "24 of 24" in done.err


def test_what_a_users_function_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "app.py").write_text(
        'print("loading")\nasync def answer(prompt):\n    print("thinking")\n    return "Yes"\n'
    )
    (tmp_path / "own.csv").write_text("question,answer\nIs it so?,Yes\nIs it not?,No\n")
    arguments = ("run", "own.csv", "--model", "python:app:answer", "-o", "run", "--json")
    done = factmorph(*arguments, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["accuracy"]) == (0, 0.5)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    arguments = ("run", quiz_file(tmp_path), *ECHO, "-o", tmp_path / "run")
    subprocess.run(
        [sys.executable, "-m", "factmorph", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "80"},
        check=True,
        timeout=60,
    )
    shown = os.read(ours, 2**16)
    os.close(ours), os.close(theirs)
    assert b"24/24" in shown


def test_unstable_cases_are_listed(command, tmp_path):
    replies, fickle = iter(["Yes", "No"]), quiz()[4]
    with FlakyServer(lambda p: next(replies) if fickle.question in p else knows_all(p)) as server:
        done = command(*served(server, quiz_file(tmp_path), "run", "--repeats", 2))
    assert [case for case in quiz() if case.qid in done.out] == [fickle]


def test_a_suite_in_another_encoding_is_read_when_that_is_named(command, tmp_path):
    (tmp_path / "own.csv").write_text("question,answer\nIs Zürich a city?,Yes\n", "cp1252")
    refused = command("run", "own.csv", *ECHO, "-o", "run")
    assert (refused.code, "--encoding" in refused.err) == (2, True)
    assert command("run", "own.csv", *ECHO, "-o", "run", "--encoding", "cp1252").code == 0
    assert next(load_run("run").cases()).question == "Is Zürich a city?"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("missing.jsonl", *ECHO), "missing.jsonl does not exist"),
        (("malformed.jsonl", *ECHO), "line 25"),
        (("empty.txt", *ECHO), "empty.txt"),
        (("quiz.jsonl", "--model", "gpt-4o"), "is not a model spec"),
        (("quiz.jsonl", "--model", "python:no_such_module:f"), "cannot be imported"),
        (("quiz.jsonl", *ECHO, "--base-url", "http://127.0.0.1:1"), "does not apply"),
        (("quiz.jsonl", *ECHO, "--system", "missing.txt"), "missing.txt does not exist"),
        (("quiz.jsonl", *ECHO, "--system", "empty.txt"), "empty.txt is empty"),
        (("quiz.jsonl", *ECHO, "--prompt-template", "plain.txt"), "lacks {question}"),
        (("quiz.jsonl", *ECHO, "--prompt-template", "typo.txt"), "Write {question}"),
        (("quiz.jsonl", *ECHO, "--extra-body", "{top_k: 5}"), "--extra-body is not JSON"),
        (("quiz.jsonl", *ECHO, "--extra-body", "[]"), "not a JSON object"),
        (("quiz.jsonl", *ECHO, "--temperature", "nan"), "temperature"),
        (("quiz.jsonl", *ECHO, "--concurrency", 0), "concurrency"),
        (("quiz.jsonl", *ECHO, "--repeats", 0), "repeats"),
        (("quiz.jsonl", *ECHO, "--limit", 0), "--limit must be at least 1"),
        (("quiz.jsonl", *ECHO, "--only", "town-9"), "no case or family 'town-9'"),
        (("quiz.jsonl", *ECHO, "--shard", "0/4"), "from 1 to N"),
        (("quiz.jsonl", *ECHO, "--shard", "1/7"), "6 families cannot fill 7 shards"),
        (("quiz.jsonl", *ECHO, "--price-in", 1), "both --price-in and --price-out"),
        (("quiz.jsonl", *ECHO, "--fresh", "--reuse"), "Choose one"),
        (("quiz.jsonl", *ECHO, "--judge-base-url", "http://127.0.0.1:1"), "Add --judge"),
        (("quiz.jsonl", *ECHO, "--judge", "nonsense"), "is not a model spec"),
        (("quiz.jsonl", *ECHO, "--scheduler", "tcp://127.0.0.1:1"), "is for local models"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, tmp_path, arguments, message):
    (tmp_path / "malformed.jsonl").write_text(quiz_file(tmp_path).read_text() + '{"question": \n')
    for name, text in {"empty": "\n", "plain": "Answer this.", "typo": "{Question}"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    refused = command("run", *arguments, "-o", "runs/new")
    assert (refused.code, refused.out) == (2, "")
    assert refused.err.startswith("error: ") and message in refused.err
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("output", "message"),
    [(".", "not a run"), ("quiz.jsonl", "is a file"), ("quiz.jsonl/run", "cannot be written")],
)
def test_other_files_are_never_written_over(command, tmp_path, output, message):
    suite = quiz_file(tmp_path)
    before = contents(tmp_path)
    refused = command("run", suite, *ECHO, "-o", output, "--fresh")
    assert (refused.code, message in refused.err) == (2, True)
    assert contents(tmp_path) == before


def test_a_run_can_be_repeated_from_its_own_copy_of_the_suite(command, tmp_path):
    command("run", quiz_file(tmp_path), *ECHO, "-o", "run")
    assert command("run", "run/suite.jsonl", *KNOWS_SOME, "-o", "run", "--fresh").code == 0
    assert list(load_run("run").cases()) == quiz()


def test_a_dead_server_is_a_broken_run_and_not_a_bad_model(command, tmp_path):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{never_listening.getsockname()[1]}/v1"
        broken = command(
            "run", quiz_file(tmp_path), "--model", "openai:m", "--base-url", url, "-o", "run"
        )
    assert (broken.code, "cannot connect" in broken.err) == (3, True)
    assert load_run("run").summary.hallucination_rate is None


def test_keys_reach_no_file_and_no_message(command, tmp_path, monkeypatch):
    keys = [f"sk-{place}-0123456789" for place in ("env", "header", "query", "password", "body")]
    monkeypatch.setenv("OPENAI_API_KEY", keys[0])
    monkeypatch.setenv("FACTMORPH_CACHE_DIR", str(tmp_path / "cache"))

    def tell_all(prompt):
        told = f"Yes, {' '.join(keys)}"
        return refusal(400, told) if "Town 2 " in prompt else told

    with FlakyServer(tell_all) as server:
        url = server.url.replace("//", f"//me:{keys[3]}@") + f"?key={keys[2]}"
        arguments = ("run", quiz_file(tmp_path), "--model", "openai:m", "--base-url", url)
        arguments += ("--header", f"X-Api-Key: {keys[1]}", "--cache", "-o", "run")
        arguments += ("--extra-body", json.dumps({"api_key": keys[4]}))
        outputs = [command(*arguments, *more) for more in (["--dry-run"], [], ["--seed", 1])]
    assert [output.code for output in outputs] == [0, 3, 2]
    assert server.received[0].headers["x-api-key"] == keys[1]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [key for key in keys if key.encode() in written or key in str(outputs)] == []


def test_a_dry_run_shows_what_the_real_one_then_sends(command, tmp_path):
    flags = ("--max-tokens", 10, "--repeats", 2, "--price-in", 1000, "--price-out", 10_000)
    with FlakyServer(knows_some) as server:
        arguments = served(server, quiz_file(tmp_path), "run", *flags)
        forecast = command(*arguments, "--dry-run")
        assert (forecast.code, server.received, (tmp_path / "run").exists()) == (0, [], False)
        command(*arguments)
    assert json.dumps(server.received[0].body, indent=2) in forecast.out
    assert f"Calls:    {len(server.received)}, for 24 cases asked 2 times" in forecast.out
    tokens_in = sum((len(call.prompt) + 3) // 4 for call in server.received)
    assert f"about {tokens_in} in; about 480 out" in forecast.out
    assert f"about {tokens_in / 1000 + 4.8:.2f}" in forecast.out


def test_a_dry_run_counts_only_what_is_left(command, tmp_path):
    arguments = ("run", quiz_file(tmp_path), *KNOWS_SOME, "-o", "run")
    command(*arguments, "--max-calls", 10)
    before = contents(tmp_path / "run")
    assert "14, for 24 cases; the run folder holds 10" in command(*arguments, "--dry-run").out
    assert contents(tmp_path / "run") == before
