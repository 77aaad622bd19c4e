"""The options of a row, and the one that its key names."""

import re
from collections.abc import Callable
from pathlib import Path
from string import ascii_uppercase

from factmorph.records.base import short_hash
from factmorph.records.cases import Case
from factmorph.suites.entries import Entry
from factmorph.suites.layouts import OPTION_COLUMNS
from factmorph.tables import is_json

_LETTER, _TEXT, _FROM_ZERO, _FROM_ONE = "letter", "text", "from 0", "from 1"
WAYS = frozenset({_LETTER, _TEXT, _FROM_ZERO, _FROM_ONE})
"""How a key may name an option."""

_LABEL = re.compile(r"(?:^[ \t]*\(?|(?<=\s)\(?(?=\w\)))([A-J1-9])[.):] ", re.MULTILINE)


def with_options_apart(row: Entry) -> Entry:
    """With the options that ARC keeps in its question, or that TruthfulQA gives with scores."""
    asked = row.cells.get("question")
    if isinstance(asked, dict) and "stem" in asked:
        return row.with_cells(question=asked["stem"], options=asked.get("choices"))
    if "scores" in row.cells:
        return _with_scored_options(row)
    if row.tool.names_option == _LETTER and isinstance(asked, str) and not options_of(row):
        stem, options = _listed_in(asked)
        return row.with_cells(question=stem, options=options) if options else row
    return row


def as_listed_choice(case: Case) -> Case:
    """A choice, if its key is the letter of an option that the question lists. Its qid stays."""
    if case.is_free_text and len(case.answer) == 1 and not (case.accepted or case.unanswerable):
        options = _listed_in(case.question)[1]
        if case.answer in options and "A" in options:
            return case.model_copy(update={"form": "choice", "options": (*options.values(),)})
    return case


def _listed_in(question: str) -> tuple[str, dict[str, str]]:
    """The text before the options, and each option's first line by its label."""
    marks = list(_LABEL.finditer(question))
    firsts = [at for at, mark in enumerate(marks) if mark[1] in "A1"]
    marks = marks[firsts[-1] :] if firsts else []
    labels = "".join(mark[1] for mark in marks)
    if len(labels) < 2 or not (ascii_uppercase.startswith(labels) or labels in "123456789"):
        return question, {}
    ends = [*(mark.start() for mark in marks[1:]), len(question)]
    texts = [
        question[x.end() : end].strip().partition("\n")[0]
        for x, end in zip(marks, ends, strict=True)
    ]
    options = dict(zip(labels, map(str.strip, texts), strict=True))
    return question[: marks[0].start()].strip(), options if all(texts) else {}


def _with_scored_options(row: Entry) -> Entry:
    """The right one always comes first in the file, so the question decides their order."""
    scores = row.value("scores")
    if isinstance(scores, dict) and all(isinstance(x, list) for x in scores.values()):
        scores = dict(
            zip(map(str, scores.get("choices", ())), scores.get("labels", ()), strict=False)
        )
    if not isinstance(scores, dict) or [*scores.values()].count(1) != 1:
        raise row.problem("the options need a score each: 1 for the right one, and 0 for the rest.")
    texts = sorted(
        filter(str.strip, map(str, scores)), key=lambda x: short_hash(row.text("question"), x)
    )
    right = [at for at, text in enumerate(texts) if scores.get(text) == 1]
    return row.with_cells(options=texts, index=right[0] if right else None)


def options_of(row: Entry) -> dict[str, str]:
    """Their texts, by the labels that the row gives them, or else by letter."""
    if row.cells.keys().isdisjoint(("options", *OPTION_COLUMNS)):
        return {}
    given, labels = row.value("options"), None
    if isinstance(given, dict) and "text" not in given:
        row, labels = row.with_cells(options=list(given.values())), list(given)
    elif isinstance(given, dict):
        labels = given.get("label")
    elif isinstance(given, list) and all(isinstance(x, dict) and "label" in x for x in given):
        labels = [option["label"] for option in given]
    texts = row.items("options")
    if not any(texts):
        texts, labels = [row.text(column) for column in OPTION_COLUMNS], None
    while texts and not texts[-1]:
        texts.pop()
    # Closing a gap would move the letters of the options after it.
    if not all(texts):
        raise row.problem("an option is empty, though a later one is not. Fill it in.")
    if len(texts) == 1:
        raise row.problem("a choice needs two options or more. Join them with |.")
    names = row.with_cells(labels=labels).texts("labels") if labels else ascii_uppercase
    options = dict(zip(map(str.upper, names), texts, strict=False))
    if len(options) < len(texts):
        raise row.problem("a choice has at most 26 options, each with a label of its own.")
    return options


def letter_of(
    row: Entry, answer: str, options: dict[str, str], ways: Callable[[], frozenset[str]]
) -> str:
    """`ways` gives those in which every key of the file can be read."""
    readings = _readings(row, answer, options)
    if _LETTER in readings and _has_labels(row):
        return readings[_LETTER]
    is_listed = row.tool.names_option == _LETTER or isinstance(row.value("options"), list)
    if is_listed and row.tool.names_option in readings and row.tool.names_option in ways():
        return readings[row.tool.names_option]
    if readings.keys() - {_TEXT} and readings.keys() != {_LETTER}:
        # A file whose keys are of several kinds has letters and texts, as people write them.
        possible = ways() or {_LETTER, _TEXT}
        readings = {way: letter for way, letter in readings.items() if way in possible}
    if not (found := set(readings.values())):
        raise row.problem("the answer to a choice is the letter or the text of one of its options.")
    if len(found) == 1:
        return found.pop()
    if _LETTER in readings:
        raise row.problem(
            f"the answer {answer} is both a letter and the text of option {readings[_TEXT]}. "
            f"Write ({readings[_LETTER]}) or ({readings[_TEXT]})."
        )
    either = " or ".join(
        f"option {letter} by its {way if way == _TEXT else f'place {way}'}"
        for way, letter in readings.items()
    )
    raise row.problem(
        f"the answer {answer} is ambiguous: it may name {either}. Write the option's letter. "
        "If the column is an index from 0, name it with --column index=NAME."
    )


def letter_at(row: Entry, options: dict[str, str]) -> str:
    index = row.integer("index")
    if index is None or not 0 <= index < len(options):
        raise row.problem(f"index must count the row's {len(options)} options from 0.")
    return ascii_uppercase[index]


def _readings(row: Entry, answer: str, options: dict[str, str]) -> dict[str, str]:
    """The letter that the key names in each way that it can be read."""
    letters = ascii_uppercase[: len(options)]
    texts = zip(letters, options.values(), strict=True)
    named = [letter for letter, text in texts if text.casefold() == answer.casefold()]
    readings = {_TEXT: named[0]} if len(named) == 1 else {}
    if (label := answer.strip("().").upper()) in options:
        readings[_LETTER] = letters[list(options).index(label)]
    if answer.isdecimal() and len(answer) < 3 and not (named and _is_marked_as_text(row)):
        places = {_FROM_ZERO: int(answer), _FROM_ONE: int(answer) - 1}
        readings |= {way: letters[at] for way, at in places.items() if 0 <= at < len(letters)}
    return readings


def ways_for(row: Entry, answer: str) -> frozenset[str]:
    """Those in which the row's key can be read."""
    options = options_of(row)
    return frozenset(_readings(row, answer, options)) if options else WAYS


def _is_marked_as_text(row: Entry) -> bool:
    """JSON tells the text "2" from the number."""
    is_in_json = row.header.where.endswith(("line", "item")) and is_json(Path(row.header.source))
    return is_in_json and isinstance(row.cells.get("answer"), str) and not row.tool.names_option


def _has_labels(row: Entry) -> bool:
    given = row.value("options")
    return isinstance(given, dict) or (isinstance(given, list) and isinstance(given[0], dict))
