"""Where the facts of a wide table stand in the user's file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath

from factmorph.facts.sources.wide.column_roles import BOOKKEEPING, key_of
from factmorph.facts.sources.wide.wide_tables import Listing
from factmorph.records.facts import Origin

_SHORTEST_MATCH = 3


def origins_in(
    listing: Listing, subjects: Sequence[str], links: Iterable[str], headings: Sequence[str]
) -> Iterator[Origin]:
    """`headings` are those of the file, which may have more than the table that is asked."""
    table = listing.table
    rows = {subject: row.number for subject, row in zip(subjects, table.rows, strict=True)}
    source = PurePath(table.source).name
    for relation in (*listing.values, *links):
        yield Origin(relation, source, _heading_of(relation, headings), table.row_word, rows)
    # Such as a reorder level. A cost is private, and stays in the user's file.
    for at, heading in enumerate(table.headings):
        if (
            heading in listing.account.left_out.get(BOOKKEEPING, ())
            and "cost" not in heading.lower()
        ):
            cells = zip(subjects, table.column(at), strict=True)
            if counts := {subject: cell for subject, cell in cells if cell.isdecimal()}:
                yield Origin(key_of(heading), source, heading, table.row_word, rows, counts)


def _heading_of(relation: str, headings: Sequence[str]) -> str:
    """A relation is named after its heading, less any unit or "id". Failing that, it is its own."""
    name = _letters(relation)

    def likeness(heading: str) -> tuple[int, int]:
        letters = _letters(heading)
        return SequenceMatcher(None, name, letters).find_longest_match().size, -len(letters)

    best = max(headings, key=likeness)
    shared, _ = likeness(best)
    return best if shared >= min(len(name), max(len(_letters(best)), _SHORTEST_MATCH)) else relation


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
