import gzip
import math

import pytest

from factmorph.api.retrieving import build_index
from factmorph.errors import InvalidInput
from factmorph.facts.base import write_fact_base
from factmorph.records.facts import Entity, Fact
from factmorph.retrieval import Passage, read_corpus, sentence_scores
from tests.retrieval.corpora import write_corpus
from tests.support import shared_data

TEXT = 'He was called "Al". He sang.'
DPR = 'id\ttext\ttitle\n7\t"He was called ""Al"". He sang."\tAl\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("psgs_w100.tsv", DPR.encode()),
        ("psgs_w100.tsv.gz", gzip.compress(DPR.encode(), mtime=0)),
        ("from_excel.txt", DPR.replace("\n", "\r\n").encode("utf-8-sig")),
        ("joined.tsv", (DPR + DPR).encode()),
    ],
)
def test_dprs_table(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(read_corpus(tmp_path / name)) == [Passage("7", "Al", TEXT)]


@pytest.mark.parametrize(
    "row",
    [
        {"_id": "7", "title": "Al", "text": TEXT, "metadata": {}},
        {"id": 7, "contents": f"Al\t{TEXT}"},
        {"id": 7.0, "contents": f'"Al"\n{TEXT}'},
    ],
)
def test_json_lines(tmp_path, row):
    assert list(read_corpus(write_corpus(tmp_path / "c.jsonl", [row]))) == [
        Passage("7", "Al", TEXT)
    ]


def test_scifacts_sentences_keep_their_positions(tmp_path):
    row = {"doc_id": 4, "title": "T", "abstract": ["One | two.", "", " Three.\n"]}
    [passage] = read_corpus(write_corpus(tmp_path / "c.jsonl", [row]))
    assert passage == Passage("4", "T", "One | two. Three.", ("One | two.", "", "Three."))


def test_rows_without_ids_are_numbered_and_empty_ones_reported(tmp_path, caplog):
    corpus = write_corpus(tmp_path / "c.jsonl", [{"text": t} for t in ("a", " ", None, "b")])
    assert [(p.id, p.text) for p in read_corpus(corpus)] == [("1", "a"), ("4", "b")]
    assert "left out 2 rows" in caplog.text


def test_questions_share_their_contexts(tmp_path):
    rows = [
        {"_id": "a", "context": [["Oslo", ["A city.", " A port."]], ["Lima", ["Dry."]]]},
        {"_id": "b", "context": {"title": ["Lima", "Oslo"], "sentences": [["Dry."], ["Cold."]]}},
    ]
    passages = read_corpus(write_corpus(tmp_path / "c.jsonl", rows))
    expected = [("Oslo", "A city. A port."), ("Lima", "Dry."), ("Oslo", "Cold.")]
    assert [(p.title, p.text) for p in passages] == expected


@pytest.mark.parametrize(
    ("path", "count"), [("dpr/psgs_w100_pyserini_100.jsonl", 100), ("2wiki/corpus.json.gz", 6119)]
)
def test_real_corpora_load_whole(path, count):
    passages = list(read_corpus(shared_data(path)))
    assert len(passages) == count
    assert all(p.title and "\t" not in p.text for p in passages)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("c.csv", b"name,size\na,1\n", "needs a column named text"),
        ("c.csv", b"id,text\n,words\n", "row 2: id is empty"),
        ("c.tsv", b"subject\trelation\tobject\na\tb\tc\n", "facts import"),
        ("c.jsonl", b'{"context": "words"}', "name the column text"),
        ("c.jsonl", b'{"text": ""}', "holds no text"),
        ("c.txt", b"caf\xe9", "--encoding"),
        ("c.txt", "text".encode("utf-16-le"), "utf-16-le"),
        ("c.rtf", b"{\\rtf1", "Save it as Markdown"),
    ],
)
def test_what_cannot_be_read_names_the_cause(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InvalidInput, match=problem):
        list(read_corpus(tmp_path / name))


GUIDE = """---
title: "Staff guide"
tags: [hr]
---
Ask **Dr. Lee** or see [the
form](https://example.org/a_(b)). Use `max_days`, 2 * 3 &amp; snake_case_name.
<!-- an old rule:
# Nobody gets leave -->

## Leave ##
- 25 days
- More after
  ten years

```sh
# not a heading
```

Offices
-------
| City | Staff |
|---|--:|
| Oslo | 12 |
"""


def test_markdown_loses_its_marks_and_keeps_its_headings(tmp_path):
    (tmp_path / "g.md").write_bytes(GUIDE.replace("\n", "\r\n").encode("utf-8-sig"))
    opening = ("Ask Dr. Lee or see the form.", "Use max_days, 2 * 3 & snake_case_name.")
    assert [(p.id, p.title, p.sentences) for p in read_corpus(tmp_path / "g.md")] == [
        ("g.md#1", "Staff guide", opening),
        ("g.md#2", "Staff guide > Leave", ("25 days", "More after ten years", "# not a heading")),
        ("g.md#3", "Staff guide > Offices", ("City: Oslo; Staff: 12",)),
    ]


def test_a_folder_is_cut_between_sentences(tmp_path, caplog):
    for name in ("b/Old_town.TXT", "a.md", ".git/x.txt", "photo.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("One two three. Four\nfive. Six seven.")
    build_index(tmp_path, output=tmp_path / "index")
    assert [(p.id, p.title, p.text) for p in read_corpus(tmp_path, words=5)] == [
        ("a.md#1", "a", "One two three. Four five."),
        ("a.md#2", "a", "Six seven."),
        ("b/Old_town.TXT#1", "Old town", "One two three. Four five."),
        ("b/Old_town.TXT#2", "Old town", "Six seven."),
    ]
    assert "1 .png" in caplog.text
    assert ".json" not in caplog.text


def test_text_without_full_stops_is_cut_and_not_lost(tmp_path):
    (tmp_path / "t.txt").write_text("word " * 700)
    assert [len(p.text.split()) for p in read_corpus(tmp_path / "t.txt")] == [300, 300, 100]


def test_a_fact_base_is_put_into_words(tmp_path, caplog):
    records = [
        *(Entity("Q1", "Ruritania", "small kingdom", ("Rur",)), Entity("Q2", "Strelsau")),
        *(Fact("Q1", "P36", "Q2", "1850"), Fact("Q1", "P36", "Zenda", "1701-03", "1850")),
        *(Fact("Q1", "motto", "Onward"), Fact("Q1", "P47", "Q999"), Fact("Q1", "P47", "?")),
        *(Fact("Q1", "complete", "P47"), Fact("Q2", "P131", "Old March", "", "?")),
        *(Fact("Ann", "P569", "-0044-03-15"), Fact("Ann", "mentor", "{subject}")),
        Fact("Q2", "P31", "old town"),
    ]
    write_fact_base(tmp_path / "facts.db", records)
    own = tmp_path / "relations.toml"
    own.write_text('[relations.mentor]\nwordings = ["{subject} [learns|does learn] from {object}"]')
    assert {p.id: p.sentences for p in read_corpus(tmp_path / "facts.db", relations=own)} == {
        "Ann#1": ("Ann was born on 15 March 44 BCE.", "Ann learns from {subject}."),
        "Q1#1": (
            "Ruritania: small kingdom.",
            "Ruritania is also known as Rur.",
            "Starting 1850, Ruritania has Strelsau as its capital.",
            "From March 1701 until 1850, Ruritania used to have Zenda as its capital.",
            "Ruritania, motto: Onward.",
        ),
        "Q2#1": ("Formerly, Strelsau was in Old March.", "Strelsau is an old town."),
    }
    assert "left out 1 facts" in caplog.text


def test_sentence_scores_are_bm25():
    scores = sentence_scores("The running cats", ["A cat runs.", "Dogs run far away.", "Fish."])
    rare, common = math.log(1 + 2.5 / 1.5), math.log(1 + 1.5 / 2.5)

    def weight(length):
        return 2.2 / (1 + 1.2 * (0.25 + 0.75 * length / (7 / 3)))

    assert scores == pytest.approx([(rare + common) * weight(2), common * weight(4), 0])
    assert sentence_scores("cat", ["A cat."])[0] > 0
    assert (sentence_scores("cat", []), sentence_scores("cat", ["", "the"])) == ([], [0, 0])
