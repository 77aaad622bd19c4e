"""The calls of one run: its limits and budgets, shared by every model that it asks."""

from collections import defaultdict
from collections.abc import Generator, Hashable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Model, ReplyCache, Request, Spent, ask
from factmorph.harness.journal import Journal
from factmorph.records.base import short_hash
from factmorph.records.replies import Reply
from factmorph.records.runs import FollowUp
from factmorph.settings.asking import Limits

Key = TypeVar("Key", bound=Hashable)

NOT_ASKED = "Not asked."


@dataclass
class Calls:
    """Once a budget is spent or a server has gone, no more calls are made."""

    limits: Limits
    spent: Spent = field(default_factory=Spent)
    stopped: str | None = None
    failed_follow_ups: list[str] = field(default_factory=list)
    """Why each follow-up got no reply."""

    @property
    def unfinished(self) -> str | None:
        """Why the run needs resuming, apart from any `error` among its results."""
        if self.stopped or not self.failed_follow_ups:
            return self.stopped
        count, last = len(self.failed_follow_ups), self.failed_follow_ups[-1]
        return f"{count:,} of the follow-up calls failed, the last with: {last}"

    def ask(
        self,
        model: Model,
        requests: Iterable[tuple[Key, Request]],
        cache: ReplyCache | None = None,
        *,
        resuming: bool = False,
    ) -> Generator[tuple[Key, Reply], None, None]:
        """Yield replies as they come. If the run stops, they end early and `stopped` says why."""
        if self.stopped:
            return
        try:
            yield from ask(
                model, requests, self.limits, cache=cache, spent=self.spent, resuming=resuming
            )
        except BrokenRun as stop:
            self.stopped = str(stop)

    def no_reply(self) -> Reply:
        return Reply(finish="error", detail=f"{NOT_ASKED} {self.stopped or ''}".strip())


class KeepsFollowUps(Protocol):
    @property
    def follow_ups(self) -> Journal[str, FollowUp]: ...


@dataclass
class FollowUps:
    """Further calls about a run's replies, for a judge or a diagnosis.

    Each reply is stored in the run folder. A pass that is interrupted just starts again, and pays
    only for the calls that it had not yet made.
    """

    model: Model
    calls: Calls
    folder: KeepsFollowUps
    cache: ReplyCache | None = None
    again: bool = False
    """Whether to replace the stored replies, because the model behind the name has changed."""

    def ask(self, requests: Iterable[tuple[Key, Request]]) -> Iterator[tuple[Key, Reply]]:
        """Give every request a reply, which is an `error` if none could be had.

        The requests are held in memory, and equal ones share a call.
        """
        waiting: dict[str, list[Key]] = defaultdict(list)
        new: dict[str, Request] = {}
        for key, request in requests:
            digest = short_hash(self.model.info.model_dump(), request.model_dump())
            if not self.again and (stored := self.folder.follow_ups.get(digest)):
                yield key, stored.reply.model_copy(update={"cached": True})
            else:
                waiting[digest].append(key)
                new[digest] = request
        for digest, reply in self._ask_anew(new):
            if reply.finish == "error":
                self.calls.failed_follow_ups.append(reply.detail)
            yield from ((key, reply) for key in waiting[digest])

    def _ask_anew(self, requests: dict[str, Request]) -> Iterator[tuple[str, Reply]]:
        unanswered = dict(requests)
        # One request that is always rejected must not hold up those behind it.
        replies = self.calls.ask(self.model, requests.items(), self.cache, resuming=True)
        try:
            with closing(replies):
                for digest, reply in replies:
                    prompt = unanswered.pop(digest).prompt
                    if reply.finish != "error":
                        self.folder.follow_ups.add(FollowUp(key=digest, prompt=prompt, reply=reply))
                    yield digest, reply
        except InvalidInput as refusal:
            # By now the run holds replies, so it is unfinished rather than a mistake in usage.
            self.calls.stopped = str(refusal)
        yield from ((digest, self.calls.no_reply()) for digest in unanswered)
