"""Posting JSON to one URL, bounded in time and size."""

import html
import json
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from factmorph.errors import InvalidInput
from factmorph.harness import failures
from factmorph.harness.redaction import Redactor, masked, secrets_in, without
from factmorph.harness.refusals import LONGEST_QUOTE, Refusal, Said, said_in
from factmorph.harness.replies import require_within_size
from factmorph.harness.streams import LAST_LINE, Stream, is_stream, read_stream
from factmorph.settings.asking import ModelOptions
from factmorph.terminal import clipped

_LIKE_A_STREAM = re.compile(r"\s*(?:data:|event:|\{.*\}\r?\n\{)")
_CONNECT_TIMEOUT = 5.0
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[ -~]*")
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)


def parse_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            requests.Request("POST", parts.geturl()).prepare()
            return parts
    except (ValueError, requests.RequestException):
        pass
    # The URL is not quoted: it may hold a password.
    raise InvalidInput("The base URL is not valid. Write it like http://localhost:8000/v1")


def public_url(url: SplitResult) -> str:
    """The URL without its user, password and query, though with Azure's API version."""
    version = [(name, value) for name, value in parse_qsl(url.query) if name == "api-version"]
    host = url.netloc.rpartition("@")[2]
    return url._replace(netloc=host, query=urlencode(version), fragment="").geturl()


def read_key(options: ModelOptions, default_variable: str) -> str:
    """The key, or "" if the default variable is unset: many servers want none."""
    key = os.environ.get(options.api_key_env or default_variable, "").strip()
    if options.api_key_env and not key:
        raise InvalidInput(
            "The environment variable that --api-key-env names is not set. "
            "Give the variable's name, not the key itself."
        )
    return key


class Endpoint:
    """Keeps keys out of all that it reports, and is safe to share between threads.

    `post` raises a `Refusal` or a `CallFailed`.
    """

    def __init__(
        self,
        url: SplitResult,
        headers: Mapping[str, str],
        options: ModelOptions,
        *,
        method: str = "POST",
        secrets: Sequence[str] = (),
    ) -> None:
        """`secrets` are keys besides the user's headers and what is named like a key."""
        self.header_secrets = _with_bare_tokens(x.strip() for x in options.headers.values())
        shown = url._replace(path=Redactor(secrets)(url.path)) if secrets else url
        self.url = public_url(shown._replace(path=without(self.header_secrets, shown.path)))
        self.server = public_url(url._replace(path="", query=""))
        self.headers = {
            name.strip().lower(): value.strip()
            for name, value in (*headers.items(), *options.headers.items())
        }
        for name, value in self.headers.items():
            if not _HEADER_NAME.fullmatch(name) or not _HEADER_VALUE.fullmatch(value):
                raise InvalidInput(
                    "The key or a header holds a line break or another character that HTTP "
                    "cannot carry. Copy it again."
                )
        named: dict[str, Any] = {**dict(parse_qsl(url.query)), **self.headers}
        # A session would look up proxies and merge its settings again for every call.
        defaults = {**requests.utils.default_headers(), "Content-Type": "application/json"}
        self._template = requests.Request(
            method, url.geturl(), {**defaults, **self.headers}
        ).prepare()
        login = str(self._template.headers.get("Authorization", ""))
        keys = self.header_secrets + _with_bare_tokens(
            [*secrets, *secrets_in([named, options.extra_body]), unquote(url.password or ""), login]
        )
        self.redact = Redactor(keys)
        self._redact_message = Redactor(
            [*(value for name, value in named.items() if name != "api-version"), url.query],
            even_if_short=keys,
        )
        settings = requests.Session().merge_environment_settings(url.geturl(), {}, True, None, None)
        self._settings: dict[str, Any] = dict(settings)
        self._adapter = HTTPAdapter(pool_maxsize=1024)

    def post(self, body: Any, timeout: float, query: Mapping[str, Any] | None = None) -> Any:
        """The JSON that came back, or a `Stream` that carries no error."""
        response, content = self._exchange(self._request(body, query), timeout)
        # Some frameworks answer every POST with 201.
        status = 200 if response.status_code == 201 else response.status_code
        if status == 200 and is_stream(response.headers):
            return self._without_failure(read_stream(response.headers, content))
        try:
            parsed = json.loads(content)
        except (ValueError, RecursionError):
            text = content[:20_000].decode(errors="replace")
            said, words = Said(_without_markup(text)), _without_markup(self._redact_message(text))
            if status == 200:
                raise self._not_json(response.headers.get("content-type", ""), words) from None
        else:
            if status == 200 and not (isinstance(parsed, dict) and parsed.get("error")):
                return parsed
            said = said_in(parsed)
            words = str(said)
            status = _status_within(parsed) if status == 200 else status
        reason = response.reason or ""
        shown = self.quoted(words) or self.quoted(reason)
        raise Refusal(
            status, said if words.strip() else Said(reason), response.headers, shown=shown
        )

    def quoted(self, text: str, limit: int = LONGEST_QUOTE) -> str:
        """The server's words, fit for a message. Keys go first, since a cut could halve one."""
        words = " ".join(self._redact_message(text).split())
        return clipped(words, limit).encode(errors="replace").decode()

    def close(self) -> None:
        self._adapter.close()

    def _without_failure(self, stream: Stream) -> Stream:
        if failed := next((event for event in stream if event.is_failure), None):
            said = said_in(masked(failed.data))
            shown = f"the stream carries an error: {self.quoted(str(said) or failed.kind)}"
            raise Refusal(_status_within(failed.fields), said, {}, shown=shown)
        if not stream:
            raise failures.Transient("the stream is empty")
        return stream

    def _not_json(self, kind: str, words: str) -> failures.CallFailed:
        start = self.quoted(words, 120)
        if _LIKE_A_STREAM.match(words):
            return failures.Rejected(
                f"{self.url} seems to send a stream, but calls it {self.quoted(kind) or 'nothing'}."
                " Have it send text/event-stream or application/x-ndjson, or switch streaming off."
            )
        if "html" in kind:
            return failures.Transient(
                f'{self.url} sent a web page, not JSON: "{start}". Check the URL.'
            )
        return failures.Transient(f"the reply is not valid JSON: {start or '(empty)'}")

    def _request(self, body: Any, query: Mapping[str, Any] | None) -> requests.PreparedRequest:
        request = self._template.copy()
        if query:
            spelt = {name: x if isinstance(x, str) else json.dumps(x) for name, x in query.items()}
            request.prepare_url(request.url, spelt)
        if body is not None:
            request.body = content = json.dumps(body).encode()
            request.headers["Content-Length"] = str(len(content))
        return request

    def _exchange(
        self, request: requests.PreparedRequest, timeout: float
    ) -> tuple[requests.Response, bytes]:
        deadline = time.monotonic() + timeout
        timeouts = (min(_CONNECT_TIMEOUT, timeout), timeout)
        try:
            # The adapter follows no redirect, so keys go to no other host.
            with self._adapter.send(request, timeout=timeouts, **self._settings) as response:
                content, streams = bytearray(), is_stream(response.headers)
                while chunk := response.raw.read1(2**16, decode_content=True):
                    content += chunk
                    if streams and (
                        end := LAST_LINE.search(content, len(content) - len(chunk) - 16)
                    ):
                        return response, bytes(content[: end.end()])
                    require_within_size(len(content))
                    if time.monotonic() > deadline:
                        raise failures.TimedOut(timeout)
                return response, bytes(content)
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            raise failures.TimedOut(timeout) from None
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise self._connection_failure(error) from None

    def _connection_failure(self, error: BaseException) -> failures.Transient:
        never_connected = bool(error.args) and isinstance(
            error.args[0], urllib3.exceptions.MaxRetryError
        )
        while cause := error.__cause__ or error.__context__:
            error = cause
        reason = self._redact_message(str(error))[:300]
        if never_connected:
            return failures.Unreachable(
                f"cannot connect to {self.url} ({reason}). Check the URL and that the server is up."
            )
        return failures.Transient(f"the connection broke ({reason})")


def _with_bare_tokens(keys: Iterable[str]) -> list[str]:
    """Each key, and what follows its "Bearer"."""
    return [part for key in keys for part in (key, key.partition(" ")[2])]


def _without_markup(page: str) -> str:
    return html.unescape(_MARKUP.sub(" ", page))


def _status_within(body: Mapping[str, Any]) -> int:
    """Gateways send 200 before the model answers, and put a later failure's status in the body."""
    code = body["error"].get("code") if isinstance(body.get("error"), dict) else None
    return code if isinstance(code, int) and 400 <= code < 600 else 502
