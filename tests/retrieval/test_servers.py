"""Other people's indexes, keys and faults, on a real OpenSearch."""

import base64
import uuid

import pytest
import requests

from factmorph.api.retrieving import build_index, search
from factmorph.errors import InvalidInput
from factmorph.retrieval import SearchFailed, open_retriever, served
from factmorph.retrying import Backoff
from tests.retrieval.corpora import ids, write_corpus
from tests.retrieval.shim import relaying

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("opensearch")]
either_client = pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])


@pytest.fixture
def shim(opensearch_url):
    with relaying(opensearch_url) as shim:
        yield shim


def put(url, body):
    requests.put(url, json=body).raise_for_status()


@pytest.fixture(scope="module")
def wiki(opensearch_url):
    """The mapping that UniFact's prep_elastic.py makes."""
    english = {"type": "text", "analyzer": "english"}
    put(f"{opensearch_url}/wiki", {"mappings": {"properties": {"title": english, "txt": english}}})
    row = {"title": "Oslo", "txt": "A city on a fjord.", "refresh": "wait_for"}
    put(f"{opensearch_url}/wiki/_doc/17?refresh=true", row)
    return "wiki"


@either_client
def test_unifacts_index_is_searched_and_never_replaced(kind, shim, wiki, tmp_path):
    spec = f"{kind}:{shim.url}/{wiki}"
    with pytest.raises(InvalidInput, match="factmorph did not make it"):
        build_index(write_corpus(tmp_path / "c.jsonl"), output=spec)
    [[hit]] = search(spec, ["cities"])
    assert (hit.id, hit.title, hit.text) == ("17", "Oslo", "A city on a fjord.")


def test_serverless_elasticsearch_which_hides_and_refuses_settings(shim, wiki, tmp_path):
    shim.is_serverless = True
    spec = f"elasticsearch:{shim.url}/{uuid.uuid4().hex}"
    build_index(write_corpus(tmp_path / "c.jsonl"), output=spec)
    with open_retriever(spec) as ours:
        assert ours.identity.startswith("elasticsearch:")
    assert search(f"elasticsearch:{shim.url}/{wiki}", ["cities"])[0][0].title == "Oslo"


def test_an_edit_on_the_server_changes_the_identity(opensearch_url):
    identities = []
    for text in ("first", "second"):
        put(f"{opensearch_url}/edited/_doc/1?refresh=true", {"contents": text})
        with open_retriever(f"opensearch:{opensearch_url}/edited") as retriever:
            identities.append(retriever.identity)
            assert retriever.search([text], 1)[0][0].text == text
    assert identities[0] != identities[1]


@pytest.mark.parametrize(
    ("field", "type_", "problem"),
    [
        ("txt", "text", "is empty"),
        ("blurb", "text", "no text field"),
        ("txt", "keyword", "no text"),
    ],
)
def test_an_index_that_could_find_nothing_is_refused(opensearch_url, field, type_, problem):
    url = f"{opensearch_url}/{uuid.uuid4().hex}"
    put(url, {"mappings": {"properties": {field: {"type": type_}}}})
    with pytest.raises(InvalidInput, match=problem):
        open_retriever(f"opensearch:{url}")


def test_the_elasticsearch_client_on_opensearch_names_the_fix(opensearch_url, wiki):
    with pytest.raises(InvalidInput, match=f"write opensearch:{opensearch_url}/wiki"):
        open_retriever(f"elasticsearch:{opensearch_url}/{wiki}")


FAULTS = {
    "timed out": lambda reply: reply["responses"][0].update(timed_out=True),
    "a shard did not": lambda reply: reply["responses"][0]["_shards"].update(successful=0),
    "queue is full": lambda reply: reply.update(responses=[{"error": {"reason": "queue is full"}}]),
    "no search server's": lambda reply: reply.update(responses=[]),
    "HTTP 503": lambda reply: (503, {"error": "starting"}),
    "Check the server": lambda reply: (200, "<html>Please log in</html>"),
}


@either_client
@pytest.mark.parametrize("cause", FAULTS)
def test_a_failed_search_is_never_a_list_of_hits(kind, cause, shim, wiki):
    with open_retriever(f"{kind}:{shim.url}/{wiki}") as retriever:
        shim.fault = lambda path, reply: FAULTS[cause](reply)
        with pytest.raises(SearchFailed, match=cause):
            retriever.search(["fjord"], 3)


@either_client
@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({"API_KEY": "s3cret"}, "ApiKey s3cret"),
        (
            {"USERNAME": "me", "PASSWORD": "s3cret"},
            f"Basic {base64.b64encode(b'me:s3cret').decode()}",
        ),
    ],
)
def test_keys_are_sent_and_never_shown(kind, variables, sent, shim, wiki, command, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(f"{kind.upper()}_{name}", value)
    assert command("search", f"{kind}:{shim.url}/{wiki}", "fjord").code == 0
    assert set(shim.authorizations) == {sent}

    shim.fault = lambda path, reply: (401, {"error": {"reason": f"{sent} or s3cret is wrong"}})
    refused = command("search", f"{kind}:{shim.url}/{wiki}", "fjord")
    assert (refused.code, refused.out) == (2, "")
    assert f"{kind.upper()}_API_KEY" in refused.err
    assert "s3cret" not in refused.err
    assert sent not in refused.err


def refusing_once(status):
    left = [status]

    def fault(path, reply):
        if path.endswith("_bulk") and left:
            reply["items"][1]["index"].update(status=left.pop(), error={"reason": "no room"})

    return fault


def test_a_passage_that_a_busy_server_turns_away_is_sent_again(shim, tmp_path, monkeypatch):
    monkeypatch.setattr(served, "_BACKOFF", Backoff(0, 0))
    shim.fault, spec = refusing_once(429), f"opensearch:{shim.url}/busy"
    assert build_index(write_corpus(tmp_path / "c.jsonl"), output=spec) == 4
    assert ids(search(spec, ["temples"])[0]) == ["k"]


def test_a_failed_upload_leaves_nothing_on_the_server(shim, opensearch_url, tmp_path):
    shim.fault = refusing_once(400)
    with pytest.raises(SearchFailed, match=r"did not store the passage 'k' \(no room\)"):
        build_index(write_corpus(tmp_path / "c.jsonl"), output=f"opensearch:{shim.url}/failed")
    assert requests.get(f"{opensearch_url}/failed*").json() == {}
