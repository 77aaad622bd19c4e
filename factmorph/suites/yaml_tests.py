"""Questions in YAML: a list of rows, or promptfoo's configuration with its `tests`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.suites.layouts import DATA, Questions

_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_ASK_FOR_A_PART = (*DATA["assertions"]["part"], *DATA["assertions"]["any"])


def read_yaml_tests(path: Path, layout: Questions, encoding: str) -> list[Any]:
    import yaml

    from factmorph.suites.yaml_loader import TextLoader

    try:
        with reading(path, encoding=encoding) as stream:
            document = yaml.load(stream.read(), Loader=TextLoader)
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


def variables_in(template: str) -> set[str]:
    return set(_VARIABLE.findall(template))


def filled_in(template: str, variables: Mapping[str, Any]) -> str:
    """A variable that is missing, or is not one value, stays as it was written."""

    def value(name: re.Match[str]) -> str:
        found = variables.get(name[1])
        return str(found) if isinstance(found, str | int | float) and found != "" else name[0]

    return _VARIABLE.sub(value, template)


def _in_full(test: dict[str, Any], project: dict[str, Any], layout: Questions) -> dict[str, Any]:
    """With what `defaultTest` adds. The prompt makes the question, unless one variable is it."""
    default = _part(project, "defaultTest", dict)
    variables: dict[str, Any] = _part(default, "vars", dict) | _part(test, "vars", dict)
    row: dict[str, Any] = {name: value for name, value in test.items() if name != "vars"}
    if options := _part(default, "options", dict):
        row["options"] = options | _part(test, "options", dict)
    shared = [x for x in _part(default, "assert", list) if not _is_a_stock_phrase(x)]
    if default.get("assert") or test.get("assert"):
        row["assert"] = shared + _part(test, "assert", list)
    prompt = _first_prompt(project)
    used = variables_in(prompt)
    question = filled_in(prompt, variables)
    asked = layout.question_in(row | variables)
    is_named = "question" in layout.named
    is_wanted = asked is None or (len(used - set(layout.placeholders)) > 1 and not is_named)
    if not (is_wanted and used) or re.search(r"\{[{%]", question):
        return row | variables
    if "assert" in row and any(str(variables[name]).startswith("file://") for name in used):
        raise InvalidInput(
            f"A variable of the prompt {question[:80]!r} is in a file. Write it out."
        )
    return row | variables | {"question": question, "__prompt": prompt}


def _is_a_stock_phrase(assertion: Any) -> bool:
    """What every reply must contain, such as "Source:", is no question's answer."""
    is_a_part = isinstance(assertion, dict) and assertion.get("type") in _ASK_FOR_A_PART
    return is_a_part and not variables_in(str(assertion.get("value")))


def _first_prompt(project: dict[str, Any]) -> str:
    prompt = (_part(project, "prompts", list) or [project.get("prompts")])[0]
    text = prompt.get("raw") if isinstance(prompt, dict) else prompt
    return text if isinstance(text, str) else ""


def _part(holder: dict[str, Any], name: str, kind: type) -> Any:
    return holder[name] if isinstance(holder.get(name), kind) else kind()
