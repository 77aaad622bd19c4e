"""`http:FILE`: any JSON endpoint, described by a TOML file."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, unquote

from factmorph.errors import InvalidInput
from factmorph.harness.endpoint import Endpoint, parse_url
from factmorph.harness.http.description import Description, filled, read_description, variables_in
from factmorph.harness.http.model import HttpModel
from factmorph.harness.model import Model, accept_only
from factmorph.harness.redaction import is_secret_name, masked, secrets_in
from factmorph.records.base import short_hash
from factmorph.settings.asking import ModelOptions

_SERVER = re.compile(r"^\s*\w+://[^/?]*")
_LIKE_A_KEY = re.compile(r"(?=.*\d)\S{8,}|[^\s/]{20,}")


def open_model(name: str, options: ModelOptions) -> Model:
    if name.startswith("//"):
        raise InvalidInput(
            "http: takes a TOML file that describes the endpoint, not its URL: http:assistant.toml."
            " For a server with OpenAI's API, use openai:NAME with --base-url."
        )
    accept_only(options, "http", "base_url", "headers", "extra_body")
    path = Path(name).expanduser()
    described = read_description(path)
    variables = _variables(path, described)
    url = _url(path, filled(described.url, {}, variables), options.base_url)
    headers = filled(described.headers, {}, variables)
    secrets = [
        *(x for x in variables.values() if not _is_address(x, url)),
        *secrets_in(filled([described.body, described.query], {}, variables)),
        *_like_keys(url, {**headers, **options.headers}),
    ]
    endpoint = Endpoint(url, headers, options, method=described.method, secrets=secrets)
    digest = _digest(described, variables)
    return HttpModel(name, described, variables, digest, endpoint, options)


def columns_for(name: str) -> tuple[str, ...]:
    """A URL in place of a file is refused when the model is opened."""
    return () if name.startswith("//") else read_description(Path(name).expanduser()).columns


def _variables(path: Path, described: Description) -> dict[str, str]:
    names = variables_in([described.url, described.headers, described.query, described.body])
    found = {name: os.environ.get(name, "").strip() for name in sorted(names)}
    if unset := [name for name, value in found.items() if not value]:
        raise InvalidInput(
            f"{path} needs {', '.join(unset)}. Set it in the environment, or in a .env file in the "
            "current folder."
        )
    return found


def _url(path: Path, written: str, base_url: str | None) -> SplitResult:
    try:
        url = parse_url(written)
    except InvalidInput:
        raise InvalidInput(
            f"The url in {path} is not valid. Write it like http://localhost:8000/chat"
        ) from None
    if base_url is None:
        return url
    server = parse_url(base_url)
    if server.path.strip("/") or server.query:
        raise InvalidInput(
            f"--base-url moves {path} to another server, and its path stays. "
            "Give only the scheme, host and port."
        )
    login = "" if "@" in server.netloc else "".join(url.netloc.rpartition("@")[:2])
    return url._replace(scheme=server.scheme, netloc=login + server.netloc)


def _is_address(value: str, url: SplitResult) -> bool:
    return value.startswith(("http://", "https://")) or value in url.netloc.rpartition("@")[2]


def _like_keys(url: SplitResult, headers: Mapping[str, str]) -> Iterator[str]:
    """Keys that are written out, under any name. A webhook's is a part of its path."""
    words = [*map(unquote, url.path.split("/")), *" ".join(headers.values()).split()]
    words += (value for name, value in parse_qsl(url.query) if "version" not in name)
    return filter(_LIKE_A_KEY.fullmatch, words)


def _digest(described: Description, variables: Mapping[str, str]) -> str:
    """Of the file and the variables that shape a reply, but not of comments or the server."""
    telling = {name: value for name, value in variables.items() if not is_secret_name(name)}
    url = _SERVER.sub("", filled(described.url, {}, telling))
    parts = masked(filled([described.body, described.query], {}, telling))
    return short_hash(described.model_dump(exclude={"url"}), url, parts)
