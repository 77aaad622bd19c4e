from factmorph.api.gating import save_baseline
from factmorph.api.running import run
from factmorph.suites import write_suite
from tests.runs.quiz import knows_all, quiz
from tests.support.lamps import GUARANTEE, faithful, lamps


def test_a_baseline_is_saved_and_then_catches_one_broken_fact_and_a_regression(project, workers):
    project.write_from_the_manual("factmorph_gate")
    saved = project.test(*workers, "--factmorph-update-baseline")
    saved.assert_outcomes(passed=1)
    saved.stdout.fnmatch_lines(["Wrote the baseline *baseline.json"])
    baseline = (project.path / "baseline.json").read_bytes()

    same = project.test(*workers)
    same.assert_outcomes(passed=1)
    same.stdout.fnmatch_lines(["PASSED: No fact broke*", "Smallest detectable drop*"])

    one = project.test(*workers, app="misses_one")
    one.assert_outcomes(failed=1)
    one.stdout.fnmatch_lines(["FAILED: 1 fact broke. *Town 0*"])

    regression = project.test(*workers, app="misses_half")
    regression.assert_outcomes(failed=1)
    regression.stdout.fnmatch_lines(["FAILED: Accuracy fell by 50.0 points*", "Expected:  Yes"])
    assert (project.path / "baseline.json").read_bytes() == baseline


def test_what_says_nothing_about_the_model_is_an_error(project):
    old = run(quiz(12), model=knows_all, output=project.path / "old")
    save_baseline(old, output=project.path / "baseline.json")
    project.write("""
        import pytest
        from app import answer
        from tests.gate.models import is_down, knows_all, misses_one

        pytestmark = pytest.mark.factmorph("suite.jsonl", model=answer, retries=0)

        @pytest.mark.parametrize("case", [
            pytest.param(None, id=name, marks=pytest.mark.factmorph(**settings))
            for name, settings in {
                "outage": dict(model=is_down, baseline="baseline.json"),
                "small": dict(model=knows_all, baseline="baseline.json", detect_drop=0.05),
                "limit": dict(model=misses_one, min_accuracy=0.95),
                "must": dict(model=misses_one, must_pass=("town-0",)),
                "missing": dict(baseline="none.json"),
                "rule": dict(slice_limit="history"),
                "nothing": {},
            }.items()
        ])
        def test(factmorph_gate, case):
            factmorph_gate.assert_passed()
    """)
    project.test()
    for name, kind, advice in [
        ("outage", "error", "connection refused"),
        ("small", "error", "SUITE TOO SMALL"),
        ("limit", "failure", "below 95.0%"),
        ("must", "failure", "4 of 4 must-pass cases failed"),
        ("missing", "error", "--factmorph-update-baseline"),
        ("rule", "error", "not a slice limit"),
        ("nothing", "error", "nothing to check"),
    ]:
        found, text = project.junit[f"test[{name}]"]
        assert (found, advice in text) == (kind, True), text
    assert not project.towns_asked


def test_no_baseline_is_written_from_an_outage_or_by_two_tests(project):
    project.write("""
        import pytest
        from app import answer
        from tests.gate.models import is_down

        @pytest.mark.factmorph("suite.jsonl", model=is_down, baseline="down.json", retries=0)
        def test_outage(factmorph_gate):
            assert factmorph_gate

        @pytest.mark.parametrize("depth", [1, 2])
        @pytest.mark.factmorph("suite.jsonl", model=answer, baseline="both.json")
        def test_twice(factmorph_gate, depth):
            assert factmorph_gate
    """)
    project.test("--factmorph-update-baseline").assert_outcomes(errors=3)
    assert "would both write" in project.junit["test_twice[1]"][1]
    assert not list(project.path.glob("*.json"))


def test_a_test_that_never_looks_does_not_pass(project):
    project.write("""
        import pytest
        from app import answer

        pytestmark = pytest.mark.factmorph("suite.jsonl", model=answer, min_accuracy=0.5, limit=4)

        def test_gate(factmorph_gate):
            factmorph_gate.assert_passed

        def test_family(factmorph_family):
            pass
    """)
    project.test().assert_outcomes(errors=2)
    assert all("never looked" in text for _, text in project.junit.values())


def test_a_patch_made_before_the_assertion_takes_effect(project, workers):
    project.write("""
        import pytest
        import app
        from tests.gate import models

        pytestmark = pytest.mark.factmorph("suite.jsonl", model="python:app:answer", min_accuracy=1)

        @pytest.mark.factmorph(model=app.answer)
        def test_function(factmorph_gate, monkeypatch):
            monkeypatch.setattr(app, "answer", models.lies)
            factmorph_gate.assert_passed()

        @pytest.mark.factmorph(limit=4)
        def test_variable(factmorph_family, monkeypatch):
            monkeypatch.setenv("APP_MODEL", "lies")
            factmorph_family.assert_correct()

        def test_unpatched(factmorph_gate):
            assert factmorph_gate
    """)
    project.test(*workers).assert_outcomes(failed=2, passed=1)


def test_an_outage_that_replies_is_an_error_in_both_fixtures(project, workers):
    project.write("""
        import pytest

        pytestmark = pytest.mark.factmorph("suite.jsonl", max_hallucination_rate=0.9, limit=12)
        outages = pytest.mark.parametrize("reply", ["", "Invalid API key", '{"success": false}'])

        @pytest.fixture
        def factmorph_model(reply):
            return lambda prompt: reply

        @outages
        def test_gate(factmorph_gate):
            with pytest.raises(pytest.fail.Exception):
                factmorph_gate.assert_passed()

        @outages
        def test_family(factmorph_family):
            factmorph_family.assert_no_hallucination()
    """)
    project.test(*workers).assert_outcomes(errors=12)
    assert {kind for kind, _ in project.junit.values()} == {"error"}


def test_an_invented_claim_fails_the_gate_and_is_quoted(project):
    write_suite(project.path / "lamps.jsonl", lamps(keyed=False))
    old = run(lamps(keyed=False), model=faithful, output=project.path / "old", keyless=True)
    save_baseline(old, output=project.path / "baseline.json")
    project.write("""
        import pytest
        from tests.support import lamps

        @pytest.mark.parametrize("factmorph_model", [lamps.faithful, lamps.inventing, lamps.bare])
        @pytest.mark.factmorph("lamps.jsonl", baseline="baseline.json", keyless=True)
        def test(factmorph_gate):
            factmorph_gate.assert_passed()
    """)
    project.test().assert_outcomes(passed=1, failed=1, errors=1)
    said = dict(project.junit.values())
    assert GUARANTEE in said["failure"]
    assert "no contexts" in said["error"]
