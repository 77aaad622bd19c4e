"""The TOML file that describes an endpoint. No message quotes a value of it: it may be a key."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError, field_validator, model_validator

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import reading
from factmorph.records.base import SparseRecord
from factmorph.settings.asking import Decoding

_STEP = re.compile(
    r"""\.(?P<name>[^.\[\]\s]+) | \.?\[(?P<index>-?\d+|\*|)\]
    | \.?\[(?P<quote>["'])(?P<quoted>.*?)(?P=quote)\]""",
    re.VERBOSE,
)
_INDEX = re.compile(r"-?\d{1,9}")
_EACH = None
QUESTION = ("question", "prompt", "messages")
"""Each of these carries the question."""
SETTINGS = ("system", *Decoding.model_fields)
LISTS = ("messages", "history")
"""Each of these carries the earlier turns."""
PLACEHOLDERS = (*QUESTION, *SETTINGS, "history", "uuid")
"""Any other is filled from the column of that name."""
_NAME = r"[^\W\d]\w*(?:[ .-]\w+)*"
_PLACE = re.compile(
    rf"\$(?P<escaped>\$\{{\w+\}}) | \$\{{(?P<variable>\w+)\}} | \{{!(?P<literal>{_NAME})\}}"
    rf"| \{{\{{\s*(?P<double>{_NAME})\s*\}}\}} | \{{\s*(?P<single>{_NAME})\s*\}}",
    re.VERBOSE,
)
_LONGEST_FILE = 1 << 20
_BARE_VARIABLE = re.compile(r"(?<![^\s=/])\$[A-Z_][A-Z0-9_]+\b")
_NEEDED = {
    "url": 'Add a line like url = "http://localhost:8000/chat" at the top.',
    "reply": 'Add the path to the answer at the top, as in reply = "choices[0].message.content".',
}


class JsonPath:
    """A path into a JSON value, such as `choices[0].message.content` or `sources[*].text`."""

    def __init__(self, text: str) -> None:
        """An empty path, `$` and `.` stand for the whole value. A bad one raises `ValueError`."""
        self.text = text.strip()
        rest = self.text.removeprefix("$").removesuffix(".")
        rest = rest if rest.startswith((".", "[")) or not rest else f".{rest}"
        if _STEP.sub("", rest) or "/" in self.text[:1]:
            raise ValueError("it is no path. Write it like choices[0].message.content")
        self._steps: list[str | None] = []
        for step in _STEP.finditer(rest):
            name = step["name"] or step["index"]
            self._steps.append(step["quoted"] or (_EACH if name in ("*", "") else name))

    @property
    def is_whole(self) -> bool:
        return not self._steps

    @property
    def takes_each(self) -> bool:
        return _EACH in self._steps

    def value_in(self, whole: Any) -> Any:
        """None if nothing is there. Past a `[*]`, items that lack the rest are passed over."""
        try:
            return _follow(whole, self._steps)
        except LookupError:
            return None

    def holders_in(self, whole: Any) -> Iterator[dict[str, Any]]:
        """The objects on the way to the value, as far as it can be followed."""
        for length in range(len(self._steps)):
            try:
                holder = _follow(whole, self._steps[:length])
            except LookupError:
                return
            if isinstance(holder, dict):
                yield holder


def _follow(value: Any, steps: list[str | None]) -> Any:
    for at, step in enumerate(steps):
        if isinstance(value, dict) and step is not _EACH:
            value = value[step]
        elif isinstance(value, list) and step is _EACH:
            return _in_each(value, steps[at + 1 :])
        elif isinstance(value, list) and step and _INDEX.fullmatch(step):
            value = value[int(step)]
        else:
            raise LookupError(step)
    return value


def _in_each(items: list[Any], steps: list[str | None]) -> list[Any]:
    found = []
    for item in items:
        try:
            found.append(_follow(item, steps))
        except LookupError:
            continue
    # A misspelt name must not pass for an empty list.
    if items and not found:
        raise LookupError(steps)
    return [value for value in found if value is not None]


def names_in(template: Any) -> set[str]:
    """Those of its placeholders."""
    return {name for place in _places(template) if (name := _name_of(place))}


def _name_of(place: re.Match[str]) -> str | None:
    name = place["double"] or place["single"]
    # GraphQL names fields in this way: query { ask(q: $q) { answer } }
    is_spaced = place["single"] and place[0] != f"{{{name}}}"
    if is_spaced and name not in PLACEHOLDERS and "{" in _PLACE.sub("", place.string):
        return None
    return name


def likely_meant(name: str) -> str | None:
    return next(iter(get_close_matches(name.lower(), PLACEHOLDERS, n=1, cutoff=0.85)), None)


def variables_in(template: Any) -> set[str]:
    return {place["variable"] for place in _places(template) if place["variable"]}


def filled(template: Any, values: Mapping[str, Any], variables: Mapping[str, str]) -> Any:
    """A parsed JSON value with its placeholders filled, so that no text can change its shape.

    There is one pass, so what is put in is never searched for placeholders in its turn.

    A string that is only a placeholder takes its value's type, and is left out if that is None.
    """
    if isinstance(template, dict):
        kept = ((name, x) for name, x in template.items() if not _is_unset(x, values))
        return {name: filled(x, values, variables) for name, x in kept}
    if isinstance(template, list):
        return [filled(x, values, variables) for x in template if not _is_empty_item(x, values)]
    if not isinstance(template, str):
        return template
    if (whole := whole_name(template)) in values:
        return values[whole]

    def text_of(place: re.Match[str]) -> str:
        if (name := _name_of(place)) and name in values:
            value = "" if values[name] is None else values[name]
            return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if place["literal"]:
            return f"{{{place['literal']}}}"
        return place["escaped"] or variables.get(place["variable"], place[0])

    return _PLACE.sub(text_of, template)


def whole_name(text: str) -> str:
    place = _PLACE.fullmatch(text)
    return (place["double"] or place["single"] or "") if place else ""


def strings_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for item in template.values() if isinstance(template, dict) else template:
            yield from strings_in(item)


def _places(template: Any) -> Iterator[re.Match[str]]:
    return (place for text in strings_in(template) for place in _PLACE.finditer(text))


def _is_unset(template: Any, values: Mapping[str, Any]) -> bool:
    return isinstance(template, str) and values.get(whole_name(template), "") is None


def _is_empty_item(item: Any, values: Mapping[str, Any]) -> bool:
    """Such as a system message, when there is no system prompt."""
    names = names_in(item) & values.keys()
    is_bare = any(_is_unset(text, values) for text in strings_in(item))
    return is_bare and all(values[name] is None for name in names)


class Description(SparseRecord):
    model_config = ConfigDict(allow_inf_nan=False)
    left_out_if_empty = ("reply_event", "end_event")

    url: str
    method: Literal["POST", "PUT", "PATCH", "GET"] = "POST"
    reply: str
    contexts: str | None = None
    reply_event: str = ""
    end_event: str | Literal[False] | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    query: dict[str, str | int | float | bool] = Field(default_factory=dict)
    body: JsonValue = None

    @property
    def names(self) -> set[str]:
        return names_in([self.body, self.query])

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(sorted(self.names.difference(PLACEHOLDERS)))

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
        if names_in(given) or any(map(_BARE_VARIABLE.search, strings_in(given))):
            raise ValueError(
                "write an environment variable as ${NAME}, and put placeholders such as {question} "
                "in [body] or [query]"
            )
        return given

    @field_validator("body", mode="before")
    @classmethod
    def _a_string_is_json(cls, body: object) -> object:
        if not isinstance(body, str) or whole_name(body.strip()):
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
        if self.names.isdisjoint(QUESTION):
            for name in self.columns:
                if (meant := likely_meant(name)) in QUESTION:
                    raise ValueError(f"it has {{{name}}}. Write {{{meant}}}")
            raise ValueError('it has no place for the question. Put "{question}" in [body]')
        for text in strings_in([self.body, self.query]):
            is_a_list = whole_name(text) and text not in self.query.values()
            for name in () if is_a_list else names_in(text).intersection(LISTS):
                raise ValueError(f"{{{name}}} is a list, so it must be a whole value in [body]")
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
        for name in ("url", "reply", "contexts", "reply_event", "end_event"):
            if name not in fields and _is_stray(name, inner.get(name), table):
                raise InvalidInput(f"{path} has {name} inside [{table}]. Move it to the top.")
    for name, advice in _NEEDED.items():
        if name not in fields:
            raise InvalidInput(f"{path} has no {name}. {advice}")


def _is_stray(name: str, value: object, table: str) -> bool:
    if not isinstance(value, str):
        return False
    return name in _NEEDED or table == "headers" or bool(value and " " not in value)
