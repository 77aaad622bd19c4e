"""Further cases put to a run's model, with the run's own prompt and settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from factmorph.harness.calls import Caller
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.runs import RunSettings
from factmorph.records.verdicts import FAILED
from factmorph.runs.prompts import request_for


def is_failure(result: Result) -> bool:
    return result.verdict in FAILED


@dataclass(frozen=True)
class Examiner:
    caller: Caller
    settings: RunSettings
    reader: Reader

    def results(self, cases: Sequence[Case]) -> list[Result]:
        """In the order of the cases. One that got no reply is an `error`."""
        refusals = self.reader.settings.refusals
        requests = (request_for(case, self.settings, refusals=refusals) for case in cases)
        replies = dict(self.caller.ask(enumerate(requests)))
        pairs = [(case, replies[at]) for at, case in enumerate(cases)]
        verdicts = self.reader.verdicts(pairs)
        self.note_failures(v.why for v in verdicts if v.label == "error")
        return [Result.of(*pair, verdict) for pair, verdict in zip(pairs, verdicts, strict=True)]

    def note_failures(self, whys: Iterable[str]) -> None:
        """A judge can fail without a failed call, and that too must leave the run unfinished."""
        if not self.caller.calls.unfinished:
            self.caller.calls.failures += whys
