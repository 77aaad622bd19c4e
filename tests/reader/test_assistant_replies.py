import pytest

from tests.reader.reading_cases import verdict
from tests.reader.stored_replies import ASSISTANT_CASES, assistant_case


@pytest.mark.parametrize("fields", ASSISTANT_CASES, ids=lambda fields: fields["question"])
def test_a_chatty_reply_gets_its_label(fields):
    case = assistant_case(fields)
    labels = {text: label for label, texts in fields["replies"].items() for text in texts}
    assert {text: verdict(case, text).label for text in labels} == labels
