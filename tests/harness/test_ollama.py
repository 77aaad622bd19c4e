"""What the real Ollama in test_real_servers.py cannot be made to show."""

import pytest

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Request, ollama
from factmorph.harness.ollama import Installed
from tests.harness import opened, replies
from tests.support.flaky_server import FlakyServer, Response
from tests.support.servers import free_port


def chat(content="Yes", thinking="", **fields):
    message = {"role": "assistant", "content": content, "thinking": thinking}
    return Response(body={"message": message, "done": True, "prompt_eval_count": 20, **fields})


@pytest.fixture
def asked(monkeypatch, short_backoff):
    monkeypatch.setattr(ollama, "look_up", lambda *_: Installed("digest", 2048, None))

    def ask_once(*responses, **options):
        script = iter(responses)
        with (
            FlakyServer(lambda _: next(script)) as server,
            opened("ollama:m", base_url=server.url, **options) as model,
        ):
            (reply,) = replies(model, [Request(prompt="Who?", max_tokens=5)])
        return reply, server.received[-1].body

    return ask_once


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        (' "gpu.example:1234" ', "http://gpu.example:1234"),
        ("::1", "http://[::1]:11434"),
        ("[::]:1234", "http://[::1]:1234"),
        ("https://gpu.example/ollama/", "https://gpu.example/ollama"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
    ],
)
def test_ollama_host_as_people_set_it(host, url):
    assert ollama.server_url(host).geturl() == url


def test_thinking_is_switched_and_kept_apart(asked):
    reply, body = asked(chat("", "No, or", done_reason="length"), thinking=True)
    assert (reply.text, reply.thinking, reply.finish) == ("", "No, or", "length")
    assert body["think"] is True
    assert "think" not in asked(chat())[1]


def test_the_users_options_are_merged_with_ours(asked):
    _, body = asked(chat(), extra_body={"options": {"top_k": 1}, "keep_alive": "1h"})
    assert body["options"] == {"num_ctx": 2048, "num_predict": 5, "top_k": 1}
    with pytest.raises(InvalidInput, match="num_ctx"):
        asked(extra_body={"options": {"num_ctx": "8k"}})


def test_a_prompt_that_an_older_server_cut_is_blocked(asked):
    reply, _ = asked(chat("An invented answer", prompt_eval_count=2048))
    assert (reply.finish, reply.text) == ("blocked", "")


def test_a_reply_that_the_server_abandoned_is_asked_again(asked):
    assert asked(chat("", done=False), chat("Yes"))[0].text == "Yes"


@pytest.mark.parametrize(
    ("response", "text"),
    [
        (chat("No no no", done=False), "No no no"),
        (Response(500, {"error": "prediction aborted, token repeat limit reached"}), ""),
    ],
)
def test_a_reply_that_loops_is_cut_short_and_no_outage(asked, response, text):
    reply, _ = asked(response)
    assert (reply.finish, reply.text) == ("length", text)


def test_a_prompt_that_the_server_will_not_cut_is_blocked(asked):
    said = "the prompt is longer than the context length currently available to the model"
    assert asked(Response(400, {"error": said}))[0].finish == "blocked"


def test_without_a_server_the_message_says_how_to_start_one():
    url = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(BrokenRun, match="ollama serve"):
        opened("ollama:m", base_url=url)
