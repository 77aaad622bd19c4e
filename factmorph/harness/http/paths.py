"""Paths into a JSON value, such as `choices[0].message.content` or `sources[*].text`."""

import re
from collections.abc import Iterator
from typing import Any

_STEP = re.compile(
    r"""\.(?P<name>[^.\[\]\s]+) | \.?\[(?P<index>-?\d+|\*|)\]
    | \.?\[(?P<quote>["'])(?P<quoted>.*?)(?P=quote)\]""",
    re.VERBOSE,
)
_INDEX = re.compile(r"-?\d{1,9}")
_EACH = None


class JsonPath:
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
