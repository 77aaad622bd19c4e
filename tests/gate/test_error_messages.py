import pytest

import factmorph
from factmorph.suites import write_suite
from tests.runs.quiz import quiz


def test_errors_that_come_as_replies_pass_no_gate(tmp_path):
    write_suite(tmp_path / "suite.jsonl", quiz(5))
    run = factmorph.run(
        tmp_path / "suite.jsonl", model=lambda _: "Error: upstream timeout", output=tmp_path / "run"
    )
    assert run.summary.hallucination_rate == 0
    outcome = factmorph.gate(run.path, max_hallucination_rate=0.2)
    assert outcome.exit_code == 3
    assert "are error messages (the first: 'Error: upstream timeout')" in outcome.broken
    with pytest.raises(factmorph.BrokenRun, match="are error messages"):
        factmorph.save_baseline(run.path, output=tmp_path / "baseline.json")
