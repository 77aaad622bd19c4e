"""Writing a run folder: one process at a time, and in an order that any crash can resume from."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import IO

from factmorph.errors import InvalidInput
from factmorph.files import replacing, unwritable
from factmorph.harness.journal import Journal, ReplyJournal, discard, storing
from factmorph.locks import locked
from factmorph.records.base import Record
from factmorph.records.refutations import FactSheet
from factmorph.records.results import Result
from factmorph.records.runs import RunInfo
from factmorph.records.summaries import Summary
from factmorph.runs.folder import (
    ASKED_AGAIN,
    DETAILS,
    FOLLOW_UPS,
    GATE_SUMMARY,
    HUNT,
    HUNT_FOLDER,
    INFO,
    REGRESSIONS,
    REPORT,
    RESULTS,
    SCORES,
    SUITE,
    SUMMARY,
    SUPERSEDED,
    SYSTEM,
    TEMPLATE,
    UNFINISHED,
    Outcome,
    Run,
    read_info,
    read_record,
)
from factmorph.runs.support import with_support
from factmorph.settings.asking import DEFAULT_TEMPLATE
from factmorph.suites.sheets import sheet_path, write_sheet

_LOCK = ".lock"


class RunFiles:
    """What a folder holds of a run, finished or not. Looking changes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.info = _stored_info(path)
        self.summary: Summary | None = None
        with suppress(InvalidInput):  # One that is missing or damaged is counted again.
            self.summary = read_record(path / SUMMARY, Summary)
        self.results = Journal(path / RESULTS, Result, lambda result: (result.qid, result.repeat))
        self.follow_ups = ReplyJournal(path / FOLLOW_UPS)

    def close(self) -> None:
        """Close the journals. Their next use reads them anew."""
        self.results.close()
        self.follow_ups.close()


class RunWriter(RunFiles):
    """A folder that this process holds: see `writing`."""

    def supersede(self) -> None:
        """Mark the stored run as out of date, until a new one starts in its place."""
        if self.info:
            if (self.path / GATE_SUMMARY).exists():  # Both are what `test` said of the old run.
                discard(self.path / GATE_SUMMARY)
                discard(self.path / REPORT)
            with self._replacing(SUPERSEDED) as file:
                file.write(b"An attempt to replace this run failed, so the gate refuses it.\n")

    def start(self, info: RunInfo, suite: Iterable[bytes], sheet: FactSheet | None) -> None:
        """Put a new run in the place of any old one. Files that are not the run's own stay."""
        self.close()
        with storing(self.path):
            for name in (SUMMARY, RESULTS, FOLLOW_UPS, SYSTEM, TEMPLATE):
                (self.path / name).unlink(missing_ok=True)
        discard_hunt(self.path)
        discard_scores(self.path / SCORES)
        self.resume(info, suite, sheet)

    def resume(self, info: RunInfo, suite: Iterable[bytes], sheet: FactSheet | None) -> None:
        self.reopen(info)
        discard(self.path / SUPERSEDED)
        with self._replacing(SUITE) as file:
            file.writelines(suite)
        with storing(self.path):
            write_sheet(self.path / SUITE, sheet)
        # The flags that replay a case take these as files.
        prompts = {SYSTEM: info.settings.system, TEMPLATE: info.settings.prompt_template}
        for name, text in prompts.items():
            if text and text != DEFAULT_TEMPLATE:
                with self._replacing(name) as file:
                    file.write(text.encode())

    def store_results(self, info: RunInfo, outcomes: Iterable[Outcome]) -> Summary:
        """Write every result in order. They are only a run again once `finish` has been called."""
        from factmorph.oracles.diagnosis.retrieval import with_retrieval
        from factmorph.runs.summary import summarise

        with self._replacing(RESULTS) as file:

            def written() -> Iterator[Outcome]:
                for case, given in outcomes:
                    # Here, so that it follows every verdict, whatever gave or changed that.
                    result = with_support(case, with_retrieval(case, given), info.reader.refusals)
                    file.write(result.model_dump_json().encode() + b"\n")
                    yield case, result

            summary = summarise(written(), info)
            self.close()
            self.reopen(info)
        return summary

    def finish(self, info: RunInfo, summary: Summary) -> Run:
        self._write(SUMMARY, summary)
        return Run(self.path, info, summary)

    def reopen(self, info: RunInfo) -> None:
        """The summary goes first, so that it never stands beside results that it did not count."""
        with storing(self.path):
            (self.path / SUMMARY).unlink(missing_ok=True)
            (self.path / ASKED_AGAIN).unlink(missing_ok=True)
        self._write(INFO, info)

    def _write(self, name: str, record: Record) -> None:
        with self._replacing(name) as file:
            file.write(record.model_dump_json(indent=2).encode() + b"\n")

    @contextmanager
    def _replacing(self, name: str) -> Iterator[IO[bytes]]:
        path = self.path / name
        with storing(path):
            for left_by_a_crash in self.path.glob(f".{name}.*.tmp"):
                left_by_a_crash.unlink()
        with replacing(path) as scratch, storing(path), scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def writing(path: Path) -> Iterator[RunWriter]:
    """Hold a run folder. If no run comes to be written, the folders made for it go again."""
    try:
        _stored_info(path)
        made = list(takewhile(lambda folder: not folder.exists(), (path, *path.parents)))
    except OSError as error:
        raise unwritable(path, error) from None
    busy = f"Another process is writing the run in {path}. Wait for it, or name another folder."
    with ExitStack() as stack:
        stack.enter_context(locked(path / _LOCK, guards=path, busy=busy))
        try:
            yield stack.enter_context(closing(RunWriter(path)))
        finally:
            stack.close()
            _tidy(path, made)


def _tidy(path: Path, made: Iterable[Path]) -> None:
    # Beside a run the lock file stays: deleting it could let two later processes each hold one.
    with suppress(OSError):
        if not (path / INFO).exists():
            (path / _LOCK).unlink(missing_ok=True)
        for folder in made:
            folder.rmdir()


def discard_hunt(run: Path) -> None:
    """Files that are not the hunt's own stay, and so does their folder."""
    folder = run / HUNT_FOLDER
    with storing(run):
        (run / HUNT).unlink(missing_ok=True)
        if (folder / INFO).is_file():
            own = (REGRESSIONS, SUMMARY, RESULTS, FOLLOW_UPS, SUITE, SYSTEM, TEMPLATE, _LOCK, INFO)
            for name in (*(sheet_path(Path(x)).name for x in (REGRESSIONS, SUITE)), *own):
                (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()


def discard_scores(folder: Path) -> None:
    """Our detectors' scores and the samples behind them go. Other programs' score files stay."""
    with storing(folder):
        (folder / DETAILS / FOLLOW_UPS).unlink(missing_ok=True)
        (folder / "evaluation_summary.json").unlink(missing_ok=True)
        for mark in (folder / DETAILS).glob(f"*{UNFINISHED}"):
            mark.unlink()
        for details in (folder / DETAILS).glob("*.json"):
            (folder / details.name).unlink(missing_ok=True)
            (folder / f"{details.stem}_evaluated.json").unlink(missing_ok=True)
            details.with_suffix(".workings.jsonl").unlink(missing_ok=True)
            details.unlink()


def _stored_info(folder: Path) -> RunInfo | None:
    """The run in `folder`, or None if there is room for one. Anything else is refused."""
    if (folder / INFO).exists():
        return read_info(folder)
    if folder.exists() and not folder.is_dir():
        raise InvalidInput(f"{folder} is a file. Name a folder for the run.")
    names = (path.name for path in folder.iterdir()) if folder.exists() else ()
    # A test that got no reply leaves only the summary that says so.
    if any(not name.startswith(".") and name != GATE_SUMMARY for name in names):
        raise InvalidInput(
            f"{folder} holds files that are not a run, and is left as it is. "
            "Name a new or empty folder."
        )
    return None
