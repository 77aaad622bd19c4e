import json
import re
import unicodedata

import pytest

from factmorph.api.reporting import report
from factmorph.records.cases import Case
from factmorph.reports.failures import expected_answer
from factmorph.reports.figures import percent
from factmorph.reports.proofs import proof_tree
from factmorph.reports.terminal import summary_text
from factmorph.settings.asking import Limits
from factmorph.terminal import columns
from tests.reports.sample_runs import family, located_in, run_of, suite

pytestmark = pytest.mark.usefixtures("small_slices")


def row(text, name):
    """The cells of the first line that starts with `name`."""
    line = next(line.strip() for line in text.splitlines() if line.strip().startswith(name))
    return re.split(r"\s{2,}", line)[1:]


def unwrapped(text):
    return " ".join(text.split())


def test_the_summary_has_the_rates_with_intervals_and_whole_families(after):
    text = summary_text(after)
    accuracy = after.summary.overall.accuracy
    bounds = f"{100 * accuracy.low:.1f}-{100 * accuracy.high:.1f}"
    assert row(text, "Accuracy") == ["91.7%", bounds, "44 of 48 replies right"]
    assert row(text, "Hallucination rate")[::2] == ["8.3%", "4 of 48 replies wrong"]
    assert row(text, "Whole families")[::2] == ["66.7%", "8 of 12 families wholly right"]


@pytest.mark.parametrize(
    ("name", "cases", "accuracy"),
    [("direct", "16", "100.0%"), ("transitive", "16", "81.2%"), ("geography", "24", "87.5%")],
)
def test_the_summary_slices_by_reasoning_and_category(after, name, cases, accuracy):
    found = row(summary_text(after), name)
    assert (found[0], found[1].split()[0]) == (cases, accuracy)


@pytest.mark.parametrize(
    ("name", "cases", "accuracy"),
    [
        ("head", "16", "87.5%"),
        ("tail", "32", "93.8%"),
        ("2024", "8", "100.0%"),
        ("before 1900", "40", "90.0%"),
    ],
)
def test_the_full_report_slices_by_popularity_and_recency(after, name, cases, accuracy):
    found = row(report(after), name)
    assert (found[0], found[1].split()[0]) == (cases, accuracy)


def test_figures_fit_in_80_columns(before, after, outage, unstable):
    for text in map(summary_text, (after, outage, unstable)):
        assert max(len(line) for line in text.splitlines() if "explain" not in line) <= 80
    tables = report(before, after, outage).partition("\nRun ")[2]
    assert max(map(len, tables.splitlines())) <= 80


def test_a_failure_shows_question_reply_answer_proof_and_diagnosis(diagnosed):
    text = report(diagnosed)
    assert "Question:  Is Town 2 in Land 2?\nReply:     No\nExpected:  Yes\n" in text
    assert (
        "Proof:     Town 2 is in Land 2. [transitive]\n"
        "           |- Town 2 is in Shire 2. [fact]\n"
        "           `- Shire 2 is in Land 2. [fact]\n"
    ) in text
    cause = "Diagnosis: missing fact: It does not know where the shire is.\n"
    assert text.index(cause) < text.index("Proof:     Town 2")
    assert f"factmorph explain {diagnosed.path} {family(2)[0].qid}" in text


def test_every_format_counts_causes_and_flags_false_reasons(diagnosed):
    pages = [report(diagnosed, **{name: "-"}) for name in ("markdown", "html")]
    for text in (summary_text(diagnosed), *pages):
        assert "1 missing fact" in text
        assert "1 right answer with a false reason" in text
    found = json.loads(report(diagnosed, as_json=True))
    assert (found["causes"], found["hunt"]) == ({"missing_fact": 1}, None)


def test_an_outage_is_said_first_and_is_no_hallucination(outage):
    text = summary_text(outage)
    assert text.startswith("BROKEN RUN: 4 of 48 calls failed")
    assert "the index is down" in unwrapped(text)
    assert row(text, "Hallucination rate")[2] == "1 of 44 replies wrong"
    assert "Left out: 4 error" in text


def test_a_run_with_nothing_scored_prints_no_rate(tmp_path):
    run = run_of(suite(2), lambda case: "Yes", tmp_path / "run", limits=Limits(max_calls=0))
    text = report(run, html=tmp_path / "r.html", markdown=tmp_path / "r.md")
    for shown in (text, (tmp_path / "r.md").read_text("utf-8")):
        assert "--max-calls 0" in unwrapped(shown)
        assert "%" not in shown
    assert "Hallucination rate" not in (tmp_path / "r.html").read_text("utf-8")


def test_many_truncated_replies_get_a_warning(truncated):
    text = unwrapped(summary_text(truncated))
    assert text.startswith("WARNING: 8.3% of the replies could not be scored (4 truncated)")
    assert "Raise --max-tokens." in text


def test_always_saying_yes_is_called_a_bias(tmp_path):
    run = run_of(suite(12), lambda case: "Yes" if case.form == "yes_no" else "True", tmp_path / "r")
    assert "Bias:     towards Yes; says Yes to 100.0%" in summary_text(run)


def test_unstable_cases_are_listed_apart(unstable):
    listed = f"{family(0)[0].qid}: Is Town 0 in Land 0? (2 correct, 1 hallucinated)"
    assert f"Unstable cases (1 of 1): {listed}" in unwrapped(summary_text(unstable))


def test_side_by_side_gives_paired_changes_flips_settings_and_slices(before, after):
    text = report(before, after)
    pairs, accuracy, hallucinations, *flips = row(text.partition("vs A")[2], "B")
    assert (pairs, accuracy[:6], hallucinations[:6], flips) == (
        "48",
        "-4.2 (",
        "+4.2 (",
        ["3", "1"],
    )
    assert "Be brief." in unwrapped(text)
    assert [cell.split()[0] for cell in row(text, "transitive")] == ["94%", "81%"]


def test_side_by_side_pairs_only_what_both_runs_scored(before, outage):
    text = report(before, outage)
    assert text.startswith("BROKEN RUN (B)")
    assert row(text.partition("vs A")[2], "B")[0] == "44"


def test_runs_of_different_suites_get_a_warning(before, tmp_path):
    other = run_of([Case(question="Is it?", answer="No")], lambda case: "No", tmp_path / "other")
    text = report(before, other, html=tmp_path / "r.html", markdown=tmp_path / "r.md")
    assert "different suites, so their rates are not comparable. They share 0" in unwrapped(text)
    assert row(text, "transitive")[1] == "n/a"


def test_hostile_text_cannot_drive_the_terminal(hostile, before):
    for text in (report(hostile), report(before, hostile), report(hostile, as_json=True)):
        assert {c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Zl")} == {"\n"}
    assert r"\x1b[31mred\x1b]0;title\x07" in report(hostile)


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0.0%"), (0.0001, "0.1%"), (0.9999, "99.9%"), (1, "100.0%")]
)
def test_rounding_never_hides_the_last_failure(share, text):
    assert percent(share) == text


def test_columns_line_up_wide_characters():
    assert columns([("東京", "1"), ("Paris", "22")], align="lr") == "東京    1\nParis  22"


def test_a_step_without_a_sentence_is_shown_by_its_labels():
    case = family(1)[2].model_copy(update={"names": {"apart": ("is apart from",)}})
    assert proof_tree(case).endswith("`- Land 1 / is apart from / Elsewhere [disjoint]")


def test_a_case_without_a_proof_shows_its_evidence():
    case = Case(question="Is it?", answer="Yes", evidence=[("Kyoto", "in", "Japan")])
    assert proof_tree(case) == "Kyoto / in / Japan [evidence]"


def test_the_expected_answer_spells_out_options_and_aliases():
    assert expected_answer(Case(question="?", answer="B", options=("Peru", "Chad"))) == "B. Chad"
    many = Case(question="?", answer="z", accepted=tuple("abcdefg"))
    assert expected_answer(many) == "z (also accepted: a; b; c; d; e; 2 more)"


def test_a_step_that_only_repeats_its_premise_is_left_out():
    fact = located_in("Kyoto", "Japan")
    proof = fact.model_copy(update={"rule": "year", "premises": (fact,)})
    case = Case(question="Is it?", answer="Yes", proof=proof)
    assert proof_tree(case) == "Kyoto is in Japan. [fact]"


def test_a_wrong_choice_is_shown_with_its_refutation(wrong_choice):
    assert "Why not C: Kyoto is not in Chad. [exclusion]" in report(wrong_choice)
