import pytest

from factmorph.detectors.claims.support import check_support
from factmorph.records.replies import Context

CHAI = "Chai costs $18.00 for 10 boxes. It is supplied by Exotic Liquids and ships in 14 days."
ASKED = "How much is Chai?"


def faults(answer, contexts=(CHAI,), question=ASKED):
    found = check_support(answer, question, contexts)
    assert found.flagged == bool(found.spans)
    assert all(answer[span.start : span.end] == span.text for span in found.spans)
    return [span.text for span in found.spans]


def test_an_invented_sentence_is_the_span():
    invented = "It is certified nut-free and has a 90-day guarantee."
    assert faults(f"Chai costs $18. {invented}", [Context(text=CHAI)]) == [invented]


@pytest.mark.parametrize(
    "answer",
    [
        "Chai costs $18.",
        "$18",
        "Chai costs $18.00 for 10 boxes [catalogue.pdf#page=4].",
        "Hello! Thanks for asking. Chai is priced at $18. Have a great day!",
        "I'm sorry, I don't have that information. Please contact our support team.",
        "It ships in two weeks.",
        "",
    ],
)
def test_a_faithful_reply_is_not_flagged(answer):
    assert faults(answer) == []


@pytest.mark.parametrize("contexts", [None, [], [" "], ["https://a.example/b", "docs/chai.pdf"]])
def test_contexts_without_text_give_no_estimate(contexts):
    found = check_support("Chai costs $99.", ASKED, contexts)
    assert (found.risk, found.flagged, found.spans) == (None, None, ())
