"""What the numbers and dates of one column show of how the others are written."""

import re
from collections.abc import Iterable

from factmorph.text.amounts import read_amount
from factmorph.text.dates import DateOrder

EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""A number such as 1.299, whose mark may part thousands or decimals."""
OF_COMMA_COUNTRIES = re.compile(r"€|zł|R\$|(?<![a-z])(?:euros?|eur|kr|sek|nok|dkk|pln|brl)\b", re.I)

NUMBER = re.compile(r"\d(?:[\d.,]|(?<=\d)[ \u202f'’](?=\d{3}\b))*(?<![.,])")
_GROUPS = r"\d{1,3}(?:[%s \u202f'’]\d{3})+"
DECIMAL_COMMA = re.compile(
    rf"\d*,(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}),\d+|{_GROUPS % '.'},\d+"
    rf"|[1-9]\d{{0,2}}(?:\.\d{{3}}){{2,}}"
)
_DECIMAL_POINT = re.compile(
    rf"\d*\.(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}})\.\d+|{_GROUPS % ','}\.\d+|\d{{1,3}}(?:,\d{{3}}){{2,}}"
)


def number_in(text: str) -> str:
    """The digits of a text that is an amount, whichever its decimal mark."""
    numbers = NUMBER.findall(text)
    return numbers[0] if len(numbers) == 1 and read_amount(text.replace(numbers[0], "1")) else ""


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """Those that some amount among the texts has beyond doubt."""
    numbers = [number for text in texts if (number := number_in(text))]
    patterns = {",": DECIMAL_COMMA, ".": _DECIMAL_POINT}
    return {mark for mark, pattern in patterns.items() if any(map(pattern.fullmatch, numbers))}


def either_way(number: str) -> str:
    """What a number with either mark may mean, as the end of a complaint."""
    whole, fraction = re.sub("[.,]", "", number), number.replace(",", ".")
    fraction = fraction.rstrip("0").rstrip(".") if number.endswith("0") else f"{fraction}0"
    return f"could be {whole} or {fraction}. Write it in one of those ways"


def order_shown(texts: Iterable[str]) -> DateOrder | None:
    """One 17/09/2020 settles the 03/04/2020 below it."""
    pairs = filter(None, (re.match(r"(\d\d?)[-/.] ?(\d\d?)[-/.]", text) for text in texts))
    shown = {int(pair[1]) > 12 for pair in pairs if max(map(int, pair.groups())) > 12}
    return None if len(shown) != 1 else "dmy" if shown.pop() else "mdy"
