"""SciFact's claims and corpus, read from the files as their makers publish them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from factmorph.errors import InvalidInput, first_problem
from factmorph.records.base import Record
from factmorph.records.claims import Label
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row

_CLAIMS = Layout("SciFact claims with labels", ("id", "claim", "evidence", "cited_doc_ids"))
_CORPUS = Layout("SciFact abstracts", ("doc_id", "abstract"), ("title",))


class Abstract(Record):
    id: str
    title: str
    sentences: tuple[str, ...]


class Rationale(Record):
    """Sentences of one abstract that together settle a claim."""

    doc_id: str
    sentences: tuple[int, ...]
    """Positions in the abstract, from 0."""


class SciFactClaim(Record):
    id: str
    claim: str
    label: Label
    cited: tuple[str, ...]
    """The abstracts that the claim's source cites. They may say nothing about it."""
    rationales: tuple[Rationale, ...] = ()
    """Empty if the label is NEI."""


class _Annotation(Record):
    sentences: tuple[int, ...]
    label: Literal["SUPPORT", "CONTRADICT"]


_EVIDENCE = TypeAdapter(dict[str, list[_Annotation]])
_Keyed = TypeVar("_Keyed", Abstract, SciFactClaim)


def find_file(folder: Path, name: str) -> Path:
    """`name` is "corpus", "claims_train" or "claims_dev". The archive unpacks into data/."""
    places = [
        folder / inner / f"{name}.jsonl{zipped}" for inner in ("", "data") for zipped in ("", ".gz")
    ]
    for path in places:
        if path.exists():
            return path
    raise InvalidInput(f"{places[0]} does not exist. Name the folder that holds SciFact's files.")


def read_abstracts(path: Path) -> dict[str, Abstract]:
    """The corpus, by id."""
    return _by_id((row, _abstract(row)) for row in read_table(path, [_CORPUS]))


def read_claims(path: Path, abstracts: Mapping[str, Abstract] | None = None) -> list[SciFactClaim]:
    """Given the corpus, every abstract and sentence that a claim names must be in it."""
    found = [(row, _claim(row)) for row in read_table(path, [_CLAIMS])]
    if abstracts is not None:
        for row, claim in found:
            _check_references(row, claim, abstracts)
    return list(_by_id(found).values())


def _abstract(row: Row) -> Abstract:
    sentences = row.cells["abstract"]
    if not (isinstance(sentences, list) and all(isinstance(text, str) for text in sentences)):
        raise row.problem('abstract must be a list of sentences, such as ["One.", "Two."].')
    # Rationales count sentences, so an empty one keeps its place.
    texts = (row._replace(cells={"sentence": text}).text("sentence") for text in sentences)
    return Abstract(id=row.text("doc_id"), title=row.text("title"), sentences=tuple(texts))


def _claim(row: Row) -> SciFactClaim:
    try:
        evidence = _EVIDENCE.validate_python(row.cells["evidence"])
    except ValidationError as error:
        raise row.problem(f"evidence is not in SciFact's layout: {first_problem(error)}.") from None
    annotations = [(doc_id, found) for doc_id, group in evidence.items() for found in group]
    labels = {found.label for _, found in annotations}
    if len(labels) > 1:
        raise row.problem("the evidence both supports and contradicts the claim. Keep one label.")
    return SciFactClaim(
        id=row.text("id"),
        claim=row.text("claim"),
        label=labels.pop() if labels else "NEI",
        cited=tuple(dict.fromkeys(row.texts("cited_doc_ids"))),
        rationales=tuple(Rationale(doc_id=doc, sentences=x.sentences) for doc, x in annotations),
    )


def _check_references(row: Row, claim: SciFactClaim, abstracts: Mapping[str, Abstract]) -> None:
    for doc_id in (*claim.cited, *(rationale.doc_id for rationale in claim.rationales)):
        if doc_id not in abstracts:
            raise row.problem(f"the corpus has no abstract {doc_id}. Use the whole corpus.")
    for rationale in claim.rationales:
        count = len(abstracts[rationale.doc_id].sentences)
        if not all(0 <= position < count for position in rationale.sentences):
            raise row.problem(
                f"the evidence names a sentence that abstract {rationale.doc_id} lacks. "
                "Use the corpus that came with these claims."
            )


def _by_id(found: Iterable[tuple[Row, _Keyed]]) -> dict[str, _Keyed]:
    records: dict[str, _Keyed] = {}
    for row, record in found:
        if records.setdefault(record.id, record) != record:
            raise row.problem(f"an earlier row has the id {record.id} too. Remove one.")
    return records
