"""Reading suites, generated or a user's own, and writing them as JSON Lines."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import write_lines
from factmorph.records.base import short_hash
from factmorph.records.cases import SUITE_FORMAT, Case
from factmorph.records.refutations import merged
from factmorph.records.replies import Reply
from factmorph.settings.jobs import SuiteReading
from factmorph.suites.choices import as_listed_choice
from factmorph.suites.entries import Entry, read_entries
from factmorph.suites.fields import answers_of, case_fields, has_key, in_plain_cells
from factmorph.suites.key_column import with_one_key_column
from factmorph.suites.keys import Keys
from factmorph.suites.layouts import Columns, Questions, listed
from factmorph.suites.logged import logged_reply
from factmorph.suites.sheets import read_sheet, write_sheet
from factmorph.suites.yaml_tests import variables_in
from factmorph.tables import is_json
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Row
from factmorph.terminal import printable

_NO_KEY = "for want of a key"
_IN_DISPUTE = "since the file has the question with the opposite answer too"
_MOST_NAMED = 5

_log = logging.getLogger(__name__)


def read_suite(
    path: Path,
    *,
    encoding: str = "utf-8",
    keyless: bool = False,
    placeholders: Collection[str] = (),
    reading: SuiteReading | None = None,
) -> Iterator[Case]:
    """Stream the cases of a suite, each with a qid of its own. There is at least one.

    With `keyless`, a row may lack its answer. Of its other columns, a case keeps those that fill
    `placeholders`.
    """
    with closing(FirstSeen()) as questions:
        for _, case in _cases(path, encoding, keyless, placeholders, reading or SuiteReading()):
            if unique := with_own_qid(case, questions):
                yield unique


def read_log(
    path: Path, reading: SuiteReading, *, encoding: str = "utf-8", keyless: bool = False
) -> Iterator[tuple[Case, Reply]]:
    """Each row's case and reply. Those of a question that was logged again are one family."""
    times: Counter[str] = Counter()
    with closing(FirstSeen()) as questions, closing(FirstSeen()) as families:
        for row, case in _cases(path, encoding, keyless, (), reading):
            content = _content(case)
            times[content] += 1
            own = with_own_qid(case, questions) or case.model_copy(
                update={"qid": f"{case.qid}-{content[:4]}-{times[content]}"}
            )
            family = families.earlier(content, own.family) or own.family
            yield own.model_copy(update={"family": family}), logged_reply(row, case)


def _cases(
    path: Path, encoding: str, keyless: bool, placeholders: Collection[str], reading: SuiteReading
) -> Iterator[tuple[Entry, Case]]:
    required = ("question",) if keyless else ("question", "answer")
    layout = Questions(required=required, named=reading.column, placeholders=placeholders)
    layout = with_one_key_column(path, layout, encoding)

    def again() -> Iterator[Entry]:
        rows = read_entries(path, layout, encoding) if path.is_file() else ()  # Not so a pipe.
        return (row for row in map(_plain, rows) if has_key(row))

    keys = Keys(lambda: ((x, key) for x in again() for key in answers_of(x)), reading.date_order)
    in_dispute = cache(lambda: _in_dispute(_case(x, keys, placeholders, keyless) for x in again()))
    # Nobody wants to edit what a tool or a paper gave them for the sake of a few slips in it.
    left_out: dict[str, list[Entry]] = {_NO_KEY: [], _IN_DISPUTE: []}
    first, sheet = None, read_sheet(path)
    with closing(FirstSeen()) as answers:
        for row in map(_plain, read_entries(path, layout, encoding)):
            if row.tool.name and not (keyless or has_key(row)):
                left_out[_NO_KEY].append(row._replace(cells={}))
                continue
            case = _case(row, keys, placeholders, keyless)
            if row.tool.name and case.is_polar and _asked(case) in in_dispute():
                left_out[_IN_DISPUTE].append(row._replace(cells={}))
                continue
            if not _is_in_our_format(row):
                refuse_contradiction(row, case, answers)
            first = first or row
            yield row, case.with_sheet(sheet)
    notes = [_left_out(rows, why) for why, rows in left_out.items() if rows]
    if not first:
        raise InvalidInput(
            f"{notes[0]} No question is left. Name the keys with --column answer=NAME."
        )
    for note in (*_old_replies(first, reading), *_unsent(first, reading), *notes):
        _log.warning("%s", printable(note))


def _plain(row: Entry) -> Entry:
    return row if _is_in_our_format(row) else in_plain_cells(row)


def _case(row: Entry, keys: Keys, placeholders: Collection[str], keyless: bool) -> Case:
    if not _is_in_our_format(row):
        case = _validated(row, case_fields(row, keys)).keeping(placeholders)
        return keys.settled(row, case if row.text("form") else as_listed_choice(case))
    case = _validated(row, row.cells)
    if not (case.answer or keyless):
        raise row.problem("answer is empty. Fill it in, or remove the row.")
    return case


def _left_out(rows: Sequence[Row], why: str) -> str:
    numbers = ", ".join(str(row.number) for row in rows[:_MOST_NAMED])
    more = f" and {len(rows) - _MOST_NAMED:,} more" if len(rows) > _MOST_NAMED else ""
    return f"{rows[0].header.where}{'s' * (len(rows) > 1)} {numbers}{more}: left out, {why}."


def _old_replies(row: Entry, reading: SuiteReading) -> Iterator[str]:
    header = row.header
    if isinstance(header, Columns) and "reply" in header.places and "reply" not in reading.column:
        key = f"the key is {name!r}, and " if (name := header.heading("answer")) else ""
        yield (
            f"{header.source} has the layout of {row.tool.name}: {key}"
            f"{header.heading('reply')!r} holds old replies."
        )


def _unsent(row: Entry, reading: SuiteReading) -> Iterator[str]:
    header = row.header
    if isinstance(header, Columns) and not reading.column.keys() & {"reply", "passage"}:
        used = variables_in(str(row.cells.get("variables")))  # By an assertion or the prompt.
        if names := [name for name in header.unsent if name not in used]:
            yield (
                f"{header.source}: the model is sent the question without {listed(names)}. "
                "--column passage=NAME sends a column in front of it."
            )


def _asked(case: Case) -> str:
    return short_hash(case.question, *case.setting)


def _in_dispute(cases: Iterable[Case]) -> set[str]:
    said = {(_asked(case), case.expects_yes) for case in cases if case.answer and case.is_polar}
    return {question for question, is_yes in said if (question, not is_yes) in said}


def write_suite(path: Path, cases: Iterable[Case]) -> None:
    if not is_json(path):
        raise InvalidInput(f"A suite is written as JSON Lines. Name it .jsonl, not {path.name}.")
    cases = list(cases)
    write_lines(path, (case.model_dump_json(exclude_none=True) for case in cases))
    write_sheet(path, merged(case.sheet for case in cases))


def sidecar_of(suite: Path) -> Path:
    return Path(f"{suite}.meta.json")


def _is_in_our_format(row: Row) -> bool:
    version = row.cells.get("format")
    if type(version) is int and version > SUITE_FORMAT:
        raise row.problem(f"suite format {version} needs a newer factmorph. Upgrade to read it.")
    return type(version) is int and "variant" in row.cells


def _validated(row: Row, fields: dict[str, Any]) -> Case:
    try:
        return Case.model_validate(fields)
    except ValidationError as error:
        raise row.problem(first_problem(error)) from None


def refuse_contradiction(row: Row, case: Case, answers: FirstSeen) -> None:
    if case.answer and case.is_polar:
        answer = "Yes" if case.expects_yes else "No"
        earlier = answers.earlier(_asked(case), f"{answer} {row.number}")
        if earlier and not earlier.startswith(answer):
            place = f"{row.header.where.rpartition(' ')[2]} {earlier.split()[1]}"
            raise row.problem(f"{place} has this question with the opposite answer. Remove one.")


def _content(case: Case) -> str:
    return short_hash(case.question, case.options, case.answer, *case.setting)


def with_own_qid(case: Case, questions: FirstSeen) -> Case | None:
    """The case, renamed if another has its qid. None if it only repeats an earlier line."""
    content = _content(case)
    qid = case.qid
    for attempt in count(1):
        earlier = questions.earlier(qid, content)
        if earlier in (None, content):
            break
        qid = f"{case.qid}-{short_hash(content, attempt)[:8]}"
    if earlier == content:
        return None
    if qid == case.qid:
        return case
    family = qid if case.family == case.qid else case.family
    return case.model_copy(update={"qid": qid, "family": family})
