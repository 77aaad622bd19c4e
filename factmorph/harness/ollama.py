"""`ollama:NAME`: Ollama's own API, which unlike its OpenAI one can refuse to cut a prompt."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult

import httpx
import ollama
from pydantic import BaseModel, ValidationError

from factmorph.errors import BrokenRun, InvalidInput, first_problem
from factmorph.harness import failures
from factmorph.harness.endings import Ending, ending_of
from factmorph.harness.endpoint import Endpoint, parse_url, public_url, read_key
from factmorph.harness.model import Model, Request, accept_only
from factmorph.harness.openai_replies import TokenLogprob
from factmorph.harness.refusals import Refusal
from factmorph.harness.served import OPTIONS, ServedModel, overlaid, without_unset
from factmorph.records.replies import Reply
from factmorph.settings.asking import ModelOptions

_TIMEOUT = 20.0
_PORT = 11434
_CONTEXT = 8192
_MOST_TOP_LOGPROBS = 20


@dataclass(frozen=True)
class Installed:
    digest: str | None
    """Covers the weights, template, system prompt and parameters. None for a cloud model."""
    context_length: int | None
    num_ctx: int | None
    """The context that the model's Modelfile sets."""


def look_up(name: str, server: SplitResult, endpoint: Endpoint) -> Installed:
    address = public_url(server)
    client = ollama.Client(
        server.geturl(), headers=endpoint.headers, timeout=_TIMEOUT, follow_redirects=False
    )
    try:
        listed = {(model.model or "").lower(): model for model in client.list().models}
        try:
            shown = client.show(name)
        except ollama.ResponseError as error:
            if error.status_code not in (400, 404):
                raise
            raise InvalidInput(
                f"Ollama at {address} has no model {name}. Run: ollama pull {name}\n"
                f"It has: {', '.join(sorted(listed)[:20]) or 'none'}"
            ) from None
    except (ConnectionError, httpx.TransportError):
        raise BrokenRun(
            f"No Ollama server answers at {address}. "
            "Start it with `ollama serve`, or set OLLAMA_HOST or --base-url."
        ) from None
    except (ollama.ResponseError, ValueError, TypeError) as error:
        status = getattr(error, "status_code", 200)
        raise (BrokenRun if status >= 500 or status == 429 else InvalidInput)(
            f"{address} does not answer as Ollama does (HTTP {status}). "
            "Check the URL, and OLLAMA_API_KEY if the server wants a key."
        ) from None
    entry = listed.get(name.lower()) or listed.get(f"{name.lower()}:latest")
    # A cloud model has no weights here, so no format, and its digest is only a pointer's.
    has_weights = entry and entry.details and entry.details.format
    facts = shown.modelinfo or {}
    num_ctx = re.search(r"^num_ctx\s+(\d+)", shown.parameters or "", re.MULTILINE)
    return Installed(
        digest=entry.digest if entry and has_weights else None,
        context_length=facts.get(f"{facts.get('general.architecture')}.context_length"),
        num_ctx=int(num_ctx[1]) if num_ctx else None,
    )


class _Message(BaseModel):
    content: str = ""
    thinking: str = ""


class _Chat(BaseModel):
    message: _Message
    done: bool
    done_reason: str = "stop"
    prompt_eval_count: int | None = None
    eval_count: int | None = None
    logprobs: list[TokenLogprob] | None = None


def open_model(name: str, options: ModelOptions) -> Model:
    accept_only(options, "ollama", *OPTIONS)
    url = server_url(options.base_url or os.environ.get("OLLAMA_HOST", ""))
    key = read_key(options, "OLLAMA_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    endpoint = Endpoint(url._replace(path=f"{url.path}/api/chat"), headers, options)
    return OllamaModel(name, endpoint, options, look_up(name, url, endpoint))


def server_url(host: str) -> SplitResult:
    """Read an address as Ollama reads OLLAMA_HOST: the scheme, host and port are all optional."""
    host = host.strip().strip("\"'")
    bare = "://" not in host
    if bare and host.count(":") > 1 and "[" not in host and "@" not in host:
        host = f"[{host}]"
    if bare:
        host = "http://" + ("127.0.0.1" if host[:1] in ("", ":") else "") + host
    url = parse_url(host)
    # A server told to listen everywhere is reached on loopback.
    netloc = re.sub(r"^0\.0\.0\.0\b", "127.0.0.1", url.netloc).replace("[::]", "[::1]")
    if bare and url.port is None:
        netloc += f":{_PORT}"
    return url._replace(netloc=netloc, path=re.sub(r"(/v1|/api(/chat)?)?/*$", "", url.path))


class OllamaModel(ServedModel):
    # Ollama queues what it cannot run, and the wait would count against the time-out.
    concurrency = 4
    reserved_fields = (*ServedModel.reserved_fields, "stream")

    def __init__(
        self, name: str, endpoint: Endpoint, options: ModelOptions, installed: Installed
    ) -> None:
        super().__init__(f"ollama:{name}", endpoint, options, installed.digest)
        self._name = name
        self._installed = installed
        chosen = options.extra_body.get("options", {})
        if not isinstance(chosen, dict) or not isinstance(chosen.get("num_ctx") or 0, int):
            raise InvalidInput("""Write Ollama's options like '{"options": {"num_ctx": 16384}}'.""")
        # Ollama's own default depends on the machine's memory.
        self._num_ctx = installed.num_ctx or min(_CONTEXT, installed.context_length or _CONTEXT)

    def body(self, request: Request) -> dict[str, Any]:
        decoding = {
            "num_ctx": self._num_ctx,
            "num_predict": request.max_tokens,
            "temperature": request.temperature,
            "top_p": request.top_p,
            "seed": request.sample_seed,
        }
        fields = {
            "model": self._name,
            "messages": request.messages,
            "stream": False,
            "truncate": False,
            "shift": False,
            "think": self.options.thinking,
            "options": without_unset(decoding),
        }
        if request.logprobs is not None:
            fields |= {"logprobs": True, "top_logprobs": min(request.logprobs, _MOST_TOP_LOGPROBS)}
        return overlaid(fields, self.options.extra_body)

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        request = requests[0]
        body = self.body(request)
        try:
            chat = _Chat.model_validate(self.endpoint.post(body, timeout))
        except Refusal as refusal:
            raise refusal.failure(self.endpoint.url, "Check the key in OLLAMA_API_KEY.") from None
        except ValidationError as error:
            raise failures.Transient(f"the reply is not a chat ({first_problem(error)})") from None
        if not (chat.done or chat.message.content or chat.message.thinking):
            raise failures.Transient("the server gave up on the reply")
        self._refuse_cut_prompt(chat, body["options"].get("num_ctx"))
        if (request.logprobs or 0) > _MOST_TOP_LOGPROBS:
            self.note(f"Ollama gives only the {_MOST_TOP_LOGPROBS} likeliest tokens.")
        # Older servers stop a model that repeats itself, and send what it wrote as not done.
        ending = ending_of([chat.done_reason]) if chat.done else Ending("length")
        reply = self.reply(
            request,
            chat.message.content,
            thinking=chat.message.thinking,
            ending=ending,
            tokens=[entry.record() for entry in chat.logprobs or ()],
            usage={"prompt_tokens": chat.prompt_eval_count, "completion_tokens": chat.eval_count},
        )
        return [(0, reply)]

    def _refuse_cut_prompt(self, chat: _Chat, num_ctx: int | None) -> None:
        """An older server ignores `truncate`, cuts the prompt to fit, and answers what is left."""
        context = min(filter(None, (num_ctx, self._installed.context_length)), default=None)
        if context and (chat.prompt_eval_count or 0) >= context:
            raise failures.Blocked(f"the prompt does not fit in the context of {context:,} tokens")
