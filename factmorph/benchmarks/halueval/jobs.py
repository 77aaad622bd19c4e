"""Many calls that end in one file. Until it is written, the replies wait in a journal beside it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from factmorph.benchmarks.halueval.data import Task
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath, as_named
from factmorph.harness import Request, cache_for
from factmorph.harness.calls import Caller, Calls, SecondModel
from factmorph.harness.journal import ReplyJournal, discard
from factmorph.locks import locked
from factmorph.records.replies import Reply
from factmorph.runs.progress import Progress
from factmorph.runs.prompts import require_sent
from factmorph.settings.asking import ModelOptions, Prompting
from factmorph.tables import is_json

RESUME = "The same command, without --fresh, asks only for what is missing."


@dataclass
class Job:
    named: Path
    path: Path
    caller: Caller
    progress: Progress
    unfinished: str | None = None
    """Why replies are missing."""

    @property
    def output(self) -> Path:
        return as_named(self.named, self.path)

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """A reply to each request, which is an `error` if none could be had."""
        wanted = set(map(self.caller.key_of, requests))
        stored = {call.key for call in self.caller.journal or () if call.reply.finish != "error"}
        if others := len(stored - wanted):
            raise InvalidInput(
                f"An unfinished job for {self.output} holds {others:,} replies to other prompts, "
                "settings or weights. Finish it, name another file with -o, or add --fresh."
            )
        if stored:
            self.progress.say(f"Resuming with {len(stored):,} of {len(wanted):,} replies.")
        arriving = self.caller.ask(enumerate(requests))
        found = dict(self.progress.over(arriving, "Replies", len(requests)))
        replies = [found[at] for at in range(len(requests))]
        if failed := [reply.detail for reply in replies if reply.finish == "error"]:
            cause = (self.caller.calls.stopped or failed[-1]).rstrip(".")
            self.unfinished = f"{len(failed):,} of the {len(found):,} calls have no reply. {cause}."
        return replies

    def ask_all(self, requests: Sequence[Request]) -> list[Reply]:
        replies = self.ask(requests)
        if self.unfinished:
            raise BrokenRun(f"{self.unfinished} {RESUME}")
        return replies


@contextmanager
def opening_job(
    task: Task,
    output: StrPath | None,
    model: SecondModel,
    options: ModelOptions | None,
    chosen: Prompting,
    calls: Calls,
    progress: bool,
) -> Iterator[Job]:
    """With no `output`, the file is named for the model. `chosen` is the user's own decoding.

    The journal goes when the job is done, so that old replies never speak for a new model.
    """
    here = Path.cwd()  # The model's code may change the working folder.
    with calls, ExitStack() as stack:
        opened = calls.open(model, options)
        require_sent(chosen, opened.info)
        named = Path(output or _free_name(task, opened.info.spec, here))
        path = here / named
        unfinished = path.with_name(f"{path.name}.unfinished")
        _check_output(as_named(named, path), replace=calls.ask_again or unfinished.exists())
        lock = path.with_name(f".{path.name}.lock")
        busy = f"Another process is writing {named}. Wait for it."
        stack.enter_context(locked(lock, guards=named, busy=busy, stays=lambda: False))
        if calls.ask_again:
            discard(unfinished)
        cache = None if calls.ask_again else cache_for(opened)
        cache = cache and stack.enter_context(closing(cache))
        with closing(ReplyJournal(unfinished)) as journal:
            caller = calls.to(opened, journal=journal, cache=cache, trial=True, may_be_silent=True)
            job = Job(named, path, caller, Progress(progress))
            yield job
        if not job.unfinished:
            discard(unfinished)


def _free_name(task: Task, spec: str, folder: Path) -> Path:
    model = re.sub(r"[^\w.-]+", "_", spec.partition(":")[2])[-100:]
    endings = ("" if number == 1 else f".{number}" for number in count(1))
    names = (Path(task.name, f"{task.name}_{model}_results{end}.json") for end in endings)
    return next(name for name in names if not (folder / name).exists())


def _check_output(output: Path, *, replace: bool) -> None:
    if not is_json(output):
        raise InvalidInput(f"{output} would hold JSON Lines. End its name with .json or .jsonl.")
    if output.exists() and not output.is_file():
        raise InvalidInput(f"{output} is not a file. Name a file to write.")
    if output.exists() and not replace:
        raise InvalidInput(
            f"{output} exists. Name another file with -o, or add --fresh to ask again in its place."
        )
