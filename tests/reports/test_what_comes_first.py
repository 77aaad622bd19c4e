import html
import re

import pytest

import factmorph
from factmorph.gating.report import gate_text
from factmorph.records.cases import Case
from factmorph.reports.terminal import summary_text

CASES = [
    Case(question=f"What is the {column} of Lamp {name}?", answer=str(10 + at), category=column)
    for column, names in (("price", "ABCDEF"), ("weight", "ABCDEF"), ("height", "AB"))
    for at, name in enumerate(names)
]
PLANTED = "<img src=x onerror=alert(1)> It is 999."


def model_wrong_on(*words):
    def model(prompt):
        is_wrong = any(word in prompt for word in words)
        return PLANTED if is_wrong else next(c.answer for c in CASES if c.question in prompt)

    return model


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def shown(page):
    body = page.read_text().partition("<main>")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.fixture
def gated(tmp_path):
    settings = {"baseline": tmp_path / "baseline.json", "output": tmp_path / "run"}
    factmorph.test(CASES, model=model_wrong_on(), update_baseline=True, **settings)
    return lambda *words: factmorph.test(CASES, model=model_wrong_on(*words), **settings)


def test_a_failed_gates_page_opens_with_its_outcome_and_the_facts_by_column(gated, tmp_path):
    gated("weight of Lamp B")
    page = tmp_path / "run/report.html"
    assert in_order(
        shown(page), "Gate: failed", "Broken facts 1", f"Expected 11 Said {PLANTED}", "Accuracy"
    )
    assert "<img" not in page.read_text()


def test_a_passed_gates_page_says_so_and_lists_nothing(gated, tmp_path):
    gated()
    text = shown(tmp_path / "run/report.html")
    assert "Gate: passed" in text
    assert "Expected" not in text


def test_the_gates_text_has_its_outcome_then_the_facts_then_the_figures(gated):
    text = gate_text(gated("weight of Lamp B"))
    assert text.startswith("FAILED: 1 fact broke.")
    assert in_order(text, "Broken facts", "hallucination rate", "Baseline:")


def test_a_summary_groups_what_was_missed_and_omits_a_slice_too_small_to_tell(tmp_path):
    model = model_wrong_on("weight of Lamp A", "weight of Lamp B", "price of Lamp C")
    text = summary_text(factmorph.run(CASES, model=model, output=tmp_path))
    assert in_order(
        text, "Facts missed (3):", "  weight (2)", "  price (1)", "Accuracy", "Category"
    )
    assert "height" not in text
