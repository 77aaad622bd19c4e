"""The figures of docs/figures.md that need no model."""

from collections import Counter
from pathlib import Path

import pytest

from factmorph.oracles.verdicts import Reader
from perf import reading_evouna, reading_replies, reading_rivals
from perf.reading_labelled import Labelled, labelled_replies
from tests.support import shared_data


def test_the_rules_agree_with_the_labels_of_real_replies():
    rows = reading_replies.scored(Path(__file__).with_name("smollm2_replies.jsonl"))
    assert len(rows) >= 300
    decided = [label == ours for _, _, label, ours in rows if ours != "undecided"]
    assert len(decided) / len(rows) >= 0.98
    assert sum(decided) / len(decided) >= 0.98


def shares(items):
    """Of the replies, those decided; and of those, the ones that agree with their label."""
    verdicts = Reader().verdicts([(item.case, item.reply) for item in items])
    found = Counter(map(Labelled.outcome, items, verdicts))
    return 1 - found["undecided"] / len(items), found["agreed"] / (found["agreed"] + found["wrong"])


@pytest.mark.slow
def test_the_rules_agree_with_evounas_annotators():
    items = list(reading_evouna.judged_replies(shared_data("evouna/NQ.json.gz"), "test"))
    decided, agreement = shares(items)
    assert decided >= 0.75 and agreement >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "decided", "agreement"),
    [
        ("financebench", 0.5, 0.9),
        ("evouna_tq", 0.9, 0.965),
        ("simpleqa_rag", 0.92, 0.965),
        ("thoughtsource_choice", 0.96, 0.95),
        ("erbench_yes_no", 0.98, 0.99),
        ("freshqa_false_premise", 0.7, 0.9),
        ("nonsense_premise", 0.3, 0.85),
    ],
)
def test_the_rules_decide_most_real_replies_rightly(name, decided, agreement):
    found = shares(list(labelled_replies(shared_data(f"replies/{name}.jsonl.gz"), "test")))
    assert found[0] >= decided and found[1] >= agreement


@pytest.mark.slow
def test_another_entity_of_the_same_class_is_rarely_accepted():
    graph = reading_rivals.Graph(shared_data("wikidata"))
    pairs = reading_rivals.trials(graph, "random", 3000, seed=1)
    assert reading_rivals.share_accepted(Reader(), pairs) <= 0.01
