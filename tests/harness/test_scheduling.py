"""Retries, pacing and budgets, against a loopback server that fails on purpose."""

import itertools
import json
import threading
import time
from email.utils import formatdate

import pytest

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Request, Spent, ask, failures
from factmorph.harness.pacing import Pacer
from factmorph.harness.replies import MAX_REPLY_BYTES
from factmorph.retrying import Backoff, retry_after
from factmorph.settings.asking import Limits
from tests.harness import numbered, opened, replies
from tests.support import factmorph
from tests.support.flaky_server import FAULTS, Fault, FlakyServer, Response, completion, refusal
from tests.support.servers import free_port

pytestmark = pytest.mark.usefixtures("short_backoff")


def ask_server(server, prompts, **limits):
    with opened("openai:m", base_url=server.url) as model:
        return replies(model, prompts, **limits)


def until_stopped(server, message, error=BrokenRun, spent=None, **limits):
    """The replies to an endless suite that came before the run stopped."""
    requests = ((n, Request(prompt=f"Question {n}?")) for n in itertools.count())
    answered = []
    with opened("openai:m", base_url=server.url) as model, pytest.raises(error, match=message):
        answered.extend(ask(model, requests, Limits(**limits), spent=spent))
    return [reply for _, reply in answered]


def in_turn(*responses):
    """The last response is repeated for ever."""
    script = itertools.chain(responses, itertools.repeat(responses[-1]))
    return lambda _: next(script)


def test_faults_in_30_percent_of_calls_change_no_verdict(tmp_path):
    lines = [{"question": f"Is {n} even?", "answer": ("Yes", "No")[n % 2]} for n in range(200)]
    suite = tmp_path / "suite.jsonl"
    suite.write_text("\n".join(map(json.dumps, lines)))

    def outcomes(name, fault_rate):
        def answer(prompt):
            return ("Yes", "No", "I do not know.")[int(prompt.split()[1]) % 3]

        with FlakyServer(answer, fault_rate=fault_rate) as server:
            ran = factmorph(
                *("run", suite, "--model", "openai:m", "--base-url", server.url),
                *("--concurrency", 32, "--timeout", 0.5, "-o", tmp_path / name),
            )
        assert ran.returncode == 0, ran.stderr
        results = map(json.loads, (tmp_path / name / "results.jsonl").read_text().splitlines())
        return server, [(result["qid"], result["reply"], result["verdict"]) for result in results]

    (_, clean), (server, faulty) = outcomes("clean", 0), outcomes("faulty", 0.3)
    assert faulty == clean
    assert {verdict for *_, verdict in clean} == {"correct", "hallucinated", "abstained"}
    assert server.injected.keys() == set(FAULTS)
    assert server.injected.total() / len(server.received) == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (refusal(401, "Incorrect API key provided"), "OPENAI_API_KEY"),
        (refusal(404, "The model `m` does not exist", "model_not_found"), "model's name"),
        (Response(404, b"404 page not found"), "the URL"),
        (Response(301, b"", {"Location": "/elsewhere"}), "the URL"),
        (refusal(400, "Unrecognized request argument supplied: top_k"), "top_k"),
    ],
)
def test_one_trial_call_catches_a_wrong_key_name_or_url(response, advice):
    with FlakyServer(lambda _: response) as server:
        assert until_stopped(server, f"trial call.*{advice}", InvalidInput, concurrency=32) == []
    assert len(server.received) == 1


def test_on_resume_a_case_that_is_always_rejected_does_not_hold_up_the_rest():
    with (
        FlakyServer(in_turn(refusal(400, "Bad prompt"), "Yes")) as server,
        opened("openai:m", base_url=server.url) as model,
    ):
        requests = enumerate(Request(prompt=prompt) for prompt in numbered(2))
        finishes = [reply.finish for _, reply in ask(model, requests, resuming=True)]
    assert finishes == ["error", "stop"]


@pytest.mark.parametrize(
    "failure",
    [
        *map(Fault, (*FAULTS, "drip")),
        Response(body={"error": {"message": "Provider returned error", "code": 502}}),
        Response(body={"choices": []}),
        Response(body=b"<html>Signing in</html>", headers={"Content-Type": "text/html"}),
        completion("No", finish="error"),
    ],
    ids=str,
)
def test_a_failure_is_retried_and_never_becomes_a_reply(failure):
    with FlakyServer(in_turn(failure, "Yes")) as server:
        (reply,) = ask_server(server, ["Who?"], timeout=0.3)
    assert (reply.text, reply.finish) == ("Yes", "stop")


def test_retries_are_bounded_and_spare_the_other_cases():
    with FlakyServer(lambda prompt: Fault("500") if prompt == "Bad" else "Yes") as server:
        answered = ask_server(server, ["Who?", "Bad", "Why?"], retries=3)
    assert [reply.finish for reply in answered] == ["stop", "error", "stop"]
    assert (server.asked["Bad"], answered[1].detail) == (4, "HTTP 500: The server had an error")


def test_a_huge_reply_is_an_error():
    with FlakyServer(lambda _: "y" * MAX_REPLY_BYTES) as server:
        (reply,) = ask_server(server, ["Who?"])
    assert (reply.finish, reply.detail) == ("error", "the reply is larger than 16 MiB")


def test_calls_fill_the_concurrency_and_never_pass_it():
    all_there = threading.Barrier(6, timeout=30)

    def answer(prompt):
        if prompt != "Question 0?":
            all_there.wait()
        return "Yes"

    with FlakyServer(answer) as server:
        ask_server(server, numbered(19), concurrency=6, retries=0)
    assert (server.peak_in_flight, all_there.broken) == (6, False)


def test_concurrency_backs_off_to_what_the_server_takes():
    places = threading.Semaphore(4)

    def answer(_):
        if not places.acquire(blocking=False):
            return refusal(429, "Too many concurrent requests")
        time.sleep(0.02)
        places.release()
        return "Yes"

    with FlakyServer(answer) as server:
        answered = ask_server(server, numbered(150), concurrency=32)
    assert {reply.text for reply in answered} == {"Yes"}
    assert len(server.received) < 2 * 150


def test_a_burst_of_429s_halves_the_window_once_and_replies_restore_it():
    pacer = Pacer(Limits(), 32)
    pacer.answered()
    for _ in range(5):
        pacer.failed(failures.Throttled("slow down"), started=1.0, now=2.0)
    assert pacer.slots == 16
    for _ in range(500):
        pacer.answered()
    assert pacer.slots == 32


def test_retry_after_holds_back_every_call_and_rpm_spaces_them():
    pacer = Pacer(Limits(rpm=30), 8)
    pacer.started(now=100.0)
    assert pacer.next_start == 102.0
    pacer.failed(failures.Throttled("slow down", retry_after=45), started=100.0, now=101.0)
    assert pacer.next_start == 146.0


@pytest.mark.parametrize(
    ("first", "limits"), [(refusal(429, "Slow down", retry_after=0.4), {}), ("Yes", {"rpm": 150})]
)
def test_the_next_call_waits_its_turn(first, limits):
    start = time.monotonic()
    with FlakyServer(in_turn(first, "Yes")) as server:
        ask_server(server, numbered(2), **limits)
    assert time.monotonic() - start >= 0.4  # A floor, which a slow machine cannot break.


def test_retry_after_in_each_spelling():
    assert retry_after({"retry-after": "7"}) == 7
    assert retry_after({"retry-after": "7", "retry-after-ms": "250"}) == 0.25
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert retry_after({"retry-after": "soon"}) is retry_after({}) is None


def test_backoff_grows_is_capped_and_jitters():
    backoff = Backoff(0.002, 0.02).after
    assert backoff(1) <= backoff(2) <= backoff(3) <= backoff(10_000) <= 0.02
    assert len({backoff(3) for _ in range(10)}) == 10


@pytest.mark.parametrize(
    "response",
    [
        refusal(429, "You exceeded your current quota", "insufficient_quota"),
        refusal(429, "Rate limit reached on requests per day"),
        refusal(429, "Rate limit reached", retry_after=86_400),
        refusal(402, "Payment required"),
        refusal(401, "The key was revoked"),
    ],
)
def test_an_exhausted_quota_stops_the_run_at_once(response):
    with FlakyServer(in_turn("Yes", "Yes", response)) as server:
        answered = until_stopped(server, response.body["error"]["message"], concurrency=1)
    assert (len(answered), len(server.received)) == (2, 3)


def test_a_server_that_is_not_there_breaks_the_run():
    with (
        opened("openai:m", base_url=f"http://127.0.0.1:{free_port()}/v1") as model,
        pytest.raises(BrokenRun, match="cannot connect"),
    ):
        replies(model, numbered(1000))


@pytest.mark.parametrize(("death", "timeout"), [("reset", 30), ("500", 30), ("hang", 0.2)])
def test_a_server_that_dies_breaks_the_run_and_keeps_what_it_gave(death, timeout):
    with FlakyServer(in_turn(*["Yes"] * 5, Fault(death))) as server:
        answered = until_stopped(server, "does not answer", patience=0.3, timeout=timeout)
    assert {reply.text for reply in answered if reply.finish != "error"} == {"Yes"}


def test_an_outage_shorter_than_the_patience_loses_nothing():
    with FlakyServer(in_turn("Yes", *[Fault("reset")] * 20, "Yes")) as server:
        answered = ask_server(server, numbered(30), patience=4)
    assert {reply.text for reply in answered} == {"Yes"}


def test_failed_calls_count_against_max_calls():
    spent = Spent()
    with FlakyServer(fault_rate=0.3, faults=["500"]) as server:
        answered = until_stopped(server, "--max-calls 25", spent=spent, max_calls=25)
    assert len(server.received) == spent.calls == 25
    assert sum(reply.finish == "stop" for reply in answered) == 25 - server.injected.total()


def test_the_token_budget_is_passed_only_by_calls_in_flight():
    with FlakyServer() as server:
        answered = until_stopped(server, "--max-tokens-total", max_tokens_total=120, concurrency=4)
    assert 10 <= len(answered) == len(server.received) < 10 + 4


def test_a_budget_that_just_suffices_does_not_stop_the_run():
    with FlakyServer() as server:
        assert len(ask_server(server, numbered(5), max_calls=5)) == 5


def test_no_call_starts_while_the_caller_holds_its_slot():
    requests = ((n, Request(prompt=f"Question {n}?")) for n in itertools.count())
    spent = Spent()
    with opened(str.upper) as model:
        for taken, _ in zip(
            range(50), ask(model, requests, Limits(concurrency=4), spent=spent), strict=False
        ):
            assert spent.calls <= taken + 4
