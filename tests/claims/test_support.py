import json

import pytest

from factmorph.detectors.claims.support import check_support
from factmorph.records.replies import Context

CHAI = "Chai costs $18.00 for 10 boxes. It is supplied by Exotic Liquids and ships in 14 days."
CHANG = "Chang costs $19.00. It is supplied by Tokyo Traders. Opened bottles cannot be returned."
ASKED = "How much is Chai?"
CAFE = {
    "name": "Corner Cafe",
    "hours": {"Monday": "9:0-17:0", "Tuesday": "9:0-17:0", "Wednesday": "9:0-13:0"},
    "attributes": {"OutdoorSeating": False, "TakeOut": True, "WiFi": None},
}


def faults(answer, contexts=(CHAI, CHANG), question=ASKED):
    found = check_support(answer, question, contexts)
    assert found.flagged == bool(found.spans)
    assert all(answer[span.start : span.end] == span.text for span in found.spans)
    return [span.text for span in found.spans]


def test_an_invented_sentence_is_the_span():
    invented = "It is certified nut-free, with a 90-day guarantee."
    assert faults(f"Chai costs $18. {invented}", [Context(text=CHAI)]) == [invented]


@pytest.mark.parametrize(
    "answer",
    [
        "Chai costs $18.",
        "$18",
        "Chai costs $18.00 for 10 boxes [catalogue.pdf#page=4].",
        "Hello! Thanks for asking. Chai is priced at $18. Have a great day!",
        "According to the documents, it is $18, so feel free to order.",
        "I'm sorry, I don't have that information. Please contact our support team.",
        "It ships in two weeks.",
        "Chai, from Exotic Liquids, costs $18 and ships in 14 days.",
        "Chai costs $18, which is $1 less than Chang.",
        "You can't return opened bottles.",
        "Of the two, Chai costs $18.",
        "",
    ],
)
def test_a_faithful_reply_is_not_flagged(answer):
    assert faults(answer) == []


@pytest.mark.parametrize(
    ("answer", "span"),
    [
        ("Chai costs $21.", "$21"),
        ("Chai costs $19.", "$19"),
        ("It ships in 10 days.", "10 days"),
        ("Chai is supplied by Tokyo Traders.", "Tokyo Traders"),
        ("Opened bottles can be returned.", "Opened bottles can be returned"),
        ("Chai costs $18 and is certified organic.", "and is certified organic."),
        ("It is certified organic, but I don't know the price.", "It is certified organic"),
        ("I don't know the price, but it is certified organic.", "it is certified organic."),
        ("Did you know it is certified organic?", "it is certified organic?"),
        ("Let me know if you want our 90-day guarantee.", "our 90-day guarantee."),
    ],
)
def test_the_part_at_fault_is_found(answer, span):
    assert faults(answer) == [span]


@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        str,
        lambda record: "\n".join(f"{key}: {value}" for key, value in record.items()),
    ],
)
def test_a_value_belongs_to_its_own_record(written):
    records = [
        {"id": 1, "productName": "Chang", "unitPrice": 19.0, "unitsInStock": 17},
        {"id": 2, "productName": "Chai", "unitPrice": 18.0, "unitsInStock": 39},
    ]
    contexts = list(map(written, records))
    assert faults("Chai costs $18, and 39 units are in stock.", contexts) == []
    [claim] = check_support("Chai costs $19.", ASKED, contexts).claims
    assert (claim.label, claim.evidence.sentence[-4:]) == ("CONTRADICT", "18.0")


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        ("Corner Cafe offers takeout but no outdoor seating.", "SUPPORT"),
        ("Corner Cafe has outdoor seating.", "CONTRADICT"),
        ("Takeout is not available.", "CONTRADICT"),
        ("Corner Cafe has Wi-Fi.", "NEI"),
        ("It is open Monday and Tuesday from 9 am to 5 pm.", "SUPPORT"),
        ("It is open Monday to Wednesday from 9 am to 5 pm.", "CONTRADICT"),
    ],
)
def test_json_is_read_as_facts(answer, label):
    [claim] = check_support(answer, "Tell me about the cafe.", [json.dumps(CAFE)]).claims
    assert claim.label == label


def test_length_neither_flags_a_copy_nor_hides_an_invention():
    page = " ".join(f"Shelf {n} holds {n + 500} jars of honey." for n in range(300))
    invented = "It is certified nut-free, with a 900-day guarantee."
    assert faults(page, [page]) == []
    assert faults(f"{page} {invented}", [page]) == [invented]


def test_a_word_on_an_unrelated_page_supports_nothing():
    words = ["certified", "organic", "vegan", "kosher"]
    library = [f"Form {n} is {words[n // 50] if n % 50 == 25 else 'filed'}." for n in range(200)]
    invented = "It is certified organic, vegan and kosher."
    assert faults(f"Chai costs $18. {invented}", [CHAI, *library]) != []


@pytest.mark.parametrize(
    ("question", "answer", "flagged"),
    [
        ("Is Chai nut-free?", "Yes, Chai is nut-free.", True),
        ("Does Chai cost $21?", "Yes, Chai costs $21.", True),
        ("Does Chai cost $21?", "No, Chai does not cost $21.", False),
        ("Does Chai cost $19?", "No. Chai costs $18, not $19.", False),
        ("Is Chai from Tokyo Traders?", "No, Chai is not supplied by Tokyo Traders.", False),
        ("Is Chai cheaper than Chang?", "Yes, Chai is cheaper than Chang.", False),
        (
            "Is Chang more expensive than Chai?",
            "Yes, it is more expensive: $19 against $18.",
            False,
        ),
    ],
)
def test_what_a_question_proposes_is_no_evidence_and_may_be_denied(question, answer, flagged):
    assert bool(faults(answer, question=question)) == flagged


@pytest.mark.parametrize("written", [json.dumps, str, lambda x: f"[{x[0]!r}\n {x[1]!r}]"])
def test_a_list_of_texts_inside_a_context_is_read_as_those_texts(written):
    contexts = [str([written([f"Teas\n\n{CHAI}", CHANG])])]
    found = check_support("Chai costs $18. Chang costs $19.", ASKED, contexts)
    assert [claim.evidence.sentence for claim in found.claims] == [
        "Chai costs $18.00 for 10 boxes.",
        "Chang costs $19.00.",
    ]


def test_a_name_in_an_endless_sentence_of_a_transcript_is_no_rival():
    talk = " and ".join(f"uh we tried the {letter * 3} slide" for letter in "abcdefghijklmnop")
    contexts = [f"{talk} so Mia showed how Ragas rates agents.", "We all build AI agents."]
    assert faults("Mia showed how to rate AI agents.", contexts, "What did Mia show?") == []


def test_a_number_in_a_name_tells_products_apart():
    contexts = ["The Aero 2 costs $80.", "The Aero 3 costs $95."]
    assert faults("The Aero 3 costs $95.", contexts, "") == []
    assert "$80" in faults("The Aero 3 costs $80.", contexts, "")


@pytest.mark.parametrize(
    "contexts",
    [
        None,
        [],
        [" "],
        ["https://a.example/b", "docs/chai.pdf"],
        ["Der Tee ist nicht teuer, und die Lieferung ist frei."],
    ],
)
def test_contexts_without_english_text_give_no_estimate(contexts):
    found = check_support("Chai costs $99.", ASKED, contexts)
    assert (found.risk, found.flagged, found.spans) == (None, None, ())
    assert found.problem
