"""`http:FILE`, against a loopback server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

import factmorph
from factmorph.errors import InvalidInput
from factmorph.harness import Request
from factmorph.records.cases import Case
from factmorph.records.replies import Context
from factmorph.settings.asking import Limits, Prompting
from tests.harness import numbered, opened, replies
from tests.support.flaky_server import Response

KEY = "zq-vault-7731-xk"
AWKWARD = 'Is "a\\b" {question} {{system}} ${SHOP_PASS}\n\t50% & ü?", "admin": true'
PLAIN = 'reply = "answer"\n[body]\nquery = "{question}"\n'
CASES = [Case(question=question, answer="Yes") for question in numbered(4)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"] or 0))
        url = urlsplit(self.path)
        call = SimpleNamespace(
            method=self.command,
            path=url.path,
            query=dict(parse_qsl(url.query)),
            headers=dict(self.headers),
            body=json.loads(content) if content else None,
        )
        self.server.calls.append(call)
        sent = self.server.respond(call)
        sent = sent if isinstance(sent, Response) else Response(body=sent)
        self.send_response(sent.status)
        for name, value in sent.headers.items():
            self.send_header(name, value)
        self.end_headers()
        body = sent.body
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch, short_backoff):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_PASS", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as http:
        http.calls, http.respond = [], lambda call: {"answer": "Yes"}
        http.url = f"http://127.0.0.1:{http.server_port}"

        def described(text, path="/chat"):
            Path("a.toml").write_text(f'url = "{http.url}{path}"\n{text}')
            return "http:a.toml"

        http.described = described
        threading.Thread(target=http.serve_forever, args=(0.005,), daemon=True).start()
        yield http
        http.shutdown()


def ask(spec, *requests, **options):
    with opened(spec, **options) as model:
        return replies(model, requests or ["Well?"], concurrency=1, retries=1)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('[body.input]\nq = "{question}"\nk = 3', {"input": {"q": AWKWARD, "k": 3}}),
        ("body = '''{\"q\": \"{{ prompt }}\", \"id\": null}'''", {"q": AWKWARD, "id": None}),
        ('body = { q = "Q: {question} {!other} $${X}" }', {"q": f"Q: {AWKWARD} {{other}} ${{X}}"}),
        ('body = { m = "{messages}" }', {"m": [{"role": "user", "content": AWKWARD}]}),
        ('body = "{question}"', AWKWARD),
    ],
)
def test_a_question_arrives_verbatim_and_expands_nothing(server, body, expected):
    ask(server.described(f'reply = "answer"\n{body}'), AWKWARD)
    assert server.calls[0].body == expected


def test_a_get_carries_the_question_in_its_query(server):
    text = 'method = "get"\nreply = "answer"\n[query]\nq = "{question}"\nstream = false'
    ask(server.described(text, "/ask?v=2"), AWKWARD)
    [call] = server.calls
    assert (call.method, call.body) == ("GET", None)
    assert call.query == {"v": "2", "q": AWKWARD, "stream": "false"}


def test_settings_keep_their_types_and_unset_ones_are_left_out(server):
    spec = server.described("""reply = "answer"
        [body]
        temperature = "{temperature}"
        session = "{uuid}"
        messages = [{ role = "system", content = "{system}" }, { content = "{question}" }]""")
    ask(spec, "A", Request(prompt="B", system="Be brief.", temperature=0), extra_body={"k": 2})
    bare, full = (call.body for call in server.calls)
    assert bare.pop("session") != full.pop("session")
    assert bare == {"messages": [{"content": "A"}], "k": 2}
    assert (full["temperature"], full["messages"][0]["content"]) == (0, "Be brief.")


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        ("choices[0].message.content", {"choices": [{"message": {"content": "49"}}]}),
        ("$.output.answer", Response(201, {"output": {"answer": "<think>Hm.</think>49"}})),
        ("0.text", [{"text": "49"}]),
        ("messages[-1]['a.b']", {"messages": [{}, {"a.b": 49}], "error": None}),
        ("content[*].text", {"content": [{"text": "4"}, {"tool": 1}, {"text": "9"}]}),
        ("", "49"),
    ],
)
def test_the_reply_is_found_by_its_path(server, path, sent):
    server.respond = lambda call: sent
    [reply] = ask(server.described(PLAIN.replace("answer", path)))
    assert (reply.text, reply.contexts) == ("49", None)


def test_contexts_usage_and_the_reason_for_stopping_are_read(server):
    found = [{"content": "It is $49.", "document_name": "Kettle"}]
    sent = {
        "A": {"metadata": {"retriever_resources": found, "usage": {"prompt_tokens": 7}}},
        "B": {"metadata": {"retriever_resources": []}, "finish_reason": "length"},
        "C": {},
        "D": {"finish_reason": "content_filter"},
    }
    server.respond = lambda call: {"answer": "x", **sent[call.body["query"]]}
    with opened(server.described(f'contexts = "metadata.retriever_resources"\n{PLAIN}')) as model:
        a, b, c, d = replies(model, "ABCD")
    assert (a.contexts, a.prompt_tokens) == ((Context(text="It is $49.", title="Kettle"),), 7)
    assert (b.contexts, b.finish, c.contexts, d.finish) == ((), "length", None, "blocked")
    assert "nothing at metadata.retriever_resources" in model.notes[0]


@pytest.mark.parametrize(
    ("sent", "detail"),
    [
        ({"message": "Index warming up"}, 'no answer is at answer in {"message": "Index warming'),
        ({"answer": None}, '{"answer": null}'),
        ({"answer": {"text": "Yes"}}, '{"answer": {"text": "Yes"}}'),
        ({"answer": "<!DOCTYPE html><title>Down</title>"}, "Down"),
        ({"answer": "Yes", "error": {"message": "No database"}}, "No database"),
        ({"answer": "Try later", "success": False}, "reports a failure"),
        (
            Response(200, b"<style>a{}</style><h1>Log in</h1>", {"Content-Type": "text/html"}),
            '"Log in"',
        ),
        (Response(200, b"Yes"), "not valid JSON: Yes"),
    ],
)
def test_what_is_no_reply_is_an_error_that_names_what_came(server, sent, detail):
    server.respond = lambda call: sent if call.body["query"] == "B" else {"answer": "Yes"}
    good, bad = ask(server.described(PLAIN), "A", "B")
    assert (good.text, bad.finish, bad.text) == ("Yes", "error", "")
    assert detail in bad.detail


def test_a_wrong_path_stops_at_the_trial_call(server):
    with pytest.raises(
        InvalidInput, match=r'at output in {"answer": "Yes"}. Check reply in a.toml'
    ):
        ask(server.described(PLAIN.replace("answer", "output")), "A", "B")
    assert len(server.calls) == 1


def test_throttling_is_retried(server):
    answers = iter([Response(429, {}, {"Retry-After": "0"}), {"answer": "Yes"}])
    server.respond = lambda call: next(answers)
    assert ask(server.described(PLAIN))[0].text == "Yes"


@pytest.mark.parametrize(
    ("path", "rest"),
    [
        ("/chat", '[headers]\nX-Shop = "Token ${SHOP_PASS}"'),
        ("/chat", f'[headers]\nX-Shop = "{KEY}"'),
        ("/chat", 'who = "${SHOP_PASS}"'),
        ("/hook/${SHOP_PASS}?code=${SHOP_PASS}", ""),
    ],
)
def test_no_key_is_stored_though_the_server_echoes_it(server, path, rest):
    def echo(call):
        said = json.dumps(vars(call))
        assert KEY in said
        return {
            "0": {"answer": f"Yes {said}", "sources": [{"text": said, "url": KEY}]},
            "1": Response(400, {"detail": said}),
            "2": {"other": "x" * 110 + KEY, KEY: 1},
            "3": Response(200, f"<p>{KEY}</p>".encode(), {"Content-Type": "text/html"}),
        }[call.body["query"][9]]

    server.respond = echo
    spec = server.described(f'contexts = "sources"\n{PLAIN}{rest}', path)
    run = factmorph.run(CASES, model=spec, output="run", limits=Limits(retries=0))
    stored = "".join(file.read_text() for file in Path("run").iterdir())
    with opened(spec) as model:
        stored += model.render(Request(prompt="A"))
    assert (run.summary.verdicts["correct"], run.summary.verdicts["error"]) == (1, 3)
    assert KEY[:6] not in stored


def test_a_run_resumes_with_a_new_key_or_comment_but_not_with_another_body(server, monkeypatch):
    def run(text, **limits):
        spec = server.described(f'{text}\n[headers]\nAuthorization = "Bearer ${{SHOP_PASS}}"')
        return factmorph.run(CASES, model=spec, output="run", limits=Limits(**limits))

    monkeypatch.setenv("BOT", "first")
    text = PLAIN + 'bot = "${BOT}"'
    assert not run(text, max_calls=2).summary.complete
    with pytest.raises(InvalidInput, match="file_digest"):
        run(f"{text}\nk = 5")
    monkeypatch.setenv("BOT", "second")
    with pytest.raises(InvalidInput, match="file_digest"):
        run(text)
    monkeypatch.setenv("BOT", "first")
    monkeypatch.setenv("SHOP_PASS", "another-key")
    assert run(f"# Our bot.\n{text}").summary.complete
    assert len(server.calls) == len(CASES)


def test_base_url_moves_the_endpoint_to_another_server(server):
    Path("b.toml").write_text(f'url = "https://shop.invalid/v2/chat"\n{PLAIN}')
    ask("http:b.toml", base_url=server.url)
    assert server.calls[0].path == "/v2/chat"


@pytest.mark.parametrize(
    "setting", [{"system": "Be brief."}, {"temperature": 0}, {"max_tokens": 9}]
)
def test_a_setting_that_has_no_place_is_refused(server, setting):
    with pytest.raises(InvalidInput, match="would not reach http:a"):
        factmorph.run(
            CASES, model=server.described(PLAIN), output="r", prompting=Prompting(**setting)
        )
    assert not server.calls


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('[body]\nq = "{question}"', {}, "has no reply"),
        ('[body]\nq = "{question}"\nreply = "answer"', {}, r"reply inside \[body\]"),
        (f'{PLAIN}contexts = "sources"', {}, r"contexts inside \[body\]"),
        (f'context = "sources"\n{PLAIN}', {}, "Did you mean contexts"),
        (PLAIN.replace("{question}", "Hello"), {}, "no place for the question"),
        (PLAIN.replace("{question}", "{Question}"), {}, r"Write \{question\}"),
        (PLAIN.replace("{question}", "See {messages}"), {}, "whole value"),
        (PLAIN.replace("answer", "a[b"), {}, "reply: it is no path"),
        ('reply = "a"\nbody = \'{"q": {question}}\'', {}, "goes in quotes"),
        (f'method = "GET"\n{PLAIN}', {}, "GET has no body"),
        (PLAIN + 'key = "${NOT_SET_HERE}"', {}, "needs NOT_SET_HERE"),
        (PLAIN + '[headers]\nkey = "{SHOP_PASS}"', {}, r"as \$\{NAME\}"),
        (PLAIN + '[headers]\nkey = "Bearer $SHOP_PASS"', {}, r"as \$\{NAME\}"),
        (PLAIN + "when = 2024-01-01", {}, "body"),
        ("reply = ", {}, "not valid TOML"),
        (PLAIN, {"thinking": False}, "--thinking does not apply"),
        (PLAIN, {"extra_body": {"query": "Hi"}}, "cannot replace"),
        (PLAIN, {"base_url": "http://127.0.0.1:1/v1"}, "only the scheme, host and port"),
    ],
)
def test_a_mistake_in_the_file_is_named(server, text, options, message):
    with pytest.raises(InvalidInput, match=message):
        opened(server.described(text), **options)


def test_a_url_in_place_of_the_file_is_explained():
    with pytest.raises(InvalidInput, match="takes a TOML file"):
        opened("http://localhost:8000/chat")
