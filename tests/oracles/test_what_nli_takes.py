"""With a model that is sure of everything, so that only our own guards are tested."""

import pytest

from factmorph.encoders.entailment import Entailment
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.verdicts import Verdict

LAMPS = Case(question="What is the policy on lamps?", answer="Opened lamps cannot be returned.")
NO_SON = Case(question="Who is Ada's son?", answer="She has none.", unanswerable="false_premise")
FINAL = "A lamp's sale is final."
ENTAILS, CONTRADICTS = Entailment(1, 0, 0), Entailment(0, 0, 1)


@pytest.fixture
def label_of(monkeypatch):
    def label(case, text, step, score):
        class Model:
            def probabilities(self, pairs):
                return [score(*pair) for pair in pairs]

        by_rules = Verdict(label="undecided", step=step, why="")
        monkeypatch.setattr(
            "factmorph.oracles.verdicts.verdict_on_the_answer", lambda *_, **__: by_rules
        )
        monkeypatch.setattr("factmorph.oracles.verdicts.EntailmentModel", lambda _, device: Model())
        return Reader(nli="any").verdicts([(case, Reply(text=text))])[0].label

    return label


@pytest.mark.parametrize(
    ("case", "text", "step", "label"),
    [
        (LAMPS, FINAL, "paraphrase", "correct"),
        (LAMPS, FINAL, "conflict", "undecided"),
        (LAMPS, f"{FINAL} Wait, scratch that.", "paraphrase", "undecided"),
        (NO_SON, "He is called Tom.", "none", "undecided"),
    ],
)
def test_entailment_settles_only_what_it_can_show(label_of, case, text, step, label):
    assert label_of(case, text, step, lambda *_: ENTAILS) == label


def test_a_contradiction_must_hold_both_ways(label_of):
    def one_way(premise, hypothesis):
        return CONTRADICTS if hypothesis == LAMPS.answer else Entailment(0, 1, 0)

    assert label_of(LAMPS, FINAL, "paraphrase", one_way) == "undecided"
    assert label_of(LAMPS, FINAL, "paraphrase", lambda *_: CONTRADICTS) == "hallucinated"
