"""Dates as a fact base stores them (ISO, as precise as known, -0044 for 44 BCE) and as typed."""

import re
from typing import Literal

DateOrder = Literal["dmy", "mdy"]

_STORED_DATE = re.compile(r"(-?\d{1,4})(-\d\d){0,2}")

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name, name[:3])
} | {"sept": 9}
"""By each month's name and its abbreviations."""
SHORT_MONTH = "|".join(name.title() for name in MONTH_NUMBERS if name not in MONTHS)
"""A pattern for "Jan" and the like, without the stop."""
ERAS = ("bce", "ce", "ad")
_DAYS_IN_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

_VAGUE = re.compile(
    r"""^(c|ca|circa|about|around|approx|approximately|before|after|between|by|early|mid|late
          |fl|probably)(\b|(?=\d))
        |^[~<>] | [?~]$ | ^unknown$ | 0'?s\b | centur | millenni | \bor\b | \d[x]+$
        |^\d{3,4}\ ?[/–-]\ ?\d{3,4}$""",
    re.VERBOSE,
)
_ERA = re.compile(r"(?<![a-z])(?:(b\.?c(?:\.?e)?)|a\.?d|c\.?e)\.?(?![a-z])")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_TIME_OF_DAY = re.compile(r"[t ]\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d(:?\d\d)?)?$")
_DAY = r"(?P<day>\d\d?)(st|nd|rd|th)?"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})"
_YEAR = r"(?P<year>\d{1,4})"
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        r"(?P<year>[+-]?\d{1,4})(\.0)?",
        r"(?P<year>[+-]\d{1,4}|\d{3,4})(?P<gap>[-/])(?P<month>\d\d?)((?P=gap)(?P<day>\d\d?))?",
        r"(?P<year>\d{4})\. ?(?P<month>\d\d?)\. ?(?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<month>\d\d?)[-/.](?P<year>\d{4})",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_YEAR}",
        rf"({_DAY}[-/. ]*(of )?)?{_MONTH_NAME}[-/., ]*{_YEAR}",
        rf"{_MONTH_NAME}[-/. ]+{_DAY}[-/, ]+{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH_NAME}([-/ ]{_DAY})?",
    )
]


def year_of(date: str) -> int | None:
    """The year of a stored date, or None if the text is no date."""
    match = _STORED_DATE.fullmatch(date)
    return int(match[1]) if match else None


def month_and_day_of(date: str) -> tuple[int, int]:
    """Of a stored date. One that is not known is 0."""
    month, day, *_ = (*map(int, date.lstrip("-").split("-")[1:]), 0, 0)
    return month, day


def year_in_words(year: int) -> str:
    return f"{-year} BCE" if year < 0 else str(year)


def date_in_words(date: str) -> str:
    """A stored date as "4 March 2024". Other text stays as it is."""
    year = year_of(date)
    if year is None:
        return date
    month, day = month_and_day_of(date)
    if month > 12:
        return date
    parts = (str(day or ""), MONTHS[month - 1].title() if month else "", year_in_words(year))
    return " ".join(filter(None, parts))


def stored_date(year: int, month: int = 0, day: int = 0) -> str:
    """The stored form of a date. A month or day of 0 is not known."""
    text = f"{year:05d}" if year < 0 else f"{year:04d}"
    if month and day:
        return f"{text}-{month:02d}-{day:02d}"
    return f"{text}-{month:02d}" if month else text


def read_date(typed: str, order: DateOrder | None = None) -> str | None:
    """The stored form of a date as someone typed it, or None if its year is not known for sure.

    `order` settles dates such as 03/04/2020. A `ValueError` completes the sentence "<date> ...".
    """
    text = " ".join(typed.lower().replace("−", "-").split())
    era = _ERA.search(text)
    text = _TIME_OF_DAY.sub("", _WEEKDAY.sub("", _ERA.sub("", text))).strip(" ,")
    if _VAGUE.search(text):
        return None
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        raise ValueError("is no date. Write it as 1630, 1630-09 or 1630-09-07")
    parts = match.groupdict()
    if len(parts["year"]) < 3 and not era and parts["year"].isdigit():
        raise ValueError("does not say its century. Write the year in full, as 1985 or 0085")
    year = -abs(int(parts["year"])) if era and era[1] else int(parts["year"])
    if "first" in parts:
        month, day = _month_and_day(int(parts["first"]), int(parts["second"]), order)
    else:
        month, day = _month_number(parts.get("month") or "0"), int(parts.get("day") or 0)
    if not _exists(year, month, day):
        raise ValueError("is not in the calendar. Write it as 1630, 1630-09 or 1630-09-07")
    return stored_date(year, month, day)


def _month_and_day(first: int, second: int, order: DateOrder | None) -> tuple[int, int]:
    if order is None and first != second and max(first, second) <= 12:
        raise ValueError(
            "could have the day or the month first. "
            "Write it as year-month-day, or pass --date-order dmy or mdy"
        )
    day_first = order == "dmy" if order else first > 12
    return (second, first) if day_first else (first, second)


def _month_number(month: str) -> int:
    if month.isdigit():
        return int(month)
    for number, name in enumerate(MONTHS, 1):
        if name.startswith(month):
            return number
    raise ValueError("names no English month. Write it as 1630, 1630-09 or 1630-09-07")


def _exists(year: int, month: int, day: int) -> bool:
    if year == 0 or month > 12 or day > (_DAYS_IN_MONTH[month - 1] if month else 0):
        return False
    # The date may be Julian, where every fourth year is a leap year.
    return (month, day) != (2, 29) or year < 0 or year % 4 == 0
