"""What a function may return. The libraries' objects are stood in for by their fields."""

import asyncio
import enum
import itertools
from types import SimpleNamespace as Fields

import pytest
import requests

from factmorph.errors import InvalidInput
from factmorph.records.replies import Context
from tests.harness import opened, replies

PIECES = ["It has ", "1", "1", " trams."]
Status = enum.Enum("Status", {"ERROR": "error"})
WHOLE = "".join(PIECES)


def langchain(content, kind="ai", reason=None, **more):
    noted = {"finish_reason": reason} if reason else {}
    return Fields(type=kind, content=content, response_metadata=noted, **more)


def completion(content=WHOLE, reason="stop", **more):
    message = Fields(role="assistant", content=content, **more)
    usage = Fields(prompt_tokens=9, completion_tokens=4)
    return Fields(choices=[Fields(message=message, finish_reason=reason)], usage=usage)


def chunk(content=None, reason=None):
    return Fields(choices=[Fields(delta=Fields(content=content), finish_reason=reason)])


def response(text, **more):
    return Fields(object="response", output=[text] if text else None, output_text=text, **more)


async def later(pieces):
    for piece in pieces:
        yield await asyncio.sleep(0, piece)


def reply_to(output, **limits):
    with opened(lambda prompt: output) as model:
        return replies(model, ["Well?"], retries=0, **limits)[0]


BLOCKS = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": WHOLE}]
MESSAGES = {
    "langchain": langchain(WHOLE),
    "blocks": langchain(BLOCKS),
    "langgraph": {"messages": [langchain("Well?", "human"), langchain(WHOLE)]},
    "in a dict": {"answer": langchain(WHOLE)},
    "agent": {"input": "Well?", "output": WHOLE},
    "completion": completion(),
    "its message": completion().choices[0].message,
    "refusal": completion(None, refusal=WHOLE),
    "response": response(WHOLE, status="completed"),
    "as a dict": {"choices": [{"message": {"role": "assistant", "content": WHOLE}}]},
}
STREAMS = {
    "text": [None, *PIECES],
    "so far": list(itertools.accumulate(PIECES)),
    "langchain": [langchain(x, "AIMessageChunk") for x in ("", *PIECES)],
    "with a tool": [langchain("12", "tool"), *(langchain(x, "AIMessageChunk") for x in PIECES)],
    "chain": [{"input": "Well?"}, *({"answer": x} for x in PIECES)],
    "whole at the end": [*PIECES, {"answer": WHOLE}],
    "openai": [*map(chunk, PIECES), chunk(reason="stop"), Fields(choices=[])],
    "bare deltas": [{"role": "assistant", "content": ""}, *({"content": x} for x in PIECES)],
    "typed": [
        {"type": "status", "content": "Searching"},
        *({"type": "token", "content": x} for x in PIECES),
    ],
    "responses": [
        Fields(type="response.created", response=response("")),
        *(Fields(type="response.output_text.delta", delta=x) for x in PIECES),
        Fields(type="response.output_text.done", text=WHOLE),
        Fields(type="response.completed", response=response(WHOLE)),
    ],
}


@pytest.mark.parametrize("shape", MESSAGES)
def test_a_message_gives_its_text(shape):
    reply = reply_to(MESSAGES[shape])
    assert (reply.text, reply.finish) == (WHOLE, "stop")


@pytest.mark.parametrize("kind", [iter, later])
@pytest.mark.parametrize("shape", STREAMS)
def test_a_stream_is_joined(shape, kind):
    reply = reply_to(kind(STREAMS[shape]))
    assert (reply.text, reply.finish) == (WHOLE, "stop")


def test_reasoning_and_counts_are_kept():
    assert reply_to(langchain(BLOCKS)).thinking == "Hm."
    reply = reply_to(completion(reasoning_content="Hm."))
    assert (reply.thinking, reply.prompt_tokens, reply.completion_tokens) == ("Hm.", 9, 4)


@pytest.mark.parametrize(
    "output",
    [
        (iter(PIECES), ["A passage."]),
        {"answer": later(PIECES), "contexts": ["A passage."]},
        Fields(response="", response_gen=iter(PIECES), source_nodes=["A passage."]),
        iter([{"context": ["A passage."]}, *PIECES, {"context": ["A passage."]}]),
    ],
)
def test_contexts_come_beside_a_stream_or_in_it(output):
    reply = reply_to(output)
    assert (reply.text, reply.contexts) == (WHOLE, (Context(text="A passage."),))


@pytest.mark.parametrize(
    ("output", "finish", "why"),
    [
        (completion(reason="length"), "length", ""),
        (langchain(WHOLE, reason="MAX_TOKENS"), "length", ""),
        (response("", incomplete_details={"reason": "max_output_tokens"}), "length", ""),
        (completion(None, "content_filter"), "blocked", "filter"),
        (response("It", status="failed"), "error", "returned an error"),
        (completion(None, "tool_calls"), "error", "a tool"),
        (langchain("", tool_calls=[{"name": "search"}]), "error", "a tool"),
        (map(chunk, PIECES), "error", "broke off"),
        (iter([*PIECES, {"error": "Boom"}]), "error", "Boom"),
        (iter([*PIECES, {"type": "error", "message": "Boom"}]), "error", "Boom"),
        ({"type": "error", "content": "Boom"}, "error", "Boom"),
        (iter([*PIECES, {"status_code": 500, "message": "Boom"}]), "error", "Boom"),
        ({"answer": "Sorry.", "status": "error"}, "error", "returned an error"),
        ({"answer": "Sorry.", "success": False}, "error", "returned an error"),
        ({"answer": "Sorry.", "status_code": 503}, "error", "returned an error"),
        ({"result": {"answer": "Sorry.", "status": "failed"}}, "error", "returned an error"),
        (Fields(answer="Sorry.", status=Status.ERROR), "error", "returned an error"),
        (Fields(answer="Sorry.", error="Boom"), "error", "Boom"),
        ({"answer": WHOLE, "status": "ok", "status_code": 200, "errors": []}, "stop", ""),
        (iter([{"answer": x, "finish_reason": None} for x in PIECES]), "error", "broke off"),
        (iter([{"event": "message", "task_id": "t", "answer": WHOLE}]), "error", "broke off"),
        (completion(reason="content_filter: RECITATION"), "blocked", "filter"),
        (completion(reason="paused"), "length", ""),
        (iter([]), "error", "empty"),
        (itertools.repeat("And so on. " * 1000), "error", "larger than 16 MiB"),
    ],
)
def test_what_is_no_whole_answer_does_not_pass_for_one(output, finish, why):
    reply = reply_to(output)
    assert (reply.finish, why in reply.detail) == (finish, True)


def test_an_endless_stream_times_out():
    async def endless():
        while True:
            yield await asyncio.sleep(0.01, "And")

    assert "no reply within" in reply_to(endless(), timeout=0.1).detail


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, "returned NoneType"),
        (49, "returned int"),
        (["Yes", "No"], "returned list"),
        (requests.Response(), "returned Response"),
        ({"message": "Forbidden"}, "a dict with message"),
        ({"answer": {"price": 49}}, "an answer that is a dict with price"),
        (langchain("Well?", "human"), "a human message"),
        (iter(["Yes", b"!"]), "streams bytes"),
        (iter(["It is", {"text": " not"}, " so."]), "streams a dict with text"),
        (iter([{"token": "Yes"}]), "streams a dict with token"),
    ],
)
def test_any_other_type_fails_the_trial(output, message):
    with pytest.raises(InvalidInput, match=f"trial call: .*{message}"):
        reply_to(output)
