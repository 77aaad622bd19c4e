"""`openai:NAME`: any server with OpenAI's chat completions API, Azure included."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import SplitResult

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.harness import failures
from factmorph.harness.endpoint import Endpoint, Refusal, parse_url, read_key
from factmorph.harness.joining import Joiner
from factmorph.harness.model import Model, Request, accept_only
from factmorph.harness.openai_replies import Choice, Completion, completion_of
from factmorph.harness.served import OPTIONS, ServedModel, overlaid, without_unset
from factmorph.harness.streams import Stream
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions

_OPENAI_URL = "https://api.openai.com/v1"
_LONG = 1500
"""Tokens, by estimate, that may not fit in Ollama's smallest default context."""
_ROUTE = "/chat/completions"
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
# Fields that a request can do without, in the order in which they are given up.
_OPTIONAL = (
    "chat_template_kwargs",
    "reasoning_effort",
    "top_logprobs",
    "logprobs",
    "temperature",
    "top_p",
    "seed",
)
_OUT_OF_RANGE = re.compile(r"(above|below)_m(ax|in)_value|between|or equal to|must be in")
# OpenAI's reasoning models may answer 400 when thinking uses up the token limit.
_OUT_OF_TOKENS = "model output limit was reached"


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
    """Learns what its server refuses from the refusals themselves, never from a model's name."""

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
        self._joiner = Joiner(deltas=True)

    def body(self, request: Request) -> dict[str, Any]:
        thinking = self.options.thinking
        fields: dict[str, Any] = {
            "model": self._name,
            "messages": request.messages,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.sample_seed,
        }
        if not {"max_tokens", "max_completion_tokens"} & self.options.extra_body.keys():
            fields[self._limit_field] = request.max_tokens
        if request.logprobs is not None and "logprobs" not in self._refused:
            fields |= {"logprobs": True, "top_logprobs": request.logprobs}
        if thinking is not None:
            # OpenAI and Ollama read the first; vLLM and llama-server the second.
            fields["reasoning_effort"] = "medium" if thinking else "none"
            fields["chat_template_kwargs"] = {"enable_thinking": thinking}
        accepted = {name: value for name, value in fields.items() if name not in self._refused}
        return overlaid(without_unset(accepted), self.options.extra_body)

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        body = self.body(requests[0])
        if len(requests) > 1:
            body["n"] = len(requests)
        try:
            sent = self.endpoint.post(body, timeout)
            whole = completion_of(sent, self._joiner) if isinstance(sent, Stream) else sent
            completion = Completion.model_validate(whole)
        except Refusal as refusal:
            if refusal.status == 400 and _OUT_OF_TOKENS in refusal.words:
                cut = Reply(finish="length", detail="the token limit came before any answer")
                return [(index, cut) for index in range(len(requests))]
            if self._learn_from(refusal, body):
                raise failures.Adjusted from None
            raise refusal.failure(self.endpoint.url, self._key_advice) from None
        except ValidationError as error:
            raise failures.Transient(
                f"the reply is not a chat completion ({first_problem(error)})"
            ) from None
        self._accepted.update(_setting(name, body) for name in _OPTIONAL if name in body)
        if len(completion.choices) < len(requests):
            self._ask_samples_singly()
        self._note_oddities(completion, requests[0])
        return list(enumerate(self._replies(completion, requests[0])))[: len(requests)]

    def _note_oddities(self, completion: Completion, request: Request) -> None:
        if completion.model and self._name not in completion.model:
            served = self.endpoint.redact(completion.model)[:200]
            self.note(f"The server answers as {served!r}, not {self._name!r}.")
        if completion.system_fingerprint == "fp_ollama" and self.count_tokens(request) > _LONG:
            self.note(
                "Some prompts are long, and Ollama's OpenAI API cuts what does not fit without "
                f"saying so. Ask ollama:{self._name} instead."
            )

    def _replies(self, completion: Completion, request: Request) -> Iterable[Reply]:
        choices = [choice for choice in completion.choices if choice.finish != "error"]
        if not choices:
            raise failures.Transient("the server gave up on the reply")
        usage = completion.usage.model_dump() if completion.usage else {}
        for choice in choices:
            yield self._reply(request, choice, usage)
            # Usage is reported for the call as a whole, so the first reply carries it all.
            usage = {name: None if count is None else 0 for name, count in usage.items()}

    def _reply(self, request: Request, choice: Choice, usage: dict[str, Any]) -> Reply:
        if choice.finish == "blocked":
            return Reply(finish="blocked", detail="the server's content filter", **usage)
        return self.reply(
            request,
            choice.output,
            thinking=choice.thinking,
            finish=choice.finish,
            tokens=choice.tokens,
            usage=usage,
        )

    def _learn_from(self, refusal: Refusal, body: dict[str, Any]) -> bool:
        """Change the next request if the refusal blames something that it can do without."""
        if refusal.status not in (400, 403, 422) or refusal.is_about_the_prompt:
            return False
        words = refusal.words.lower()
        ours = body.keys() - self.options.extra_body.keys()
        if "max_tokens" in ours and re.search(r"\b(use|instead)\b.*max_completion_tokens", words):
            self._limit_field = "max_completion_tokens"
            self.note("The server refuses max_tokens, so max_completion_tokens was sent.")
            return True
        # A refusal may quote the question, so a setting that has worked is not to blame.
        untried = (n for n in _OPTIONAL if n in ours and _setting(n, body) not in self._accepted)
        for name in untried:
            if name in words and not _OUT_OF_RANGE.search(words):
                self._refused |= {name}
                self.note(f"The server refuses {name}, so it was not sent.")
                return True
        if "n" in body:
            self._ask_samples_singly()
            return True
        return False

    def _ask_samples_singly(self) -> None:
        self.batch_size = 1
        self.note("The server does not give several samples in a call, so each was asked singly.")


def _setting(name: str, body: dict[str, Any]) -> str:
    """Some servers take one value of a field and refuse another. A seed is as good as any other."""
    return name if name == "seed" else f"{name}={body[name]}"
