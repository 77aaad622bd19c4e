from collections import Counter

import pytest

from factmorph.api.generating import generate
from factmorph.api.running import run
from factmorph.oracles.diagnosis.probes import CONTROLS
from factmorph.records.cases import Case
from factmorph.settings.asking import Limits, Prompting
from factmorph.settings.jobs import Reasons
from perf.diagnosis import diagnosis_counts, plants
from perf.planted import MANNERS, PlantedModel, always, cannot_chain, chance, lacking
from tests.diagnosis.proved import (
    BIRTHS,
    CASES,
    IN_JAPAN,
    KYOTO,
    KYOTO_IN_CHINA,
    NEWTON,
    PREFECTURE_IN_JAPAN,
    case_of,
    step,
)
from tests.support.flaky_server import FlakyServer, refusal

LACKS_ONE = lacking(PREFECTURE_IN_JAPAN.fact.__eq__)


@pytest.fixture
def diagnoses(tmp_path):
    def of(model, cases=CASES, **options):
        stored = run(cases, model=model, output=tmp_path / "run", diagnose=True, **options)
        return {row.question: row.diagnosis for row in stored.results() if row.diagnosis}

    return of


@pytest.mark.parametrize("manner", MANNERS[:4])
def test_a_missing_fact_is_named_however_the_model_hides_it(diagnoses, manner):
    found = diagnoses(PlantedModel(CASES, LACKS_ONE, manner))
    assert found
    assert found.keys() <= {KYOTO.question, KYOTO_IN_CHINA.question}
    for diagnosis in found.values():
        assert (diagnosis.cause, diagnosis.facts) == ("missing_fact", (PREFECTURE_IN_JAPAN.fact,))
        assert diagnosis.explanation.startswith("It lacks this fact: Kyoto Prefecture is in Japan.")
        wrong = [probe.question for probe in diagnosis.probes if probe.verdict != "correct"]
        assert diagnosis.smallest_question == wrong[0]


def test_a_faulty_inference_shrinks_to_the_smallest_sub_chain(diagnoses):
    diagnosis = diagnoses(PlantedModel(CASES, cannot_chain))[KYOTO_IN_CHINA.question]
    assert (diagnosis.cause, diagnosis.facts) == ("faulty_inference", (IN_JAPAN.fact,))
    assert diagnosis.smallest_question == "True or false: Kyoto is in Japan."
    answers = Counter(probe.answer for probe in diagnosis.probes)
    assert answers["True"] == answers["False"]


def believes_any_claim(prompt):
    return "False" if " not " in prompt.partition("\n")[0] else "True"


@pytest.mark.parametrize("model", [always("Yes"), always("No"), believes_any_claim])
def test_a_habit_passes_for_neither_knowledge_nor_ignorance(diagnoses, model):
    assert {diagnosis.cause for diagnosis in diagnoses(model).values()} == {"bias"}


def test_a_model_whose_answers_follow_the_wording_is_credited_with_nothing(diagnoses):
    """SmolLM2-360M is like this: False in most wordings, and anything in the others."""

    def model(prompt):
        return (
            "True" if prompt.startswith(("Is this", "Check")) and chance(prompt) < 0.5 else "False"
        )

    assert {diagnosis.cause for diagnosis in diagnoses(model).values()} == {"bias"}


def test_a_model_that_cannot_negate_can_be_shown_to_lack_a_fact_but_not_to_know_one(diagnoses):
    planted = PlantedModel(CASES, lambda proof: LACKS_ONE(proof) or cannot_chain(proof))
    found = diagnoses(lambda p: "False" if " not " in p.partition("\n")[0] else planted(p))
    assert found[KYOTO.question].cause == "missing_fact"
    assert found[NEWTON.question].cause == "undetermined"


def test_a_model_that_only_fails_the_question_as_put_has_a_wording_problem(diagnoses):
    knows = PlantedModel(CASES, lambda proof: False)
    found = diagnoses(lambda prompt: "No" if KYOTO.question in prompt else knows(prompt))
    assert [(d.cause, d.smallest_question) for d in found.values()] == [("wording", KYOTO.question)]


def test_one_slip_does_not_make_a_missing_fact(diagnoses):
    planted, slip = PlantedModel(CASES, cannot_chain), f"True or false: {BIRTHS[0].statement}"
    found = diagnoses(lambda prompt: "False" if slip in prompt else planted(prompt))
    assert {diagnosis.cause for diagnosis in found.values()} == {"faulty_inference"}


def test_replies_that_cannot_be_read_give_no_cause(diagnoses):
    found = diagnoses(lambda prompt: "No" if KYOTO.question in prompt else "Lovely day.", [KYOTO])
    assert found[KYOTO.question].cause == "undetermined"


def test_a_case_without_a_proof_costs_no_call(diagnoses, tmp_path):
    found = diagnoses(always("No"), [Case(question="Is it so?", answer="Yes")])
    assert found["Is it so?"].cause == "undetermined"
    assert not (tmp_path / "run" / "follow-ups.jsonl").exists()


def test_a_choice_is_also_asked_why_the_chosen_option_is_wrong(diagnoses):
    elsewhere = step("Q1490", "P131", "Q17")
    refutation = step("Q1490", "P131", "Q120730", elsewhere, rule="disjoint", holds=False)
    choice = case_of(
        "Which is in Kyoto Prefecture?\nA. Tokyo\nB. Kyoto",
        IN_JAPAN.premises[0],
        "choice",
        answer="B",
        options=("Tokyo", "Kyoto"),
        refutations=(refutation,),
    )
    planted = PlantedModel([choice], lacking(elsewhere.fact.__eq__))
    found = diagnoses(lambda prompt: "A" if "Which" in prompt else planted(prompt), [choice])
    assert found[choice.question].facts == (elsewhere.fact,)


def test_probes_use_the_runs_prompt_but_ask_for_no_reasons(diagnoses):
    prompts = []
    diagnoses(
        lambda prompt: prompts.append(prompt) or "No",
        [KYOTO],
        prompting=Prompting(system="Be brief.", template="Q: {question} {instruction}"),
        reasons=Reasons(embedder=None),
    )
    assert all(prompt.startswith("Be brief.\n\nQ: ") for prompt in prompts)
    assert ["numbered list" in prompt for prompt in prompts] == [True] + [False] * len(prompts[1:])


@pytest.mark.parametrize("broken", ["Snow is hot.", PREFECTURE_IN_JAPAN.denial])
def test_an_outage_is_no_diagnosis_and_resuming_repeats_no_call(tmp_path, broken):
    planted, down = PlantedModel(CASES, LACKS_ONE), [True]

    def model(prompt):
        if down[0] and broken in prompt:
            raise ConnectionError("the index is down")
        return planted(prompt)

    options = {"output": tmp_path / "run", "diagnose": True, "limits": Limits(retries=0)}
    stopped = run(CASES, model=model, **options)
    assert not stopped.summary.complete
    assert "the index is down" in stopped.summary.stopped
    assert [row.diagnosis for row in stopped.results()] == [None] * len(CASES)
    down[0] = False
    resumed = run(CASES, model=model, **options)
    assert resumed.summary.complete
    assert resumed.summary.verdicts == stopped.summary.verdicts
    assert [row.diagnosis.cause for row in resumed.results() if row.diagnosis] == [
        "missing_fact"
    ] * 2
    assert max(Counter(planted.prompts).values()) == 1


def test_a_run_stopped_again_and_again_ends_with_the_same_diagnoses(tmp_path):
    whole = run(
        CASES, model=PlantedModel(CASES, cannot_chain), output=tmp_path / "a", diagnose=True
    )
    planted, limits = PlantedModel(CASES, cannot_chain), Limits(max_calls=25)
    expected = [row.diagnosis for row in whole.results()]
    for _ in range(10):
        stored = run(CASES, model=planted, output=tmp_path / "b", diagnose=True, limits=limits)
        found = [row.diagnosis for row in stored.results()]
        assert all(each in (None, final) for each, final in zip(found, expected, strict=True))
        if stored.summary.complete:
            break
    assert found == expected
    assert max(Counter(planted.prompts).values()) == 1


def test_a_blocked_probe_is_no_missing_fact(command, tmp_path):
    planted = PlantedModel(CASES, cannot_chain)

    def answer(prompt):
        if "Kyoto Prefecture" in prompt:
            return refusal(400, "The prompt was filtered.", "content_filter")
        return planted(prompt)

    (tmp_path / "s.jsonl").write_text(KYOTO.model_dump_json() + "\n")
    with FlakyServer(answer) as server:
        flags = "--model", "openai:m", "--base-url", server.url, "--diagnose"
        done = command("run", "s.jsonl", "-o", "run", *flags)
    assert done.code == 0
    assert "Causes:   1 undetermined" in done.out


@pytest.fixture(scope="module")
def generated():
    return generate(150, seed=11).cases


def test_a_pipeline_that_calls_the_controls_false_is_not_called_biased(diagnoses, generated):
    lacked = next(s.fact for s in generated[0].proof.steps() if s.rule == "fact")
    planted = PlantedModel(generated, lacking(lacked.__eq__), "says No")
    controls = {control.question for control in CONTROLS}
    found = diagnoses(lambda p: "False" if p.split("\n")[0] in controls else planted(p), generated)
    assert {diagnosis.cause for diagnosis in found.values()} == {"missing_fact"}


def test_the_planted_cause_is_named_in_at_least_95_percent_of_failures(generated, tmp_path):
    by_cause = {}
    for name, plant in plants(generated, seed=11):
        counts = diagnosis_counts(generated, plant, tmp_path / name)
        by_cause.setdefault(plant.cause, Counter()).update(counts)
    assert by_cause.keys() == {"missing_fact", "faulty_inference", "bias"}
    for counts in by_cause.values():
        assert counts["named"] >= 0.95 * counts["failures"] > 0
