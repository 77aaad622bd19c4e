"""Measuring stored scores against labels, and showing the result."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from factmorph.api.files import STDOUT, write_reports
from factmorph.benchmarks.unifact.results import answer_folders, open_answers, write_summaries
from factmorph.errors import InvalidInput
from factmorph.files import StrPath
from factmorph.harness.calls import Caller, Calls, SecondModel
from factmorph.records.evaluations import Evaluation
from factmorph.reports.auroc.grid import csv_report, latex_report
from factmorph.reports.auroc.page import html_report
from factmorph.reports.auroc.terminal import terminal_report
from factmorph.runs.folder import Run
from factmorph.runs.progress import Progress
from factmorph.scoring.answers import AnswerSet, label_source, labelled, labelled_by
from factmorph.scoring.evaluation import SharedAnswers, measure
from factmorph.scoring.score_files import score_files
from factmorph.scoring.store import Method, drop_old_replies, holding, read_methods
from factmorph.settings.asking import Limits, ModelOptions


def evaluate(
    *folders: Run | StrPath,
    detectors: Sequence[str] = (),
    against: str | None = None,
    judge: SecondModel | None = None,
    judge_options: ModelOptions | None = None,
    limits: Limits | None = None,
    dataset: str | None = None,
    data_dir: StrPath = "data",
    ask_again: bool = False,
    progress: bool = False,
) -> list[Evaluation]:
    """Measure every method of each folder on the same answers, and write UniFact's summaries.

    A folder is a run, a results folder of `detect` or UniFact, or a folder above several of them.
    `detectors` chooses among the score files, and differences are taken from `against`. Labels are
    the stored verdicts, or the `judge`'s, whose stored replies `ask_again` replaces. `dataset` and
    `data_dir` give the gold answers where another program wrote the folder.
    """
    if not folders:
        raise InvalidInput("Name a folder to evaluate.")
    sets = [
        open_answers(path, Path(data_dir), dataset) for path in answer_folders(map(Path, folders))
    ]
    # Every file is checked before a judge is paid or a summary replaced.
    methods = [read_methods(answers, detectors) for answers in sets]
    # The judge's code may change the working folder.
    sets = [replace(answers, scores=answers.scores.absolute()) for answers in sets]
    shown = Progress(progress)
    with Calls(limits, ask_again=ask_again) as calls:
        caller = calls.to(judge, judge_options) if judge else None
        if caller:
            drop_old_replies((each.scores for each in sets), calls, caller.model)
        return [
            _evaluate(answers, found, caller, against, shown)
            for answers, found in zip(sets, methods, strict=True)
        ]


def evaluation_report(
    evaluations: Sequence[Evaluation],
    *,
    html: StrPath | None = None,
    csv: StrPath | None = None,
    latex: StrPath | None = None,
    as_json: bool = False,
) -> str:
    """Write the named files, and return the report as plain text or as JSON.

    A file named "-" is not written, but returned in place of the text.
    """
    if not evaluations:
        raise InvalidInput("There is no evaluation to report. Pass what `evaluate` returned.")
    forms = [
        (html, partial(html_report, evaluations)),
        (csv, partial(csv_report, evaluations)),
        (latex, partial(latex_report, evaluations)),
        (STDOUT if as_json else None, partial(_json_report, evaluations)),
    ]
    inputs = (path for each in evaluations for path in Path(each.path).rglob("*.json*"))
    return write_reports(forms, partial(terminal_report, evaluations), inputs)


def _evaluate(
    answers: AnswerSet,
    methods: list[Method],
    judge: Caller | None,
    against: str | None,
    progress: Progress,
) -> Evaluation:
    labels, source = labelled(answers), label_source(answers)
    if against is not None:
        [against] = score_files(answers.scores, [against])
    with holding(answers.scores) as folder:
        if judge:
            labels = labelled_by(replace(judge, journal=folder.follow_ups), answers, progress)
            source = f"the judge {judge.name}"
        compared = SharedAnswers(labels, methods)
        evaluation = measure(
            compared,
            path=str(answers.path),
            model=answers.model,
            dataset=answers.dataset,
            labels=source,
            against=against,
        )
        write_summaries(answers, methods, compared, evaluation)
    return evaluation


def _json_report(evaluations: Sequence[Evaluation]) -> str:
    """An object for one folder, or an array of them for several."""
    plain = [each.model_dump(mode="json") for each in evaluations]
    return json.dumps(plain if len(plain) > 1 else plain[0], indent=2)
