"""A run folder, and reading a stored run from it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError

from factmorph.errors import BrokenRun, InvalidInput, first_problem
from factmorph.files import StrPath, read_text, reading
from factmorph.records.base import Record
from factmorph.records.cases import Case
from factmorph.records.hunts import Hunt
from factmorph.records.refutations import FactSheet
from factmorph.records.results import Result
from factmorph.records.runs import RUN_FORMAT, RunInfo
from factmorph.records.summaries import Summary
from factmorph.shell import command_line
from factmorph.suites.sheets import read_sheet, sheet_path

if TYPE_CHECKING:
    from factmorph.runs.reopening import Access

SUITE = "suite.jsonl"
INFO = "run.json"
RESULTS = "results.jsonl"
SUMMARY = "summary.json"
FOLLOW_UPS = "follow-ups.jsonl"
ASKED_AGAIN = "asked-again.jsonl"
SUPERSEDED = "superseded.txt"
REPORT = "report.html"
GATE_SUMMARY = "gate.md"
SYSTEM = "run-system.txt"
TEMPLATE = "run-template.txt"
HUNT = "hunt.json"
HUNT_FOLDER = "hunt"
REGRESSIONS = "regressions.jsonl"
SCORES = "scores"
DETAILS = "details"
UNFINISHED = ".unfinished"
"""In the details, an empty file with this ending marks a detector whose scoring has begun."""

Outcome = tuple[Case, Result]
R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Run:
    """A stored run, which any function that wants its folder takes too.

    `summary` has its figures and `info` its settings. Its cases and results stay on disk, and are
    streamed on each call.
    """

    path: Path
    info: RunInfo = field(repr=False)
    summary: Summary = field(repr=False)
    access: "Access | None" = field(default=None, repr=False, compare=False, kw_only=True)
    """How this process reached the model, if it made the run."""

    def __fspath__(self) -> str:
        return str(self.path)

    def cases(self) -> Iterator[Case]:
        """The cases in order. Those of one family are next to each other."""
        return read_cases(self.path, self.info)

    def results(self) -> Iterator[Result]:
        """One result for each case and repeat, in the order of the cases."""
        return read_lines(self.path / RESULTS, Result)

    def outcomes(self) -> Iterator[Outcome]:
        """Each result with its case."""
        return read_outcomes(self.path, self.info)

    def hunt(self) -> Hunt | None:
        """What a hunt found, if there was one. Its cases are a run of their own, in `hunt/`."""
        return read_record(self.path / HUNT, Hunt) if (self.path / HUNT).exists() else None


def files_of(run: StrPath) -> list[Path]:
    """Those that make up a run, which no output may replace."""
    names = (SUITE, INFO, RESULTS, SUMMARY, FOLLOW_UPS, ASKED_AGAIN)
    return [*(Path(run, name) for name in names), sheet_path(Path(run, SUITE))]


def why_unfinished(run: Run) -> str:
    """What stopped the run, or else its first error, with no full stop."""
    errors = (result.why for result in run.results() if result.verdict == "error")
    return (run.summary.stopped or next(errors, "")).rstrip(".")


def require_finished(run: Run) -> None:
    if not run.summary.complete:
        raise BrokenRun(
            f"The run in {run.path} is unfinished. The command that started it will resume it."
        )


def require_scored(folder: Path, scores: Path, name: str = "*") -> None:
    """For scores that are missing: if an outage is why, that is no mistake in usage."""
    if begun := sorted(mark.stem for mark in (scores / DETAILS).glob(name + UNFINISHED)):
        raise BrokenRun(
            f"The scoring of {folder} by {', '.join(begun)} is unfinished. "
            f"`factmorph detect {command_line(folder)}` resumes it, "
            "given the same detectors and tuning flags."
        )


def load_run(path: StrPath) -> Run:
    """Open a run folder. A run with errors opens too: see `summary.complete`."""
    folder = Path(path)
    info = read_info(folder)
    if not (folder / SUMMARY).exists():
        raise BrokenRun(
            f"The run in {folder} is unfinished: it is still going, or it was interrupted. "
            "The command that started it will resume it."
        )
    return Run(folder, info, read_record(folder / SUMMARY, Summary))


def read_info(folder: Path) -> RunInfo:
    path = folder / INFO
    if not folder.exists():
        raise InvalidInput(f"{folder} does not exist. Name a folder that `factmorph run` wrote.")
    if not path.is_file():
        raise InvalidInput(f"{folder} is not a run. Name a folder that `factmorph run` wrote.")
    if _stated_format(path) > RUN_FORMAT:
        raise InvalidInput(f"{folder} was written by a newer factmorph. Upgrade to read it.")
    return read_record(path, RunInfo)


def sheet_in(folder: Path, info: RunInfo) -> FactSheet | None:
    """The facts that the run was made with."""
    sheet = read_sheet(folder / SUITE) if info.suite.facts else None
    if (sheet and sheet.digest) != info.suite.facts:
        raise BrokenRun(
            f"{sheet_path(folder / SUITE)} is missing or was changed. "
            "The command that started the run will restore it, with --reuse."
        )
    return sheet


def read_cases(folder: Path, info: RunInfo) -> Iterator[Case]:
    sheet = sheet_in(folder, info)
    return (case.with_sheet(sheet) for case in read_lines(folder / SUITE, Case))


def read_outcomes(folder: Path, info: RunInfo) -> Iterator[Outcome]:
    results, repeats = read_lines(folder / RESULTS, Result), info.settings.repeats
    for case in read_cases(folder, info):
        found = list(islice(results, repeats))
        if [result.qid for result in found] != [case.qid] * repeats:
            raise BrokenRun(
                f"{folder / RESULTS} lacks the result of case {case.qid}. "
                "The command that started the run will repair it."
            )
        yield from ((case, result) for result in found)


def read_record(path: Path, kind: type[R]) -> R:
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InvalidInput(f"{path} is damaged: {first_problem(error)}") from None


def read_lines(path: Path, kind: type[R]) -> Iterator[R]:
    with reading(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield kind.model_validate_json(line)
            except ValidationError as error:
                problem = first_problem(error)
                raise InvalidInput(f"{path}, line {number} is damaged: {problem}") from None


def _stated_format(path: Path) -> int:
    """A later format may have any fields, so its number is read before they are."""
    try:
        return int(json.loads(read_text(path))["format"])
    except (ValueError, TypeError, KeyError):
        return RUN_FORMAT
