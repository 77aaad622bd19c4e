from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmorph.detectors.claims.atoms import split_answers
from factmorph.detectors.claims.statements import statements
from factmorph.records.replies import Reply
from tests.claims.fakes import scripted

MARKDOWN = """\
Sure! Here is a short life:

## Life
**Ada Lovelace** (1815–1852) was a mathematician.[1] She worked with Dr. Babbage on his
Analytical Engine. I don't know her height, but she died in [London](http://a.example/b.c).

Her children were:
- Byron
- Ralph

| Year | Event |
|---|---|
| 1843 | Notes |

```
print("The moon is cheese.")
```
Shall I go on? I hope this helps!"""


def texts(answer, question=""):
    return [statement.text for statement in statements(answer, question)]


def test_only_what_a_markdown_answer_asserts_is_kept():
    assert texts(MARKDOWN) == [
        "Ada Lovelace (1815–1852) was a mathematician.",
        "Ada Lovelace worked with Dr. Babbage on his Analytical Engine.",
        "Ada Lovelace died in London.",
        "Ada Lovelace's children were: Byron",
        "Ada Lovelace's children were: Ralph",
        "Year: 1843; Event: Notes",
    ]
    spans = [MARKDOWN[slice(*statement.span)] for statement in statements(MARKDOWN)]
    assert spans[0] == "**Ada Lovelace** (1815–1852) was a mathematician."
    assert spans[3:] == ["Byron", "Ralph", "| 1843 | Notes |"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"|-:;.#> \n\r\t", "**", "```", "1. ", "[2]", "It ", "Al is a "])))
def test_spans_are_in_order_whatever_the_markup(pieces):
    answer = "".join(pieces)
    borders = [0, *(at for each in statements(answer) for at in each.span), len(answer)]
    assert all(before <= after for before, after in pairwise(borders))


@pytest.mark.parametrize("answer", ["No.", "1912.", "-5", "Oslo"])
def test_a_bare_answer_is_claimed_with_its_question(answer):
    assert (
        texts(answer, "Well?")
        == texts(f"**{answer}**", "Well?")
        == [f'The answer to "Well?" is {answer.rstrip(".")}.']
    )


@pytest.mark.parametrize(
    "answer",
    [
        "Marie Curie was a chemist. She was Polish. Her husband was Pierre. He died in 1906.",
        "Marie Curie was a chemist. Pierre Curie married her. He died in 1906.",
        "Marie Curie was a chemist who found radium. It glows.",
        "Oslo is a city. The fjord is deep. It freezes.",
        "Oslo is a city. It is hard to park there.",
        "Curie married Pierre. He died in 1906.",
    ],
)
def test_a_pronoun_in_doubt_stays(answer):
    assert answer.endswith(texts(answer)[-1])


SENTENCE = "Ada Lovelace was born in London in 1815 and did not visit Turin."
ATOMS = [
    "Ada Lovelace was born in London.",
    "Ada Lovelace was born in 1815.",
    "Ada Lovelace did not visit Turin.",
]


def split_with(reply):
    [claims] = split_answers([(SENTENCE, "")], scripted(lambda _: reply))
    return [claim.text for claim in claims]


def test_a_judge_splits_a_sentence_and_its_inventions_are_dropped():
    lines = [*ATOMS, ATOMS[0], "Ada Lovelace was born in Paris.", "Poetry is a fine thing."]
    assert split_with("The facts:\n" + "\n".join(f"1. {line}" for line in lines)) == ATOMS


@pytest.mark.parametrize(
    "reply",
    [
        "\n".join(ATOMS).replace("1815", "1816"),
        "\n".join(ATOMS).replace("did not", "did"),
        "\n".join(ATOMS[1:]),
        "I cannot help with that.",
        Reply(text="\n".join(ATOMS), finish="length"),
        Reply(finish="blocked"),
    ],
)
def test_a_split_that_changes_or_loses_a_detail_leaves_the_sentence_whole(reply):
    assert split_with(reply) == [SENTENCE]


def test_a_sentence_that_ends_in_a_quoted_question_is_a_claim():
    claim = 'The Beatles wrote "Who Are You?"'
    assert texts(f'{claim}\n\n"Who are they?"\n\n(Do you know?)') == [claim]
