"""promptfoo's assertions, as the answers that they ask for and those that they rule out."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from factmorph.suites.entries import Entry
from factmorph.suites.layouts import DATA
from factmorph.suites.yaml_tests import filled_in
from factmorph.terminal import clipped

_MEANINGS = {name: meaning for meaning, names in DATA["assertions"].items() for name in names}
# Any other text in a cell is the value of `equals`.
_IN_A_CELL = re.compile(
    r"(?P<type>[a-z][a-z0-9-]*)(?:\([\d.]+\))?:(?!//)(?P<value>.*)"
    rf"|(?P<bare>(?:not-)?(?:is-[a-z-]+|contains-[a-z]+|{'|'.join(DATA['bare_assertions'])}))"
    r"(?:\([\d.]+\))?",
    re.DOTALL,
)
_COMMA_IN_A_NUMBER = re.compile(r"\d,\d{3}(?!\d)")


def with_asserted_answers(row: Entry) -> Entry:
    """Under a heading such as `Expected`, a key may be written as an assertion too."""
    if "assertions" not in row.cells:
        key = row.cells.get("answer")
        spelt = _IN_A_CELL.fullmatch(key.strip()) if isinstance(key, str) else None
        if not (spelt and spelt["type"] in (*_MEANINGS, "llm-rubric")):
            return row
        row = row.with_cells(answer="", assertions=key, variables={})
    found: dict[str, list[list[str]]] = {meaning: [] for meaning in DATA["assertions"]}
    for kind, value in _assertions(row):
        if kind not in _MEANINGS:
            raise row.problem(
                f"the assertion {clipped(kind, 40)} gives no answer key. Those that do are "
                f"{', '.join(x for x, means in _MEANINGS.items() if means != 'wrong')}. "
                "Replace it, or name a column of keys with --column answer=NAME."
            )
        found[_MEANINGS[kind]].append(_values(row, kind, value))
    answers = _answers(row, found)
    if found["wrong"] and not answers:
        kind = next(kind for kind, _ in _assertions(row))
        raise row.problem(f"the assertion {kind} gives no answer key. Add one, such as equals.")
    if own := row.text("answer"):
        if answers and own.casefold() not in map(str.casefold, answers):
            raise row.problem(
                f"both {clipped(own, 40)!r} and the assertion's {clipped(answers[0], 40)!r} could "
                "be the answer. Say which column has it with --column answer=NAME."
            )
        answers = answers or [own]
    wrong = [value for values in found["wrong"] for value in values]
    return row.with_cells(answer=answers or "", rivals=[*row.texts("rivals"), *wrong])


def _answers(row: Entry, found: dict[str, list[list[str]]]) -> list[str]:
    if found["whole"]:
        return [value for values in found["whole"] for value in values]
    parts = list(dict.fromkeys(value for values in found["part"] for value in values))
    if len(found["any"]) + bool(parts) > 1:
        raise row.problem(
            "contains-any beside another assertion gives no one answer key. Keep one of them."
        )
    if len(parts) > 1:
        return [f"{', '.join(parts[:-1])} and {parts[-1]}"]
    return found["any"][0] if found["any"] else parts


def _assertions(row: Entry) -> Iterator[tuple[str, Any]]:
    given = row.cells["assertions"]
    for each in given if isinstance(given, list) else [given]:
        if isinstance(each, dict):
            yield str(each.get("type", "without a type")), each.get("value")
        elif text := row.with_cells(assertion=each).text("assertion"):
            spelt = _IN_A_CELL.fullmatch(text)
            yield (spelt["type"] or spelt["bare"], spelt["value"]) if spelt else ("equals", text)


def _values(row: Entry, kind: str, value: Any) -> list[str]:
    if isinstance(value, str) and kind.endswith(("-any", "-all")):
        if number := _COMMA_IN_A_NUMBER.search(re.sub('".*?"', "", value)):
            raise row.problem(
                f"the comma in {number[0]} may part two values of {kind}, or be in one. Put each "
                "value in double quotes."
            )
        line = " ".join(value.split())
        value = next(csv.reader([line], skipinitialspace=True, escapechar="\\"))
    texts = row.with_cells(**{kind: value if isinstance(value, list) else [value]}).texts(kind)
    filled = [filled_in(text, row.cells["variables"]) for text in texts]
    if not filled or any("{{" in x or x.startswith(("file://", "package:")) for x in filled):
        raise row.problem(f"the value of the assertion {kind} is not in the row. Write it out.")
    return filled
