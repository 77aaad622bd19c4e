import sys
from types import SimpleNamespace

import pytest

from factmorph.errors import InvalidInput
from factmorph.retrieval import Hit, Retriever, SearchFailed, open_retriever


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def open_(own):
        monkeypatch.setitem(sys.modules, "own_app", SimpleNamespace(find=own))
        return open_retriever("python:own_app:find")

    return open_


class Echo(Retriever):
    identity = "echo 1"

    def search(self, queries, k):
        return [[Hit("1", "Echo", query, score=2.5)] for query in queries if query]


@pytest.mark.parametrize("own", [Echo, Echo(), lambda: Echo()])
def test_a_retriever_can_be_named_or_made(opened, own):
    retriever = opened(own)
    assert retriever.identity == "echo 1"
    assert retriever.search(["hello"], 3) == [[Hit("1", "Echo", "hello", score=2.5)]]


def test_a_function_may_give_strings_or_dicts(opened):
    retriever = opened(lambda query, k: [{"id": 7, "text": query, "score": 3}, "second", "third"])
    [[first, second]] = retriever.search(["first"], 2)
    assert first == Hit("7", "", "first", score=3.0)
    assert (second.text, second.score) == ("second", 0.5)
    assert retriever.identity == "python:own_app:find"


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        (lambda query, k: 1 / 0, "ZeroDivisionError"),
        (lambda query, k: None, "returned NoneType"),
        (lambda query, k: "one text", "returned str"),
        (lambda query, k: [{"body": "x"}], "a string as text"),
        (lambda query, k: [{"text": "x", "score": float("nan")}], "score nan"),
        (Echo, "1 results for 2 queries"),
    ],
)
def test_its_faults_are_errors(opened, own, cause):
    with pytest.raises(SearchFailed, match=cause):
        opened(own).search(["", "query"], 3)


@pytest.mark.parametrize("own", [3, lambda query: [], lambda: 3])
def test_what_cannot_search_is_refused_at_once(opened, own):
    with pytest.raises(InvalidInput, match="takes a query and k"):
        opened(own)
