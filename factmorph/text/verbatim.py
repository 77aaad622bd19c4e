"""Whether a value stands in a text word for word."""

import re

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_NO_PART_OF_A_WORD = re.compile(r"(?<!\w)(?<!\w[@./'])")
_NO_PART_OF_A_NUMBER = re.compile(r"(?<![\w.])(?<!\w[-–/])(?<!\d[,:])(?<!\d to )(?<!\d or )")
_GOES_ON = re.compile(
    r"\w|[-–@./,:]\d|[@.]\w|(?<=\d)(?:%| (?:to|or) \d| (?:million|billion|thousand))"
)


def stands_in(value: str, text: str) -> bool:
    """Whole, whatever its case and spacing: "5 days" is not in "2.5 days" or "3-5 days"."""
    value, text = _plain(value), _plain(text)
    opening = _NO_PART_OF_A_NUMBER if value[:1].isdigit() else _NO_PART_OF_A_WORD
    at = text.find(value) if value else -1
    while at >= 0:
        starts = not value[0].isalnum() or opening.match(text, at)
        if starts and not (value[-1].isalnum() and _GOES_ON.match(text, at + len(value))):
            return True
        at = text.find(value, at + 1)
    return False


def _plain(text: str) -> str:
    return " ".join(text.translate(_STRAIGHT).casefold().split())
