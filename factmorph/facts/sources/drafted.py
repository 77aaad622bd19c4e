"""The table of drafted facts, which people edit in spreadsheets."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from factmorph.documents import read_documents
from factmorph.files import write_text
from factmorph.records.drafting import DraftedFact
from factmorph.tables import is_json, read_sheets, read_table
from factmorph.tables.rows import MAX_TITLE_ROWS, Layout, Row

_LEADING = ("thing", "attribute", "value")
_TRAILING = ("file", "line", "quotation", "problem", "id")
_LAYOUT = Layout("drafted facts", required=("value",), any_columns=True)
_GONE = "its quotation is no longer in {page}; run `factmorph facts draft` again"
_QUESTION = re.compile(r"question ?\d*")
# A spreadsheet would run these as formulas. The apostrophe is its own mark for text.
_FORMULA = re.compile(r"'*[=+\-@]")


class DraftedTable(NamedTuple):
    rows: list[DraftedFact]
    notes: dict[str, dict[str, str]]
    """The cells of the user's own columns, by the row's id or else its first question."""


def is_drafted_table(path: Path, encoding: str) -> bool:
    return _lines_from_header(path, encoding) > 0


def _lines_from_header(path: Path, encoding: str) -> int:
    """0 if the first sheet has no such header, and 1 if no row follows it."""
    for sheet in () if is_json(path) else islice(read_sheets(path, encoding=encoding, names=()), 1):
        lines = list(islice(sheet.lines, MAX_TITLE_ROWS))
        for at, line in enumerate(lines):
            names = set(map(_column, line.cells))
            if names >= {"value", "quotation"} and names & {"thing", "question"}:
                return len(lines) - at
    return 0


def read_drafted(path: Path, encoding: str = "utf-8") -> DraftedTable:
    table, has_rows = DraftedTable([], {}), _lines_from_header(path, encoding) > 1
    for row in read_table(path, [_LAYOUT], encoding=encoding) if has_rows else ():
        cells = {name: _unescaped(row.text(name)) for name in row.header.positions}
        table.rows.append(fact := _fact(row, {_column(name): x for name, x in cells.items()}))
        table.notes[_key(fact)] = {name: x for name, x in cells.items() if not _is_ours(name)}
    return table


def _fact(row: Row, cells: Mapping[str, str]) -> DraftedFact:
    questions = (cells[x] for x in sorted(cells) if _QUESTION.fullmatch(x) and cells[x])
    line = cells.get("line", "").partition(".")[0]
    fact = DraftedFact(
        **{name: cells.get(name, "") for name in (*_LEADING, *_TRAILING) if name != "line"},
        questions=tuple(dict.fromkeys(questions)),
        line=int(line) if re.fullmatch(r"[0-9]{1,9}", line) else 0,
    )
    if not fact.value or not (fact.questions or (fact.thing and fact.attribute)):
        lacking = "question" if fact.value else "value"
        raise row.problem(f"{lacking} is empty. Fill it in, or remove the row.")
    return fact


def held_to_pages(
    rows: Sequence[DraftedFact], paths: Sequence[Path], encoding: str
) -> Iterator[DraftedFact]:
    """Beside its documents, a table that was not drafted again must not give their old values."""
    pages = {x.page: x for path in paths for x in read_documents(path, encoding, warns=False)}
    is_its_folder = any(map(Path.is_dir, paths)) and any(row.file in pages for row in rows)
    for row in rows:
        page = pages.get(row.file)
        is_gone = page.line_of(row.quotation) is None if page else is_its_folder
        if is_gone and row.quotations and not row.problem:
            row = row.model_copy(update={"problem": _GONE.format(page=row.file)})
        yield row


def write_drafted(
    path: Path, rows: Sequence[DraftedFact], notes: Mapping[str, Mapping[str, str]]
) -> None:
    wordings = max([2, *(len(row.questions) for row in rows)])
    own = list(dict.fromkeys(name for cells in notes.values() for name in cells))
    questions = ["question", *(f"question {number + 1}" for number in range(1, wordings))]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_escaped, [*_LEADING, *questions, *_TRAILING, *own]))
    for row in rows:
        cells = [
            *(getattr(row, name) for name in _LEADING),
            *(*row.questions, *[""] * wordings)[:wordings],
            *(str(getattr(row, name) or "") for name in _TRAILING),
            *(notes.get(_key(row), {}).get(name, "") for name in own),
        ]
        writer.writerow(map(_escaped, cells))
    # Without the mark, Excel takes UTF-8 for its own code page.
    write_text(path, "\ufeff" + text.getvalue())


def _key(fact: DraftedFact) -> str:
    return fact.id or "".join(fact.questions[:1]) or f"{fact.thing} {fact.attribute}"


def _column(heading: str) -> str:
    return " ".join(heading.casefold().replace("_", " ").split())


def _is_ours(heading: str) -> bool:
    return _column(heading) in _LEADING + _TRAILING or bool(_QUESTION.fullmatch(_column(heading)))


def _escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unescaped(cell: str) -> str:
    cell = " ".join(cell.split())
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
