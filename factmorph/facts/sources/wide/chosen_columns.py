"""Finding the columns that --name-column and --columns name."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from factmorph.errors import InvalidInput
from factmorph.facts.catalogue import spelling
from factmorph.facts.sources.options import ReadOptions
from factmorph.facts.sources.sheets.headings import read_heading
from factmorph.facts.sources.wide.column_roles import key_of
from factmorph.records.facts import Column, SourceRecord, TableAccount
from factmorph.terminal import clipped

_log = logging.getLogger(__name__)


def positions(headings: Sequence[str], typed: Iterable[str]) -> list[int]:
    """In the order typed. Names that these headings lack may be those of another table."""
    found = (at for name in _names(headings, typed) for at in _matches(headings, name))
    return list(dict.fromkeys(found))


def accounted(
    records: Iterable[SourceRecord],
    options: ReadOptions,
    accounts: list[TableAccount] | None = None,
) -> Iterator[SourceRecord]:
    """The records, less the tables' accounts. Those go into `accounts`, or their notes to the log.

    At the end, a chosen column that no table had is refused, and so are tables with none to ask.
    """
    seen = [] if accounts is None else accounts
    has_columns = False
    for record in records:
        if type(record) is not TableAccount:
            has_columns |= type(record) is Column
            yield record
            continue
        seen.append(record)
        for note in record.notes if accounts is None else ():
            _log.warning("%s: %s", record.source, note)
    headings = [heading for account in seen for heading in account.headings]
    for flag, typed in (("--name-column", options.name_column), ("--columns", options.columns)):
        if typed and not seen:
            _log.warning("%s has no effect, as no wide table is read.", flag)
        elif unknown := [x for x in _names(headings, typed) if not _matches(headings, x)]:
            raise InvalidInput(f"{flag} has no {unknown[0]!r}. Choose from {listed(headings)}.")
    if seen and not has_columns:
        raise _nothing_to_ask(seen[0])


def _nothing_to_ask(account: TableAccount) -> InvalidInput:
    reasons = "; ".join(f"{listed(some)} ({why})" for why, some in account.left_out.items())
    return InvalidInput(
        f"{account.source} holds no facts to ask. Left out: {reasons or 'nothing'}. Give it a "
        "column for each attribute, or choose some with --columns."
    )


def listed(headings: Iterable[str]) -> str:
    return clipped(", ".join(map(repr, filter(None, dict.fromkeys(headings)))), 600)


def _names(headings: Sequence[str], typed: Iterable[str]) -> Iterator[str]:
    """Commas part the names, unless a heading has them too."""
    for text in typed:
        yield from filter(
            None, map(str.strip, [text] if _matches(headings, text) else text.split(","))
        )


def _matches(headings: Sequence[str], name: str) -> list[int]:
    """As written, or else in words and without a unit: "unit price" finds "unitPrice (€)"."""
    exact = [at for at, heading in enumerate(headings) if spelling(heading) == spelling(name)]
    return exact or [
        at
        for at, heading in enumerate(headings)
        if key_of(name) in {key_of(heading), key_of(read_heading(heading).name)} - {""}
    ]
