"""Keys reach the server, and no file or message, even when the server repeats them."""

import json
import os
from pathlib import Path

import pytest

from factmorph.errors import BrokenRun, InvalidInput
from tests.harness import opened, replies
from tests.support import factmorph
from tests.support.flaky_server import FlakyServer, refusal
from tests.support.servers import free_port

KEY = "k3y-0123456789"


def test_no_key_in_the_run_folder_the_cache_or_the_output(tmp_path):
    suite = tmp_path / "suite.jsonl"
    suite.write_text("\n".join(json.dumps({"question": f"{q}?", "answer": "Yes"}) for q in "ABC"))

    def echo(received):
        echoed = f"{received.path} {received.headers} {received.body}"
        return {"A": f"Yes {echoed}", "B": refusal(400, echoed)}.get(received.prompt[0], "Yes")

    with FlakyServer(respond=echo) as server:
        command = [
            *("run", suite, "--model", "openai:m", "--cache", "-o", tmp_path / "run"),
            *("--base-url", f"{server.url}?key={KEY}-url", "--api-key-env", "MINE"),
            *("--header", f"X-Api-Key: {KEY}-header"),
            *("--extra-body", json.dumps({"auth": {"token": f"{KEY}-body"}})),
        ]
        env = {"MINE": f"{KEY}-env"}
        outputs = [factmorph(*command, *extra, env=env) for extra in (["--dry-run"], [])]

    assert [ran.returncode for ran in outputs] == [0, 3]
    assert all(
        f"{KEY}-{place}" in str(server.received[0]) for place in ("url", "header", "body", "env")
    )
    files = [*(tmp_path / "run").iterdir(), *Path(os.environ["FACTMORPH_CACHE_DIR"]).iterdir()]
    written = b"".join(path.read_bytes() for path in files).decode("latin-1")
    assert "[redacted]" in written
    assert KEY not in written + "".join(ran.stdout + ran.stderr for ran in outputs)


@pytest.mark.parametrize("key", [KEY, "sk-1234"])
def test_a_refused_key_is_not_repeated(monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with (
        FlakyServer(lambda _: refusal(401, f"Incorrect API key provided: {key}")) as server,
        opened("openai:m", base_url=server.url) as model,
        pytest.raises(InvalidInput, match=r"provided: \[redacted\] "),
    ):
        replies(model, ["Who?"])


@pytest.mark.parametrize("kind", ["openai", "ollama"])
def test_a_password_in_the_url_is_not_shown_when_the_server_is_down(kind, short_backoff):
    url = f"http://me:{KEY}@127.0.0.1:{free_port()}"
    with pytest.raises(BrokenRun) as caught, opened(f"{kind}:m", base_url=url) as model:
        replies(model, ["Who?"])
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    "options",
    [
        {"api_key_env": KEY},
        {"headers": {"X-Key": f"{KEY}\r\nX-Other: 1"}},
        {"headers": {"X-Key": [KEY]}},
        {"base_url": f"htp://me:{KEY}@localhost"},
    ],
)
def test_a_key_in_the_wrong_place_is_not_quoted(options):
    with pytest.raises(InvalidInput) as caught:
        opened("openai:m", **{"base_url": "http://localhost", **options})
    assert KEY not in str(caught.value)


def test_a_functions_exception_does_not_carry_a_key(monkeypatch):
    monkeypatch.setenv("MY_SERVICE_TOKEN", KEY)
    with opened(lambda prompt: {}[KEY]) as model:
        assert replies(model, ["Who?"])[0].detail.startswith("KeyError: '[redacted]' (")


def test_a_placeholder_key_leaves_answers_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with FlakyServer(lambda _: "none") as server, opened("openai:m", base_url=server.url) as model:
        assert replies(model, ["How many?"])[0].text == "none"
