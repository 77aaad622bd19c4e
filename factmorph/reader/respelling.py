"""Other ways to write a value, put in the one way that the rules read."""

import re
from decimal import Decimal

from factmorph.reader.literals import literal_of, without_schemes
from factmorph.reader.questions import Question
from factmorph.text.amounts import multiplied, read_amount

_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:(?:\.\d{3})*,\d\d?|(?:[ \xa0\u202f']\d{3})+)(?![\d,])")
_NAME_BEFORE = re.compile(r"[A-Z][a-z]+[ -]$")
_FREE = re.compile(
    r"\bfree of charge\b|(?:(?<=costs )|(?<=pay ))nothing\b|\bno (?:charge|cost)\b"
    r"|(?<![\w-])(?<![Ff]eel )(?<!ing is )(?:free\b|^Free\W*$)(?![ -](?!to |for |and |forever)\w)"
)
_SHORT_COUNT = re.compile(r"(?<![\w.,])(\d{1,3}(?:\.\d{1,3})?)([kKM])\b")
_COUNT = re.compile(r"(?:[Uu]p to )?(\d[\d,.]*[kKM]?)")
_DOTTED_HALF_DAY = re.compile(r"(?<=[\d ])([ap])\. ?m\.")
_DOTTED_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(\d{4})\b")
_SHORT_YEAR = re.compile(r"(?<![\d/])(\d\d?/\d\d?/)(\d\d)\b(?!/)")
_FULL_DATE = re.compile(r"\d\d? [A-Z][a-z]+ (\d\d)\d\d")


def respelt_for(answer: str, question: Question, text: str) -> str:
    """What is safe to rewrite depends on the answer: "free" is a number only beside a price."""
    if literal_of(answer, question.text):
        return _DOTTED_HALF_DAY.sub(r"\1m", without_schemes(text))
    if date := _FULL_DATE.fullmatch(answer):
        return _SHORT_YEAR.sub(rf"\g<1>{date[1]}\2", _DOTTED_DATE.sub(r"\1/\2/\3", text))
    amount = read_amount(plain_value(answer, question))
    if amount and amount.has_known_unit:
        is_free = amount.is_price and not amount.number
        return _with_decimal_points(_FREE.sub("0", text) if is_free else text)
    return _with_multiples_written_out(text) if amount and question.wants_count else text


def plain_value(text: str, question: Question) -> str:
    """The number behind a spreadsheet's "Free", "50k" or "Up to 5"."""
    if text.lower() == "free" and question.wants_price:
        return "$0"
    if question.wants_count and (count := _COUNT.fullmatch(text)):
        return _with_multiples_written_out(count[1])
    return text


def _with_decimal_points(text: str) -> str:
    """Write "1.299,50" and "1 299" as English does."""

    def rewritten(found: re.Match[str]) -> str:
        # In "Osprey 400 549 USD", the 400 belongs to the name.
        if " " in found[0] and _NAME_BEFORE.search(text, max(found.start() - 30, 0), found.start()):
            return found[0]
        return re.sub(r"[^\d,]", "", found[0]).replace(",", ".")

    return _GROUPED.sub(rewritten, text)


def _with_multiples_written_out(text: str) -> str:
    """In a count, "50k" is 50000."""
    return _SHORT_COUNT.sub(lambda found: f"{multiplied(Decimal(found[1]), found[2]):f}", text)
