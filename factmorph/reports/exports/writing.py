"""Writing an export as a JSON array or as JSON Lines, whichever its name says."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.files import replacing
from factmorph.records.base import Record
from factmorph.records.cases import Case
from factmorph.reports.exports import drowzee, halueval, inspect_ai, promptfoo


class Exported(Record):
    cases: int
    left_out: int
    """The cases that the layout cannot hold."""
    holds: str = ""
    """Which cases it can, if not all."""
    other: str = "case"
    """What to call one that it cannot."""


class _Layout(NamedTuple):
    entries: Callable[[Iterable[Case]], Iterable[dict[str, object] | None]]
    suffixes: tuple[str, ...] = (".jsonl", ".json")
    array_suffix: str | None = ".json"
    """Most tools choose their parser by the file's name."""
    holds: str = ""
    other: str = "case"
    forms: str = ""
    """The `--form` that gives cases that it holds."""


_ONLY_ANSWERS = "Matching text cannot judge a question that has no answer"
_NO_ANSWER = "unanswerable case"
_LAYOUTS: dict[str, _Layout] = {
    "inspect": _Layout(partial(map, inspect_ai.sample), holds=_ONLY_ANSWERS, other=_NO_ANSWER),
    "promptfoo": _Layout(partial(map, promptfoo.case_entry), holds=_ONLY_ANSWERS, other=_NO_ANSWER),
    "drowzee": _Layout(
        partial(map, drowzee.item),
        suffixes=(".json",),
        holds="Drowzee's layout holds only Yes or No answers",
        other="open or choice case",
        forms="yes_no,true_false",
    ),
    "halueval": _Layout(
        halueval.rows,
        array_suffix=None,
        holds="HaluEval's layout needs open questions with a proved wrong answer of like length",
        forms="open",
    ),
}


def write_export(cases: Iterable[Case], tool: str, path: Path) -> Exported:
    if tool not in _LAYOUTS:
        raise InvalidInput(f"There is no export to {tool!r}. Choose from: {', '.join(_LAYOUTS)}.")
    layout = _LAYOUTS[tool]
    suffixes = layout.suffixes
    if path.suffix not in suffixes:
        raise InvalidInput(f"The {tool} export is a {' or '.join(suffixes)} file. Rename {path}.")
    opening, between, closing = (
        ("[\n", ",\n", "\n]\n") if path.suffix == layout.array_suffix else ("", "\n", "\n")
    )
    written = left_out = 0

    def answerable() -> Iterator[Case]:
        nonlocal left_out
        for case in cases:
            left_out += bool(case.unanswerable)
            yield from () if case.unanswerable else [case]

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
        for entry in layout.entries(answerable()):
            if entry is None:
                left_out += 1
            else:
                stream.write((between if written else opening) + json.dumps(entry))
                written += 1
        if not written:
            raise Unsatisfiable(_nothing_to_write(layout, left_out))
        stream.write(closing)
    return Exported(cases=written, left_out=left_out, holds=layout.holds, other=layout.other)


def _nothing_to_write(layout: _Layout, left_out: int) -> str:
    if not left_out:
        return "The suite has no cases. Make one with `factmorph generate`."
    if not layout.forms:
        return f"{layout.holds}, and this suite has no others. Name another."
    return f"{layout.holds}, and this suite has none. Generate one with --form {layout.forms}."
