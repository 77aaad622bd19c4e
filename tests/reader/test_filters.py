import re
from pathlib import Path

import pytest

from factmorph import reader
from factmorph.reader.candidates.filters import FILTERS
from factmorph.reader.vocabulary import WORDS
from factmorph.records.cases import Case
from tests.reader.reading_cases import CANBERRA, outcome

PRICE = Case(question="What is the price of Kestrel Pro?", answer="$1,299")
BORN = Case(question="In which year was Ada Marsh born?", answer="1815")
RATIO = Case(question="What is the current ratio?", answer="1.73")
TEAM = Case(question="In which department does Ada Marsh work?", answer="Sales")
GRAZ = Case(
    question="What is the capital of the country of Graz?",
    answer="Vienna",
    names={"Q40": ("Austria",)},
)

# A reply that each filter keeps from being read as the answer that follows it.
EXAMPLES = {
    "another_dimension": (PRICE, "The Kestrel Pro weighs about 2 kg.", "undecided"),
    "incidental_number": (PRICE, "The Kestrel Pro comes with 3 modes.", "3"),
    "date_or_count": (BORN, "Ada Marsh was born into a family of 12.", "12"),
    "no_name": (CANBERRA, "Note that this is a hard one.", "Note"),
    "part_of_a_date": (CANBERRA, "The capital was chosen in March 1913.", "March"),
    "echo": (CANBERRA, "Australia does have a capital.", "Australia"),
    "another_sort": (RATIO, "Current assets are $900.", "$900"),
    "label": (RATIO, "The current ratio is given in table 4.", "4"),
    "operand": (RATIO, "To get the current ratio in percent, multiply by 100.", "100"),
    "denied": (CANBERRA, "It is not Sydney.", "Sydney"),
    "aside": (CANBERRA, "It lies near Sydney.", "Sydney"),
    "referral": (TEAM, "I don't know. Please contact Sales.", "Sales"),
    "passing_remark": (CANBERRA, "I don't know. You could look in Wikipedia.", "undecided"),
    "value_of_another": (PRICE, "I don't know. The Kestrel Mini has a price of $799.", "$799"),
    "another_event": (BORN, "She wrote her first book in 1843.", "1843"),
    "step_on_the_way": (GRAZ, "Graz is in Austria.", "Austria"),
}


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_can_be_switched_off_by_name(name, monkeypatch):
    case, text, dropped = EXAMPLES[name]
    assert outcome(case, text) != dropped
    others = {key: row for key, row in FILTERS.items() if key != name}
    monkeypatch.setattr("factmorph.reader.candidates.filters.FILTERS", others)
    assert outcome(case, text) == dropped


def test_every_word_list_is_used():
    source = "".join(p.read_text("utf-8") for p in Path(reader.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'WORDS\["(\w+)"\]', source)) == set(WORDS)
