import json
from collections import Counter

import pytest

from factmorph.api.running import run
from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.records.runs import Prices
from factmorph.runs.folder import load_run
from factmorph.settings.asking import ModelOptions, Prompting
from tests.runs.quiz import Counting, always_agrees, knows_all, knows_some, quiz, quiz_file
from tests.support.flaky_server import FlakyServer, completion, refusal


def test_a_model_that_knows_every_answer_scores_100(tmp_path):
    summary = run(quiz(), model=knows_all, output=tmp_path).summary
    assert (summary.accuracy, summary.hallucination_rate) == (1, 0)
    assert (summary.whole_families.count, summary.whole_families.total) == (6, 6)
    assert summary.complete


def test_a_model_that_always_says_yes_gets_half_and_no_whole_family(tmp_path):
    summary = run(quiz(), model=always_agrees, output=tmp_path).summary
    assert (summary.accuracy, summary.hallucination_rate) == (0.5, 0.5)
    assert summary.whole_families.count == 0


def test_the_folder_has_the_promised_files_and_fields(tmp_path):
    suite, folder = quiz_file(tmp_path), tmp_path / "runs" / "new"
    stored = run(suite, model=knows_some, output=folder)

    assert (folder / "suite.jsonl").read_bytes() == suite.read_bytes()
    rows = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    assert [(r["qid"], r["family"], r["question"], r["reply"]) for r in rows] == [
        (case.qid, case.family, case.question, knows_some(case.question)) for case in quiz()
    ]
    summary = json.loads((folder / "summary.json").read_text())
    assert Counter(summary["verdicts"]) == Counter(row["verdict"] for row in rows)
    assert (summary["cases"], summary["accuracy"]) == (24, 20 / 24)
    assert summary["hallucination_rate"] == 4 / 24
    assert load_run(folder) == stored


def test_rates_are_split_by_reasoning_and_category(tmp_path):
    slices = run(quiz(), model=knows_some, output=tmp_path).summary.slices
    accuracy = {name: scores.accuracy.value for name, scores in slices["category"].items()}
    assert accuracy == {"geography": 0.5, "history": 1, "nature": 1}
    assert [(name, scores.cases) for name, scores in slices["reasoning"].items()] == [
        ("transitive", 12),
        ("inverse", 12),
    ]


def test_recent_years_are_slices_of_their_own(tmp_path):
    years = (2024, 2019, -44, 1900, 2020, 0, None)
    cases = [Case(question=f"Was it in {year}?", answer="Yes", year=year) for year in years]
    slices = run(cases, model=always_agrees, output=tmp_path).summary.slices["recency"]
    assert [(name, scores.cases) for name, scores in slices.items()] == [
        ("before 1900", 2),
        ("1900-1999", 1),
        ("2000-2019", 1),
        ("2020", 1),
        ("2024", 1),
    ]


def test_replies_that_say_nothing_of_the_model_stay_out_of_the_rates(tmp_path):
    def answer(prompt):
        if "Town 1 " in prompt:
            return completion("", finish="length", reasoning_content="Let me think")
        if "Town 2 " in prompt:
            return completion("", finish="content_filter")
        return refusal(400, "Something odd") if "Town 3 " in prompt else knows_all(prompt)

    with FlakyServer(answer) as server:
        options = ModelOptions(base_url=server.url)
        summary = run(quiz(), model="openai:m", options=options, output=tmp_path).summary
    assert +Counter(summary.verdicts) == {"correct": 12, "truncated": 4, "blocked": 4, "error": 4}
    assert (summary.accuracy, summary.hallucination_rate) == (1, 0)
    assert (summary.whole_families.count, summary.whole_families.total) == (3, 3)
    assert not summary.complete


def test_a_run_with_no_reply_has_no_rates(tmp_path):
    summary = run(quiz(), model=lambda prompt: 1 / 0, output=tmp_path).summary
    assert (summary.accuracy, summary.hallucination_rate, summary.whole_families) == (None,) * 3


def test_a_familys_cases_are_counted_together_wherever_they_stand_in_the_suite(tmp_path):
    scattered = sorted(quiz(), key=lambda case: case.answer)
    summary = run(scattered, model=knows_some, output=tmp_path).summary
    assert (summary.families, summary.whole_families.count) == (6, 4)


def test_any_reply_comes_back_from_the_folder_as_it_was(tmp_path):
    reply = 'Yes\u2028\x85\r\n"\\ \x00 \x1b[31m 京都 🙂'
    stored = run(quiz(1), model=lambda prompt: reply, output=tmp_path)
    assert [row.reply for row in stored.results()] == [reply] * 4


def test_repeats_name_the_cases_whose_verdict_changes(tmp_path):
    cases = quiz()
    fickle, replies = cases[4], iter(["Yes", "No", "Yes"])
    model = Counting(lambda p: next(replies) if fickle.question in p else knows_some(p))
    stored = run(cases, model=model, prompting=Prompting(repeats=3), output=tmp_path)

    assert set(model.asked.values()) == {3}
    assert stored.summary.unstable == (fickle.qid,)
    assert (stored.summary.cases, stored.summary.accuracy) == (24, (3 * 20 - 1) / 72)
    assert [row.repeat for row in stored.results()] == [0, 1, 2] * 24


def test_repeating_the_same_replies_does_not_narrow_the_interval(tmp_path):
    def width(repeats):
        prompting, output = Prompting(repeats=repeats), tmp_path / str(repeats)
        stored = run(quiz(30), model=knows_some, prompting=prompting, output=output)
        return stored.summary.overall.accuracy.high - stored.summary.overall.accuracy.low

    assert width(10) > 0.95 * width(1)


def test_usage_adds_up_tokens_and_prices_them(tmp_path):
    with FlakyServer(knows_all) as server:
        usage = run(
            quiz(),
            model="openai:m",
            options=ModelOptions(base_url=server.url),
            prices=Prices(prompt=1000, completion=5000),
            output=tmp_path,
        ).summary.usage
    assert (usage.replies, usage.prompt_tokens, usage.completion_tokens) == (24, 240, 48)
    assert usage.cost == pytest.approx(0.24 + 0.24)
    assert 0 < usage.latency.median <= usage.latency.p95 <= usage.latency.slowest


def test_tokens_that_were_never_reported_are_not_priced_at_zero(tmp_path):
    prices = Prices(prompt=1, completion=1)
    usage = run(quiz(), model=knows_all, prices=prices, output=tmp_path).summary.usage
    assert (usage.prompt_tokens, usage.cost) == (None, None)


@pytest.mark.parametrize(("limit", "cases"), [(1, 4), (8, 8), (11, 8), (1000, 24)])
def test_a_limit_keeps_families_whole(tmp_path, limit, cases):
    stored = run(quiz(), model=knows_all, limit=limit, output=tmp_path)
    assert list(stored.cases()) == quiz()[:cases]
    assert stored.info.suite.left_out == 24 - cases


def test_only_takes_cases_and_families(tmp_path):
    cases = quiz()
    stored = run(cases, model=knows_all, only=[cases[1].qid, "town-2"], output=tmp_path)
    assert list(stored.cases()) == [cases[1], *cases[8:12]]


@pytest.mark.parametrize(
    ("cases", "message"), [([], "holds no cases"), (quiz(1) * 2, "two cases with the qid")]
)
def test_cases_from_python_are_checked_too(tmp_path, cases, message):
    with pytest.raises(InvalidInput, match=message):
        run(cases, model=knows_all, output=tmp_path / "run")
    assert not (tmp_path / "run").exists()
