"""Reading suites, generated or a user's own, and writing them as JSON Lines."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import write_lines
from factmorph.records.base import short_hash
from factmorph.records.cases import SUITE_FORMAT, Case
from factmorph.suites.fields import case_fields
from factmorph.suites.layouts import KEYLESS_LAYOUTS, SUITE_LAYOUTS
from factmorph.tables import is_json, read_table
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Row


def read_suite(
    path: Path,
    *,
    encoding: str = "utf-8",
    keyless: bool = False,
    placeholders: Collection[str] = (),
) -> Iterator[Case]:
    """Stream the cases of a suite, each with a qid of its own. There is at least one.

    With `keyless`, a row may lack its answer. Of its other columns, a case keeps those that fill
    `placeholders`.
    """
    rows = read_table(path, KEYLESS_LAYOUTS if keyless else SUITE_LAYOUTS, encoding=encoding)
    with closing(FirstSeen()) as questions, closing(FirstSeen()) as answers:
        for row in rows:
            if _is_in_our_format(row):
                case = _validated(row, row.cells)
                if not (case.answer or keyless):
                    raise row.problem("answer is empty. Fill it in, or remove the row.")
            else:
                case = _validated(row, case_fields(row)).keeping(placeholders)
                refuse_contradiction(row, case, answers)
            if unique := with_own_qid(case, questions):
                yield unique


def write_suite(path: Path, cases: Iterable[Case]) -> None:
    if not is_json(path):
        raise InvalidInput(f"A suite is written as JSON Lines. Name it .jsonl, not {path.name}.")
    write_lines(path, (case.model_dump_json(exclude_none=True) for case in cases))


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
        earlier = answers.earlier(
            short_hash(case.question, *case.setting), f"{answer} {row.number}"
        )
        if earlier and not earlier.startswith(answer):
            place = f"{row.header.where.rpartition(' ')[2]} {earlier.split()[1]}"
            raise row.problem(f"{place} has this question with the opposite answer. Remove one.")


def with_own_qid(case: Case, questions: FirstSeen) -> Case | None:
    """The case, renamed if another has its qid. None if it only repeats an earlier line."""
    content = short_hash(case.question, case.options, case.answer, *case.setting)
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
