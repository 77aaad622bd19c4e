"""Putting a data set's questions to a model, as UniFact does."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from factmorph.benchmarks.unifact.datasets import (
    GeneratedAnswer,
    Question,
    dataset_name,
    read_dataset,
)
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.harness import Model, ask
from factmorph.runs.prompts import request_for, settings_for
from factmorph.settings.asking import Limits, Prompting
from factmorph.settings.papers import UnifactPrompting

UNIFACT_PROMPTING = UnifactPrompting()


def chosen_questions(dataset: str, data: Path, kind: str, start: int, end: int) -> list[Question]:
    by_type = read_dataset(dataset, data)
    if kind not in by_type:
        raise InvalidInput(
            f"{dataset_name(dataset)} has no type {kind!r}. Choose from {', '.join(by_type)}."
        )
    if not 0 <= start < min(end, len(by_type[kind])):
        raise InvalidInput(
            f"There is no question from {start} up to {end}. "
            f"Choose --start and --end between 0 and {len(by_type[kind]):,}."
        )
    return by_type[kind][start:end]


def answers_to(
    questions: Sequence[Question],
    model: Model,
    prompting: Prompting,
    samples: int,
    limits: Limits | None,
) -> list[GeneratedAnswer]:
    if samples < 0:
        raise InvalidInput("The number of samples is 0 or more.")
    settings, draws = settings_for(prompting, model.info), range(samples + 1)
    requests = (
        ((at, draw), request_for(question.as_case(), settings, draw))
        for at, question in enumerate(questions)
        for draw in draws
    )
    texts = {}
    with closing(ask(model, requests, limits)) as replies:
        for (at, draw), reply in replies:
            if reply.finish in ("error", "blocked"):
                raise BrokenRun(f"{questions[at].qid} got no answer: {reply.detail}")
            texts[at, draw] = reply.text
    return [
        GeneratedAnswer(
            qid=question.qid,
            question=question.question,
            main_answer=texts[at, 0],
            sample_answers=[texts[at, draw] for draw in draws[1:]],
        )
        for at, question in enumerate(questions)
    ]
