"""Asking a run's model some of its cases again, with the run's own prompt, settings and reader."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace

from factmorph.errors import FactmorphError, InvalidInput
from factmorph.files import write_lines
from factmorph.harness import Model, open_model
from factmorph.harness.calls import Calls
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.records.verdicts import COUNTED, Label
from factmorph.runs.folder import ASKED_AGAIN, Outcome, Run, read_lines
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import request_for
from factmorph.runs.reopening import Access, reopen_as_recorded
from factmorph.runs.verdicts import open_reader
from factmorph.settings.asking import Judging

Ask = Callable[[Sequence[str]], Sequence[Label | None]]
"""A further verdict for each qid, or None where no answer came."""


class Unreachable(FactmorphError):
    """The run's model cannot be asked, or does not answer as it did."""

    exit_code = 3


class Reasker:
    """It opens the model only once a reply is needed, and never reads the reply cache."""

    def __init__(self, run: Run, access: Access, progress: Progress) -> None:
        self._run, self._access, self.progress = run, access, progress
        self._stack = ExitStack()
        self._calls = self._stack.enter_context(Calls(access.limits))
        self._calls.spent = replace(access.spent)
        self._opened: tuple[Model, Reader] | None = None
        self._cases: dict[str, Case] = {}
        self._turns: Counter[str] = Counter()
        self.used: set[tuple[str, int]] = set()
        """The qid and turn of each reply that was handed out."""
        path = run.path / ASKED_AGAIN
        stored = read_lines(path, Result) if path.exists() else ()
        self._results = {(result.qid, result.repeat): result for result in stored}

    def open(self) -> tuple[Model, Reader]:
        if self._opened is None:
            try:
                judging = self._judging()
                model = self._stack.enter_context(closing(self._model()))
                reader = open_reader(judging, self._calls, None, device=model.device)
            except FactmorphError as error:
                raise Unreachable(str(error)) from None
            if reader.settings.judge != self._run.info.reader.judge:
                raise Unreachable(self._needs_its_judge())
            self._opened = model, reader
        return self._opened

    def load(self, qids: Sequence[str]) -> None:
        """Name the cases that may be asked. The others stay on disk."""
        if wanted := set(qids):
            self._cases = {case.qid: case for case in self._run.cases() if case.qid in wanted}

    def rewind(self) -> None:
        """Give the replies that have come once more, before asking for new ones."""
        self._turns.clear()

    def outcomes(self, qids: Sequence[str]) -> list[Outcome]:
        """A further result for each. A qid may be repeated."""
        slots = []
        for qid in qids:
            slots.append((qid, self._run.info.settings.repeats + self._turns[qid]))
            self._turns[qid] += 1
        if missing := [slot for slot in slots if slot not in self._results]:
            self._ask(missing)
        self.used.update(slots)
        return [(self._cases[slot[0]], self._results[slot]) for slot in slots]

    def keep(self) -> None:
        """Store the answers beside the run, so that gating it again gives the same outcome."""
        answers = [result for result in self._results.values() if answered(result)]
        if answers and self._opened:
            with suppress(InvalidInput):  # A folder that is only lent for reading can be gated.
                write_lines(self._run.path / ASKED_AGAIN, (x.model_dump_json() for x in answers))

    def close(self) -> None:
        self._stack.close()

    def _ask(self, slots: list[tuple[str, int]]) -> None:
        if not (self._opened or self._run.info.settings.is_logged):
            self.progress.say(f"Asking {self._run.summary.model} again.")
        model, reader = self.open()
        settings, refusals = self._run.info.settings, reader.settings.refusals
        requests = (
            ((qid, turn), request_for(self._cases[qid], settings, turn, refusals=refusals))
            for qid, turn in slots
        )
        try:
            replies = dict(self._calls.ask(model, requests, resuming=True))
        except InvalidInput as error:
            raise Unreachable(str(error)) from None
        pairs = [(self._cases[qid], reply) for (qid, _), reply in replies.items()]
        verdicts = reader.verdicts(pairs)
        if self._calls.stopped:
            raise Unreachable(self._calls.stopped)
        for slot, pair, verdict in zip(replies, pairs, verdicts, strict=True):
            self._results[slot] = Result.of(*pair, verdict, repeat=slot[1])

    def _model(self) -> Model:
        if self._access.model is None:
            return reopen_as_recorded(self._run.info, self._access.options)
        return open_model(self._access.model, self._access.options)

    def _judging(self) -> Judging:
        """A run does not store its judge's server, so a judge is never opened by its name alone."""
        used, given = self._run.info.reader, self._access.judging or Judging()
        if used.judge and not given.judge:
            raise Unreachable(self._needs_its_judge())
        judge = given.judge if used.judge else None
        return given.model_copy(update={"refusals": used.refusals, "nli": used.nli, "judge": judge})

    def _needs_its_judge(self) -> str:
        return f"Its replies were read by {self._run.info.reader.judge}. Name that with --judge."


def answered(result: Result) -> Label | None:
    return result.verdict if result.verdict in COUNTED and not result.is_blank_or_error else None
