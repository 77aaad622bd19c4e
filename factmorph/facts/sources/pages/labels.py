"""The facts of definition lists, and of lines and items such as "Price: $5"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factmorph.documents import GAP, Block, Entry
from factmorph.errors import InvalidInput
from factmorph.facts.catalogue.phrasing import natural_phrasing
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.pages.cells import LISTED, PageCell, askable
from factmorph.facts.sources.pages.context import Context, scope_of
from factmorph.facts.sources.pages.words import PAGE_WORDS, has_phrase, is_a_sentence, words_of
from factmorph.facts.sources.sheets.cells import ValueReader, is_date, number_in
from factmorph.facts.sources.sheets.grids import Table, TableRow
from factmorph.facts.sources.sheets.headings import read_heading
from factmorph.facts.sources.sheets.row_kinds import without_marks
from factmorph.facts.sources.sheets.sheet_words import WORDS
from factmorph.facts.sources.wide import vocabulary
from factmorph.tables.sheets import Line, Notes
from factmorph.text.dates import DateOrder

_LONGEST_LABEL = 7
_LONGEST_THING = 5
_LONGEST_PARENT = 10
_LONGEST_NAME = 6
_LABELLED = re.compile(r"(?P<label>[^:;]{1,80}?) ?: (?P<value>(?!.*\w: ).+)")
_EXACT = re.compile(r"\S+@\S+\.\w+|^\W{0,2}(?:up to |from |about )?\W?\d", re.IGNORECASE)
_ATTRIBUTES = (
    (vocabulary.ATTRIBUTES | WORDS["headings"] | WORDS["prices"] | PAGE_WORDS["attributes"])
    - vocabulary.THINGS
    - {"name", "title", "description", "details"}
)


class Pair(NamedTuple):
    label: str
    value: str
    entry: Entry
    parents: tuple[str, ...] = ()
    """The items that it stands under."""


def pairs_in(block: Block) -> Iterator[Pair]:
    """Among items that are mostly prose, only a number, a date or an address counts as a value."""
    if block.kind == "definitions":
        yield from (Pair(entry.cells[0], entry.cells[1], entry) for entry in block.entries)
        return
    above: list[Entry] = []
    siblings: dict[tuple[Entry, ...], list[Entry]] = {}
    for entry in block.entries:
        above = [each for each in above if each.depth < entry.depth]
        lines = (entry._replace(cells=(line,)) for line in entry.cells[0].split("\n"))
        siblings.setdefault(tuple(above), []).extend(lines)
        above.append(entry)
    for parents, entries in siblings.items():
        names = tuple(parent.text.rstrip(":.") for parent in parents)
        if any(len(x.split()) > _LONGEST_PARENT or has_phrase(x, "examples") for x in names):
            continue
        found = ((_LABELLED.fullmatch(entry.text), entry) for entry in entries)
        pairs = [Pair(x["label"], x["value"], entry, names) for x, entry in found if x]
        pairs = [pair for pair in pairs if not is_a_sentence(pair.value) or _is_exact(pair.value)]
        is_a_form = len(pairs) > 1 and 2 * len(pairs) >= len(entries)
        for pair in pairs:
            is_a_name = len(pair.value.split()) <= _LONGEST_NAME and _is_an_attribute(pair.label)
            if is_a_form or _is_exact(pair.value) or (is_a_name and block.kind == "list"):
                yield pair


def cells_of_pairs(
    pairs: Iterable[Pair], context: Context, order: DateOrder | None, notes: list[str]
) -> Iterator[PageCell]:
    for pair in pairs:
        label, value = _tidy(pair)
        if not value or not _is_a_label(label):
            continue
        # "Revenue: 5" may be in millions, and "Stores: 5" beside it not.
        is_scaled = context.scale or context.doubts_scale
        if is_scaled and number_in(value) and re.fullmatch(r"[\W\d]+(?<!%)", value):
            continue
        row = TableRow(pair.entry.line, ("", value))
        try:
            heading, [values] = ValueReader(Table("", ("", label), (row,)), order).column(1)
        except InvalidInput as error:
            notes.append(f"Left out line {pair.entry.line}:{str(error).partition(':')[2]}")
            continue
        yield from _cell(pair._replace(label=label), heading.name, values, context)


def _cell(pair: Pair, name: str, values: Sequence[str], context: Context) -> Iterator[PageCell]:
    """The label is an attribute of what the heading names, or else is itself asked about."""
    is_a_flag = bool(values) and values[0] in FLAGS
    thing, scope = _thing(pair.parents, context)
    if thing and (is_a_flag or _is_an_attribute(pair.label)) and natural_phrasing(name, values):
        known = askable(values, scope)
        yield PageCell(scope, thing, "", "item", name, known, pair.entry)
    elif not is_a_flag:
        scope = scope_of(context, *pair.parents)
        known = askable(values, scope)
        yield PageCell(scope, f'"{pair.label}"', "", "item", LISTED, known, pair.entry)


def _thing(parents: tuple[str, ...], context: Context) -> tuple[str, str]:
    """What the nearest heading names, if it names a thing, and the scope that is left."""
    if parents:
        thing, scope = parents[-1], scope_of(context, *parents[:-1])
    elif context.topic:
        return "", ""
    else:
        is_a_part = len(context.trail) > 1 and context.trail[-1].lower() in PAGE_WORDS["parts"]
        thing = context.trail[-1 - is_a_part] if context.trail else ""
        scope = scope_of(context, *context.trail[-1:] * is_a_part, without=1 + is_a_part)
    words = words_of(thing) or [""]
    is_an_action = words[0] in PAGE_WORDS["verbs"] or (words[0].endswith("ing") and words[1:])
    is_a_name = len(words) <= _LONGEST_THING and not is_an_action and not re.search("[?:]", thing)
    is_a_part = thing.lower() in PAGE_WORDS["parts"] or is_a_sentence(thing) or GAP in thing
    return (thing, scope) if is_a_name and not is_a_part else ("", "")


def _tidy(pair: Pair) -> tuple[str, str]:
    value = ", ".join(line.rstrip(",") for line in pair.value.split("\n"))
    value = re.sub(r"(?:(?<=\w{3})|(?<=[\d%)]))\.$|[,;]$", "", value)
    label = " ".join(pair.label.split()).rstrip(": ")
    [line] = without_marks([Line(0, (label, value))], (), Notes())
    return line.cells[0], "" if is_a_sentence(pair.value) else line.cells[1]


def _is_a_label(label: str) -> bool:
    words = words_of(label)
    if not 0 < len(words) <= _LONGEST_LABEL or GAP in label or label.count("(") != label.count(")"):
        return False
    is_an_instruction = words[0] in PAGE_WORDS["verbs"] and not _is_an_attribute(label)
    return not (label.lower() in PAGE_WORDS["asides"] or is_an_instruction or is_a_sentence(label))


def _is_an_attribute(label: str) -> bool:
    words = words_of(read_heading(label).name.partition(" per ")[0])
    return 0 < len(words) < 4 and words[-1] in _ATTRIBUTES and not any(map(str.isdecimal, label))


def _is_exact(value: str) -> bool:
    return bool(_EXACT.match(value)) or is_date(value) or value.lower() in ("yes", "no")
