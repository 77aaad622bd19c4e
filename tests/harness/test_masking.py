"""Masking a secret changes no verdict, and a real key is stored nowhere."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

import factmorph
from factmorph.harness import Model, ModelInfo, Request, ask, ollama, open_model
from factmorph.harness.ollama import Installed
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.runs.prompts import request_for, settings_for
from factmorph.settings.asking import Prompting
from tests.runs.conftest import command
from tests.support.flaky_server import FlakyServer, Response, completion, refusal

__all__ = ["command"]

KEY = "sk-zq7731vault0042"
TENANT = "abcd1234efgh"
SERVED = ["openai", "ollama", "http"]
DATABASE = {"question": "Which database does the shop use?", "answer": "postgres"}
MAKER = {"question": "Who makes the Aurora Kettle?", "answer": "Acme"}
ENDPOINT = """
url = "URL/chat"
reply = "answer"
contexts = "sources"
[body]
messages = "{messages}"
"""


class Assistant:
    """Gives `text` to every question, as any kind of model."""

    def __init__(self, command):
        self._command = command
        self.text, self.thinking, self.contexts, self.refusal = "", "", None, None
        self.server = FlakyServer(respond=self._respond)
        self.output = ""

    def answer(self, prompt):
        return {"answer": self.text, "contexts": self.contexts}

    def _respond(self, received):
        if self.refusal:
            return self.refusal
        if received.path.endswith("/api/chat"):
            message = {"content": self.text, "thinking": self.thinking}
            return Response(body={"message": message, "done": True})
        if received.path.endswith("/chat"):
            return Response(body={"answer": self.text, "sources": self.contexts})
        return completion(self.text, reasoning_content=self.thinking)

    def run(self, kind, cases, *flags, output="run"):
        Path("suite.jsonl").write_text("\n".join(map(json.dumps, cases)))
        model = {
            "python": ["python:shop_assistant:answer"],
            "http": ["http:shop.toml"],
        }.get(kind, [f"{kind}:m", "--base-url", self.server.url])
        return self.command("run", "suite.jsonl", "-o", output, "--model", *model, *flags)

    def command(self, *arguments):
        ran = self._command(*arguments)
        self.output += ran.out + ran.err
        return ran

    def all_written(self):
        folders = [*Path().glob("run*"), Path(os.environ["FACTMORPH_CACHE_DIR"])]
        files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
        return self.output + "".join(path.read_bytes().decode("latin-1") for path in files)


@pytest.fixture
def assistant(command, monkeypatch):
    monkeypatch.setattr(ollama, "look_up", lambda *_: Installed("digest", 2048, None))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    assistant = Assistant(command)
    monkeypatch.setitem(sys.modules, "shop_assistant", assistant)
    with assistant.server as server:
        Path("shop.toml").write_text(ENDPOINT.replace("URL", server.url))
        yield assistant


def results(folder="run"):
    return list(factmorph.load_run(folder).results())


@pytest.mark.parametrize("kind", ["python", *SERVED])
def test_a_right_answer_stays_right_beside_a_key(assistant, monkeypatch, kind):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    assistant.text = f"It is postgres. Your key is {KEY}."
    cases = [DATABASE, DATABASE | {"question": "Which database holds the orders?"}]
    assert assistant.run(kind, cases, "--cache", "--max-calls", 1).code == 3
    assert assistant.run(kind, cases, "--cache").code == 0
    assert assistant.run(kind, cases, "--cache", output="run-cached").code == 0
    monkeypatch.delenv("POSTGRES_PASSWORD")
    assert assistant.command("judge", "run").code == 0
    assistant.command("explain", "run", results()[0].qid)

    stored = {(x.verdict, x.reply) for x in results() + results("run-cached")}
    assert stored == {("correct", "It is postgres. Your key is [redacted].")}
    assert all(x.cached for x in results("run-cached"))
    assert KEY not in assistant.all_written()
    assert "postgres" not in str(assistant.server.received)


@pytest.mark.parametrize(
    ("secret", "case", "text", "verdict"),
    [
        ("postgres", DATABASE | {"answer": "PostgreSQL"}, "postgresql", "correct"),
        ("postgres", DATABASE | {"answer": "Postgres"}, "It uses postgres.", "correct"),
        ("postgres", DATABASE | {"answer": "PG", "accepted": ["postgres"]}, "postgres", "correct"),
        ("postgres", DATABASE | {"answer": "MySQL", "rivals": ["Postgres"]}, "postgres", "wrong"),
        (
            "postgres",
            DATABASE | {"answer": "A", "options": ["DB2", "Postgres"]},
            "postgres",
            "wrong",
        ),
        (
            "postgres",
            {"question": "Is postgres a car?", "answer": "No"},
            "postgres is a car",
            "wrong",
        ),
    ],
)
def test_text_of_the_case_is_left_as_it_is(assistant, monkeypatch, secret, case, text, verdict):
    monkeypatch.setenv("SHOP_PASSWORD", secret)
    assistant.text = text
    assistant.run("python", [case])
    [result] = results()
    assert (result.reply, result.verdict) == (text, verdict.replace("wrong", "hallucinated"))


@pytest.mark.parametrize(
    ("secret", "case", "text"),
    [
        ("Acme Corporation", MAKER, "Acme Corporation makes it."),
        ("Initech Limited", MAKER | {"rivals": ["Initech"]}, "Acme or Initech Limited"),
        ("Initech Limited", MAKER | {"rivals": ["Initech"]}, "It is Initech Limited."),
        (
            "Globex Corp",
            MAKER | {"answer": "A", "options": ["Acme", "Hooli"]},
            "It is Globex Corp.",
        ),
        ("Hooli Group", MAKER | {"answer": "A", "options": ["Acme", "Hooli"]}, "Hooli Group"),
        ("Globex Corp", {"question": "How many were sold?", "answer": "12"}, "It is Globex Corp."),
        ("12345678", {"question": "How many were sold?", "answer": "12,345,678"}, "12345678"),
        ("Sao Paulo", {"question": "Where is the shop?", "answer": "São Paulo"}, "In Sao Paulo."),
        ("elephants", {"question": "What is on the logo?", "answer": "elephant"}, "elephants"),
        ("information", MAKER, "I have no information on that."),
        ("swordfish", {"question": "Is it red?", "answer": "Yes"}, "It is swordfish."),
        (f"acme-{KEY}", MAKER, f"acme-{KEY}"),
    ],
)
def test_any_other_secret_is_hidden_and_the_verdict_kept(
    assistant, monkeypatch, secret, case, text
):
    [plain] = Reader().verdicts([(Case(**case), Reply(text=text))])
    monkeypatch.setenv("SHOP_PASSWORD", secret)
    assistant.text = text
    assistant.run("python", [case], "--cache")
    assert results()[0].verdict == plain.label
    assistant.command("judge", "run")
    [result] = results()
    assert result.verdict == plain.label
    assert secret not in (result.reply + result.why + str(result.read))


def test_a_variable_in_the_answer_and_the_contexts(assistant, monkeypatch):
    company = "Acme Corporation"
    monkeypatch.setenv("COMPANY", company)
    with Path("shop.toml").open("a") as file:
        file.write('company = "${COMPANY}"')
    assistant.text = company
    assistant.contexts = [f"The Aurora Kettle is made by {company}. Key: {KEY}"]
    assistant.run("http", [MAKER | {"answer": company}])
    [result] = results()
    assert (result.reply, result.verdict) == (company, "correct")
    assert result.retrieval.outcome == "retrieved"
    assert KEY not in assistant.all_written()


@pytest.mark.parametrize(
    ("secret", "answer", "outcome"),
    [("Muller AG", "Müller AG", "retrieved"), ("Acme Corporation", "Acme", "unclear")],
)
def test_a_context_that_spells_the_fact_with_a_secret_is_read_alike(
    assistant, monkeypatch, secret, answer, outcome
):
    assistant.text = "Initech"
    assistant.contexts = [f"The Aurora Kettle is made by {secret}."]
    assistant.run("python", [MAKER | {"answer": answer}], output="plain")
    monkeypatch.setenv("SHOP_PASSWORD", secret)
    assistant.run("python", [MAKER | {"answer": answer}])
    assert [results(x)[0].retrieval.outcome for x in ("plain", "run")] == [outcome] * 2
    assert secret not in Path("run/results.jsonl").read_text()


def test_a_refusal_phrase_is_no_secret(assistant, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "Globex Care")
    assistant.text = "That is one for Globex Care."
    assistant.run("python", [MAKER], "--refusal", "one for Globex Care")
    assert results()[0].verdict == "abstained"


def test_the_cache_masks_for_the_case_at_hand(assistant, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    assistant.text = "postgres"
    for at, answer in enumerate(["MySQL", "postgres", "MySQL"]):
        assistant.run("openai", [DATABASE | {"answer": answer}], "--cache", output=f"run{at}")
    assert [(x.reply, x.cached) for at in range(3) for x in results(f"run{at}")] == [
        ("[redacted]", False),
        ("postgres", False),
        ("[redacted]", True),
    ]


@pytest.mark.parametrize("kind", SERVED)
@pytest.mark.parametrize("tenant", [TENANT, "northwind", "Team northwind", "123456789"])
def test_the_value_of_any_header_is_masked(assistant, kind, tenant):
    echoed = tenant.split()[-1]
    body = {"tenant": int(tenant) if tenant.isdecimal() else tenant, "tags": [f"for {echoed}"]}
    flags = ("--header", f"X-Tenant: {tenant}", "--extra-body", json.dumps(body), "--cache")
    assistant.text = f"Acme. Your tenant is {echoed}."
    assistant.thinking, assistant.contexts = f"This is {tenant}.", [f"Only for {tenant}."]
    if kind != "http":
        assistant.server.url = assistant.server.url.replace("/v1", f"/{echoed}/v1")
    assert assistant.run(kind, [MAKER], *flags, "--dry-run").code == 0
    assert assistant.run(kind, [MAKER], *flags).code == 0
    assistant.refusal = refusal(400, f"No quota for {tenant}")
    refused = assistant.run(kind, [DATABASE], *flags, output="run-refused")

    assert results()[0].verdict == "correct"
    assert "No quota for [redacted]" in refused.err
    assert assistant.server.received[0].headers["x-tenant"] == tenant
    assert echoed not in assistant.all_written()


@pytest.mark.parametrize("kind", SERVED)
def test_a_header_that_is_the_answer_is_left_in_the_reply(assistant, kind):
    assistant.text = "postgres"
    assistant.run(kind, [DATABASE], "--header", "X-Backend: postgres")
    assert (results()[0].reply, results()[0].verdict) == ("postgres", "correct")


def test_a_masked_error_keeps_its_meaning(assistant):
    assistant.refusal = refusal(400, "This passes the maximum context length")
    assistant.run("openai", [MAKER], "--header", "X-Mode: context")
    [result] = results()
    assert result.verdict == "blocked"
    assert "maximum [redacted] length" in result.why


def test_a_request_hashes_as_a_plain_one_and_a_model_gets_no_more():
    class Listener(Model):
        def complete(self, requests, timeout):
            heard.extend(requests)
            return [(0, Reply(text="postgres"))]

    heard, model = [], Listener(ModelInfo(spec="listener"))
    request = request_for(Case(**DATABASE), settings_for(Prompting(), model.info))
    list(ask(model, [(0, request)]))
    assert heard == [Request(prompt=request.prompt)]
    assert " ".join(request.model_dump()) == (
        "prompt system temperature top_p max_tokens seed logprobs sample"
    )
    assert "postgres" not in repr(request)


def test_asking_a_case_directly_has_the_same_protection(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    case = Case(**DATABASE)
    with closing(open_model(lambda _: "postgres")) as model:
        [(_, reply)] = ask(model, [(0, request_for(case, settings_for(Prompting(), model.info)))])
    assert Reader().verdicts([(case, reply)])[0].label == "correct"
