"""The four tasks, and their data files."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.files import write_lines
from factmorph.records.base import short_hash
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row
from factmorph.terminal import clipped

NO_JUDGEMENT = "failed!"
"""HaluEval's mark for a reply that could not be read."""

_LABELS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Task(NamedTuple):
    name: str
    context: str
    """The field that a text responds to."""
    text: str
    """The field of the text that is judged. Pairs put `right_` and `hallucinated_` before it."""
    has_knowledge: bool = False

    @property
    def right(self) -> str:
        return f"right_{self.text}"

    @property
    def hallucinated(self) -> str:
        return f"hallucinated_{self.text}"

    def fields(self, setting: "Setting") -> dict[str, str]:
        knowledge = {"knowledge": setting.knowledge} if self.has_knowledge else {}
        return knowledge | {self.context: setting.context}


QA = Task("qa", "question", "answer", has_knowledge=True)
DIALOGUE = Task("dialogue", "dialogue_history", "response", has_knowledge=True)
SUMMARIZATION = Task("summarization", "document", "summary")
GENERAL = Task("general", "user_query", "chatgpt_response")
PAIRED = (QA, DIALOGUE, SUMMARIZATION)
TASKS = (*PAIRED, GENERAL)

GENERAL_DATA = Layout(
    "general samples",
    (GENERAL.context, GENERAL.text, "hallucination"),
    synonyms={"hallucination": ("hallucination_label",), GENERAL.text: ("response",)},
)


class Setting(NamedTuple):
    """What a text responds to."""

    context: str
    knowledge: str = ""


class Pair(NamedTuple):
    setting: Setting
    right: str
    hallucinated: str = ""


class Sample(NamedTuple):
    """One text with its label."""

    setting: Setting
    text: str
    hallucinated: bool

    @property
    def family(self) -> str:
        return short_hash(self.setting.context)


def task_named(name: str, among: tuple[Task, ...] = TASKS) -> Task:
    for task in among:
        if task.name == name.strip().lower().replace("isation", "ization"):
            return task
    names = ", ".join(task.name for task in among)
    raise InvalidInput(f"{name!r} is no task of this command. Choose from {names}.")


def pair_layout(task: Task) -> Layout:
    return Layout(
        f"{task.name} samples",
        (task.context, task.right, task.hallucinated),
        ("knowledge",) if task.has_knowledge else (),
    )


def read_pairs(task: Task, path: Path, encoding: str) -> Iterator[Pair]:
    for row in read_table(path, [pair_layout(task)], encoding=encoding):
        if row.text(task.hallucinated) == NO_JUDGEMENT:
            raise row.problem(f"{task.hallucinated} is HaluEval's mark of a failure. Remove it.")
        yield Pair(setting_of(task, row), row.text(task.right), row.text(task.hallucinated))


def read_samples(task: Task, path: Path, limit: int | None, encoding: str) -> list[list[Sample]]:
    """The texts of each row: a right and a hallucinated one, or the general task's only one."""
    if task == GENERAL:
        rows = (
            [Sample(setting_of(task, row), row.text(task.text), says_yes(row, "hallucination"))]
            for row in read_table(path, [GENERAL_DATA], encoding=encoding)
        )
    else:
        rows = (both_of(pair) for pair in read_pairs(task, path, encoding))
    return list(islice(rows, checked_limit(limit)))


def both_of(pair: Pair) -> list[Sample]:
    return [Sample(pair.setting, pair.right, False), Sample(pair.setting, pair.hallucinated, True)]


def write_pairs(task: Task, path: Path, pairs: Iterable[Pair]) -> None:
    rows = (
        task.fields(pair.setting) | {task.right: pair.right, task.hallucinated: pair.hallucinated}
        for pair in pairs
    )
    write_rows(path, rows)


def write_rows(path: Path, rows: Iterable[dict[str, str]]) -> None:
    """JSON Lines under any name, since HaluEval calls its own .json."""
    write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))


def setting_of(task: Task, row: Row) -> Setting:
    return Setting(row.text(task.context), row.text("knowledge"))


def says_yes(row: Row, column: str) -> bool:
    label = row.text(column)
    if label.lower() not in _LABELS:
        raise row.problem(f"{column} must be yes or no, not {clipped(label, 40)!r}.")
    return _LABELS[label.lower()]


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise InvalidInput("--limit must be 1 or more.")
    return limit


def coin(seed: int, *about: object) -> bool:
    """A row's toss depends on that row alone, so no limit or reordering changes it."""
    return int(short_hash(seed, *about), 16) % 2 == 1
