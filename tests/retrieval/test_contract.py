"""What an index does, wherever it lies."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from factmorph.api.retrieving import build_index, search
from factmorph.errors import InvalidInput
from factmorph.retrieval import Hit, open_retriever
from tests.retrieval.corpora import TOWNS, ids, write_corpus
from tests.retrieval.shim import relaying

SERVED = [pytest.mark.slow, pytest.mark.xdist_group("opensearch")]


@pytest.fixture(
    scope="module",
    params=[
        "folder",
        pytest.param("opensearch", marks=SERVED),
        pytest.param("elasticsearch", marks=SERVED),
    ],
)
def new_spec(request, tmp_path_factory):
    if request.param == "folder":
        yield lambda: str(tmp_path_factory.mktemp("index"))
    elif request.param == "opensearch":
        url = request.getfixturevalue("opensearch_url")
        yield lambda: f"opensearch:{url}/{uuid.uuid4().hex}"
    else:
        with relaying(request.getfixturevalue("opensearch_url")) as shim:
            yield lambda: f"elasticsearch:{shim.url}/{uuid.uuid4().hex}"


@pytest.fixture(scope="module")
def towns(new_spec, tmp_path_factory):
    spec = new_spec()
    assert build_index(write_corpus(tmp_path_factory.mktemp("c") / "c.jsonl"), output=spec) == 4
    with open_retriever(spec) as retriever:
        yield retriever


def identity_of(spec):
    with open_retriever(spec) as retriever:
        return retriever.identity


def test_hits_come_best_first_with_their_texts(towns):
    [[best, second]] = towns.search(["the capital of Peru"], 5)
    sentences = ("The capital of Peru.", "It hardly ever rains.")
    assert best == Hit("l", "Lima", " ".join(sentences), sentences, best.score)
    assert second == Hit("o", "Oslo", TOWNS[3]["text"], (), second.score)
    assert best.score > second.score > 0
    assert ids(towns.search(["the capital of Peru"], 1)[0]) == ["l"]


def test_case_accents_and_endings_do_not_matter(towns):
    found = towns.search(["ZURICH", "Zu\u0308rich", "an emperor's temple", "raining"], 3)
    assert list(map(ids, found)) == [["z"], ["z"], ["k"], ["l"]]


@pytest.mark.parametrize(
    "query",
    ["-fjord", "NOT fjord", "title:fjord", '"fjord', "(fjord^9~", "fjord AND xyz", "fjord\0\ud83d"],
)
def test_query_text_is_never_syntax(towns, query):
    assert towns.search([query], 5) == towns.search(["fjord"], 5) != [[]]


def test_queries_without_a_match_keep_their_place(towns):
    found = towns.search(["", "*", "the", "fj*", "/.*/", "lake"] * 10, 5)
    assert list(map(ids, found)) == [[], [], [], [], [], ["z"]] * 10
    assert towns.search([], 5) == []


@pytest.mark.parametrize(
    "filler", [" ".join(f"w{n}" for n in range(3000)), "東京" * 1500], ids="wj"
)
def test_only_the_start_of_a_huge_query_counts(towns, filler):
    assert ids(towns.search([f"fjord {filler} lake"], 5)[0]) == ["o"]


def test_threads_can_share_a_retriever(towns):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda query: ids(towns.search([query], 1)[0]), ["lake", "fjord"] * 8)
    assert list(found) == [["z"], ["o"]] * 8


@pytest.mark.parametrize(("queries", "k"), [(["a"], 0), (["a"], 10_001), ("lake", 3)])
def test_bad_arguments_are_refused(towns, queries, k):
    with pytest.raises(InvalidInput):
        towns.search(queries, k)


def test_a_new_index_replaces_the_old_only_when_whole(new_spec, towns, tmp_path):
    spec, corpus = new_spec(), tmp_path / "c.jsonl"
    build_index(write_corpus(corpus), output=spec)
    assert identity_of(spec) == towns.identity

    with pytest.raises(InvalidInput, match="line 2: the id 'z' was used"):
        build_index(write_corpus(corpus, [TOWNS[0], {"id": "z", "text": "other"}]), output=spec)
    assert ids(search(spec, ["fjord"])[0]) == ["o"]

    build_index(write_corpus(corpus, [*TOWNS[:3], TOWNS[3] | {"text": "A port."}]), output=spec)
    assert list(map(ids, search(spec, ["fjord", "port"]))) == [[], ["o"]]
    assert identity_of(spec) != towns.identity


def test_a_missing_index_is_an_error(new_spec):
    with pytest.raises(InvalidInput, match="factmorph index"):
        open_retriever(new_spec())
