"""What a function may return beside its answer."""

from contextlib import closing
from types import SimpleNamespace as Thing

import pytest

from factmorph.errors import InvalidInput
from factmorph.harness import ReplyCache
from factmorph.records.replies import Context, Reply
from tests.harness import opened, replies

TEXT = "The Aurora Kettle costs $49."
PLAIN, FILED = Context(text=TEXT), Context(text=TEXT, source="a.md")


def reply_to(output):
    with opened(lambda prompt: output) as model:
        return replies(model, ["Price?"])[0]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([TEXT, " "], PLAIN),
        (TEXT, PLAIN),
        ([[TEXT]], PLAIN),
        (iter([TEXT]), PLAIN),
        ([(TEXT, 0.8)], PLAIN),
        ([Thing(id="7", page_content=TEXT, metadata={"source": "a.md"})], FILED),
        ([(Thing(page_content=TEXT, metadata={"source": "a.md"}), 0.3)], FILED),
        ([Thing(node=Thing(text=TEXT, metadata={"file_name": "a.md"}), score=1.0)], FILED),
        ([Thing(content=TEXT, meta={"file_path": "a.md"})], FILED),
        ([{"id": 3, "payload": {"text": TEXT}}], Context(text=TEXT, source="3")),
        ([{"content": {"text": TEXT}, "score": 1}], PLAIN),
        ([{"content": TEXT, "document_name": "Kettles"}], Context(text=TEXT, title="Kettles")),
    ],
)
def test_contexts_are_read_from_the_shapes_of_common_libraries(given, expected):
    assert reply_to({"answer": "$49", "contexts": given}).contexts == (expected,)


@pytest.mark.parametrize(
    "output",
    [
        Reply(text="<think>Hm.</think>$49", contexts=[TEXT]),
        ("$49", [TEXT]),
        {"input": "Price?", "context": [TEXT], "answer": "$49"},
        {"query": "Price?", "result": "$49", "source_documents": [TEXT]},
        Thing(response="$49", source_nodes=[TEXT]),
    ],
)
def test_the_ways_to_return_an_answer_with_its_contexts(output):
    reply = reply_to(output)
    assert (reply.text, reply.contexts) == ("$49", (PLAIN,))


def test_retrieving_nothing_differs_from_reporting_nothing_even_in_the_cache():
    outputs = {"a": "x", "b": {"answer": "x", "contexts": []}, "c": ("x", [TEXT])}
    with opened(lambda prompt: outputs[prompt]) as model, closing(ReplyCache(model)) as cache:
        replies(model, "abc", cache)
        found = [(reply.cached, reply.contexts) for reply in replies(model, "abc", cache)]
    assert found == [(True, None), (True, ()), (True, (PLAIN,))]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ({"reply": "$49"}, "returned a dict with reply"),
        ({"answer": "$49", "contexts": [{"rank": 1}]}, "a dict with rank, and holds no text"),
    ],
)
def test_a_shape_that_cannot_be_read_stops_the_run_at_its_trial(output, message):
    with pytest.raises(InvalidInput, match=message):
        reply_to(output)


@pytest.mark.parametrize(
    "output",
    [
        {"answer": None, "contexts": []},
        {"answer": "Sorry.", "error": "the index is down"},
        Reply(text="$49", finish="error", detail="the index is down"),
        {"answer": "$49", "contexts": (1 / 0 for _ in "x")},
    ],
)
def test_a_returned_failure_is_an_error(output):
    reply = reply_to(output)
    assert (reply.finish, reply.text) == ("error", "")


def test_contexts_under_an_unknown_name_are_pointed_out():
    with opened(lambda prompt: {"answer": "$49", "chunks": [TEXT]}) as model:
        assert replies(model, ["Price?"])[0].contexts is None
    assert model.notes == ['The function returns no "contexts". These were not read: chunks.']


def test_contexts_hold_no_key_and_can_be_written(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "sk-0123456789")
    given = {"text": "Half \ud83d sk-0123456789", "url": "a?key=sk-0123456789"}
    [context] = reply_to({"answer": "x", "contexts": [given]}).contexts
    assert context == Context(text="Half ? [redacted]", source="a?key=[redacted]")
