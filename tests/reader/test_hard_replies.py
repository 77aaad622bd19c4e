"""Replies that are easy to misread. A model wrote them, and labelled them."""

import pytest

from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.replies import Reply
from tests.reader.stored_replies import HARD_REPLIES, hard_case


@pytest.mark.parametrize("row", HARD_REPLIES, ids=lambda row: row["kind"])
def test_the_verdict_is_a_wanted_one(row):
    verdict = verdict_by_rules(hard_case(row), Reply(text=row["reply"]))
    assert verdict.label in row["wanted"], (row["answer"], row["reply"], verdict.why)
