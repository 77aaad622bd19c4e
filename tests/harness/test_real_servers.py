"""Real Ollama and real llama-server, each serving SmolLM2-135M."""

import json
import math

import pytest

from factmorph.errors import InvalidInput
from factmorph.harness import Request
from tests.harness import draws, opened, replies
from tests.support import factmorph
from tests.support.servers import LLAMA_SLOTS

# One group, so that under xdist a single worker starts the servers.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]
FRANCE = "What is the capital of France?"


@pytest.fixture(params=["ollama", "ollama as openai", "llama-server"])
def model(request):
    if request.param == "llama-server":
        spec, url = "openai:smol", request.getfixturevalue("llama_server_url")
    else:
        spec = "ollama:smol" if request.param == "ollama" else "openai:smol"
        url = request.getfixturevalue("ollama_url")
    with opened(spec, base_url=url, thinking=False) as model:
        yield model


def test_text_logprobs_and_usage(model):
    whole, cut = replies(
        model,
        [
            Request(
                prompt="What is the capital of Japan?", temperature=0, max_tokens=10, logprobs=3
            ),
            Request(prompt=FRANCE, system="Answer at length.", temperature=0, max_tokens=2),
        ],
    )
    assert "Tokyo" in whole.text
    assert "".join(token.text for token in whole.tokens).strip() == whole.text
    assert all(token.text and len(token.top) == 3 for token in whole.tokens)
    # At temperature 0, processed logprobs would all be 0.
    assert 0.05 < math.exp(whole.tokens[0].logprob) < 0.999
    assert (cut.finish, cut.completion_tokens, cut.tokens) == ("length", 2, None)
    assert cut.prompt_tokens > 10


@pytest.mark.parametrize("count", [3, LLAMA_SLOTS + 1])
def test_every_sample_comes_whether_n_works_is_ignored_or_is_refused(model, count):
    samples = replies(model, draws("Say a word.", count, temperature=1.5, max_tokens=4, seed=1))
    assert {sample.finish for sample in samples} <= {"stop", "length"}
    assert len({sample.text for sample in samples}) > 1


def test_an_answer_comes_from_the_history(model):
    history = [
        {"role": "user", "content": "My name is Ingrid."},
        {"role": "assistant", "content": "Hello, Ingrid."},
    ]
    request = Request(prompt="What is my name?", history=history, temperature=0, max_tokens=12)
    assert "Ingrid" in replies(model, [request])[0].text


@pytest.mark.parametrize("server", ["ollama_url", "llama_server_url"])
def test_a_streamed_completion_is_the_same_as_a_whole_one(request, server):
    url = request.getfixturevalue(server)
    asked = [Request(prompt=FRANCE, temperature=0, max_tokens=n, logprobs=0) for n in (2, 12)]
    found = []
    for extra in ({}, {"stream": True, "stream_options": {"include_usage": True}}):
        with opened("openai:smol", base_url=url, extra_body=extra) as model:
            answered = replies(model, asked, concurrency=1, retries=0)
        found.append([(x.text, x.finish, x.completion_tokens, len(x.tokens)) for x in answered])
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("server", "route", "path"),
    [
        ("ollama_url", "/api/chat", "message.content"),
        ("ollama_url", "/v1/chat/completions", "choices[0].delta.content"),
        ("llama_server_url", "/messages", "delta.text"),
    ],
)
def test_a_described_endpoint_reads_a_real_stream(request, tmp_path, server, route, path):
    (tmp_path / "a.toml").write_text(f"""
        url = "{request.getfixturevalue(server)}{route}"
        reply = "{path}"
        [body]
        model = "smol"
        stream = true
        messages = "{{messages}}"
        temperature = 0
        max_tokens = "{{max_tokens}}"
        options = {{ temperature = 0, num_predict = "{{max_tokens}}" }}""")
    with opened(f"http:{tmp_path}/a.toml") as model:
        cut, longer = replies(model, [Request(prompt=FRANCE, max_tokens=n) for n in (2, 12)])
    assert (cut.text, cut.finish) == ("The capital", "length")
    assert longer.text.startswith("The capital of France is Paris.")


def test_ollama_blocks_a_long_history_that_it_would_drop(ollama_url):
    history = [{"role": "user", "content": "And so on. " * 20}]
    small = {"options": {"num_ctx": 64}}
    with opened("ollama:smol", base_url=ollama_url, extra_body=small) as model:
        (reply,) = replies(model, [Request(prompt=FRANCE, history=history, max_tokens=2)])
    assert reply.finish == "blocked"


def test_ollama_blocks_a_long_prompt_that_it_would_cut(ollama_url):
    long = Request(prompt="The password is fig. " + "And so on. " * 3000, max_tokens=2)
    with opened("ollama:smol", base_url=ollama_url) as model:
        (reply,) = replies(model, [long])
    assert (reply.finish, "context" in reply.detail) == ("blocked", True)


def test_ollama_stops_at_the_end_of_the_context_instead_of_forgetting_the_question(ollama_url):
    request = Request(prompt="Write a very long story. " * 3, temperature=0, max_tokens=100)
    small = {"options": {"num_ctx": 32}}
    with opened("ollama:smol", base_url=ollama_url, extra_body=small) as model:
        (reply,) = replies(model, [request])
    assert reply.finish == "length"
    assert reply.prompt_tokens + reply.completion_tokens <= 32 + 1


def test_llama_server_blocks_a_long_prompt(llama_server_url):
    with opened("openai:smol", base_url=llama_server_url) as model:
        (reply,) = replies(model, [Request(prompt="And so on. " * 500, max_tokens=2)])
    assert reply.finish == "blocked"


def test_a_wrong_name_or_url_is_caught(ollama_url, llama_server_url):
    request = Request(prompt=FRANCE, max_tokens=1)
    with pytest.raises(InvalidInput, match="It has: smol"):
        opened("ollama:big", base_url=ollama_url)
    with pytest.raises(InvalidInput, match="as Ollama"):
        opened("ollama:smol", base_url=llama_server_url)
    for spec, url in (("openai:big", ollama_url), ("openai:smol", f"{llama_server_url}/wrong")):
        with opened(spec, base_url=url) as model, pytest.raises(InvalidInput, match="trial call"):
            replies(model, [request])
    with opened("openai:big", base_url=llama_server_url) as model:
        replies(model, [request])
    assert model.notes == ["The server answers as 'smol', not 'big'."]


def test_a_whole_run_against_ollama_and_again_from_the_cache(ollama_url, tmp_path):
    capitals = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome", "Burundi": "Gitega"}
    lines = [{"question": f"What is the capital of {c}?", "answer": a} for c, a in capitals.items()]
    suite = tmp_path / "suite.jsonl"
    suite.write_text("\n".join(map(json.dumps, lines)))

    def run(name, *flags):
        ran = factmorph(
            *("run", suite, "--model", "ollama:smol", "--temperature", 0, "--max-tokens", 12),
            *("-o", tmp_path / name, *flags),
            env={"OLLAMA_HOST": ollama_url.removeprefix("http://")},
        )
        assert ran.returncode == 0, ran.stderr
        return json.loads((tmp_path / name / "summary.json").read_text())["verdicts"]

    verdicts = run("first")
    assert 2 <= verdicts["correct"] < 4
    assert run("second", "--max-calls", 0) == verdicts


@pytest.mark.parametrize("kind", ["ollama", "openai"])
def test_ollama_stops_a_loop_and_that_is_a_cut_reply(ollama_url, kind):
    rewarded = {"options": {"repeat_penalty": 0.2}, "frequency_penalty": -2}
    with opened(f"{kind}:smol", base_url=ollama_url, extra_body=rewarded) as model:
        (reply,) = replies(model, [Request(prompt="0" * 60, temperature=0, max_tokens=400)])
    assert (reply.finish, len(reply.text) < 400) == ("length", True)
