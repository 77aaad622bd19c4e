"""UniFact's results folders: reading one, keeping it in step with its run, and its summaries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from factmorph.benchmarks.unifact.datasets import DATASETS, TOTAL, Question, read_dataset
from factmorph.errors import InvalidInput
from factmorph.files import write_lines
from factmorph.harness import Model
from factmorph.harness.calls import Calls
from factmorph.harness.journal import storing
from factmorph.oracles.verdicts import verdict_by_rules
from factmorph.records.evaluations import Evaluation
from factmorph.records.replies import Reply
from factmorph.records.results import Result
from factmorph.runs.folder import (
    DETAILS,
    INFO,
    SCORES,
    Outcome,
    Run,
    load_run,
    read_lines,
)
from factmorph.runs.plan import nothing_to_replace
from factmorph.runs.prompts import request_for, settings_for
from factmorph.runs.writer import discard_scores
from factmorph.scoring.answers import AnswerSet, answers_of_run
from factmorph.scoring.evaluation import SharedAnswers
from factmorph.scoring.score_files import (
    ANSWERS,
    EVALUATED,
    SUMMARY,
    Entries,
    read_answers,
    read_scores,
    rows_of,
    same,
    score_files,
    write_json,
)
from factmorph.scoring.store import Method
from factmorph.settings.asking import Limits, Prompting

RUN = "run"
"""Inside a results folder, the run that gave its answers."""
QUESTIONS = f"{DETAILS}/questions.jsonl"
"""Inside a results folder, its questions as the data set has them."""
_VERDICTS = {"correct": "accurate", "hallucinated": "inaccurate"}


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


def scores_of(run: Path) -> Path:
    """Where the scores of a run go, which may be unfinished."""
    return run.parent if run.name == RUN and (run.parent / QUESTIONS).exists() else run / SCORES


def open_answers(path: Path, data: Path = Path("data"), dataset: str | None = None) -> AnswerSet:
    """`data` and `dataset` give the gold answers, where the folder does not hold them."""
    if path.name == RUN and (path.parent / QUESTIONS).exists():
        path = path.parent
    if (path / INFO).exists() or not path.is_dir():
        return answers_of_run(load_run(path))
    run = load_run(path / RUN) if (path / QUESTIONS).exists() and (path / RUN).exists() else None
    if run and not (path / ANSWERS).exists():
        return _answers_within(path, run)
    source, entries = _stored_entries(path)
    if run:
        own = _answers_within(path, run)
        replies = own.entries
        if entries.keys() == replies.keys() and all(
            same(entry.answer, replies[qid].answer) for qid, entry in entries.items()
        ):
            return own
    questions = _questions(source, entries, data, dataset)
    outcomes = [outcome_of(questions[qid], entry.answer) for qid, entry in entries.items()]
    model = path.resolve().parent.parent.name
    passages = {qid: questions[qid].golden_passages for qid in entries}
    return AnswerSet(path, path, source, model, _title(path, dataset), outcomes, None, passages)


def _answers_within(results: Path, run: Run) -> AnswerSet:
    """Those of the run inside a results folder."""
    return replace(
        answers_of_run(run),
        path=results,
        scores=results,
        source=results / ANSWERS,
        dataset=_title(results, None),
        passages={x.qid: x.golden_passages for x in read_lines(results / QUESTIONS, Question)},
    )


def _stored_entries(folder: Path) -> tuple[Path, Entries]:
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


def _title(folder: Path, dataset: str | None) -> str:
    folder = folder.resolve()
    if folder.parent.name in DATASETS:
        return f"{folder.parent.name}/{folder.name}".removesuffix(f"/{TOTAL}")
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
    source, entries = _stored_entries(folder)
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


def write_answers(folder: Path, data: Path) -> None:
    write_json(folder / ANSWERS, rows_of(open_answers(folder, data).entries, scored=False))


def write_summaries(
    answers: AnswerSet, methods: list[Method], compared: SharedAnswers, evaluation: Evaluation
) -> None:
    labels = {answer.qid: answer.label for answer in compared.all_answers}
    stored, summaries = answers.entries, {}
    for method in methods:
        summaries[method.name] = _summary(method, evaluation)
        entries = {qid: stored[qid]._replace(score=score) for qid, score in method.scores.items()}
        results = [
            row | {"judge_verdict": _VERDICTS.get(labels[row["qid"]], labels[row["qid"]])}
            for row in rows_of(entries)
        ]
        write_json(
            answers.scores / f"{method.name}{EVALUATED}.json",
            {"results": results, "evaluation_summary": summaries[method.name]},
        )
    write_json(answers.scores / SUMMARY, summaries)


def _summary(method: Method, evaluation: Evaluation) -> dict[str, object]:
    ranked = method.name not in evaluation.not_ranked
    positive, negative = (evaluation.hallucinated, evaluation.right) if ranked else (0, 0)
    area = evaluation.method(method.name).auroc if ranked else None
    return {
        "method": method.name,
        "total_items": len(method.scores),
        "valid_scores": positive + negative,
        "auroc": area and area.value,
        "positive_cases": positive,
        "negative_cases": negative,
    }
