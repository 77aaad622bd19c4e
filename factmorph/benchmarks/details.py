"""What a score file has no place for: how its scores were made, and the calls behind them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from factmorph.benchmarks.answers import AnswerSet
from factmorph.benchmarks.methods import Cost, Method
from factmorph.benchmarks.score_files import (
    Entries,
    read_scores,
    refuse_other_answers,
    rows_of,
    score_files,
    write_json,
)
from factmorph.errors import InvalidInput
from factmorph.files import write_lines, write_text
from factmorph.harness.journal import ReplyJournal, discard
from factmorph.locks import locked
from factmorph.records.base import Record, short_hash
from factmorph.records.calibrations import Recipe
from factmorph.runs.folder import DETAILS, FOLLOW_UPS, UNFINISHED, read_record, require_scored


class Details(Record):
    recipe: Recipe
    costs: dict[str, Cost]
    digest: str
    """Of the scores. If another program has replaced their file, these details are not theirs."""


@dataclass
class ScoreWriter:
    """A folder of score files that this process holds: see `holding`."""

    path: Path
    follow_ups: ReplyJournal

    def costs(self) -> dict[str, Cost]:
        """What each piece of work has been seen to cost."""
        stored = (read_record(path, Details) for path in (self.path / DETAILS).glob("*.json"))
        return {n: c for each in stored for n, c in each.costs.items() if c.seconds is not None}

    def begin(self, name: str) -> None:
        """Until `store`, the lack of its scores counts as an outage."""
        write_text(self._mark(name), "")

    def store_workings(self, name: str, by_qid: Mapping[str, JsonValue]) -> None:
        path = workings_file(self.path, name)
        rows = ({"qid": qid, "workings": found} for qid, found in by_qid.items())
        if by_qid or path.exists():
            write_lines(path, (json.dumps(row, ensure_ascii=False, default=str) for row in rows))

    def store(self, name: str, entries: Entries, recipe: Recipe, costs: dict[str, Cost]) -> None:
        details = Details(recipe=recipe, costs=costs, digest=_digest(entries))
        write_json(self.path / DETAILS / f"{name}.json", details.model_dump(mode="json"))
        write_json(self.path / f"{name}.json", rows_of(entries))
        discard(self._mark(name))

    def _mark(self, name: str) -> Path:
        return self.path / DETAILS / f"{name}{UNFINISHED}"


def workings_file(scores: Path, name: str) -> Path:
    return scores / DETAILS / f"{name}.workings.jsonl"


@contextmanager
def holding(folder: Path) -> Iterator[ScoreWriter]:
    details, busy = folder / DETAILS, f"Another process is scoring {folder}. Wait for it."
    with (
        locked(details / ".lock", guards=folder, busy=busy),
        closing(ReplyJournal(details / FOLLOW_UPS)) as journal,
    ):
        yield ScoreWriter(folder, journal)


def read_methods(answers: AnswerSet, wanted: Sequence[str] = ()) -> list[Method]:
    """The wanted methods, by default all, once their files are known to score these answers."""
    files, stored = score_files(answers.scores, wanted), answers.entries
    if not files:
        require_scored(answers.path, answers.scores)
        raise InvalidInput(
            f"{answers.path} has no scores. Add some: factmorph detect {answers.path} "
            "--detectors ngram"
        )
    methods = []
    for name, path in files.items():
        entries = read_scores(path)
        refuse_other_answers(path, entries, stored, answers.source)
        details = read_details(path, entries)
        methods.append(
            Method(
                name=name,
                scores={qid: entry.score for qid, entry in entries.items()},
                reasons={qid: entry.reason for qid, entry in entries.items()},
                recipe=details.recipe if details else None,
                costs=details.costs if details else None,
            )
        )
    return methods


def read_details(score_file: Path, entries: Entries) -> Details | None:
    path = score_file.parent / DETAILS / score_file.name
    details = read_record(path, Details) if path.exists() else None
    return details if details and details.digest == _digest(entries) else None


def _digest(entries: Entries) -> str:
    return short_hash([entry.score for entry in entries.values()])
