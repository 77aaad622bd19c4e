"""Stored answers with their gold answers: a run, or a folder in UniFact's results layout."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from factmorph.benchmarks.datasets import DATASETS, TOTAL, read_dataset
from factmorph.benchmarks.score_files import (
    ANSWERS,
    Entries,
    Entry,
    read_answers,
    read_scores,
    same,
    score_files,
)
from factmorph.errors import InvalidInput
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.questions import Question
from factmorph.records.replies import Reply
from factmorph.records.results import Result
from factmorph.runs.folder import (
    DETAILS,
    INFO,
    RESULTS,
    SCORES,
    Outcome,
    Run,
    load_run,
    read_lines,
    require_finished,
)

RUN = "run"
"""Inside a results folder, the run that gave its answers."""
QUESTIONS = f"{DETAILS}/questions.jsonl"
"""Inside a results folder, its questions as the data set has them."""


@dataclass(frozen=True)
class AnswerSet:
    path: Path
    scores: Path
    """The folder of score files."""
    source: Path
    """The file that holds the answers."""
    model: str
    dataset: str
    outcomes: list[Outcome]
    run: Run | None
    """None for answers that another program stored."""
    questions: Mapping[str, Question] = field(default_factory=dict)

    @property
    def entries(self) -> Entries:
        return {case.qid: Entry(case.question, result.reply) for case, result in self.outcomes}


def results_folder(base: Path, model: str, dataset: str, kind: str) -> Path:
    """`results/meta_llama_llama_3_1_8b_instruct/nq/total`, as UniFact spells it."""
    name = re.sub(r"^(hf|vllm):", "", model.strip())
    return base.joinpath(*(re.sub(r"\W", "_", part).lower() for part in (name, dataset, kind)))


def answer_folders(paths: Iterable[Path]) -> list[Path]:
    """Each path if it holds answers, or else every folder below it that does. None comes twice."""
    return list({each.resolve(): each for path in paths for each in _folders_at(path)}.values())


def _folders_at(path: Path) -> list[Path]:
    if not path.is_dir():
        raise InvalidInput(f"{path} is not a folder. Name one that `run` or `detect` wrote.")
    found = [path] if (path / INFO).exists() else list(_scored_folders(path))
    if not found:
        raise InvalidInput(
            f"{path} holds no scored answers. Name a folder that `detect` or "
            "`run --detectors` wrote."
        )
    return found


def open_answers(path: Path, data: Path = Path("data"), dataset: str | None = None) -> AnswerSet:
    """`data` and `dataset` give the gold answers, where the folder does not hold them."""
    if path.name == RUN and (path.parent / QUESTIONS).exists():
        path = path.parent
    if (path / INFO).exists() or not path.is_dir():
        return answers_of_run(load_run(path))
    run = load_run(path / RUN) if (path / QUESTIONS).exists() and (path / RUN).exists() else None
    if run and not (path / ANSWERS).exists():
        return answers_of_run(run, path)
    source, entries = stored_entries(path)
    if run:
        own = answers_of_run(run, path)
        replies = own.entries
        if entries.keys() == replies.keys() and all(
            same(entry.answer, replies[qid].answer) for qid, entry in entries.items()
        ):
            return own
    questions = _questions(source, entries, data, dataset)
    outcomes = [outcome_of(questions[qid], entry.answer) for qid, entry in entries.items()]
    model = path.resolve().parent.parent.name
    return AnswerSet(path, path, source, model, _title(path, dataset), outcomes, None, questions)


def answers_of_run(run: Run, results: Path | None = None) -> AnswerSet:
    """The first reply to each case. `results` is the results folder that the run is inside."""
    require_finished(run)
    outcomes = [(case, result) for case, result in run.outcomes() if result.repeat == 0]
    model = run.info.settings.model
    if results is None:
        suite = Path(run.info.suite.source or run.path.resolve()).name
        return AnswerSet(
            run.path, run.path / SCORES, run.path / RESULTS, model, suite, outcomes, run
        )
    questions = {each.qid: each for each in read_lines(results / QUESTIONS, Question)}
    dataset = _title(results, None)
    return AnswerSet(results, results, results / ANSWERS, model, dataset, outcomes, run, questions)


def stored_entries(folder: Path) -> tuple[Path, Entries]:
    """UniFact lets a method bring its own answers, so the first score file may have to do."""
    if (folder / ANSWERS).exists():
        return folder / ANSWERS, read_answers(folder / ANSWERS)
    for path in score_files(folder).values():
        return path, read_scores(path)
    raise InvalidInput(f"{folder} holds no answers. Name a folder that `run` or `detect` wrote.")


def outcome_of(question: Question, answer: str) -> Outcome:
    case = question.as_case()
    # UniFact stores a failure in the place of the answer.
    failed = answer.startswith("Error:")
    reply = Reply(finish="error", detail=answer) if failed else Reply(text=answer)
    result = Result.of(case, reply, verdict_by_rules(case, reply))
    return case, result.model_copy(update={"reply": answer})


def refuse_other_questions(source: Path, entries: Entries, known: Mapping[str, Question]) -> None:
    """NQ's ids are line numbers, so another release has other questions under the same ids."""
    for qid, entry in entries.items():
        if qid not in known or (entry.question and not same(entry.question, known[qid].question)):
            raise InvalidInput(
                f"{source} answers a question {qid} that the data set does not have under that "
                "id. Name the data that was asked, with --dataset and --data-dir."
            )


def title_of(dataset: str, kind: str) -> str:
    return dataset if kind == TOTAL else f"{dataset}/{kind}"


def _title(folder: Path, dataset: str | None) -> str:
    folder = folder.resolve()
    if folder.parent.name in DATASETS:
        return title_of(folder.parent.name, folder.name)
    return dataset or folder.name


def _questions(
    source: Path, entries: Entries, data: Path, dataset: str | None
) -> dict[str, Question]:
    name = dataset or next(iter(entries)).partition("_")[0]
    if not dataset and name not in DATASETS:
        raise InvalidInput(f"The ids in {source} name no data set. Name it with --dataset.")
    known = {question.qid: question for question in read_dataset(name, data)[TOTAL]}
    refuse_other_questions(source, entries, known)
    return known


def _scored_folders(path: Path) -> Iterator[Path]:
    if (path / INFO).exists():
        if score_files(path / SCORES):
            yield path
    elif _is_results_folder(path):
        yield path
    else:
        for folder in sorted(path.iterdir()):
            if folder.is_dir() and not (folder.is_symlink() or folder.name.startswith(".")):
                yield from _scored_folders(folder)


def _is_results_folder(path: Path) -> bool:
    if (path / ANSWERS).exists() or ((path / QUESTIONS).exists() and (path / RUN).exists()):
        return True
    return path.resolve().parent.name in DATASETS and bool(score_files(path))
