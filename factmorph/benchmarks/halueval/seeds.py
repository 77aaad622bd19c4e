"""Right texts to start from: HotpotQA, OpenDialKG and CNN/Daily Mail, or a user's own table."""

import json
import tarfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from factmorph.benchmarks.halueval.tasks import (
    DIALOGUE,
    QA,
    SUMMARIZATION,
    Pair,
    Setting,
    Task,
    checked_limit,
    setting_of,
)
from factmorph.errors import InvalidInput
from factmorph.files import MAX_RECORD, read_text, reading_bytes, too_large
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row

_HOTPOTQA = Layout("HotpotQA questions", ("question", "answer", "context", "supporting_facts"))
_OPENDIALKG = Layout("OpenDialKG dialogues", ("Messages",))
_PUBLISHED = {QA: [_HOTPOTQA], DIALOGUE: [_OPENDIALKG], SUMMARIZATION: []}
_SPEAKERS = {"user": "[Human]", "assistant": "[Assistant]"}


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
