"""Keeping keys out of replies, messages and stored settings."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast
from urllib.parse import quote

from pydantic import JsonValue

from factmorph.records.replies import Context, Reply

Json = TypeVar("Json", bound=JsonValue)

MASK = "[redacted]"
_SECRET_NAME = re.compile(
    r"(key|(^|[_-]|access|api|auth)token|secret|password|passwd|credentials?|authorization|auth"
    r"|cookie|sig|signature)$",
    re.IGNORECASE,
)
# Placeholders such as "none" or "ollama" are no secret, and masking them would alter answers.
_SHORTEST_SECRET = 8


class Masking(ABC):
    """How the reply to one request is masked, by a caller who knows how it will be read."""

    @property
    @abstractmethod
    def digest(self) -> str:
        """The same for two maskings that treat a reply alike."""

    @abstractmethod
    def is_public(self, secret: str) -> bool:
        """Whether the caller stores this text anyway, so that it is no secret."""

    @abstractmethod
    def hide(self, reply: Reply, secrets: Sequence[str]) -> Reply:
        """The reply without these secrets, which come longest first."""


class Redactor:
    """Masks the given secrets, and the value of every environment variable named like one."""

    def __init__(self, secrets: Iterable[str] = (), *, even_if_short: Iterable[str] = ()) -> None:
        from_environment = (value for name, value in os.environ.items() if is_secret_name(name))
        values = {value.strip() for value in (*secrets, *from_environment)}
        values = {value for value in values if len(value) >= _SHORTEST_SECRET}
        values |= {value for value in even_if_short if len(value) >= _SHORTEST_SECRET // 2}
        self._secrets = _spellings(values)

    def __call__(self, text: str, masking: Masking | None = None) -> str:
        return _replaced(text, dict.fromkeys(self._found_in(text, masking), MASK))

    def reply(self, reply: Reply, masking: Masking | None) -> Reply:
        contexts = (f"{x.text}\0{x.title}\0{x.source}" for x in reply.contexts or ())
        secrets = self._found_in("\0".join([reply.text, reply.thinking, *contexts]), masking)
        if not secrets:
            return reply
        if masking:
            return masking.hide(reply, secrets)
        return with_replaced(reply, dict.fromkeys(secrets, MASK))

    def _found_in(self, text: str, masking: Masking | None) -> list[str]:
        return [x for x in self._secrets if x in text and not (masking and masking.is_public(x))]


def with_replaced(reply: Reply, masks: Mapping[str, str]) -> Reply:
    """The reply with each secret's mask in its place, and without tokens that could spell one."""
    text, thinking = _replaced(reply.text, masks), _replaced(reply.thinking, masks)
    contexts = reply.contexts and tuple(
        Context(**{name: _replaced(x, masks) for name, x in each}) for each in reply.contexts
    )
    tokens = reply.tokens if (text, thinking) == (reply.text, reply.thinking) else None
    return reply.model_copy(
        update={"text": text, "thinking": thinking, "contexts": contexts, "tokens": tokens}
    )


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def masked(value: JsonValue) -> JsonValue:
    """A copy of a JSON value without the strings that are named like keys."""
    if isinstance(value, dict):
        return {
            name: MASK if is_secret_name(name) and isinstance(item, str) else masked(item)
            for name, item in value.items()
        }
    return [masked(item) for item in value] if isinstance(value, list) else value


def without(secrets: Iterable[str], value: Json) -> Json:
    """A copy of a JSON value with these secrets masked. The environment has no say in it."""
    masks = dict.fromkeys(_spellings(x for x in secrets if len(x) >= _SHORTEST_SECRET), MASK)

    def cleaned(item: Any) -> Any:
        if isinstance(item, dict):
            return {name: cleaned(x) for name, x in item.items()}
        if isinstance(item, list):
            return [cleaned(x) for x in item]
        return _replaced(item, masks) if isinstance(item, str) else masks.get(str(item), item)

    return cast(Json, cleaned(value))


def secrets_in(value: JsonValue) -> list[str]:
    """The strings that `masked` hides."""
    if isinstance(value, list):
        return [secret for item in value for secret in secrets_in(item)]
    if not isinstance(value, dict):
        return []
    named = [item for name, item in value.items() if is_secret_name(name) and isinstance(item, str)]
    return named + secrets_in(list(value.values()))


def _replaced(text: str, masks: Mapping[str, str]) -> str:
    for secret, mask in masks.items():
        text = text.replace(secret, mask)
    return text


def _spellings(secrets: Iterable[str]) -> list[str]:
    """As typed, in a URL and in JSON. The longest come first, since one may hold another."""
    spellings = {
        spelling
        for secret in secrets
        for spelling in (secret, quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1])
    }
    return sorted(spellings, key=len, reverse=True)
