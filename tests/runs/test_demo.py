import pytest

from factmorph.runs.folder import load_run


@pytest.mark.slow
def test_the_demo_shows_hallucinations_with_causes_and_then_a_failed_gate(command, tmp_path):
    done = command("demo")
    assert done.code == 0
    assert done.out.count("Proof:") == done.out.count("Diagnosis:") == 3
    assert "missing fact" in done.out
    assert done.out.index("Proof:") < done.out.index("FAILED: ")
    assert "Gate: <strong>failed" in (tmp_path / "factmorph-demo/changed/report.html").read_text()
    report, stored = tmp_path / done.out.split()[-1], load_run("factmorph-demo/run")
    assert stored.summary.model in report.read_text()
    assert stored.summary.accuracy > 0.3


def test_without_torch_the_demo_names_the_extra_and_writes_nothing(command, monkeypatch, tmp_path):
    monkeypatch.setattr("factmorph.errors.find_spec", lambda module: None)
    refused = command("demo")
    assert (refused.code, "[local]" in refused.err, list(tmp_path.iterdir())) == (2, True, [])
