"""What OpenAI's API and its imitators really do, played by a loopback server."""

import pytest

from factmorph.errors import InvalidInput
from factmorph.harness import Request
from tests.harness import draws, numbered, opened, replies
from tests.support.flaky_server import FlakyServer, Response, completion, refusal


def asked(respond, requests=("Who?",), **options):
    """The replies, the bodies that the server received, and the notes for the user."""
    with (
        FlakyServer(respond=respond) as server,
        opened("openai:m", base_url=server.url, **options) as model,
    ):
        answered = replies(model, requests, concurrency=1)
    return answered, [received.body for received in server.received], " ".join(model.notes)


def reply_to(response, **settings):
    return asked(lambda _: response, [Request(prompt="Who?", **settings)])[0][0]


def refusing(field, message, status=400):
    return lambda received: refusal(status, message) if field in received.body else "Yes"


def logprobs(*pairs):
    return {"content": [{"token": token, "logprob": value} for token, value in pairs]}


def test_only_what_the_user_set_is_sent():
    requests = ["Who?", Request(prompt="Why?", system="Be brief.", temperature=0, max_tokens=9)]
    (reply, _), (bare, full), _ = asked(None, requests)
    assert bare == {"model": "m", "messages": [{"role": "user", "content": "Who?"}]}
    assert (full["temperature"], full["max_tokens"]) == (0, 9)
    assert full["messages"][0] == {"role": "system", "content": "Be brief."}
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("Yes", 10, 2)
    assert reply.seconds > 0


def test_samples_share_a_call_and_its_usage():
    answered, bodies, notes = asked(lambda _: completion(*"abc"), draws("Who?", 3))
    assert [reply.text for reply in answered] == list("abc")
    assert ([body["n"] for body in bodies], notes) == ([3], "")
    assert sum(reply.prompt_tokens for reply in answered) == 10


@pytest.mark.parametrize("refuses", [False, True])
def test_samples_are_topped_up_when_n_is_ignored_or_refused(refuses):
    def respond(received):
        if refuses and "n" in received.body:
            return refusal(400, "'n' : number must be at most 1")
        return completion(str(received.body["seed"]))

    answered, bodies, notes = asked(respond, draws("Who?", 4, seed=1))
    assert len({reply.text for reply in answered}) == 4
    assert len(bodies) == 4 + refuses
    assert "singly" in notes


def test_each_question_gets_its_own_dice_and_the_same_ones_again():
    requests = [Request(prompt=prompt, seed=7) for prompt in numbered(3)]
    seeds = [body["seed"] for body in asked(None, requests * 2)[1]]
    assert seeds[:3] == seeds[3:]
    assert len(set(seeds)) == 3


def test_max_tokens_changes_its_spelling_once():
    message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    requests = [Request(prompt=prompt, max_tokens=5) for prompt in numbered(2)]
    _, bodies, notes = asked(refusing("max_tokens", message), requests)
    assert [body.get("max_completion_tokens") for body in bodies] == [None, 5, 5]
    assert "max_completion_tokens was sent" in notes


def test_the_users_fields_win_and_null_takes_one_out():
    request = Request(prompt="Who?", max_tokens=5, top_p=0.5)
    _, (body,), _ = asked(None, [request], extra_body={"max_completion_tokens": 7, "top_p": None})
    assert body.keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("field", "status", "message"),
    [
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0 with this model"),
        ("logprobs", 403, "You are not allowed to request logprobs from this model"),
    ],
)
def test_a_refused_setting_is_left_out_and_reported(field, status, message):
    request = Request(prompt="Who?", temperature=0, logprobs=2)
    (reply,), bodies, notes = asked(refusing(field, message, status), [request])
    assert (reply.text, len(bodies)) == ("Yes", 2)
    assert f"refuses {field}" in notes


def test_a_value_out_of_range_is_the_users_to_mend():
    respond = refusing("temperature", "Invalid 'temperature': expected a value between 0 and 2")
    with pytest.raises(InvalidInput, match="between 0 and 2"):
        asked(respond, [Request(prompt="Who?", temperature=7)])


def test_a_refusal_that_quotes_the_question_does_not_change_the_settings():
    def respond(received):
        return refusal(400, f"Bad: {received.prompt}") if "boil" in received.prompt else "Yes"

    prompts = ["Who?", "At what temperature does tin boil?", "Why?"]
    answered, bodies, _ = asked(respond, [Request(prompt=p, temperature=0) for p in prompts])
    assert [reply.finish for reply in answered] == ["stop", "error", "stop"]
    assert [body["temperature"] for body in bodies] == [0, 0, 0]


def test_thinking_is_switched_off_in_whichever_way_the_server_takes():
    message = "Unrecognized request argument supplied: chat_template_kwargs"
    _, (first, second), _ = asked(refusing("chat_template_kwargs", message), thinking=False)
    assert first["chat_template_kwargs"] == {"enable_thinking": False}
    assert second["reasoning_effort"] == "none"


def test_minus_infinity_and_null_are_not_logprobs():
    scored = logprobs(("Y", -9999.0), ("e", None), ("s", -800.0))
    scored["content"][0]["top_logprobs"] = logprobs(("Y", -9999.0), ("N", -0.1))["content"]
    tokens = reply_to(completion("Yes", logprobs=scored), logprobs=2).tokens
    assert [token.logprob for token in tokens] == [None, None, -800.0]
    assert tokens[0].top == (("N", -0.1),)


@pytest.mark.parametrize("empty", [None, {"content": None}, {"content": []}])
def test_logprobs_that_do_not_come_are_reported(empty):
    request = Request(prompt="Who?", logprobs=0)
    (reply,), _, notes = asked(lambda _: completion("Yes", logprobs=empty), [request])
    assert (reply.tokens, notes) == (None, "The server gives no logprobs.")


@pytest.mark.parametrize(
    "response",
    [
        completion("<think>No.</think>\nYes"),
        completion("No.</think>Yes"),
        completion("Yes", reasoning_content="No."),
        completion("Yes", reasoning="No."),
        completion([{"type": "thinking", "thinking": [{"text": "No."}]}, {"text": "Yes"}]),
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(response):
    reply = reply_to(response)
    assert (reply.text, reply.thinking) == ("Yes", "No.")


def test_logprobs_cover_the_answer_and_not_the_reasoning():
    scored = logprobs(("Yes", -3.0), ("?", -3.0), ("</think>", -3.0), ("Yes", -0.5))
    reply = reply_to(completion("Yes", reasoning="Yes?", logprobs=scored), logprobs=0)
    assert [token.logprob for token in reply.tokens] == [-0.5]


@pytest.mark.parametrize(
    "response",
    [
        completion("<think>No, or", finish="length"),
        completion(None, finish="length", reasoning_content="No, or"),
        completion("", finish="length"),
        refusal(400, "Could not finish because max_tokens or model output limit was reached."),
    ],
)
def test_a_limit_eaten_by_thinking_leaves_no_answer(response):
    reply = reply_to(response)
    assert (reply.text, reply.finish) == ("", "length")


def test_a_cut_reply_is_all_reasoning_once_the_template_is_seen_to_open_the_block():
    said = {"Who?": completion("Hm.</think>Yes"), "Why?": completion("No, or", finish="length")}
    (_, cut), _, _ = asked(lambda received: said[received.prompt], said)
    assert (cut.text, cut.thinking) == ("", "No, or")


@pytest.mark.parametrize(
    "response",
    [
        completion("Ye", finish="content_filter"),
        refusal(400, "The response was filtered", "content_filter"),
        refusal(400, "This model's maximum context length is 4096 tokens"),
        Response(413, b"<html>Request Entity Too Large</html>"),
    ],
)
def test_a_filter_or_a_full_context_blocks_the_case_without_a_retry(response):
    (reply,), bodies, _ = asked(lambda _: response)
    assert (reply.finish, reply.text, len(bodies)) == ("blocked", "", 1)


def test_long_prompts_to_ollamas_openai_api_are_warned_of():
    response = Response(body=completion("Yes").body | {"system_fingerprint": "fp_ollama"})
    assert asked(lambda _: response, ["Who?"])[2] == ""
    assert "Ask ollama:m instead" in asked(lambda _: response, ["Who? " * 2000])[2]


def test_a_refusal_field_and_half_a_surrogate_are_text():
    assert reply_to(completion(None, refusal="I cannot help.")).text == "I cannot help."
    assert reply_to(completion("Yes \ud83d")).text == "Yes ?"


@pytest.mark.parametrize(
    ("suffix", "path"),
    [
        ("", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/api/v1/chat/completions", "/api/v1/chat/completions"),
        (
            "?api-version=2024-10-21",
            "/openai/deployments/m/chat/completions?api-version=2024-10-21",
        ),
    ],
)
def test_base_urls_as_people_write_them(monkeypatch, suffix, path):
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key\n")
    with FlakyServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url.removesuffix("/v1") + suffix)
        with opened("openai:m", headers={"X-Team": "qa"}) as model:
            replies(model, ["Who?"])
    (received,) = server.received
    keys = received.headers.get("api-key"), received.headers.get("authorization")
    assert keys == (("azure-key", None) if "?" in suffix else (None, "Bearer openai-key"))
    assert (received.path, received.headers["x-team"]) == (path, "qa")


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("llama3.2", {}, "not a model spec"),
        ("openai:", {}, "not a model spec"),
        ("openai:m", {}, "needs a key or another server"),
        ("openai:m", {"base_url": "localhost:8000"}, "base URL is not valid"),
        ("openai:m", {"base_url": "http://localhost:port"}, "base URL is not valid"),
        ("openai:m", {"base_url": "http://localhost", "dtype": "float32"}, "--dtype does not"),
        ("openai:m", {"base_url": "http://localhost", "extra_body": {"n": 2}}, "cannot set"),
        ("hf:m", {"base_url": "http://localhost"}, "--base-url does not"),
    ],
)
def test_a_bad_spec_or_option_is_refused_before_any_call(spec, options, message):
    with pytest.raises(InvalidInput, match=message):
        opened(spec, **options)


def test_a_reply_with_no_text_and_no_finish_reason_is_asked_again():
    responses = iter([completion(None, finish=None), completion("Yes", finish=None)])
    (reply,), bodies, _ = asked(lambda _: next(responses))
    assert (reply.text, reply.finish, len(bodies)) == ("Yes", "stop", 2)
