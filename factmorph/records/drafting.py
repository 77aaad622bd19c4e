"""Facts that a model drew from prose, and what drafting them found."""

import re
from collections import Counter
from typing import NamedTuple

from factmorph.records.base import Record
from factmorph.records.cases import Quotation


class DraftedFact(Record):
    """One row of a table of drafted facts."""

    thing: str
    attribute: str
    value: str
    questions: tuple[str, ...]
    """Wordings of the one question that the value answers."""
    file: str = ""
    line: int = 0
    quotation: str = ""
    """Empty for a fact that the user vouches for."""
    problem: str = ""
    """Why a row that the user wrote or edited is not asked."""
    id: str = ""
    """It stays the same when the value or a wording changes."""

    @property
    def called(self) -> str:
        """In a report. A row that the user wrote may have only a question."""
        is_named = (self.thing and self.attribute) or not self.questions
        return f"{self.thing}, {self.attribute}" if is_named else self.questions[0]

    @property
    def aliases(self) -> tuple[str, ...]:
        """The initials that the quotation puts in brackets after the value."""
        found = re.search(re.escape(self.value) + r"\w* \(([A-Z]{2,8})s?\)", self.quotation)
        return (found[1],) if found and found[1][0] == self.value[0].upper() else ()

    @property
    def quotations(self) -> tuple[Quotation, ...]:
        if not self.quotation or not self.file:
            return ()
        return (Quotation(page=self.file, line=self.line, text=self.quotation, drafted=True),)


class Disagreement(Record):
    """A question that two passages answer differently."""

    fact: DraftedFact
    other_value: str
    other_file: str
    other_line: int
    other_quotation: str


class PageYield(NamedTuple):
    passages: int
    facts: int


class Drafting(NamedTuple):
    """What `draft_facts` did."""

    facts: list[DraftedFact]
    """The rows of the table."""
    dropped: Counter[str]
    """The number of proposed facts dropped for each reason, over all passages."""
    disagreements: list[Disagreement]
    pages: dict[str, PageYield]
    passages_asked: int
    """Those that were new or changed."""
    calls: int
    edits: Counter[str]
    """The number of rows that the user had changed, added and deleted."""


class DraftingForecast(NamedTuple):
    """What `draft_facts` would ask. The checks depend on the drafts, so theirs is a guess."""

    model: str
    first_prompt: str
    passages: int
    passages_to_ask: int
    calls: int
    prompt_tokens: int
    completion_tokens: int
