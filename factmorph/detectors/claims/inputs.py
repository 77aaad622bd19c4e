"""Users' answers and evidence, read from files."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from factmorph.detectors.claims import ToCheck
from factmorph.documents import is_text
from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.retrieval import Passage, read_corpus
from factmorph.suites.literals import literal
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row

MAX_ANSWER = 200_000
MAX_EVIDENCE = 2_000_000
"""In characters. Without an index, every sentence is scored for every claim."""

_SYNONYMS = {
    "reply": ("response", "output", "main_answer"),
    "id": ("qid",),
    "question": ("prompt", "input", "query", "user_input"),
    "evidence": ("context", "contexts", "knowledge", "retrieved_contexts"),
}
# Beside a reply, a column named "answer" holds the expected one.
_LAYOUTS = [
    Layout("answers", (column,), ("id", "question", "evidence"), _SYNONYMS)
    for column in ("reply", "answer")
]


def read_answers(path: Path, encoding: str) -> list[ToCheck]:
    """A text or Markdown file is one answer. A table has one in each row."""
    if not is_text(path):
        return [_answer(row) for row in read_table(path, _LAYOUTS, encoding=encoding)]
    with reading(path, encoding=encoding) as stream:
        text = stream.read(MAX_ANSWER + 1)
    if len(text) > MAX_ANSWER:
        raise InvalidInput(f"{path} is past the limit of {MAX_ANSWER:,} characters. Split it.")
    if "\0" in text:
        raise InvalidInput(f"{path} is not text. If it is UTF-16, pass --encoding utf-16-le.")
    if not text.strip():
        raise InvalidInput(f"{path} is empty. Put the answer in it.")
    return [ToCheck(unicodedata.normalize("NFC", "\n".join(text.strip().splitlines())))]


def read_evidence(sources: Iterable[Path | Passage | str], encoding: str) -> list[Passage | str]:
    """A path is read as a corpus. A string is evidence as it stands."""
    found: list[Passage | str] = []
    size = 0
    for passage in _passages(sources, encoding):
        size += len(passage if isinstance(passage, str) else passage.text)
        if size > MAX_EVIDENCE:
            raise InvalidInput(
                f"The evidence is past the limit of {MAX_EVIDENCE:,} characters. "
                "Build an index of it with `factmorph index`, and pass --index."
            )
        found.append(passage)
    return found


def check_answers(answers: Sequence[ToCheck], *, has_index: bool) -> None:
    """With no evidence at all, a score of 0 would say nothing of the answer."""
    for number, answer in enumerate(answers, 1):
        name = f"Answer {answer.id or number}" if len(answers) > 1 else "The answer"
        if len(answer.answer) > MAX_ANSWER:
            raise InvalidInput(f"{name} is past the limit of {MAX_ANSWER:,} characters. Split it.")
        texts = (each if isinstance(each, str) else each.text for each in answer.evidence)
        if not (has_index or any(map(str.strip, texts))):
            raise InvalidInput(
                f"{name} has no evidence to be checked against. Pass --evidence FILE or "
                "--index DIR, or fill in an evidence column."
            )


def _passages(sources: Iterable[Path | Passage | str], encoding: str) -> Iterator[Passage | str]:
    for source in sources:
        yield from read_corpus(source, encoding=encoding) if isinstance(source, Path) else [source]


def _answer(row: Row) -> ToCheck:
    # An empty reply is a model's answer too.
    cells: dict[str, object] = {"said": row.cells.get(row.header.layout.required[0])}
    try:
        given = literal(row.cells.get("evidence"))
    except ValueError as error:
        raise row.problem(f"evidence {error}.") from None
    listed = given if isinstance(given, list) else [given]
    cells["evidence"] = [json.dumps(x) if isinstance(x, dict | list) else x for x in listed]
    plain = row._replace(cells=cells)
    return ToCheck(
        plain.text("said"), plain.texts("evidence"), row.text("question"), row.text("id")
    )
