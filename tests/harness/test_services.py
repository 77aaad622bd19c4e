"""Gemini, Claude, new OpenAI models, vLLM and OpenRouter, in the shapes that they really send."""

import json
import time

import pytest

import factmorph
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import ReplyCache, Request
from factmorph.records.cases import Case
from factmorph.settings.asking import Limits, ModelOptions, Prompting
from tests.harness import numbered, opened, replies
from tests.harness.test_openai import asked, logprobs, refusing, reply_to
from tests.support.flaky_server import FlakyServer, Response, completion, refusal

CASES = [Case(question=f"What is the capital of land {n}?", answer="Oslo") for n in range(4)]
NO_TEMPERATURE = "Unsupported value: 'temperature' does not support 0 with this model."
ONLY_ONE = "`temperature` and `top_p` cannot both be specified for this model. Please use only one."
NO_ROOM = "Could not finish the message because max_tokens or model output limit was reached."


def run_on(server, folder, thinking=None, limits=None, **decoding):
    options, prompting = ModelOptions(base_url=server.url, thinking=thinking), Prompting(**decoding)
    return factmorph.run(
        CASES, model="openai:m", output=folder, options=options, prompting=prompting, limits=limits
    )


def recorded(folder):
    return json.loads((folder / "run.json").read_text())["settings"]


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        *((x, "stop") for x in ("STOP", "end_turn", "eos_token", "FINISH_REASON_STOP", "COMPLETE")),
        *((x, "blocked") for x in ("content_filter: RECITATION", "content_filter: OTHER")),
        *((x, "blocked") for x in ("refusal", "BLOCKLIST", "SPII", "guardrail_intervened")),
        *((x, "length") for x in ("model_context_window_exceeded", "pause_turn", "repetition")),
    ],
)
def test_each_services_word_for_why_a_reply_ended(reason, finish):
    (reply,), _, notes = asked(lambda _: completion("Os", finish=reason))
    assert (reply.finish, notes) == (finish, "")


def test_geminis_filter_sends_no_message():
    choice = {"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}
    (reply,), bodies, _ = asked(lambda _: Response(body={"choices": [choice]}))
    assert (reply.finish, len(bodies)) == ("blocked", 1)


@pytest.mark.parametrize("choice", [{"message": {"content": "Os"}}, {}])
def test_an_unknown_reason_is_no_whole_reply_and_no_outage(choice):
    body = {"choices": [choice | {"finish_reason": "MALFORMED_RESPONSE"}]}
    (reply,), _, notes = asked(lambda _: Response(body=body))
    assert (reply.finish, "unknown reason 'MALFORMED_RESPONSE'" in notes) == ("length", True)


def test_ollamas_openai_api_gives_no_reason_for_a_loop():
    body = completion("No no no", finish=None).body | {"system_fingerprint": "fp_ollama"}
    assert reply_to(Response(body=body)).finish == "length"


def test_vllms_stop_reason_is_only_the_text_that_it_met(tmp_path):
    body = completion("Oslo").body
    body["choices"][0]["stop_reason"] = 128009
    with FlakyServer(lambda _: Response(body=body)) as server:
        (tmp_path / "a.toml").write_text(
            f'url = "{server.url}"\nreply = "choices[0].message.content"\n'
            '[body]\nmessages = "{messages}"'
        )
        with opened(f"http:{tmp_path / 'a.toml'}") as model:
            assert replies(model, ["Where?"])[0].finish == "stop"


@pytest.mark.parametrize(
    ("field", "message", "taken"),
    [
        ("top_logprobs", "Invalid value for 'top_logprobs': must be less than or equal to 5.", 5),
        (
            "top_logprobs",
            "Requested sample logprobs of 20, which is greater than max allowed: 8",
            8,
        ),
        ("top_logprobs", "Range of top_logprobs should be [0, 5]", 5),
        (
            "max_tokens",
            "Invalid 'max_output_tokens': Expected a value >= 16, but got 1 instead.",
            16,
        ),
        ("max_tokens", NO_ROOM, 16),
    ],
)
def test_a_refusal_teaches_its_bound(field, message, taken):
    def respond(received):
        return "A" if received.body[field] == taken else refusal(400, message)

    requests = [Request(prompt=x, max_tokens=1, logprobs=20) for x in numbered(2)]
    answered, bodies, notes = asked(respond, requests)
    assert [reply.text for reply in answered] == ["A", "A"]
    assert (len(bodies), f"so {taken} was sent" in notes) == (3, True)


def test_bounds_that_contradict_each_other_end_the_trial():
    def respond(received):
        bound = "at most 10" if received.body["max_tokens"] > 10 else "at least 20"
        return refusal(400, f"max_tokens must be {bound}")

    with pytest.raises(InvalidInput, match="at least 20"):
        asked(respond, [Request(prompt="Who?", max_tokens=50)])


@pytest.mark.parametrize(
    ("text", "tokens", "kept"),
    [
        ("Oslo", ["Os", "lo", "<|im_end|>"], 2),
        ("Oslo", [" Os", "lo", "</s>"], 2),
        ("Oslo", ["Os", "lo", "END"], 2),
        ("Zü", ["Z", "\ufffd", "\ufffd", "<|eot_id|>"], 3),
        ("Use <b>", ["Use", " ", "<b>"], 3),
        ("Oslo\n", ["Oslo", "\n"], 2),
    ],
)
def test_the_end_token_is_no_part_of_the_answer(text, tokens, kept):
    reply = reply_to(completion(text, logprobs=logprobs(*((x, -1) for x in tokens))), logprobs=0)
    assert [token.text for token in reply.tokens] == tokens[:kept]


def gemini_429(quota, delay):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": quota}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    message = "You exceeded your current quota, please check your plan. " * 20
    return Response(429, [{"error": {"code": 429, "message": message, "details": details}}])


@pytest.mark.parametrize(
    "throttle",
    [
        gemini_429("GenerateRequestsPerMinutePerProjectPerModel-FreeTier", "0.3s"),
        refusal(429, "Rate limit reached on requests per day. Please try again in 300ms."),
    ],
)
def test_a_wait_in_the_body_is_kept(throttle, short_backoff):
    times = []

    def respond(_):
        times.append(time.monotonic())
        return "Yes" if times[1:] else throttle

    assert asked(respond)[0][0].text == "Yes"
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    "response",
    [
        gemini_429("GenerateRequestsPerDayPerProjectPerModel-FreeTier", "7s"),
        Response(
            429,
            {
                "error": {
                    "message": "No.",
                    "details": {"error_code": "enforced_spend_limit_reached"},
                }
            },
        ),
        refusal(400, "You have reached your specified workspace API usage limits."),
        refusal(429, "No more.", x_should_retry="false"),
    ],
)
def test_a_spent_quota_stops_at_once(response):
    with (
        FlakyServer(lambda _: response) as server,
        opened("openai:m", base_url=server.url) as model,
    ):
        with pytest.raises(BrokenRun, match="out of quota"):
            replies(model, ["Who?"])
        assert len(server.received) == 1


@pytest.mark.parametrize(
    ("status", "wanted", "finish"), [(500, "false", "error"), (400, "true", "stop")]
)
def test_the_server_may_say_whether_to_try_again(status, wanted, finish, short_backoff):
    script = iter([refusal(status, "Hm.", x_should_retry=wanted), "Yes"])
    assert asked(lambda _: next(script))[0][0].finish == finish


def test_thinking_that_only_the_total_counts_is_paid_for():
    usage = {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 622}
    reply = reply_to(Response(body=completion("Oslo").body | {"usage": usage}))
    assert (reply.prompt_tokens, reply.completion_tokens) == (20, 602)


def test_openrouter_passes_on_the_providers_cause():
    raw = json.dumps({"error": {"message": "prompt is too long: 210000 tokens > 200000 maximum"}})
    error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
    reply = reply_to(Response(400, {"error": error}))
    assert (reply.finish, "210000 tokens" in reply.detail) == ("blocked", True)


def test_claude_keeps_the_temperature_and_the_run_says_so(tmp_path):
    def claude(received):
        return (
            refusal(400, ONLY_ONE) if {"temperature", "top_p"} <= received.body.keys() else "Oslo"
        )

    with FlakyServer(respond=claude) as server:
        run_on(server, tmp_path, temperature=0, top_p=0.9)
    assert [(x.body["temperature"], x.body.get("top_p")) for x in server.received[1:]] == [
        (0, None)
    ] * 4
    settings = recorded(tmp_path)
    assert (settings["temperature"], settings["top_p"], settings["asked"]) == (
        0,
        None,
        {"top_p": 0.9},
    )


def test_a_run_records_what_was_sent_and_resumes_as_it_was_asked(tmp_path):
    def respond(received):
        for name in ("temperature", "reasoning_effort", "chat_template_kwargs"):
            if name in received.body:
                return refusal(400, f"Unsupported parameter: '{name}'")
        return "Oslo"

    with FlakyServer(respond=respond) as server:
        first = run_on(server, tmp_path, False, Limits(max_calls=5), temperature=0)
        assert not first.summary.complete
        with pytest.raises(InvalidInput, match=r"temperature 0\.0, not 1\.0"):
            run_on(server, tmp_path, False, temperature=1)
        whole = run_on(server, tmp_path, False, temperature=0)
        assert whole.summary.complete
        assert factmorph.detect(whole, ["ngram"])["ngram"]
    settings = recorded(tmp_path)
    assert (settings["temperature"], settings["options"]) == (None, {})
    assert settings["asked"] == {"temperature": 0, "options": {"thinking": False}}


def test_cached_replies_do_not_hide_a_refused_setting():
    with FlakyServer(respond=refusing("temperature", NO_TEMPERATURE)) as server:
        for _ in range(2):
            with opened("openai:m", base_url=server.url) as model:
                cache, requests = (
                    ReplyCache(model),
                    [Request(prompt=x, temperature=0) for x in "abc"],
                )
                found = replies(model, requests, cache)
                cache.close()
                assert model.as_sent(requests[0]).temperature is None
    assert found[2].cached


def reasoner(received):
    """It takes 200 tokens to think, gives five logprobs at most, and lists its end token."""
    body = received.body
    if body.get("top_logprobs", 0) > 5:
        return refusal(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
    if body.get("max_tokens", 999) < 200:
        return completion(*[""] * body.get("n", 1), finish="length")
    text = "A" if "(A) true" in received.prompt else "Oslo"
    scored = logprobs((text, -0.5), ("<|im_end|>", 0))
    scored["content"][0]["top_logprobs"] = logprobs((text, -0.5), ("B", -2))["content"]
    return completion(*[text] * body.get("n", 1), logprobs=scored)


@pytest.fixture
def detect(tmp_path):
    rows = [{"question": case.question, "answer": ["Oslo"]} for case in CASES]
    (tmp_path / "nq.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with FlakyServer(respond=reasoner) as server:
        yield lambda **more: factmorph.detect_dataset(
            "nq",
            ["lnpp", "ptrue"],
            model="openai:m",
            options=ModelOptions(base_url=server.url),
            data_dir=tmp_path / "nq.jsonl",
            results_dir=tmp_path / "results",
            **more,
        )


def test_a_reasoning_model_gets_room_to_answer_and_scores(detect):
    folder = detect()
    assert detect() == folder
    for scores in factmorph.detect(folder, ["lnpp", "ptrue"]).values():
        assert len(scores) == 4
        assert None not in scores.values()


def test_the_users_own_limit_stays_and_empty_answers_are_no_success(detect):
    with pytest.raises(InvalidInput, match="In 4 of 4 replies the token limit"):
        detect(prompting=Prompting(max_tokens=30))
