"""Whether the replies in a folder may stand. Old replies must never hide a regression."""

import json
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness.calls import NOT_ASKED
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo, RunSettings
from factmorph.runs.selection import Selection
from factmorph.runs.writer import RunFiles
from factmorph.terminal import clipped

Slot = tuple[str, int]
"""A qid and a repeat."""


class Plan(NamedTuple):
    pending: list[Slot]
    """What is still to be asked."""
    kept: int = 0
    """How many stored replies stand. With none, the run starts anew."""
    elapsed: float = 0.0

    @property
    def total(self) -> int:
        return self.kept + len(self.pending)


def plan_run(
    selection: Selection, info: RunInfo, folder: RunFiles | None, *, fresh: bool, reuse: bool
) -> Plan:
    """What to ask, given what `folder` holds. Replies that may not stand are refused."""
    if fresh and reuse:
        raise InvalidInput("--fresh asks again and --reuse does not. Choose one.")
    slots = list(product(selection.qids(), range(info.settings.repeats)))
    if fresh or not folder or not folder.info:
        return Plan(slots)
    answered, failed, elapsed = _progress_of(folder.results)
    if not answered:
        return Plan(slots)
    # Requests that failed before go last, so that they cannot use up a budget again and again.
    pending = sorted((slot for slot in slots if slot not in answered), key=failed.__contains__)
    changes = _changes(folder.info, info)
    if folder.summary and folder.summary.complete and not reuse and (changes or not pending):
        keep = "" if changes else " or --reuse to keep its replies"
        raise InvalidInput(
            f"{folder.path} holds a finished run. Name another folder, "
            f"or add --fresh to ask again in its place{keep}."
        )
    if changes:
        raise InvalidInput(
            f"The run in {folder.path} was started with {'; '.join(changes)}. "
            "Ask as it did, name another folder, or add --fresh to discard its replies."
        )
    return Plan(pending, len(slots) - len(pending), elapsed)


def nothing_to_replace(folder: Path, cause: str) -> BrokenRun:
    return BrokenRun(
        f"No reply came. {cause.rstrip('.')}. {folder} still holds the earlier run, which says "
        "nothing of the model as it is now. Mend the cause, and repeat the command."
    )


def _progress_of(results: Iterable[Result]) -> tuple[set[Slot], set[Slot], float]:
    answered: set[Slot] = set()
    failed: set[Slot] = set()
    elapsed = 0.0
    for result in results:
        elapsed = max(elapsed, result.elapsed)
        if result.has_reply:
            answered.add((result.qid, result.repeat))
        elif not result.detail.startswith(NOT_ASKED):
            failed.add((result.qid, result.repeat))
    return answered, failed, elapsed


def _changes(stored: RunInfo, wanted: RunInfo) -> list[str]:
    changes = changes_in_words(stored.settings, wanted.settings)
    if stored.suite.digest != wanted.suite.digest:
        changes.insert(0, "other cases (another suite, --limit or --only)")
    if stored.suite.shard != wanted.suite.shard:
        changes.append(f"shard {stored.suite.shard or 'unset'}")
    return changes


def changes_in_words(before: RunSettings, after: RunSettings) -> list[str]:
    return [
        f"{name.replace('_', ' ')} {_shown(old)}, not {_shown(new)}"
        for name, (old, new) in before.as_asked().differences(after.as_asked()).items()
    ]


def _shown(value: object) -> str:
    return "unset" if value is None else clipped(json.dumps(value, ensure_ascii=False), 80)
