"""A folder of scores: how each was made, the calls behind it, and joining shards' folders."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pydantic import JsonValue

from factmorph.errors import InvalidInput
from factmorph.files import read_text, write_lines, write_text
from factmorph.harness import Model
from factmorph.harness.calls import Calls
from factmorph.harness.journal import ReplyJournal, discard
from factmorph.locks import locked
from factmorph.records.base import Record, short_hash
from factmorph.records.calibrations import Recipe
from factmorph.records.runs import RunSettings
from factmorph.runs.folder import (
    DETAILS,
    FOLLOW_UPS,
    SCORES,
    UNFINISHED,
    Run,
    read_record,
    require_scored,
)
from factmorph.scoring.answers import AnswerSet, answers_of_run
from factmorph.scoring.score_files import (
    Entries,
    read_scores,
    refuse_other_answers,
    rows_of,
    score_files,
    write_json,
)
from factmorph.settings.detectors import DetectorSettings
from factmorph.shell import command_line
from factmorph.terminal import printable


@dataclass(frozen=True)
class Cost:
    """For one answer."""

    calls: float
    seconds: float | None
    """None if the replies came from a cache."""


@dataclass(frozen=True)
class Method:
    name: str
    scores: Mapping[str, float | None]
    """By qid."""
    recipe: Recipe | None = None
    """None for the scores of another program."""
    costs: Mapping[str, Cost] | None = None
    """By piece of work. Methods that share a piece give it the same name."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why a score is missing, by qid."""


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


def seeded(
    settings: DetectorSettings | None, scores: Path | None, run: RunSettings
) -> DetectorSettings:
    """Unless one is given, the seed is that of the latest `scores`, whose samples so stay of use.

    Without any, it is the run's.
    """
    settings = settings or DetectorSettings()
    if "seed" in settings.model_fields_set:
        return settings
    stored = (scores / DETAILS).glob("*.json") if scores else ()
    latest = max(stored, key=lambda path: path.stat().st_mtime_ns, default=None)
    seed = read_record(latest, Details).recipe.settings.get("seed") if latest else run.seed
    return settings if seed in (None, settings.seed) else settings.model_copy(update={"seed": seed})


def drop_old_replies(folders: Iterable[Path], calls: Calls, *models: Model) -> None:
    for folder in folders:
        if calls.ask_again and (folder / DETAILS / FOLLOW_UPS).exists():
            with holding(folder) as held:
                calls.drop_old_replies(held.follow_ups, *models)


def read_methods(answers: AnswerSet, wanted: Sequence[str] = ()) -> list[Method]:
    """The wanted methods, by default all, once their files are known to score these answers."""
    files, stored = score_files(answers.scores, wanted), answers.entries
    if not files:
        require_scored(answers.path, answers.scores)
        raise InvalidInput(
            f"{answers.path} has no scores. Add some: factmorph detect {command_line(answers.path)}"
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


_log = logging.getLogger(__name__)


class _Part(NamedTuple):
    """One detector's scores of one shard."""

    entries: Entries
    details: Details | None
    """None for another program's."""


class ShardScores:
    """Making one reads every score file, so that damage is found before anything is written."""

    def __init__(self, shards: Sequence[Run]) -> None:
        self._folders = [shard.path / SCORES for shard in shards]
        self._parts: dict[str, list[_Part]] = {}
        for shard, folder in zip(shards, self._folders, strict=True):
            for mark in (folder / DETAILS).glob(f"*{UNFINISHED}"):
                self._parts.setdefault(mark.stem, [])
            if files := score_files(folder):
                answers = answers_of_run(shard)
                for name, path in files.items():
                    entries = read_scores(path)
                    refuse_other_answers(path, entries, answers.entries, answers.source)
                    part = _Part(entries, read_details(path, entries))
                    self._parts.setdefault(name, []).append(part)

    def store(self, run: Path) -> None:
        """The calls behind the scores come too, so that `detect` does not pay for them again."""
        journals = [folder / DETAILS / FOLLOW_UPS for folder in self._folders]
        if not (self._parts or any(map(Path.exists, journals))):
            return
        with holding(run / SCORES) as merged:
            for path in journals:
                with closing(ReplyJournal(path)) as calls:
                    for call in calls:
                        merged.follow_ups.add(call)
            for name, parts in self._parts.items():
                entries = {qid: entry for part in parts for qid, entry in part.entries.items()}
                details = [part.details for part in parts if part.details]
                if why := self._obstacle(parts):
                    _log.warning("The scores of %s are left out: %s.", printable(name), why)
                    merged.begin(name)
                elif details:
                    self._join_workings(name, merged.path)
                    merged.store(name, entries, details[0].recipe, _mean_costs(parts))
                else:
                    write_json(merged.path / f"{name}.json", rows_of(entries))

    def _obstacle(self, parts: Sequence[_Part]) -> str:
        if len(parts) < len(self._folders):
            return f"only {len(parts)} of the {len(self._folders)} shards have them"
        first, *others = (part.details and _essence(part.details.recipe) for part in parts)
        return "the shards' settings differ" if any(first != other for other in others) else ""

    def _join_workings(self, name: str, merged: Path) -> None:
        paths = (workings_file(folder, name) for folder in self._folders)
        if text := "".join(read_text(path) for path in paths if path.exists()):
            write_text(workings_file(merged, name), text)


def _essence(recipe: Recipe) -> Recipe:
    """Each job of an array usually has its own servers for the helper, verifier and checker."""
    settings = {
        name: value.get("spec") if isinstance(value, dict) else value
        for name, value in recipe.settings.items()
    }
    return recipe.model_copy(update={"settings": settings})


def _mean_costs(parts: Iterable[_Part]) -> dict[str, Cost]:
    """For one answer. A time is unknown if any shard's is."""
    seen: dict[str, list[tuple[Cost, int]]] = {}
    for entries, details in parts:
        for piece, cost in details.costs.items() if details else ():
            seen.setdefault(piece, []).append((cost, len(entries)))
    means = {}
    for piece, found in seen.items():
        sizes = [size for _, size in found]
        times = [cost.seconds for cost, _ in found if cost.seconds is not None]
        calls = fmean([cost.calls for cost, _ in found], sizes)
        means[piece] = Cost(calls, fmean(times, sizes) if len(times) == len(found) else None)
    return means
