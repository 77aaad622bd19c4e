"""Choosing among columns that could hold the keys, which is done only where nothing is at stake."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from factmorph.suites.entries import read_entries
from factmorph.suites.layouts import DOUBTFUL_KEY_NAMES, Questions, TwoColumns, plain

_LINK = re.compile(r"https?://\S+(?:\s+https?://\S+)*")
_FLAGS = frozenset(("true", "false", "yes", "no", "0", "1"))
_GRADES = frozenset(("correct", "incorrect", "right", "wrong", "pass", "fail"))

_Values = list[frozenset[str]]
"""Each row's texts in one column, in lower case."""


def with_one_key_column(path: Path, layout: Questions, encoding: str) -> Questions:
    """A column drops out if it is empty, holds links or grades, or repeats another."""
    if not path.is_file():  # A pipe can be read only once.
        return layout
    try:
        next(read_entries(path, layout, encoding))
    except TwoColumns as error:
        if error.column != "answer" or len(set(error.names)) < len(error.names):
            raise
        columns = {name: _values(path, layout, encoding, name) for name in error.names}
        chosen, *others = [x for x in columns if not _drops_out(x, columns)] or error.names
        rivals = [name for name in others if _differs(name, columns[name], columns[chosen])]
        if rivals:
            raise TwoColumns(error.source, "answer", [chosen, *rivals]) from None
        if plain(chosen) in DOUBTFUL_KEY_NAMES:
            raise
        return replace(layout, named={**layout.named, "answer": chosen})
    return layout


def _values(path: Path, layout: Questions, encoding: str, name: str) -> _Values:
    alone = replace(layout, required=("question",), named={**layout.named, "answer": name})
    rows = read_entries(path, alone, encoding)
    return [frozenset(map(str.casefold, row.one_or_several("answer"))) for row in rows]


def _drops_out(name: str, columns: Mapping[str, _Values]) -> bool:
    """Beside a `ground_truth` that nobody has filled in yet, `answer` may well hold replies."""
    texts = frozenset().union(*columns[name])
    if texts:
        return plain(name) == "reference" and all(map(_LINK.fullmatch, texts))
    return plain(name) in ("answer", *DOUBTFUL_KEY_NAMES) or "answer" not in map(plain, columns)


def _differs(name: str, values: _Values, keys: _Values) -> bool:
    if all(texts == own for texts, own in zip(values, keys, strict=True)):
        return False
    if plain(name) not in DOUBTFUL_KEY_NAMES:
        return True
    # A column called `correct` or `label` more often grades the rows, or sorts them into kinds.
    said, answers = frozenset().union(*values), frozenset().union(*keys)
    if said <= _FLAGS:
        return all(map(_opens_with_yes_or_no, answers))
    is_a_kind = said <= _GRADES or 2 * len(said) <= len(values)
    return not is_a_kind or bool(said & answers)


def _opens_with_yes_or_no(text: str) -> bool:
    return bool(re.match(r"(?:yes|no|true|false)\b", text))
