"""Wikidata's times as stored dates: in the calendar that the source used, with no year 0.

JSON gives a time as it was entered. RDF and SPARQL turn Julian days into Gregorian ones and count
1 BCE as year 0, which is undone here.
"""

import re
from datetime import date

from factmorph.records.facts import UNKNOWN
from factmorph.text.dates import stored_date

_TIME = re.compile(r"([+-]?\d{1,16})-(\d\d)-(\d\d)(T.*)?")
_YEAR, _MONTH, _DAY = 9, 10, 11
_JULIAN = "Q1985786"
_FIRST_GREGORIAN_YEAR = 1583
_DAYS_IN_400_YEARS = 146_097

_Day = tuple[int, int, int]


def json_date(time: str, precision: int) -> str:
    year, month, day = _parts(time)
    if precision < _YEAR or not 0 < abs(year) <= 9999:
        return UNKNOWN
    return stored_date(year, month * (precision >= _MONTH), day * (precision >= _DAY))


def rdf_date(time: str, precision: int, calendar: str) -> str:
    day = _xsd_day(time)
    if day is None or precision < _YEAR:
        return UNKNOWN
    if precision >= _DAY and calendar.endswith(_JULIAN):
        day = _in_julian(day)
    return _stored(day, precision)


def bare_date(time: str) -> str:
    """As much as can be trusted of a time that comes without its precision or calendar."""
    day = _xsd_day(time)
    if day is None:
        return UNKNOWN
    if day[1:] == (1, 1):
        # A decade is usually entered as 1950, and a century as 1900, 1901 or 1950.
        return UNKNOWN if day[0] % 10 == 0 or abs(day[0]) % 100 == 1 else _stored(day, _YEAR)
    precision = _MONTH if day[2] == 1 else _DAY
    if day[0] < _FIRST_GREGORIAN_YEAR:
        julian = _in_julian(day)
        if julian[0] != day[0]:
            return UNKNOWN
        precision = _MONTH if julian[1] == day[1] else _YEAR
    return _stored(day, precision)


def _parts(time: str) -> _Day:
    match = _TIME.fullmatch(time)
    return (int(match[1]), int(match[2]), int(match[3])) if match else (0, 0, 0)


def _xsd_day(time: str) -> _Day | None:
    year, month, day = _parts(time)
    return (year, month, day) if -9998 < year <= 9999 and 0 < month <= 12 and day else None


def _stored(day: _Day, precision: int) -> str:
    year = day[0] if day[0] > 0 else day[0] - 1
    return stored_date(year, day[1] * (precision >= _MONTH), day[2] * (precision >= _DAY))


def _in_julian(gregorian: _Day) -> _Day:
    year, month, day = gregorian
    # `date` has no year below 1, but the Gregorian calendar repeats every 400 years.
    cycles, year_in_cycle = divmod(year - 1, 400)
    days = date(year_in_cycle + 1, month, 1).toordinal() + day - 1 + cycles * _DAYS_IN_400_YEARS
    # Counted from 1 March of Julian year 0, every leap day is the last day of its year.
    days += 307
    year = (4 * days + 3) // 1461
    day_of_year = days - 1461 * year // 4
    months_from_march = (5 * day_of_year + 2) // 153
    day = day_of_year - (153 * months_from_march + 2) // 5 + 1
    return year + (months_from_march >= 10), (months_from_march + 2) % 12 + 1, day
