"""Scraps of Markdown as paragraphs, and the other names that support a word."""

import pytest

from factmorph.detectors.claims.markup import markdown_paragraphs
from factmorph.detectors.claims.terms import SYNONYMS, stem


def paragraphs(text):
    return list(markdown_paragraphs(text.split("\n"), "faq"))


@pytest.mark.parametrize(
    "text",
    ["1984. He left.", "Write to <your manager>.", "It is 2*3*4 cm.", "{% if pro %}5{% endif %}"],
)
def test_what_only_looks_like_markup_stays(text):
    assert paragraphs(text) == [("faq", text)]


def test_blocks_come_with_their_headings_and_cells_with_their_columns():
    text = (
        "---\ntitle: Prices\n---\nSee [the list](/2020).<!-- old -->\n\n## Plans\n"
        "| Plan | Price |\n|--|--|\n| Pro | $5 |\n\nSteps:\n2. Pay\n• Wait\n```\nx < 1\n```"
    )
    under = [
        ("Prices > Plans", x) for x in ("Plan: Pro; Price: $5", "Steps:", "Pay", "Wait", "x < 1")
    ]
    assert paragraphs(text) == [("Prices", "See the list."), *under]


@pytest.mark.parametrize(
    ("word", "other", "supports"),
    [
        ("American", "US", True),
        ("America", "USA", True),
        ("UK", "British", True),
        ("Kyiv", "Kiev", True),
        ("Wales", "England", False),
    ],
)
def test_another_name_supports_a_word(word, other, supports):
    assert (stem(other) in SYNONYMS.get(stem(word), ())) == supports
