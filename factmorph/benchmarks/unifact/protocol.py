"""Putting a data set's questions to a model, as UniFact does."""

import logging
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
from factmorph.harness.replies import is_spent_on_thinking
from factmorph.runs.folder import INFO, Run, read_info
from factmorph.runs.prompts import request_for, settings_for
from factmorph.settings.asking import Limits, Prompting
from factmorph.settings.papers import UnifactPrompting

UNIFACT_PROMPTING = UnifactPrompting()

_log = logging.getLogger(__name__)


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


def fitted_to(
    model: Model,
    prompting: Prompting,
    question: Question,
    limits: Limits | None,
    run: Path | None = None,
) -> Prompting:
    """Without the paper's token limit, if the model would spend it on reasoning.

    A server shows that in one call. The `run` that is to be resumed has shown it already.
    """
    if "max_tokens" in prompting.model_fields_set or "max_tokens" not in model.info.sends:
        return prompting
    if run and (run / INFO).exists():
        thinks: bool | None = read_info(run).settings.as_asked().max_tokens is None
    elif (thinks := model.thinks) is None and prompting.max_tokens:
        request = request_for(question.as_case(), settings_for(prompting, model.info))
        [(_, reply)] = ask(model, [(0, request)], limits)
        thinks = bool(reply.thinking) or is_spent_on_thinking(reply)
    if not (thinks and prompting.max_tokens):
        return prompting
    _log.warning(
        "The model reasons before it answers, so the default limit of %d tokens is left out.",
        prompting.max_tokens,
    )
    return prompting.model_copy(update={"max_tokens": None})


def require_answers(run: Run) -> None:
    """Scores of the few answers that reasoning left room for would say nothing of the model."""
    spent = [is_spent_on_thinking(result.as_reply()) for _, result in run.outcomes()]
    if 2 * sum(spent) > len(spent):
        raise InvalidInput(
            f"In {sum(spent):,} of {len(spent):,} replies the token limit came before the answer. "
            "Raise --max-tokens, or add --no-thinking, and ask again with --fresh."
        )


def answers_to(
    questions: Sequence[Question],
    model: Model,
    prompting: Prompting,
    samples: int,
    limits: Limits | None,
) -> list[GeneratedAnswer]:
    if samples < 0:
        raise InvalidInput("The number of samples is 0 or more.")
    if questions:
        prompting = fitted_to(model, prompting, questions[0], limits)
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
