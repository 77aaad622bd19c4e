"""Stored replies judged by a reader, in batches, so that NLI and judges get many at once."""

from collections.abc import Iterable, Iterator

from factmorph.batches import batched
from factmorph.oracles.verdicts import Reader
from factmorph.runs.folder import Outcome

_BATCH = 512


def judged(outcomes: Iterable[Outcome], reader: Reader) -> Iterator[Outcome]:
    """A result whose verdict changes loses what had been found out about the old one."""
    for batch in batched(outcomes, _BATCH):
        verdicts = reader.verdicts([(case, result.as_reply()) for case, result in batch])
        for (case, result), verdict in zip(batch, verdicts, strict=True):
            if result.step == "given":  # A data set's own label is not ours to judge.
                verdict = result.as_verdict()
            if verdict.label != result.verdict:
                result = result.model_copy(update={"diagnosis": None, "reasons": None})
            yield case, result.with_verdict(verdict)
