"""What the heading of a spreadsheet's column says: a name, and perhaps a unit."""

import re
from typing import NamedTuple

from factmorph.text.amounts import PER, read_amount
from factmorph.text.units import CURRENCY, UNIT

_WITH_UNIT = re.compile(
    rf"(?P<name>.*?\w)(?:,? ?[(\[](?:in )?|,? in |, | )(?P<unit>{UNIT})(?P<rate>(?:{PER})*)[)\]]?"
)
_NAMES_NO_KIND = re.compile(r"#\d*|(?:full )?name|title|label|id|sku|code|key|no\.?|nr\.?|number")


class Heading(NamedTuple):
    name: str
    unit: str = ""
    rate: str = ""

    def applied_to(self, number: str) -> str:
        """A plain number with the unit of its column."""
        if not self.unit:
            return number
        if re.fullmatch(CURRENCY, self.unit) and not self.unit.isalpha():
            return f"{self.unit}{number}{self.rate}"
        return f"{number}{'' if self.unit == '%' else ' '}{self.unit}{self.rate}"


def in_words(heading: str) -> str:
    """ "Battery_Life" is "battery life" inside a sentence, but "RAM" and "WiFi" stay."""
    spaced = re.sub(r"^[a-z]{2,}(?:[A-Z][a-z]+)+$", _camel_case_apart, heading).replace("_", " ")
    words = spaced.strip(" :?*").split()
    is_shouted = spaced.isupper() and max(map(len, words), default=0) > 4
    return " ".join(
        word.lower() if is_shouted or (word.istitle() and "-" not in word[:3]) else word
        for word in words
    )


def read_heading(heading: str) -> Heading:
    """The kg of "Weight (kg)", "Weight in kg" or "weight_kg"."""
    found = _WITH_UNIT.fullmatch(heading.replace("_", " "))
    if not found:
        return Heading(in_words(heading))
    name, unit = found.group("name", "unit")
    is_set_apart = found[0][len(name) :][:2].strip()[:1] in "([,"
    # "Plan B" and "Made in" end in no unit, nor does "Launch year".
    if not is_set_apart and (re.fullmatch(r"[A-Za-z]|in|year|month|week|day|hour", unit)):
        return Heading(in_words(heading))
    amount = read_amount(f"1 {unit}")
    if amount and amount.is_price and len(unit) == 3:
        unit = unit.upper()
    return Heading(in_words(name), unit, found["rate"])


def kind_of_rows(heading: str) -> str:
    """The rows under "Product name" are products."""
    words = in_words(heading)
    if _NAMES_NO_KIND.fullmatch(words.lower()):
        return "item"
    return re.sub(r" (?:name|title|id|ID|code|number)$", "", words)


def _camel_case_apart(found: re.Match[str]) -> str:
    return re.sub(r"(?=[A-Z])", " ", found[0])
