import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from factmorph.api.reporting import report
from factmorph.records.cases import Case
from factmorph.reports.markdown import markdown_block, markdown_table, markdown_text
from factmorph.terminal import one_line, printable
from tests.reports.sample_runs import HOSTILE, run_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SYNTAX = st.text("\\`*_~[]()<>&|!#+-=.:@ \n\t1a")
GITHUB_COMMENT_LIMIT = 65_536


def shown(inline):
    assert {child.type for child in inline.children} <= {"text"}
    return "".join(child.content for child in inline.children).replace("\u2060", "")


def inlines(markdown):
    return [token for token in PARSER.parse(markdown) if token.type == "inline"]


def blocks(markdown, kind):
    return [token.content for token in PARSER.parse(markdown) if token.type == kind]


def test_one_run_has_its_figures_slices_and_failures(after):
    markdown = report(after, markdown="-")
    assert "| Accuracy | 91.7% |" in markdown
    for title in ("By reasoning", "By popularity", "By recency", "Metamorphic", "4 of 4 failures"):
        assert f"<summary>{title}" in markdown
    assert "Shire 2 is in Land 2. [fact]" in blocks(markdown, "fence")[0]


def test_side_by_side_leads_with_the_cases_that_got_worse(before, after):
    failures = blocks(report(before, after, markdown="-"), "fence")
    assert ["worse than in A" in text for text in failures] == [True, True, True, False]


def test_a_broken_run_says_so_before_any_figure(outage):
    markdown = report(outage, markdown="-")
    assert markdown.index("> [!CAUTION]\n> **Broken run:** 4 of 48") < markdown.index("%")


def test_unstable_cases_are_listed(unstable):
    assert "Is Town 0 in Land 0? (2 correct, 1 hallucinated)" in report(unstable, markdown="-")


def test_it_fits_a_comment_however_many_slices_there_are(tmp_path):
    cases = [Case(question=f"{n}?", answer="No", category=f"{n:>300}x" * 2) for n in range(200)]
    cases = [
        case.model_copy(update={"category": case.category.replace(" ", "c")}) for case in cases
    ]
    markdown = report(run_of(cases, lambda case: "Yes", tmp_path / "run"), markdown="-")
    assert len(markdown) < GITHUB_COMMENT_LIMIT
    assert "left out for length" in markdown
    assert len(blocks(markdown, "fence")) == 10


@pytest.mark.parametrize("several", [False, True])
def test_hostile_text_makes_no_markup(hostile, before, several):
    markdown = report(*[before] * several, hostile, markdown="-")
    for html in blocks(markdown, "html_block"):
        assert re.fullmatch(r"<details><summary>[\w ]+</summary>\n|</details>\n?", html)
    children = [child for token in inlines(markdown) for child in token.children]
    assert {child.type for child in children} <= {
        "text",
        "softbreak",
        "strong_open",
        "strong_close",
    }
    assert not any(re.search(r"@\w|#\d", child.content) for child in children)
    failures = blocks(markdown, "fence")
    assert len(failures) == len(HOSTILE)
    assert f"Reply:     {HOSTILE[5]}" in failures[5]
    assert printable(markdown) == markdown


@given(SYNTAX | st.sampled_from(HOSTILE))
def test_any_text_renders_as_itself(text):
    line = one_line(f"{text}x")
    assert [shown(token) for token in inlines(markdown_text(f"{text}x"))] == [line]
    table = markdown_table(["a", "b"], [[text, "end"]], align="lr")
    assert [shown(token) for token in inlines(table)] == ["a", "b", one_line(text), "end"]
    assert blocks(markdown_block(text) + "\n\nafter", "fence") == [printable(text) + "\n"]
