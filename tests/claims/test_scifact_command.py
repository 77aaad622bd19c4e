import json

import pytest

from factmorph.api.claims import scifact
from factmorph.api.retrieving import build_index
from factmorph.benchmarks.scifact.data import read_abstracts, read_claims
from factmorph.benchmarks.scifact.experiment import Sampling, plan
from factmorph.benchmarks.scifact.forest import can_learn_from
from factmorph.errors import BrokenRun
from factmorph.records.tuning import fingerprint
from factmorph.scoring.claim_store import Models
from factmorph.settings.asking import Limits
from tests.claims.fakes import WordJudge, write_scifact


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr("factmorph.benchmarks.scifact.forest._TREES", 9)
    return write_scifact(tmp_path / "data")


def figures(result):
    return {f"{score.level} {score.method}": round(score.macro_f1, 2) for score in result.scores}


def test_every_level_with_a_judge(data):
    result = scifact(data, judge=WordJudge())
    assert figures(result) == {
        "1 atoms": 0.56,  # Unsupported counts as contradicted.
        **dict.fromkeys(["1 vote", "2 atoms", "2 vote", "3 nli", "3 ensemble"], 1),
        **dict.fromkeys(["3 forest", "3 forest without nli"], 1),
    }
    assert result.claims[0].entailment == {1: 1, 2: 1, 3: 1}
    assert result.claims[0].evidence.sentence == result.claims[0].claim


def test_saved_results_are_shown_again_and_calls_are_shared_between_settings(
    command, word_nli, data
):
    first = command("claims", "scifact", data)
    assert "true CONTRADICT        0           2    0  1.000" in first.out
    assert len(word_nli.pairs) == len(set(word_nli.pairs))
    word_nli.pairs.clear()
    again = command("claims", "scifact", data)
    assert again.out.startswith(first.out)
    assert "--ask-again asks again" in again.out
    fewer = json.loads(command("claims", "scifact", data, "--levels", "2", "--json").out)
    assert ({x["level"] for x in fewer["scores"]}, fewer["saved"]) == ({2}, False)
    assert not word_nli.pairs
    command("claims", "scifact", data, "--levels", "2", "--rerun")
    assert word_nli.pairs


def test_dev_labels_teach_the_forest_nothing(word_nli, data, tmp_path):
    before = scifact(data, levels=[3], output=tmp_path / "out")
    dev = data / "claims_dev.jsonl"
    dev.write_text(dev.read_text().replace("SUPPORT", "CONTRADICT"))
    after = scifact(data, levels=[3], output=tmp_path / "out")
    assert [x.verdicts for x in before.claims] == [x.verdicts for x in after.claims]
    assert figures(after)["3 forest"] < figures(before)["3 forest"] == 1


def test_on_the_train_split_the_forest_is_judged_by_its_validation(word_nli, data):
    result = scifact(data, split="train", levels=[3])
    assert all(score.macro_f1 == score.cross_validated for score in result.scores[-2:])


def test_retrieved_abstracts_take_the_place_of_the_cited_ones(word_nli, data, tmp_path):
    build_index(data / "corpus.jsonl", output=str(tmp_path / "index"))
    dev = data / "claims_dev.jsonl"
    dev.write_text(dev.read_text().replace('"cited_doc_ids": [8]', '"cited_doc_ids": [0]'))
    result = scifact(data, levels=[2], index=tmp_path / "index", hits=1)
    assert result.claims[0].evidence.passage == "8"
    assert result.notes == ("The search found a cited abstract, by its id, for 2 of 6 claims.",)
    assert figures(result)["2 atoms"] == 1 > figures(scifact(data, levels=[2]))["2 atoms"]


def test_an_outage_gives_no_result_and_resumes(data, tmp_path):
    def run(judge):
        limits = Limits(retries=0, concurrency=1)
        return scifact(
            data, claims=3, levels=[1], judge=judge, limits=limits, output=tmp_path / "o"
        )

    whole, judge = WordJudge(), WordJudge(calls_left=8)
    expected = scifact(data, claims=3, levels=[1], judge=whole)
    with pytest.raises(BrokenRun, match="the judge is down"):
        run(judge)
    assert not list((tmp_path / "o").glob("dev-*"))
    judge.calls_left = len(whole.prompts)
    assert run(judge).claims == expected.claims


def test_claims_that_tuned_the_nli_model_do_not_teach_the_forest(data):
    abstracts = read_abstracts(data / "corpus.jsonl")
    train = read_claims(data / "claims_train.jsonl")

    def planned(split, tuned):
        seen = {fingerprint(claim.claim) for claim in train[:tuned]}
        return plan(data, abstracts, Sampling(split, None, None, 0), seen, with_forest=True)

    assert planned("dev", 6).training == train[6:]
    assert not planned("dev", 24).training
    assert "not tuned on" in planned("dev", 24).notes[0]
    assert "tuned on 6 of these claims" in planned("train", 6).notes[0]


def test_a_dev_claim_that_is_in_train_too_does_not_teach_the_forest(data):
    train = data / "claims_train.jsonl"
    train.write_text(train.read_text().replace("Owls0", "Owls9"))
    abstracts = read_abstracts(data / "corpus.jsonl")
    planned = plan(data, abstracts, Sampling("dev", None, None, 0), set(), with_forest=True)
    assert {x.id for x in read_claims(train)} - {x.id for x in planned.training} == {"2"}


def test_claims_that_share_any_abstract_cannot_be_split_into_folds(data):
    claims = read_claims(data / "claims_train.jsonl")
    assert can_learn_from(claims)
    assert not can_learn_from([x.model_copy(update={"cited": (*x.cited, "9")}) for x in claims])


def test_results_of_a_judge_in_a_folder_go_stale_with_its_files(tmp_path):
    models = Models(f"hf:{tmp_path}", None, None, None, None, fast=False)
    (tmp_path / "config.json").write_text("{}")
    before = models.identity()
    (tmp_path / "model.safetensors").write_text("new")
    assert models.identity() != before


@pytest.mark.parametrize(
    ("arguments", "change", "message"),
    [
        ("--levels 1,4", None, "--levels takes"),
        ("--split test", None, "no labels"),
        ("-n 7", None, "at most 6"),
        ("--train-claims 0", None, "at least 1"),
        ("", ('"cited_doc_ids": [8]', '"cited_doc_ids": [77]'), "no abstract 77"),
        ("", ('"sentences": [1]', '"sentences": [4]'), "names a sentence"),
        ("", ("SUPPORT", "MAYBE"), "line 1: evidence is not"),
        ("", ('"id": 25', '"id": 24'), "has the id 24 too"),
    ],
)
def test_bad_input_names_its_cause(command, word_nli, data, arguments, change, message):
    dev = data / "claims_dev.jsonl"
    dev.write_text(dev.read_text().replace(*change or ("", "")))
    refused = command("claims", "scifact", data, *arguments.split())
    assert (refused.code, message in refused.err, word_nli.pairs) == (2, True, [])
