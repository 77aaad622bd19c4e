import json
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

from factmorph.api.halueval import halueval_analyze
from factmorph.benchmarks.halueval.data import GENERAL, QA
from factmorph.benchmarks.halueval.topics import Text, find_topics, read_corpus
from factmorph.errors import InvalidInput
from tests.halueval.samples import data_file, write
from tests.support import unavailable

KITCHEN = ["oven", "spoon", "recipe", "onion", "kitchen", "sauce"]
SPACE = ["planet", "rocket", "galaxy", "comet", "telescope", "astronaut"]


def result(text, truth="Yes", judgement="No", knowledge="knowledge"):
    judged = {"ground_truth": truth, "judgement": judgement}
    return {knowledge: text, "question": "Why?", "answer": "So.", **judged}


@pytest.mark.slow
def test_planted_topics_are_found_with_the_share_that_the_model_missed(command):
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        unavailable("needs spaCy and en_core_web_sm")
    dice = Random(0)
    sentence = "<script>x</script> The {}s and the {}s were near a {}."
    rows = [
        result(sentence.format(*dice.sample(nouns, 3)), judgement=judgement)
        for nouns, judgement, count in ((KITCHEN, "Yes", 30), (SPACE, "No", 20))
        for _ in range(count)
    ]
    flags = "--task qa --category all --topics 2 --html t.html --json --result"
    found = json.loads(command("halueval", "analyze", *flags.split(), write("r.json", rows)).out)
    kitchen, space = found["topics"]
    assert set(list(kitchen["terms"])[:5]) < set(KITCHEN)
    assert set(list(space["terms"])[:5]) < set(SPACE)
    assert [(x["texts"], x["failure_rate"]["value"]) for x in (kitchen, space)] == [
        (30, 0),
        (20, 1),
    ]
    page = Path("t.html").read_text("utf-8")
    assert (page.count("<circle"), "<script" in page, "&lt;script" in page) == (2, False, True)
    failed = command("halueval", "analyze", "--result", "r.json", "--category", "failed").out
    assert "20 texts of the qa task" in failed
    assert (failed.count("Topic "), any(noun in failed for noun in KITCHEN)) == (5, False)


def test_only_a_hallucination_that_was_judged_can_have_been_missed():
    rows = [result("a"), result("b", judgement="Yes"), result("c", truth="No", judgement="Yes")]
    rows.append(result("d", judgement="failed!", knowledge="knowlwdge"))
    texts, _ = read_corpus(QA, write("r.json", rows), "utf-8")
    assert texts == [("a Why?", True), ("b Why?", False), ("c Why?", None), ("d Why?", None)]
    texts, failure = read_corpus(GENERAL, data_file("general", 2), "utf-8")
    assert (failure, [text.failed for text in texts]) == ("hallucinated", [True, False])


def test_too_little_to_analyse_is_an_error():
    with pytest.raises(InvalidInput, match="no failed sample"):
        halueval_analyze("qa", data_file("qa"), category="failed")
    with pytest.raises(InvalidInput, match="Too few terms"):
        find_topics([Text("a", None)], [["oven"]], count=2, min_texts=2, seed=0)
