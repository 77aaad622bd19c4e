"""An Excel cell's value as its owner means it. The format gives a unit, and never costs a digit."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from factmorph.tables.sheets import InFull, Stored
from factmorph.text.amounts import read_amount
from factmorph.text.dates import stored_date

_NOT_CODES = re.compile(r'\[[^\]]*\]|"[^"]*"|\\.')
_LAYOUT_CODES = re.compile(r"[_*].|\[(?!\$)[^\]]*\]")
_PARTS = re.compile(r'((?:\[[^\]]*\]|"[^"]*"|[^#0\["])*)([#0][#0,.]*)(.*)')
_MULTIPLE = re.compile(r"(?i:k|mm?|mn|bn?|thousands?|millions?|billions?)\b ?")


class _Format(NamedTuple):
    codes: str
    before: str = ""
    after: str = ""
    places: int | None = None
    is_scaled: bool = False


def as_meant(value: Any, number_format: str) -> Any:
    """Excel stores "May 1990" as 1 May 1990, and 5% as 0.05. The format tells what was meant."""
    if value is None or isinstance(value, str | bool):
        return value
    shown = _read_format(number_format)
    if isinstance(value, datetime) and "h" in shown.codes and not {"y", "d"} & {*shown.codes}:
        value = value.time()
    if isinstance(value, date):
        month, day = value.month * ("m" in shown.codes), value.day * ("d" in shown.codes)
        return stored_date(value.year, month, day)
    if isinstance(value, time):
        return value if value.second else f"{value:%H:%M}"
    if isinstance(value, timedelta):
        return _duration(round(value.total_seconds()))
    if isinstance(value, int) and re.fullmatch("00+", shown.codes):
        return str(value).zfill(len(shown.codes))  # A postcode keeps its zeros.
    text = _number(value, shown)
    return InFull(text) if shown.is_scaled else Stored(text)


@lru_cache(maxsize=256)
def _read_format(number_format: str) -> _Format:
    codes = _NOT_CODES.sub("", number_format).lower()
    parts = _PARTS.fullmatch(_LAYOUT_CODES.sub("", number_format.partition(";")[0]))
    if not parts:
        return _Format(codes)
    before, after = (re.sub(r'\[\$|-\w*\]|["\\\]]', "", x).strip() for x in parts.group(1, 3))
    # Each comma after the digits divides what is shown by 1,000, and a K or an M says so.
    if is_scaled := parts[2].endswith(","):
        after = _MULTIPLE.sub("", after, count=1)
    return _Format(codes, before, after, len(parts[2].rstrip(",").partition(".")[2]), is_scaled)


def _number(number: float, shown: _Format) -> str:
    if "%" in shown.codes:
        return f"{_digits(number * 100, shown.places)}%"
    digits = _digits(number, shown.places)
    if shown.before or shown.after:
        whole, _, fraction = digits.lstrip("-").partition(".")
        places = 0 if shown.is_scaled else shown.places or 0
        fraction = fraction.ljust(max(places, 2 if fraction and shown.before else 0), "0")
        before = "-" * (number < 0) + shown.before + " " * shown.before.isalpha()
        for gap in ("", " ") if shown.before or shown.after == "%" else (" ",):
            text = f"{before}{whole}{'.' * bool(fraction)}{fraction}{gap}{shown.after}".strip()
            if read_amount(text):
                return text
        if _MULTIPLE.fullmatch(shown.after):
            return digits + shown.after
    return digits


def _digits(number: float, places: int | None) -> str:
    """The endless fraction of a formula is rounded as shown, but keeps three digits or more."""
    exact = Decimal(f"{number:.15g}")
    if places is None or exact == int(exact) or len(exact.as_tuple().digits) <= 12:
        return f"{exact:f}"
    return f"{exact:.{max(places, 2 - exact.adjusted())}f}"


def _duration(seconds: int) -> str:
    if seconds % 900 == 0:
        return Stored(f"{seconds / 3600:.15g} h")
    return f"{seconds} s" if seconds % 60 else f"{seconds // 60} min"
