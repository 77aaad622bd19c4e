"""What the heading of a spreadsheet's column says: a name, and perhaps a unit."""

import re
from typing import NamedTuple

from factmorph.facts.sources.sheets.column_units import split_measure

_NAMES_NO_KIND = re.compile(r"#\d*|(?:full )?name|title|label|id|sku|code|key|no\.?|nr\.?|number")


class Heading(NamedTuple):
    name: str
    unit: str = ""
    rate: str = ""
    scale: str = ""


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
    name, measure = split_measure(heading)
    return Heading(in_words(name), measure.unit, measure.rate, measure.scale)


def kind_of_rows(heading: str) -> str:
    """The rows under "Product name" are products."""
    words = in_words(heading)
    if _NAMES_NO_KIND.fullmatch(words.lower()):
        return "item"
    return re.sub(r" (?:name|title|id|ID|code|number)$", "", words)


def _camel_case_apart(found: re.Match[str]) -> str:
    return re.sub(r"(?=[A-Z])", " ", found[0])
