"""Refuted replies and stale documents in runs, gates and `claims check`."""

import json
import shutil

import pytest

import factmorph
from factmorph.api.claims import claims_report
from factmorph.gating.report import gate_headline, gate_markdown, gate_text
from factmorph.reports.failures import failure_text

REMARK = "By the way, the Osprey costs $300."


def answering(cases, remark="", contexts=None):
    answers = {case.question: case.answer for case in cases}

    def model(prompt):
        answer = next(answer for question, answer in answers.items() if question in prompt)
        return factmorph.Reply(text=f"{answer}. {remark}", contexts=contexts)

    return model


@pytest.fixture
def project(tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tables / "gear.csv", "gear.csv")
    made = factmorph.generate(facts="gear.csv", form="open", output="suite.jsonl")
    return [case for case in made.cases if "Osprey" not in case.question]


def ask(cases, output, *said, suite="suite.jsonl"):
    only = [case.qid for case in cases]
    return factmorph.run(suite, model=answering(cases, *said), only=only, output=output)


def test_a_false_remark_makes_a_right_answer_hallucinated_whatever_became_of_the_file(
    project, tmp_path
):
    (tmp_path / "gear.csv").write_text("Product,Price\nOsprey,$300\n")
    assert {x.verdict for x in ask(project, "true", "The Osprey is $349.").results()} == {"correct"}
    run = ask(project, "false", REMARK)
    assert {(x.verdict, x.step) for x in run.results()} == {("hallucinated", "refuted")}
    shown = " ".join(failure_text(*next(run.outcomes())).split())
    assert "[[the Osprey costs $300]]" in shown
    assert "Osprey / price / $349 (gear.csv, row 4, column Price)" in shown
    in_memory = factmorph.run(project, model=answering(project, REMARK), output="memory")
    assert {x.step for x in in_memory.results()} == {"refuted"}


def test_a_suite_without_its_facts_is_refused_or_says_so(project, tmp_path, caplog):
    (tmp_path / "suite.jsonl.facts.json").unlink()
    with pytest.raises(factmorph.InvalidInput, match=r"facts\.json is missing"):
        ask(project, "run", REMARK)
    (tmp_path / "suite.jsonl.meta.json").unlink()
    assert {x.verdict for x in ask(project, "run", REMARK).results()} == {"correct"}
    assert "Only the answers are checked" in caplog.text


def test_a_suite_from_the_starter_facts_misses_no_copy_of_them(tmp_path, caplog):
    factmorph.generate(20, category=["health"], output=tmp_path / "starter.jsonl")
    factmorph.run(tmp_path / "starter.jsonl", model=lambda prompt: "Yes", output=tmp_path / "run")
    assert "Only the answers are checked" not in caplog.text


def test_new_facts_are_no_change_of_model_but_a_new_remark_is(project):
    shutil.copy("suite.jsonl", "bare.jsonl")
    unchecked = ask(project, "unchecked", REMARK, suite="bare.jsonl")
    factmorph.save_baseline(unchecked, output="old.json")
    run = ask(project, "run", REMARK)
    with pytest.raises(factmorph.InvalidInput, match="not checked by the same facts"):
        factmorph.gate(run, baseline="old.json")
    assert not factmorph.gate(run, baseline="unchecked").comparison.worse
    factmorph.save_baseline(ask(project, "good"), output="new.json")
    failed = factmorph.gate(run, baseline="new.json")
    assert failed.status == "failed"
    assert "The facts have Osprey / price / $349" in " ".join(gate_text(failed).split())
    with pytest.raises(factmorph.InvalidInput, match="the run's were not"):
        factmorph.gate(unchecked, baseline="new.json")


def test_a_page_with_another_value_is_a_stale_document(project):
    page = {"text": "A small tent. Its price is $300.", "source": "docs/osprey.md"}
    factmorph.save_baseline(ask(project, "good"), output="baseline.json")
    run = ask(project, "run", REMARK, [page])
    assert {x.diagnosis.cause for x in run.results()} == {"stale_document"}
    outcome = factmorph.gate(run, baseline="baseline.json")
    assert not outcome.retrieval.to_blame
    listed = "docs/osprey.md has $300 for Osprey / price, and the facts have $349"
    assert listed in " ".join(gate_text(outcome).split())
    assert "Stale documents" in gate_markdown(outcome)
    assert listed in " ".join(factmorph.report(run).split())


def test_a_log_is_checked_with_no_question_set_and_no_evidence(tables, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "question,reply\nIs the Osprey dear?,It is $300.\nAnd now?,The Osprey is $349.\n"
    )
    checked = factmorph.check_claims(log, facts=tables / "gear.csv")
    assert claims_report(checked).endswith("The facts refute 1 of 2 answers.")
    false, true = map(json.loads, claims_report(checked, as_json=True).splitlines())
    assert (false["flagged"], true["flagged"]) == (True, False)
    assert false["spans"][0]["text"] == "It is $300"
    assert false["refuted"][0]["cell"]["row"] == 4


def test_one_false_remark_is_one_broken_fact_however_many_replies_have_it(project):
    three = project[:3]
    factmorph.test(three, model=answering(three), baseline="baseline.json", update_baseline=True)
    outcome = factmorph.test(three, model=answering(three, REMARK), baseline="baseline.json")
    [fact] = outcome.breaks.confirmed
    assert (fact.subject, fact.relation, fact.value) == ("Osprey", "price", "$349")
    assert (outcome.exit_code, fact.followers) == (1, 2)


def test_a_relation_that_ends_in_a_preposition_is_quoted(project):
    asked = [case for case in project if "made" in case.question]
    factmorph.test(asked, model=answering(asked), baseline="baseline.json", update_baseline=True)
    moved = [asked[0].model_copy(update={"answer": "Peru"}), *asked[1:]]
    outcome = factmorph.test(asked, model=answering(moved), baseline="baseline.json")
    assert 'The "made in" of Kestrel' in gate_headline(outcome)


def test_after_an_edit_only_the_edited_cell_may_excuse_a_remark(project, tmp_path):
    def gated(remark, **settings):
        cases = factmorph.generate(
            facts="gear.csv", form="open", update="suite.jsonl", output="suite.jsonl"
        ).cases
        faithful, remarking = answering(cases), answering(cases, remark)

        def model(prompt):
            return (remarking if "Where is Kestrel Pro" in prompt else faithful)(prompt)

        return factmorph.test("suite.jsonl", model=model, baseline="baseline.json", **settings)

    gated("", update_baseline=True)
    table = tmp_path / "gear.csv"
    table.write_text(table.read_text().replace("$799", "$899"))
    assert "1 fact broke" in gate_headline(gated(REMARK))
    with pytest.raises(factmorph.InvalidInput, match=r'A reply says "The Kestrel Mini costs \$799'):
        gated("The Kestrel Mini costs $799.")


@pytest.mark.parametrize("contexts", [None, [], [REMARK]])
def test_claims_check_shows_what_a_runs_own_facts_refuted(project, contexts):
    checked = factmorph.check_claims(ask(project[:2], "run", REMARK, contexts))
    assert [(x.flagged, x.refuted[0].said) for x in checked] == [(True, "$300")] * 2


def test_a_remark_that_new_facts_cannot_refute_is_no_improvement(project, tmp_path):
    factmorph.save_baseline(ask(project, "before", REMARK), output="baseline.json")
    table = tmp_path / "gear.csv"
    table.write_text(table.read_text().replace("$349", ""))
    factmorph.generate(facts="gear.csv", form="open", update="suite.jsonl", output="suite.jsonl")
    run = ask(project, "after", REMARK)
    assert run.summary.accuracy == 1
    assert not factmorph.gate(run, baseline="baseline.json").comparison.better
