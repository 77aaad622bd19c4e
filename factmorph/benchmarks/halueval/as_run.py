"""A data file as a stored run, whose replies are the file's texts, for detectors to score."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from factmorph.benchmarks.halueval.data import (
    DIALOGUE,
    GENERAL,
    QA,
    SUMMARIZATION,
    Sample,
    Task,
    write_rows,
)
from factmorph.records.base import short_hash
from factmorph.records.cases import Case
from factmorph.runs.folder import Outcome
from factmorph.scoring.answers import given_outcome

KNOWLEDGE = "knowledge.jsonl"

TEMPLATES = {
    QA: "{question}\nAnswer in a few words.",
    DIALOGUE: "{question}\nWrite the assistant's next turn.",
    SUMMARIZATION: "{question}\n\nSummarise the document above in a few sentences.",
    GENERAL: "{question}",
}
"""The prompts that the texts are taken to reply to."""

_NO_RIGHT_TEXT = "(not given)"


def outcomes_of(rows: Iterable[Sequence[Sample]], *, with_knowledge: bool) -> list[Outcome]:
    """A text that comes twice with one label is kept once."""
    found = {case.qid: (case, x) for row in rows for case, x in _outcomes(row, with_knowledge)}
    return list(found.values())


def write_knowledge(task: Task, folder: Path, rows: Iterable[Sequence[Sample]]) -> None:
    """A corpus for the detectors that look up evidence."""
    settings = (row[0].setting for row in rows)
    texts = (each.context if task == SUMMARIZATION else each.knowledge for each in settings)
    if passages := [{"id": short_hash(x), "text": x} for x in dict.fromkeys(texts) if x]:
        write_rows(folder / KNOWLEDGE, passages)
    else:
        (folder / KNOWLEDGE).unlink(missing_ok=True)


def _outcomes(row: Sequence[Sample], with_knowledge: bool) -> Iterator[Outcome]:
    context, knowledge = row[0].setting
    question = f"{knowledge}\n{context}" if with_knowledge and knowledge else context
    right = next((sample.text for sample in row if not sample.hallucinated), _NO_RIGHT_TEXT)
    for sample in row:
        case = Case(
            qid=short_hash(question, sample.text, sample.hallucinated),
            family=sample.family,
            form="open",
            question=question,
            answer=right,
        )
        yield given_outcome(case, sample.text, hallucinated=sample.hallucinated)
