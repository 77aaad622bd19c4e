import tomllib
from pathlib import Path

import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import verdict

CASES = tomllib.loads(Path(__file__).with_name("assistant_replies.toml").read_text("utf-8"))[
    "cases"
]


@pytest.mark.parametrize("fields", CASES, ids=lambda fields: fields["question"])
def test_a_chatty_reply_gets_its_label(fields):
    case = Case.model_validate({key: value for key, value in fields.items() if key != "replies"})
    labels = {text: label for label, texts in fields["replies"].items() for text in texts}
    assert {text: verdict(case, text).label for text in labels} == labels
