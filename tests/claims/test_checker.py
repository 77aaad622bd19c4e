import pytest

from factmorph.detectors.claims import ClaimChecker, ToCheck
from factmorph.detectors.claims.judge_verifier import CLAIM_LABELS
from factmorph.encoders.entailment import Entailment
from factmorph.records.replies import Reply
from factmorph.retrieval import Passage
from tests.claims.fakes import WordJudge, WordNli, scripted

OSLO = Passage("p1", "Oslo", "The fjord is deep. It lies in Norway. It has trams.")
FILLER = [f"Filler number {n} says little of anything." for n in range(40)]


def labels(answer):
    return [claim.label for claim in answer.claims]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("SUPPORT 2", "SUPPORT"),
        ("**Contradicted** by sentence [1].", "CONTRADICT"),
        ("Not enough information.", "NEI"),
        ("Not supported.", "NEI"),
        ('{"label": "NEI"}', "NEI"),
        ("It does not support this.\nVerdict: CONTRADICT", "CONTRADICT"),
        ("NEI. The evidence does not support or contradict it.", "NEI"),
        ("The claim is contradicted by [2].", "CONTRADICT"),
        ("The claim is not supported.\nCONTRADICT", "CONTRADICT"),
        ("Conclusion: SUPPORT", "SUPPORT"),
        ("NEI The evidence is silent.", "NEI"),
        ("NEI: none", "NEI"),
        ("CONTRADICT: no drug was given.", "CONTRADICT"),
        ("Support: no\nContradiction: yes", "CONTRADICT"),
        ("**Supported:** No", None),
        ("Contradiction: none. It holds.", None),
        ("Supported by nothing in the evidence.", None),
        ("Neither Ann nor Bo was there.", None),
        ("Support for this is weak.", None),
        ("SUPPORT or CONTRADICT", None),
        ("SUPPORT, CONTRADICT or NEI", None),
        ("SUPPORT\nCONTRADICT", None),
        ("SUPPORT if it shows the claim to be true", None),
        ("Neither of them was born there.", None),
        ("Neil Armstrong", None),
        ("", None),
    ],
)
def test_reading_a_label(reply, label):
    assert CLAIM_LABELS.label(reply) == label


def test_an_nli_model_alone_labels_sentences_and_names_the_evidence():
    answer = "Oslo lies in Norway. Oslo has camels. Bergen gets much rain."
    [found] = ClaimChecker(WordNli()).check([ToCheck(answer, [OSLO])])
    assert labels(found) == ["SUPPORT", "CONTRADICT", "NEI"]
    assert [x.evidence.sentence for x in found.claims[:2]] == [
        "It lies in Norway.",
        "It has trams.",
    ]
    assert found.factscore == pytest.approx(1 / 3)


def test_a_text_on_another_topic_contradicts_nothing():
    nli = WordNli()
    nli.probabilities = lambda pairs: [Entailment(0, 0, 1)] * len(pairs)
    [found] = ClaimChecker(nli).check([ToCheck("Bergen gets much rain.", [OSLO])])
    assert labels(found) == ["NEI"]


@pytest.mark.parametrize(
    ("claim", "label"),
    [
        ("It opened on 28 May 1889.", "NEI"),
        ("It opened on 31 March 1889, with 1665 steps and 3 floors.", "SUPPORT"),
        ("It opened in the 1880s, before 1900, with more than 1,000 steps.", "SUPPORT"),
    ],
)
def test_a_number_that_the_evidence_lacks_is_not_supported(claim, label):
    nli = WordNli()
    nli.probabilities = lambda pairs: [Entailment(1, 0, 0)] * len(pairs)
    evidence = "It opened on 31 March 1889, with 1,665 steps and three floors."
    assert labels(*ClaimChecker(nli).check([ToCheck(claim, [evidence])])) == [label]


@pytest.mark.parametrize("sentences", [None, 0])
def test_the_end_of_long_evidence_is_read_and_the_claim_is_never_cut(sentences):
    nli, claim = WordNli(), "Oslo has trams."
    [found] = ClaimChecker(nli, sentences=sentences).check([ToCheck(claim, [*FILLER, OSLO])])
    assert labels(found) == ["SUPPORT"]
    assert {hypothesis for _, hypothesis in nli.pairs} == {claim}
    assert max(len(" ".join(pair).split()) for pair in nli.pairs) <= nli.max_tokens
    read = " ".join(premise for premise, _ in nli.pairs)
    assert all(sentence in read for sentence in FILLER) == (sentences == 0)


def test_a_claim_too_long_for_the_model_has_no_label_and_spoils_no_other():
    long, short = ClaimChecker(WordNli()).check(
        [ToCheck("very " * 70, [OSLO]), ToCheck("Oslo has trams.", [OSLO])], split=False
    )
    assert (labels(long), long.factscore, short.factscore) == ([None], None, 1)
    assert "no room" in long.claims[0].problem


def test_a_judge_alone_splits_and_labels():
    judge = WordJudge()
    checker = ClaimChecker(ask=scripted(lambda request: judge(request.prompt)))
    [found] = checker.check([ToCheck("Oslo lies in Norway and has camels.", [OSLO])])
    assert labels(found) == ["SUPPORT", "CONTRADICT"]
    assert found.claims[0].span == found.claims[1].span == (0, 35)


@pytest.mark.parametrize(
    ("reply", "sentence"), [("SUPPORT [1]", "The fjord is deep."), ("SUPPORT 9", "It has trams.")]
)
def test_the_judges_sentence_is_quoted_if_it_exists(reply, sentence):
    [found] = ClaimChecker(ask=scripted(lambda _: reply)).check(
        [ToCheck("Oslo has trams.", [OSLO])]
    )
    assert found.claims[0].evidence.sentence == sentence


@pytest.mark.parametrize("stage", ["Sentence: Oslo has camels", "Claim: Oslo has camels"])
def test_a_failed_call_is_an_error_of_its_answer_and_never_a_label(stage):
    def reply(request):
        return Reply(finish="error", detail="down") if stage in request.prompt else "SUPPORT"

    failed, fine = ClaimChecker(ask=scripted(reply)).check(
        [ToCheck("Oslo has trams. Oslo has camels.", [OSLO]), ToCheck("Oslo has trams.", [OSLO])]
    )
    assert (failed.error, failed.claims, failed.factscore) == ("down", (), None)
    assert (fine.error, fine.factscore) == (None, 1)


def test_an_unreadable_reply_is_left_out_rather_than_called_nei():
    ask = scripted(lambda request: "SUPPORT" if "Claim: Oslo has trams" in request.prompt else "Hm")
    [found] = ClaimChecker(ask=ask).check([ToCheck("Oslo has trams. Oslo has camels.", [OSLO])])
    assert (labels(found), found.factscore) == (["SUPPORT", None], 1)


def test_a_refusal_has_no_score():
    [found] = ClaimChecker(WordNli()).check([ToCheck("I don't know.", [OSLO], "Where is Oslo?")])
    assert (found.claims, found.factscore) == ((), None)
