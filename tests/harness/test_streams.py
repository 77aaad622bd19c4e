"""Streamed replies, in the shapes that real servers give them, against a loopback server."""

from pathlib import Path

import pytest

import factmorph
from factmorph.errors import InvalidInput
from factmorph.harness import Request
from factmorph.records.cases import Case
from factmorph.records.replies import Context
from tests.harness import opened, replies
from tests.support.streaming_server import SSE, Streamed, lines, sse, streaming_server

PIECES = ["Zürich ", "has ", "1", "1", " trams", " 🚋."]
WHOLE = "".join(PIECES)
SO_FAR = ["".join(PIECES[:end]) for end in range(1, len(PIECES) + 1)]
PASSAGE = "Zürich has 11 trams."
DELTA = "choices[0].delta.content"


def chunk(finish=None, index=0, logprobs=None, **delta):
    choice = {"index": index, "delta": delta, "finish_reason": finish, "logprobs": logprobs}
    return {"object": "chat.completion.chunk", "model": "m", "choices": [choice]}


def each(field, texts=PIECES, **fixed):
    return [{**fixed, field: text} for text in texts]


OPENAI = [chunk(role="assistant", content=""), *(chunk(content=x) for x in PIECES)]
USAGE = {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 6}}
ANTHROPIC = [
    (x["type"], x)
    for x in (
        {"type": "message_start", "message": {"content": [], "stop_reason": None}},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hm."}},
        {"type": "ping"},
        *each("delta", each("text", type="text_delta"), type="content_block_delta"),
        {"type": "content_block_stop", "index": 1},
    )
]
OLLAMA = each("message", each("content", role="assistant"), done=False)
DIFY = [("ping", None), *each("answer", event="message", task_id="t")]
DIFY_END = {
    "event": "message_end",
    "metadata": {"retriever_resources": [{"document_name": "trams.md", "content": PASSAGE}]},
}
LANGSERVE = [("metadata", {"run_id": "r"}), *(("data", f'"{x}"') for x in PIECES)]
VERCEL = [
    {"type": "start"},
    {"type": "reasoning-delta", "id": "r", "delta": "Perhaps 12."},
    {"type": "tool-output-error", "toolCallId": "c", "errorText": "no timetable"},
    {"type": "source-url", "sourceId": "s", "url": "https://example.org/trams", "title": "Trams"},
    *each("delta", type="text-delta", id="t"),
    {"type": "text-end", "id": "t"},
]
VERCEL_4 = {"Content-Type": "text/plain", "x-vercel-ai-data-stream": "v1"}
VERCEL_4_TEXT = 'g:"Hm."\n' + "".join(f'0:"{x}"\n' for x in PIECES)
AZURE = lines(
    {"delta": {"role": "assistant"}, "context": {"data_points": {"text": [PASSAGE]}}},
    *each("delta", each("content", [None, *PIECES], role=None)),
    {"delta": {"role": "assistant"}, "context": {"followup_questions": ["And buses?"]}},
    headers={"Content-Type": "application/json-lines"},
)
RESPONSES = [
    {"type": "response.created"},
    {"type": "response.reasoning_summary_text.delta", "delta": "Hm."},
    {"type": "response.function_call_arguments.delta", "delta": '{"city":'},
    *each("delta", type="response.output_text.delta"),
]


def anthropic(reason):
    return sse(*ANTHROPIC, {"type": "message_delta", "delta": {"stop_reason": reason}})


SHAPES = {
    "openai": (DELTA, sse(*OPENAI, chunk("stop"), USAGE, "[DONE]")),
    "open after its end": (DELTA, sse(*OPENAI, chunk("stop"), "[DONE]", ending="never")),
    "responses": ("delta", sse(*RESPONSES, {"type": "response.completed"})),
    "anthropic": ("delta.text", anthropic("end_turn")),
    "ollama": ("message.content", lines(*OLLAMA, {"message": {"content": ""}, "done": True})),
    "azure": ("delta.content", AZURE),
    "dify": ("answer", sse(*DIFY, DIFY_END)),
    "dify replaces": (
        "answer",
        sse({"event": "message", "answer": "No."}, {"event": "message_replace", "answer": WHOLE}),
    ),
    "langserve": ("", sse(*LANGSERVE, ("end", None))),
    "vercel": ("delta", sse(*VERCEL, {"type": "finish"}, "[DONE]")),
    "vercel 4": ("delta", Streamed(VERCEL_4_TEXT + 'd:{"finishReason":"stop"}\n', VERCEL_4)),
    "plain": ("", sse(*PIECES, "[DONE]")),
    "plain, no space": ("", Streamed("".join(f"data:{x}\n\n" for x in PIECES), SSE)),
    "plain, named": ("", sse(("status", "Searching"), *PIECES, ("end", "Stream closed"))),
    "plain, so far": ("", sse(*SO_FAR)),
    "so far": ("text", sse(*each("text", [*SO_FAR, WHOLE]))),
    "so far, revised": ("text", sse(*each("text", [*SO_FAR[:4], "Zurich has 11 trams", WHOLE]))),
    "whole at the end": ("text", sse(*each("text"), {"text": WHOLE})),
    "whole in its own event": ("text", sse(*each("text", type="token"), ("done", {"text": WHOLE}))),
    "last piece ends": ("t", sse(*each("t", PIECES[:-1], done=False), {"t": " 🚋.", "done": True})),
    "kinds under other names": (
        "t",
        sse({"phase": "thinking", "t": "Hm."}, {"kind": "tool", "t": "12"}, *each("t")),
    ),
    "busy": ("t", sse({"status": "searching", "t": "Looking"}, *each("t", status="streaming"))),
    "flagged thoughts": ("t", sse({"thinking": True, "t": "Hm."}, *each("t", thinking=False))),
    "codes of success": ("t", sse(*each("t", code=200, error_message=None), {"detail": ""})),
    "the question echoed": ("content", sse({"role": "user", "content": "?"}, *each("content"))),
    "comments and CRLF": (
        "t",
        Streamed("\ufeff: hi\n\n" + sse(*each("t")).text.replace("\n\n", "\r\n:\r\n\r\n"), SSE),
    ),
    "JSON over lines": ("t", Streamed(f'data: {{\ndata:  "t": "{WHOLE}"\ndata: }}\n\n', SSE)),
    "no blank lines": ("t", Streamed(sse(*each("t")).text.replace("\n\n", "\n"), SSE)),
    "lines called events": ("t", lines(*each("t"), headers=SSE)),
    "half an emoji": ("t", sse(*each("t", [WHOLE[:-2] + "\ud83d", "\ude8b."]))),
}
BROKEN = {
    "dropped": ("t", sse(*each("t"), ending="drop"), "connection broke"),
    "endless": ("t", sse(*each("t"), ending="never"), "no reply within"),
    "empty": ("t", sse(), "empty"),
    "half an event": ("t", Streamed('data: {"t": "No"}\n\ndata: {"t": "t s', SSE), "broke off"),
    "half a piece": ("", Streamed("data: No\n\ndata: t s", SSE), "broke off"),
    "half a line": ("t", Streamed('{"t": "No"}\n{"t": "t s', AZURE.headers), "broke off"),
    "garbled": ("t", sse({"t": "It is"}, '{"t": " not', {"t": " so"}), "broke off"),
    "openai": (DELTA, sse(*OPENAI), "broke off"),
    "responses": ("delta", sse(*RESPONSES), "broke off"),
    "anthropic": ("delta.text", sse(*ANTHROPIC), "broke off"),
    "ollama": ("message.content", lines(*OLLAMA), "broke off"),
    "dify": ("answer", sse(*DIFY), "broke off"),
    "langserve": ("", sse(*LANGSERVE), "broke off"),
    "vercel": ("delta", sse(*VERCEL), "broke off"),
    "vercel 4": ("delta", Streamed(VERCEL_4_TEXT, VERCEL_4), "broke off"),
    "after a tool": (DELTA, sse(chunk("tool_calls"), *OPENAI), "broke off"),
    "error field": (DELTA, sse(*OPENAI, {"error": {"message": "Boom"}}, "[DONE]"), "Boom"),
    "error line": ("message.content", lines(*OLLAMA, {"error": "Boom"}), "Boom"),
    "error event": ("", sse(*LANGSERVE, ("error", {"message": "Boom"}), ("end", None)), "Boom"),
    "error type": ("delta", sse(*VERCEL, {"type": "error", "errorText": "Boom"}, "[DONE]"), "Boom"),
    "error text": ("", sse(*PIECES, "[ERROR] Boom", "[DONE]"), "Boom"),
    "error detail": ("t", sse(*each("t"), {"detail": "Boom"}), "Boom"),
    "error code": ("t", sse(*each("t"), {"code": 500, "message": "Boom"}, "[DONE]"), "Boom"),
    "error message": ("t", sse(*each("t"), {"errorMessage": "Boom"}, "[DONE]"), "Boom"),
    "error kind": ("t", sse(*each("t"), {"event_type": "error", "t": "Boom"}), "Boom"),
    "error in words": ("t", sse(*each("t"), "Error: no more credit"), "error message"),
    "aborted": ("delta", sse(*VERCEL, {"type": "abort"}, "[DONE]"), "abort"),
    "eleven or one": ("t", sse({"t": "1"}, {"t": "1", "done": True}), "add up or repeat"),
}


@pytest.fixture
def server(tmp_path, monkeypatch, short_backoff):
    monkeypatch.chdir(tmp_path)
    with streaming_server() as http:
        yield http


def described(server, path, more=""):
    text = f'url = "{server.url}"\nreply = "{path}"\n{more}\n[body]\nq = "{{question}}"'
    Path("a.toml").write_text(text)
    return "http:a.toml"


def ask(server, path, *streams, more=""):
    """The replies to one question for each stream."""
    server.respond = lambda body: streams[int(body["q"])]
    timeout = 0.5 if streams[0] is BROKEN["endless"][1] else 30
    with opened(described(server, path, more)) as model:
        prompts = map(str, range(len(streams)))
        return replies(model, list(prompts), concurrency=1, retries=0, timeout=timeout)


def ask_openai(server, stream, *requests, **options):
    server.respond = lambda body: stream
    with opened("openai:m", base_url=server.url, **options) as model:
        return replies(model, requests or ["Well?"], retries=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_pieces_are_joined(server, shape):
    (reply,) = ask(server, *SHAPES[shape])
    assert (reply.text, reply.finish, reply.detail) == (WHOLE, "stop", "")


@pytest.mark.parametrize("shape", BROKEN)
def test_a_stream_that_is_not_whole_is_a_failed_call(server, shape):
    path, stream, why = BROKEN[shape]
    (reply,) = ask(server, path, stream)
    assert (reply.text, reply.finish) == ("", "error")
    assert why in reply.detail


@pytest.mark.parametrize(
    ("stream", "text"),
    [
        (sse("1", "1"), "11"),
        (sse("$", "1.50", " ", "[1]", " null"), "$1.50 [1] null"),
        (sse("It", " is", " ", '"so"'), 'It is "so"'),
        (sse("Bern", "\n", "It is"), "Bern\nIt is"),
        (Streamed("data: Bern\ndata: It is\n\n", SSE), "Bern\nIt is"),
        (sse("Yes", "Yes."), "Yes."),
        (sse("Bern", ("done", "Bern")), "Bern"),
        (sse("1", "0", "0", "0", "0"), "10000"),
        (sse("Bora", " Bora"), "Bora Bora"),
        (sse(("end", "done")), None),
    ],
)
def test_short_plain_pieces(server, stream, text):
    _, reply = ask(server, "", sse("Yes"), stream)
    assert (reply.text, reply.finish) == ((text, "stop") if text else ("", "error"))


@pytest.mark.parametrize(("habit", "text"), [(PIECES, "11"), (SO_FAR, "1")])
def test_a_clear_stream_settles_an_unclear_one(server, habit, text):
    _, reply = ask(server, "t", sse(*each("t", habit)), BROKEN["eleven or one"][1])
    assert reply.text == text


VERCEL_STEPS = 'f:{}\n0:"Let me look."\ne:{"finishReason":"tool-calls"}\n0:" Bern."\n'
AG_UI = [{"type": "TEXT_MESSAGE_START"}, *each("delta", type="TEXT_MESSAGE_CONTENT")]
ENDED = {
    **{name: SHAPES[name] for name in ("responses", "anthropic", "ollama", "dify", "langserve")},
    "openai": (DELTA, sse(*OPENAI, chunk("stop"))),
    "openai with a tool": (DELTA, sse(*OPENAI, chunk("tool_calls"), *OPENAI, chunk("stop"))),
    "vercel 4 with a tool": ("delta", Streamed(VERCEL_STEPS + "d:{}\n", VERCEL_4)),
    "vercel's own writer": ("delta", sse({"type": "text-start"}, *VERCEL[4:], "[DONE]")),
    "ag-ui": ("delta", sse(*AG_UI, {"type": "RUN_FINISHED"})),
}


@pytest.mark.parametrize("shape", ENDED)
def test_a_stream_that_a_proxy_closes_after_any_event_is_a_failed_call(server, shape):
    path, whole = ENDED[shape]
    gap = "\n\n" if whole.headers is SSE else "\n"
    events = [x + gap for x in whole.text.split(gap)[:-1]]
    cuts = [Streamed("".join(events[:end]), whole.headers) for end in range(3, len(events))]
    # The whole one comes last, so that the others cannot be judged by its example.
    found = [reply.finish for reply in ask(server, path, *cuts, whole)]
    assert found == ["error"] * len(cuts) + ["stop"]


def test_an_end_that_was_marked_once_is_awaited(server):
    found = ask(server, "t", sse(*each("t"), "[DONE]"), sse(*each("t", PIECES[:3])))
    assert [reply.finish for reply in found] == ["stop", "error"]


def test_the_file_may_name_the_end_or_say_there_is_none(server):
    found = ask(
        server, "t", sse({"t": "No"}), sse({"t": "No"}, ("bye", {})), more='end_event="bye"'
    )
    assert [reply.finish for reply in found] == ["error", "stop"]
    assert ask(server, DELTA, sse(*OPENAI), more="end_event = false")[0].text == WHOLE


def test_text_in_two_kinds_of_event_is_not_mixed(server):
    stream = sse({"type": "plan", "t": "Look it up. "}, *each("t", type="answer"))
    with pytest.raises(InvalidInput, match=r"\(plan, answer\).*reply_event"):
        ask(server, "t", stream)
    assert ask(server, "t", stream, more='reply_event = "answer"')[0].text == WHOLE


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        (SHAPES["openai"][1], r'no answer is at answer in .*"delta": \{"content"'),
        (
            Streamed(sse(*each("answer")).text, {"Content-Type": "text/plain"}),
            "calls it text/plain",
        ),
        (Streamed("data: Bern\nis it\n\n", SSE), "outside any event"),
    ],
)
def test_a_wrong_path_or_type_fails_the_trial(server, stream, message):
    with pytest.raises(InvalidInput, match=message):
        ask(server, "answer", stream)


@pytest.mark.parametrize(
    ("path", "stream", "finish"),
    [
        ("delta.text", anthropic("max_tokens"), "length"),
        ("t", sse(*each("t", stop=False), {"stop": True, "stop_type": "limit"}), "length"),
        ("message.content", lines(*OLLAMA, {"done": True, "done_reason": "length"}), "length"),
        ("delta", sse(*RESPONSES, {"type": "response.incomplete"}), "length"),
        ("delta", sse(*VERCEL, {"type": "finish", "finishReason": "content-filter"}), "blocked"),
    ],
)
def test_a_cut_or_filtered_reply_is_marked(server, path, stream, finish):
    assert ask(server, path, stream)[0].finish == finish


@pytest.mark.parametrize(
    ("path", "stream", "place", "context"),
    [
        (*SHAPES["azure"], "context.data_points.text", Context(text=PASSAGE)),
        (*SHAPES["dify"], "metadata.retriever_resources", Context(text=PASSAGE, title="trams.md")),
        (*SHAPES["vercel"], "", Context(title="Trams", source="https://example.org/trams")),
        ("", sse(("sources", ["trams.pdf"]), *PIECES), "", Context(source="trams.pdf")),
        ("t", sse(*each("t", s=[PASSAGE])), "s", Context(text=PASSAGE)),
        ("d", sse({"type": "sources", "d": [PASSAGE]}, *each("d")), "d", Context(text=PASSAGE)),
    ],
)
def test_contexts_come_in_any_event(server, path, stream, place, context):
    (reply,) = ask(server, path, stream, more=f'contexts = "{place}"')
    assert (reply.text, reply.contexts) == (WHOLE, (context,))


def test_a_link_never_shows_that_a_fact_was_not_retrieved(server):
    sources = [{"title": "Prices", "url": "https://example.org/p"}, {"text": "Mugs are blue."}]
    server.respond = lambda body: sse({"t": "The Aurora Kettle costs $59."}, {"sources": sources})
    case = Case(question="What does the Aurora Kettle cost?", answer="$49")
    run = factmorph.run([case], model=described(server, "t", 'contexts = "sources"'), output="run")
    ((_, result),) = run.outcomes()
    assert result.contexts[0] == Context(title="Prices", source="https://example.org/p")
    assert (result.verdict, result.retrieval.outcome) == ("hallucinated", "unclear")
    assert (result.diagnosis, result.support.outcome) == (None, "unchecked")


def test_openai_chunks_keep_reasoning_logprobs_and_usage(server):
    said = (chunk(content=x, logprobs={"content": [{"token": x, "logprob": -1}]}) for x in PIECES)
    thought = (chunk(reasoning_content=x) for x in ("Count", " them."))
    stream = sse({"choices": []}, *thought, *said, chunk("stop"), USAGE, "[DONE]")
    asked = Request(prompt="Well?", logprobs=0)
    (reply,) = ask_openai(server, stream, asked, extra_body={"stream": True})
    assert server.bodies[0]["stream"] is True
    assert (reply.text, reply.thinking, reply.completion_tokens) == (WHOLE, "Count them.", 6)
    assert [token.text for token in reply.tokens] == PIECES


def test_openai_samples_are_kept_apart(server):
    stream = sse(
        *(chunk(content=text, index=at) for at, text in [(1, "N"), (0, "1"), (1, "o"), (0, "1")]),
        *(chunk("stop", 0), chunk("length", 1), "[DONE]"),
    )
    draws = (Request(prompt="Well?", temperature=1, sample=n) for n in range(2))
    found = ask_openai(server, stream, *draws)
    assert [(x.text, x.finish) for x in found] == [("11", "stop"), ("No", "length")]


@pytest.mark.parametrize("shape", ["openai", "error field", "after a tool"])
def test_a_broken_openai_stream_is_a_failed_call(server, shape):
    (reply,) = ask_openai(server, BROKEN[shape][1])
    assert (reply.text, reply.finish) == ("", "error")
