"""Rows of a suite that repeat an earlier row's question or qid."""

from itertools import count

from factmorph.records.base import short_hash
from factmorph.records.cases import Case
from factmorph.tables.repeats import FirstSeen
from factmorph.tables.rows import Row


def refuse_contradiction(row: Row, case: Case, answers: FirstSeen) -> None:
    if case.answer and case.is_polar:
        answer = "Yes" if case.expects_yes else "No"
        earlier = answers.earlier(case.question, f"{answer} {row.number}")
        if earlier and not earlier.startswith(answer):
            place = f"{row.header.where.rpartition(' ')[2]} {earlier.split()[1]}"
            raise row.problem(f"{place} has this question with the opposite answer. Remove one.")


def with_own_qid(case: Case, questions: FirstSeen) -> Case | None:
    """The case, renamed if another has its qid. None if it only repeats an earlier line."""
    content = short_hash(case.question, case.options, case.answer)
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
