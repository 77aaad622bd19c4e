"""The options of a row, and the one that its key names."""

from collections.abc import Callable
from string import ascii_uppercase

from factmorph.suites.entries import Entry
from factmorph.suites.layouts import OPTION_COLUMNS

_TEXT, _FROM_ZERO, _FROM_ONE = "its text", "its place from 0", "its place from 1"
WAYS = frozenset({_TEXT, _FROM_ZERO, _FROM_ONE})
"""How a key that is a number may name an option."""


def options_of(row: Entry) -> dict[str, str]:
    """Their texts, by the labels that the row gives them, or else by letter."""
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
    letters = dict(zip(options, ascii_uppercase, strict=False))
    named = [letters[x] for x, text in options.items() if text.casefold() == answer.casefold()]
    if letter := letters.get(answer.strip("().").upper()):
        # Where options have labels of their own, as in ARC, the key is one of them.
        if named and letter not in named and not _has_labels(row):
            raise row.problem(
                f"the answer {answer} is both a letter and the text of option {named[0]}. "
                f"Write ({letter}) or ({named[0]})."
            )
        return letter
    readings = readings_of(row, answer, options)
    if readings.keys() - {_TEXT}:
        possible = {_FROM_ZERO} & ways() if row.tool.from_zero else set()
        readings = {way: x for way, x in readings.items() if way in (possible or ways())}
    if len(found := set(readings.values())) > 1:
        either = " or ".join(f"option {letter} by {way}" for way, letter in readings.items())
        raise row.problem(
            f"the answer {answer} is ambiguous: it may name {either}. Write the option's letter. "
            "If the column is an index from 0, name it with --column index=NAME."
        )
    if not found:
        raise row.problem("the answer to a choice is the letter or the text of one of its options.")
    return found.pop()


def letter_at(row: Entry, options: dict[str, str]) -> str:
    index = row.integer("index")
    if index is None or not 0 <= index < len(options):
        raise row.problem(f"index must count the row's {len(options)} options from 0.")
    return ascii_uppercase[index]


def readings_of(row: Entry, answer: str, options: dict[str, str]) -> dict[str, str]:
    """The letter that the key names in each way that it can be read."""
    letters = ascii_uppercase[: len(options)]
    texts = zip(letters, options.values(), strict=True)
    named = [letter for letter, text in texts if text.casefold() == answer.casefold()]
    readings = {_TEXT: named[0]} if len(named) == 1 else {}
    # JSON tells the text "2" from the number.
    is_text = named and not row.header.separator and isinstance(row.cells.get("answer"), str)
    if answer.isdecimal() and len(answer) < 3 and not is_text:
        places = {_FROM_ZERO: int(answer), _FROM_ONE: int(answer) - 1}
        readings |= {way: letters[at] for way, at in places.items() if 0 <= at < len(letters)}
    return readings


def ways_for(row: Entry, answer: str) -> frozenset[str]:
    """A key that is a letter shows that its file does not count places."""
    options = options_of(row) if answer else {}
    return frozenset(readings_of(row, answer, options) or {_TEXT}) if options else WAYS


def _has_labels(row: Entry) -> bool:
    given = row.value("options")
    return isinstance(given, dict) or (isinstance(given, list) and isinstance(given[0], dict))
