"""What a run does while it waits for its server."""

import json
import subprocess
import sys
import threading

from factmorph.api.running import run
from factmorph.settings.asking import Limits, ModelOptions, Prompting
from tests.runs.quiz import knows_some, quiz, verdicts
from tests.support.flaky_server import FlakyServer, refusal


def test_the_rules_load_only_once_the_first_call_is_out():
    """Whatever is imported before it delays the whole run."""
    code = "import sys, factmorph.cli.runs, factmorph.api.running; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    late = ("reader", "facts", "generators", "oracles.refutation", "runs.summary")
    assert not {f"factmorph.{name}" for name in late}.intersection(loaded)


def test_results_keep_the_suites_order_when_an_early_reply_comes_last(tmp_path):
    cases, others_done = list(quiz()), threading.Event()

    def answer(prompt):
        if len(server.received) == len(cases):
            others_done.set()
        if (
            prompt == server.received[min(1, len(server.received) - 1)].prompt
            and server.received[1:]
        ):
            assert others_done.wait(60)
        return knows_some(prompt)

    with FlakyServer(answer) as server:
        options, limits = ModelOptions(base_url=server.url), Limits(concurrency=4)
        late = run(cases, model="openai:m", options=options, limits=limits, output=tmp_path / "a")
    clean = run(cases, model=knows_some, output=tmp_path / "b")
    assert [result.qid for result in late.results()] == [case.qid for case in cases]
    assert (verdicts(late), late.summary.overall) == (verdicts(clean), clean.summary.overall)


def test_a_setting_that_is_refused_after_the_first_call_is_recorded_too(tmp_path):
    def respond(received):
        if not server.received[1:]:
            return refusal(400, "The prompt was filtered", "content_filter")
        return refusal(400, "Unsupported: temperature") if "temperature" in received.body else "Yes"

    with FlakyServer(respond=respond) as server:
        options, prompting = ModelOptions(base_url=server.url), Prompting(temperature=0)
        done = run(quiz(), model="openai:m", options=options, prompting=prompting, output=tmp_path)
    stored = json.loads((tmp_path / "run.json").read_text())["settings"]
    assert (stored["temperature"], done.info.settings.asked) == (None, {"temperature": 0})
