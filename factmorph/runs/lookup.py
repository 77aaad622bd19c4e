"""Finding one case in a stored run, or in its hunt."""

from collections.abc import Iterator
from typing import NamedTuple

from factmorph.errors import InvalidInput
from factmorph.records.cases import Case
from factmorph.records.results import Result
from factmorph.runs.examiner import is_failure
from factmorph.runs.folder import HUNT_FOLDER, RESULTS, SUMMARY, Run, load_run

_SHORTEST_PREFIX = 4


class Found(NamedTuple):
    run: Run
    case: Case
    repeats: list[Result]
    """Its results, a failure first."""
    siblings: list[Result]
    """The first result of each other case of its family."""


def find_case(run: Run, id_: str) -> Found:
    """By qid, else by family, else by the start of a qid."""
    wanted = id_.strip()
    exact, of_family, begun = [], [], []
    for place in _places(run):
        for result in place.results():
            if result.qid == wanted:
                exact.append((place, result))
            elif result.family == wanted:
                of_family.append((place, result))
            elif len(wanted) >= _SHORTEST_PREFIX and result.qid.startswith(wanted):
                begun.append((place, result))
    qids = list(dict.fromkeys(result.qid for _, result in begun))
    if not (exact or of_family) and len(qids) != 1:
        if qids:
            raise InvalidInput(f"{wanted!r} begins both {qids[0]} and {qids[1]}. Give more of it.")
        raise InvalidInput(
            f"{run.path} has no case or family {wanted!r}. `factmorph report` shows the qids of "
            f"some failures, and {run.path / RESULTS} has them all."
        )
    place, chosen = max(exact or of_family or begun, key=lambda found: _stands_out(found[1]))
    family = [result for result in place.results() if result.family == chosen.family]
    return Found(
        place,
        next(case for case in place.cases() if case.qid == chosen.qid),
        [chosen, *(r for r in family if r.qid == chosen.qid and r.repeat != chosen.repeat)],
        [r for r in family if r.qid != chosen.qid and r.repeat == 0],
    )


def _stands_out(result: Result) -> bool:
    return is_failure(result) or result.is_flagged


def _places(run: Run) -> Iterator[Run]:
    yield run
    if (run.path / HUNT_FOLDER / SUMMARY).exists():
        yield load_run(run.path / HUNT_FOLDER)
