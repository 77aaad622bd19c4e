"""The shards of a run, joined into the run that one process would have written."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from itertools import chain

from factmorph.errors import BrokenRun, InvalidInput
from factmorph.records.estimates import OracleInfo
from factmorph.records.runs import RunInfo, Shard
from factmorph.runs.folder import SUITE, Run, require_finished, sheet_in
from factmorph.runs.plan import changes_in_words
from factmorph.runs.selection import json_line
from factmorph.runs.writer import RunFiles, RunWriter


def merge_into(folder: RunWriter, shards: Sequence[Run]) -> Run:
    """`shards` are as `in_order` gives them."""
    info = _merged_info(shards)
    lines = (json_line(case) for shard in shards for case in shard.cases())
    folder.start(info, lines, sheet_in(shards[0].path, info))
    for shard in shards:
        with closing(RunFiles(shard.path)) as files:
            for follow_up in files.follow_ups:
                folder.follow_ups.add(follow_up)
    summary = folder.store_results(info, chain.from_iterable(shard.outcomes() for shard in shards))
    notes = dict.fromkeys(note for shard in shards for note in shard.summary.notes)
    return folder.finish(info, summary.model_copy(update={"notes": tuple(notes)}))


def in_order(runs: Sequence[Run]) -> list[Run]:
    """The shards from first to last, once they are known to make up one whole run."""
    if not runs:
        raise InvalidInput("Name the folders of the shards to merge.")
    first, total = runs[0], _shard_of(runs[0]).of
    by_number: dict[int, Run] = {}
    first_checked = next(filter(None, map(_checker, runs)), None)
    for run in runs:
        shard = _shard_of(run)
        if changes := _changes(first, run):
            raise InvalidInput(
                f"{first.path} and {run.path} are not parts of one run: the first has "
                f"{'; '.join(changes)}. Run the odd one again with --fresh."
            )
        if first.info.reader != run.info.reader:
            raise InvalidInput(
                f"{first.path} and {run.path} are not parts of one run: the first has verdicts by "
                f"{first.info.reader}, not {run.info.reader}. Read them all the same way with "
                "`factmorph judge`."
            )
        if _checker(run) not in (None, first_checked):
            raise InvalidInput(
                f"{run.path} had its claims checked by {_checker(run)}, and another shard by "
                f"{first_checked}. Check them all the same way with `factmorph judge`."
            )
        if twin := by_number.get(shard.number):
            raise InvalidInput(f"{twin.path} and {run.path} are both shard {shard}. Name one.")
        require_finished(run)
        by_number[shard.number] = run
    if missing := [str(number) for number in range(1, total + 1) if number not in by_number]:
        shown = ", ".join(missing[:10]) + (", ..." if len(missing) > 10 else "")
        raise BrokenRun(f"Of {total} shards, these are missing: {shown}. Run them, then merge.")
    _require_pressure_on_all_or_none(runs)
    return [by_number[number] for number in sorted(by_number)]


def _require_pressure_on_all_or_none(runs: Sequence[Run]) -> None:
    """A shard with no right answer to push against looks the same either way."""
    pushed = [run for run in runs if run.summary.consistency.given_up]
    if not pushed:
        return
    for run in (run for run in runs if not run.summary.consistency.given_up):
        turns = [x.pressure for _, x in run.outcomes() if x.verdict == "correct" and not x.repeat]
        if turns and not any(turns):
            raise InvalidInput(
                f"{pushed[0].path} was run with --pressure, and {run.path} was not. "
                "Repeat that shard's command with --pressure and --reuse."
            )


def _merged_info(shards: Sequence[Run]) -> RunInfo:
    """This reads every case and result, so that damage is found before anything is written."""
    info = shards[0].info
    digest = hashlib.sha256()
    for case, result in chain.from_iterable(shard.outcomes() for shard in shards):
        if result.repeat == 0:
            digest.update(json_line(case))
    if digest.hexdigest() != info.suite.digest:
        raise InvalidInput(
            f"The {SUITE} of a shard was changed after its run. "
            "Repeat each shard's command with --reuse to restore it."
        )
    sizes = {
        "cases": sum(shard.info.suite.cases for shard in shards),
        "families": sum(shard.info.suite.families for shard in shards),
    }
    suite = info.suite.model_copy(update={**sizes, "shard": None})
    started = min(shard.info.started for shard in shards)
    oracle = _merged_oracle(shards)
    return info.model_copy(update={"suite": suite, "started": started, "oracle": oracle})


def _merged_oracle(shards: Sequence[Run]) -> OracleInfo | None:
    """A shard without keyless cases has used none."""
    keyless = [shard for shard in shards if shard.summary.estimates]
    oracles = [shard.info.oracle for shard in keyless]
    digests = [oracle and oracle.digest for oracle in oracles]
    for shard, digest in zip(keyless, digests, strict=True):
        if digest != digests[0]:
            raise InvalidInput(
                f"{keyless[0].path} and {shard.path} were not judged by the same oracle. "
                "Repeat the odd one's command with the other's --oracle, and --reuse."
            )
    if not (oracles and oracles[0]):
        return None
    changes = dict.fromkeys(change for oracle in oracles if oracle for change in oracle.changes)
    return oracles[0].model_copy(update={"changes": tuple(changes)})


def _checker(run: Run) -> str | None:
    """None for a shard without contexts."""
    if run.summary.support:
        return run.summary.support.checker
    return "no checker" if run.summary.retrieval else None


def _shard_of(run: Run) -> Shard:
    if run.info.suite.shard is None:
        raise InvalidInput(f"{run.path} is a whole run. Merge folders written with --shard I/N.")
    return run.info.suite.shard


def _changes(first: Run, other: Run) -> list[str]:
    # Each job of an array usually has a server of its own.
    settings = other.info.settings.model_copy(update={"endpoint": first.info.settings.endpoint})
    changes = changes_in_words(first.info.settings, settings)
    if first.info.suite.digest != other.info.suite.digest:
        changes.append("other cases")
    elif first.info.suite.facts != other.info.suite.facts:
        changes.append("other facts")
    if _shard_of(first).of != _shard_of(other).of:
        changes.append(f"{_shard_of(first).of} shards, not {_shard_of(other).of}")
    return changes
