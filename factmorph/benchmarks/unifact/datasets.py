"""The five question sets of UniFact, read from the files as their makers publish them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.files import reading
from factmorph.records.base import Record
from factmorph.records.cases import Case
from factmorph.tables import read_table
from factmorph.tables.json_stream import JsonStream
from factmorph.tables.rows import Layout, Row, find_header, missing_columns

TOTAL = "total"
_TRIVIAQA = Layout("TriviaQA questions", ("QuestionId", "Question"), ("Answer",))
_NQ = Layout("NQ questions", ("question", "answer"))
_POPQA = Layout("PopQA questions", ("id", "question", "obj"), ("o_aliases", "possible_answers"))
_MULTI_HOP = Layout(
    "multi-hop questions",
    ("_id", "question", "answer"),
    ("type", "context", "supporting_facts", "answer_id"),
)
_ALIASES = Layout("aliases", ("Q_id", "aliases"))


class Question(Record):
    """A question of a public data set, under the field names of UniFact's loader."""

    qid: str
    question_idx: int
    """Its place in the set's file, from 0."""
    question: str
    golden_answer: str
    accepted: tuple[str, ...] = ()
    """The other right answers and aliases."""
    golden_passages: tuple[str, ...] = ()
    type: str = "total"

    def as_case(self) -> Case:
        return Case.model_validate(
            {
                "qid": self.qid,
                "question": self.question,
                "answer": self.golden_answer,
                "accepted": self.accepted,
            }
        )


class GeneratedAnswer(Record):
    qid: str
    question: str
    main_answer: str
    sample_answers: tuple[str, ...] = ()


def read_dataset(name: str, data: Path) -> dict[str, list[Question]]:
    """The questions by type. "total" joins the types end to end, in order of first appearance."""
    key = dataset_name(name)
    source = _SOURCES[key]
    path = data if data.is_file() else _find(source.file, data / key, data)
    by_type: dict[str, list[Question]] = defaultdict(list)
    seen: dict[str, Question] = {}
    for question in source.read(path):
        earlier = seen.setdefault(question.qid, question)
        if earlier is question:
            by_type[question.type].append(question)
        elif earlier.question != question.question:
            raise InvalidInput(f"{path} has two questions with the id {question.qid}. Remove one.")
    if not seen:
        raise InvalidInput(f"{path} holds no question with an answer. Use the set's dev file.")
    return {**by_type, TOTAL: [question for group in by_type.values() for question in group]}


def dataset_name(name: str) -> str:
    key = name.strip().lower()
    if key not in _SOURCES:
        raise InvalidInput(f"There is no data set {name!r}. Choose from {', '.join(_SOURCES)}.")
    return key


def _find(file: str, *folders: Path) -> Path:
    """TriviaQA's and 2Wiki's archives unpack into a folder of their own."""
    for pattern in (file, f"{file}.gz", f"*/{file}"):
        for folder in folders:
            # Below the folder of all sets, another set's dev.json could be found.
            if (folder == folders[0] or "/" not in pattern) and (found := [*folder.glob(pattern)]):
                return min(found)
    raise InvalidInput(
        f"{folders[0] / file} does not exist. Download it there, or name its place with --data-dir."
    )


def _triviaqa(path: Path) -> Iterator[Question]:
    for index, row in enumerate(_objects(path, _TRIVIAQA, under=("Data",))):
        answer = row.cells.get("Answer") or {}
        if not isinstance(answer, dict):
            raise row.problem("Answer must be an object with NormalizedAliases.")
        names = row._replace(cells=answer)
        if aliases := names.texts("NormalizedAliases"):
            # The reader uses capitals and punctuation, which the normalised names have lost.
            answers = (*names.texts("Value"), *names.texts("Aliases"), *aliases)
            qid = f"triviaqa_{row.text('QuestionId')}"
            yield _question(qid, index, row.text("Question"), answers)


def _nq(path: Path) -> Iterator[Question]:
    for row in read_table(path, [_NQ]):
        index = row.number - 1
        if answers := row.texts("answer"):
            yield _question(f"nq_{index}", index, row.text("question"), answers)


def _popqa(path: Path) -> Iterator[Question]:
    for index, row in enumerate(read_table(path, [_POPQA])):
        answers = (row.text("obj"), *_listed(row, "o_aliases"), *_listed(row, "possible_answers"))
        yield _question(f"popqa_{row.text('id')}", index, row.text("question"), answers)


def _hotpotqa(path: Path) -> Iterator[Question]:
    return _multi_hop(path, "hotpotqa", {})


def _two_wiki(path: Path) -> Iterator[Question]:
    rows = read_table(_find("id_aliases.json", path.parent), [_ALIASES])
    return _multi_hop(path, "2wikimultihopqa", {r.text("Q_id"): r.texts("aliases") for r in rows})


def _multi_hop(path: Path, name: str, aliases: dict[str, tuple[str, ...]]) -> Iterator[Question]:
    for index, row in enumerate(_objects(path, _MULTI_HOP)):
        answers = (row.text("answer"), *aliases.get(row.text("answer_id"), ()))
        yield _question(
            f"{name}_{row.text('_id')}",
            index,
            row.text("question"),
            answers,
            golden_passages=_passages(row),
            type=row.text("type").lower() or "unknown",
        )


def _passages(row: Row) -> tuple[str, ...]:
    try:
        paragraphs = {
            title: " ".join(sentence.strip() for sentence in sentences)
            for title, sentences in row.cells.get("context") or ()
        }
        titles = dict.fromkeys(title for title, _ in row.cells.get("supporting_facts") or ())
    except (TypeError, ValueError, AttributeError):
        raise row.problem(
            "context must list [title, sentences] and supporting_facts [title, number]."
        ) from None
    return tuple(paragraphs[title] for title in titles if title in paragraphs)


def _question(qid: str, index: int, text: str, answers: Iterable[str], **more: Any) -> Question:
    answer, *accepted = dict.fromkeys(answers)
    return Question(
        qid=qid, question_idx=index, question=text, golden_answer=answer, accepted=accepted, **more
    )


def _listed(row: Row, column: str) -> tuple[str, ...]:
    """A cell of a TSV file that holds a JSON list."""
    value = row.cells.get(column)
    if isinstance(value, str):
        try:
            value = json.loads(value.strip() or "[]")
        except (ValueError, RecursionError):
            raise row.problem(f'{column} must be a JSON list, such as ["a", "b"].') from None
    return row._replace(cells={column: value}).texts(column)


def _objects(path: Path, layout: Layout, under: tuple[str, ...] = ()) -> Iterator[Row]:
    """Streamed from inside their wrapper: TriviaQA's file is far too large for one record."""
    where = f"{path}, item"
    with reading(path) as stream:
        records = JsonStream(stream, path)
        found = records.records_under(under) if under else records.records()
        for number, (_, record) in enumerate(found, 1):
            keys = list(record) if isinstance(record, dict) else []
            if not (header := find_header(keys, [layout], where)):
                raise InvalidInput(f"{where} {number}: {missing_columns([keys], [layout])}")
            yield header.row(number, list(record.values()))


class _Source(NamedTuple):
    file: str
    read: Callable[[Path], Iterator[Question]]


_SOURCES = {
    "triviaqa": _Source("unfiltered-web-dev.json", _triviaqa),
    "nq": _Source("NQ-open.efficientqa.dev.1.1.jsonl", _nq),
    "popqa": _Source("popQA.tsv", _popqa),
    "hotpotqa": _Source("hotpot_dev_distractor_v1.json", _hotpotqa),
    "2wikimultihopqa": _Source("dev.json", _two_wiki),
}
DATASETS = tuple(_SOURCES)
