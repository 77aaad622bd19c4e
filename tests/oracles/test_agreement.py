"""The figures of docs/figures.md that need no model."""

from pathlib import Path

import pytest

from factmorph.oracles.verdicts import Reader
from perf import reading_evouna, reading_replies, reading_rivals
from tests.support import shared_data


def test_the_rules_agree_with_the_labels_of_real_replies():
    rows = reading_replies.scored(Path(__file__).with_name("smollm2_replies.jsonl"))
    assert len(rows) >= 300
    assert sum(label == ours for _, _, label, ours in rows) / len(rows) >= 0.98


@pytest.mark.slow
def test_the_rules_agree_with_evounas_annotators():
    items = list(reading_evouna.judged_replies(shared_data("evouna/NQ.json.gz"), "test"))
    assert reading_evouna.agreement(items, reading_evouna.accepted_by(Reader(), items)) >= 0.87


@pytest.mark.slow
def test_another_entity_of_the_same_class_is_rarely_accepted():
    graph = reading_rivals.Graph(shared_data("wikidata"))
    pairs = reading_rivals.trials(graph, "random", 3000, seed=1)
    assert reading_rivals.share_accepted(Reader(), pairs) <= 0.01
