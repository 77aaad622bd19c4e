"""JSON values with placeholders. They are filled after parsing, so no text can change the shape."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from factmorph.settings.asking import Decoding

QUESTION = ("question", "prompt", "messages")
"""Each of these carries the question."""
SETTINGS = ("system", *Decoding.model_fields)
PLACEHOLDERS = (*QUESTION, *SETTINGS, "uuid")

_PLACE = re.compile(
    r"\$(?P<escaped>\$\{\w+\}) | \$\{(?P<variable>\w+)\}"
    r"| \{\{\s*(?P<double>\w+)\s*\}\} | \{\s*(?P<single>\w+)\s*\}",
    re.VERBOSE,
)


def names_in(template: Any) -> set[str]:
    """Every word in braces, whether or not it is a placeholder."""
    return {name for place in _places(template) if (name := place["double"] or place["single"])}


def variables_in(template: Any) -> set[str]:
    return {place["variable"] for place in _places(template) if place["variable"]}


def filled(template: Any, values: Mapping[str, Any], variables: Mapping[str, str]) -> Any:
    """One pass, so what is put in is never searched for placeholders in its turn.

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
        name = place["double"] or place["single"]
        if name in values:
            return "" if values[name] is None else str(values[name])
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
