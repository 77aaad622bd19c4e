"""The one reading of Wikidata's statements, names and times, whichever format they came in.

Dates are stored in the calendar that the source used, with no year 0. JSON gives a time as it was
entered. RDF and SPARQL turn Julian days into Gregorian ones and count 1 BCE as year 0, which is
undone here.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from factmorph.records.facts import UNKNOWN, Fact
from factmorph.text.dates import stored_date, year_of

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


LANGUAGES = ("en", "mul")
"""In order of preference. `mul` holds the names that all languages share."""

START, END, _POINT_IN_TIME = "P580", "P582", "P585"
# Sourcing circumstances ("circa", "presumably"), nature of statement, disputed by, supported by.
_DOUBT = frozenset({"P1480", "P5102", "P1310", "P3680"})
# Earliest and latest date.
_BOUNDS = frozenset({"P1319", "P1326"})
# End cause, replaced by, valid in period, earliest and latest end date, latest date.
_HAS_ENDED = frozenset({"P1534", "P1366", "P1264", "P8554", "P12506", "P1326"})
# Applies to part, applies to jurisdiction, valid in place, criterion used, determination method.
_PARTLY = frozenset({"P518", "P1001", "P3005", "P1013", "P459"})
# Object has role, subject has role, and their forerunner "as".
_ROLES = frozenset({"P3831", "P2868", "P794"})
_ONE_OF_SEVERAL_BY_ROLE = frozenset({"P36", "P1376", "P159", "P119"})
"""Where a role, such as "legislative capital", shows that another value has another role."""
_KINSHIP = "P1039"
# Son and daughter; father and mother; siblings, elder and younger, twins and half-siblings.
_BLOOD_KIN = frozenset(
    """Q177232 Q308194 Q7569 Q29514218 Q170393 Q7565 Q7560 Q7566 Q31184 Q10861465 Q595094 Q3972282
    Q10082670 Q28466211 Q10291472 Q10943095 Q28466210 Q159979 Q92208217 Q27965041 Q15312935 Q2920422
    Q27965080 Q27965083 Q19595226 Q19595227 Q19595228 Q19595229""".split()  # noqa: SIM905
)
_KIN = frozenset({"P22", "P25", "P40", "P8810", "P3373"})

DATE_QUALIFIERS = frozenset({START, END, _POINT_IN_TIME})
VALUED_QUALIFIERS = DATE_QUALIFIERS | {_KINSHIP}
QUALIFIERS = VALUED_QUALIFIERS | _DOUBT | _BOUNDS | _HAS_ENDED | _PARTLY | _ROLES
"""The qualifiers that change what a statement says."""

_IRI = re.compile(
    r"https?://www\.wikidata\.org/(?:entity|wiki|prop/direct)/(?:Property:)?([QPL]\d+)"
)


class Statement(NamedTuple):
    value: str | None
    """An id, a stored date, a text or `UNKNOWN`. None where Wikidata says "no value"."""
    rank: str = "normal"
    qualifiers: Mapping[str, Sequence[str]] = {}
    """Of `QUALIFIERS`, those that have a value. Only `VALUED_QUALIFIERS` need list theirs."""
    is_date: bool = False


def id_in(iri: str) -> str | None:
    """The id that the address of a Wikidata entity or direct property ends in."""
    match = _IRI.fullmatch(iri)
    return match[1] if match else None


def rank_in(iri: str) -> str:
    """The rank that RDF writes as wikibase:NormalRank and the like, as JSON spells it."""
    rank = iri.rpartition("#")[2].removesuffix("Rank").lower()
    return rank if rank in ("preferred", "deprecated") else "normal"


def facts_of(subject: str, relation: str, statements: Sequence[Statement]) -> Iterator[Fact]:
    """The facts that all of an entity's statements of one property amount to."""
    if len(statements) == 1 and not (only := statements[0]).qualifiers:  # most are, so be quick
        if only.value is not None and only.rank in ("preferred", "normal"):
            yield Fact(subject, relation, only.value)
        return
    preferred = [statement for statement in statements if statement.rank == "preferred"]
    normal = [statement for statement in statements if statement.rank == "normal"]
    for statement in preferred or normal:
        if statement.value is None:
            continue
        start, end = _span(statement.qualifiers)
        value = UNKNOWN if _is_uncertain(statement, relation) else statement.value
        yield Fact(subject, relation, value, start, end)
        if value != UNKNOWN and _is_one_of_several(statement, relation):
            yield Fact(subject, relation, UNKNOWN, start, end)
    if preferred and any(_may_still_hold(statement, preferred) for statement in normal):
        yield Fact(subject, relation, UNKNOWN)


def _is_one_of_several(statement: Statement, relation: str) -> bool:
    has_a_role = relation in _ONE_OF_SEVERAL_BY_ROLE and not _ROLES.isdisjoint(statement.qualifiers)
    return has_a_role or not _PARTLY.isdisjoint(statement.qualifiers)


def _is_uncertain(statement: Statement, relation: str) -> bool:
    """Or kin by adoption or marriage, which the wordings of kinship do not all mean."""
    if relation in _KIN and not _BLOOD_KIN.issuperset(statement.qualifiers.get(_KINSHIP, ())):
        return True
    if not _DOUBT.isdisjoint(statement.qualifiers):
        return True
    return statement.is_date and not _BOUNDS.isdisjoint(statement.qualifiers)


def _span(qualifiers: Mapping[str, Sequence[str]]) -> tuple[str, str]:
    if not qualifiers:
        return "", ""
    start, end, point = (_only(qualifiers.get(key, ())) for key in (START, END, _POINT_IN_TIME))
    if not start and not end:
        start = end = point
    if not _BOUNDS.isdisjoint(qualifiers):
        start, end = start and UNKNOWN, end and UNKNOWN
    if not end and not _HAS_ENDED.isdisjoint(qualifiers):
        end = UNKNOWN
    return start, end


def _only(dates: Sequence[str]) -> str:
    return UNKNOWN if len(set(dates)) > 1 else "".join(dates[:1])


def _may_still_hold(hidden: Statement, preferred: Sequence[Statement]) -> bool:
    """Whether a value that preferred rank hides is a further one that has not ended."""
    if hidden.value is None or _span(hidden.qualifiers)[1]:
        return False
    values = [statement.value for statement in preferred if statement.value]
    if hidden.is_date and hidden.value != UNKNOWN:
        # The same date is often there again, less precise or in the other calendar.
        return year_of(hidden.value) not in map(year_of, values)
    return hidden.value not in values
