from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmorph.text.dates import read_date, year_of


@pytest.mark.parametrize(
    ("stored", "spellings"),
    [
        ("1630", ["1630", " 1630.0", "AD 1630", "1630 CE"]),
        ("1630-09", ["1630-09", "1630/9", "09/1630", "Sep 1630", "September, 1630", "1630-09-00"]),
        ("1630-09-17", ["1630-9-17", "1630.09.17", "16300917", "17/09/1630", "9/17/1630"]),
        ("1630-09-17", ["17 September 1630", "17th of Sept. 1630", "Tuesday, Sep 17, 1630"]),
        ("1630-09-17", ["17-Sep-1630", "1630-09-17 00:00:00", "+1630-09-17T00:00:00Z"]),
        ("2020-04-04", ["04/04/2020"]),
        ("-0044-03-15", ["-0044-03-15", "15 March 44 BC", "March 15, 44 B.C.E."]),
        (None, ["c. 1630", "1630?", "1630s", "17th century", "before 1630", "1630/1631"]),
    ],
)
def test_spellings(stored, spellings):
    assert {typed: read_date(typed) for typed in spellings} == dict.fromkeys(spellings, stored)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2020", "day or the month first"),
        ("17/09/85", "century"),
        ("Sep-85", "century"),
        ("2021-02-29", "not in the calendar"),
        ("0000", "not in the calendar"),
        ("7 Mai 1630", "no English month"),
        ("43924", "no date"),
    ],
)
def test_refusals(typed, cause):
    with pytest.raises(ValueError, match=cause):
        read_date(typed)


@given(st.dates(min_value=date(1000, 1, 1)))
def test_a_stated_order_settles_every_date(day):
    assert read_date(f"{day:%d/%m/%Y}", "dmy") == day.isoformat()
    assert read_date(f"{day:%m/%d/%Y}", "mdy") == day.isoformat()
    assert year_of(day.isoformat()) == day.year
