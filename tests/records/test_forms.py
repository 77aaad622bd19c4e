"""Every row of the table of forms works from a user's file to the gate."""

import csv
import json
import re
from pathlib import Path
from typing import get_args

import pytest

import factmorph
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.forms import FORMS, GENERATED_FORMS, Form

PACKAGE = Path(factmorph.__file__).parent
DOCS = Path(__file__).parents[2] / "docs"
# For each form: a question, its options, its key and a wrong answer.
EXAMPLES = {
    "yes_no": ("Is Lyon in France?", "", "Yes", "No"),
    "true_false": ("True or false: Lyon is in Spain.", "", "False", "True"),
    "choice": ("In which country is Lyon?", "Spain|France", "B", "A"),
    "open": ("In which country is Lyon?", "", "France", "Spain"),
}


def suite_of(form, folder, size=1):
    question, options, key, _ = EXAMPLES[form]
    with (path := folder / "suite.csv").open("w", newline="") as file:
        rows = ((f"Question {n}. {question}", options, key, form) for n in range(size))
        csv.writer(file).writerows([("question", "options", "answer", "form"), *rows])
    return path


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


def test_each_form_has_a_row_and_an_example():
    assert {*get_args(Form)} == FORMS.keys() == EXAMPLES.keys()


def test_a_polar_form_has_two_words_and_no_other_has_any(form):
    traits = FORMS[form]
    assert len(traits.words) == (2 if traits.answer_kind == "polar" else 0)
    assert all(re.fullmatch(traits.key, word) for word in traits.words)


def test_a_form_is_asked_reported_and_gated(form, tmp_path):
    suite, (*_, key, wrong) = suite_of(form, tmp_path, 30), EXAMPLES[form]
    good = factmorph.run(
        suite, model=lambda x: key if FORMS[form].instruction in x else "", output=tmp_path / "good"
    )
    bad = factmorph.run(suite, model=lambda _: wrong, output=tmp_path / "bad")
    assert (good.summary.accuracy, bad.summary.hallucination_rate) == (1, 1)
    assert list(bad.summary.slices["form"]) == [form]
    assert f"Expected:  {key}" in factmorph.explain(bad, next(bad.cases()).qid)
    assert factmorph.gate(bad, baseline=good.path).status == "failed"


def test_the_rules_read_a_sentence(form):
    question, options, key, wrong = EXAMPLES[form]
    case = factmorph.Case(
        question=question, options=options.split("|") if options else (), answer=key, form=form
    )
    replies = (f"The answer is {key}.", f"The answer is {wrong}.", "I do not know.")
    labels = [verdict_by_rules(case, factmorph.Reply(text=text)).label for text in replies]
    assert labels == ["correct", "hallucinated", "abstained"]


def test_a_judge_can_find_a_reply_right_or_wrong(form, tmp_path):
    suite, (*_, key, wrong) = suite_of(form, tmp_path), EXAMPLES[form]
    is_text = FORMS[form].answer_kind == "text"
    labels = ("GIVES", "CONTRADICTS") if is_text else (key.upper(), wrong.upper())
    for label, verdict in zip(labels, ("correct", "hallucinated"), strict=True):
        run = factmorph.run(
            suite,
            model=lambda _: "Hmm.",
            judging=factmorph.Judging(
                judge=lambda x, label=label: label if f"\n{label}: " in x else ""
            ),
            output=tmp_path / label,
        )
        assert [(x.verdict, x.step) for x in run.results()] == [(verdict, "judge")]


def test_a_form_is_exported_with_its_key(form, tmp_path):
    factmorph.export(suite_of(form, tmp_path), to="inspect", output=tmp_path / "out.jsonl")
    key = EXAMPLES[form][2]
    assert json.loads((tmp_path / "out.jsonl").read_text())["target"] in (key, [key])


def test_generate_writes_just_the_forms_that_say_so(form):
    if form in GENERATED_FORMS:
        cases = factmorph.generate(4, form=form, reasoning="direct", category="geography").cases
        assert {case.form for case in cases} == {form}
    else:
        with pytest.raises(factmorph.InvalidInput, match="--form has no"):
            factmorph.generate(4, form=form)


def test_the_manual_gives_each_instruction(form):
    manual = (DOCS / "running.md").read_text(encoding="utf-8")
    assert f"| `{form}` | {FORMS[form].instruction}" in manual


def test_only_what_writes_or_reads_a_form_tests_for_its_name():
    """Other code asks the table, or a new form would fall into the `else` of some branch."""
    by_name = re.compile(rf"""\.form (?:[=!]=|in|not in) [({{]?"(?:{"|".join(FORMS)})\"""")
    found = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "generators" and by_name.search(path.read_text(encoding="utf-8"))
    }
    # An unanswerable question is always open, and the probes of a diagnosis are true/false.
    assert {x for x in found if not x.startswith("oracles/diagnosis/")} == {"records/cases.py"}


def test_a_run_from_before_a_form_existed_resumes_with_no_changed_setting(tmp_path):
    suite, folder, asked = suite_of("open", tmp_path, 30), tmp_path / "old", []

    def model(prompt):
        asked.append(prompt)
        return "France"

    factmorph.run(suite, model=model, output=folder, limits=factmorph.Limits(max_calls=10))
    info = json.loads((folder / "run.json").read_text())
    del info["settings"]["instructions"]["choice"]
    (folder / "run.json").write_text(json.dumps(info))
    assert (factmorph.run(suite, model=model, output=folder).summary.accuracy, len(asked)) == (
        1,
        30,
    )

    (folder / "run.json").write_text(json.dumps(info))
    new = factmorph.run(suite, model=model, output=tmp_path / "new")
    assert factmorph.gate(new, baseline=folder).comparison.settings == ()

    info["settings"]["instructions"]["open"] = "Be brief."
    (folder / "run.json").write_text(json.dumps(info))
    [change] = factmorph.gate(new, baseline=folder).comparison.settings
    assert change.name == "instructions.open"
