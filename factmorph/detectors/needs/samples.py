"""Further replies to an answer's prompt."""

from collections.abc import Sequence
from functools import partial

from factmorph.batches import in_one_batch
from factmorph.detectors.needs.workbench import Workbench
from factmorph.detectors.protocol import Answer, NoScore
from factmorph.records.replies import Reply
from factmorph.settings.detectors import DetectorSettings
from factmorph.text.sentences import split_sentences


def sentences(text: str, settings: DetectorSettings) -> list[str]:
    return (split_sentences(text) if settings.split_sentences else None) or [text]


def texts(answer: Answer) -> list[str]:
    """The answer, then its samples."""
    return [answer.text, *(sample.text.strip() for sample in answer["samples"])]


def samples(answers: Sequence[Answer], bench: Workbench) -> list[list[Reply] | NoScore]:
    """Empty ones are left out."""
    settings = bench.settings
    decoding = {
        "temperature": settings.sample_temperature,
        "top_p": settings.sample_top_p,
        "seed": settings.seed,
        "logprobs": 0 if bench.model.gives_logprobs else None,
    }
    draws = range(1, settings.samples + 1)
    requests = (
        [answer.request.model_copy(update={**decoding, "sample": draw}) for draw in draws]
        for answer in answers
    )
    return list(map(_usable, in_one_batch(partial(bench.replies, bench.model), requests)))


def _usable(drawn: Sequence[Reply]) -> list[Reply] | NoScore:
    for sample in drawn:
        if sample.finish == "error":
            return NoScore(f"a sample failed: {sample.detail}")
    return [sample for sample in drawn if sample.text.strip()] or NoScore("no sample has text")
