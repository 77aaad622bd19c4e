"""Calls to a model that judges, where an error message in place of a reply is a failed call."""

import re
from collections.abc import Generator, Iterable
from contextlib import closing

from factmorph.harness import Model, ReplyCache, Request
from factmorph.harness.calls import Calls, Key
from factmorph.reader.reply.refusals import outage
from factmorph.records.cases import Case
from factmorph.records.replies import Reply

_PIPELINES = ("python:", "http:")
"""These may catch a failure and return its text. A model's own words are never a failure."""
_JUDGEMENT = re.compile(r"(?i:\b(?:yes|no))\W{0,4}$|\b(?:SUPPORT|CONTRADICT|NEI)\b")
_ANY_CASE = Case(question="Is it so?", answer="Yes")


class JudgingCalls(Calls):
    """Such a reply is not stored, so the same command asks for it again."""

    def ask(
        self,
        model: Model,
        requests: Iterable[tuple[Key, Request]],
        cache: ReplyCache | None = None,
        *,
        resuming: bool = False,
    ) -> Generator[tuple[Key, Reply], None, None]:
        asked = dict(requests)
        with closing(super().ask(model, asked.items(), cache, resuming=resuming)) as replies:
            for key, reply in replies:
                why = model.info.spec.startswith(_PIPELINES) and _failure(asked[key], reply.text)
                yield key, Reply(finish="error", detail=why) if why else reply


def _failure(request: Request, text: str) -> str | None:
    """A claim such as "Unauthorized access is a crime" opens with words of the prompt."""
    found = outage(_ANY_CASE, text)
    if not found or found.kind == "declined" or _JUDGEMENT.search(text):
        return None
    opening = " ".join(text.casefold().split()[:2])
    return None if opening in request.prompt.casefold() else found.why
