import json
from pathlib import Path

import pytest

import factmorph
from factmorph.detectors.panel import Panel
from factmorph.errors import InvalidInput
from factmorph.runs.calibrated import read_calibration
from factmorph.settings.asking import Limits, Prompting
from factmorph.settings.detectors import DetectorSettings
from tests.oracle_runs import towns
from tests.oracle_runs.conftest import flat


def calls(run):
    return [result.estimate and result.estimate.verdict for result in run.results()]


def write_prompts():
    Path("prompts.csv").write_text("\n".join(["prompt", *map(towns.question, range(102, 108))]))
    return "run", "prompts.csv", "--model", towns.MODEL, "-o", "run"


def test_guesses_are_flagged_and_each_detector_has_its_part(command, calibration):
    done = command(*write_prompts(), "--oracle", calibration)
    assert done.code == 0, done.err
    assert "Flagged rate 66.7%" in flat(done.out)
    assert "not proved" in done.out
    assert "not calibrated" not in done.out
    rows = [json.loads(line) for line in Path("run/results.jsonl").read_text().splitlines()]
    assert {row["verdict"] for row in rows} == {"keyless"}
    assert [row["estimate"]["verdict"] for row in rows] == ["passed", "flagged", "flagged"] * 2
    checked = factmorph.check(towns.question(102), "Venn", calibration=calibration)
    assert rows[0]["estimate"]["probability"] == checked.probability
    assert rows[0]["estimate"]["contributions"] == checked.contributions
    summary = json.loads(Path("run/summary.json").read_text())
    assert (summary["accuracy"], summary["hallucination_rate"]) == (None, None)
    assert summary["estimates"]["parts"].keys() == {"disagreement", "lookup"}


def test_without_an_oracle_a_missing_answer_costs_no_call(command, ask):
    done = command(*write_prompts())
    assert (done.code, "no answer column" in done.err) == (2, True)
    assert "is not a file" in command(*write_prompts(), "--oracle", "none.json").err
    with pytest.raises(InvalidInput, match="has no answer"):
        ask(oracle=None)
    with pytest.raises(InvalidInput, match="no answer column"):
        factmorph.compare("prompts.csv", models=[towns.MODEL, towns.successor])
    assert (towns.PROMPTS, Path("run").exists()) == ([], False)


def test_keyless_cases_move_no_proved_figure(ask):
    cases = [c.model_copy(update={"category": "rivers"}) for c in towns.keyed(range(3))]
    kin = {"category": "rivers", "family": cases[0].family}
    extra = [case.model_copy(update=kin) for case in towns.keyless(range(102, 108))]
    towns.REPLIES[103] = "I don't know."
    alone, together = ask(cases, "alone").summary, ask([*cases, *extra]).summary
    for figure in ("accuracy", "hallucination_rate", "whole_families", "slices", "consistency"):
        assert getattr(together, figure) == getattr(alone, figure)
    assert together.overall.abstention_rate == alone.overall.abstention_rate
    assert together.verdicts == alone.verdicts | {"keyless": 6}
    assert alone.estimates is None


def test_refusals_are_not_scored_and_a_missing_score_gives_no_verdict(ask):
    towns.REPLIES.update({103: "I don't know.", 104: "Orla", 106: ""})
    run = ask()
    assert calls(run) == ["passed", "declined", "unscored", "passed", "unscored", "flagged"]
    estimates = run.summary.estimates
    assert (estimates.flagged_rate.count, estimates.flagged_rate.total) == (1, 4)
    assert estimates.oracle_score.total == 3
    assert sum("town 103" in prompt for prompt in towns.PROMPTS) == 1
    assert "lookup has no score: nothing was found" in flat(factmorph.report(run))


def test_an_outage_in_scoring_resumes_without_paying_twice(ask, monkeypatch):
    monkeypatch.setattr("factmorph.scoring.estimator._BATCH", 3)
    limits = Limits(retries=0, concurrency=1)
    towns.DOWN_AFTER.append(6 + 6 + 2)
    broken = ask(limits=limits)
    assert calls(broken) == ["passed", "flagged", "flagged", *["unjudged"] * 3]
    assert (broken.summary.complete, broken.summary.estimates.flagged_rate) == (False, None)
    assert factmorph.gate(broken, max_flagged_rate=1).exit_code == 3
    towns.DOWN_AFTER.clear()
    towns.INDEXES.clear()
    resumed = ask(limits=limits)
    assert (calls(resumed), resumed.summary.complete) == (["passed", *["flagged"] * 2] * 2, True)
    assert (len(towns.PROMPTS), len(towns.INDEXES)) == (6 + 12, 3)


def test_answers_are_scored_together_and_share_samples_with_other_detectors(ask, monkeypatch):
    sizes, score = [], Panel.score
    monkeypatch.setattr(Panel, "score", lambda *a: sizes.append(len(a[1])) or score(*a))
    ask(detectors=towns.DETECTORS[:1], detector_settings=DetectorSettings(samples=2))
    assert (sizes, len(towns.PROMPTS)) == ([6], 6 + 12)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": towns.successor}, "successor"),
        ({"prompting": Prompting(system="Be brief.")}, 'system unset, not "Be brief."'),
        ({"detector_settings": DetectorSettings(index="wiki")}, "/elsewhere/manual, not wiki"),
        ({"cases": [factmorph.Case(question="Is town 3 dry?", form="yes_no")]}, "not yes_no"),
    ],
)
def test_a_change_since_calibration_is_usable_and_never_silent(ask, command, change, named):
    run = ask(**change)
    gated = command("gate", "run", "--max-flagged-rate", 1, "--markdown", "gate.md")
    assert gated.code == 0
    assert flat(gated.out.split("\n\n")[0]).endswith("The oracle is not calibrated for this run.")
    assert "not calibrated" in Path("gate.md").read_text()
    qid = next(run.cases()).qid
    warnings = factmorph.gate(run, max_flagged_rate=1).warnings
    for text in (gated.out, factmorph.report(run), factmorph.explain(run, qid), warnings[0]):
        assert named in flat(text)


def test_a_moved_index_and_repeats_are_no_change(command, calibration):
    settings = f'[tool.factmorph]\noracle = "{calibration}"\nindex = "manual"\n'
    Path("pyproject.toml").write_text(settings)
    done = command(*write_prompts(), "--repeats", 2, "--seed", 3, "--json")
    estimates = json.loads(done.out)["estimates"]
    assert (estimates["oracle"]["changes"], estimates["flagged_rate"]["total"]) == ([], 12)
    assert set(towns.INDEXES) == {str(Path.cwd() / "manual")}


def test_a_default_oracle_need_not_exist_for_a_suite_with_keys(ask):
    assert ask(towns.keyed([3]), oracle="not-yet.json").summary.accuracy == 1


def test_another_calibration_replaces_the_estimates_without_new_calls(ask, calibration):
    ask()
    lenient = read_calibration(calibration)
    again = ask(oracle=lenient.model_copy(update={"threshold": 1}), reuse=True)
    assert (calls(again), len(towns.PROMPTS)) == (["passed"] * 6, 18)
    bare = ask(oracle=None, detectors=towns.DETECTORS[1:], reuse=True)
    assert (calls(bare), bare.summary.estimates.flagged_rate) == (["unjudged"] * 6, None)


def test_shards_merge_only_under_one_oracle(ask):
    cases = [*towns.keyed(range(3)), *towns.keyless(range(102, 108))]
    shards = [ask(cases, f"s{n}", shard=f"{n}/3").path for n in (1, 2, 3)]
    merged = factmorph.merge(shards, output="merged")
    assert merged.summary.estimates == ask(cases).summary.estimates
    ask(cases, "s3", shard="3/3", reuse=True, oracle=None, detectors=towns.DETECTORS[1:])
    with pytest.raises(InvalidInput, match="not judged by the same oracle"):
        factmorph.merge(shards, output="other")


def test_a_judge_and_a_diagnosis_leave_keyless_cases_alone(mixed, ask):
    shown = []

    def judge(prompt):
        shown.append(prompt)
        return "CONTRADICTS"

    judged = factmorph.judge(mixed, judging=factmorph.Judging(judge=judge)).run
    assert judged.summary.estimates == mixed.summary.estimates
    assert shown and not any("town 10" in prompt for prompt in shown)
    diagnosed = ask(output="diagnosed", diagnose=True)
    assert diagnosed.summary.complete
    assert not any(result.diagnosis for result in diagnosed.results())


def test_keyless_answers_are_no_labels(ask):
    cases = [*towns.keyed(range(30)), *towns.keyless(range(102, 108))]
    cases.append(factmorph.Case(question="Is town 3 dry?", form="yes_no"))
    run = ask(cases, detectors=towns.DETECTORS[1:])
    for judge in (None, lambda prompt: "CONTRADICTS"):
        [evaluation] = factmorph.evaluate(run.path, judge=judge)
        assert (evaluation.right + evaluation.hallucinated, evaluation.unlabelled) == (
            30,
            {"keyless": 7},
        )
    fitted = factmorph.calibrate(run, false_alarm_rate=0.2)
    assert (fitted.right, fitted.hallucinated, fitted.forms) == (10, 20, ("open",))
    with pytest.raises(InvalidInput, match="no labels to fit to"):
        factmorph.calibrate(ask(output="bare", detectors=towns.DETECTORS[1:]))


def test_estimates_from_an_index_that_was_built_again_are_not_resumed(ask, monkeypatch):
    def write_manual(river):
        Path("manual.txt").write_text(f"The river of every town is the {river}.")
        factmorph.build_index("manual.txt", output="manual")

    write_manual("Venn")
    known = factmorph.run(
        towns.keyed(range(60)),
        model=towns.MODEL,
        output="known",
        detectors=[f"python:{towns.__name__}:Manual"],
        detector_settings=DetectorSettings(index="manual"),
    )
    options = {"oracle": factmorph.calibrate(known), "limits": Limits(retries=0, concurrency=1)}
    towns.DOWN_AFTER.append(len(towns.PROMPTS) + 1)
    assert calls(ask(towns.keyless([102, 105]), **options))[0] == "passed"
    towns.DOWN_AFTER.clear()
    write_manual("Orla")
    assert calls(ask(towns.keyless([102, 105]), **options)) == ["flagged", "flagged"]
