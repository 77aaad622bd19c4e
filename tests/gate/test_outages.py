"""An outage is told by the shape of the run, and is never a verdict."""

import uuid
from pathlib import Path

import pytest

import factmorph
from tests.gate.models import declines, town_in
from tests.gate.shop import words
from tests.runs.quiz import knows_all, quiz, quiz_file

NON_ANSWERS = [
    "",
    "  \n",
    "Invalid API key",
    '{"success": false}',
    '{"ok": true, "result": null}',
    "Access Denied",
    "Quota exceeded, retry in 20 seconds",
    "Dienst nicht verfügbar",
    "null",
    "<html><body><h1>Down for maintenance</h1></body></html>",
]
TOWNS = [
    factmorph.Case(question=f"Where is Mill {n}?", answer=f"Ash{chr(97 + n) * 2}ton")
    for n in range(20)
]


def down(prompt):
    return "Invalid API key"


@pytest.mark.parametrize("reply", NON_ANSWERS)
def test_one_non_answer_to_everything_is_broken(shop, check, command, ask, reply):
    recorded = Path("baseline.json").read_bytes()
    shop.says({"*": reply})
    assert check().code == check("--update-baseline").code == 3
    assert command("baseline", "runs/test", "-o", "baseline.json").code == 3
    assert Path("baseline.json").read_bytes() == recorded
    assert Path("runs/test/gate.md").read_text().startswith("## factmorph gate: broken run")
    assert command("report", "runs/test").out.startswith("BROKEN RUN")
    for name, cases in {"closed": quiz(5), "names": TOWNS}.items():
        ask(name, lambda _: reply, cases)
        assert command("gate", name, "--max-hallucination-rate", 1).code == 3


def test_an_outage_in_part_of_a_run_with_ids_and_quotations_is_broken(ask, command):
    def sometimes(prompt):
        failure = f"Call {uuid.uuid4()} dropped for: {prompt.splitlines()[0]}"
        return failure if town_in(prompt) % 8 == 0 else knows_all(prompt)

    ask("old"), ask("new", sometimes)
    shown = command("gate", "new", "--baseline", "old")
    assert (shown.code, "16 of the 120 replies" in words(shown.out)) == (3, True)
    assert command("gate", "old", "--baseline", "new").code == 3


@pytest.mark.parametrize(
    "reply", ["Yes", "Yes, that is right.", '{"answer": "No"}', "I do not know.", "$5", "It is $5."]
)
def test_a_model_that_always_agrees_declines_or_names_one_price_is_a_result(shop, check, reply):
    shop.says({"*": reply})
    assert check().code == 1


def test_a_refusal_of_ones_own_is_a_result_once_it_is_named(shop, check):
    shop.says({"*": "Let me pass you to a colleague."})
    assert "--refusal" in words(check().out)
    assert check("--update-baseline", "--refusal", "Let me pass you to a colleague").code == 0


def test_an_outage_after_the_first_round_records_no_baseline(tmp_path):
    asked = set()

    def fails_later(prompt):
        reply = down(prompt) if prompt in asked else knows_all(prompt)
        asked.add(prompt)
        return reply

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    outcome = factmorph.test(quiz(), model=fails_later, update_baseline=True, **where)
    assert (outcome.exit_code, where["baseline"].exists()) == (3, False)


def test_compare_does_not_rank_an_outage(command, tmp_path):
    models = ("python:tests.runs.quiz:knows_all", f"python:{__name__}:down")
    shown = command("compare", quiz_file(tmp_path), "--model", models[0], "--model", models[1])
    assert (shown.code, "Invalid API key" in words(shown.out)) == (3, True)


@pytest.mark.parametrize("answered", [0, 2])
def test_a_limit_on_hallucination_needs_answers(ask, command, answered):
    ask("new", lambda prompt: (knows_all if town_in(prompt) < answered else declines)(prompt))
    shown = command("gate", "new", "--max-hallucination-rate", 0.1)
    assert (shown.code, "of the questions got an answer" in words(shown.out)) == (1, True)
    ask("half", lambda prompt: (knows_all if town_in(prompt) % 2 else declines)(prompt))
    assert command("gate", "half", "--max-hallucination-rate", 0.1).code == 0


def stock_table(model):
    """Two columns of 20 numbers each, asked as a generated suite asks them."""
    cases = [
        factmorph.Case(
            question=f"What is the {column} of Lamp {n}?",
            answer=str(base + n),
            evidence=[(f"Lamp {n}", column, str(base + n))],
        )
        for n in range(20)
        for column, base in (("price", 100), ("stock", 200), ("reorder level", 300))
    ]
    keys = {case.question: case.answer for case in cases}
    return lambda prompt: model(prompt, keys[prompt.splitlines()[0]]), cases


@pytest.mark.parametrize(
    "model",
    [
        lambda _, key: f"Going by the context provided, we show {key if int(key) % 3 else 777}.",
        lambda asked, key: "That one will set you back five dollars." if "price" in asked else key,
        lambda asked, key: "It is free of charge." if "price" in asked else key,
    ],
)
def test_wrong_answers_in_one_kind_of_sentence_are_a_result(ask, model):
    assert factmorph.gate(ask("new", *stock_table(model)), min_accuracy=0.9).exit_code == 1


@pytest.mark.parametrize(
    "reply",
    [
        "Insufficient credits. Your balance is $0.00.",
        "404",
        "false",
        "price_id={} failed",
        '{{"success":false,"id":"{}"}}',
        "request_id={} failed",
    ],
)
def test_an_outage_with_a_number_in_it_is_broken(ask, reply):
    run = ask("new", *stock_table(lambda *_: reply.format(uuid.uuid4())))
    assert factmorph.gate(run, min_accuracy=0.9).exit_code == 3


@pytest.mark.parametrize("reply", ["", "Error 503", "Invalid API key"])
@pytest.mark.parametrize("lasts", [False, True])
def test_a_short_outage_is_asked_again_and_counts_in_no_rate(tmp_path, reply, lasts):
    asked = set()

    def stumbles(prompt):
        is_down = prompt.startswith("Is") and town_in(prompt) < 4 and (lasts or prompt not in asked)
        asked.add(prompt)
        return reply if is_down else knows_all(prompt)

    where = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    factmorph.test(quiz(110), model=knows_all, update_baseline=True, **where)
    outcome = factmorph.test(quiz(110), model=stumbles, **where)
    assert (outcome.passed, outcome.regressions, bool(outcome.breaks.calls)) == (
        not lasts,
        [],
        True,
    )


def test_a_run_that_misses_a_limit_or_gets_nothing_right_is_not_recorded(shop, check):
    recorded = Path("baseline.json").read_bytes()
    shop.says({"Lamp Cc": "$5"})
    assert check("--update-baseline", "--min-accuracy", 1).code == 1
    shop.says({"*": "$5"})
    assert check("--update-baseline").code == 4
    assert Path("baseline.json").read_bytes() == recorded
