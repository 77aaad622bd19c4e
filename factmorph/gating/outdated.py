"""A baseline file from another reader. It holds no replies, so they cannot be read again."""

from dataclasses import dataclass
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.records.gates import GateOutcome
from factmorph.records.verdicts import Label, ReaderSettings
from factmorph.reports.figures import counted
from factmorph.reports.refutations import refuted_text
from factmorph.runs.folder import Run
from factmorph.runs.pairs import JudgedCase, Pair
from factmorph.shell import command_line

_ALIKE = {(1, 2)}
"""Versions of the rules that agree on a bare Yes, No, letter or refusal."""
_BARE = 4
"""The most words in such a reply."""


class OutdatedBaseline(InvalidInput):
    def __init__(self, why: str, command: str) -> None:
        super().__init__(
            f"{why} A baseline file holds no replies to read again. If the model is as it "
            f"should be, renew the file: {command}"
        )
        self.why = why


@dataclass(frozen=True)
class Outdated:
    path: Path
    reader: ReaderSettings
    run: Run
    only_facts_differ: bool = False
    shared_cells: frozenset[tuple[str, str]] = frozenset()
    """The subject and relation of each fact that is known to have checked the baseline too."""

    @property
    def is_comparable(self) -> bool:
        used = self.run.info.reader
        is_only_older = self.reader.model_copy(update={"version": used.version}) == used
        return is_only_older and (self.reader.version, used.version) in _ALIKE

    @property
    def mismatch(self) -> str:
        if self.only_facts_differ:
            return "The baseline's replies were not checked by the same facts as the run's"
        return f"The baseline was read by {self.reader}, and the run by {self.run.info.reader}"

    def refusal(self, what: str = "a change", seen: str = "") -> OutdatedBaseline:
        command = command_line("factmorph", "baseline", self.run.path, "-o", self.path)
        cause = "due to the facts" if self.only_facts_differ else "the reader's"
        return OutdatedBaseline(f"{self.mismatch}, so {what} could be {cause}.{seen}", command)

    def refuse_if_it_matters(self, outcome: GateOutcome) -> None:
        assert outcome.comparison
        changes, notes = outcome.comparison.changes, outcome.comparison.undecided
        if outcome.may_have_broken or any(change.in_doubt for change in changes):
            first = (outcome.may_have_broken or notes or outcome.comparison.worse)[:1]
            example = "".join(f" (such as {note.qid})" for note in first)
            cases = counted(len(outcome.may_have_broken or notes), "case")
            seen = "".join(f" {refuted_text(x.refuted)}" for x in first if x.refuted)
            raise self.refusal(f"the verdicts of {cases}{example}", seen)

    def is_newly_refutable(self, case: JudgedCase) -> bool:
        """Whether its reply is refuted by a fact that the baseline may not have had."""
        return bool(case.refuted and case.refuted.cell.triple[:2] not in self.shared_cells)

    def doubted(self, pair: Pair) -> Pair:
        """An earlier verdict that today's rules and facts may not give counts as undecided."""
        case, is_same = pair.case, pair.before == pair.after
        if case.refuted or self.only_facts_differ:
            stands = is_same or not self.is_newly_refutable(case)
        elif case.is_free_text or case.unanswerable:
            stands = is_same and set(pair.before) == {"correct"}
        else:
            stands = is_same or len(case.reply.split()) <= _BARE
        unknown: Label = "undecided"
        return pair if stands else pair._replace(before=(unknown,) * len(pair.before))
