"""The data behind the page's list of cases. Each case, proof and context is stored once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from factmorph.oracles.metamorphic import checks, first_answers
from factmorph.records.cases import Case
from factmorph.records.replies import Context
from factmorph.records.results import Result
from factmorph.reports.estimates import shown_verdict
from factmorph.reports.failures import REPLY_LIMIT, expected_answer, findings, history_text
from factmorph.reports.marks import marks_of, quoted, stretches
from factmorph.reports.proofs import Step, outline, refutation
from factmorph.reports.retrieval import NO_TEXT, context_heading
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.summary import slices_of
from factmorph.shell import command_line
from factmorph.terminal import clipped, printable

ROW_LIMIT = 20_000
"""The most replies listed for one run, give or take a family."""

Fields = dict[str, Any]


class Listing:
    def __init__(self) -> None:
        self.cases: list[Fields] = []
        self._numbers: dict[tuple[str, ...], int] = {}
        self._proofs: dict[tuple[Step, ...], int] = {}
        self._contexts: dict[str, int] = {}

    @property
    def contexts(self) -> list[str]:
        return list(self._contexts)

    @property
    def proofs(self) -> list[tuple[Step, ...]]:
        return list(self._proofs)

    def rows(self, outcomes: Iterable[Outcome], changes: Mapping[str, list[str]]) -> list[Fields]:
        """A row for each reply. `changes` has words to filter by, such as "worse", by qid."""
        rows: list[Fields] = []
        for _, group in groupby(outcomes, key=lambda outcome: outcome[0].family):
            family = list(group)
            numbers = {case.qid: self._number(case) for case, _ in family}
            violations = _violations(family, numbers)
            for case, result in family:
                extra = {
                    "changes": changes.get(case.qid),
                    "refutation": refutation(case, result.read),
                    "violations": None if result.repeat else violations.get(case.qid),
                }
                rows.append({"case": numbers[case.qid], **_reply(result), **_present(extra)})
                if result.contexts is not None:
                    rows[-1]["contexts"] = [
                        self._context(*x) for x in enumerate(result.contexts, 1)
                    ]
        return rows

    def _context(self, number: int, context: Context) -> tuple[str, int]:
        text = printable(clipped(context.text.strip() or NO_TEXT, REPLY_LIMIT))
        return context_heading(number, context), self._contexts.setdefault(
            text, len(self._contexts)
        )

    def _number(self, case: Case) -> int:
        # Two suites may use one qid for different cases.
        key = (case.qid, case.family, case.question, case.answer, *case.accepted, *case.options)
        key += (history_text(case.history),)
        if key not in self._numbers:
            self._numbers[key] = len(self.cases)
            self.cases.append(self._case(case))
        return self._numbers[key]

    def _case(self, case: Case) -> Fields:
        texts = {
            "qid": case.qid,
            "family": case.family,
            "variant": case.variant,
            "question": clipped(case.question, REPLY_LIMIT),
            "answer": case.shown_answer,
            "expected": expected_answer(case),
        }
        if case.history:
            texts["history"] = history_text(case.history)
        if (argument := command_line(case.qid)) != case.qid:
            texts["argument"] = argument
        texts.update(slices_of(case).items())
        proof = self._proofs.setdefault(outline(case), len(self._proofs))
        return {"proof": proof, **{name: printable(text) for name, text in texts.items()}}


def listed(run: Run, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """All outcomes if they fit; otherwise the first families that are not wholly right."""
    if run.summary.cases * run.summary.repeats <= ROW_LIMIT:
        yield from outcomes
        return
    room = ROW_LIMIT
    for _, group in groupby(outcomes, key=lambda outcome: outcome[0].family):
        family = list(group)
        if any(
            row.is_unsupported or shown_verdict(row) not in ("correct", "estimate: passed")
            for _, row in family
        ):
            yield from family
            room -= len(family)
        if room <= 0:
            return


def _violations(
    family: Sequence[Outcome], numbers: Mapping[str, int]
) -> dict[str, list[tuple[str, int]]]:
    """For each qid, the relations that its answer breaks, and with which other case."""
    found = defaultdict(list)
    for check in checks(first_answers(family)):
        if not check.holds:
            first, second = check.qids
            found[first].append((check.relation, numbers[second]))
            found[second].append((check.relation, numbers[first]))
    for case, result in family:
        if any(turn.gives_up for turn in result.pressure):
            found[case.qid].append(("pressure", numbers[case.qid]))
    return found


def _reply(result: Result) -> Fields:
    def shown(text: str) -> str:
        return printable(clipped(text.strip(), REPLY_LIMIT))

    marks = marks_of(result)
    pieces = stretches(clipped(result.reply.rstrip(), REPLY_LIMIT), marks) if marks else []
    optional = {
        "stretches": [(printable(text), tone) for text, tone in pieces],
        "marks": [
            (
                x.label,
                x.tone,
                shown(x.why),
                quoted(result.reply[x.start : x.end]),
                shown(x.evidence),
            )
            for x in marks
        ],
        "support": result.support.outcome if result.support else None,
        "repeat": result.repeat,
        "read": shown(result.read or ""),
        "why": shown((result.estimate or result).why),
        "thinking": shown(result.thinking),
        "cause": result.diagnosis.cause if result.diagnosis else None,
        "retrieval": result.retrieval.outcome if result.retrieval else None,
        "reasons": result.reasons.outcome if result.reasons else None,
        "findings": [(label, shown(text)) for label, text in findings(result)],
    }
    return {"verdict": shown_verdict(result), "reply": shown(result.reply), **_present(optional)}


def _present(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value}
