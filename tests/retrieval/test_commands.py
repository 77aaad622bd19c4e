import json
import shutil
import socket

import pytest

from factmorph.retrieval import embedded
from factmorph.retrieval.folder import MANIFEST, new_data_folder
from tests.retrieval.corpora import write_corpus


@pytest.fixture
def index(command, tmp_path):
    done = command("index", write_corpus(tmp_path / "c.jsonl"), "-o", "index")
    assert (done.code, done.out) == (0, "Wrote index: 4 passages\n")
    return tmp_path / "index"


def lines(done):
    assert done.code == 0, done.err
    return [json.loads(line) for line in done.out.splitlines()]


def test_search_prints_a_line_of_json_for_each_query(command, index, tmp_path):
    (tmp_path / "q.txt").write_bytes('\ufeffcapital, "Peru"\r\n\r\nnothing \x1b[2J\r\n'.encode())
    done = command("search", index, "--queries", "q.txt", "-k", 1)
    first, second = lines(done)
    score = first["hits"][0]["score"]
    assert first == {"query": 'capital, "Peru"', "hits": [{"id": "l", "score": score}]}
    assert second == {"query": "nothing \x1b[2J", "hits": []}
    assert "\x1b" not in done.out


def test_queries_can_be_arguments_or_a_data_sets_claims(command, index, tmp_path):
    write_corpus(tmp_path / "claims.jsonl", [{"id": 1, "claim": "fjord"}])
    [found] = lines(command("search", index, "fjord", "--text"))
    assert found["hits"][0]["title"] == "Oslo"
    assert lines(command("search", index, "--queries", "claims.jsonl", "--text")) == [found]


def test_rebuilding_keeps_the_users_files_and_drops_old_data(command, index):
    (index / "notes.txt").write_text("mine")
    (index / f"data-{'0' * 32}").mkdir()  # what a killed build leaves
    assert command("index", "c.jsonl", "-o", index, "--limit", 1).out.endswith(": 1 passage\n")
    assert (index / "notes.txt").read_text() == "mine"
    assert len(list(index.glob("data-*"))) == 1


def test_an_index_written_in_parts_scores_as_a_whole_one(command, index, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "_PART_SIZE", 1)
    assert command("index", "c.jsonl", "-o", "parts").code == 0
    assert len(list((tmp_path / "parts").rglob("*.idx"))) == 4
    whole, parts = (lines(command("search", i, "capital city temples")) for i in (index, "parts"))
    assert parts == whole
    assert len(whole[0]["hits"]) == 4


def test_an_index_can_be_moved(command, index, tmp_path):
    moved = shutil.move(index, tmp_path / "50% of #1?")
    assert lines(command("search", moved, "lake"))[0]["hits"][0]["id"] == "z"


def test_a_failed_first_build_leaves_nothing(command, tmp_path):
    (tmp_path / "c.jsonl").write_text('{"text": "whole"}\n{"text": "cut')
    assert command("index", "c.jsonl", "-o", "index").code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["c.jsonl"]


def test_two_builds_cannot_share_a_folder(command, index):
    with new_data_folder(index):
        assert "Another process is building" in command("index", "c.jsonl", "-o", index).err
    assert lines(command("search", index, "lake"))[0]["hits"]


@pytest.mark.parametrize("pattern", [MANIFEST, "*.sqlite", "meta.json", "*.idx", "*.term"])
def test_a_damaged_index_says_so_and_can_be_built_again(command, index, pattern):
    [file] = index.rglob(pattern)
    file.write_bytes(file.read_bytes()[:40])
    done = command("search", index, "lake")
    assert (done.code, done.out) == (2, "")
    assert "is damaged" in done.err
    assert command("index", "c.jsonl", "-o", index).code == 0
    assert lines(command("search", index, "lake"))[0]["hits"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("index c.jsonl -o .", "holds other files"),
        ("index c.jsonl -o c.jsonl", "is a file"),
        ("index c.jsonl -o c.jsonl/inside", "cannot be written"),
        ("index c.jsonl -o python:app:find", "can only be searched"),
        ("index c.jsonl -o new --limit 0", "at least 1"),
        ("index gone.tsv -o new", "does not exist"),
        ("search . lake", "not a finished index"),
        ("search gone lake", "does not exist"),
        ("search newer lake", "newer factmorph"),
        ("search newer", "either --queries"),
        ("search newer lake -k 0", "between 1 and"),
        ("search newer --queries empty.txt", "holds no queries"),
        ("search solr:cores lake", "elasticsearch, opensearch, python, tantivy"),
        ("search opensearch:wiki lake", "URL/INDEX"),
    ],
)
def test_bad_usage_names_the_cause_and_changes_nothing(command, tmp_path, arguments, problem):
    write_corpus(tmp_path / "c.jsonl")
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer" / MANIFEST).write_text('{"format": 2}')
    before = sorted(tmp_path.rglob("*"))
    done = command(*arguments.split())
    assert (done.code, done.out) == (2, "")
    assert problem in done.err
    assert sorted(tmp_path.rglob("*")) == before


@pytest.fixture
def silent_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.parametrize("kind", ["opensearch", "elasticsearch"])
def test_a_server_that_is_down_is_a_broken_run(command, kind, silent_address):
    done = command("search", f"{kind}:http://{silent_address}/wiki", "lake")
    assert (done.code, done.out) == (3, "")
    assert "cannot be reached" in done.err


@pytest.mark.parametrize(
    "spec",
    [
        "opensearch:http://me:s3cret@{}/wiki",
        "http://me:s3cret@{}/wiki",
        "elasticsearch:http://{}/wiki?key=s3cret",
        "opensearch:http://{}/wiki*",
        "opensearch:http://{}/_all",
        "opensearch:http://{}",
    ],
)
def test_an_address_names_one_index_and_holds_no_key(command, spec, silent_address):
    done = command("search", spec.format(silent_address), "lake")
    assert done.code == 2
    assert "s3cret" not in done.err
