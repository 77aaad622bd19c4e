import shlex

import pytest

import factmorph
from factmorph.gating.report import gate_markdown, gate_text

CASES = [
    factmorph.Case(
        question=f"{opening} the {column} of bike {number} listed?",
        answer="Yes",
        family=f"{column}-{number}",
        evidence=[(f"bike {number}", column, "1")],
    )
    for column in ("weight", "price")
    for number in range(8)
    for opening in ("Is", "Was")
]


@pytest.fixture
def gated(tmp_path):
    def gate(is_wrong):
        before = factmorph.run(CASES, model=lambda _: "Yes", output=tmp_path / "old")
        after = factmorph.run(
            CASES, model=lambda q: "No" if is_wrong(q) else "Yes", output=tmp_path / "new run"
        )
        return factmorph.gate(after, baseline=before.path)

    return gate


def test_a_regression_names_its_column_several_families_and_the_next_command(gated, command):
    outcome = gated(lambda q: "price" in q or q.startswith("Is the weight of bike 3"))
    text = gate_text(outcome)

    assert "facts about: price (16 of 16), weight (1 of 16)." in " ".join(text.split())
    assert "facts about" in gate_markdown(outcome)
    assert all(note.question.startswith("Is") for note in outcome.comparison.worse[:9])
    [advice] = [line for line in text.splitlines() if line.startswith("To see a proof: ")]
    assert "hallucinated" in command(*shlex.split(advice.partition("factmorph ")[2])).out


def test_a_pass_gets_no_lead(gated):
    outcome = gated(lambda q: False)

    assert outcome.passed
    assert "facts about" not in gate_text(outcome)
    assert "explain" not in gate_text(outcome)
