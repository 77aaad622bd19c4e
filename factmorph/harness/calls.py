"""The calls of one command, and the one way to ask a second model.

    with Calls(limits) as calls:
        judge = calls.to(spec, journal=journal)
        replies = judge.ask(enumerate(requests))

A reply goes to the journal as it arrives, and a failed call is made again. So an interrupted
command just starts again, and pays only for what is missing.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import open_model
from factmorph.harness.cache import ReplyCache
from factmorph.harness.journal import ReplyJournal
from factmorph.harness.model import Model, Request
from factmorph.harness.replies import is_spent_on_thinking
from factmorph.harness.scheduler import Spent, ask
from factmorph.records.base import short_hash
from factmorph.records.replies import Reply
from factmorph.records.runs import FollowUp
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec, OtherModel
from factmorph.terminal import clipped, one_line, printable
from factmorph.text.error_messages import is_error_message

Key = TypeVar("Key", bound=Hashable)

SecondModel = ModelSpec | OtherModel
"""How a judge, helper, verifier, checker or paraphraser is named."""
Ask = Callable[[Iterable[tuple[int, Request]]], Iterable[tuple[int, Reply]]]
AskModel = Callable[[Model, Iterable[tuple[int, Request]]], Iterable[tuple[int, Reply]]]

NOT_ASKED = "Not asked."

_EMPTY = Reply(finish="error", detail="The reply is empty.")
_A_FEW = 3
_A_SMALL_SHARE = 0.02

_STATUS = re.compile(r"\b[45]\d\d\b")
_STATUS_LINE = re.compile(
    r"\W*(?:<!doctype html|<html|(?:http\S*|status(?: code)?)\W+[45]\d\d\b"
    r"|40[134]\W+(?:forbidden|not found)|\{.{0,200}\"(?:status|code)\w*\"\W+[45]\d\d\b)",
    re.IGNORECASE,
)
_OUTAGE_WORDS = re.compile(
    r"healthy upstream|upstream (?:connect|request)|quota exceeded|your (?:current )?quota"
    r"|(?:invalid|incorrect|missing) api[ _]key|rate.?limit|(?:is|are|currently) overloaded"
    r"|temporarily unavailable|try again later"
    r"|(?-i:\bE(?:CONN|TIMED)[A-Z]+|[a-z](?:Error|Exception):)",
    re.IGNORECASE,
)
_LONGEST_OUTAGE = 300
_GIVES_A_LABEL = re.compile(r"(?i:\b(?:yes|no))\W{0,4}$|\b(?:SUPPORT|CONTRADICT|NEI)\b")
_ASKS_ABOUT_ERRORS = re.compile(r"(?:error|exception|http |status code)[^.\n]{0,200}\?", re.I)

_log = logging.getLogger(__name__)


class Calls:
    """The limits and budgets that all the models of one command share.

    Once a budget is spent or a server has gone, no more calls are made. `ask_again` drops the
    replies that second models gave to earlier commands, so the work resumes without it.
    """

    def __init__(self, limits: Limits | None = None, *, ask_again: bool = False) -> None:
        self.limits, self.ask_again = limits or Limits(), ask_again
        self.spent = Spent()
        self.stopped: str | None = None
        self.failures: list[str] = []
        """Why each follow-up call got no reply."""
        self._opened = ExitStack()
        self._stored_now: set[tuple[Path, str]] = set()
        self._dropped: set[tuple[Path, str]] = set()
        self._warned_of: set[str] = set()
        self._lead: Counter[str] = Counter()
        """By model: how many more of its replies had text than had none."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def unfinished(self) -> str | None:
        """Why the command needs resuming, apart from any `error` among its results."""
        if self.stopped or not self.failures:
            return self.stopped
        count, last = len(self.failures), self.failures[-1]
        return f"{count:,} of the follow-up calls failed, the last with: {last}"

    def open(self, named: SecondModel, options: ModelOptions | None = None) -> Model:
        """The model stays open until the `with` block ends."""
        return self._opened.enter_context(closing(open_model(*spec_and_options(named, options))))

    def to(
        self,
        model: Model | SecondModel,
        options: ModelOptions | None = None,
        *,
        journal: ReplyJournal | None = None,
        cache: ReplyCache | None = None,
        tested: bool = False,
        trial: bool = False,
        may_be_silent: bool = False,
    ) -> "Caller":
        """Ask `model` through the result, whose fields say what the keywords do."""
        opened = model if isinstance(model, Model) else self.open(model, options)
        return Caller(self, opened, journal, cache, tested, trial, may_be_silent)

    def drop_old_replies(self, journal: ReplyJournal | None, *models: Model) -> None:
        """Under `ask_again`. Do it for all models at the start: the command may be cut off."""
        for name in (model.info.spec for model in models):
            if self.ask_again and journal and (journal.path, name) not in self._dropped:
                self._dropped.add((journal.path, name))
                journal.drop(name)

    def for_detectors(
        self, tested: Model, journal: ReplyJournal | None = None, cache: ReplyCache | None = None
    ) -> AskModel:
        """Detectors ask the tested model, whose `cache` this is, and others."""

        def ask_model(
            model: Model, requests: Iterable[tuple[int, Request]]
        ) -> Iterator[tuple[int, Reply]]:
            own = model is tested
            caller = Caller(self, model, journal, cache if own else None, own, may_be_silent=True)
            return caller.ask(requests)

        return ask_model

    def ask(
        self,
        model: Model,
        requests: Iterable[tuple[Key, Request]],
        cache: ReplyCache | None = None,
        *,
        resuming: bool = False,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Generator[tuple[Key, Reply], None, None]:
        """Yield replies as they come, unchecked and unstored. On a stop they end early."""
        if self.stopped:
            return
        try:
            yield from ask(
                model,
                requests,
                self.limits,
                cache=cache,
                spent=self.spent,
                resuming=resuming,
                meanwhile=meanwhile,
            )
        except BrokenRun as stop:
            self.stopped = str(stop)

    def no_reply(self) -> Reply:
        return Reply(finish="error", detail=f"{NOT_ASKED} {self.stopped or ''}".strip())


@dataclass(frozen=True)
class Caller:
    """Asks one model, within a command's limits."""

    calls: Calls
    model: Model
    journal: ReplyJournal | None = None
    cache: ReplyCache | None = None
    tested: bool = False
    """It is the model under test, so whatever it says is its answer, and is never replaced."""
    trial: bool = False
    """A wrong key or name is bad usage. Otherwise work is under way, and it only stops."""
    may_be_silent: bool = False
    """Its job counts an empty reply, so that is a failure only where most replies fail."""
    worth_keeping: Callable[[str], bool] = lambda text: True
    """A text that fails this is not stored, since it may be a failure in words that we lack."""

    @property
    def name(self) -> str:
        return self.model.info.spec

    @property
    def is_bare_model(self) -> bool:
        """Whether the replies come straight from known weights, with no code in between."""
        return self.model.in_process or self.model.info.pinned

    def key_of(self, request: Request) -> str:
        return short_hash(self.model.info.model_dump(), request.model_dump())

    def ask(self, requests: Iterable[tuple[Key, Request]]) -> Iterator[tuple[Key, Reply]]:
        """Give every request a reply, which is an `error` if none could be had.

        The requests are held in memory, and equal ones share a call.
        """
        waiting: dict[str, list[Key]] = defaultdict(list)
        new: dict[str, Request] = {}
        resuming, answered = not self.trial, 0
        if not self.tested:
            self.calls.drop_old_replies(self.journal, self.model)
        for key, request in requests:
            digest = self.key_of(request)
            if stored := self._stored(digest, request):
                resuming = True
                answered += bool(stored.text.strip())
                yield key, stored
            else:
                waiting[digest].append(key)
                new[digest] = request
        for digest, reply in self._ask_anew(new, resuming, answered):
            if reply.finish == "error":
                self.calls.failures.append(reply.detail)
            yield from ((key, reply) for key in waiting[digest])

    def texts(self, requests: Sequence[Request]) -> list[str]:
        """What the model says to each request. A failed call raises `BrokenRun`."""
        replies = replies_to(requests, self.ask)
        if why := first_failure(replies):
            raise BrokenRun(f"A call of {self.name} failed: {why}")
        return [reply.text.strip() for reply in replies]

    def keeps(self, reply: Reply) -> bool:
        """Whether the journal takes this reply."""
        if reply.finish != "stop" or self.is_bare_model:
            return reply.finish != "error"
        return self.worth_keeping(reply.text)

    def _stored(self, digest: str, request: Request) -> Reply | None:
        call = self.journal.get(digest) if self.journal else None
        if not (self.journal and call):
            return None
        checked = self._checked(request, call.reply)
        if not (self.keeps(checked) or (checked is _EMPTY and self.may_be_silent)):
            return None
        if not self.tested and (self.journal.path, digest) not in self.calls._stored_now:
            if self.journal.is_dropped(digest, self.name):
                return None
            if not self.model.info.pinned and self.name not in self.calls._warned_of:
                self.calls._warned_of.add(self.name)
                _log.warning(
                    "Stored replies of %s are used. If it has changed, add --ask-again.",
                    printable(self.name),
                )
        return call.reply.model_copy(update={"cached": True})

    def _ask_anew(
        self, requests: dict[str, Request], resuming: bool, answered: int
    ) -> Iterator[tuple[str, Reply]]:
        """Empty replies wait until the others, and the `answered` before, show what they mean."""
        unanswered, failed = dict(requests), 0
        silent: dict[str, Reply] = {}
        repeated: dict[str, Reply] = {}
        replies = self.calls.ask(self.model, requests.items(), self.cache, resuming=resuming)
        try:
            with closing(replies):
                for digest, given in replies:
                    request = unanswered.pop(digest)
                    reply = self._checked(request, given)
                    failed += reply.finish == "error"
                    answered += reply.finish != "error"
                    if reply is _EMPTY and self.may_be_silent:
                        silent[digest] = given
                    elif reply is not given and self._comes_again(digest, request, reply):
                        repeated[digest] = reply
                    else:
                        yield digest, self._store(digest, request, reply)
        except InvalidInput as refusal:
            if self.trial:
                raise
            self.calls.stopped = str(refusal)
        self.calls._lead[self.name] += answered - failed
        # A job's last batch may be too small to judge by itself.
        is_up = failed <= answered or (failed <= _A_FEW and self.calls._lead[self.name] >= 0)
        for digest, given in silent.items():
            yield digest, self._store(digest, requests[digest], given if is_up else _EMPTY)
        # What a model always says to a few prompts is no outage, and must not stop a job for good.
        is_its_way = is_up and failed <= max(_A_FEW, _A_SMALL_SHARE * answered)
        for digest, reply in repeated.items():
            yield digest, self._store(digest, requests[digest], Reply() if is_its_way else reply)
        yield from ((digest, self.calls.no_reply()) for digest in unanswered)

    def _comes_again(self, digest: str, request: Request, failure: Reply) -> bool:
        """Whether an earlier command met the same error text. It is noted for the next one."""
        if not (self.journal and self.may_be_silent):
            return False
        earlier = self.journal.get(digest)
        if earlier and earlier.reply == failure:
            return True
        self.journal.add(FollowUp(key=digest, prompt=request.prompt, reply=failure))
        return False

    def _store(self, digest: str, request: Request, reply: Reply) -> Reply:
        if self.journal and self.keeps(reply):
            self.journal.add(FollowUp(key=digest, prompt=request.prompt, reply=reply))
            self.calls._stored_now.add((self.journal.path, digest))
        return reply

    def _checked(self, request: Request, reply: Reply) -> Reply:
        if self.tested or self.is_bare_model:
            return reply
        return _hidden_failure(request, reply) or reply


def spec_and_options(
    named: SecondModel, options: ModelOptions | None
) -> tuple[ModelSpec, ModelOptions | None]:
    """An `OtherModel` brings its own server and key."""
    if not isinstance(named, OtherModel):
        return named, options
    server = named.model_dump(exclude={"spec"}, exclude_none=True)
    return named.spec, (options or ModelOptions()).model_copy(update=server)


def replies_to(requests: Sequence[Request], ask: Ask) -> list[Reply]:
    """In the order of the requests."""
    found = dict(ask(enumerate(requests))) if requests else {}
    return [found[at] for at in range(len(requests))]


def with_room_to_think(requests: Sequence[Request], ask: Ask) -> Iterator[tuple[int, Reply]]:
    """For a token limit of our own, which is meant for the answer alone.

    A request whose limit went on reasoning is asked again without one.
    """
    again = {}
    for at, reply in ask(enumerate(requests)) if requests else ():
        if is_spent_on_thinking(reply):
            again[at] = requests[at].model_copy(update={"max_tokens": None})
        else:
            yield at, reply
    if again:
        yield from ask(again.items())


def first_failure(replies: Iterable[Reply]) -> str | None:
    failed = (reply.detail or "The call failed." for reply in replies if reply.finish == "error")
    return next(failed, None)


def _hidden_failure(request: Request, reply: Reply) -> Reply | None:
    """Pipelines and gateways catch a failure, and return its text or ""."""
    said, prompt = reply.text.strip(), request.prompt.casefold()
    # A model wrote what a server has counted, and would write it again however often we ask.
    was_generated = bool(reply.completion_tokens or reply.thinking)
    if reply.finish != "stop" or (was_generated and not _STATUS.search(said)):
        return None
    if not said:
        return _EMPTY
    if _GIVES_A_LABEL.search(said) or not _reads_as_an_outage(said, prompt):
        return None
    if _ASKS_ABOUT_ERRORS.search(prompt) and not _STATUS.search(said):
        return None
    why = f'The reply is an error message: "{clipped(one_line(said), 200)}"'
    return Reply(finish="error", detail=why)


def _reads_as_an_outage(said: str, prompt: str) -> bool:
    """Words that the prompt has too, as in "Unauthorized access is a crime", are no sign."""
    if is_error_message(said) or _STATUS_LINE.match(said):
        return " ".join(said.casefold().split()[:2]) not in prompt
    if len(said) > _LONGEST_OUTAGE:
        return False
    return any(words.casefold() not in prompt for words in _OUTAGE_WORDS.findall(said))
