"""The TOML file that describes an endpoint. No message quotes a value of it: it may be a key."""

import json
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError, field_validator, model_validator

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading
from factmorph.harness.http import templates
from factmorph.harness.http.paths import JsonPath
from factmorph.records.base import Record

_LONGEST_FILE = 1 << 20
_BARE_VARIABLE = re.compile(r"(?<![^\s=/])\$[A-Z_][A-Z0-9_]+\b")
_NEEDED = {
    "url": 'Add a line like url = "http://localhost:8000/chat" at the top.',
    "reply": 'Add the path to the answer at the top, as in reply = "choices[0].message.content".',
}


class Description(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    url: str
    method: Literal["POST", "PUT", "PATCH", "GET"] = "POST"
    reply: str
    contexts: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    query: dict[str, str | int | float | bool] = Field(default_factory=dict)
    body: JsonValue = None

    @property
    def names(self) -> set[str]:
        return templates.names_in([self.body, self.query])

    @field_validator("method", mode="before")
    @classmethod
    def _in_any_case(cls, method: object) -> object:
        return method.upper() if isinstance(method, str) else method

    @field_validator("reply", "contexts")
    @classmethod
    def _is_a_path(cls, path: str) -> str:
        return JsonPath(path).text

    @field_validator("url", "headers")
    @classmethod
    def _is_the_same_for_each_call(cls, given: Any) -> Any:
        if templates.names_in(given) or any(
            map(_BARE_VARIABLE.search, templates.strings_in(given))
        ):
            raise ValueError(
                "write an environment variable as ${NAME}, and put placeholders such as {question} "
                "in [body] or [query]"
            )
        return given

    @field_validator("body", mode="before")
    @classmethod
    def _a_string_is_json(cls, body: object) -> object:
        if not isinstance(body, str) or templates.whole_name(body.strip()):
            return body.strip() if isinstance(body, str) else body
        try:
            return json.loads(body)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"it is not JSON ({error}). A placeholder goes in quotes, even for a number"
            ) from None

    @model_validator(mode="after")
    def _has_a_place_for_the_question(self) -> Self:
        if self.method == "GET" and self.body is not None:
            raise ValueError("a GET has no body. Put its fields in [query]")
        for name in sorted(self.names - set(templates.PLACEHOLDERS)):
            if meant := get_close_matches(name.lower(), templates.PLACEHOLDERS, n=1, cutoff=0.85):
                raise ValueError(f"it has {{{name}}}. Write {{{meant[0]}}}")
        if self.names.isdisjoint(templates.QUESTION):
            raise ValueError('it has no place for the question. Put "{question}" in [body]')
        for text in templates.strings_in([self.body, self.query]):
            is_a_list = templates.whole_name(text) and text not in self.query.values()
            if "messages" in templates.names_in(text) and not is_a_list:
                raise ValueError("{messages} is a list, so it must be a whole value in [body]")
        return self


def read_description(path: Path) -> Description:
    with reading(path) as file:
        text = file.read(_LONGEST_FILE + 1)
    if len(text) > _LONGEST_FILE:
        raise InvalidInput(f"{path} is over 1 MiB. Name the TOML file that describes the endpoint.")
    try:
        fields = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
        _check_keys(path, fields)
        return Description.model_validate(fields)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise InvalidInput(f"{path}: {first_problem(error).rstrip('.')}.") from None


def _check_keys(path: Path, fields: dict[str, Any]) -> None:
    known = list(Description.model_fields)
    for name in (name for name in fields if name not in known):
        meant = get_close_matches(name.lower(), known, n=1)
        advice = f"Did you mean {meant[0]}?" if meant else f"The keys are {', '.join(known)}."
        raise InvalidInput(f"{path} has the unknown key {name!r}. {advice}")
    # In TOML, a key below a table's heading belongs to that table.
    for table in ("headers", "query", "body"):
        inner = fields[table] if isinstance(fields.get(table), dict) else {}
        for name in ("url", "reply", "contexts"):
            if name not in fields and _is_stray(name, inner.get(name), table):
                raise InvalidInput(f"{path} has {name} inside [{table}]. Move it to the top.")
    for name, advice in _NEEDED.items():
        if name not in fields:
            raise InvalidInput(f"{path} has no {name}. {advice}")


def _is_stray(name: str, value: object, table: str) -> bool:
    if not isinstance(value, str):
        return False
    return name in _NEEDED or table == "headers" or bool(value and " " not in value)
