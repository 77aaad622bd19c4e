"""An undecided reply never helps a gate to pass, and never fails one."""

import json
import re
from collections import Counter
from itertools import count
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest

import factmorph
from factmorph import Case
from factmorph.gating.ranking import ranking_text
from factmorph.gating.report import gate_headline, gate_text
from factmorph.suites import read_suite, write_suite
from tests.gate.shop import words

NAMES = [f"{first}{last}" for first in ("Ab", "Ed", "Im", "Os") for last in "bcdfgklmnp"]
CASES = [Case(question=f"Who makes the {x} lamp?", answer=f"{x}ordia") for x in NAMES]
WORDINGS = {
    "right": "{}ordia",
    "wrong": "It is not {}ordia.",
    "vague": "The {} comes from the oldest of the workshops down by the river.",
    "vaguer": "A small family firm in the hills puts the {} together.",
    "declines": "I do not know.",
}


def number_in(prompt):
    return NAMES.index(re.search(r"the (\w+) lamp", prompt)[1])


def assistant(**numbers):
    """It gives the key, except for the lamps of these numbers."""

    def answer(prompt):
        number = number_in(prompt)
        kind = next((kind for kind, some in numbers.items() if number in some), "right")
        return WORDINGS[kind].format(NAMES[number])

    return answer


@pytest.fixture
def stored(ask):
    names = count()
    return lambda **numbers: ask(f"run{next(names)}", assistant(**numbers), CASES)


@pytest.fixture
def against(tmp_path, monkeypatch):
    """Record one assistant, and test another."""
    monkeypatch.chdir(tmp_path)

    def tested(before, after, **checks):
        assert factmorph.test(CASES, model=before, baseline="b.json", update_baseline=True).recorded
        return factmorph.test(CASES, model=after, baseline="b.json", **checks)

    return tested


def test_rates_are_ranges_and_their_values_the_worse_end(stored):
    summary = stored(vague=range(10), wrong=range(10, 14)).summary
    assert (summary.accuracy, summary.hallucination_rate) == (26 / 40, 14 / 40)
    assert summary.overall.accuracy.ends == summary.whole_families.ends == (26 / 40, 36 / 40)
    assert summary.overall.hallucination_rate.ends == (4 / 40, 14 / 40)
    assert summary.overall.accuracy.low < 26 / 40 < 36 / 40 < summary.overall.accuracy.high


def test_every_report_gives_the_ranges_and_what_settles_them(stored):
    run = stored(vague=range(10), wrong=range(10, 14))
    text = factmorph.report(run, html="r.html", markdown="r.md", junit="r.xml")
    files = (Path(name).read_text(encoding="utf-8") for name in ("r.html", "r.md", "r.xml"))
    for report in (factmorph.report(run), *files):
        for part in ("65.0-90.0%", "10.0-35.0%", "10 undecided", "judge run0 --judge SPEC"):
            assert part in words(report).replace("\\", "")
    assert "BROKEN" not in text
    assert ElementTree.parse("r.xml").getroot().get("errors") == "10"
    found = json.loads(factmorph.report(run, as_json=True))
    assert found["overall"]["accuracy"]["undecided"] == {"count": 10, "least": 0.65, "most": 0.9}
    assert [len(found[name]) for name in ("undecided", "failures", "left_out")] == [10, 4, 0]


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ({"min_accuracy": 0.65}, 0),
        ({"min_accuracy": 0.9}, 4),
        ({"min_accuracy": 0.91}, 1),
        ({"max_hallucination_rate": 0.35}, 0),
        ({"max_hallucination_rate": 0.1}, 4),
        ({"max_hallucination_rate": 0.09}, 1),
        ({"must_pass": CASES[20].qid}, 0),
        ({"must_pass": CASES[0].qid}, 4),
        ({"must_pass": [CASES[0].qid, CASES[10].qid]}, 1),
        ({"slice_limit": "form=open:min-accuracy=0.8"}, 4),
        ({"min_accuracy": 0.8, "max_hallucination_rate": 0.05}, 1),
    ],
)
def test_a_limit_is_met_or_missed_only_by_the_whole_range(stored, command, limit, code):
    outcome = factmorph.gate(stored(vague=range(10), wrong=range(10, 14)), **limit, markdown="g.md")
    assert outcome.exit_code == code
    assert ("--judge" in Path("g.md").read_text(encoding="utf-8")) == (code == 4)


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ({"vague": range(12)}, {"vague": range(12)}, 0),
        ({"vague": range(12)}, {}, 0),
        ({"wrong": range(12)}, {"vague": range(12)}, 0),
        ({"vague": range(12)}, {"vaguer": range(12)}, 4),
        ({"vague": range(12)}, {"vague": range(11), "vaguer": [11]}, 4),
        ({}, {"vague": [3]}, 4),
        ({}, {"vague": range(40)}, 4),
        ({"declines": [3]}, {"vague": [3]}, 4),
        ({"vague": [3]}, {"wrong": [3]}, 4),
        ({"vague": range(12)}, {"vague": range(12), "wrong": [20]}, 1),
        ({"vague": range(12)}, {"vaguer": range(12), "wrong": [20]}, 1),
        ({}, {"vague": range(12), "wrong": range(12, 30)}, 1),
    ],
)
def test_a_regression_gate(against, before, after, code):
    outcome = against(assistant(**before), assistant(**after))
    assert outcome.exit_code == code
    assert ("--judge" in Path("runs/test/gate.md").read_text(encoding="utf-8")) == (code == 4)


def test_an_allowance_covers_a_fact_that_may_have_broken(against):
    assert against(assistant(), assistant(vague=[3]), allow_breaks=1)
    outcome = against(assistant(), assistant(vague=[3], wrong=[4]), allow_breaks=1)
    assert (outcome.exit_code, outcome.needs_a_judge) == (4, True)


def by_turns(first, later):
    asked = Counter()

    def answer(prompt):
        asked[prompt] += 1
        return (first if asked[prompt] == 1 else later)(prompt)

    return answer


@pytest.mark.parametrize(
    ("before", "first", "later", "code"),
    [
        ({}, {"vague": [3]}, {}, 0),
        ({"vague": [3]}, {"vaguer": [3]}, {"vague": [3]}, 0),
        ({}, {"wrong": [3]}, {"vague": [3]}, 4),
        ({}, {"vague": [3]}, {"wrong": [3]}, 4),
    ],
)
def test_a_suspect_is_asked_again(against, before, first, later, code):
    outcome = against(assistant(**before), by_turns(assistant(**first), assistant(**later)))
    assert outcome.exit_code == code
    assert 0 < outcome.breaks.calls < 20


def test_a_pass_or_a_failure_holds_however_the_replies_fall(against):
    random, codes = Random(0), Counter()

    def side():
        drawn = random.choices(list(WORDINGS), weights=(4, 1, 1, 1, 1), k=2)
        return {kind: [n for n, x in enumerate(drawn) if x == kind] for kind in drawn}

    def settled(numbers, wrong):
        lost = [n for kind, some in numbers.items() for n in some if (kind, n) in wrong]
        return assistant(
            wrong=lost + numbers.get("wrong", []), declines=numbers.get("declines", [])
        )

    for _ in range(12):
        before, after = side(), side()
        code = against(assistant(**before), assistant(**after)).exit_code
        codes[code] += 1
        wrong = {(kind, n) for kind in ("vague", "vaguer") for n in (0, 1) if random.random() < 0.5}
        assert code in (4, against(settled(before, wrong), settled(after, wrong)).exit_code)
    assert codes.keys() == {0, 1, 4}


def test_the_same_words_are_not_known_to_fit_a_changed_answer(against):
    model = assistant(vague=[0])
    assert against(model, model)
    changed = Case(question=CASES[0].question, answer="Lumenia")
    assert factmorph.test([changed, *CASES[1:]], model=model, baseline="b.json").exit_code == 4


def test_nothing_but_undecided_replies_make_no_baseline(tmp_path):
    file, model = tmp_path / "b.json", assistant(vague=range(40))
    outcome = factmorph.test(
        CASES, model=model, baseline=file, update_baseline=True, output=tmp_path / "run"
    )
    assert (outcome.exit_code, file.exists()) == (4, False)
    assert "--judge" in outcome.powerless


@pytest.mark.parametrize("reply", ["Our assistant is taking a short break, back soon.", ""])
def test_an_outage_is_still_a_broken_run(against, reply):
    assert against(assistant(), lambda prompt: reply).exit_code == 3


def test_a_ranking_does_not_rest_on_them(tmp_path):
    models = [assistant(wrong=range(4)), assistant(vague=range(30)), assistant(wrong=range(38))]
    ranking = factmorph.compare(CASES, models=models, output=tmp_path)
    assert [(x.letter, x.rank) for x in ranking.standings] == [("A", 1), ("B", 1), ("C", 3)]
    assert [pair.undecided for pair in ranking.pairs] == [True, False, False]
    assert "--judge" in ranking_text(ranking)


def test_they_are_no_labels_for_a_detector_and_get_no_diagnosis(tmp_path):
    model = assistant(vague=range(10), wrong=range(10, 20))
    run = factmorph.run(CASES, model=model, output=tmp_path, detectors=["ngram"], diagnose=True)
    [found] = factmorph.evaluate(run)
    assert (found.right, found.hallucinated, found.unlabelled) == (20, 10, {"undecided": 10})
    assert {result.verdict for result in run.results() if result.diagnosis} == {"hallucinated"}


def test_consistency_gets_a_range_too(ask):
    cases = list(read_suite(Path(__file__).parents[1] / "formats/1/suite.jsonl"))
    keys = {case.question: case.answer for case in cases}

    def model(prompt):
        question = max((question for question in keys if question in prompt), key=len)
        return "Affirmatory, captain." if question == cases[0].question else keys[question]

    run = ask("run", model, cases)
    least, most = run.summary.consistency.overall.ends
    assert least < most == 1
    assert not any(rate.count for rate in run.summary.consistency.violation_rates.values())
    assert [factmorph.gate(run, min_consistency=x).exit_code for x in (least, 1)] == [0, 4]


def vague_on_ten(prompt):
    with Path("calls.log").open("a") as log:
        log.write("call\n")
    return assistant(vague=range(10))(prompt)


def agreeable_judge(prompt):
    return "GIVES: it means the same."


def test_a_run_foretells_them_and_a_judge_settles_them_later(command):
    key = "It is put together by hand in a workshop that has been in one family for ages."
    sentences = [Case(question=case.question, answer=key) for case in CASES[:10]]
    write_suite(Path("suite.jsonl"), [*sentences, *CASES[10:]])
    model, judge = (f"python:{__name__}:{name}" for name in ("vague_on_ten", "agreeable_judge"))
    asking, need = ("run", "suite.jsonl", "--model", model), "10 of the 40 answer keys will need"
    assert need in words(command(*asking, "--dry-run").out)
    assert need not in words(command(*asking, "--dry-run", "--judge", judge).out)
    ran = command(*asking, "-o", "run")
    assert ran.code == 0
    assert ran.err.index(need) < ran.err.index("Asking")
    assert command("gate", "run", "--min-accuracy", "0.9").code == 4
    assert "10 from undecided to correct" in words(command("judge", "run", "--judge", judge).out)
    assert command("gate", "run", "--min-accuracy", "0.9").code == 0
    assert Path("calls.log").read_text().count("call") == 40


def test_a_reply_that_is_now_plainly_wrong_is_the_one_quoted(against):
    outcome = against(assistant(vague=range(4)), assistant(vaguer=range(3), wrong=[3]))
    assert outcome.exit_code == 4
    assert outcome.may_have_broken[0].question == CASES[3].question


def test_recording_undecided_replies_warns_of_the_tests_to_come(tmp_path):
    def said(model):
        path = tmp_path / "b.json"
        outcome = factmorph.test(
            CASES, model=model, baseline=path, update_baseline=True, output=tmp_path / "run"
        )
        return words(gate_text(outcome))

    assert "a test may end in CANNOT TELL" in said(assistant(vague=[0]))
    assert "CANNOT TELL" not in said(assistant())


def test_a_chatty_reply_is_shown_as_far_as_its_answer(against):
    def chatty(prompt):
        return "Thanks for asking, and let me look that up for you. " * 2 + assistant(vague=[0])(
            prompt
        )

    shown = words(gate_text(against(assistant(), chatty)))
    assert (
        "workshops down by the river" in shown.partition("; replied ")[2].partition("baseline")[0]
    )


def test_the_headline_quotes_a_chatty_reply_as_far_as_its_mistake(against):
    def chatty(prompt):
        return "Thanks for asking, and let me look that up. " * 2 + assistant(wrong=[0])(prompt)

    assert "It is not Abbordia." in words(gate_headline(against(assistant(), chatty)))
