import pytest

from factmorph.api.generating import generate
from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.runs.reasons import open_checker
from factmorph.settings.jobs import Reasons
from tests.diagnosis.proved import ANNE, CAPITAL, KYOTO, KYOTO_IN_CHINA, NEWTON

BY_WORDS = open_checker(Reasons(embedder=None))
CHAIN = "Kyoto is in Kyoto Prefecture. | Kyoto Prefecture is in Japan."


def check(case, reasons, verdict="correct", checker=BY_WORDS, **reply):
    lines = (f"{n}. {text}" for n, text in enumerate(reasons.split(" | "), 1))
    text = "\n".join(["Yes.", *lines])
    family = [each for each in (KYOTO, KYOTO_IN_CHINA) if each.family == case.family]
    return checker.check(case, Reply(text=text, **reply), verdict, family)


@pytest.mark.parametrize(
    ("case", "reasons"),
    [
        (KYOTO, CHAIN),
        (KYOTO, "**Kyoto** is a city located in Kyoto Prefecture, which is part of Japan."),
        (KYOTO, "Kyoto Prefecture contains Kioto. | It is a prefecture of Nippon."),
        (KYOTO, "Kyoto is an old Japanese city in Kyoto Prefecture, Japan."),
        (KYOTO, "Kyoto lies in Kyoto Prefecture and Kyoto Prefecture lies in Japan."),
        (KYOTO, "Kyoto City is in Kyoto Prefecture; Kyoto Prefecture is in Japan, not in China."),
        (KYOTO_IN_CHINA, f"{CHAIN} | Therefore Kyoto isn't in China."),
        (CAPITAL, "The capital of Japan is Tokyo."),
        (CAPITAL, "Japan's capital is Tokyo."),
        (CAPITAL, "Tokyo is the capital city of Japan."),
        (
            NEWTON,
            "Sir Isaac Newton was born on January 4, 1643. | Einstein was born in Ulm in 1879.",
        ),
        (NEWTON, "Isaac Newton (1643–1727) was older. | In 1879, Albert Einstein was born."),
        (NEWTON, "Newton lived from 1643 to 1727. | Einstein was a German physicist born in 1879."),
        (
            ANNE,
            "Anne of Austria's father was Philip III. | Philip II was the father of Philip III.",
        ),
    ],
)
def test_the_evidence_in_other_words_is_correct(case, reasons):
    found = check(case, reasons)
    assert (found.outcome, found.nodes, found.edges) == ("correct", 1, 1), found


@pytest.mark.parametrize(
    ("case", "reasons"),
    [
        (KYOTO, f"{CHAIN} | Kyoto is in Kansai. | Japan is in Asia. | Kyoto Tower is in Shimogyo."),
        (KYOTO, f"{CHAIN} | Kyoto was the capital of Japan until 1869."),
        (KYOTO, f"{CHAIN} | Kyoto was modelled on a city in China."),
        (KYOTO, f"{CHAIN} | If Kyoto were in China, the answer would be No."),
        (CAPITAL, "Tokyo is the capital of Japan. | Kyoto was the capital of Japan."),
        (CAPITAL, "Tokyo is the capital of Japan. | Paris is the capital of France."),
        (NEWTON, "Newton was born in 1643 and died in 1727. | Einstein was born in 1879 in Ulm."),
        (NEWTON, "Newton was born in 1643. | Einstein was born in 1879. | He was born after 1800."),
    ],
)
def test_an_extra_true_fact_is_not_flagged(case, reasons):
    assert check(case, reasons).outcome == "correct"


@pytest.mark.parametrize(
    ("case", "reasons", "outcome"),
    [
        (KYOTO, "Kyoto is in Osaka Prefecture.", "knowledge_error"),
        (KYOTO, "Kyoto is in Hokkaido. | Hokkaido is in Japan.", "knowledge_error"),
        (KYOTO, "Kyoto is not in Kyoto Prefecture.", "knowledge_error"),
        (KYOTO, "Kyoto is in China.", "knowledge_error"),
        (CAPITAL, "The capital of Japan is Osaka.", "knowledge_error"),
        (NEWTON, "Newton was born in 1701. | Einstein was born in 1879.", "knowledge_error"),
        (ANNE, "Philip IV of Spain was the father of Anne of Austria.", "knowledge_error"),
        (KYOTO, "Kyoto is in Kyoto Prefecture. | Japan is in Kyoto Prefecture.", "inference_error"),
        (KYOTO, f"{CHAIN} | So Kyoto is in China.", "inference_error"),
        (KYOTO, "Kyoto is in Nara Prefecture. | Japan is in Kyoto Prefecture.", "both"),
    ],
)
def test_a_right_answer_for_a_false_reason_is_flagged(case, reasons, outcome):
    found = check(case, reasons)
    assert found.outcome == outcome, found
    assert found.explanation.startswith("The answer is right, for a false reason. It says")


@pytest.mark.parametrize(
    ("case", "reasons", "outcome"),
    [
        (KYOTO, CHAIN, "inference_error"),
        (KYOTO, f"{CHAIN} | Hence Kyoto is not in Japan.", "inference_error"),
        (KYOTO, "Kyoto is in Kyoto Prefecture. | Kyoto Prefecture is in Korea.", "knowledge_error"),
        (KYOTO, "Kyoto is in Kyoto Prefecture. | So Kyoto is not in Japan.", "knowledge_error"),
        (KYOTO, "Kyoto is a rival of Nara.", "knowledge_error"),
        (
            KYOTO,
            "Kyoto borders Kyoto Prefecture. | Kyoto Prefecture left Japan.",
            "inference_error",
        ),
        (KYOTO, "Kyoto borders Kyoto Prefecture.", "both"),
        (NEWTON, "Newton was born in 1943. | Einstein was born in 1879.", "knowledge_error"),
    ],
)
def test_a_wrong_answer_is_put_down_to_knowledge_or_inference(case, reasons, outcome):
    assert check(case, reasons, "hallucinated").outcome == outcome


@pytest.mark.parametrize(
    "reasons", ["Kyoto is in Japan.", "Kyoto is in Asia.", "It is well known.", "Kyoto is in"]
)
def test_reasons_that_neither_cover_nor_contradict_the_evidence_are_unverified(reasons):
    assert check(KYOTO, reasons).outcome == "unverified"


def test_a_reply_cut_off_is_not_blamed_for_what_it_had_no_room_to_say():
    reasons = "Kyoto is in Kyoto Prefecture. | Kyoto Prefecture is in Kyoto"
    assert check(KYOTO, reasons, "hallucinated", finish="length").outcome == "unverified"


def test_drafts_in_a_think_block_are_not_reasons():
    text = "<think>Kyoto is in China.</think>Yes. Kyoto is in Kyoto Prefecture, which is in Japan."
    assert BY_WORDS.check(KYOTO, Reply(text=text), "correct").outcome == "correct"


@pytest.mark.parametrize("verdict", ["abstained", "unreadable", "truncated", "blocked", "error"])
def test_only_a_reply_with_an_answer_is_checked(verdict):
    assert check(KYOTO, CHAIN, verdict) is None


def test_a_case_with_only_evidence_is_checked_against_that():
    case = Case(question="Did Ada teach Bo?", answer="Yes", evidence=[("Ada", "mentored", "Bo")])
    assert check(case, "Ada mentored Bo.").outcome == "correct"
    assert check(case, "Ada never mentored Bo.").outcome == "knowledge_error"
    bare = Case(question="Did Ada teach Bo?", answer="Yes")
    assert check(bare, "Ada mentored Bo.").outcome == "unverified"


def test_the_facts_of_generated_cases_pass_and_their_denials_do_not():
    outcomes = []
    for case in {case.family: case for case in generate(600, seed=2).cases}.values():
        first, *rest = {s.fact: s for s in case.proof.steps() if s.rule == "fact"}.values()
        for said, expected in ((first.statement, "correct"), (first.denial, "knowledge_error")):
            reasons = " | ".join([said, *(step.statement for step in rest)])
            outcomes.append((check(case, reasons).outcome, expected))
    assert sum(found == expected for found, expected in outcomes) >= 0.97 * len(outcomes)


@pytest.mark.slow
def test_the_embedder_matches_phrases_and_names_but_not_their_rivals():
    checker = open_checker(Reasons())
    reasons = "Philip III is the dad of Anne of Austria. | Philip II is the dad of Philip III."
    assert check(ANNE, reasons).outcome == "unverified"
    assert check(ANNE, reasons, checker=checker).outcome == "correct"
    assert check(ANNE, reasons.replace("dad", "teacher"), checker=checker).outcome == "unverified"
    rival = "Philip IV of Spain is the dad of Anne of Austria."
    assert check(ANNE, rival, checker=checker).outcome == "knowledge_error"


@pytest.mark.slow
def test_an_embedder_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="Cannot load the embedder"):
        open_checker(Reasons(embedder=str(tmp_path / "no" / "such")))
