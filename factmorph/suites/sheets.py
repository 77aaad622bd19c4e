"""The copy of a user's facts that lies beside a suite, so that no verdict depends on their file."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.files import read_text, write_text
from factmorph.records.cases import Case
from factmorph.records.facts import WIKIDATA_ID
from factmorph.records.refutations import FactSheet
from factmorph.records.suites import Provenance
from factmorph.shell import command_line
from factmorph.terminal import printable

_log = logging.getLogger(__name__)


def sheet_path(suite: Path) -> Path:
    return Path(f"{suite}.facts.json")


def read_sheet(suite: Path) -> FactSheet | None:
    path = sheet_path(suite)
    if not path.is_file():
        return None
    try:
        return FactSheet.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InvalidInput(
            f"{path}: {first_problem(error)}. Restore it, or write it again with `generate`."
        ) from None


def sheet_text(sheet: FactSheet) -> str:
    """With a line for each column, so that a diff shows which one changed."""
    return sheet.model_dump_json().replace('{"name":', '\n{"name":') + "\n"


def write_sheet(suite: Path, sheet: FactSheet | None) -> None:
    """With None, the facts of an earlier suite of that name go."""
    if sheet:
        write_text(sheet_path(suite), sheet_text(sheet))
    else:
        sheet_path(suite).unlink(missing_ok=True)


def with_their_facts(cases: Iterable[Case], suite: Path, made: Provenance | None) -> Iterator[Case]:
    """The cases of a suite. That its facts are not there, or are others, never goes unsaid."""
    named = command_line(suite)
    renew = f"`factmorph generate --facts FILE --update {named} -o {named}` writes it."
    wanted, is_told = made.sheet_digest if made else None, False
    for case in cases:
        if wanted and wanted != (case.sheet and case.sheet.digest):
            raise InvalidInput(
                f"{sheet_path(suite)} is missing or was changed, and verdicts depend on it. {renew}"
            )
        is_own = case.claim and not any(WIKIDATA_ID.search(part) for part in case.names)
        if is_own and not (case.sheet or is_told or wanted == ""):
            is_told = True
            _log.warning(
                "%s",
                printable(
                    f"Only the answers are checked, and not the rest of each reply, as "
                    f"{sheet_path(suite)} is not there. {renew}"
                ),
            )
        yield case
