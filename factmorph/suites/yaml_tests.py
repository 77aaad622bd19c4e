"""Questions in YAML: a list of rows, or promptfoo's configuration with its `tests`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.suites.layouts import Questions

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def read_yaml_tests(path: Path, layout: Questions, encoding: str) -> list[Any]:
    import yaml

    try:
        with reading(path, encoding=encoding) as stream:
            # This loader leaves every value a text, where others make False of "No".
            document = yaml.load(stream.read(), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    project = document if isinstance(document, dict) else {"tests": document}
    tests = project.get("tests", [document]) or []
    tests = tests if isinstance(tests, list) else [tests]
    if elsewhere := next((test for test in tests if isinstance(test, str)), None):
        raise InvalidInput(
            f"{path} has {elsewhere[:80]!r} in place of a test. If that is a file, name it instead."
        )
    return [_in_full(test, project, layout) if isinstance(test, dict) else test for test in tests]


def filled_in(template: str, variables: Mapping[str, Any]) -> str:
    """A variable that is missing, or is not one value, stays as it was written."""

    def value(name: re.Match[str]) -> str:
        found = variables.get(name[1])
        return str(found) if isinstance(found, str | int | float) and found != "" else name[0]

    return _VARIABLE.sub(value, template)


def _in_full(test: dict[str, Any], project: dict[str, Any], layout: Questions) -> dict[str, Any]:
    """With what `defaultTest` adds. If no variable is the question, the one prompt makes it."""
    default = _part(project, "defaultTest", dict)
    variables = _part(default, "vars", dict) | _part(test, "vars", dict)
    row: dict[str, Any] = {
        name: value for name, value in test.items() if name != "vars"
    } | variables
    if assertions := _part(default, "assert", list) + _part(test, "assert", list):
        row["assert"] = assertions
    prompts = _part(project, "prompts", list) or [project.get("prompts")]
    if len(prompts) == 1 and isinstance(prompts[0], str) and layout.question_in(row) is None:
        question = filled_in(prompts[0], variables)
        if question != prompts[0] and not re.search(r"\{[{%]", question):
            row["question"] = question
    return row


def _part(holder: dict[str, Any], name: str, kind: type) -> Any:
    return holder[name] if isinstance(holder.get(name), kind) else kind()
