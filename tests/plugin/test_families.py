from factmorph.runs.folder import load_run
from factmorph.suites import write_suite
from tests.gate.test_undecided import CASES
from tests.reports import sample_runs
from tests.runs.quiz import knows_all
from tests.support.flaky_server import FlakyServer


def test_each_family_is_a_test_and_each_case_is_asked_once(project, workers):
    project.write_from_the_manual("factmorph_family")
    result = project.test(*workers, "--factmorph-output", "runs", app="misses_one")
    result.assert_outcomes(passed=11, failed=1)
    assert project.junit.keys() == {f"test_facts[town-{number}]" for number in range(12)}
    assert project.junit["test_facts[town-0]"][0] == "failure"
    assert project.towns_asked == sorted([*range(12)] * 4)
    result.stdout.fnmatch_lines(["*= factmorph =*", "python:app:answer: accuracy 91.7%*"])
    assert load_run(project.path / "runs/test_facts-test_facts").info.settings.temperature == 0


def test_a_later_session_asks_afresh_and_only_what_is_selected(project):
    project.write_from_the_manual("factmorph_family")
    chosen = ("--factmorph-output", "runs", "-m", "category_history and reasoning_inverse")
    project.test(*chosen).assert_outcomes(passed=2, deselected=10)
    assert set(project.towns_asked) == {1, 7}
    project.test(*chosen, app="lies").assert_outcomes(failed=2, deselected=10)
    assert project.test("--collect-only").ret == 0
    assert not project.towns_asked


def test_failures_errors_and_abstentions_are_told_apart(project, workers):
    write_suite(project.path / "proved.jsonl", sample_runs.family(1))
    project.write("""
        import pytest
        from tests.gate.models import declines, is_down, right_except

        pytestmark = pytest.mark.factmorph("suite.jsonl", model=declines, limit=4, retries=0)

        def test_strict(factmorph_family):
            factmorph_family.assert_correct()

        def test_bare(factmorph_family):
            assert factmorph_family

        def test_lenient(factmorph_family):
            factmorph_family.assert_no_hallucination()

        @pytest.mark.factmorph("proved.jsonl", model=lambda prompt: "No. \\x1b[31m\\0</failure>")
        def test_wrong(factmorph_family):
            factmorph_family.assert_no_hallucination()

        @pytest.mark.factmorph(model=right_except({1}, is_down), limit=8)
        def test_outage(factmorph_family):
            factmorph_family.assert_no_hallucination()

        @pytest.mark.factmorph(model="python:app:nobody", limit=8)
        def test_mistake(factmorph_family):
            factmorph_family.assert_correct()
    """)
    result = project.test(*workers)
    junit = project.junit
    assert {name: kind for name, (kind, _) in junit.items()} == {
        "test_strict[town-0]": "failure",
        "test_bare[town-0]": "failure",
        "test_lenient[town-0]": "passed",
        "test_wrong[family-1]": "failure",
        "test_outage[town-0]": "passed",
        "test_outage[town-1]": "error",
        "test_mistake[town-0]": "error",
        "test_mistake[town-1]": "error",
    }
    assert "connection refused" in junit["test_outage[town-1]"][1]
    assert junit["test_mistake[town-1]"][1] == "app has no nobody. Check the function's name."
    result.stdout.fnmatch_lines(
        [
            "Question:  Is Town 1 in Land 1?",
            r"Reply:     No. \x1b*\x00</failure>",
            "Expected:  Yes",
            "Proof:     Town 1 is in Land 1.*",
            "*Town 1 is in Shire 1.*",
        ]
    )


def test_calls_overlap_between_families(project):
    project.write("""
        import threading
        import pytest
        from app import answer

        twelve_at_once = threading.Barrier(12, timeout=30)
        calls = iter(range(48))

        def in_step(prompt):
            # After the trial call, the next twelve must all be in flight together.
            if 1 <= next(calls) <= 12:
                twelve_at_once.wait()
            return answer(prompt)

        @pytest.mark.factmorph("suite.jsonl", model=in_step, concurrency=12, retries=0)
        def test_facts(factmorph_family):
            factmorph_family.assert_correct()
    """)
    project.test().assert_outcomes(passed=12)


def test_a_worker_that_dies_while_asking_does_not_start_the_run_again(project):
    project.write("""
        import os
        import pytest
        from app import answer

        def crashes(prompt):
            answer(prompt)
            os._exit(1)

        @pytest.mark.factmorph("suite.jsonl", model=crashes, limit=16)
        def test_facts(factmorph_family):
            factmorph_family.assert_correct()
    """)
    result = project.test("-n", "1")
    assert "passed" not in result.parseoutcomes()
    result.stdout.fnmatch_lines(["The run was cut off*"])
    assert project.towns_asked == [0]


def test_a_fixture_can_build_the_model_and_each_parameter_gets_its_own_replies(project):
    project.write("""
        import pytest
        from tests.gate import models

        @pytest.fixture(params=["knows_all", "lies"])
        def factmorph_model(request):
            async def answer(prompt):
                return getattr(models, request.param)(prompt)
            return answer

        @pytest.mark.factmorph(suite="suite.jsonl", limit=8)
        def test_facts(factmorph_family):
            factmorph_family.assert_correct()
    """)
    project.test("-n", "2").assert_outcomes(passed=2, failed=2)
    assert all(("lies" in name) == (kind == "failure") for name, (kind, _) in project.junit.items())


def test_the_model_comes_from_the_option_or_else_the_marker_or_else_the_table(project):
    project.write(
        """
        import pytest
        from tests.gate.models import lies

        pytestmark = pytest.mark.factmorph("../suite.jsonl", limit=4, system="system.txt")

        def test_table(factmorph_family):
            factmorph_family.assert_correct()

        @pytest.mark.factmorph(model=lies)
        def test_marker(factmorph_family):
            factmorph_family.assert_correct()
        """,
        "evals/test_facts.py",
    )
    project.write("Be brief.", "evals/system.txt")
    with FlakyServer(knows_all) as usual, FlakyServer(knows_all) as other:
        table = f'[tool.factmorph]\nmodel = "openai:a"\nbase-url = "{usual.url}"'
        project.write(table, "pyproject.toml")
        project.test().assert_outcomes(passed=1, failed=1)
        options = ("--factmorph-model", "openai:b", "--factmorph-base-url", other.url)
        project.test(*options).assert_outcomes(passed=2)
    assert [call.body["model"] for call in usual.received] == ["a"] * 4
    assert [call.body["model"] for call in other.received] == ["b"] * 8
    assert usual.received[0].body["messages"][0]["content"] == "Be brief."


def test_with_no_suite_named_the_ready_made_one_is_used(project):
    project.write("""
        import pytest

        @pytest.mark.factmorph(model=lambda prompt: "I don't know.", limit=30)
        def test_facts(factmorph_family):
            factmorph_family.assert_no_hallucination()
    """)
    assert project.test().ret == 0
    assert len(project.junit) > 2


def test_a_mistake_in_a_marker_stops_collection_with_one_message(project):
    mistakes = {
        '@pytest.mark.factmorph("none.jsonl")\ndef test(factmorph_family): ...': "does not exist",
        "@pytest.mark.factmorph(temprature=0)\ndef test(factmorph_family): ...": "temperature?",
        '@pytest.mark.factmorph("a", print)\ndef test(factmorph_family): ...': "one suite's path",
        '@pytest.mark.factmorph("suite.jsonl")\ndef test(): ...': "must take one fixture",
        "def test(factmorph_family): ...": "lacks its marker",
    }
    for number, source in enumerate(mistakes):
        project.write(f"import pytest\n{source}", f"test_{number}.py")
    assert project.test().ret == 2
    for (_, text), advice in zip(project.junit.values(), mistakes.values(), strict=True):
        assert advice in text
        assert "\n" not in text


def test_an_undecided_reply_is_an_error_that_names_the_judge(project):
    write_suite(project.path / "lamps.jsonl", CASES[:2])
    project.write("""
        import pytest
        from tests.gate.test_undecided import assistant

        pytestmark = pytest.mark.factmorph("lamps.jsonl", model=assistant(vague=[0]))

        def test_lenient(factmorph_family):
            factmorph_family.assert_no_hallucination()

        @pytest.mark.factmorph(min_accuracy=0.9)
        def test_gate(factmorph_gate):
            factmorph_gate.assert_passed()
    """)
    project.test().assert_outcomes(passed=1, errors=2)
    errors = [text for kind, text in project.junit.values() if kind == "error"]
    assert ['judge="SPEC"' in text for text in errors] == [True, True]


def test_the_marker_names_columns_and_judges_logged_replies(project):
    project.write("Frage,Soll,Ist\nWo?,Oslo,Oslo\nWohin?,Oslo,Lima", "log.csv")
    project.write("""
        import pytest

        @pytest.mark.factmorph(
            "log.csv", column={"question": "Frage", "answer": "Soll", "reply": "Ist"}
        )
        def test_facts(factmorph_family):
            factmorph_family.assert_correct()
    """)
    project.test().assert_outcomes(passed=1, failed=1)
