"""Every report marks the parts of a reply that are at fault, beside their evidence."""

import json
from xml.etree import ElementTree

import pytest

import factmorph
from factmorph.reports.marks import Mark, bracketed, stretches
from tests.gate.shop import words
from tests.reports.sample_runs import HOSTILE
from tests.support.lamps import GUARANTEE, assistant, first, lamps


@pytest.fixture(scope="module")
def invented(folder):
    return factmorph.run(lamps(), model=assistant(GUARANTEE, to=first(3)), output=folder / "rag")


def written(run, form, folder):
    factmorph.report(run, **{form: folder / form})
    return (folder / form).read_text(encoding="utf-8")


def test_stretches_keep_every_character_whatever_the_marks():
    marks = [Mark(a, b, "", tone, "", "") for a, b, tone in [(1, 4, "bad"), (3, 99, "warn")]]
    assert stretches("a😀cdef", marks) == [("a", None), ("😀cd", "bad"), ("ef", "warn")]
    assert bracketed("one two", [Mark(4, 7, "", "warn", "", "")]) == "one [[two]]"
    assert bracketed("one", [Mark(4, 7, "", "warn", "", "")]) == "one"


def test_explain_and_the_text_reports_mark_the_span_as_an_estimate(invented, tmp_path):
    result = next(invented.results())
    span = result.support.spans[0]
    texts = factmorph.explain(invented, result.qid), factmorph.report(invented)
    for text in map(words, (*texts, written(invented, "markdown", tmp_path))):
        assert f"[[{span.text}" in text
        assert f'Estimate: unsupported: {span.reason} "{span.text}"' in text
    assert "Estimates, not proved 95% interval Unsupported rate 25.0%" in words(texts[1])


def test_a_contradiction_is_shown_beside_the_sentence_that_says_otherwise(tmp_path):
    said = {
        "answer": "Lamp Aa costs $25.",
        "contexts": [{"text": "Lamp Aa costs $20.", "id": "aa.md"}],
    }
    run = factmorph.run(lamps(count=1), model=lambda _: said, output=tmp_path / "run")
    shown = words(factmorph.explain(run, next(run.results()).qid))
    assert 'The contexts say: "Lamp Aa costs $20." (aa.md)' in shown


def test_junit_notes_the_span_and_fails_no_proved_test(invented, tmp_path):
    root = ElementTree.fromstring(written(invented, "junit", tmp_path))
    assert (root.get("failures"), len(root.findall(".//system-out"))) == ("0", 3)
    assert "[[" in root.find(".//system-out").text
    assert root.find(".//property[@name='Unsupported rate (estimate)']").get("value")[:5] == "25.0%"


def test_without_a_key_the_estimate_decides_junit_and_the_case_can_be_replayed(tmp_path):
    model = assistant(GUARANTEE, to=first(3))
    run = factmorph.run(lamps(False), model=model, output=tmp_path / "run", keyless=True)
    root = ElementTree.fromstring(written(run, "junit", tmp_path))
    assert (root.get("failures"), root[0].get("skipped")) == ("3", "0")
    assert root.find(".//failure").get("message") == f"estimate: unsupported: {GUARANTEE}"
    shown = factmorph.explain(run, next(run.results()).qid)
    assert ("--keyless" in shown, "oracle" in shown) == (True, False)


def test_json_has_the_rate_and_the_replies(invented):
    found = json.loads(factmorph.report(invented, as_json=True))
    assert (found["support"]["unsupported_rate"]["count"], found["failures"]) == (3, [])
    assert [x["support"]["spans"][0]["sentence"] for x in found["unsupported"]] == [GUARANTEE] * 3


@pytest.mark.parametrize("text", HOSTILE)
def test_a_marked_text_stays_text(text, tmp_path):
    said = {"answer": f"The lamp has {text} and a gilded zebra", "contexts": []}
    outcome = factmorph.test(
        lamps(count=1), model=lambda _: said, output=tmp_path / "run", max_unsupported_rate=0
    )
    assert outcome.support.claims
    ElementTree.fromstring(written(tmp_path / "run", "junit", tmp_path))
    summary = (tmp_path / "run" / "gate.md").read_text(encoding="utf-8")
    shown = summary + factmorph.explain(tmp_path / "run", outcome.support.claims[0].qid)
    assert not {"\x1b", "\x00", "\u202e"} & set(shown)
    assert not any(markup in summary for markup in ("<script>", "[link](", " @octocat"))
