"""Files that factmorph 0.1.0 wrote open whole, and do their job. See README.md before editing."""

import math
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

import factmorph
from factmorph.detectors.whitebox.eubhd import read_token_counts
from factmorph.detectors.whitebox.features import read_features
from factmorph.detectors.whitebox.probe import chance_false, read_probe
from factmorph.encoders.entailment import EntailmentModel
from factmorph.encoders.tuning.folders import read_tuned
from factmorph.facts.base import open_fact_base
from factmorph.gating.baseline import read_baseline
from factmorph.records.facts import Fact
from factmorph.records.suites import Provenance
from factmorph.suites import read_suite, sidecar_of

SAMPLES = Path(__file__).with_name("1")
DIGEST = "2158d0c06e141d4daf68dd87c980fe5de738d07b144a78017f7ff2397cfb9b5b"
VERDICTS = {"correct": 29, "hallucinated": 23, "abstained": 8}
WORLD = {"facts": "facts.db", "relations": "relations.toml"}
SUITE = Path("suite.jsonl")


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))
    yield
    for module in ("sample_model", "sample_judge"):
        sys.modules.pop(module, None)


def test_the_fact_base():
    with open_fact_base(Path("facts.db")) as base:
        assert base.relations() == {"town county": 12, "founded in": 12, "county country": 4}
        assert Fact("Løvholm", "founded in", "1707") in list(base.facts())
        assert base.digest == DIGEST
    fresh = factmorph.generate(200, **WORLD, form="open", category="history").cases
    assert {(case.subject, case.answer) for case in fresh} >= {("Løvholm", "1707")}


def test_the_suite_and_its_sidecar():
    cases = list(read_suite(SUITE))
    forms = {"yes_no": 28, "true_false": 14, "open": 11, "choice": 7}
    assert Counter(case.form for case in cases) == forms
    assert (cases[0].qid, cases[0].question, cases[0].answer) == (
        "b119f43bdfcebd44",
        "Is Farrowby a town of Ravenia?",
        "Yes",
    )
    assert [premise.fact[2] for premise in cases[0].proof.premises] == ["Northreach", "Ravenia"]
    made = Provenance.model_validate_json(sidecar_of(SUITE).read_text())
    assert (made.seed, made.facts_digest, made.options) == (1, DIGEST, {"n": 60, **WORLD})
    assert factmorph.verify(SUITE, **WORLD) == (60, 0, [])
    updated = factmorph.generate(update=SUITE, **WORLD, output="updated.jsonl")
    assert updated.provenance.changes.kept_cases == 60


def test_the_run_folder():
    run = factmorph.load_run("run")
    results = [result for _, result in run.outcomes()]
    assert Counter(result.verdict for result in results) == VERDICTS
    assert Counter(x.diagnosis.cause for x in results if x.diagnosis) == {"missing_fact": 31}
    assert (run.summary.cases, run.summary.accuracy) == (60, pytest.approx(29 / 60))
    assert "Farrowby is in Northreach." in factmorph.explain(run, "b119f43b")
    factmorph.report(run, html="report.html")
    assert "48.3%" in Path("report.html").read_text(encoding="utf-8")
    again = factmorph.judge(run).run.summary.verdicts
    # Later rules may tell the ways of being wrong apart otherwise.
    assert (again["correct"], again["abstained"], sum(again.values())) == (29, 8, 60)


def test_the_scores_in_the_run_folder():
    fitted = factmorph.calibrate("run")
    assert (fitted.hallucinated, fitted.right, fitted.auroc.value) == (23, 29, 1)


def test_the_baseline():
    cases = read_baseline(Path("baseline.json")).cases
    assert Counter(verdict for case in cases for verdict in case.verdicts) == VERDICTS
    assert factmorph.gate("run", baseline="baseline.json").status == "passed"
    worse = factmorph.run(SUITE, model=lambda prompt: "I do not know.", output="worse")
    for baseline in ("baseline.json", "run"):
        assert factmorph.gate(worse, baseline=baseline).status == "failed"


def test_the_calibration():
    first = {}
    for case, result in factmorph.load_run("run").outcomes():
        first.setdefault(result.verdict, (case.question, result.reply))
    with factmorph.Checker("calibration.json") as checker:
        right, wrong = (checker.check(*first[x]) for x in ("correct", "hallucinated"))
    assert (right.verdict, wrong.verdict) == ("passed", "flagged")
    assert right.threshold == pytest.approx(0.0315129, abs=1e-7)
    assert right.scores == {"ngram": pytest.approx(math.log(2))}
    assert (right.probability, wrong.probability) == pytest.approx((0.02666, 0.78324), abs=1e-4)


def test_the_probe_its_features_and_token_counts():
    probe = read_probe(Path("saplma.safetensors"), "saplma")
    features = read_features([Path("features.safetensors")], "saplma")
    assert (probe.info.trained_on, probe.info.layer, probe.info.model) == (90, 2, features.model)
    chances = chance_false(probe.arrays, features.rows)
    assert chances[:2] == pytest.approx([0.99992842, 5.1733044e-05], rel=1e-5)
    assert (len(chances), list(chances > 0.5)) == (100, list(features.false))
    assert len(read_features([Path("features.safetensors")], "mind").rows) == 100
    counts = read_token_counts(Path("idf.json"))
    assert (counts.documents, counts.holding) == (4, {68: 4, 69: 2, 70: 1, 71: 1})


def test_the_index():
    [[best], every] = (
        factmorph.search("index", [query], k=k)[0]
        for query, k in (("Løvholm founded", 1), ("founded county", 99))
    )
    assert (best.id, best.text) == (
        "Løvholm#1",
        "Løvholm was founded in 1707. Løvholm is in Pellam.",
    )
    assert (best.score, len(every)) == (pytest.approx(4.0386, abs=1e-4), 16)


def test_the_tuned_folder():
    tuned = read_tuned(Path("tuned"))
    assert tuned.trained_on == {"contradiction": 9, "entailment": 9, "neutral": 9}
    assert (tuned.base, tuned.epoch, tuned.validation.after.macro_f1) == ("tiny-bert", 6, 1)
    [found] = EntailmentModel("tuned").probabilities([("The town lies dry.", "The town lies dry.")])
    assert found == pytest.approx((0.0175, 0.0124, 0.9701), abs=1e-3)


def test_the_claims_store():
    Path("sample_judge.py").write_text("def answer(prompt):\n    raise SystemExit('asked')\n")
    result = factmorph.scifact(
        "claims-data", levels=[2], judge="python:sample_judge:answer", output="claims"
    )
    assert (result.saved, len(result.claims)) == (True, 6)
    assert [(x.method, x.macro_f1) for x in result.scores] == [("atoms", 1), ("vote", 1)]
