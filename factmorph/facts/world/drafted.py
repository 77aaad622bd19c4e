"""Which rows of the tables of drafted facts may be asked."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from factmorph.records.base import short_hash
from factmorph.records.drafting import DraftedFact
from factmorph.text.verbatim import stands_in
from factmorph.text.words import lower_words

_UNQUOTED = "its value is not in its quotation; mend it, or empty the quotation to vouch for it"
_DISPUTED = "another row gives its question another value"


class DraftedFacts(NamedTuple):
    usable: dict[str, DraftedFact]
    """By the id of their family."""
    left_out: dict[str, DraftedFact]
    """Each has its `problem`."""


def screen_drafted(rows: Iterable[DraftedFact]) -> DraftedFacts:
    by_family: dict[str, DraftedFact] = {}
    for row in map(_worded, rows):
        family = short_hash("drafted", row.id or row.questions[0])
        # A row that was copied to make another has its id too.
        while by_family.setdefault(family, row) != row:
            family = short_hash(family, row.questions[0])
    problems = {family: _problem(row) for family, row in by_family.items()}
    values = defaultdict(set)
    for family, row in by_family.items():
        for question in () if problems[family] else row.questions:
            values[_plain(question)].add(_plain(row.value))
    found = DraftedFacts({}, {})
    for family, row in by_family.items():
        is_disputed = any(len(values[_plain(question)]) > 1 for question in row.questions)
        if problem := problems[family] or (_DISPUTED if is_disputed else ""):
            found.left_out[family] = row.model_copy(update={"problem": problem})
        else:
            found.usable[family] = row
    return found


def _worded(row: DraftedFact) -> DraftedFact:
    """A row of the user's may have only a question, or only a thing and an attribute."""
    questions = row.questions or (f"What is the {row.attribute} of {row.thing}?",)
    names = {"thing": row.thing or questions[0], "attribute": row.attribute or "answer"}
    return row.model_copy(update={"questions": questions, **names})


def _problem(row: DraftedFact) -> str:
    """A spreadsheet turns "March 5" into "5-Mar" when it saves, and drops leading zeros."""
    is_unquoted = row.quotation and not stands_in(row.value, row.quotation)
    return row.problem or (_UNQUOTED if is_unquoted else "")


def _plain(text: str) -> tuple[str, ...]:
    return tuple(lower_words(text))
