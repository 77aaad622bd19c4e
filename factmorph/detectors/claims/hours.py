"""Opening hours: which days a text pairs with which times."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from factmorph.detectors.claims.figures import Figure

Week = dict[int, list[tuple[int, set[Decimal]]]]
"""For each day, Monday being 0, the sentences that give its times. A closed day has no times."""

_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|Mon|Tues?|Wed|Thu|Thurs|Fri|Sat|Sun)\b"
_DAYS = re.compile(
    rf"\b(?:(?P<first>{_DAY})(?: ?(?:to|through|thru|until|[-–]) ?(?P<last>{_DAY}))?"
    r"|(?P<weekdays>[Ww]eekdays)|(?P<weekend>[Ww]eekends)"
    r"|daily|every ?day|(?:seven|7) days a week)"
)
_CLOSED = re.compile(r"\bclosed\b", re.IGNORECASE)
_OPEN = re.compile(r"\b(?:open|operat\w+)\b", re.IGNORECASE)
_LOOSELY = re.compile(
    r"\b(?:except\w*|vary\w*|varies|rang\w+|extend\w+|most|not|during)\b|n['’]t\b"
)


class _Mention(NamedTuple):
    start: int
    end: int
    days: frozenset[int] = frozenset()
    times: frozenset[Decimal] = frozenset()


def week_of(sentences: Sequence[tuple[str, Sequence[Figure]]]) -> Week:
    """Empty unless several days have hours: one date with a time is no timetable."""
    week: Week = {}
    for at, (text, figures) in enumerate(sentences):
        if any(figure.is_time for figure in figures) or _CLOSED.search(text):
            for each in _paired(text, figures):
                for day in each.days:
                    week.setdefault(day, []).append((at, set(each.times)))
    return week if len(week) > 2 else {}


def wrong_hours(said: str, figures: Sequence[Figure], week: Week) -> Iterator[tuple[int, int, int]]:
    """Each place that gives a day other hours than it has, with the sentence that has them."""
    if not week or _LOOSELY.search(said):
        return
    stated = _paired(said, figures)
    if not (stated or _CLOSED.search(said)) and _OPEN.search(said):
        stated = [each._replace(times=frozenset([Decimal(-1)])) for each in _days(said)]
    for each in stated:
        # What is said of one day, later, overrides what was said of the week.
        narrower = [x.days for x in stated if x.days < each.days]
        for day in sorted(each.days.difference(*narrower)):
            given = week.get(day, [(next(iter(week.values()))[0][0], set())])
            if not _agrees(each.times, [times for _, times in given]):
                yield each.start, each.end, given[0][0]
                break


def _agrees(stated: frozenset[Decimal], given: Sequence[set[Decimal]]) -> bool:
    if not stated:
        return any(len(times) < 2 for times in given)
    if -1 in stated:
        return any(given)
    # "9 to 5:30" gives no half of the day.
    return {x % 720 for x in stated} <= {x % 720 for times in given for x in times}


def _days(text: str) -> Iterator[_Mention]:
    for found in _DAYS.finditer(text):
        first, last = (0, 4) if found["weekdays"] else (5, 6) if found["weekend"] else (0, 6)
        if found["first"]:
            ends = found["first"], found["last"] or found["first"]
            first, last = (_NAMES.index(name[:3].lower()) for name in ends)
        days = frozenset((first + n) % 7 for n in range((last - first) % 7 + 1))
        yield _Mention(*found.span(), days=days)


def _paired(text: str, figures: Sequence[Figure]) -> list[_Mention]:
    """Nothing unless runs of days and runs of times take turns, and none is left over."""
    times = [_Mention(x.start, x.end, times=frozenset([x.value])) for x in figures if x.is_time]
    closed = [_Mention(*found.span()) for found in _CLOSED.finditer(text)]
    mentions = sorted([*_days(text), *times, *closed])
    runs = [list(run) for _, run in groupby(mentions, lambda x: (bool(x.days), bool(x.times)))]
    pairs = list(zip(runs[::2], runs[1::2], strict=False))
    if len(runs) % 2 or any(bool(a[0].days) == bool(b[0].days) for a, b in pairs):
        return []
    return [
        _Mention(
            first[0].start,
            second[-1].end,
            frozenset(day for x in first + second for day in x.days),
            frozenset(time for x in first + second for time in x.times),
        )
        for first, second in pairs
    ]
