import pytest

import factmorph
from factmorph.records.cases import Case


@pytest.fixture(scope="module")
def general():
    return factmorph.generate(n=40).cases


def report_on(cases, folder, wrong=0):
    keys = {case.question: case.answer for case in cases[wrong:]}

    def model(prompt):
        return keys.get(prompt, "I do not know.")

    prompting = factmorph.Prompting(template="{question}")
    return factmorph.report(factmorph.run(cases, model=model, output=folder, prompting=prompting))


def test_a_score_above_97_percent_points_to_hard_suites(general, tmp_path):
    assert "--difficulty hard" in " ".join(report_on(general, tmp_path / "all").split())
    assert "Too easy" not in report_on(general, tmp_path / "most", wrong=2)


def test_a_hard_suite_and_a_teams_own_questions_get_no_such_advice(general, tmp_path):
    hard = [case.model_copy(update={"difficulty": "hard"}) for case in general]
    assert "Too easy" not in report_on(hard, tmp_path / "hard")
    own = [Case(question="Which city is our office in?", answer="Porto")]
    assert "Too easy" not in report_on(own, tmp_path / "own")
