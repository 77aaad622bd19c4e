"""The estimated share of replies with unsupported claims, against a baseline and a limit."""

import json
import random
from pathlib import Path

import pytest

import factmorph
from factmorph.gating.report import gate_headline, gate_markdown
from factmorph.settings.asking import Prompting
from tests.gate.shop import words
from tests.support.lamps import (
    GUARANTEE,
    PRICES,
    assistant,
    bare,
    faithful,
    first,
    inventing,
    lamps,
)

BASELINE = Path("baseline.json")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gated(model, cases=None, **settings):
    cases = lamps() if cases is None else cases
    return factmorph.test(cases, model=model, baseline=BASELINE, keyless=True, **settings)


def record(model=faithful, cases=None, **settings):
    assert gated(model, cases, update_baseline=True, **settings).recorded


def ending(outcome):
    """The conclusion, which is all that many readers of a log see."""
    return words(gate_headline(outcome))


def by_another_checker(path=BASELINE):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"checker": "words 0"}))


def as_released(run):
    """The folder as a version that checked no claims wrote it."""
    for name in ("results.jsonl", "summary.json"):
        text = (run.path / name).read_text()
        records = map(json.loads, text.splitlines() if name.endswith("l") else [text])
        lines = (json.dumps({k: x for k, x in r.items() if k != "support"}) for r in records)
        (run.path / name).write_text("\n".join(lines) + "\n")
    return run.path


@pytest.mark.parametrize("cases", [lamps(), lamps(False), lamps()[:2] + lamps(False)[2:]])
def test_an_invented_guarantee_fails_and_is_quoted(cases):
    record(cases=cases)
    assert gated(faithful, cases)
    outcome = gated(inventing, cases)
    assert (outcome.exit_code, outcome.regressions, outcome.warnings) == (1, [], ())
    assert f'The replies to 12 cases say "{GUARANTEE}"' in ending(outcome)
    assert "estimated" in ending(outcome)
    assert GUARANTEE.rstrip(".") in gate_markdown(outcome)
    assert factmorph.gate("runs/test", baseline=BASELINE).exit_code == 1


def test_claims_that_the_baseline_had_too_pass_and_so_does_noise():
    record(assistant(GUARANTEE, to=first(6)))
    assert gated(assistant(GUARANTEE, to=first(6))).support.claims == ()
    outcome = gated(assistant(GUARANTEE, to=first(8)))
    assert outcome.passed
    assert [note.cases for note in outcome.support.claims] == [2]
    assert gated(inventing).exit_code == 1
    assert gated(faithful)


def test_an_unchanged_noisy_model_fails_no_more_often_than_alpha():
    chance = random.Random(0)

    def noisy(prompt):
        return chance.choice([faithful, inventing])(prompt)

    runs = [factmorph.run(lamps(), model=noisy, output=f"run-{n}") for n in range(8)]
    outcomes = [factmorph.gate(a, baseline=b, alpha=0.2) for a in runs for b in runs if a != b]
    assert 0 < sum(outcome.exit_code == 1 for outcome in outcomes) <= 0.2 * len(outcomes)


def test_as_many_repeats_are_compared_as_both_sides_have():
    record(prompting=Prompting(repeats=3))
    assert json.loads(BASELINE.read_text())["cases"][0]["support"] == ["supported"] * 3
    assert gated(inventing).support.change.difference.value == 1


@pytest.mark.parametrize("cases", [lamps(), lamps(False)])
def test_a_model_that_stops_returning_contexts_neither_passes_nor_fails(cases):
    record(cases=cases)
    outcome = gated(bare, cases)
    assert outcome.exit_code == 4
    assert "no contexts" in ending(outcome)


def test_unchecked_replies_are_named_and_stop_the_gate_once_they_could_fail_it():
    record()
    few = gated(assistant(GUARANTEE, to=first(2), without_contexts=first(2)))
    assert few.passed
    assert "2 of 12 replies came without contexts" in ending(few)
    many = gated(assistant(GUARANTEE, to=first(7), without_contexts=first(4)))
    assert (many.exit_code, many.needs_a_judge) == (4, False)
    assert gated(assistant(GUARANTEE, without_contexts=first(4))).exit_code == 1


def test_replies_that_the_checker_cannot_read_are_no_pass(monkeypatch):
    record()
    unread = factmorph.records.claims.CheckedAnswer(
        answer="", problem="It is in Runic.", checker=json.loads(BASELINE.read_text())["checker"]
    )
    monkeypatch.setattr("factmorph.oracles.support.check_support", lambda *_: unread)
    outcome = gated(inventing)
    assert (outcome.exit_code, "(It is in Runic)" in ending(outcome)) == (4, True)
    record()
    outcome = gated(inventing)
    assert (outcome.exit_code, "Not checked" in ending(outcome)) == (0, True)


def test_a_baseline_without_the_rate_still_gates_and_says_what_it_lacks():
    record(bare)
    outcome = gated(inventing)
    assert (outcome.exit_code, outcome.support.change) == (0, None)
    assert "no rate of unsupported claims" in ending(outcome)
    assert "--update-baseline" in ending(outcome)


def test_another_checker_never_looks_like_another_model():
    record()
    by_another_checker()
    clean, flagged = gated(faithful), gated(inventing)
    assert (clean.exit_code, flagged.exit_code) == (0, 4)
    assert all('"words 0" in the baseline' in ending(outcome) for outcome in (clean, flagged))


def test_stored_replies_are_checked_again_where_that_settles_it(monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("factmorph.detectors.claims.support.CHECKER", "words 0")
        old = factmorph.run(lamps(), model=faithful, output="old")
    new = factmorph.run(lamps(), model=inventing, output="new")
    outcome = factmorph.gate(new, baseline=old)
    assert (outcome.exit_code, "words 0" in outcome.warnings[0]) == (1, True)
    assert "not comparable" in words(factmorph.report(old, new))


def test_a_released_run_with_contexts_serves_on_either_side():
    old = as_released(factmorph.run(lamps(), model=faithful, output="old"))
    new = as_released(factmorph.run(lamps(), model=inventing, output="new"))
    assert "claims check" in factmorph.report(new)
    assert factmorph.gate(new, baseline=old).support.failed
    assert factmorph.gate(
        new, baseline=factmorph.save_baseline(old, output=BASELINE)
    ).support.failed


def test_a_pass_does_not_vouch_for_claims_that_could_not_have_failed_it():
    record(cases=lamps(count=4))
    said = ending(gated(inventing, lamps(count=4)))
    assert ("Too few families" in said, "No rise" in said) == (True, False)


def test_a_keyless_gate_that_could_not_have_failed_says_so():
    record(cases=lamps(False, 4))
    small = gated(inventing, lamps(False, 4))
    assert (small.exit_code, "Too few families" in ending(small)) == (4, True)
    record(cases=lamps(False))
    declining = gated(lambda _: {"answer": "I don't know.", "contexts": ["Oak."]}, lamps(False))
    assert declining.exit_code == 4
    assert "own baseline" in factmorph.gate("runs/test", baseline="runs/test").powerless


def test_a_keyless_run_is_not_held_to_another_suite():
    record(cases=lamps(False)[:6])
    with pytest.raises(factmorph.InvalidInput, match="share no case"):
        gated(faithful, lamps(False)[6:])
    assert "6 keyless case(s)" in gated(faithful, lamps(False)).warnings[0]
    record()
    with pytest.raises(factmorph.InvalidInput, match="has an answer key"):
        gated(faithful, lamps(False))


def test_a_limit_needs_no_baseline_and_is_never_met_by_silence():
    def limited(model):
        return factmorph.test(lamps(), model=model, max_unsupported_rate=0.25)

    assert limited(assistant(GUARANTEE, to=first(3)))
    missed = limited(assistant(GUARANTEE, to=first(4)))
    assert (missed.exit_code, GUARANTEE in ending(missed)) == (1, True)
    assert limited(bare).exit_code == 3
    assert limited(assistant(without_contexts=first(1))).exit_code == 3
    assert limited(lambda _: {"answer": "I don't know.", "contexts": list(PRICES)}).exit_code == 1


def test_a_pass_quotes_a_new_claim_that_is_too_rare_to_fail():
    record()
    outcome = gated(assistant(GUARANTEE, to=first(2)))
    assert outcome.passed
    assert f'The replies to 2 cases say "{GUARANTEE}"' in ending(outcome)


def test_a_retriever_that_finds_nothing_is_named():
    record()
    outcome = gated(lambda prompt: faithful(prompt) | {"contexts": []})
    assert outcome.exit_code == 1
    assert "look at the retriever" in ending(outcome)


def test_claims_are_still_compared_when_every_answer_has_changed(monkeypatch):
    record()
    for name in PRICES:
        monkeypatch.setitem(PRICES, name, PRICES[name] + 1)
    assert gated(faithful)
    assert gated(inventing).support.failed


def test_a_summary_keeps_a_space_after_its_longest_label():
    run = factmorph.run(lamps(), model=assistant(without_contexts=first(2)), output="run")
    assert "Unchecked: 2 of 12" in factmorph.report(run)
