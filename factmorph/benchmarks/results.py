"""Keeping a results folder in UniFact's layout in step with the run inside it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from factmorph.benchmarks.answers import (
    QUESTIONS,
    RUN,
    open_answers,
    outcome_of,
    refuse_other_questions,
    stored_entries,
)
from factmorph.benchmarks.score_files import ANSWERS, rows_of, score_files, write_json
from factmorph.errors import InvalidInput
from factmorph.files import write_lines
from factmorph.harness import Model
from factmorph.harness.calls import Calls
from factmorph.harness.journal import storing
from factmorph.oracles.verdicts import Reader
from factmorph.records.questions import Question
from factmorph.records.runs import RunInfo, RunSettings
from factmorph.runs.folder import INFO, Outcome, Run
from factmorph.runs.prompts import request_for, settings_for
from factmorph.runs.resuming import nothing_to_replace
from factmorph.runs.selection import selecting
from factmorph.runs.writer import discard_scores, writing
from factmorph.settings.asking import Limits, Prompting


def foreign_outcomes(folder: Path, questions: Sequence[Question], data: Path) -> list[Outcome]:
    """The answers that another program left here, which are scored in place of new ones."""
    if (folder / RUN / INFO).exists():
        if (folder / ANSWERS).exists() and open_answers(folder, data).run is None:
            raise InvalidInput(
                f"{folder / ANSWERS} has been given other answers than those of {folder / RUN}. "
                "Delete the one that is out of date, or add --fresh to ask again."
            )
        return []
    if not ((folder / ANSWERS).exists() or score_files(folder)):
        return []
    source, entries = stored_entries(folder)
    known = {question.qid: question for question in questions}
    if entries.keys() != known.keys():
        raise InvalidInput(
            f"{source} answers other questions ({len(entries):,} of them) than these "
            f"{len(known):,}. Give its --start and --end, another --results-dir, or --fresh."
        )
    refuse_other_questions(source, entries, known)
    outcomes = [outcome_of(question, entries[question.qid].answer) for question in questions]
    # Asking a failed question again would put the other score files out of step.
    failed = {"finish": "blocked", "verdict": "blocked"}
    return [(case, x if x.has_reply else x.model_copy(update=failed)) for case, x in outcomes]


def try_before_discarding(
    folder: Path, model: Model, question: Question, prompting: Prompting, limits: Limits | None
) -> None:
    """One call, so that a dead server or a wrong key does not cost the stored answers."""
    if model.in_process or not ((folder / ANSWERS).exists() or score_files(folder)):
        return
    calls = Calls(limits)
    request = request_for(question.as_case(), settings_for(prompting, model.info))
    reply = dict(calls.ask(model, [(0, request)])).get(0, calls.no_reply())
    if reply.finish == "error":
        raise nothing_to_replace(folder, calls.stopped or reply.detail)


def prepare(folder: Path, questions: Sequence[Question], *, fresh: bool) -> None:
    if fresh:
        discard_scores(folder)
        with storing(folder):
            (folder / ANSWERS).unlink(missing_ok=True)
    if not ((folder / ANSWERS).exists() and (folder / RUN / INFO).exists()):
        write_lines(folder / QUESTIONS, (question.model_dump_json() for question in questions))


def adopt(folder: Path, outcomes: Sequence[Outcome], settings: RunSettings) -> None:
    """Make a run of another program's answers, on the user's word that these were its settings."""
    store_run(folder / RUN, outcomes, settings)


def store_run(
    path: Path,
    outcomes: Sequence[Outcome],
    settings: RunSettings,
    *,
    source: str | None = None,
    notes: tuple[str, ...] = (),
) -> Run:
    """Write a finished run of answers that nobody has to ask for."""
    by_qid = {case.qid: (case, result) for case, result in outcomes}
    chosen = selecting((case for case, _ in outcomes), source=source)
    with chosen as selection, writing(path) as run:
        info = RunInfo(
            factmorph=version("factmorph"),
            started=datetime.now(UTC).replace(microsecond=0),
            suite=selection.info,
            settings=settings,
            reader=Reader().settings,
        )
        run.start(info, selection.json_lines())
        # The selection has put the cases of each family together.
        summary = run.store_results(info, (by_qid[qid] for qid in selection.qids()))
        return run.finish(info, summary.model_copy(update={"notes": notes}))


def write_answers(folder: Path, data: Path) -> None:
    write_json(folder / ANSWERS, rows_of(open_answers(folder, data).entries, scored=False))
