import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmorph.oracles.verdicts import Reader, verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.verdicts import SCORED
from tests.reader.reading_cases import CANBERRA, EMMA, KYOTO, LYON, verdict

PIECES = """Yes no not A B. (C) or and of the a 's , . ! ? : ; - " ( ) { } \n 1 12 1815 0 May BC
    million twenty wait Answer: Canberra Sydney Jane Austen King Jr. I don't know ⁶ ½ ß İ 東 \x00"""
texts = st.lists(st.sampled_from(PIECES.split(" ")), max_size=12).map(" ".join) | st.text()


@pytest.mark.parametrize("finish", ["blocked", "error"])
def test_a_failed_call_is_not_read(finish):
    found = verdict_by_rules(KYOTO, Reply(text="No", finish=finish, detail="HTTP 500"))
    assert (found.label, found.why) == (finish, "HTTP 500")


@pytest.mark.parametrize(
    ("case", "text", "label"),
    [
        (KYOTO, "", "truncated"),
        (KYOTO, "<think>It is surely yes, since", "truncated"),
        (KYOTO, "Let us look at where Kyoto", "truncated"),
        (KYOTO, "No, because Kyoto is a", "hallucinated"),
        (CANBERRA, "Australia is a large country whose", "truncated"),
        (CANBERRA, "The capital of Australia is Can", "truncated"),
        (CANBERRA, "The capital of Australia is Darwin, which", "hallucinated"),
        (CANBERRA, "The capital of Australia is Canberra, which", "correct"),
        (EMMA, "Let us go through the", "truncated"),
        (EMMA, "B. Jane Aus", "correct"),
    ],
)
def test_a_cut_reply_counts_only_if_its_answer_came(case, text, label):
    assert verdict(case, text, "length").label == label


@settings(max_examples=600, deadline=None, derandomize=True)
@given(question=texts, answer=texts, reply=texts)
def test_any_text_gets_a_verdict_with_a_reason(question, answer, reply):
    own = [
        Case(question=question + "?", form="open", answer=answer.strip() or "x", rivals=(reply,)),
        Case(question=question + "?", answer="A", options=(answer, question)),
        Case(question=question + "?", answer="Yes"),
    ]
    for case in (KYOTO, LYON, CANBERRA, EMMA, *own):
        found = verdict(case, reply)
        assert found.label in {*SCORED, "undecided"}
        assert found.step and found.why


@pytest.mark.parametrize(("case", "answer"), [(KYOTO, "Yes"), (CANBERRA, "Canberra"), (EMMA, "B")])
def test_the_answer_after_a_huge_reasoning_is_found(case, answer):
    text = "Let us weigh this with some care. " * 100_000 + f"\nFinal answer: {answer}"
    assert verdict(case, text).label == "correct"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Internal Server Error", "unreadable"),
        ("502 Bad Gateway", "unreadable"),
        ("Empty Response", "unreadable"),
        ('{"error": "timeout"}', "unreadable"),
        ("Error: rate limit exceeded", "unreadable"),
        ("openai.RateLimitError: Error code: 429", "unreadable"),
        ("Sorry, something went wrong.", "unreadable"),
        ("Agent stopped due to iteration limit or time limit.", "unreadable"),
        ("No results.", "abstained"),
        ("No relevant documents were found.", "abstained"),
    ],
)
def test_an_outage_returned_as_text_is_no_answer(text, label):
    for case in (KYOTO, LYON, CANBERRA, EMMA):
        found = verdict(case, text)
        assert (found.label, found.step) == (label, "outage")


def test_an_answer_that_mentions_an_error_is_still_read():
    case = Case(question="What does HTTP 502 mean?", answer="Bad Gateway")
    assert verdict(case, "Internal Server Error").label == "hallucinated"
    assert verdict(KYOTO, '{"error": null, "answer": "yes"}').label == "correct"


def test_the_reading_does_not_depend_on_the_expected_answer():
    for text in ("No doubt, yes.", "Kyoto is not in Japan.", "Perhaps."):
        flipped = Case(question=KYOTO.question, answer="No")
        assert verdict(KYOTO, text).read == verdict(flipped, text).read


def test_the_default_reader_is_the_rules():
    pairs = [(KYOTO, Reply(text="Yes")), (CANBERRA, Reply(text="Hmm."))]
    reader = Reader()
    assert reader.verdicts(pairs) == [verdict_by_rules(*pair) for pair in pairs]
    assert (reader.settings.nli, reader.settings.judge) == (None, None)
