import csv
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

from factmorph import evaluation_report
from factmorph.records.calibrations import Recipe
from factmorph.reports.auroc import plots
from factmorph.scoring.answers import Labelled
from factmorph.scoring.evaluation import SharedAnswers, measure
from factmorph.scoring.store import Cost, Method
from tests.benchmarks import foreign

ODD_NAME = "=<b>a_b</b>&\\input{x}\x1b[2J"
NOTE = "Uses small-nli & not the published checkpoint."


@pytest.fixture(scope="module")
def evaluation():
    """The relation decides most labels, and `shortcut` knows nothing else."""
    random = np.random.default_rng(0)
    hard = np.arange(200) % 2 == 0
    wrong = random.random(200) < np.where(hard, 0.85, 0.15)
    answers = [
        Labelled(f"q{n}", "x" * (3 + wrong[n]), label, f"q{n}", f"e{n}", f"r{hard[n]}")
        for n, label in enumerate(np.where(wrong, "hallucinated", "correct").tolist())
    ]

    def method(name, signal, costs, note=""):
        scores = dict(zip((a.qid for a in answers), signal + random.normal(size=200), strict=True))
        return Method(name, scores, Recipe(spec=name, settings={}, note=note), costs)

    samples = {"samples": Cost(calls=5, seconds=1)}
    methods = [
        method("shortcut", 9 * hard, samples),
        method("honest", 2 * wrong, samples | {"nli": Cost(calls=0, seconds=0.5)}, NOTE),
        method(ODD_NAME, 0, {"own": Cost(calls=1, seconds=0)}),
    ]
    return measure(
        SharedAnswers(answers, methods), path="run", model="m", dataset="s", labels="proofs"
    )


def test_the_baselines_expose_a_shortcut(evaluation):
    shortcut = evaluation.method("shortcut")
    assert shortcut.auroc.value > 0.75
    baseline = evaluation.method("relation alone").auroc
    assert baseline.value == pytest.approx(shortcut.auroc.value, abs=0.03)
    assert shortcut.auroc_within_relations.low < 0.5 < shortcut.auroc_within_relations.high
    assert evaluation.method("honest").auroc_within_relations.low > 0.75
    assert evaluation.method("answer length").auroc.value == 1
    assert evaluation.reference == "honest"


def test_the_ensemble_pays_once_for_shared_samples(evaluation):
    fitted = evaluation.method("fitted ensemble")
    assert (fitted.calls, fitted.seconds) == (6, 1.5)
    assert fitted.difference.value > 0


def test_the_terminal_marks_a_note_beside_its_figure(evaluation):
    text = evaluation_report([evaluation])
    [mark] = re.findall(r"^honest +0\.\d+ \(\S+\) +(\[\d\])", text, re.MULTILINE)
    assert f"{mark} {NOTE}" in text
    assert "\x1b" not in text


def test_names_stay_text_in_csv_latex_and_html(evaluation):
    rows = list(csv.DictReader(evaluation_report([evaluation], csv="-").splitlines()))
    assert rows[-1]["method"].startswith("'=<b>")
    assert [row["note"] for row in rows if row["method"] == "honest"] == [NOTE]
    latex = evaluation_report([evaluation], latex="-")
    assert r"a\_b\textless{}/b\textgreater{}\&\textbackslash{}input\{x\}" in latex
    assert r"small-nli \& not" in latex
    assert "<b>a_b" not in evaluation_report([evaluation], html="-")


def test_the_page_draws_each_curve_and_cost_and_loads_nothing(evaluation):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(evaluation_report([evaluation], html="-"))
    labels = {attributes["aria-label"] for tag, attributes in tags if tag == "svg"}
    assert labels >= {"ROC curve of honest", "AUROC against time", "AUROC against model calls"}
    assert not [tag for tag, attributes in tags if tag == "script" or "src" in attributes]


def test_labels_of_methods_with_one_cost_and_auroc_do_not_overlap(evaluation):
    crowd = [evaluation.method("honest").model_copy(update={"name": f"m{n}"}) for n in range(12)]
    dots = plots.by_calls(evaluation.model_copy(update={"methods": crowd})).dots
    for at, one in enumerate(dots):
        for other in dots[:at]:
            assert abs(one.label_x - other.label_x) >= 13 or abs(one.label_y - other.label_y) >= 14


def test_a_folder_of_folders_gives_one_table(command, tmp_path):
    foreign.write_folder(tmp_path, "small")
    foreign.write_scores(foreign.write_folder(tmp_path, "large"), "mine", foreign.scores(9))
    done = command("evaluate", "results", "--csv", "t.csv", "--latex", "t.tex", "--html", "t.html")
    assert done.code == 0, done.err
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert {(r["model"], r["dataset"], r["auroc"]) for r in rows if r["method"] == "mine"} == {
        ("large", "nq", "1.0")
    }
    assert re.search(r"^mine & \\textbf\{1\.000\}.* & -- ", (tmp_path / "t.tex").read_text(), re.M)
    assert re.findall("^(large|small)$", done.out, re.MULTILINE) == ["large", "small"]
    assert len(json.loads(command("evaluate", "results", "--json").out)) == 2


def test_a_report_is_not_written_over_a_score_file(command, tmp_path):
    folder = foreign.write_folder(tmp_path)
    assert (
        "would destroy an input" in command("evaluate", folder, "--csv", folder / "lnpp.json").err
    )
