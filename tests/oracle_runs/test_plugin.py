from pathlib import Path

import pytest

from tests.oracle_runs import towns
from tests.oracle_runs.conftest import flat

TESTS = """
import pytest
from tests.oracle_runs import towns

pytestmark = pytest.mark.factmorph("prompts.csv", model=towns.MODEL)
oracle = pytest.mark.factmorph(oracle={calibration!r}, index="manual")

@oracle
def test_family(factmorph_family):
    factmorph_family.assert_no_hallucination()

@oracle
@pytest.mark.factmorph(max_flagged_rate=0.5, max_unscored=0.3, model=towns.successor)
def test_loose(factmorph_gate):
    factmorph_gate.assert_passed()

@oracle
@pytest.mark.factmorph(max_flagged_rate=0.1, max_unscored=0.3)
def test_tight(factmorph_gate):
    factmorph_gate.assert_passed()

@pytest.mark.factmorph(max_flagged_rate=1)
def test_no_oracle(factmorph_gate):
    factmorph_gate.assert_passed()

@pytest.mark.factmorph(min_factscore=0, detectors=towns.DETECTORS[1], max_unscored=0.3)
def test_no_factscore(factmorph_gate):
    factmorph_gate.assert_passed()
"""


@pytest.fixture
def outcomes(pytester, calibration):
    """In this process, so that the planted replies reach the model."""
    towns.REPLIES.update({104: "I don't know.", 106: "Orla"})
    questions = map(towns.question, (102, 103, 104, 106))
    Path(pytester.path, "prompts.csv").write_text("\n".join(["prompt", *questions]))
    pytester.makepyfile(TESTS.format(calibration=str(calibration)))
    reports = pytester.inline_run("-p", "no:cacheprovider").getreports("pytest_runtest_logreport")
    return [
        ("error" if report.when == "setup" else report.outcome, report)
        for report in reports
        if report.when == "call" or report.failed
    ]


def test_families_and_gates_on_prompts_without_answers(outcomes):
    kinds, reports = zip(*outcomes, strict=True)
    texts = [flat(report.longreprtext) for report in reports]
    assert kinds[:4] == ("passed", "failed", "passed", "error")
    assert "flagged by the oracle (an estimate, not a proof)" in texts[1]
    assert "lookup has no score" in texts[3]
    assert kinds[4:] == ("passed", "failed", "error", "error")
    assert "not calibrated" in str(reports[4].sections)
    assert "The estimated flagged rate is 33.3%" in texts[5]
    assert "Name it with oracle=" in texts[6]
    assert "holds none" in texts[7]
    assert any(index and index.endswith("/manual") for index in towns.INDEXES)
