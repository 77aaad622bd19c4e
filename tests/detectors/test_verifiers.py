"""The detectors that read evidence, and the hybrids, against values worked out by hand."""

import json
from contextlib import closing

import pytest

from factmorph import Answer, DetectorSettings, InvalidInput, Request
from factmorph.detectors.needs.evidence import read_rating
from factmorph.detectors.panel import Panel
from factmorph.encoders.evidence_classifier import EvidenceClassifier
from factmorph.harness import ask
from factmorph.reader.question.hypotheses import as_claim
from factmorph.records.claims import CheckedAnswer, CheckedClaim
from tests.detectors.scripted import HELPER, STUBBORN
from tests.detectors.test_values import QUESTION, SERVED, fed, said


def scored(names, *replies, question=QUESTION, **settings):
    with closing(Panel(names, SERVED, DetectorSettings(**settings))) as panel:
        return panel.score([Answer(question, Request(prompt=question), x) for x in replies], ask)


def checked(*claims):
    return CheckedAnswer(
        answer="x", claims=[CheckedClaim(claim="x", span=(0, 1), **each) for each in claims]
    )


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("0.85", 0.85),
        ("**1**", 1),
        ("0.", 0),
        (".5\n\nThe evidence is silent.", 0.5),
        ("It was in 1990. Score: 0.2", 0.2),
        ("0 (the evidence names another city)", 0),
        ("0.9, because the evidence agrees", 0.9),
        ("1. The evidence is about France.", None),
        ("0 to 1", None),
        ("10", None),
        ("1.5", None),
        ("-1", None),
        ("1/10", None),
        ("Score: 1\nRating: 0", None),
        ("Passage 1 agrees.", None),
        ("Answer: 0.25", 0.25),
        ("The correct answer is 1, since it is the smallest.", None),
        ("Proposed answer: 0\nI cannot tell.", None),
    ],
)
def test_only_a_plain_rating_is_read(reply, rating):
    assert read_rating(reply) == rating


def test_the_answer_joins_the_query_only_for_qa(index):
    [row] = scored(["LLM+Q", "fv_LLM_QA"], said("Lyon"), index=index, helper=HELPER)
    assert row == pytest.approx({"fv_LLM_Q": 0.7, "fv_LLM_QA": 0.1})


def test_no_rating_is_no_score_and_no_passage_is_undecided(index):
    [row] = scored(["fv_LLM_Q"], said("Hmm"), index=index, helper=HELPER)
    assert "in 3 tries" in row["fv_LLM_Q"]
    [row] = scored(["fv_LLM_Q"], said("Oslo"), question="Norway?", index=index, helper=HELPER)
    assert row["fv_LLM_Q"] == 0.5


def test_the_hybrids(index):
    names, settings = ["fusion", "evidence_first"], {"hybrid_verifier": "fv_LLM_Q"}
    replies = said("Paris", 0.5), said("Nice", 0.2)
    decided, open_ = scored(
        names, *replies, index=index, helper=HELPER, fusion_weight=0.75, **settings
    )
    # The verifier gives 0.1 and 0.7, and lnpp counts as 0.5 and 0.8.
    assert decided == pytest.approx({"fusion": 0.2, "evidence_first": 0.1})
    assert open_ == pytest.approx({"fusion": 0.725, "evidence_first": 0.8})


@pytest.mark.parametrize("name", ["fv_NLI_Q", "fv_NLI_QA"])
def test_support_outweighs_contradiction(name):
    def score(support, contradiction):
        found = checked({"label": "NEI", "support": support, "contradiction": contradiction})
        return fed(name, said("x"), {f"nli_finding_{name[7:].lower()}": found})

    assert [score(1, 1), score(0, 0), score(0, 1), score(0.5, 0.2)] == [0, 0.5, 1, 0.3]


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Who wrote Emma?", "Jane Austen.", 'The answer to "Who wrote Emma?" is Jane Austen.'),
        ("Is Lucerne in Austria?", "yes", "Lucerne is in Austria."),
        ("Is Lucerne in Austria?", "No.", "It is not true that Lucerne is in Austria."),
        ("Who?", "It was written by Jane Austen.", "Who? It was written by Jane Austen."),
        ("", "Paris", "Paris"),
        ("Where is Bern?", "Bern is in Switzerland.", "Where is Bern? Bern is in Switzerland."),
        ("True or false: Bern is in Peru.", "True", "Bern is in Peru."),
        ("Kyoto is in [blank].\nA. Peru\nB. Japan", "B", "Kyoto is in Japan."),
        ("Where is Kyoto?\nA. Peru\nB. Japan", "A.", 'The answer to "Where is Kyoto?" is Peru.'),
    ],
)
def test_a_terse_answer_becomes_a_statement(question, answer, claim):
    assert as_claim(question, answer) == claim


def test_factscore_leaves_out_a_claim_with_no_label():
    labels = ["SUPPORT", "NEI", "CONTRADICT", "NEI", None]
    assert fed("factscore", said("x"), {"claims": checked(*({"label": x} for x in labels))}) == 0.75


@pytest.mark.slow
def test_a_real_nli_model_reads_the_index(index):
    names = ["fv_NLI_QA", "factscore"]
    texts = ("Paris", "Nice", "I do not know.")
    nli = "cross-encoder/nli-deberta-v3-xsmall"
    right, wrong, declined = scored(names, *map(said, texts), index=index, nli_model=nli)
    assert right["fv_NLI_QA"] < 0.25 < 0.75 < wrong["fv_NLI_QA"]
    assert (right["factscore"], wrong["factscore"]) == (0, 1)
    assert "no claim" in declined["factscore"]


@pytest.mark.slow
def test_bert_scores_only_new_questions_with_its_own_retrieval(index, classifiers):
    names, reply = ["fv_BERT_Q", "fv_BERT_QA"], said("The Venn.")
    new, old = "Which river runs through town 77?", "Which river runs through town 7?"
    item = new, reply.text, ["The Venn runs through."]
    direct = [EvidenceClassifier(x).probabilities([item])[0] for x in classifiers.values()]
    [row] = scored(names, reply, question=new, index=index, hits=1, **classifiers)
    assert list(row.values()) == pytest.approx(direct)
    [row] = scored(names, reply, question=old, index=index, **classifiers)
    assert set(row.values()) == {"the classifier was trained on this question"}
    with pytest.raises(InvalidInput, match="Swap"):
        scored(names, index=index, bert_q=classifiers["bert_qa"])


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("fv_LLM_Q", {"index": None}, "Give --index"),
        ("fv_BERT_QA", {}, "Give --bert-qa"),
        ("fusion", {"hybrid_detector": "fusion"}, "is a hybrid"),
        ("fusion", {"hybrid_verifier": "lnpp"}, "no score from 0 to 1"),
    ],
)
def test_what_cannot_work_is_refused(index, name, settings, message):
    with pytest.raises(InvalidInput, match=message):
        scored([name], **{"index": index} | settings)


def test_unifacts_flags_write_its_file(command, tmp_path, index):
    (tmp_path / "suite.csv").write_text(f"question,answer\n{QUESTION},Paris\n")
    command("run", "suite.csv", "--model", STUBBORN, "-o", "run")
    flags = ("--fv_llm_model_name", HELPER, "--retrieval_topk", 1, "--index", index)
    assert command("detect", "run", "--fv_methods", "LLM+Q", "LLM+QA", *flags).code == 0
    [row] = json.loads((tmp_path / "run/scores/fv_LLM_Q.json").read_text())
    assert row["detection_score"] == pytest.approx(0.7)
    kept = json.loads((tmp_path / "run/scores/details/fv_LLM_Q.workings.jsonl").read_text())
    assert kept["workings"] == {"passages": ["fr"]}
