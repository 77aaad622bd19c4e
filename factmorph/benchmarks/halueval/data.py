"""The four tasks, their data files, and the published sets that seed new samples."""

import json
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, read_text, reading_bytes, too_large, write_lines
from factmorph.records.base import short_hash
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row
from factmorph.terminal import clipped

NO_JUDGEMENT = "failed!"
"""HaluEval's mark for a reply that could not be read."""

_LABELS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_HOTPOTQA = Layout("HotpotQA questions", ("question", "answer", "context", "supporting_facts"))
_OPENDIALKG = Layout("OpenDialKG dialogues", ("Messages",))
_SPEAKERS = {"user": "[Human]", "assistant": "[Assistant]"}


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


_PUBLISHED = {QA: [_HOTPOTQA], DIALOGUE: [_OPENDIALKG], SUMMARIZATION: []}


def read_seeds(task: Task, path: Path, limit: int | None, encoding: str) -> list[Pair]:
    """The first `limit` usable rows. The rest of a large file is not read."""
    if task == SUMMARIZATION and (path.is_dir() or path.name.endswith((".tgz", ".tar.gz"))):
        stories = _story_files(path) if path.is_dir() else _archived_stories(path)
        found = (_story(text) for text in stories)
    else:
        rows = read_table(path, [*_PUBLISHED[task], _plain(task)], encoding=encoding)
        found = (_seed(task, row) for row in rows)
    seeds = list(islice(filter(None, found), checked_limit(limit)))
    if not seeds:
        lack = "assistant's turn that rests on knowledge" if task == DIALOGUE else "usable text"
        raise InvalidInput(f"{path} holds no {lack}. Name other --seed-data.")
    return seeds


def _plain(task: Task) -> Layout:
    synonyms: dict[str, tuple[str, ...]] = {task.text: (task.right,)}
    if task == SUMMARIZATION:
        synonyms = {"document": ("article",), "summary": (task.right, "highlights")}
    knowledge = ("knowledge",) if task.has_knowledge else ()
    return Layout(f"right {task.name} texts", (task.context, task.text), knowledge, synonyms)


def _seed(task: Task, row: Row) -> Pair | None:
    if row.header.layout == _HOTPOTQA:
        return Pair(Setting(row.text("question"), _supporting_sentences(row)), row.text("answer"))
    if row.header.layout == _OPENDIALKG:
        try:
            return _dialogue(row)
        except (TypeError, LookupError, AttributeError):
            raise row.problem(
                "Messages must list actions, each with a sender (user or assistant) and a message "
                "or metadata."
            ) from None
    if task == SUMMARIZATION and row.cells.get("document") == "":
        return None  # CNN's own files have stories with highlights and no article.
    return Pair(setting_of(task, row), row.text(task.text))


def _supporting_sentences(row: Row) -> str:
    try:
        paragraphs = dict(_in_rows(_structure(row, "context"), "sentences"))
        # Some published facts point past the end of their paragraph.
        sentences = (
            sentence.strip()
            for title, at in _in_rows(_structure(row, "supporting_facts"), "sent_id")
            for sentence in paragraphs.get(title, [])[at : at + 1]
        )
        return _as_cell(row, "knowledge", " ".join(sentences))
    except (TypeError, ValueError, KeyError, AttributeError):
        raise row.problem(
            "context must list [title, sentences] and supporting_facts [title, number]."
        ) from None


def _in_rows(value: Any, beside_title: str) -> Any:
    """Hugging Face's copy of HotpotQA holds as two columns what the original holds as pairs."""
    in_columns = isinstance(value, dict)
    return zip(value["title"], value[beside_title], strict=True) if in_columns else value


def _as_cell(row: Row, name: str, value: Any) -> str:
    """A text from inside a cell is checked and normalised as a whole cell is."""
    return row._replace(cells={name: value}).text(name)


def _structure(row: Row, column: str) -> Any:
    value = row.cells.get(column)
    try:
        return json.loads(row.text(column)) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise row.problem(f"{column} is not JSON. Use the file as it was published.") from None


def _dialogue(row: Row) -> Pair | None:
    """The response is the assistant's first turn after two paths or four turns, as in HaluEval."""
    turns: list[str] = []
    paths: list[str] = []
    for action in _structure(row, "Messages"):
        if said := _as_cell(row, "message", action.get("message")):
            if action["sender"] == "assistant" and (len(paths) > 1 or len(turns) > 3):
                setting = Setting(" ".join(turns), " ".join(paths))
                return Pair(setting, said) if paths and turns else None
            turns.append(f"{_SPEAKERS[action['sender']]}: {said}")
        elif path := (action.get("metadata") or {}).get("path"):
            paths.append(_as_cell(row, "path", path[2]).removesuffix(".") + ".")
    return None


def _story(text: str) -> Pair | None:
    article, *highlights = (" ".join(part.split()) for part in text.split("@highlight"))
    sentences = (x if x.endswith((*".!?", '."')) else f"{x}." for x in highlights if x)
    summary = " ".join(sentences)
    return Pair(Setting(article), summary) if article and summary else None


def _story_files(folder: Path) -> Iterator[str]:
    return map(read_text, filter(_is_story, sorted(folder.rglob("*.story"))))


def _archived_stories(path: Path) -> Iterator[str]:
    try:
        with reading_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|*") as archive:
            for member in archive:
                if member.isfile() and _is_story(Path(member.name)):
                    if member.size > MAX_RECORD:
                        raise too_large(f"{path}, {member.name}")
                    if file := archive.extractfile(member):
                        yield file.read().decode("utf-8-sig")
    except (tarfile.TarError, zlib.error, UnicodeError) as error:
        raise InvalidInput(
            f"{path} is no archive of UTF-8 stories ({error}). Download it again."
        ) from None


def _is_story(path: Path) -> bool:
    return path.suffix == ".story" and not path.name.startswith(".")
