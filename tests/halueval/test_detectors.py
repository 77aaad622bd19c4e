from pathlib import Path

import pytest

from factmorph.api.detecting import detect
from factmorph.api.diagnosing import judge
from factmorph.api.evaluating import evaluate, evaluation_report
from factmorph.api.halueval import halueval_import
from factmorph.api.reporting import report
from factmorph.detectors.protocol import Detector
from factmorph.errors import InvalidInput
from tests.halueval.samples import data_file, pair, read, write

MODEL = "python:tests.halueval.samples:always_no"
SPOTTER = "python:tests.halueval.test_detectors:Spotter"


class Spotter(Detector):
    def score(self, answer):
        return float("bogus" in answer.text)


@pytest.mark.parametrize(
    ("task", "wrong", "right"),
    [("qa", 40, 40), ("dialogue", 40, 40), ("summarization", 40, 40), ("general", 10, 30)],
)
def test_any_detector_is_scored_against_the_files_labels(command, task, wrong, right):
    flags = "--task", task, "--data", data_file(task), "--model", MODEL
    assert command("halueval", "import", *flags, "-o", "run").code == 0
    assert command("detect", "run", "--detectors", SPOTTER).code == 0
    [found] = evaluate("run")
    [area] = [method.auroc.value for method in found.methods if method.kind == "detector"]
    assert (area, found.hallucinated, found.right) == (1, wrong, right)
    said = " ".join(evaluation_report([found]).split())
    assert "labelled by their file, data.json; the model did not write them" in said


def test_the_texts_of_a_question_share_a_family_and_their_samples():
    sent = []

    def model(prompt):
        sent.append(prompt)
        return "Sound"

    rows = [pair("qa", 0), pair("qa", 1), pair("qa", 0, "bogus again"), pair("qa", 1)]
    run = halueval_import("qa", write("data.json", rows), model=model, output="run")
    families = [result.family for result in run.results()]
    assert (sent, families) == ([], [families[0]] * 3 + [families[-1]] * 2)
    detect(run, ["ngram"], model=model)
    assert len(sent) == 2 * 5
    assert [row["text"] for row in read("run/knowledge.jsonl")] == ["Secret 0.", "Secret 1."]
    assert "say nothing of the model" in " ".join(report(run).split())


def test_no_later_judgement_changes_the_labels():
    # The rules would call this text right, since it gives the right answer.
    rows = [pair("qa", n, f"Sound {n}, for a bogus reason") for n in range(10)]
    run = halueval_import("qa", write("data.json", rows), model=MODEL, output="run")
    detect(run, [SPOTTER])
    with pytest.raises(InvalidInput, match="came with their labels"):
        evaluate(run, judge=lambda prompt: "A")
    judge(run)
    assert [(found.hallucinated, found.right) for found in evaluate("run")] == [(10, 10)]


def test_a_run_or_a_foreign_folder_is_not_replaced():
    data = data_file("qa", 2)
    halueval_import("qa", data, model=MODEL, output="run")
    with pytest.raises(InvalidInput, match="holds a run"):
        halueval_import("qa", data, model=MODEL, output="run")
    general = data_file("general", 3, "general.json")
    assert (
        halueval_import("general", general, model=MODEL, output="run", fresh=True).summary.cases
        == 3
    )
    assert not Path("run/knowledge.jsonl").exists()
    Path("mine").mkdir()
    Path("mine/knowledge.jsonl").write_text("Mine")
    with pytest.raises(InvalidInput, match="not a run"):
        halueval_import("qa", data, model=MODEL, output="mine", fresh=True)
    assert Path("mine/knowledge.jsonl").read_text() == "Mine"
