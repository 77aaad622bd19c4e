"""Which columns of a wide table hold nothing that a customer would ask, and what they hold."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from factmorph.facts.catalogue.heading_words import is_plural, words_apart
from factmorph.facts.catalogue.lexicon import NO_NOUNS, OCCASIONS, PEOPLE, SIDES
from factmorph.facts.catalogue.schema import FLAGS
from factmorph.facts.sources.sheets.cells import parts_of
from factmorph.facts.sources.sheets.grids import Table
from factmorph.facts.sources.sheets.headings import in_words
from factmorph.facts.sources.wide import vocabulary
from factmorph.facts.world.screening import LONGEST_ANSWER
from factmorph.text.amounts import read_amount

EMPTY, UNNAMED, ID, ROW_NUMBER = "empty", "no heading", "ids", "row numbers"
LINK, MARKUP, PROSE, NOTE = "links or images", "markup or code", "long text", "notes"
BOOKKEEPING, SECRET, UNFINISHED = "bookkeeping", "secrets", "values that are cut short"

_SAMPLE = 200
_UNNAMED = re.compile(r"|Unnamed: \d+")
_LINK = re.compile(r"https?://|^www\.|\.(?:jpe?g|png|gif|svg|webp|pdf|html?)\b", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-z][a-z\d]*(?: [^<>]{0,200})?/?>|^\{.*\}$|^\[.*\]$|^0x[\dA-Fa-f]{16}")
_OPAQUE = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{24,}", re.IGNORECASE)
_SCORED = r"\b(goals|points|tries|runs|wins|caps|apps|appearances)\b"
_TOTAL = re.compile(rf"total(?: {_SCORED})?")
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
        SECRET: not vocabulary.SECRETS.isdisjoint((words[-1], " ".join(words[-2:]))),
        ID: _heads_ids(words) or is_slug or mostly(_OPAQUE.fullmatch),
        ROW_NUMBER: key in vocabulary.ROW_NUMBERS and _counts_up(column, at),
        LINK: is_label
        or mostly(_LINK.search)
        or _heads_links(words, are_counts=mostly(read_amount)),
        MARKUP: is_code or mostly(_MARKUP.search),
        BOOKKEEPING: _is_bookkeeping(key, cells),
        UNFINISHED: mostly(lambda cell: cell.endswith(("..", "…"))),
        NOTE: key in vocabulary.NOTES,
        PROSE: mostly(lambda cell: len(cell.partition("|")[0].split()) > LONGEST_ANSWER),
    }
    return next((role for role, fits in roles.items() if fits), "")


def explained(table: Table, kind: str) -> dict[int, str]:
    """What headings stand for that only the other columns explain. `kind` is what the rows are."""
    keys = list(map(key_of, table.headings))
    meant = _without_a_footnote(table.headings) | (_of_a_person(keys) if kind in OCCASIONS else {})
    return meant | (_by_each_other(keys) or _parts_of_a_total(table, keys))


def _without_a_footnote(headings: Sequence[str]) -> dict[int, str]:
    """CO2 has a digit of its own, but the 1 after each of several abbreviations is a footnote's."""
    marked = {at: x[:-1] for at, x in enumerate(headings) if re.fullmatch("[A-Z]{2,}1", x)}
    return marked if len(marked) > 2 else {}


def _by_each_other(keys: Sequence[str]) -> dict[int, str]:
    """Won, Drawn and Lost count games. Lyrics and Music name people."""
    meant = dict[int, str]()
    for signs, meanings in vocabulary.EXPLAINING:
        if signs.issubset(keys):
            meant |= {at: meanings[key].lower() for at, key in enumerate(keys) if key in meanings}
    is_clear = len({*meant.values()}) == len(meant) and {*meant.values()}.isdisjoint(keys)
    return meant if is_clear else {}


def _of_a_person(keys: Sequence[str]) -> dict[int, str]:
    """A year has no nationality, but its winner has."""
    people = [at for at, key in enumerate(keys) if key.rpartition(" ")[2] in PEOPLE]
    people = people or [at for at, key in enumerate(keys) if key in ("team", "club")]
    if not people:
        return {}
    person = people[0]
    theirs = takewhile(lambda at: keys[at] in vocabulary.OF_A_PERSON, range(person + 1, len(keys)))
    # A team's position is where it finished.
    kept = (at for at in theirs if keys[person] not in SIDES or keys[at] in ("country", "nation"))
    return {at: f"{keys[at]} of the {keys[person]}" for at in kept}


def _parts_of_a_total(table: Table, keys: Sequence[str]) -> dict[int, str]:
    """Where League and Cup add up to Total, the 3 under "League" is no league.

    Where they add up to "Total goals", the 3 under "Friendlies" counts goals too.
    """
    totals = ((at, found) for at, key in enumerate(keys) if (found := _TOTAL.fullmatch(key)))
    end, scored = next(((at, found[1]) for at, found in totals), (0, ""))
    rows = [
        [int(x) if x.isdecimal() and len(x) < 10 else 0 for x in row.cells[: end + 1]]
        for row in table.rows[:_SAMPLE]
    ]
    for start in reversed(range(1, end - 1)):
        if 2 * sum(0 < sum(row[start:end]) == row[end] for row in rows) > len(rows):
            parts = {at: in_words(table.headings[at]) for at in range(start, end)}
            if scored:
                # "League goals" says what it counts.
                bare = (x for x in parts if not re.search(_SCORED, keys[x]))
                return {x: f"{scored} in {parts[x]}" for x in bare if keys[x] not in NO_NOUNS}
            return {
                at: f"{parts[at]} total"
                for at in parts
                if re.fullmatch(r"[A-Za-z _]{3,}", table.headings[at])
                and not is_plural(keys[at])
                and vocabulary.COUNTS.isdisjoint(keys[at].split())
            }
    return {}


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
