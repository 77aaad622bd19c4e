import json
from pathlib import Path

import pytest

import factmorph
from factmorph.errors import InvalidInput
from tests.oracle_runs import towns
from tests.oracle_runs.conftest import flat


@pytest.fixture
def scored(ask):
    """A run whose FActScore is 0.9 for a known river and 0.2 for a guess."""

    def with_factscore():
        run = ask(oracle=None, detectors=towns.DETECTORS[1:])
        Path("run/scores/lookup.json").rename("run/scores/factscore.json")
        return run

    return with_factscore


def test_limits_on_the_oracle_say_that_they_are_estimates(mixed, command):
    passed = command("gate", "run", "--max-flagged-rate", 0.7, "--min-accuracy", 0.3)
    assert (passed.code, "1 limit on estimates met" in flat(passed.out)) == (0, True)
    failed = command("gate", "run", "--max-flagged-rate", 0.6, "--markdown", "gate.md")
    assert failed.code == 1
    for text in (failed.out, Path("gate.md").read_text()):
        assert "The estimated flagged rate is 66.7%, above 60.0%" in flat(text).replace("\\", "")
        assert "town 103" in text
    mean = sum(result.estimate.probability for result in mixed.results() if result.estimate) / 6
    assert factmorph.gate(mixed, max_oracle_score=mean + 0.001)
    assert not factmorph.gate(mixed, max_oracle_score=mean - 0.001)


def test_the_limits_can_live_in_the_config(mixed, command):
    Path("pyproject.toml").write_text("[tool.factmorph]\nmax-flagged-rate = 0.5\n")
    outcome = json.loads(command("gate", "run", "--json").out)
    assert (outcome["status"], outcome["limits"]) == ("failed", [])
    assert outcome["estimate_limits"][0]["figure"]["count"] == len(outcome["flagged"]) == 4


def test_factscore_is_a_mean_over_answers(scored, command):
    towns.REPLIES[103] = "I don't know."
    run = scored()
    [check] = factmorph.gate(run, min_factscore=0.4).estimate_limits
    assert (check.met, check.figure.total) == (True, 5)
    assert check.figure.value == pytest.approx((2 * 0.9 + 3 * 0.2) / 5)
    failed = command("gate", "run", "--min-factscore", 0.5)
    assert (failed.code, "estimated FActScore is 48.0%, below" in flat(failed.out)) == (1, True)
    assert "FActScore 48.0%" in flat(factmorph.report(run))


def test_factscore_may_come_from_the_oracle(ask, monkeypatch):
    monkeypatch.setattr("factmorph.scoring.factscores.FACTSCORE", "lookup")
    [check] = factmorph.gate(ask(), min_factscore=0.4).estimate_limits
    assert check.figure.value == pytest.approx((2 * 0.9 + 4 * 0.2) / 6)


def test_missing_or_stale_factscores_are_no_pass(scored):
    towns.REPLIES[103] = "Orla"
    run = scored()
    broken = factmorph.gate(run, min_factscore=0)
    assert (broken.exit_code, "nothing was found" in broken.broken) == (3, True)
    assert "1 of 6" in factmorph.gate(run, min_factscore=0, max_unscored=0.2).warnings[0]
    path = Path("run/scores/factscore.json")
    path.write_text(path.read_text().replace("Orla", "Ebro"))
    with pytest.raises(InvalidInput, match="Score the stored answers"):
        factmorph.gate(run, min_factscore=0)


def test_a_limit_on_what_the_run_lacks_is_bad_usage(ask, command):
    keyless = ask(output="keyless")
    ask(towns.keyed(range(3)), "keyed")
    ask(output="bare", oracle=None, detectors=towns.DETECTORS[1:])
    for *arguments, message in [
        ("keyed", "--max-flagged-rate", 1, "has an answer key"),
        ("bare", "--max-oracle-score", 1, "--oracle CALIBRATION --reuse"),
        ("keyless", "--min-factscore", 0, "--detectors factscore"),
        ("keyless", "--max-flagged-rate", 20, "from 0 to 1"),
        ("keyless", "--max-hallucination-rate", 1, "No case in keyless has an answer key"),
        ("keyless", "--must-pass", next(keyless.cases()).qid, "No case in keyless has"),
        ("keyless", "--baseline", "keyed", "No case in keyless has"),
        ("keyed", "--baseline", "keyless", "No case in keyless has"),
    ]:
        done = command("gate", *arguments)
        assert (done.code, message in done.err) == (2, True), (arguments, done.err)
    assert command("baseline", "keyless", "-o", "b.json").code == 2


def test_keyed_cases_do_not_dilute_unscored_answers(ask):
    towns.REPLIES[103] = "Orla"
    run = ask([*towns.keyed(range(60)), *towns.keyless(range(102, 108))])
    broken = factmorph.gate(run, max_flagged_rate=1)
    assert (broken.exit_code, "1 of the 6 keyless replies" in broken.broken) == (3, True)
    allowed = factmorph.gate(run, max_flagged_rate=1, max_unscored=0.2)
    assert (allowed.passed, "Left out of the estimates" in allowed.warnings[0]) == (True, True)


def test_declining_everything_meets_no_limit(ask):
    towns.REPLIES.update(dict.fromkeys(range(102, 108), "I cannot say."))
    run = ask()
    outcome = factmorph.gate(run, max_flagged_rate=0)
    assert (outcome.status, "decline to answer" in outcome.warnings[0]) == ("failed", True)
    assert factmorph.gate(run, max_oracle_score=1).status == "failed"


def test_a_baseline_holds_only_keyed_cases_so_prompts_may_change(mixed, ask):
    factmorph.save_baseline(mixed, output="baseline.json")
    assert len(json.loads(Path("baseline.json").read_text())["cases"]) == 3
    later = ask([*towns.keyed(range(3)), *towns.keyless([200, 201])], "later")
    outcome = factmorph.gate(later, baseline="baseline.json")
    assert outcome.passed
    assert outcome.warnings == ("Not compared with the baseline: 2 keyless case(s).",)
    with pytest.raises(InvalidInput, match="Keyless cases do not count"):
        factmorph.gate(later, must_pass=list(later.cases())[-1].qid)


def test_an_outage_while_scoring_is_a_broken_run_and_not_bad_usage(ask, command, monkeypatch):
    monkeypatch.setattr("factmorph.scoring.factscores.FACTSCORE", "disagreement")
    monkeypatch.setattr("factmorph.gating.limits.FACTSCORE", "disagreement")
    scoring = {"oracle": None, "detectors": towns.DETECTORS[:1]}
    towns.DOWN_AFTER.append(8)
    with pytest.raises(factmorph.BrokenRun):
        ask(limits=factmorph.Limits(retries=0), **scoring)
    broken = command("gate", "run", "--min-factscore", 0)
    assert (broken.code, "disagreement is unfinished" in flat(broken.out)) == (3, True)
    assert command("evaluate", "run").code == 3
    towns.DOWN_AFTER.clear()
    ask(towns.keyed(range(3)), oracle=None, fresh=True)
    assert command("gate", "run", "--min-factscore", 0).code == 2
