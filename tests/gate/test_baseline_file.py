import json
from pathlib import Path

import pytest

from factmorph.api.gating import gate, save_baseline
from factmorph.errors import InvalidInput
from tests.gate.models import lies, misses_half, right_except
from tests.runs.quiz import quiz


@pytest.mark.parametrize("name", ["baseline.json", "baseline.json.gz"])
def test_a_file_gates_exactly_as_its_run_does(ask, command, name):
    ask("old", right_except({20})), ask("new", right_except(range(7)))
    assert command("baseline", "old", "-o", name).code == 0
    by_file, by_folder = gate("new", baseline=name), gate("new", baseline="old")
    assert by_file.status == "failed"
    unnamed = {"comparison": {"baseline"}}
    assert by_file.model_dump(exclude=unnamed) == by_folder.model_dump(exclude=unnamed)


def test_a_diff_shows_only_the_verdicts_that_moved(ask):
    def lines(name, towns):
        saved = save_baseline(ask(name, right_except(towns)), output="baseline.json")
        return saved.read_text().splitlines()

    first, again, moved = lines("a", {1}), lines("b", {1}), lines("c", {2})
    assert first == again
    changed = [new for old, new in zip(first, moved, strict=True) if old != new]
    assert len(changed) == 8
    assert '{"verdicts": ["hallucinated"], "question": "Is Town 2 in Land 2?"' in changed[4]
    assert len("\n".join(first)) < 150 * 120


def test_a_file_checked_out_on_windows_or_reformatted_still_works(ask):
    saved = save_baseline(ask("old"), output="baseline.json")
    text = json.dumps(json.loads(saved.read_text()), indent=4, sort_keys=True)
    saved.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert gate(ask("new", right_except(range(9))), baseline=saved).status == "failed"
    save_baseline("new", output=saved)
    assert gate("new", baseline=saved)


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        (lambda text: text[:-40], "not a baseline"),
        (lambda text: "[]", "not a baseline"),
        (lambda text: "<<<<<<< HEAD\n" + text, "merge conflict"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer factmorph"),
        (lambda text: text.replace('["correct"]', '["right"]', 1), "cases.0.verdicts"),
        (lambda text: text.replace(quiz()[1].qid, quiz()[0].qid), "2 times"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(ask, damage, advice):
    saved = save_baseline(ask("old", cases=quiz()), output="baseline.json")
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(InvalidInput, match=advice):
        gate("old", baseline=saved)


def test_saving_never_replaces_a_file_of_another_kind(ask, command):
    ask("old")
    before = Path("old/suite.jsonl").read_bytes()
    assert command("baseline", "old", "-o", "old/suite.jsonl").code == 2
    assert Path("old/suite.jsonl").read_bytes() == before


def read_by_older_rules(stored):
    """As if earlier rules had taken every reply for correct."""
    info = json.loads((stored.path / "run.json").read_text())
    (stored.path / "run.json").write_text(json.dumps(info | {"reader": {"version": 0}}))
    results = stored.path / "results.jsonl"
    results.write_text(results.read_text().replace('"hallucinated"', '"correct"'))
    return stored.path


def test_a_folder_read_by_other_rules_is_judged_again(ask):
    outcome = gate(ask("new", misses_half), baseline=read_by_older_rules(ask("old", misses_half)))
    assert outcome.passed
    assert "judged again" in outcome.warnings[0]


def test_a_file_read_by_other_rules_is_refused(ask):
    saved = save_baseline(read_by_older_rules(ask("old", lies)), output="baseline.json")
    with pytest.raises(InvalidInput, match="could be the reader's"):
        gate(ask("new", lies), baseline=saved)
