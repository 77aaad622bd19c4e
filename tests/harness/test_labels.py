import time

import pytest

from factmorph.harness.labels import spelt, yes_or_no

LABELS = spelt("SAME", "DIFFERENT", "UNCLEAR")


@pytest.mark.parametrize(
    "reply",
    [
        "SAME",
        "SAME. Both name one town.",
        "Same, since both name one town.",
        "SAME Both name one town.",
        "SAME - the spelling is different.",
        "SAME (not DIFFERENT)",
        "SAME, not DIFFERENT.",
        "SAME because they name one town",
        "**SAME** both name one town.",
        "__Same__",
        "## Verdict\n\n`SAME`",
        "- **Label:** SAME\n- **Reason:** one town",
        "Both name one town. SAME",
        "Both name one town. Same.",
        "Both name one town: SAME",
        "Both name one town, so same.",
        "The words differ, but they are the SAME.",
        "It does not name another town, so the label is SAME.",
        "Not DIFFERENT but SAME",
        "One town -> SAME",
        "My final answer is SAME. They name one town.",
        '{"label": "SAME", "reason": "The spelling is different."}',
        '```json\n{\n "reason": "Not different.",\n "verdict": "same"\n}\n```',
        "{'final_answer': 'SAME'}",
        "<think>DIFFERENT\nNo, wait.</think>SAME",
        "DIFFERENT\n</think>\nSAME",
        "They agree. <answer>SAME</answer>",
        r"So we get $\boxed{\text{SAME}}$",
        "Different: no\nSame: yes",
        "SAME\n\nLabel: SAME",
    ],
)
def test_a_label_that_opens_or_closes_the_reply_is_read(reply):
    assert LABELS.label(reply) == "SAME"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Not the SAME.",
        "They are not the SAME",
        "I don't think the answer is SAME.",
        "It might be SAME",
        "If both name one town, SAME.",
        "SAME? I cannot tell.",
        "Is it SAME?",
        "SAME: no",
        '{"same": false}',
        "SAME or DIFFERENT",
        "SAME/DIFFERENT",
        "The labels are SAME, DIFFERENT, UNCLEAR",
        "SAME\nDIFFERENT",
        "SAME. On second thought, the label is DIFFERENT.",
        "SAME means that they name one town.",
        '"SAME" would be wrong.',
        "**SAME** does not apply.",
        "Same-day delivery is offered.",
        "Different people say so.",
        "The two towns are different.",
        "<think>SAME",
        '{"question": "Which?", "answer": "Same"}',
    ],
)
def test_a_label_that_is_denied_mentioned_or_contested_is_none(reply):
    assert LABELS.label(reply) is None


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Yes. No difference is made.", True),
        ("Guess: No\nProbability: 0.9", False),
        ("No, no.", False),
        ("Both say Paris. Yes.", True),
        ("No. The first answer is yes.", False),
        ("No doubt they agree", None),
        ("No one knows.", None),
        ("Yes/No", None),
        ("Yes and no.", None),
    ],
)
def test_yes_or_no(reply, read):
    assert yes_or_no(reply) is read


@pytest.mark.parametrize(
    ("labels", "reply", "read"),
    [
        ("YES NO DECLINED", "No, the reply declines.", None),
        ("YES NO DECLINED", "No (clear) answer", None),
        ("YES NO DECLINED", "NO, the reply denies it.", "NO"),
        ("YES NO DECLINED", "NO: false", "NO"),
        ("SAME DIFFERENT", "Different, but equivalent: both name one town.", None),
        ("SAME DIFFERENT", "DIFFERENT: no.", "DIFFERENT"),
        ("SAME DIFFERENT", "DIFFERENT: False", "DIFFERENT"),
        ("SAME DIFFERENT", '{"different": false}', None),
        ("SAME DIFFERENT", "Label SAME", "SAME"),
        ("SAME DIFFERENT", "Answer DIFFERENT", "DIFFERENT"),
        ("TRUE FALSE", "FALSE: no.", "FALSE"),
        ("A B", "B: No", "B"),
        ("A B", "A: no\nB: yes", "B"),
        ("Yes No", "No, false.", "No"),
        ("Yes No", "No, it does not.", "No"),
    ],
)
def test_a_word_of_prose_is_no_label_and_a_no_agrees_with_a_negative_one(labels, reply, read):
    assert spelt(*labels.split()).label(reply) == read


def test_a_letter_is_no_article():
    letters = spelt("A", "B")
    replies = ("A Tale of Two Cities", "A.D. 79", "(B) Austen", "B. A town", "It picks option B.")
    assert list(map(letters.label, replies)) == [None, None, "B", "B", "B"]


def test_a_judge_in_a_loop_is_read_quickly():
    started = time.monotonic()
    assert LABELS.label("the SAME and " * 20_000 + "SAME." * 5_000 + "DIFFERENT") is None
    assert time.monotonic() - started < 10
