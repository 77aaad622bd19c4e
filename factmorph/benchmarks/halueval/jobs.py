"""Many calls that end in one file. Until it is written, the replies wait in a journal beside it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Model, Request, cache_for
from factmorph.harness.calls import Calls
from factmorph.harness.journal import Journal, discard, follow_ups_in
from factmorph.locks import locked
from factmorph.records.base import short_hash
from factmorph.records.replies import Reply
from factmorph.records.runs import FollowUp
from factmorph.runs.progress import Progress
from factmorph.tables import is_json

RESUME = "The same command, without --fresh, asks only for what is missing."


@dataclass
class Job:
    output: Path
    model: Model
    calls: Calls
    journal: Journal[str, FollowUp]
    progress: Progress
    fresh: bool
    unfinished: str | None = None
    """Why replies are missing."""

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply to each request, which is an `error` if none could be had."""
        model = self.model.info.model_dump()
        keys = [short_hash(model, request.model_dump()) for request in requests]
        distinct = dict(zip(keys, requests, strict=True))
        replies = {kept.key: kept.reply for kept in self.journal}
        if others := len(replies.keys() - distinct.keys()):
            raise InvalidInput(
                f"An unfinished job for {self.output} holds {others:,} replies to other prompts, "
                "settings or weights. Finish it, name another file with -o, or add --fresh."
            )
        pending = [(key, request) for key, request in distinct.items() if key not in replies]
        if replies:
            self.progress.say(f"Resuming with {len(replies):,} of {len(distinct):,} replies.")
        with ExitStack() as stack:
            cache = None if self.fresh else cache_for(self.model)
            cache = cache and stack.enter_context(closing(cache))
            count = self.progress.counting("Replies", len(distinct), len(replies))
            advance = stack.enter_context(count)
            arriving = self.calls.ask(self.model, pending, cache, resuming=bool(replies))
            for key, reply in stack.enter_context(closing(arriving)):
                replies[key] = reply
                if reply.finish != "error":
                    self.journal.add(FollowUp(key=key, prompt=distinct[key].prompt, reply=reply))
                advance()
        found = [replies.get(key) or self.calls.no_reply() for key in keys]
        if failed := [reply.detail for reply in found if reply.finish == "error"]:
            cause = (self.calls.stopped or failed[-1]).rstrip(".")
            self.unfinished = f"{len(failed):,} of the {len(found):,} calls have no reply. {cause}."
        return found

    def ask_all(self, requests: Sequence[Request]) -> list[Reply]:
        replies = self.ask(requests)
        if self.unfinished:
            raise BrokenRun(f"{self.unfinished} {RESUME}")
        return replies


def check_output(output: Path, *, fresh: bool) -> None:
    if not is_json(output):
        raise InvalidInput(f"{output} would hold JSON Lines. End its name with .json or .jsonl.")
    if output.exists() and not output.is_file():
        raise InvalidInput(f"{output} is not a file. Name a file to write.")
    if output.exists() and not (fresh or _journal_of(output).exists()):
        raise InvalidInput(
            f"{output} exists. Name another file with -o, or add --fresh to ask again in its place."
        )


@contextmanager
def working_on(
    output: Path, model: Model, calls: Calls, *, fresh: bool, progress: bool
) -> Iterator[Job]:
    """The journal goes when the job is done, so that old replies never speak for a new model."""
    path = _journal_of(output)
    lock = output.with_name(f".{output.name}.lock")
    with locked(lock, guards=output, busy=f"Another process is writing {output}. Wait for it."):
        try:
            if fresh:
                discard(path)
            with closing(follow_ups_in(path)) as journal:
                job = Job(output, model, calls, journal, Progress(progress), fresh)
                yield job
            if not job.unfinished:
                discard(path)
        finally:
            lock.unlink(missing_ok=True)


def _journal_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.unfinished")
