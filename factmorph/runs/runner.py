"""Asking a run's cases, with each result stored as it arrives."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from factmorph.harness import Model, ReplyCache, Request
from factmorph.harness.calls import Calls
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo
from factmorph.records.summaries import Summary
from factmorph.runs.folder import Outcome, Run
from factmorph.runs.logs import Log
from factmorph.runs.plan import Plan, Slot, nothing_to_replace
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import request_for, settings_sent
from factmorph.runs.selection import Selection
from factmorph.runs.writer import RunWriter


class Runner:
    def __init__(
        self,
        folder: RunWriter,
        selection: Selection,
        info: RunInfo,
        plan: Plan,
        calls: Calls,
        progress: Progress,
    ) -> None:
        self._folder, self._selection, self._plan = folder, selection, plan
        self._calls, self._progress = calls, progress
        self.info = info
        self._earlier_notes: tuple[str, ...] = ()
        if plan.kept and folder.info:
            self.info = info.model_copy(update={"started": folder.info.started})
            self._earlier_notes = folder.summary.notes if folder.summary else ()

    def ask(
        self,
        model: Model,
        cache: ReplyCache | None,
        logprobs: int | None,
        meanwhile: Callable[[], object],
    ) -> None:
        """Make the trial call, and open the folder. `wait` or `outcomes` asks the rest."""
        self._arrivals = self._asking(model, cache, logprobs, meanwhile)
        next(self._arrivals)

    def wait(self) -> None:
        """Until every reply is stored."""
        deque(self._arrivals, maxlen=0)

    def close(self) -> None:
        self._arrivals.close()

    def outcomes(self) -> Iterator[Outcome]:
        """Every case with its results, in order. One that was never asked is an `error`.

        Each comes as soon as its reply has, so that a run is counted while it waits for its server.
        """
        stored = self._folder.results
        for case in self._selection.cases():
            for repeat in range(self.info.settings.repeats):
                result = stored.get((case.qid, repeat))
                while result is None and next(self._arrivals, False):
                    result = stored.get((case.qid, repeat))
                if result is None:
                    reply = self._calls.no_reply()
                    result = Result.of(case, reply, verdict_by_rules(case, reply), repeat=repeat)
                yield case, result
        self.wait()

    def store(self, outcomes: Iterable[Outcome]) -> Summary:
        info = self.info
        summary = self._folder.store_results(info, outcomes)
        if self.info != info:  # The server refused a setting only after its first reply.
            self._folder.reopen(self.info)
        return summary

    def finish(self, summary: Summary, *, notes: list[str]) -> Run:
        ending = {
            "stopped": self._calls.unfinished,
            "notes": tuple(dict.fromkeys((*self._earlier_notes, *notes))),
        }
        return self._folder.finish(self.info, summary.model_copy(update=ending))

    def _asking(
        self,
        model: Model,
        cache: ReplyCache | None,
        logprobs: int | None,
        meanwhile: Callable[[], object],
    ) -> Generator[bool, None, None]:
        """It pauses once the folder is open, and after each reply that it has stored."""
        plan, folder = self._plan, self._folder
        in_flight: dict[Slot, Case] = {}
        self._announce()
        clock_start = time.monotonic() - plan.elapsed
        requests = self._requests(in_flight, logprobs)
        replies = (
            ((slot, model.reply_to(slot[0])) for slot, _ in requests)
            if isinstance(model, Log)
            else self._calls.ask(
                model, requests, cache, resuming=plan.kept > 0, meanwhile=meanwhile
            )
        )
        with closing(replies), self._progress.counting("Replies", plan.total, plan.kept) as advance:
            first = self._trial(replies)
            self._record_what_is_sent(model)
            begin = folder.resume if plan.kept else folder.start
            begin(self.info, self._selection.json_lines(), self._selection.sheet)
            yield True
            for slot, reply in chain(first, replies):
                case, elapsed = in_flight.pop(slot), time.monotonic() - clock_start
                verdict = verdict_by_rules(case, reply)
                folder.results.add(Result.of(case, reply, verdict, repeat=slot[1], elapsed=elapsed))
                advance()
                yield True
        self._record_what_is_sent(model)
        if retries := self._calls.spent.retries:
            self._progress.say(
                f"{retries:,} of the {self._calls.spent.calls:,} calls were retries."
            )

    def _record_what_is_sent(self, model: Model) -> None:
        settings = settings_sent(self.info.settings, model)
        self.info = self.info.model_copy(update={"settings": settings})

    def _trial(self, replies: Iterator[tuple[Slot, Reply]]) -> list[tuple[Slot, Reply]]:
        """The folder stays as it is until a call has shown that the settings work.

        Replies that `--fresh` would discard stay until the model has given one in their place.
        """
        if self._plan.kept or not any(x.has_reply for x in self._folder.results.ever_added()):
            return list(islice(replies, 1))
        first = []
        for slot, reply in replies:
            first.append((slot, reply))
            if reply.finish != "error":
                return first
        raise nothing_to_replace(self._folder.path, self._calls.stopped or first[-1][1].detail)

    def _announce(self) -> None:
        kept, left, total = self._plan.kept, len(self._plan.pending), self._plan.total
        if kept:
            self._progress.say(f"{self._folder.path} holds {kept:,} of the {total:,} replies.")
        if left:
            wanted = "one reply" if left == 1 else f"{left:,} replies"
            verb = "Reading" if self.info.settings.is_logged else "Asking"
            self._progress.say(f"{verb} {self.info.settings.model} for {wanted}.")

    def _requests(
        self, in_flight: dict[Slot, Case], logprobs: int | None
    ) -> Iterator[tuple[Slot, Request]]:
        settings, refusals = self.info.settings, self.info.reader.refusals
        for qid, repeat in self._plan.pending:
            case = in_flight[qid, repeat] = self._selection.case(qid)
            request = request_for(case, settings, repeat, refusals=refusals)
            if logprobs is not None:
                request = request.model_copy(update={"logprobs": logprobs})
            yield (qid, repeat), request
