"""Further replies to an answer's prompt, and how a local model finds them to compare with it."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from factmorph.batches import in_one_batch
from factmorph.detectors.needs.tools import Workbench
from factmorph.detectors.protocol import Answer, NoScore
from factmorph.encoders.entailment import entail_each_other
from factmorph.records.replies import Reply
from factmorph.settings.detectors import DetectorSettings
from factmorph.stats.auroc import Floats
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


def meanings(answers: Sequence[Answer], bench: Workbench) -> list[dict[str, str]]:
    """For each distinct text, the first text that it entails both ways, given the question."""
    clusters: list[dict[str, str]] = [{} for _ in answers]
    while pending := [
        (answer.question, cluster, left[0], text)
        for answer, cluster in zip(answers, clusters, strict=True)
        if (left := [x for x in dict.fromkeys(texts(answer)) if x not in cluster])
        for text in left
    ]:
        pairs = [(f"{q} {first}", f"{q} {text}") for q, _, first, text in pending]
        alike = entail_each_other(pairs, bench.tools.nli)
        for (_, cluster, first, text), same in zip(pending, alike, strict=True):
            if same:
                cluster[text] = first
    return clusters


def contradictions(answers: Sequence[Answer], bench: Workbench) -> list[Floats]:
    """For each sentence and sample, P(contradiction) with the neutral class removed."""
    pairs = (
        [(part, x) for part in sentences(a.text, bench.settings) for x in texts(a)[1:]]
        for a in answers
    )
    return [
        np.reshape(
            [p.contradiction / (p.contradiction + p.entailment) for p in found],
            (-1, len(answer["samples"])),
        )
        for answer, found in zip(answers, in_one_batch(bench.tools.nli, pairs), strict=True)
    ]


def similarities(answers: Sequence[Answer], bench: Workbench) -> list[Floats]:
    """The cosines between the answer and its samples, as a square matrix."""
    return _cosines(map(texts, answers), bench)


def in_context(answers: Sequence[Answer], bench: Workbench) -> list[Floats]:
    """The same, with the question before each text."""
    return _cosines(([f"{a.question} [SEP] {x}" for x in texts(a)] for a in answers), bench)


def bertscores(answers: Sequence[Answer], bench: Workbench) -> list[Floats]:
    """For each sentence and sample, the F1 of the sample's most similar sentence."""
    by_sentence = bench.settings.model_copy(update={"split_sentences": True})
    return bench.tools.bertscorer(
        [
            (
                tuple(sentences(answer.text, bench.settings)),
                tuple(tuple(sentences(sample, by_sentence)) for sample in texts(answer)[1:]),
            )
            for answer in answers
        ]
    )


def _cosines(groups: Iterable[list[str]], bench: Workbench) -> list[Floats]:
    matrices = (np.array(x, dtype=float) for x in in_one_batch(bench.tools.embedder, groups))
    return [vectors @ vectors.T for vectors in matrices]
