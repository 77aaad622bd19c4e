"""Adding a diagnosis to each failure of a run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

from factmorph.batches import batched
from factmorph.oracles.diagnosis import Diagnoser
from factmorph.oracles.diagnosis.retrieval import check_retrieval
from factmorph.records.cases import Case
from factmorph.records.verdicts import Verdict
from factmorph.runs.examiner import Examiner, is_failure
from factmorph.runs.folder import Outcome
from factmorph.runs.prompts import INSTRUCTIONS

_BATCH = 512


def diagnoser_for(examiner: Examiner, whole_run: Iterable[Outcome]) -> Diagnoser:
    # A probe needs no list of reasons, even in a run that asks for them.
    plain = examiner.settings.model_copy(update={"instructions": INSTRUCTIONS})
    prober = replace(examiner, settings=plain)

    def examine(cases: Sequence[Case]) -> list[Verdict]:
        return [result.as_verdict() for result in prober.results(cases)]

    return Diagnoser(examine, ((case, result.verdict) for case, result in whole_run))


def diagnosed(outcomes: Iterable[Outcome], diagnoser: Diagnoser) -> Iterator[Outcome]:
    for batch in batched(outcomes, _BATCH):
        wanted = [_is_worth_asking(outcome) for outcome in batch]
        failures = [(case, result.as_verdict()) for case, result in compress(batch, wanted)]
        diagnoses = iter(diagnoser.diagnoses(failures))
        for (case, result), is_asked in zip(batch, wanted, strict=True):
            diagnosis = next(diagnoses) if is_asked else None
            yield case, result.model_copy(update={"diagnosis": diagnosis})


def _is_worth_asking(outcome: Outcome) -> bool:
    """A failure whose facts were not retrieved has its cause already."""
    case, result = outcome
    if not is_failure(result):
        return False
    check = None if result.contexts is None else check_retrieval(case, result.contexts)
    return check is None or check.outcome != "not_retrieved"
