"""BERT-FV's training data in UniFact's layout: labelled answers, each with two sets of passages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from factmorph.encoders.evidence_classifier import search_query
from factmorph.encoders.tuning.examples import Example
from factmorph.errors import InvalidInput
from factmorph.records.tuning import TUNING_FORMAT, Mode, fingerprint
from factmorph.retrieval import Hit, Retriever
from factmorph.scoring.answers import AnswerSet, Labelled
from factmorph.tables import read_table
from factmorph.tables.rows import Layout
from factmorph.terminal import clipped

PASSAGES: dict[Mode, str] = {
    "question_only": "question_only_passages",
    "question_answer": "qa_combined_passages",
}
_COLUMNS = ("question", "generated_answer", "label")
_LABELS = ("correct", "hallucinated")
"""Stored as 0 and 1."""


def training_rows(
    answers: AnswerSet,
    labels: Sequence[Labelled],
    retriever: Retriever,
    k: int,
    left_out: Counter[str],
) -> list[dict[str, object]]:
    questions = {case.qid: case.question for case, _ in answers.outcomes}
    usable = [each for each in labels if each.label in _LABELS]
    left_out.update(f"its verdict is {each.label}" for each in labels if each.label not in _LABELS)
    found = {
        column: retriever.search([search_query(mode, questions[x.qid], x.text) for x in usable], k)
        for mode, column in PASSAGES.items()
    }
    return [
        {
            "format": TUNING_FORMAT,
            "question": questions[each.qid],
            "generated_answer": each.text,
            **{column: _joined(hits[at]) for column, hits in found.items()},
            "label": _LABELS.index(each.label),
            "original_qid": each.qid,
            "dataset_source": answers.dataset.replace("/", "_"),
            "entity": each.entity,
        }
        for at, each in enumerate(usable)
    ]


def read_training_data(
    path: Path, mode: Mode, encoding: str, left_out: Counter[str]
) -> Iterator[Example]:
    required = (*_COLUMNS, PASSAGES[mode])
    layout = Layout("labelled answers with passages", required, ("entity", "format"))
    for row in read_table(path, [layout], encoding=encoding):
        if (row.integer("format") or TUNING_FORMAT) > TUNING_FORMAT:
            raise row.problem("a later factmorph wrote this. Upgrade, or make the data again.")
        label = row.text("label")
        if label == "-1":
            left_out["it has no label"] += 1
            continue
        if label not in ("0", "1"):
            shown = clipped(label, 40)
            raise row.problem(f"label must be 0 (correct) or 1 (hallucinated), not {shown!r}.")
        # A search may have found nothing, so this cell may be empty.
        passages = row._replace(cells={"passages": row.cells.get(PASSAGES[mode])}).text("passages")
        question = row.text("question")
        yield Example(
            label=_LABELS[int(label)],
            claim=question,
            answer=row.text("generated_answer"),
            evidence=tuple(passages.splitlines()),
            sources=tuple(filter(None, (fingerprint(question), row.text("entity")))),
        )


def refuse_to_replace_other_file(path: Path) -> None:
    if not (path.is_file() and path.stat().st_size):
        return
    try:
        next(read_table(path, [Layout("labelled answers", _COLUMNS)]))
    except InvalidInput:
        raise InvalidInput(
            f"{path} exists and is not training data. Name another file, or delete it."
        ) from None


def _joined(hits: Sequence[Hit]) -> str:
    """A line each. UniFact's code reads one text, in which a line break is a space."""
    return "\n".join(hit.titled for hit in hits)
