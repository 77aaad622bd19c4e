import pytest
from pydantic import ValidationError

from factmorph.records.base import short_hash
from factmorph.records.cases import Case

ASKED = {"question": "What does it cost?", "answer": "$5"}


def after(said, role="user"):
    return Case(**ASKED, history=[{"role": role, "content": said}])


def test_a_case_without_history_or_columns_is_named_and_written_as_ever():
    case = Case(**ASKED, history=[], columns={})
    assert case.qid == short_hash("What does it cost?", (), "$5")
    assert not {"history", "columns"} & set(case.model_dump())


def test_another_history_is_another_case():
    assert len({Case(**ASKED).qid, after("The kettle.").qid, after("The mug.").qid}) == 3
    assert after("The mug.", "Human") == after("The mug.")
    assert Case.model_validate_json(after("The mug.").model_dump_json()) == after("The mug.")


def test_an_unknown_role_is_refused():
    with pytest.raises(ValidationError, match=r"history\.0\.role"):
        after("The mug.", "narrator")


def test_columns_change_no_id_and_are_kept_only_for_placeholders():
    case = Case(**ASKED, columns={"Customer ID": 7, "email": "a@example.org"})
    assert case.qid == Case(**ASKED).qid
    assert case.keeping(["customer_id", "region"]).columns == {"customer_id": 7}
