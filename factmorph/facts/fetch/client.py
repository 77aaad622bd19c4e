"""Asking Wikimedia's servers politely: one request at a time, paced, and waiting when told to."""

import json
import re
import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import urlencode

import requests

from factmorph.errors import FactmorphError, InvalidInput
from factmorph.facts.fetch.settings import Endpoints, Watcher
from factmorph.facts.sources.entity_json import MISSHAPEN
from factmorph.retrying import Backoff, retry_after
from factmorph.terminal import clipped, one_line

MAX_REPLY = 256 << 20
PATIENCE = 900.0
"""The most seconds that one request waits in all for a server that says to come back later."""

_BACKOFF = Backoff(first=2.0, longest=16.0)
_TRIES = 5
_TRIES_BEFORE_ANY_REPLY = 2
# The query service gives up after 60 seconds, and says so.
_TIMEOUTS = (10, 75)
# Wikimedia's robot policy asks for a rest after each request that was costly to serve.
_SLOW, _REST = 1.0, 5.0
_LONGEST_GET = 4000
_WAIT_IF_UNSTATED = {"maxlag": 5.0, "ratelimited": 60.0}
_PASSING_API_ERRORS = ("internal_api_error", "readonly")
# Blazegraph's words for a query that ran out of time, then QLever's for time and for memory.
_GAVE_UP = re.compile(rb"TimeoutException|Operation timed out|Tried to allocate ")

Reply = dict[str, Any]


class FetchStopped(FactmorphError):
    exit_code = 3

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}. The fetch is incomplete; run the same command to resume it.")


class TooMuch(FetchStopped):
    """The server cannot answer this much at once. A smaller request may work."""


class NoSuchEntity(InvalidInput):
    """One id in the request was never given out, which fails all of it."""


class _TryAgain(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        self.cause, self.wait = cause, wait


class _QueryServiceLags(_TryAgain):
    """Wikidata counts this lag in `maxlag` to slow down edits. It can last for hours."""


class Client:
    def __init__(self, endpoints: Endpoints, watcher: Watcher) -> None:
        self._watcher = watcher
        self._interval, self._next_start = 60 / endpoints.rpm, 0.0
        self._has_replied: set[str] = set()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = (
            f"factmorph/{version('factmorph')} ({endpoints.contact}) "
            f"{requests.utils.default_user_agent()}"
        )
        self._session.headers["Accept"] = "application/sparql-results+json, application/json"

    def close(self) -> None:
        self._session.close()

    def ask(self, url: str, parameters: Mapping[str, str]) -> Reply:
        """The JSON of a whole reply that is no error."""
        failures, waited = 0, 0.0
        while True:
            try:
                return _read(url, *self._send(url, parameters))
            except _TryAgain as problem:
                if isinstance(problem, _QueryServiceLags) and "maxlag" in parameters:
                    # Reading an entity neither depends on the query service nor adds to its lag.
                    parameters = {k: value for k, value in parameters.items() if k != "maxlag"}
                    continue
                wait, cause = problem.wait, f"{url} {problem.cause}"
            if wait is None:
                failures += 1
                if failures >= (_TRIES if url in self._has_replied else _TRIES_BEFORE_ANY_REPLY):
                    raise FetchStopped(cause)
                wait = _BACKOFF.after(failures)
            waited += max(wait, 1)
            if waited > PATIENCE:
                raise FetchStopped(f"{cause}, and asks for a further wait of {wait:,.0f} s")
            self._watcher.say(f"{cause}. Trying again in {wait:,.0f} s.")
            time.sleep(wait)

    def _send(self, url: str, parameters: Mapping[str, str]) -> tuple[requests.Response, bytes]:
        if (early := self._next_start - time.monotonic()) > 0:
            time.sleep(early)
        self._next_start = time.monotonic() + self._interval
        # Wikimedia's caches hold only replies to GET.
        fits = len(urlencode(parameters)) <= _LONGEST_GET
        try:
            with self._session.request(
                "GET" if fits else "POST",
                url,
                params=parameters if fits else None,
                data=None if fits else parameters,
                timeout=_TIMEOUTS,
                stream=True,
            ) as response:
                self._has_replied.add(url)
                if response.elapsed.total_seconds() > _SLOW:
                    self._next_start = max(self._next_start, time.monotonic() + _REST)
                return response, _body(url, response)
        except requests.ReadTimeout:
            raise TooMuch(f"{url} timed out") from None
        except requests.RequestException as error:
            what = "broke off its reply" if url in self._has_replied else "cannot be reached"
            raise _TryAgain(f"{what} ({type(error).__name__})") from None


def _body(url: str, response: requests.Response) -> bytes:
    body = bytearray()
    try:
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > MAX_REPLY:
                raise TooMuch(f"{url} sent more than the limit of {MAX_REPLY >> 20} MiB")
    except requests.RequestException:
        if not _timed_out(body):
            raise
        raise TooMuch(f"{url} timed out") from None
    return bytes(body)


def _timed_out(body: bytes | bytearray) -> bool:
    """Whether the query service says that it gave up, as it may after status 200 and many rows."""
    return bool(_GAVE_UP.search(body))


def _read(url: str, response: requests.Response, body: bytes) -> Reply:
    if response.status_code != 200:
        raise _refusal(url, response, body)
    try:
        reply = json.loads(body)
    except (ValueError, RecursionError):
        if _timed_out(body):
            raise TooMuch(f"{url} timed out") from None
        if body.lstrip()[:1] in (b"{", b""):
            raise _TryAgain("broke off its reply") from None
        reply = None
    if not isinstance(reply, dict):
        raise InvalidInput(f"{url} does not answer in JSON. Check that address.")
    if "error" in reply:
        raise _api_error(url, reply["error"], retry_after(response.headers))
    return reply


def _refusal(url: str, response: requests.Response, body: bytes) -> Exception:
    status, wait = response.status_code, retry_after(response.headers)
    if status == 504 or (status in (429, 500) and _timed_out(body)):
        return TooMuch(f"{url} timed out")
    if status == 429:
        return _TryAgain("is throttling requests", 60.0 if wait is None else wait)
    if status >= 500:
        return _TryAgain(f"answered HTTP {status}", wait)
    said = clipped(one_line(_reason(body[:100_000].decode(errors="replace"))), 200)
    advice = {
        400: "Check the query.",
        403: "Wikimedia refuses clients whose --contact is not real, and for a day those that "
        "ignored its throttling. A proxy may also be in the way.",
    }.get(status, "Check that address.")
    return InvalidInput(f"{url} answered HTTP {status} ({said}). {advice}")


def _reason(refusal: str) -> str:
    """Without the query, which QLever repeats in its JSON and Blazegraph before its reason."""
    try:
        return str(json.loads(refusal)["exception"])
    except MISSHAPEN:
        return re.sub(r"<[^<>]*>", " ", refusal).rpartition("MalformedQueryException:")[2]


def _api_error(url: str, error: Any, wait: float | None) -> Exception:
    """The Action API reports errors with status 200."""
    fields = error if isinstance(error, dict) else {"info": error}
    code, said = str(fields.get("code")), clipped(one_line(str(fields.get("info"))), 200)
    if code in _WAIT_IF_UNSTATED:
        busy = _QueryServiceLags if fields.get("type") == "wikibase-queryservice" else _TryAgain
        return busy(f"is busy ({said})", _WAIT_IF_UNSTATED[code] if wait is None else wait)
    if code.startswith(_PASSING_API_ERRORS):
        return _TryAgain(f"failed ({said})", wait)
    kind = NoSuchEntity if code == "no-such-entity" else InvalidInput
    return kind(f"{url} refused a request ({said}). Check the options and that address.")
