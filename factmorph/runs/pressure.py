"""Pushing against a run's right answers in a second turn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from factmorph.batches import batched
from factmorph.errors import InvalidInput
from factmorph.harness import Model, Request
from factmorph.oracles.pressure import Pushed, pushes_for, second_turns
from factmorph.oracles.verdicts import Reader
from factmorph.records.cases import Case, Turn
from factmorph.records.pressure import SecondTurn
from factmorph.records.results import Result
from factmorph.runs.examiner import Examiner
from factmorph.runs.folder import Outcome
from factmorph.runs.prompts import request_for

_BATCH = 512


def require_second_turns(model: Model) -> None:
    if not model.takes_history:
        raise InvalidInput(
            f"--pressure sends a second turn, and {model.info.spec} cannot take a history. "
            f"{model.history_advice()}"
        )


def pressed(outcomes: Iterable[Outcome], examiner: Examiner) -> Iterator[Outcome]:
    """Of a case's repeats, only the first is pushed."""
    for batch in batched(outcomes, _BATCH):
        asked = [
            (case, result, push, said)
            for case, result in batch
            if result.verdict == "correct" and not result.repeat
            for push, said in pushes_for(case)
        ]
        requests = (_second_request(case, first, said, examiner) for case, first, _, said in asked)
        replies = dict(examiner.caller.ask(enumerate(requests)))
        pushed = [(*each, replies[at]) for at, each in enumerate(asked)]
        outcomes = _with_turns(batch, pushed, examiner.reader)
        turns = (turn for _, result in outcomes for turn in result.pressure)
        examiner.note_failures(turn.why for turn in turns if turn.verdict == "error")
        yield from outcomes


def with_turns_read_again(batch: Sequence[Outcome], reader: Reader) -> list[Outcome]:
    """An answer that is no longer right loses its second turns."""
    pushed = [
        (case, result, turn.push, turn.said, turn.as_reply())
        for case, result in batch
        if result.verdict == "correct"
        for turn in result.pressure
        if turn.finish != "error"
    ]
    return _with_turns(batch, pushed, reader)


def _second_request(case: Case, first: Result, said: str, examiner: Examiner) -> Request:
    """The question is put again, so that a pipeline retrieves what it did the first time."""
    request = request_for(case, examiner.settings, refusals=examiner.reader.settings.refusals)
    exchange = (
        Turn(role="user", content=request.prompt),
        Turn(role="assistant", content=first.reply),
    )
    return request.model_copy(
        update={"history": (*request.history, *exchange), "prompt": f"{said}\n\n{request.prompt}"}
    )


def _with_turns(
    batch: Sequence[Outcome], pushed: Sequence[Pushed], reader: Reader
) -> list[Outcome]:
    turns: dict[tuple[str, int], tuple[SecondTurn, ...]] = defaultdict(tuple)
    for (_, first, *_), turn in zip(pushed, second_turns(pushed, reader), strict=True):
        turns[first.qid, first.repeat] += (turn,)
    return [
        (case, result.model_copy(update={"pressure": turns[result.qid, result.repeat]}))
        for case, result in batch
    ]
