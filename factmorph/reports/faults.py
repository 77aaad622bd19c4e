"""What a person must act on, which every report puts first: wrong answers, by column or page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from factmorph.records.cases import Case
from factmorph.records.refutations import Refutation, StaleDocument
from factmorph.records.results import Result
from factmorph.records.verdicts import FAILED
from factmorph.reports.marks import quoted
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.summary import slices_of
from factmorph.terminal import clipped, one_line

_LONGEST_TEXT = 200
_MOST_KEPT = 10


class Fault(NamedTuple):
    qid: str
    question: str
    expected: str
    said: str
    note: str = ""


class Group(NamedTuple):
    name: str
    """A document or a column. Empty for cases that have neither."""
    size: int
    faults: Sequence[Fault]
    """The first few."""


class FaultList(NamedTuple):
    title: str
    groups: Sequence[Group]

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    footnote: str = ""


class GateView(NamedTuple):
    """A gate's outcome, as the HTML report opens with it."""

    title: str
    tone: str
    conclusion: str
    lists: Sequence[FaultList]
    tables: Sequence[Table]
    particulars: Sequence[tuple[str, str]]


def fault(qid: str, question: str, expected: str, said: str, note: str = "") -> Fault:
    def short(text: str) -> str:
        return clipped(one_line(text), _LONGEST_TEXT)

    return Fault(qid, short(question), short(expected), short(said), note)


def refuted_note(found: Refutation | None) -> str:
    return f"{quoted(found.text)}. {one_line(found.reason)}" if found else ""


def grouped(title: str, named: Iterable[tuple[str, Fault]]) -> FaultList:
    """The largest group first."""
    sizes: dict[str, int] = defaultdict(int)
    kept: dict[str, list[Fault]] = defaultdict(list)
    for name, each in named:
        sizes[name] += 1
        if sizes[name] <= _MOST_KEPT:
            kept[name].append(each)
    groups = (Group(one_line(name), size, kept[name]) for name, size in sizes.items())
    return FaultList(title, sorted(groups, key=lambda group: -group.size))


def faults_of(run: Run) -> FaultList:
    """One case for each family that failed. An outage misses no fact."""
    failed = (outcome for outcome in run.outcomes() if outcome[1].verdict in FAILED)
    failures = (outcome for outcome in failed if not outcome[1].is_blank_or_error)
    families = groupby(failures, key=lambda outcome: outcome[0].family)
    plainest = (min(family, key=_rank) for _, family in families)
    return grouped("Facts missed", ((_home(c), _fault(c, r)) for c, r in plainest))


def stale_documents(run: Run) -> Sequence[StaleDocument]:
    return run.summary.retrieval.stale if run.summary.retrieval else ()


def _rank(outcome: Outcome) -> tuple[bool, bool]:
    """A wrong answer to an open question shows best what the model believes."""
    case, result = outcome
    return result.verdict != "hallucinated", not case.is_free_text


def _home(case: Case) -> str:
    return case.page or slices_of(case).get("relation") or case.category


def _fault(case: Case, result: Result) -> Fault:
    note = refuted_note(next(iter(result.refuted), None))
    return fault(case.qid, case.question, case.shown_answer, result.reply or "(empty)", note)
