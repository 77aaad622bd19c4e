"""Every row of the table of verdicts is given, counted, shown and gated as it says."""

import json
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest

import factmorph
from factmorph import Case, Reply
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.verdicts import FAILED, SCORED, UNSCORED, VERDICTS, KeyedLabel

CASES = [
    Case(question=f"Which river flows through village {n}?", answer="Loire") for n in range(10)
]
# For each verdict, a reply to those cases that gets it.
REPLIES = {
    "correct": Reply(text="Loire."),
    "hallucinated": Reply(text="It is not the Loire."),
    "abstained": Reply(text="I do not know."),
    "unreadable": Reply(text="Which river flows through village 9?"),
    "undecided": Reply(text="It is the longest one in the whole of the country."),
    "truncated": Reply(text="Let me", finish="length"),
    "blocked": Reply(finish="blocked", detail="a filter"),
    "error": Reply(finish="error", detail="a fault"),
}


@pytest.fixture(params=VERDICTS)
def label(request):
    return request.param


def run_with(label, folder):
    """One reply with this verdict, and nine right ones."""

    def model(prompt):
        return REPLIES[label if "village 9" in prompt else "correct"]

    return factmorph.run(CASES, model=model, output=folder, limits=factmorph.Limits(retries=0))


def test_each_verdict_has_a_row_and_a_reply():
    assert {*get_args(KeyedLabel)} == VERDICTS.keys() == REPLIES.keys()


def test_a_rule_gives_it(label):
    assert verdict_by_rules(CASES[9], REPLIES[label]).label == label


def test_it_counts_in_the_rates_unless_it_says_nothing_of_the_model(label, tmp_path):
    summary = run_with(label, tmp_path / "run").summary
    assert summary.verdicts[label] == (10 if label == "correct" else 1)
    assert summary.overall.accuracy.total == (9 if label in UNSCORED else 10)


def test_every_report_shows_it(label, tmp_path):
    run, traits = run_with(label, tmp_path / "run"), VERDICTS[label]
    counted = f"{run.summary.verdicts[label]} {label}"
    paths = {name: tmp_path / f"report.{name}" for name in ("html", "markdown", "junit")}
    assert counted in factmorph.report(run)
    factmorph.report(run, **paths)
    page, markdown, junit = (path.read_text(encoding="utf-8") for path in paths.values())
    assert counted in markdown
    for part in (counted, f"<option>{label}<", f".{label} {{ --tone: var(--{traits.colour})"):
        assert part in page
    assert f"--{traits.colour}: " in page
    tags = [x.tag for x in ElementTree.fromstring(junit).findall(f".//*[@type='{label}']")]
    if label in SCORED:
        assert tags == (["failure"] if label in FAILED else [])
    else:
        assert tags == ["error" if label in ("error", "undecided") else "skipped"]


@pytest.mark.parametrize("label", UNSCORED)
def test_what_is_left_out_never_helps_a_gate_to_pass(label, tmp_path):
    outcome = factmorph.gate(run_with(label, tmp_path / "run"), min_accuracy=0.5)
    assert outcome.status == "broken"
    assert ("missing" if label == "error" else f"1 {label}") in outcome.broken


def test_a_summary_from_before_it_existed_opens(tmp_path, label):
    given = "abstained" if label == "correct" else "correct"
    path = factmorph.run(CASES, model=lambda _: REPLIES[given], output=tmp_path / "run").path
    whole = factmorph.load_run(path).summary
    text = (path / "summary.json").read_text()
    older = json.loads(text, object_hook=lambda x: {k: v for k, v in x.items() if k != label})
    (path / "summary.json").write_text(json.dumps(older))
    assert factmorph.load_run(path).summary == whole


def test_the_manual_explains_it(label):
    manual = (Path(__file__).parents[2] / "docs/verdicts.md").read_text(encoding="utf-8")
    assert any(f"`{label}`" in row.split("|")[1] for row in manual.splitlines() if row[:1] == "|")
