import pytest

from factmorph.api.gating import gate
from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from tests.gate.models import OPPOSITE, declines, right_except
from tests.reports import sample_runs
from tests.runs.quiz import always_agrees, quiz


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--min-accuracy 0.9", 0),
        ("--min-accuracy 0.901", 1),
        ("--max-hallucination-rate 0.1", 0),
        ("--max-hallucination-rate 0", 1),
        ("--slice-limit category=history:min-accuracy=1", 0),
        ("--slice-limit category=geography:min-accuracy=0.8", 1),
        ("--slice-limit category=*:max-hallucination-rate=0.3", 0),
        ("--slice-limit category=*:max-hallucination-rate=0.2", 1),
        ("--must-pass town-1 --must-pass category=nature", 0),
        ("--must-pass town-1 --must-pass town-3 --min-accuracy 0.5", 1),
        (f"--must-pass {quiz()[0].qid}", 1),
    ],
)
def test_limits(ask, command, flags, code):
    ask("new", right_except({0, 3, 6}))
    assert command("gate", "new", *flags.split()).code == code


def test_a_failure_names_the_slice_and_the_must_pass_case(ask, command):
    ask("new", right_except({0, 3, 6}))
    flags = ("--slice-limit", " category = * : min_accuracy = .8", "--must-pass", "town-3")
    shown = " ".join(command("gate", "new", *flags).out.split())
    assert "Accuracy in category=geography is 70.0%, below 80.0%." in shown
    assert "4 of 4 must-pass cases failed" in shown
    assert "Is Town 3 in Land 3? expected Yes; replied No" in shown


def test_declining_does_not_pass_a_must_pass_case(ask):
    assert not gate(ask("new", declines), must_pass="town-1")


def test_consistency_is_about_agreement_and_silence_does_not_meet_it(ask):
    cases = sample_runs.suite(6)
    answers = {case.question: case.answer for case in cases}
    always_wrong = ask("wrong", lambda prompt: OPPOSITE[answers[prompt.split("\n")[0]]], cases)
    assert gate(always_wrong, min_consistency=1)
    assert not gate(ask("agrees", always_agrees, cases), min_consistency=0.8)
    assert gate(ask("silent", declines, cases), min_consistency=0.1).status == "failed"


def test_consistency_needs_related_cases(ask):
    new = ask("new", cases=[Case(question="Is Town 1 in Land 1?", answer="Yes")])
    with pytest.raises(InvalidInput, match="no related cases"):
        gate(new, min_consistency=0.5)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("", "nothing to check"),
        ("--min-accuracy 80", "0.8 for 80%"),
        ("--min-accuracy nan", "a finite number"),
        ("--detect-drop 5", "0.05 is 5 points"),
        ("--baseline new --alpha 0", "from 0.001 to 0.5"),
        ("--slice-limit history:0.9", "Write it like"),
        ("--slice-limit category=history:min-accuracy=90%", "Write it like"),
        ("--slice-limit category=histroy:min-accuracy=0.9", "Did you mean category=history?"),
        ("--must-pass town-300", "no qid, family or slice"),
        ("--baseline none.json", "factmorph baseline RUN"),
        ("--baseline b.json --markdown ./b.json", "is the baseline"),
    ],
)
def test_a_demand_that_cannot_be_checked_is_refused(ask, command, flags, advice):
    ask("new", cases=quiz(6))
    shown = command("gate", "new", *flags.split())
    assert (shown.code, shown.out) == (2, "")
    assert advice in shown.err
