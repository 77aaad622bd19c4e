import pytest

from factmorph.benchmarks.nli_pairs import PairReader
from factmorph.encoders.tuning.examples import Example, hold_out
from factmorph.errors import InvalidInput
from tests.benchmarks.data_sets import lines, write
from tests.support import shared_data

ROWS = [
    ("entailment", '"It rains, he said.', "He spoke."),
    ("-", "Who knows.", "Nobody."),
    ("contradiction", 'And it is cold."', "It is warm."),
    ("neutral", '"Yes"', "n/a"),
]


def plain(examples):
    return [(each.label, *each.evidence, each.claim) for each in examples]


def as_tsv(rows):
    names = "gold_label sentence1_binary_parse sentence1 sentence2 pairID label1 label2"
    cells = [
        names.split(),
        *([label, "( a b )", a, b, "1e", "neutral", ""] for label, a, b in rows),
    ]
    return "".join("\t".join(row) + "\r\n" for row in cells)


def as_jsonl(rows):
    return lines(
        {"annotator_labels": ["neutral"], "gold_label": label, "sentence1": a, "sentence2": b}
        for label, a, b in rows
    )


@pytest.mark.parametrize(("name", "layout"), [("dev.txt", as_tsv), ("dev.jsonl", as_jsonl)])
def test_multinli_is_read_with_its_open_quotes(name, layout, tmp_path):
    reader = PairReader()
    assert plain(reader.read(write(tmp_path / name, layout(ROWS)))) == [ROWS[0], *ROWS[2:]]
    assert reader.left_out == {"its annotators agreed on no label": 1}


def test_open_quotes_in_another_table_do_not_join_rows(tmp_path):
    table = as_tsv(ROWS).replace("sentence1_binary_parse", "note")
    with pytest.raises(InvalidInput, match="row 2: a quote seems to run on"):
        PairReader().read(write(tmp_path / "pairs.tsv", table))


def test_numbers_are_never_guessed(tmp_path):
    path = write(tmp_path / "pairs.csv", "Premise;Hypothesis;Label\nA;B;0\nA;C;-1\nA;D;REFUTES\n")
    with pytest.raises(InvalidInput, match=r"row 2: .*--label-order"):
        PairReader().read(path)
    reader = PairReader(label_order=["neutral", "entailment", "contradiction"])
    assert plain(reader.read(path)) == [("neutral", "A", "B"), ("contradiction", "A", "D")]


@pytest.mark.parametrize(("label", "message"), [("true", "not 'true'"), ("-", "no labelled pair")])
def test_other_labels_are_refused(label, message, tmp_path):
    with pytest.raises(InvalidInput, match=message):
        PairReader().read(write(tmp_path / "pairs.csv", f"premise,hypothesis,label\nA,B,{label}\n"))


def test_scifact_trains_on_a_rationale_but_is_measured_without_one(tmp_path):
    sentences = ["Salt was given.", "Mice were weighed.", "Salt and growth in mice.", "They grew."]
    corpus = [{"doc_id": 1, "abstract": sentences}, {"doc_id": 2, "abstract": ["Fish swim."]}]
    evidence = {"1": [{"sentences": [3], "label": "SUPPORT"}]}
    claim = {"id": 7, "claim": "Salt speeds growth.", "evidence": evidence, "cited_doc_ids": [1, 2]}
    write(tmp_path / "corpus.jsonl", lines(corpus))
    supported, other = PairReader(sentences=2).read(write(tmp_path / "c.jsonl", lines([claim])))
    assert (supported.label, other.label) == ("entailment", "neutral")
    assert supported.evidence == (sentences[0], sentences[2])
    assert supported.clearer_evidence == (sentences[2], sentences[3])


@pytest.mark.slow
def test_no_abstract_or_claim_of_scifact_is_on_both_sides():
    pairs = PairReader().read(shared_data("scifact/claims_train.jsonl"))
    split = hold_out(pairs, 0.1, seed=0)
    trained, held = ({source for x in part for source in x.sources} for part in split[:2])
    assert (len(pairs), trained & held) == (919, set())
    assert 92 <= len(split.validation) <= 110


def test_a_rare_label_is_held_out_too():
    examples = [
        Example("rare" if n < 4 else "common", "", (), sources=(str(n),)) for n in range(99)
    ]
    for seed in range(5):
        held = [each.label for each in hold_out(examples, 0.1, seed).validation]
        assert (held.count("rare"), held.count("common")) == (1, 10)


def test_examples_joined_by_a_chain_cannot_be_split():
    chain = [Example("a", "", (), sources=(str(n), str(n + 1))) for n in range(9)]
    with pytest.raises(InvalidInput, match="none can be held out"):
        hold_out(chain, 0.5, 0)
