"""The detectors' scores of a run's shards, joined as the run itself is."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from factmorph.benchmarks.answers import answers_of_run
from factmorph.benchmarks.details import Details, holding, read_details, workings_file
from factmorph.benchmarks.methods import Cost
from factmorph.benchmarks.score_files import (
    Entries,
    read_scores,
    refuse_other_answers,
    rows_of,
    score_files,
    write_json,
)
from factmorph.files import read_text, write_text
from factmorph.harness.journal import ReplyJournal
from factmorph.records.calibrations import Recipe
from factmorph.runs.folder import DETAILS, FOLLOW_UPS, SCORES, UNFINISHED, Run
from factmorph.terminal import printable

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
