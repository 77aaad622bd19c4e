"""A model whose code changes the working folder must not move what we read and write."""

import os
from pathlib import Path

import pytest

import factmorph
from tests.benchmarks import foreign
from tests.halueval.samples import data_file


@pytest.fixture
def wanderer(tmp_path, monkeypatch):
    """Makes a model that says one thing, from another folder, where nothing may be written."""
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.chdir(tmp_path)
    yield lambda said: lambda prompt: os.chdir(elsewhere) or said
    assert list(elsewhere.iterdir()) == []


def test_evaluating(wanderer, tmp_path):
    folder = foreign.write_folder(tmp_path)
    factmorph.evaluate(folder.relative_to(tmp_path), judge=wanderer("GIVES"))
    assert (folder / "evaluation_summary.json").exists()


def test_answering_a_data_set(wanderer, tmp_path):
    foreign.write_folder(tmp_path)
    folder = factmorph.detect_dataset("nq", ["ngram"], model=wanderer("Venn"), end=3)
    assert (folder / "basic_results.json").exists()


def test_making_training_data(wanderer, tmp_path):
    foreign.write_folder(tmp_path)
    Path("corpus.txt").write_text("The Venn is a river in a town.")
    factmorph.build_index("corpus.txt", output="index")
    asking = factmorph.Asking(wanderer("Venn"), datasets=["nq"], start=0, end=3)
    factmorph.make_bert_data(asking, index="index", output="a.json", judge=wanderer("GIVES"))
    assert (tmp_path / "a.json").exists()


def test_checking_claims(wanderer, tmp_path):
    claim = "Oslo lies in Norway."
    factmorph.check_claims(
        claim, evidence="Other words.", judge=wanderer("SUPPORT 1"), output="kept"
    )
    assert len(list(tmp_path.glob("kept/replies-*.jsonl"))) == 1


def test_recognising_hallucinations(wanderer, tmp_path):
    found = factmorph.halueval_evaluate("qa", data_file("qa", 3), model=wanderer("No"))
    assert Path(found.results).parent == tmp_path / "qa"
    assert [path.name for path in (tmp_path / "qa").iterdir()] == [Path(found.results).name]
