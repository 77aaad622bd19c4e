"""Numbers and dates, in a key or a reply, rewritten as plain English has them."""

import re
from decimal import Decimal

from factmorph.reader.candidates.literals import literal_of, without_schemes
from factmorph.reader.question import Question
from factmorph.text.amounts import multiplied, read_amount

_GROUPED = re.compile(
    r"(?<![\d.,])\d{1,3}(?:(?:\.\d{3}){0,5},\d\d?|(?:[ \xa0\u202f']\d{3}){1,5}(?:,\d\d?)?)(?![\d,])"
)
# Only beside a euro sign, or with a second stop, is 1.299 more than a thousand.
_DOTTED_THOUSANDS = re.compile(
    r"(?<![\d.,])(?:[1-9]\d{0,2}(?:(?:\.\d{3}){2,5}|\.\d{3}(?= ?(?:€|EUR|[Ee]uro)))"
    r"|(?<=€)[1-9]\d{0,2}\.\d{3}(?! ?[a-z]{0,2}illion| ?[kmb]n?\b))(?![.,]?\d)"
)
_NAME_BEFORE = re.compile(r"[A-Z][a-z]+[ -]$")
_LATEX_GAP = re.compile(r"(?<=\d)(?:\{,\}|\\,)(?=\d{3})|\\(?=[%$])")
_LATEX_NUMBER = re.compile(r"\$(-?[\d.,]{1,30}%?)\$")
_POWER_OF_TEN = re.compile(
    r"(?<![\w.-])(\d(?:\.\d{1,9})?)(?:[eE]| ?(?:[x×*]|\\times) ?10\^\{?)([+-]?\d\d?)(?!\w)\}?"
)
_FRACTION = re.compile(r"(?<![\w./,])(?:(\d{1,3}) )?(\d\d?)/(\d\d?)(?![\w/]|[.,]\d)")
_FRACTION_SIGNS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
_FEET_AND_INCHES = re.compile(r"""(?<![\w.])(\d)['’′] ?(\d\d?)(?:["”″]|'')""")
_FREE = re.compile(
    r"\bfree of charge\b|(?:(?<=costs )|(?<=pay ))nothing\b|\bno (?:charge|cost)\b"
    r"|(?<![\w-])(?<![Ff]eel )(?<!ing is )(?:free\b|^Free\W*$)(?![ -](?!to |for |and |forever)\w)"
)
_SHORT_COUNT = re.compile(r"(?<![\w.,])(\d{1,3}(?:\.\d{1,3})?)([kKM])\b")
_COUNT = re.compile(r"(?:[Uu]p to )?(\d[\d,.]*[kKM]?)")
_DOTTED_HALF_DAY = re.compile(r"(?<=[\d ])([ap])\. ?m\.")
_DOTTED_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(\d{4})\b")
_SHORT_YEAR = re.compile(r"(?<![\d/])(\d\d?/\d\d?/)(\d\d)\b(?!/)")
_FULL_DATE = re.compile(r"(?:\d\d? [A-Z][a-z]+ |[A-Z][a-z]+ \d\d?, |\d\d?/\d\d?/)(\d\d)\d\d")
_WEEKDAY = re.compile(r"^(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? (?=.{0,12}\d)")
_NEGATIVE_IN_ACCOUNTS = re.compile(r"[$€£]?\([$€£]?(?P<figure>\d[\d,.]*)%?\)(?:%| [a-z]+)?")
ESTIMATE = re.compile(
    r"^(?:(?i:about|around|roughly|approximately|approx\.|nearly|circa) |~ ?)(?=\W?\d)"
)


def respelt_for(answer: str, question: Question, text: str) -> str:
    """What is safe to rewrite depends on the answer: "free" is a number only beside a price."""
    if literal_of(answer, question.text):
        return _DOTTED_HALF_DAY.sub(r"\1m", without_schemes(text))
    value = plain_value(answer, question)
    if date := _FULL_DATE.fullmatch(value):
        return _SHORT_YEAR.sub(rf"\g<1>{date[1]}\2", _DOTTED_DATE.sub(r"\1/\2/\3", text))
    amount = read_amount(value)
    if not amount:
        return _in_inches(text)
    text = _LATEX_NUMBER.sub(r"\1", _LATEX_GAP.sub("", text))
    text = _POWER_OF_TEN.sub(lambda found: f"{Decimal(found[1]).scaleb(int(found[2])):f}", text)
    if amount.number % 1:
        text = _with_decimals_for_fractions(text)
    if amount.is_price and not amount.number:
        text = _FREE.sub("0", text)
    if amount.has_known_unit or amount.number % 1 or amount.number > 2200:
        text = _with_decimal_points(_in_inches(text))
    is_count = (question.wants_count or amount.number > 9999) and not amount.has_known_unit
    return _with_multiples_written_out(text) if is_count else text


def with_minus_signs(answer: str, text: str) -> tuple[str, str] | None:
    """A key that writes -$15 as accounts do, $(15) or ($15), and its reply. None for any other."""
    if not (found := _NEGATIVE_IN_ACCOUNTS.fullmatch(answer)):
        return None
    bracketed = rf"([$€£]?)\(([$€£]?{re.escape(found['figure'])}%?)\)"
    return "-" + re.sub("[()]", "", answer), re.sub(bracketed, r"-\1\2", text)


def plain_value(text: str, question: Question) -> str:
    """The value behind a spreadsheet's "Free", "50k", "Up to 5", "1.299,50 €" or "31.01.2024"."""
    if text.lower() == "free" and question.wants_price:
        return "$0"
    if question.wants_count and (count := _COUNT.fullmatch(text)):
        text = _with_multiples_written_out(count[1])
    if not any(map(str.isdecimal, text)) or literal_of(text, question.text):
        return text
    text = _DOTTED_DATE.sub(r"\1/\2/\3", _WEEKDAY.sub("", ESTIMATE.sub("", text)))
    value = _with_decimal_points(_in_inches(text.removesuffix(".")))
    return value if read_amount(value) else text


def _with_decimal_points(text: str) -> str:
    """Write "1.299,50" and "1 299" as English does."""

    def rewritten(found: re.Match[str]) -> str:
        # In "Osprey 400 549 USD", the 400 belongs to the name.
        if " " in found[0] and _NAME_BEFORE.search(text, max(found.start() - 30, 0), found.start()):
            return found[0]
        return re.sub(r"[^\d,]", "", found[0]).replace(",", ".")

    return _DOTTED_THOUSANDS.sub(lambda x: x[0].replace(".", ""), _GROUPED.sub(rewritten, text))


def _with_decimals_for_fractions(text: str) -> str:
    def rewritten(found: re.Match[str]) -> str:
        whole, part, parts = (Decimal(number or 0) for number in found.groups())
        return f"{round(whole + part / parts, 6).normalize():f}" if part < parts else found[0]

    return _FRACTION.sub(rewritten, text.translate(_FRACTION_SIGNS))


def _in_inches(text: str) -> str:
    return _FEET_AND_INCHES.sub(lambda found: f"{12 * int(found[1]) + int(found[2])} inches", text)


def _with_multiples_written_out(text: str) -> str:
    """In a count, "50k" is 50000."""
    return _SHORT_COUNT.sub(lambda found: f"{multiplied(Decimal(found[1]), found[2]):f}", text)
