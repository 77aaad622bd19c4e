from collections import Counter

import pytest

from factmorph import generate, verify
from factmorph.api.diagnosing import explain
from factmorph.api.running import run
from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.reports.terminal import summary_text
from factmorph.runs.folder import load_run
from factmorph.settings.asking import Limits
from factmorph.settings.jobs import Hunting
from factmorph.suites import read_suite
from perf.diagnosis import gain, hunt_counts, suite_pair, weak_spots
from perf.planted import PlantedModel, always, lacking
from tests.diagnosis.proved import CASES
from tests.runs.quiz import figures
from tests.support.worlds import fact_base

HUNT = Hunting(calls=100)
WEAK_ON_BIRTHS = lacking(lambda fact: fact[1] == "P569")


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    return suite_pair(400, 400, 7, None, tmp_path_factory.mktemp("suites"))


def hunted(cases, folder, model=None, hunt=HUNT, **options):
    model = model or PlantedModel(cases, WEAK_ON_BIRTHS)
    with model.watching_the_hunt():
        return run(cases, model=model, output=folder, hunt=hunt, **options)


@pytest.fixture(scope="module")
def whole(suites, tmp_path_factory):
    return hunted(suites[0], tmp_path_factory.mktemp("whole"))


@pytest.mark.parametrize("planted", ["a tenth of the relations", "a twentieth of the entities"])
def test_a_hunt_finds_twice_the_failures_of_uniform_sampling(suites, tmp_path, planted):
    counts = hunt_counts(suites, weak_spots(7)[planted], Hunting(calls=200), 0.0, tmp_path)
    assert gain(counts) >= 2


def test_no_rate_counts_the_hunt(suites, whole, tmp_path):
    plain = run(suites[0], model=PlantedModel(suites[0], WEAK_ON_BIRTHS), output=tmp_path)
    assert figures(whole) == figures(plain)
    assert "do not describe the model" in load_run(whole.path / "hunt").summary.notes[0]


def test_it_spends_its_calls_on_fresh_proved_cases(suites, whole):
    cases = list(load_run(whole.path / "hunt").cases())
    assert 94 < whole.hunt().calls == len(cases) <= 100
    assert len((whole.path / "follow-ups.jsonl").read_text().splitlines()) == len(cases)
    assert {case.family for case in cases}.isdisjoint(case.family for case in suites[0])
    assert verify(whole.path / "hunt" / "suite.jsonl").passed


def test_its_failed_families_are_saved_as_a_suite_and_can_be_explained(whole):
    results = list(load_run(whole.path / "hunt").results())
    failed = {row.family for row in results if row.verdict != "correct"}
    saved = list(read_suite(whole.path / "hunt" / "regressions.jsonl"))
    assert [case.qid for case in saved] == [row.qid for row in results if row.family in failed]
    assert f"-o {whole.path}-replay" in explain(whole, saved[0].qid)
    # Proofs about lifespans hold both dates, so either may get the blame.
    assert whole.hunt().weak_spots[0].name in ("date of birth", "date of death")
    assert "regressions.jsonl" in summary_text(whole)


def test_a_stopped_hunt_resumes_to_the_same_cases_and_repeats_no_call(suites, whole, tmp_path):
    model = PlantedModel(suites[0], WEAK_ON_BIRTHS)
    stopped = hunted(suites[0], tmp_path, model, limits=Limits(max_calls=len(suites[0]) + 70))
    assert not stopped.summary.complete
    assert stopped.hunt() is None
    resumed = hunted(suites[0], tmp_path, model)
    assert resumed.hunt() == whole.hunt()
    assert list(load_run(tmp_path / "hunt").cases()) == list(load_run(whole.path / "hunt").cases())
    assert max(Counter(model.prompts).values()) == 1
    assert run(suites[0], model=always("Yes"), output=tmp_path, fresh=True).hunt() is None
    assert not (tmp_path / "hunt").exists()


def test_it_keeps_to_the_suites_kinds_and_diagnoses_what_it_finds(tmp_path):
    cases = generate(60, seed=1, reasoning="temporal", category="people", form="yes_no").cases
    hunted(cases, tmp_path, hunt=Hunting(calls=20), diagnose=True)
    outcomes = list(load_run(tmp_path / "hunt").outcomes())
    assert {(c.reasoning, c.category, c.form) for c, _ in outcomes} == {
        ("temporal", "people", "yes_no")
    }
    assert {row.diagnosis.cause for _, row in outcomes if row.diagnosis} == {"missing_fact"}


def test_without_a_failure_no_call_is_spent(suites, tmp_path):
    stored = hunted(suites[0], tmp_path, PlantedModel(suites[0], lambda proof: False))
    assert "no failure to start from" in " ".join(summary_text(stored).split())
    assert not (tmp_path / "follow-ups.jsonl").exists()


def test_it_ends_when_a_small_fact_base_runs_out(tmp_path):
    names = ["Ada Arden", "Bo Brill", "Cy Cole", "Di Dunn", "Ed Eames", "Flo Frost"]
    facts = fact_base(tmp_path, "\n".join(f"{x}|born|{1900 + 9 * n}" for n, x in enumerate(names)))
    cases = generate(4, facts=facts, reasoning="direct").cases
    found = hunted(cases, tmp_path / "run", hunt=Hunting(calls=500, facts=facts)).hunt()
    assert found.ran_dry
    assert 0 < found.calls < 500


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        (CASES, {}, "--facts DB"),
        ([Case(question="Is it so?", answer="Yes")], {}, "this suite has none"),
        (CASES, {"shard": "1/2"}, "Merge the shards"),
    ],
)
def test_a_hunt_that_cannot_work_is_refused_before_any_call(tmp_path, cases, options, message):
    asked = []
    with pytest.raises(InvalidInput, match=message):
        run(cases, model=asked.append, output=tmp_path / "run", hunt=HUNT, **options)
    assert not asked
    assert not (tmp_path / "run").exists()


def test_facts_struck_from_the_suite_must_be_struck_from_the_hunt(tmp_path):
    struck, suite = tmp_path / "struck.csv", tmp_path / "suite.jsonl"
    struck.write_text("subject,relation,object\nKyoto,country,Japan\n")
    generate(6, exclude=struck, output=suite)
    with pytest.raises(InvalidInput, match=r"--exclude struck\.csv"):
        run(suite, model=always("Yes"), output=tmp_path / "run", hunt=HUNT)
