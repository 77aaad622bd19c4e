"""Which columns of a wide table hold nothing that a customer would ask, and what they hold."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from factmorph.facts.catalogue.phrasing import words_apart
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources import vocabulary
from factmorph.facts.sources.cells import parts_of
from factmorph.facts.sources.grids import Table
from factmorph.facts.sources.headings import in_words
from factmorph.facts.world.screening import LONGEST_ANSWER
from factmorph.text.amounts import read_amount

EMPTY, UNNAMED, ID, ROW_NUMBER = "empty", "no heading", "ids", "row numbers"
LINK, MARKUP, PROSE, NOTE = "links or images", "markup or code", "long text", "notes"
BOOKKEEPING, LETTERS = "bookkeeping", "values that differ only in letter case"
UNFINISHED = "values that are cut short"

_SAMPLE = 200
_MOST_SIZES = 6
_UNNAMED = re.compile(r"|Unnamed: \d+")
_LINK = re.compile(r"https?://|^www\.|\.(?:jpe?g|png|gif|svg|webp|pdf|html?)\b", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-z][a-z\d]*(?: [^<>]{0,200})?/?>|^\{.*\}$|^\[.*\]$|^0x[\dA-Fa-f]{16}")
_OPAQUE = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24,}", re.IGNORECASE)
_THREE_DECIMALS = re.compile(r"\D*[1-9]\d{0,2}\.\d{3}(?!\d)")
_COMMA_IN_AN_ASIDE = re.compile(r"\(\d+,\d\d? ?[A-Za-z]")
_SLUG = re.compile(r"[a-z\d]+(?:[-_][a-z\d]+)+")


def key_of(heading: str) -> str:
    """A heading as the vocabulary has it."""
    spaced = re.sub(r"(?<=[a-z]{3})\.(?=[a-z]{2})", " ", heading)
    return in_words(words_apart(spaced)).lower().replace("(s)", "").replace(".", "").strip()


def role_of(table: Table, at: int) -> str:
    """Empty for a column of names or attributes."""
    column = table.column(at)
    cells = list(islice(filter(parts_of, column), _SAMPLE))
    key = key_of(table.headings[at])
    words = key.split() or [""]

    def mostly(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)

    if not cells:
        return EMPTY
    if _UNNAMED.fullmatch(table.headings[at]):
        return ROW_NUMBER if all(map(str.isdecimal, cells)) else UNNAMED
    if mostly(lambda cell: cell.lower() in FLAGS):
        return ""
    is_slug = mostly(_SLUG.fullmatch) and (key in ("handle", "key") or _repeats_a_name(table, at))
    is_slug |= key == "handle" and at == 0 and mostly(lambda cell: " " not in cell)
    is_code = not vocabulary.MARKUP_WORDS.isdisjoint(re.findall(r"\w+", key))
    # A link that was saved as text leaves only its label, such as "Map" under "Map".
    is_label = key in vocabulary.LINK_LABELS and mostly(lambda x: key_of(x) == key)
    roles = {
        ID: _heads_ids(words) or is_slug or mostly(_OPAQUE.fullmatch),
        ROW_NUMBER: key in vocabulary.ROW_NUMBERS and _counts_up(column, at),
        LINK: is_label
        or mostly(_LINK.search)
        or _heads_links(words, are_counts=mostly(read_amount)),
        MARKUP: is_code or mostly(_MARKUP.search),
        BOOKKEEPING: _is_bookkeeping(key, cells),
        LETTERS: _has_both_cases(cells),
        UNFINISHED: mostly(lambda cell: cell.endswith(("..", "…"))),
        NOTE: key in vocabulary.NOTES,
        PROSE: mostly(lambda cell: len(cell.partition("|")[0].split()) > LONGEST_ANSWER),
    }
    return next((role for role, fits in roles.items() if fits), "")


def explained(headings: Sequence[str]) -> dict[int, str]:
    """What short headings stand for where they explain each other, as Won, Drawn and Lost do."""
    keys, meant = list(map(key_of, headings)), dict[int, str]()
    for signs, meanings in vocabulary.TALLIES:
        if signs.issubset(keys):
            meant |= {at: meanings[key].lower() for at, key in enumerate(keys) if key in meanings}
    is_clear = len({*meant.values()}) == len(meant) and {*meant.values()}.isdisjoint(keys)
    return meant if is_clear else {}


def may_be_thousands(table: Table, values: Sequence[str]) -> bool:
    """As 1.527 may, where each value is like it and another cell says "(13,2 kW)"."""
    cells = (cell for row in table.rows[:_SAMPLE] for cell in row.cells)
    are_alike = bool(values) and all(map(_THREE_DECIMALS.match, values))
    return are_alike and any(map(_COMMA_IN_AN_ASIDE.search, cells))


def _is_bookkeeping(key: str, cells: list[str]) -> bool:
    if key == "type":
        return vocabulary.PRODUCT_TYPES.issuperset(re.findall(r"\w+", " ".join(cells).lower()))
    return key in vocabulary.BOOKKEEPING or key.startswith(vocabulary.BOOKKEEPING_OPENINGS)


def _repeats_a_name(table: Table, at: int) -> bool:
    """As "red-lamp" repeats "Red Lamp"."""

    def repeats(cells: tuple[str, ...]) -> bool:
        words = re.findall(r"[a-z\d]+", cells[at])
        others = (cell for cell in cells if cell != cells[at])
        return any(re.findall(r"[a-z\d]+", cell.lower()) == words for cell in others if words)

    rows = table.rows[:_SAMPLE]
    return 2 * sum(repeats(row.cells) for row in rows) > len(rows)


def _has_both_cases(cells: list[str]) -> bool:
    """As an alphabet has. No reply is judged by its case. Sizes typed as s and S are too few."""
    letters = {cell for cell in cells if len(cell) == 1}
    return sum(cell.islower() and cell.upper() in letters for cell in letters) > _MOST_SIZES


def _heads_ids(words: list[str]) -> bool:
    *before, last = words
    is_numbered = last in vocabulary.NUMBER_WORDS and " ".join(before) in vocabulary.NUMBERED
    return last in vocabulary.ID_ENDINGS or words[0] == "id" or is_numbered or words == ["code"]


def _heads_links(words: list[str], *, are_counts: bool) -> bool:
    """ "Image alt text" does. "Image sensor" does not, nor does a number of photos."""
    first, *rest = words
    if rest and first in vocabulary.LINK_ENDINGS and vocabulary.IMAGE_PARTS.issuperset(rest):
        return True
    return words[-1] in vocabulary.LINK_ENDINGS and not are_counts


def _counts_up(column: list[str], at: int) -> bool:
    """A shirt has a number too. So only in front may the count have gaps."""
    numbers = [cell.rstrip(".") for cell in column]
    in_order = [str(row) for row in range(len(numbers) + 1)]
    return at == 0 or numbers in (in_order[1:], in_order[:-1]) or column[0].endswith(".")
