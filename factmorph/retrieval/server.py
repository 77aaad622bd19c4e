"""One index on an Elasticsearch or OpenSearch server: its address, its keys and its errors."""

import json
import os
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

from factmorph.env_file import load_env_file
from factmorph.errors import FactmorphError, InvalidInput
from factmorph.harness.redaction import Redactor
from factmorph.retrieval.protocol import SearchFailed
from factmorph.terminal import clipped, one_line

TIMEOUT = 120
RETRIES = 2

# A pattern or a list would search, or replace, indexes that were never named.
_INDEX = re.compile(r"[a-z0-9][a-z0-9._+-]{0,199}")


class Access(NamedTuple):
    login: tuple[str, str] | None
    api_key: str | None
    ca_certs: str | None


class Refusal(Exception):
    """A request failed. `status` is None if no reply came."""

    def __init__(self, status: int | None, detail: object) -> None:
        self.status, self.detail = status, detail


class Server(ABC):
    kind: ClassVar[str]

    def __init__(self, name: str) -> None:
        self._prefix = self.kind.upper()
        self._how_to_log_in = (
            f"Set {self._prefix}_USERNAME and {self._prefix}_PASSWORD, "
            f"or else {self._prefix}_API_KEY."
        )
        self.url, self.index = self._address(name)
        self.name = f"{self.kind}:{self.url}/{self.index}"
        access = self._access()
        secrets = [access.api_key]
        if access.login:
            secrets += [access.login[1], b64encode(":".join(access.login).encode()).decode()]
        self._redact = Redactor(even_if_short=filter(None, secrets))
        self._connect(access)

    @abstractmethod
    def _connect(self, access: Access) -> None:
        """Make the client. This sends nothing."""

    @abstractmethod
    def _send(self, method: str, path: str, body: str | None, media: str) -> Any:
        """The decoded reply, or a `Refusal`. `media` is "json" or "x-ndjson"."""

    @abstractmethod
    def close(self) -> None: ...

    def ask(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        """Send a JSON object, or a list of them as lines."""
        lines: Iterable[object] = body if isinstance(body, list) else [body]
        text = None if body is None else "".join(f"{json.dumps(line)}\n" for line in lines)
        try:
            reply = self._send(method, path, text, "x-ndjson" if isinstance(body, list) else "json")
        except Refusal as refusal:
            raise self._explained(refusal) from None
        if not isinstance(reply, dict):
            raise self.failure("sent a reply that is no search server's", reply)
        return reply

    def failure(self, what: str, detail: object) -> SearchFailed:
        return SearchFailed(f"{self.name} {what} ({self._told(detail)}). Check the server.")

    def _explained(self, refusal: Refusal) -> FactmorphError:
        status, told = refusal.status, self._told(refusal.detail)
        if status in (401, 403):
            return InvalidInput(
                f"{self.name} refused access (HTTP {status}: {told}). {self._how_to_log_in}"
            )
        if status == 404:
            return MissingIndex(
                f"{self.url} has no index {self.index}. Check the address, or build it with "
                f"`factmorph index CORPUS -o {self.name}`."
            )
        if status is None and "CERTIFICATE_VERIFY_FAILED" in str(refusal.detail):
            return InvalidInput(
                f"The certificate of {self.url} is not trusted. "
                f"Set {self._prefix}_CA_CERTS to the file of the authority that signed it."
            )
        what = "cannot be reached" if status is None else f"answered HTTP {status}"
        return self.failure(what, refusal.detail)

    def _told(self, detail: object) -> str:
        """The server's own reason, which it nests several levels deep."""
        while isinstance(detail, dict) and (
            inner := detail.get("error") or detail.get("root_cause") or detail.get("reason")
        ):
            detail = inner[0] if isinstance(inner, list) else inner
        return clipped(one_line(self._redact(str(detail))), 300)

    def _address(self, name: str) -> tuple[str, str]:
        # No message repeats the address: it may hold a password.
        if "@" in name or "?" in name:
            raise InvalidInput(
                "An index's address is stored and shown, so it takes no password or options. "
                + self._how_to_log_in
            )
        url, _, index = name.rstrip("/").rpartition("/")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not _INDEX.fullmatch(index):
            raise InvalidInput(
                f"Write {self.kind}:URL/INDEX, as in {self.kind}:http://localhost:9200/wiki. "
                "An index's name has lower-case letters, digits, and . _ + or - after the first."
            )
        if parts.port is None:  # The clients disagree on what no port means.
            port = 443 if parts.scheme == "https" else 80
            url = parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
        return url, index

    def _access(self) -> Access:
        load_env_file()
        user, password, key, certs = (
            os.environ.get(f"{self._prefix}_{name}", "").strip("\r\n") or None
            for name in ("USERNAME", "PASSWORD", "API_KEY", "CA_CERTS")
        )
        if bool(user) != bool(password) or (user and key):
            raise InvalidInput(f"The environment has half a login, or two. {self._how_to_log_in}")
        if key and not re.fullmatch(r"[!-~]+", key):
            raise InvalidInput(
                f"{self._prefix}_API_KEY holds a space or is not ASCII. Copy it again."
            )
        if certs and not os.access(certs, os.R_OK):
            raise InvalidInput(f"{self._prefix}_CA_CERTS names {certs}, which cannot be read.")
        login = (user, password) if user and password else None
        return Access(login, key, certs if self.url.startswith("https") else None)


class MissingIndex(InvalidInput):
    """The server answers, but has no index of that name."""
