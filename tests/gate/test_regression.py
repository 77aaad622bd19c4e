import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from factmorph.api.gating import gate
from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.settings.asking import Limits
from tests.gate.models import declines, lies, right_except, town_in, wavers_on
from tests.reports.sample_runs import HOSTILE
from tests.runs.quiz import knows_all, quiz


def regressed(outcome):
    return {(change.slice, change.metric) for change in outcome.regressions}


def words(text):
    return " ".join(text.split())


def test_identical_runs_pass_and_claim_no_more_than_the_suite_can_show(ask, command):
    outcome = gate(ask("new"), baseline=ask("old"))
    change = outcome.comparison.changes[0].difference
    assert outcome.passed
    assert change.low < change.value == 0 < change.high
    # Five whole families of the thirty must fall before their signs are unlikely enough.
    assert 5 / 30 < outcome.sensitivity.smallest_drop < 8 / 30
    shown = command("gate", "new", "--baseline", "old")
    assert shown.code == 0
    assert "Smallest detectable drop" in shown.out


def test_a_real_drop_fails_with_its_size_its_cases_and_what_was_changed(ask, command):
    ask("old"), ask("new", right_except(range(9)), seed=0)
    shown = command("gate", "new", "--baseline", "old")
    assert shown.code == 1
    assert "-30.0 (" in shown.out
    assert "Got worse (first 5 of 36" in shown.out
    assert "correct -> hallucinated\n    Is Town 0 in Land 0?" in shown.out
    assert "seed: unset -> 0" in shown.out
    assert "FAILED: Accuracy fell by 30.0 points" in shown.out
    assert max(map(len, shown.out.splitlines())) <= 80


def test_json_lists_every_flip_and_the_status(ask, command):
    ask("old", right_except({29})), ask("new", right_except(range(9)))
    found = json.loads(command("gate", "new", "--baseline", "old", "--json").out)
    assert found["status"] == "failed"
    assert (len(found["comparison"]["worse"]), len(found["comparison"]["better"])) == (36, 4)


def test_a_gain_passes(ask):
    assert gate(ask("new"), baseline=ask("old", right_except(range(20))))


def test_the_cases_of_one_family_are_one_piece_of_evidence(ask):
    new = right_except({0, 1, 2})
    assert not gate(ask("new", new), baseline=ask("old")).regressions
    apart = [case.model_copy(update={"family": case.qid}) for case in quiz(30)]
    assert gate(ask("new-apart", new, apart), baseline=ask("old-apart", cases=apart)).regressions


def test_alpha_sets_how_much_evidence_it_takes(ask):
    new, old = ask("new", right_except(range(6))), ask("old")
    assert gate(new, baseline=old).regressions
    assert not gate(new, baseline=old, alpha=0.01).regressions


def test_refusing_everything_fails_on_accuracy(ask):
    outcome = gate(ask("new", declines), baseline=ask("old", right_except(range(10))))
    assert (None, "accuracy") in regressed(outcome)
    assert (None, "hallucination_rate") not in regressed(outcome)


def test_guessing_in_place_of_declining_fails_on_hallucination_rate(ask):
    old = ask("old", right_except(range(10), declines))
    outcome = gate(ask("new", right_except(range(10))), baseline=old)
    assert {metric for _, metric in regressed(outcome)} == {"hallucination_rate"}


def test_a_slice_that_collapses_fails_though_the_total_stays(ask, command):
    old = ask("old", right_except(range(1, 30, 3)))
    outcome = gate(ask("new", right_except(range(0, 30, 3))), baseline=old)
    assert outcome.comparison.changes[0].difference.value == 0
    assert {name for name, _ in regressed(outcome)} == {"category=geography"}
    shown = command("gate", "new", "--baseline", "old").out
    assert "Accuracy in category=geography fell by 100.0 points" in shown


def test_a_suite_too_small_exits_4_and_the_size_it_names_is_enough(ask, command):
    old, new = ask("old"), ask("new")
    shown = command("gate", "new", "--baseline", "old", "--detect-drop", "0.05")
    needed = gate(new, baseline=old, detect_drop=0.05).sensitivity.cases_needed
    assert shown.code == 4
    assert f"takes about {needed} cases" in words(shown.out)
    assert gate(ask("enough", cases=quiz(needed // 4 + 2)), detect_drop=0.05)
    assert gate(ask("fewer", cases=quiz(needed // 5)), detect_drop=0.05).exit_code == 4


def test_a_regression_outranks_a_small_suite(ask):
    assert gate(ask("new", lies), baseline=ask("old"), detect_drop=0.01).exit_code == 1


@pytest.mark.parametrize(("families", "model"), [(3, knows_all), (30, lies)])
def test_a_suite_that_can_show_no_drop_says_so(ask, command, families, model):
    ask("old", model, quiz(families)), ask("new", model, quiz(families))
    assert "too few right answers" in command("gate", "new", "--baseline", "old").out
    assert command("gate", "new", "--baseline", "old", "--detect-drop", "0.5").code == 4


def test_unstable_cases_are_listed_apart_from_flips(ask):
    old = ask("old", repeats=2)
    new = ask("new", wavers_on({4}), limits=Limits(concurrency=1), repeats=2)
    outcome = gate(new, baseline=old)
    assert {town_in(note.question) for note in outcome.unstable} == {4}
    assert not outcome.comparison.worse
    assert outcome.comparison.changes[0].difference.value == pytest.approx(-2 / 120)


def test_unequal_repeats_are_compared_like_for_like(ask):
    outcome = gate(ask("new", repeats=3), baseline=ask("old"))
    assert "Only the first 1" in outcome.warnings[0]


def test_different_suites_are_refused_or_compared_on_what_they_share(ask, command):
    ask("old"), ask("new", cases=quiz(20))
    refused = command("gate", "new", "--baseline", "old")
    assert (refused.code, "--shared-cases" in refused.err) == (2, True)
    shown = command("gate", "new", "--baseline", "old", "--shared-cases")
    assert shown.code == 0
    assert "Only the 80 that they share" in words(shown.out)


def test_suites_that_share_no_case_are_refused(ask):
    old, new = ask("old", cases=quiz(2)[:4]), ask("new", cases=quiz(2)[4:])
    with pytest.raises(InvalidInput, match="share no case"):
        gate(new, baseline=old, shared_cases=True)


def test_long_prompts_are_shown_where_they_differ(ask, command):
    opening = "You are a careful assistant. " * 10
    ask("old", system=opening + "Be brief."), ask("new", system=opening + "Be bold.")
    shown = words(command("gate", "new", "--baseline", "old").out)
    assert 'Be brief." -> ' in shown
    assert 'Be bold."' in shown


def test_replies_stay_text_in_the_terminal_and_in_markdown(ask, command):
    cases = [Case(question=f"Name Town {n}. {text}", answer="Ur") for n, text in enumerate(HOSTILE)]
    ask("old", lambda prompt: "Ur", cases), ask("new", lambda p: HOSTILE[town_in(p)], cases)
    shown = command("gate", "new", "--baseline", "old", "--markdown", "gate.md")
    assert not set(shown.out) & set("\x00\x07\x1b\x9b\r\u202e")
    html = (
        MarkdownIt("commonmark", {"html": True})
        .enable("table")
        .render(Path("gate.md").read_text(encoding="utf-8"))
    )
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert not {element.tag for element in page.iter()} & {"script", "img", "a", "h1", "code"}
    assert HOSTILE[0] in [cell.text for cell in page.iter("td")]
