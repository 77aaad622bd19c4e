"""One fact that worked and no longer does fails the gate. Noise does not."""

import json
import random
import sys
from collections import Counter
from pathlib import Path

import pytest

import factmorph
from factmorph.generators import starter_suite
from factmorph.suites import read_suite
from tests.gate.models import OPPOSITE, lies, right_except, town_in
from tests.gate.shop import APP, PRICES, Shop, pyproject, table_assistant, words
from tests.runs.quiz import knows_all, quiz
from tests.support.flaky_server import FlakyServer

WRONG = {"Lamp Cc": "It costs $5."}
TABLE = """Product,Price,Weight (kg),Released
Kestrel Pro,"$1,299",1.2,2024-03-04
Kestrel Mini,$799,0.9,2023-09-17
Osprey Pro,$349,0.45,2022-05-03
"""


def released_steps(command, model, change, *flags, suite="suite.jsonl"):
    assert command("run", suite, "--model", model, "-o", "runs/main", *flags).code == 0
    assert command("baseline", "runs/main", "-o", "baseline.json").code == 0
    change()
    assert command("run", suite, "--model", model, "--fresh", "-o", "runs/new", *flags).code == 0
    return lambda *more: command("gate", "runs/new", "--baseline", "baseline.json", *more)


def test_an_unchanged_model_passes_with_no_further_call(shop, check):
    shown = check()
    assert (shown.code, len(shop.calls)) == (0, 12)
    assert "PASSED: No fact broke." in shown.out
    assert Path("runs/test/gate.md").read_text().startswith("## factmorph gate: passed")
    assert "Lamp Aa" in Path("runs/test/report.html").read_text()


def test_a_baseline_holds_three_observations_and_the_rates_one(shop, check):
    check("--update-baseline")
    assert set(Counter(shop.calls).values()) == {3}
    cases = json.loads(Path("baseline.json").read_text())["cases"]
    assert {(*case["verdicts"], case["steady"]) for case in cases} == {("correct", 3)}


def test_one_wrong_price_fails_and_is_named(shop, check):
    shop.says(WRONG)
    shown = check("--markdown", "summary.md")
    assert shown.code == 1
    assert 'FAILED: 1 fact broke. "What does Lamp Cc cost?": expected $34, got "It costs $5."' in (
        words(shown.out)
    )
    assert Counter(shop.calls).most_common(1) == [("What does Lamp Cc cost?", 6)]
    assert "| \\$34 | It costs \\$5" in Path("summary.md").read_text()
    found = json.loads(check("--json").out)
    assert (found["accuracy"]["count"], found["accuracy"]["total"]) == (11, 12)


@pytest.mark.parametrize(
    ("reply", "code"), [("It costs $5.", 1), ("I do not know.", 1), ("Atlantis", 4)]
)
def test_four_questions_that_all_go_wrong_do_not_pass(tmp_path, monkeypatch, command, reply, code):
    monkeypatch.syspath_prepend(tmp_path)
    shop = Shop(tmp_path, products=4)
    assert released_steps(command, shop.model, lambda: shop.says({"*": reply}))().code == code


def test_an_own_fact_fails_whatever_was_mended(shop, check):
    shop.says({"Lamp Aa": "$1", "Lamp Bb": "$2"})
    check("--update-baseline")
    shop.says(WRONG)
    assert check().code == 1


def test_allow_breaks_relaxes_it(shop, check):
    shop.says(WRONG)
    shown = check("--allow-breaks", 1)
    assert (shown.code, "1 fact broke, with 1 allowed" in words(shown.out)) == (0, True)
    shop.says(WRONG | {"Lamp Dd": "$6"})
    assert check("--allow-breaks", 1).code == 1
    assert check("--allow-breaks", -1).code == 2


def test_a_refusal_that_turns_into_a_wrong_answer_is_a_break(shop, check):
    shop.says({"Lamp Cc": "I do not know."})
    check("--update-baseline")
    shop.says(WRONG)
    assert check().code == 1


def test_the_settings_can_all_be_in_pyproject(shop, command):
    pyproject(f'suite = "suite.jsonl"\nmodel = "{shop.model}"\nbaseline = "baseline.json"')
    missing = command("test")
    assert (missing.code, "--update-baseline" in missing.err, shop.calls) == (2, True, [])
    assert "RECORDED: 12 of 12 cases" in command("test", "--update-baseline").out
    assert command("test").code == 0
    shop.says(WRONG)
    assert command("test").code == 1


def test_a_slip_is_asked_again_only_until_it_is_right(tmp_path):
    asked = Counter()

    def slips(prompt):
        asked[prompt] += 1
        return lies(prompt) if town_in(prompt) == 3 and asked[prompt] < 3 else knows_all(prompt)

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    factmorph.test(quiz(10), model=knows_all, update_baseline=True, **where)
    outcome = factmorph.test(quiz(10), model=slips, **where)
    assert (outcome.status, outcome.breaks.cleared, outcome.breaks.calls) == ("passed", 1, 8)


def test_a_noisy_model_passes_and_its_baseline_is_asked_more(tmp_path):
    dice = random.Random(0)

    def noisy(prompt):
        return (lies if dice.random() < town_in(prompt) % 4 / 8 else knows_all)(prompt)

    given = {"baseline": tmp_path / "b.json", "output": tmp_path / "run", "model": noisy}
    given["limits"] = factmorph.Limits(concurrency=1)
    assert factmorph.test(quiz(30), update_baseline=True, **given).recorded.observations > 3
    outcomes = [factmorph.test(quiz(30), **given) for _ in range(10)]
    assert sum(map(bool, outcomes)) >= 9
    assert sum(each.breaks.calls for each in outcomes if each.breaks) < 0.1 * 1200


@pytest.mark.parametrize(("mended", "status"), [(False, "failed"), (True, "passed")])
def test_single_wordings_fail_only_if_nothing_was_mended(tmp_path, mended, status):
    def wrong_in_one_wording(town):
        question = f"Is Town {town} in Land {town}?"
        return lambda prompt: (lies if question in prompt else knows_all)(prompt)

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    old = wrong_in_one_wording(1) if mended else knows_all
    factmorph.test(quiz(10), model=old, update_baseline=True, **where)
    outcome = factmorph.test(quiz(10), model=wrong_in_one_wording(2), **where)
    assert (outcome.status, outcome.breaks.outweighed) == (status, mended)
    assert (len(outcome.comparison.worse), len(outcome.comparison.better)) == (1, mended)


def test_general_knowledge_that_breaks_is_weighed_against_what_was_mended(tmp_path):
    cases = [case for case in read_suite(starter_suite()) if case.answer in OPPOSITE][:60]
    first, second = list(dict.fromkeys(case.family for case in cases))[:2]

    def lacking(family):
        def answer(prompt):
            case = next(case for case in cases if prompt.startswith(case.question))
            return OPPOSITE[case.answer] if case.family == family else case.answer

        return answer

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    factmorph.test(cases, model=lacking(first), update_baseline=True, **where)
    assert factmorph.test(cases, model=lacking(second), **where)
    factmorph.test(cases, model=lacking(None), update_baseline=True, **where)
    assert len(factmorph.test(cases, model=lacking(second), **where).broken_facts) == 1


def test_the_released_steps_catch_it_and_a_second_gate_asks_nothing(shop, command):
    gate = released_steps(command, shop.model, lambda: shop.says(WRONG))
    shown = gate()
    assert (shown.code, "What does Lamp Cc cost?" in shown.out) == (1, True)
    shop.says()
    assert (gate().code, shop.calls) == (1, [])


def test_a_run_made_in_this_process_is_confirmed_with_its_own_function(ask):
    outcome = factmorph.gate(ask("new", right_except({4})), baseline=ask("old"))
    assert [town_in(fact.case.question) for fact in outcome.broken_facts] == [4]


@pytest.mark.parametrize("kind", ["openai", "http"])
def test_a_served_model_is_reopened_with_the_key_that_the_run_used(
    shop, command, monkeypatch, kind
):
    monkeypatch.setenv("SHOP_KEY", "the-key-of-the-shop")
    monkeypatch.setenv("OPENAI_API_KEY", "the-key-of-another-service")
    prices = dict(PRICES)
    with FlakyServer(lambda p: next(f"${x}" for name, x in prices.items() if name in p)) as server:
        Path("shop.toml").write_text(
            f'url = "{server.url}/chat/completions"\nreply = "choices[0].message.content"\n'
            '[headers]\nAuthorization = "Bearer ${SHOP_KEY}"\n[body]\nmessages = "{messages}"\n'
        )
        served = ("--base-url", server.url, "--api-key-env", "SHOP_KEY")
        model, flags = ("openai:m", served) if kind == "openai" else ("http:shop.toml", ())
        gate = released_steps(command, model, lambda: prices.update({"Lamp Cc": 5}), *flags)
        assert gate().code == 1
    sent = {value for call in server.received for value in call.headers.values()}
    assert not any("another-service" in value for value in sent)


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        (lambda shop: Path("shop_app.py").unlink(), "cannot be imported"),
        (lambda shop: Path("shop_app.py").write_text(f"{APP}\n# mended"), "has changed since"),
        (lambda shop: shop.says({"*": ""}), "gave no answer"),
        (lambda shop: shop.says({"*": "Invalid API key"}), "no longer answers"),
    ],
)
def test_what_is_only_worse_and_cannot_be_confirmed_exits_4(shop, command, since, cause):
    gate = released_steps(command, shop.model, lambda: shop.says(WRONG))
    since(shop)
    del sys.modules["shop_app"]
    shown = gate()
    assert shown.code == 4
    for part in ("CANNOT TELL", "Lamp Cc", cause, "factmorph test"):
        assert part in words(shown.out)
    assert len(shop.calls) < 60


def test_a_budget_too_small_to_confirm_exits_4(shop, command):
    shown = released_steps(command, shop.model, lambda: shop.says(WRONG))("--max-calls", 20)
    assert (shown.code, "too few observations" in words(shown.out)) == (4, True)


def test_changes_both_ways_are_left_to_the_rates_if_the_model_is_out_of_reach(ask, command):
    ask("old", right_except({1})), ask("new", right_except({2}))
    shown = command("gate", "new", "--baseline", "old")
    assert (shown.code, "could not be confirmed" in words(shown.out)) == (0, True)


def test_a_gate_that_could_not_have_failed_exits_4(ask, command):
    ask("few", right_except(()), quiz(3)), ask("few-again", right_except(()), quiz(3))
    ask("wrong", lies), ask("new")
    for run, baseline, cause in [
        ("few-again", "few", "too few families"),
        ("new", "wrong", "no right answer to lose"),
        ("new", "new", "its own baseline"),
    ]:
        shown = command("gate", run, "--baseline", baseline)
        assert (shown.code, cause in words(shown.out)) == (4, True)
    assert command("gate", "few-again", "--baseline", "few", "--min-accuracy", 0.9).code == 0


def test_an_edited_key_is_judged(shop, check):
    shop.prices["Lamp Cc"] = 40
    shop.write_suite()
    shown = check()
    assert (shown.code, "$40 (changed since the baseline)" in words(shown.out)) == (1, True)
    shop.says({"Lamp Cc": "$40"})
    assert check().code == 0


@pytest.fixture
def table(tmp_path, monkeypatch, command):
    """The README's table as a suite, with an assistant that reads its own copy."""
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("products.csv", "known.csv"):
        Path(name).write_text(TABLE)
    Path("table_app.py").write_text(table_assistant())
    pyproject('suite = "suite.jsonl"\nmodel = "python:table_app:answer"\nbaseline = "b.json"')
    assert command("generate", "--facts", "products.csv", "-o", "suite.jsonl").code == 0
    assert command("test", "--update-baseline").code == 0
    yield
    del sys.modules["table_app"]


@pytest.mark.usefixtures("small_slices")
def test_a_cell_is_named_with_its_column_and_columns_are_slices(table, command):
    Path("known.csv").write_text(TABLE.replace("$799", "$5"))
    shown = command("test")
    assert shown.code == 1
    named = 'The price of Kestrel Mini: expected $799, got "The price of Kestrel Mini is $5."'
    assert named in words(shown.out)
    assert (
        "weight" in json.loads(command("report", "runs/test", "--json").out)["slices"]["relation"]
    )

    def limited(rule):
        return command("test", "--allow-breaks", 1, "--slice-limit", rule).code

    assert limited("column=Weight (kg):max-hallucination-rate=0") == 0
    assert limited("column=Price:max-hallucination-rate=0") == 1
    assert limited("relation=*:max-hallucination-rate=0") == 1
    assert limited("column=colour:min-accuracy=0.1") == 2


def test_after_an_update_the_old_price_fails_and_the_new_one_passes(table, command):
    for price in ("$650", "$600"):
        Path("products.csv").write_text(TABLE.replace("$799", price))
        update = ("--facts", "products.csv", "--update", "suite.jsonl", "-o", "suite.jsonl")
        assert command("generate", *update).code == 0
        shown = command("test")
        assert shown.code == 1
        assert f"price of Kestrel Mini: expected {price} (changed" in words(shown.out)
    Path("known.csv").write_text(TABLE.replace("$799", "$600"))
    assert command("test").code == 0


def test_a_row_named_like_a_starter_fact_is_still_ones_own(tmp_path):
    prices = {"ham": "$4", "turkey": "$6", "tuna": "$7"}
    (tmp_path / "deli.csv").write_text(
        "\n".join(map(",".join, {"Item": "Price", **prices}.items()))
    )
    cases = factmorph.generate(facts=tmp_path / "deli.csv", form="open").cases

    def wrong_about(item):
        return lambda prompt: "$1" if item in prompt else prices[prompt.split("?")[0].split()[-1]]

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    factmorph.test(cases, model=wrong_about("ham"), update_baseline=True, **where)
    [fact] = factmorph.test(cases, model=wrong_about("turkey"), **where).broken_facts
    assert (fact.subject, fact.relation, fact.value) == ("turkey", "price", "$6")


def test_the_budget_covers_the_run_and_the_confirming(shop, check):
    shop.says(WRONG)
    assert (check("--max-calls", 14).code, len(shop.calls)) == (4, 14)
