"""`openai:NAME`: any server with OpenAI's chat completions API, Azure included."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import SplitResult

from pydantic import JsonValue, ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.harness import failures
from factmorph.harness.endings import Ending
from factmorph.harness.endpoint import Endpoint, parse_url, read_key
from factmorph.harness.joining import Joiner
from factmorph.harness.model import D, Model, Request, accept_only
from factmorph.harness.openai_replies import Completion, completion_of
from factmorph.harness.refusals import Bounds, Refusal
from factmorph.harness.served import OPTIONS, ServedModel, overlaid, without_unset
from factmorph.harness.streams import Stream
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions

_OPENAI_URL = "https://api.openai.com/v1"
_OLLAMA = "fp_ollama"
_LONG = 1500
"""Tokens, by estimate, that may not fit in Ollama's smallest default context."""
_ROUTE = "/chat/completions"
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_THINKING_SWITCHES = ("chat_template_kwargs", "reasoning_effort")
# Fields that a request can do without, in the order in which they are given up.
_OPTIONAL = (*_THINKING_SWITCHES, "top_logprobs", "logprobs", "temperature", "top_p", "seed")
# Counts that may be moved within a server's bounds, and what refusals call them.
_COUNTS = {
    "top_logprobs": re.compile(r"logprobs"),
    "max_tokens": re.compile(r"max_(completion_|output_|new_)?tokens"),
}
_OUT_OF_RANGE = re.compile(r"(above|below)_m(ax|in)_value|between|or equal to|must be in")
_ONLY_ONE = re.compile(r"\b(both|only one|together|exclusive|same time|simultaneously)\b")
_SMALLEST_LIMIT = 16
"""The fewest tokens that all of OpenAI's models take as a limit."""


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "openai", *OPTIONS)
    base_url = options.base_url or os.environ.get("OPENAI_BASE_URL")
    url = parse_url(base_url or _OPENAI_URL)
    azure = (url.hostname or "").endswith(_AZURE_HOSTS) or "api-version=" in url.query
    variable = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
    key = read_key(options, variable)
    if not (key or base_url or options.headers):
        raise InvalidInput(
            f"openai:{name} needs a key or another server. "
            "Set OPENAI_API_KEY, or give --base-url (such as http://localhost:8000/v1)."
        )
    headers = {"api-key": key} if azure else {"Authorization": f"Bearer {key}"}
    endpoint = Endpoint(_completions_url(url, name, azure), headers if key else {}, options)
    return OpenAIModel(name, endpoint, options, options.api_key_env or variable)


def _completions_url(url: SplitResult, name: str, azure: bool) -> SplitResult:
    path = url.path.rstrip("/").removesuffix(_ROUTE)
    if not path and azure:
        path = f"/openai/deployments/{name}" if "api-version=" in url.query else "/openai/v1"
    return url._replace(path=(path or "/v1") + _ROUTE)


class OpenAIModel(ServedModel):
    """Learns what its server refuses from the refusals themselves, never from a model's name.

    Only the settings that the user gave are sent. If the server:

    - ignores or refuses `n`, each sample is asked for singly;
    - wants `max_completion_tokens`, that is sent in place of `max_tokens`;
    - refuses `temperature`, `top_p`, `seed` or logprobs, the field is left out;
    - takes only one of `temperature` and `top_p`, `top_p` is left out;
    - states a bound on `top_logprobs` or the token limit, the nearest number within it is sent;
    - refuses one of the two switches for thinking, only the other is sent.
    """

    batch_size = 16

    def __init__(
        self, name: str, endpoint: Endpoint, options: ModelOptions, key_variable: str
    ) -> None:
        super().__init__(f"openai:{name}", endpoint, options)
        self._name = name
        self._key_advice = f"Check the key in {key_variable}, and that it may use this model."
        self._limit_field = "max_tokens"
        self._refused: frozenset[str] = frozenset()
        self._accepted: set[str] = set()
        self._bounds: dict[str, Bounds] = {}
        self._takes_one_sampler = False
        self._joiner = Joiner(deltas=True)

    def body(self, request: Request) -> dict[str, Any]:
        fields = {"model": self._name, "messages": request.messages, **self._settings(request)}
        if "max_tokens" in fields:
            fields[self._limit_field] = fields.pop("max_tokens")
        return overlaid(fields, self.options.extra_body)

    def as_sent(self, asked: D) -> D:
        """The seed stays, since a run has other uses for it."""
        given = {name: x for name, x in asked.decoding().items() if name != "seed"}
        sent = self._as_taken(given)
        return asked if sent == given else asked.model_copy(update=dict.fromkeys(given) | sent)

    def settings_as_sent(self) -> dict[str, JsonValue]:
        unsent = ["thinking"] * self._refused.issuperset(_THINKING_SWITCHES)
        return {name: x for name, x in self.info.settings.items() if name not in unsent}

    def _settings(self, request: Request) -> dict[str, Any]:
        """Our part of the body, as far as the server takes it."""
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.sample_seed,
        }
        if not {"max_tokens", "max_completion_tokens"} & self.options.extra_body.keys():
            fields["max_tokens"] = request.max_tokens
        if request.logprobs is not None and "logprobs" not in self._refused:
            fields |= {"logprobs": True, "top_logprobs": request.logprobs}
        if (thinking := self.options.thinking) is not None:
            # OpenAI and Ollama read the first; vLLM and llama-server the second.
            fields["reasoning_effort"] = "medium" if thinking else "none"
            fields["chat_template_kwargs"] = {"enable_thinking": thinking}
        return self._as_taken(without_unset(fields))

    def _as_taken(self, fields: dict[str, Any]) -> dict[str, Any]:
        taken = {
            name: self._bounds[name].nearest(value) if name in self._bounds else value
            for name, value in fields.items()
            if name not in self._refused or _setting(name, value) in self._accepted
        }
        if self._takes_one_sampler and "temperature" in taken:
            taken.pop("top_p", None)
        return taken

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        body = self.body(requests[0])
        if len(requests) > 1:
            body["n"] = len(requests)
        try:
            sent = self.endpoint.post(body, timeout)
            whole = completion_of(sent, self._joiner) if isinstance(sent, Stream) else sent
            completion = Completion.model_validate(whole)
        except Refusal as refusal:
            if self._learn_from(refusal, body):
                raise failures.Adjusted from None
            raise refusal.failure(self.endpoint.url, self._key_advice) from None
        except ValidationError as error:
            raise failures.Transient(
                f"the reply is not a chat completion ({first_problem(error)})"
            ) from None
        self._accepted.update(_setting(*each) for each in self._ours(body).items())
        if len(completion.choices) < len(requests):
            self._ask_samples_singly()
        self._note_oddities(completion, requests[0])
        return list(enumerate(self._replies(completion, requests[0])))[: len(requests)]

    def _note_oddities(self, completion: Completion, request: Request) -> None:
        if completion.model and self._name not in completion.model:
            served = self.endpoint.redact(completion.model)[:200]
            self.note(f"The server answers as {served!r}, not {self._name!r}.")
        if completion.system_fingerprint == _OLLAMA and self.count_tokens(request) > _LONG:
            self.note(
                "Some prompts are long, and Ollama's OpenAI API cuts what does not fit without "
                f"saying so. Ask ollama:{self._name} instead."
            )

    def _replies(self, completion: Completion, request: Request) -> Iterable[Reply]:
        choices = [choice for choice in completion.choices if choice.ending.finish != "error"]
        if not choices:
            raise failures.Transient("the server gave up on the reply")
        usage = completion.usage.counts if completion.usage else {}
        for choice in choices:
            # Ollama gives no reason when it stops a model that repeats itself.
            is_cut = completion.system_fingerprint == _OLLAMA and not choice.finish_reason
            yield self.reply(
                request,
                choice.output,
                thinking=choice.thinking,
                ending=Ending("length") if is_cut else choice.ending,
                tokens=choice.tokens,
                usage=usage,
            )
            # Usage is reported for the call as a whole, so the first reply carries it all.
            usage = dict.fromkeys(usage, 0)

    def _learn_from(self, refusal: Refusal, body: dict[str, Any]) -> bool:
        """Change the next request if the refusal blames something that it can do without."""
        if refusal.status not in (400, 403, 422) or refusal.is_about_the_prompt:
            return False
        words, ours = refusal.words.lower(), self._ours(body)
        wants_new_name = re.search(r"\b(use|instead)\b.*max_completion_tokens", words)
        if wants_new_name and "max_tokens" in ours.keys() & body.keys():
            self._limit_field = "max_completion_tokens"
            self.note("The server refuses max_tokens, so max_completion_tokens was sent.")
            return True
        # A refusal may quote the question, so a setting that has worked is not to blame.
        untried = {n: x for n, x in ours.items() if _setting(n, x) not in self._accepted}
        is_out_of_range = _OUT_OF_RANGE.search(words)
        names_both = all(name in ours and name in words for name in ("temperature", "top_p"))
        if names_both and _ONLY_ONE.search(words):
            self._takes_one_sampler = True
            self.note("The server refuses top_p beside temperature, so top_p was not sent.")
            return True
        if self._learn_bounds(refusal, untried):
            return True
        if refusal.why_cut_short:
            return False
        for name in (name for name in _OPTIONAL if name in untried):
            if name in words and not is_out_of_range:
                self._refused |= {name}
                self.note(f"The server refuses {name}, so it was not sent.")
                return True
        if "n" in body:
            self._ask_samples_singly()
            return True
        return False

    def _learn_bounds(self, refusal: Refusal, untried: dict[str, Any]) -> bool:
        for name, mention in _COUNTS.items():
            if name not in untried or not mention.search(refusal.words):
                continue
            value, bounds = untried[name], refusal.bounds
            # OpenAI's newer models refuse a limit of one token, and name no bound.
            if not bounds and (name, value) == ("max_tokens", 1):
                bounds = Bounds(least=_SMALLEST_LIMIT)
            known = self._bounds.get(name, Bounds())
            if bounds and bounds.nearest(value) != value and bounds.overlaps(known):
                self._bounds[name] = Bounds(*map(bounds.nearest, known))
                self.note(
                    f"The server refuses {name} {value}, so {bounds.nearest(value)} was sent."
                )
                return True
        return False

    def _ours(self, body: dict[str, Any]) -> dict[str, Any]:
        """The settings in a body that the user's own fields did not put there."""
        return {
            "max_tokens" if name == "max_completion_tokens" else name: value
            for name, value in body.items()
            if name not in (*self.reserved_fields, *self.options.extra_body)
        }

    def _ask_samples_singly(self) -> None:
        self.batch_size = 1
        self.note("The server does not give several samples in a call, so each was asked singly.")


def _setting(name: str, value: object) -> str:
    """Some servers take one value of a field and refuse another. A seed is as good as any other."""
    return name if name == "seed" else f"{name}={value}"
