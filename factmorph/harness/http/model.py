"""Asking a described endpoint, and telling a reply from a failure."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from factmorph.errors import InvalidInput
from factmorph.harness import failures
from factmorph.harness.endpoint import Endpoint
from factmorph.harness.http.description import (
    LISTS,
    SETTINGS,
    Description,
    filled,
    likely_meant,
    names_in,
)
from factmorph.harness.http.responses import Finder, Found
from factmorph.harness.model import Request
from factmorph.harness.redaction import masked
from factmorph.harness.refusals import Refusal
from factmorph.harness.replies import with_contexts
from factmorph.harness.served import ServedModel, overlaid
from factmorph.harness.streams import Stream
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions

_WEB_PAGE = re.compile(r"\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)


class HttpModel(ServedModel):
    gives_logprobs = False

    def __init__(
        self,
        file: str,
        described: Description,
        variables: Mapping[str, str],
        digest: str,
        endpoint: Endpoint,
        options: ModelOptions,
    ) -> None:
        super().__init__(f"http:{file}", endpoint, options)
        self._file, self._described, self._variables = file, described, variables
        self._finder = Finder(described)
        self.gives_contexts = described.contexts is not None
        self.takes_history = not described.names.isdisjoint(LISTS)
        self._columns = described.columns
        self._has_answered = False
        if options.extra_body and not self._takes(options.extra_body):
            raise InvalidInput(
                f"--extra-body adds fields to the [body] of {file}, which must have one, and "
                "cannot replace those with placeholders. Edit the file instead."
            )
        places = described.names | ({"system"} if "messages" in described.names else set())
        self.info = self.info.model_copy(
            update={
                "endpoint": endpoint.server,
                "settings": {**self.info.settings, "file_digest": digest},
                "sends": tuple(name for name in SETTINGS if name in places),
            }
        )

    def require_takes(self, request: Request) -> None:
        super().require_takes(request)
        for name in (x for x in self._columns if request.columns.get(x) in (None, "")):
            fix = "Give each row a value in a column of that name, other than the key's"
            if meant := likely_meant(name):
                fix = f"Write {{{meant}}}, or add a column of that name"
            raise InvalidInput(
                f"{self._file} has {{{name}}}, and nothing fills it. {fix}. "
                f"To send the braces as text, write {{!{name}}}."
            )

    def history_advice(self) -> str:
        return 'Put "{messages}" in its body, or "{history}" beside the question.'

    def body(self, request: Request) -> Any:
        return self._filled(request, self._variables)[0]

    def shown_body(self, request: Request) -> Any:
        body, query = self._filled(request, {})
        return {"query": query, "body": body} if query else body

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        request = requests[0]
        self._note_unused(request)
        body, query = self._filled(request, self._variables)
        try:
            sent = self.endpoint.post(body, timeout, query)
        except Refusal as refusal:
            advice = f"Check the headers in {self._file}, and the variables that they name."
            raise refusal.failure(self.endpoint.url, advice) from None
        found = (
            self._finder.in_stream(sent) if isinstance(sent, Stream) else self._finder.in_json(sent)
        )
        self._require_no_failure(found)
        reply = self.reply(
            request,
            self._text(found),
            thinking=found.thinking,
            ending=found.ending,
            tokens=None,
            usage=found.usage,
        )
        if self.gives_contexts and found.contexts is None:
            self.note(
                f"Some replies have nothing at {self._described.contexts}, and count as reporting "
                f"no contexts. If that is all of them, check contexts in {self._file}."
            )
        reply = with_contexts(reply, found.contexts, self.endpoint.redact)
        self._has_answered = True
        return [(0, reply)]

    def without_secrets(self, request: Request, reply: Reply) -> Reply:
        clean = super().without_secrets(request, reply)
        if clean.text != reply.text:
            self.note(
                "A reply held a key or a variable's value, which was masked. "
                f"If that is no secret, write it out in {self._file}."
            )
        return clean

    def _takes(self, extra: dict[str, Any]) -> bool:
        body = self._described.body
        return isinstance(body, dict) and (
            names_in(overlaid(body, _blanked(extra))) == names_in(body)
        )

    def _filled(self, request: Request, variables: Mapping[str, str]) -> tuple[Any, dict[str, Any]]:
        prompt = request.prompt if "system" in self.info.sends else request.plain_text
        values = {
            **{name: request.columns.get(name) for name in self._columns},
            **{name: getattr(request, name) for name in SETTINGS},
            "question": prompt,
            "prompt": prompt,
            "messages": request.messages,
            "history": request.earlier_messages,
            "seed": request.sample_seed,
            "uuid": str(uuid4()),
        }
        body = filled(self._described.body, values, variables)
        if self.options.extra_body:
            body = overlaid(body, self.options.extra_body)
        return body, filled(self._described.query, values, variables)

    def _note_unused(self, request: Request) -> None:
        """A run refuses these, but for its seed. Judges and detectors set them unasked."""
        for name in self.info.unsent(request):
            effect = "came first in the question" if name == "system" else "was not sent"
            self.note(f"{self._file} has no place for {{{name}}}, so it {effect}.")

    def _require_no_failure(self, found: Found) -> None:
        if found.failure is not None:
            raise failures.Transient(f"the server reports a failure: {self._shown(found.failure)}")
        if found.ending.finish == "blocked":
            raise failures.Blocked("the server's content filter")
        if found.ending.finish == "error":
            raise failures.Transient(
                f"the server gave up on the reply: {self._shown(found.sample)}"
            )

    def _text(self, found: Found) -> str:
        if found.text is not None and not _WEB_PAGE.match(found.text):
            return found.text
        if found.text is None and found.ending.finish == "length":
            return ""
        problem = f"no answer is at {self._described.reply or '$'} in {self._shown(found.sample)}"
        if self._has_answered:
            raise failures.Transient(problem)
        raise failures.Rejected(f"{problem}. Check reply in {self._file}.")

    def _shown(self, sent: Any) -> str:
        return self.endpoint.quoted(json.dumps(self._abridged(masked(sent)), ensure_ascii=False))

    def _abridged(self, value: Any, depth: int = 0) -> Any:
        """Short enough that a long text does not hide the fields after it."""
        if isinstance(value, dict | list) and depth > 5:
            return "..."
        if isinstance(value, dict):
            return {name: self._abridged(x, depth + 1) for name, x in value.items()}
        if isinstance(value, list):
            return [self._abridged(x, depth + 1) for x in value[:1]] + ["..."] * bool(value[1:])
        return self.endpoint.quoted(value, 120) if isinstance(value, str) and value else value


def _blanked(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _blanked(x) if isinstance(x, dict) else 0 for name, x in fields.items()}
