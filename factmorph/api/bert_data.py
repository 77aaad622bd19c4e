"""Making BERT-FV's training data: answers, their labels, and passages for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path

from factmorph.api import running
from factmorph.api.files import Paths, paths_of
from factmorph.benchmarks.unifact import results
from factmorph.benchmarks.unifact.bert_data import (
    PASSAGES,
    refuse_to_replace_other_file,
    training_rows,
)
from factmorph.benchmarks.unifact.datasets import TOTAL
from factmorph.benchmarks.unifact.protocol import chosen_questions, fitted_to, require_answers
from factmorph.benchmarks.unifact.results import RUN, answer_folders, open_answers, results_folder
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.files import StrPath
from factmorph.harness import open_model
from factmorph.harness.calls import Caller, Calls, SecondModel
from factmorph.records.tuning import VerifierData
from factmorph.retrieval import open_retriever
from factmorph.runs.folder import why_unfinished
from factmorph.runs.progress import Progress
from factmorph.scoring.answers import AnswerSet, Labelled, labelled, labelled_by
from factmorph.scoring.score_files import write_json
from factmorph.scoring.store import drop_old_replies, holding
from factmorph.settings.asking import Limits, ModelOptions, ModelSpec, Prompting
from factmorph.settings.papers import BertDataPrompting

UNIFACT_SETS = (
    "2wikimultihopqa:bridge_comparison,comparison",
    "hotpotqa:comparison",
    "popqa",
    "triviaqa",
    "nq",
)
TRAINING_PROMPTING = BertDataPrompting()


@dataclass(frozen=True)
class Asking:
    """New answers for `make_bert_data`, to questions `start` up to `end` of each data set."""

    model: ModelSpec
    _: KW_ONLY
    datasets: Sequence[str] = UNIFACT_SETS
    """Each is NAME or NAME:TYPE,TYPE."""
    start: int = 1000
    end: int = 1300
    prompting: Prompting = TRAINING_PROMPTING
    options: ModelOptions | None = None
    answers_dir: StrPath = "cache"
    """The answers are kept here, and used again unless `fresh`."""
    fresh: bool = False


def make_bert_data(
    answers: Paths | Asking,
    *,
    index: StrPath,
    output: StrPath,
    k: int = 3,
    judge: SecondModel | None = None,
    judge_options: ModelOptions | None = None,
    data_dir: StrPath = "data",
    limits: Limits | None = None,
    ask_again: bool = False,
    progress: bool = False,
) -> VerifierData:
    """Write each right or hallucinated answer with its best `k` passages, for both modes.

    `answers` are folders, as for `evaluate`, though they need no scores. Labels are the stored
    verdicts, or the `judge`'s, whose stored replies `ask_again` replaces.
    """
    if k < 1:
        raise InvalidInput("-k must be 1 or more.")
    if Path(output).suffix.lower() != ".json":
        raise InvalidInput(f"{output} would hold JSON. End its name with .json.")
    data, shown, left_out = Path(data_dir), Progress(progress), Counter[str]()
    refuse_to_replace_other_file(Path(output))
    target = Path(output).absolute()  # A model's code may change the working folder.
    with ExitStack() as stack:
        retriever = stack.enter_context(open_retriever(index))
        named = (
            _ask(answers, data, limits, progress)
            if isinstance(answers, Asking)
            else paths_of(answers)
        )
        sets = [open_answers(path.absolute(), data) for path in answer_folders(named)]
        calls, rows = stack.enter_context(Calls(limits, ask_again=ask_again)), []
        caller = calls.to(judge, judge_options) if judge else None
        if caller:
            drop_old_replies((each.scores for each in sets), calls, caller.model)
        for each in sets:
            labels = _by_judge(each, caller, shown) if caller else labelled(each)
            rows += training_rows(each, labels, retriever, k, left_out)
    return _write(target, rows, left_out)


def _ask(asking: Asking, data: Path, limits: Limits | None, progress: bool) -> Iterator[Path]:
    chosen = {
        (name, kind): chosen_questions(name, data, kind, asking.start, asking.end)
        for name, kind in _parts(asking.datasets)
    }
    base = Path(asking.answers_dir).absolute()
    with closing(open_model(asking.model, asking.options)) as opened:
        spec, (part, questions) = opened.info.spec, next(iter(chosen.items()))
        resumed = None if asking.fresh else results_folder(base, spec, *part) / RUN
        prompting = fitted_to(opened, asking.prompting, questions[0], limits, resumed)
    for (name, kind), questions in chosen.items():
        folder = results_folder(base, spec, name, kind)
        if any(folder.glob("*.json")):
            raise InvalidInput(f"{folder} holds answers to evaluate. Name another --answers-dir.")
        results.prepare(folder, questions, fresh=asking.fresh)
        stored = running.run(
            [question.as_case() for question in questions],
            model=asking.model,
            output=folder / RUN,
            options=asking.options,
            prompting=prompting,
            limits=limits,
            fresh=asking.fresh,
            reuse=not asking.fresh,
            progress=progress,
        )
        if not stored.summary.complete:
            cause = why_unfinished(stored)
            raise BrokenRun(f"Answers are missing. {cause}. Without --fresh, this resumes.")
        require_answers(stored)
        yield folder


def _parts(datasets: Sequence[str]) -> Iterator[tuple[str, str]]:
    for spec in [datasets] if isinstance(datasets, str) else datasets:
        name, _, kinds = spec.partition(":")
        yield from ((name.strip(), kind.strip() or TOTAL) for kind in kinds.split(","))


def _by_judge(answers: AnswerSet, judge: Caller, shown: Progress) -> list[Labelled]:
    with holding(answers.scores) as folder:
        return labelled_by(replace(judge, journal=folder.follow_ups), answers, shown)


def _write(output: Path, rows: list[dict[str, object]], left_out: Counter[str]) -> VerifierData:
    if not rows:
        raise InvalidInput("No answer is labelled right or hallucinated. Give more, or a --judge.")
    if not any(row[column] for row in rows for column in PASSAGES.values()):
        raise InvalidInput("The index has no passage for any of the questions. Name another.")
    write_json(output, rows)
    wrong = sum(row["label"] == 1 for row in rows)
    return VerifierData(correct=len(rows) - wrong, hallucinated=wrong, left_out=left_out)
